"""Random multimodel deep learning as a scikit-learn regressor."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from common.base import Regressor
from common.data.dataset import Dataset
from common.data.decisions import Decision
from common.data.input_spec import Modality
from common.estimators.linear_head import tuned_head
from common.estimators.member_shares import member_shares
from common.evaluation.splits import Split
from common.features.base import Featurizer
from common.models.error_size import ErrorSize
from common.models.power_scale import PowerScale
from common.progress import Progress, silent, tracked
from common.saving.state import Saved
from common.training.callbacks import Callbacks, use_callbacks
from rmdl_aug.ensemble.base import USUAL_NETWORKS, Ensemble, linear_splits, validation_split
from rmdl_aug.ensemble.linear_members import (
    PLAIN,
    LinearMember,
    describe,
    features_of,
    fitted_views,
)
from rmdl_aug.presets import RMDLConfig

# Networks trained from scratch see what the plain view sees. They are worth their minutes only if
# the encoder leaves at least this share of that view's squared error.
_ERROR_LEFT_FOR_NETWORKS = 0.7
# Networks stop where their validation error is least, which flatters it. So the linear members'
# error, which every sample tested, counts as this many more validation samples.
_TRUST_IN_LINEAR_ERROR = 10.0
# Below 1, this Dirichlet prior expects a few members to take most of the vote.
_PRIOR_SHARE = 0.5


class RMDLRegressor(Regressor, Ensemble):
    """`RMDLClassifier`'s ensemble for a numeric target, with prediction intervals.

    A skewed target is learned as its square root or logarithm, and predicted in its own units.
    Ridge regressions on the plain features, and on a pretrained encoder's, join the networks.
    On a table of under a few hundred rows, `AutoRegressor` is the better choice.

    Parameters
    ----------
    n_members, encoder, preset, vectors, epochs, early_stopping, choose_amount, flips
        As for `RMDLClassifier`.
    voting : {"weighted", "majority"}, optional
        Weights from held-out errors, or the plain mean of the networks.
    drop_failed : bool, optional
        Whether that plain mean leaves out networks no better than guessing.
    shifts : bool, default=False
        Whether training images are moved, which would spoil a target such as a position.
    checkpoint_dir, random_state
        As for `RMDLClassifier`.

    Attributes
    ----------
    members_ : list
        The networks, then the linear members. Their `validation_accuracy` is R², on `scale_`.
    held_out_ : tuple of ndarray
        Positions of training samples, and what `predict_with_interval` would have given them
        without their labels. It is not saved.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = RMDLRegressor(n_members=1, random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.3
    True
    """

    linear_error_: Saved[float]
    """The linear members' held-out RMSE, on `scale_`."""

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        augmenter: Any = None,
        groups: Any = None,
        progress: Progress = silent,
        callbacks: Callbacks = None,
    ) -> Self:
        """Train the members and weigh them. The options are as for `RMDLClassifier`."""
        dataset, config = self._start_fit(X, y, groups=groups, peaks=False), self._config()
        dataset, embedder = self._with_encoder(dataset, progress)
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        rng, self.scale_ = np.random.default_rng(seed), PowerScale.most_normal(dataset.y)
        values, split = self._as_learned(dataset.y), validation_split(dataset, seed)
        splits = linear_splits(dataset, split, rng)

        views = fitted_views(dataset, embedder)
        tested = np.concatenate([test for _, test in splits])
        linear = self._linear_members(dataset, views, splits, progress)
        answers = np.hstack([member.validation_logits for member in linear])
        shares, pooled = _pooled(answers, values[tested], dataset.groups[tested], rng)
        self.linear_error_ = max(float(np.sqrt(np.mean((pooled - values[tested]) ** 2))), 1e-6)
        linear = [replace(one, share=share) for one, share in zip(linear, shares, strict=True)]

        left = self.linear_error_**2 / max(
            1 - linear[list(views).index(PLAIN)].validation_accuracy, 1e-12
        )
        asked_for = any(one is not None for one in (self.n_members, self.vectors, augmenter))
        self.voting_, self.validation_y_ = config.voting, values[split[1]]
        if embedder is None or asked_for or left >= _ERROR_LEFT_FOR_NETWORKS:
            with use_callbacks(callbacks):
                self._train_networks(dataset, split, augmenter, seed, progress)
            pooled = pd.Series(pooled, tested)[split[1]].to_numpy()
            tested = split[1]
            shares, pooled = self._weigh(pooled, shares, dataset.groups[tested], config, rng)
        else:
            what = "No network is trained from scratch"
            why = f"the encoder cuts a linear model's squared error by {1 - left:.0%}"
            self.decisions_.append(
                Decision(what, why, f"rmdl-aug train --members {USUAL_NETWORKS}")
            )
        self.featurizers_ |= views
        self.members_, self.vote_weights_ = [*self.members_, *linear], shares

        self.error_size_ = ErrorSize.fit(
            (pooled - values[tested]) / self.linear_error_,
            dataset.groups[tested],
            _TRUST_IN_LINEAR_ERROR if self.networks_ else 0,
        )
        forecasts = self.error_size_.around(pooled, np.full(len(pooled), self.linear_error_), 0.9)
        self.held_out_ = tested, self.scale_.undo(forecasts)
        self.validation_y_ = np.empty(0)  # Measured values, which a model's file should not hold.
        return self

    def to_keras(self) -> Any:
        """One Keras model from raw samples to `predict`."""
        check_is_fitted(self)
        from rmdl_aug.ensemble.export import regressor_model

        return regressor_model(self)

    def summary(self) -> pd.DataFrame:
        """Each member's spec, validation R² and share of the prediction."""
        check_is_fitted(self)
        return self._summary(self.vote_weights_).rename(
            columns={"validation_accuracy": "validation_r2"}
        )

    def _config(self) -> RMDLConfig:
        return replace(super()._config(), shifts=bool(self.shifts))

    def _as_learned(self, y: np.ndarray) -> np.ndarray:
        return self.scale_.apply(y).astype(np.float32)

    def _forecast(self, X: Any, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        voters = np.flatnonzero(self.vote_weights_)
        outputs = self._logits([self.members_[at] for at in voters], X, progress)
        values = self.vote_weights_[voters] @ outputs[:, :, 0]
        return values, np.full(len(values), self.linear_error_)

    def _linear_members(
        self,
        dataset: Dataset,
        views: dict[str, Featurizer],
        splits: list[Split],
        progress: Progress,
    ) -> list[LinearMember]:
        values, members = self._as_learned(dataset.y), []
        if dataset.modality == Modality.TABLE:
            self.input_spec_ = views[PLAIN].input_spec_
        tested = values[np.concatenate([test for _, test in splits])]
        for name in tracked(list(views), "Fitting linear members", progress):
            features = features_of(views[name], dataset.X, progress)
            tuned = tuned_head(features, values, splits, numeric=True)
            r2 = 1 - float(np.mean((tuned.out_of_fold[:, 0] - tested) ** 2))
            spec = describe(name, dataset.modality)
            members.append(LinearMember(name, spec, tuned.head, 0.0, tuned.out_of_fold, r2))
        return members

    def _weigh(
        self,
        linear_answers: np.ndarray,
        linear_shares: np.ndarray,
        groups: np.ndarray,
        config: RMDLConfig,
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Every member's share, and their mean on the validation split. Linear ones vote as one."""
        answers = np.column_stack(
            [*(one.validation_logits for one in self.networks_), linear_answers]
        )
        if config.voting == "weighted":
            shares, pooled = _pooled(answers, self.validation_y_, groups, rng)
        else:
            learned = self.validation_scores_ > 0
            kept = learned if config.drop_failed and learned.any() else np.ones(len(learned))
            shares = np.r_[kept / kept.sum(), 0]
            pooled = answers @ shares
        return np.r_[shares[:-1], shares[-1] * linear_shares], pooled


def _pooled(
    answers: np.ndarray, values: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The members' shares, and each sample's answer under shares that it had no part in."""
    prior = [_PRIOR_SHARE] * answers.shape[1]
    shares, without = member_shares(answers - values[:, None], groups, prior, rng)
    return shares, (answers * without).sum(axis=1)
