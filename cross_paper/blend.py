"""The model that a comparison returns."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from common.saving import Saveable
from cross_paper.classifying import class_probabilities
from cross_paper.encoding import SampleEncoder
from cross_paper.selection import blended
from cross_paper.trials import Pairing
from rmdl_aug.features import kind_of


class Blend(Saveable, ClassifierMixin):
    """The leading classifiers, each refitted on all samples with its own augmentation.

    It aims at balanced accuracy, so its probabilities lean toward rare classes.
    """

    text_column_: str | None = None
    """Set by `cross-paper compare`, so that `predict` reads the same column."""

    def __init__(
        self,
        encoder: SampleEncoder,
        members: dict[Pairing, Any],
        classes: np.ndarray,
        class_counts: np.ndarray,
    ) -> None:
        self.encoder_, self.members_ = encoder, members
        self.classes_, self.class_counts_ = classes, class_counts

    def predict_proba(self, X: Any) -> np.ndarray:
        kind_of(X)
        rows, count = self.encoder_.transform(X), len(self.classes_)
        each = [class_probabilities(model, X, rows, count) for model in self.members_.values()]
        return blended(np.array(each), self.class_counts_)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def __repr__(self) -> str:
        return f"Blend({', '.join(' + '.join(pairing) for pairing in self.members_)})"
