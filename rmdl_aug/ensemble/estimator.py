"""Random multimodel deep learning as a scikit-learn classifier."""

import copy
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from common.base import Classifier, checks_samples
from common.data.dataset import Dataset
from common.data.decisions import Decision
from common.errors import errors_prefixed_with, require_count
from common.evaluation.splits import Split
from common.features.pretrained.embedder import Embedder
from common.progress import Progress, silent
from common.training.callbacks import Callbacks, use_callbacks
from rmdl_aug.ensemble import voting
from rmdl_aug.ensemble.base import USUAL_NETWORKS, Ensemble, linear_splits, validation_split
from rmdl_aug.ensemble.linear_members import LinearFit, LinearMember
from rmdl_aug.presets import RMDLConfig


class RMDLClassifier(Classifier, Ensemble):
    """An ensemble of randomly drawn DNNs, CNNs and RNNs, for texts, images, clips or a table.

    Networks stop early on a split of the training data. Texts and images also get linear members
    on a frozen, pretrained encoder. Validation decides everyone's weight in the vote. Options left
    out follow the preset.

    Parameters
    ----------
    n_members : int, optional
        Networks to train from scratch. Left out it is three, or none where the encoder is so far
        ahead that they could not earn a vote.
    encoder : str or path, optional
        A name on the Hugging Face hub, a folder, or `"none"`. Left out, it suits the data.
    preset : {"paper", "default"} or RMDLConfig, optional
    vectors : path or KeyedVectors, optional
        A GloVe or word2vec file to start embeddings from; without it, they are learned.
    epochs : int, optional
        The most for each network, its last passes over all the samples included.
    early_stopping : bool, optional
    choose_amount : bool, optional
        Whether the validation split decides how much of an augmenter's output is used.
    voting : {"weighted", "majority"}, optional
    drop_failed : bool, optional
        Whether members no better than guessing get no vote.
    shifts, flips : bool, optional
        Whether training images are moved, and mirrored.
    checkpoint_dir : path, optional
        With a fixed `random_state`, an interrupted fit goes on from the last finished member.
    random_state : int, optional

    Attributes
    ----------
    members_ : list
        The networks, then the linear members. Each has its `spec`, its `history` and `to_keras()`.
    history_ : DataFrame
        The networks' losses, one row for each check.
    held_out_ : tuple of ndarray
        Positions of training samples, and their probabilities from members fitted without them: all
        samples if only linear members vote, and otherwise the validation split. It is not saved.
    amount_trials_ : list of dict
        The shares of synthetic samples that were tried.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = RMDLClassifier(n_members=1, random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        augmenter: Any = None,
        groups: Any = None,
        unlabelled: Any = None,
        progress: Progress = silent,
        callbacks: Callbacks = None,
    ) -> Self:
        """Train the members and weigh their votes.

        Parameters
        ----------
        augmenter : augmenter or list, optional
            For the networks. It sees only what is left after the validation split, and the number
            of updates depends on the real samples alone.
        unlabelled : samples like `X`, optional
            A linear member learns from them, if cross-validation shows a gain.
        callbacks : list of keras.callbacks.Callback, optional
            They see each network's training, the augmenters' too. An epoch, to them, is one check.
        """
        dataset, config = self._start_fit(X, y, groups=groups, peaks=False), self._config()
        if unlabelled is not None:
            with errors_prefixed_with("the unlabelled samples"):
                unlabelled = dataset.spec.validate(unlabelled)
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        dataset, embedder = self._with_encoder(dataset, progress)
        train, validation = validation_split(dataset, seed)

        linear, trains_networks = None, True
        if embedder is not None or unlabelled is not None:
            linear = _linear_fit(dataset, (train, validation), embedder, unlabelled, seed, progress)
            self.decisions_ += linear.decisions
            validation = validation[np.isin(validation, linear.tested)]
            asked_for = any(one is not None for one in (self.n_members, self.vectors, augmenter))
            if embedder is not None and not asked_for:
                trains_networks, why = linear.leaves_room_for_networks()
                if not trains_networks:
                    what, validation = "No network is trained from scratch", linear.tested
                    self.decisions_.append(
                        Decision(what, why, f"rmdl-aug train --members {USUAL_NETWORKS}")
                    )
        self.validation_y_, self.voting_ = dataset.y[validation], config.voting
        if trains_networks:
            with use_callbacks(callbacks):
                self._train_networks(dataset, (train, validation), augmenter, seed, progress)
        if linear is not None:
            self.featurizers_ |= linear.featurizers
            self.members_ += linear.members(validation)
        self.vote_weights_ = self._weigh(config)
        self.held_out_ = self._held_out(dataset, validation, linear)
        return self

    @checks_samples
    def predict_proba(self, X: Any, *, progress: Progress = silent) -> np.ndarray:
        check_is_fitted(self)
        voters = np.flatnonzero(self.vote_weights_)
        logits = self._logits([self.members_[at] for at in voters], X, progress)
        return self._vote(logits, self.vote_weights_[voters])

    def to_keras(self) -> Any:
        """One Keras model from raw samples to `predict_proba`: preprocessing, members and vote."""
        check_is_fitted(self)
        from rmdl_aug.ensemble.export import classifier_model

        return classifier_model(self)

    @checks_samples
    def member_logits(self, X: Any, *, progress: Progress = silent) -> np.ndarray:
        """By member, sample and class."""
        check_is_fitted(self)
        return self._logits(self.members_, X, progress)

    def member_predictions(self, X: Any) -> np.ndarray:
        """Each member's own labels, one row for each member."""
        best = self.member_logits(X).argmax(axis=2)
        return self.classes_[best]

    def vote(self, member_logits: np.ndarray) -> np.ndarray:
        """Class probabilities."""
        return self._vote(member_logits, self.vote_weights_)

    def first(self, count: int) -> Self:
        """The ensemble with only its first `count` networks, and its vote fitted anew."""
        check_is_fitted(self)
        require_count("count", count)
        smaller = copy.copy(self)
        networks = self.networks_
        smaller.n_members = count
        smaller.members_ = [*networks[:count], *self.members_[len(networks) :]]
        smaller.vote_weights_ = smaller._weigh(self._config())
        return smaller

    def summary(self) -> pd.DataFrame:
        """Each member's spec, validation accuracy and share of the vote."""
        check_is_fitted(self)
        spreads = [member.validation_logits.std(axis=1).mean() for member in self.members_]
        influence = self.vote_weights_ * (spreads if self.voting_ == "weighted" else 1)
        return self._summary(influence)

    def _held_out(
        self, dataset: Dataset, validation: np.ndarray, linear: LinearFit | None
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.voting_ == "majority":
            return validation, self.vote(np.array([one.validation_logits for one in self.members_]))
        networks = self.networks_
        if linear is not None and not self.vote_weights_[: len(networks)].any():
            positions = np.sort(linear.tested)
            return positions, softmax(linear.held_out_logits(positions), axis=1)
        logits = [one.validation_logits for one in networks]
        logits += [] if linear is None else [linear.held_out_logits(validation)]
        groups = dataset.groups[validation]
        voted = voting.cross_fitted(np.array(logits, float), self.validation_y_, groups)
        return validation, softmax(voted, axis=1)

    def _vote(self, logits: np.ndarray, weights: np.ndarray) -> np.ndarray:
        vote = voting.soft_vote if self.voting_ == "weighted" else voting.majority_vote
        return vote(logits.astype(float), weights)

    def _weigh(self, config: RMDLConfig) -> np.ndarray:
        y = self.validation_y_
        learned = self.validation_scores_ > np.bincount(y).max() / len(y)
        if not learned.any():
            warnings.warn(
                "No member did better than always naming the commonest class.", stacklevel=3
            )
        kept = learned if config.drop_failed and learned.any() else np.ones_like(learned)
        weights = kept.astype(float)
        if config.voting == "weighted":
            # Each network is a voter. The linear members, weighed on more samples, are one more.
            count = len(self.networks_)
            voters = np.eye(len(kept))[:count][kept[:count]]
            shares = [one.share if isinstance(one, LinearMember) else 0 for one in self.members_]
            if kept[count:].any():
                voters = np.vstack([voters, shares])
            logits = np.array([member.validation_logits for member in self.members_], float)
            weights = voting.soft_weights(np.tensordot(voters, logits, 1), y) @ voters
        return weights


def _linear_fit(
    dataset: Dataset,
    split: Split,
    embedder: Embedder | None,
    unlabelled: Any,
    seed: int,
    progress: Progress,
) -> LinearFit:
    rng = np.random.default_rng(seed)
    linear = LinearFit(dataset, linear_splits(dataset, split, rng), progress)
    linear.fit(embedder)
    if unlabelled is not None:
        linear.learn_from(unlabelled, rng)
    return linear
