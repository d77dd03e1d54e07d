"""The pooled members on a table: the best model that we have, but one that holds its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from common.data.decisions import Decision
from common.estimators.mlp import NetworkClassifier
from common.estimators.self_training import self_train
from common.evaluation.folds import class_probabilities
from common.evaluation.splits import Split
from common.models.column_shape import ColumnShape
from common.models.trained_mlp import TrainedMLP
from common.progress import Progress
from cross_paper.auto.calibration import Calibration
from cross_paper.auto.class_members import Logits, floored_log, members, relevance
from cross_paper.auto.distillation import distil_logits, virtual_count, virtual_rows

# More columns than this add time, and mostly noise.
_MOST_COLUMNS = 500
_MOST_VIRTUAL_CELLS = 20_000_000
# The members are refitted on these about twenty times.
_MOST_UNLABELLED = 500


@dataclass(frozen=True)
class Teacher:
    column_shape: ColumnShape
    members: dict[str, Logits]
    rows: np.ndarray
    """As `column_shape` gives them."""
    y: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, y: np.ndarray, rng: np.random.Generator, trees: int) -> Self:
        """Every class up to the last must have a row."""
        shape = ColumnShape.fit(rows, _leading_columns(rows, y))
        shaped = shape(rows)
        return cls(
            shape, {name: fit(shaped, y, rng) for name, fit in members(trees).items()}, shaped, y
        )

    def logits(self, rows: np.ndarray) -> np.ndarray:
        """By member, row and class, as if all classes were equally common."""
        return self._logits(self.column_shape(rows))

    def student(
        self, calibration: Calibration, class_counts: np.ndarray, rng: np.random.Generator
    ) -> TrainedMLP:
        """A network from shaped rows to the pooled logits, for classes of these sizes."""
        virtual = virtual_rows(self.rows, self.y, virtual_count(len(self.y)), rng)
        network = distil_logits(virtual, calibration(self._logits(virtual)), rng)
        network.weights[-1] += np.log(class_counts)
        return network

    def _logits(self, shaped: np.ndarray) -> np.ndarray:
        each = np.array([member(shaped) for member in self.members.values()])
        return each - each.mean(axis=2, keepdims=True)


def with_pseudo_labels(
    rows: np.ndarray,
    y: np.ndarray,
    pile: np.ndarray,
    splits: Sequence[Split],
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray, Decision]:
    """The rows and classes to train on: with some of the unlabelled `pile`, if that helps."""
    pile = pile[rng.permutation(len(pile))[:_MOST_UNLABELLED]]

    def joined(train: np.ndarray, positions: np.ndarray, codes: np.ndarray) -> tuple[Any, Any]:
        return np.r_[rows[train], pile[positions]], np.r_[y[train], codes]

    def fit_predict(*chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        teacher = Teacher.fit(*joined(*chosen), rng, trees=0)
        probabilities = softmax(teacher.logits(np.r_[rows, pile]).mean(axis=0), axis=1)
        return probabilities[: len(rows)], probabilities[len(rows) :]

    found = self_train(fit_predict, y, pile, splits, progress)
    return *joined(np.arange(len(y)), found.positions, found.codes), found.decision


def student_of(
    model: Any, rows: np.ndarray, y: np.ndarray, rng: np.random.Generator
) -> NetworkClassifier:
    """A network to stand in for any fitted classifier, wherever rows like these may fall."""
    student = NetworkClassifier()
    rows, y = student._start_fit(rows, y)
    count = min(virtual_count(len(y)), _MOST_VIRTUAL_CELLS // rows.shape[1])
    virtual, columns = virtual_rows(rows, y, count, rng), _leading_columns(rows, y)
    probabilities = class_probabilities(model, virtual, student.classes_.max() + 1)
    logits = floored_log(probabilities[:, student.classes_], 0.02)
    network = distil_logits(virtual[:, columns], logits, rng)
    kernel = np.zeros((rows.shape[1], network.sizes[1]), np.float32)
    kernel[columns] = network.weights[0]
    student.network_ = TrainedMLP(
        (len(kernel), *network.sizes[1:]), [kernel, *network.weights[1:]], []
    )
    return student


def _leading_columns(rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sort(np.argsort(-relevance(rows, y), kind="stable")[:_MOST_COLUMNS])
