"""The pretrained family: linear heads on a frozen encoder's features, and one on TF-IDF.

They take seconds to fit, so their weights come from out-of-fold predictions of every sample.
"""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from common.data.containers import take
from common.data.dataset import Dataset
from common.data.decisions import Decision
from common.data.input_spec import Modality
from common.estimators.linear_head import LinearHead, TunedHead, tuned_head
from common.estimators.self_training import MOST_LEARNED_FROM, self_train
from common.evaluation.splits import Split
from common.features.base import Featurizer
from common.features.defaults import default_featurizer
from common.features.pretrained.embedder import Embedder
from common.progress import Progress, tracked
from rmdl_aug.ensemble import voting

# Networks trained from scratch see what the plain view sees. They are worth their minutes only if
# its skill is at least this share of the vote's. A CNN gets far more from pixels than a linear
# head does, but a network gets hardly more from words.
_PLAIN_SKILL_NEEDED = {Modality.IMAGE: 0.75, Modality.TEXT: 0.97}
_LOW_SKILL, _NEARLY_PERFECT = 0.3, 0.99

PLAIN = "plain"
"""The view that needs no encoder: TF-IDF of words and characters, pooled pixels, or columns."""


@dataclass(frozen=True, eq=False)
class LinearMember:
    featurizer: str
    spec: str
    """What it is, in words."""
    head: LinearHead
    share: float
    """Its weight among the linear members, which then vote as one beside the networks."""
    validation_logits: np.ndarray
    validation_accuracy: float
    """Over all the samples that were cross-validated."""

    @property
    def history(self) -> list[dict[str, float]]:
        """Empty: it has no epochs."""
        return []

    def logits(self, features: Any) -> np.ndarray:
        return self.head.outputs(features)

    def to_keras(self) -> Any:
        from common.backend import keras

        features, classes = self.head.weights.shape
        model = keras.Sequential([keras.Input((features,)), keras.layers.Dense(classes)])
        model.set_weights([self.head.weights, self.head.bias])
        return model


@dataclass
class LinearFit:
    """The heads for one data set. Each has been tested on `tested`, in that order."""

    dataset: Dataset
    splits: list[Split]
    progress: Progress
    featurizers: dict[str, Featurizer] = field(default_factory=dict)
    heads: dict[tuple[str, str], TunedHead] = field(default_factory=dict)
    """By featurizer and description."""
    decisions: list[Decision] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.tested = np.concatenate([test for _, test in self.splits])
        self._y = self.dataset.y[self.tested]

    def fit(self, embedder: Embedder | None) -> None:
        views = fitted_views(self.dataset, embedder)
        for name in tracked(list(views), "Fitting linear members", self.progress):
            self.featurizers[name] = views[name]
            features, y = self._training_rows(name)
            always = np.arange(len(self.dataset), len(y))
            splits = [(np.r_[train, always], test) for train, test in self.splits]
            self.heads[name, describe(name, self.dataset.modality)] = tuned_head(
                features, y, splits
            )

    def learn_from(self, pile: Any, rng: np.random.Generator) -> None:
        """Self-train the leading head, and make the result a member if it is better."""
        (name, description), leader = list(self.heads.items())[int(np.argmax(self._shares()))]
        features, y = self._training_rows(name)
        always = np.arange(len(self.dataset), len(y))
        some = take(pile, np.sort(rng.permutation(len(pile))[:MOST_LEARNED_FROM]))
        unlabelled = features_of(self.featurizers[name], some, self.progress)
        stack = sparse.vstack if sparse.issparse(features) else np.vstack

        @cache  # Every round on a split starts from the same labelled samples.
        def without_pile(rows: tuple[int, ...]) -> LinearHead:
            return leader.refit(features[list(rows)], y[list(rows)])

        def fitted(train: np.ndarray, positions: np.ndarray, codes: np.ndarray) -> LinearHead:
            rows = np.r_[train, always]
            alone = without_pile(tuple(rows))
            if not len(positions):
                return alone
            both = stack([features[rows], unlabelled[positions]])
            joint = leader.refit(both, np.r_[y[rows], codes])
            # Halfway back to the labelled samples' own head, which the pile would drown out.
            return LinearHead((alone.weights + joint.weights) / 2, (alone.bias + joint.bias) / 2)

        def fit_predict(*chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            head = fitted(*chosen)
            return softmax(head.outputs(features), 1), softmax(head.outputs(unlabelled), 1)

        result = self_train(fit_predict, self.dataset.y, unlabelled, self.splits, self.progress)
        self.decisions.append(result.decision)
        if len(result.positions):
            head = fitted(np.arange(len(self.dataset)), result.positions, result.codes)
            logits = np.log(result.out_of_fold.clip(1e-30))
            logits -= logits.mean(axis=1, keepdims=True)
            if name != PLAIN:  # The views that have not seen the pile would only dilute it.
                self.heads = {key: own for key, own in self.heads.items() if key[0] == PLAIN}
            self.heads[name, f"{description}, self-trained"] = TunedHead(head, logits, leader.refit)

    def members(self, validation: np.ndarray) -> list[LinearMember]:
        """`validation` is some or all of `tested`."""
        rows = self._rows_of(validation)
        return [
            LinearMember(
                *key,
                own.head,
                share,
                own.out_of_fold[rows].astype(np.float32),
                self._accuracy(own.out_of_fold),
            )
            for (key, own), share in zip(self.heads.items(), self._shares().tolist(), strict=True)
        ]

    def held_out_logits(self, positions: np.ndarray) -> np.ndarray:
        """Of the linear members' vote, whose weights were fitted without each sample's fold."""
        groups = self.dataset.groups[self.tested]
        return voting.cross_fitted(self._logits(), self._y, groups)[self._rows_of(positions)]

    def leaves_room_for_networks(self) -> tuple[bool, str]:
        """Whether networks trained from scratch could earn a vote, and the evidence."""
        plain = self._accuracy(
            self.heads[PLAIN, describe(PLAIN, self.dataset.modality)].out_of_fold
        )
        vote = self._accuracy(np.tensordot(self._shares(), self._logits(), 1))
        # Skill is 0 for always naming the commonest class, and 1 for no error.
        chance = np.bincount(self._y).max() / len(self._y)
        plain_skill, skill = (np.array([plain, vote]) - chance) / (1 - chance)
        close = plain_skill >= _PLAIN_SKILL_NEEDED[self.dataset.modality] * skill
        evidence = f"linear members get {vote:.0%} right with the encoder, and {plain:.0%} without"
        return skill < _LOW_SKILL or (close and skill < _NEARLY_PERFECT), evidence

    def _training_rows(self, name: str) -> tuple[Any, np.ndarray]:
        """The samples' features and classes, followed by those of class names that are words."""
        featurizer, y = self.featurizers[name], self.dataset.y
        features = features_of(featurizer, self.dataset.X, self.progress)
        names = class_names_as_texts(self.dataset) if name != PLAIN else []
        if not names:
            return features, y
        return np.r_[features, featurizer.transform(names)], np.r_[y, np.arange(len(names))]

    def _logits(self) -> np.ndarray:
        return np.array([own.out_of_fold for own in self.heads.values()])

    def _shares(self) -> np.ndarray:
        return voting.soft_weights(self._logits(), self._y)

    def _rows_of(self, positions: np.ndarray) -> np.ndarray:
        order = np.argsort(self.tested)
        return order[np.searchsorted(self.tested[order], positions)]

    def _accuracy(self, logits: np.ndarray) -> float:
        return float(np.mean(logits.argmax(axis=1) == self._y))


def fitted_views(dataset: Dataset, embedder: Embedder | None) -> dict[str, Featurizer]:
    views: dict[str, Featurizer] = {} if embedder is None else {**embedder.views(dataset)}
    return views | {PLAIN: default_featurizer(dataset).fit(dataset)}


def describe(view: str, modality: Modality) -> str:
    plain = {Modality.TEXT: "TF-IDF", Modality.TABLE: "the columns"}
    return f"Linear on {plain.get(modality, 'pixels') if view == PLAIN else view}"


def features_of(featurizer: Featurizer, X: Any, progress: Progress) -> Any:
    if isinstance(featurizer, Embedder):
        return featurizer.transform(X, progress=progress)
    return featurizer.transform(X)


def class_names_as_texts(dataset: Dataset) -> list[str]:
    """To an encoder, a name such as `card_arrival` is one more example of its class."""
    names = [re.sub(r"[\W_]+", " ", str(name)).strip() for name in dataset.classes]
    are_words = all(re.search(r"[^\W\d]{3}", name) for name in names)
    return names if are_words and dataset.modality == Modality.TEXT else []
