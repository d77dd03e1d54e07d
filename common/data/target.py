"""The thing to predict."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from common.data.containers import Container
from common.data.decisions import Decision
from common.data.task import Task, as_numbers, infer_task
from common.errors import InputError, require_choice

_FEWEST_NUMBERS = 3
_MOST_BINS, _SAMPLES_PER_BIN = 5, 4


class Target(ABC):
    """What is predicted. Splits, scores and their tests need only these methods."""

    task: ClassVar[Task]

    @property
    @abstractmethod
    def n_outputs(self) -> int:
        """The width of a model's prediction for one sample."""

    @abstractmethod
    def encode(self, labels: Any) -> np.ndarray:
        """Users' labels as the `y` that models see."""

    @abstractmethod
    def decode(self, y: np.ndarray) -> Any:
        """The labels for `y`, in the type and container that they came in."""

    @abstractmethod
    def encoded(self) -> Target:
        """The same target, whose labels are `y` itself."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> np.ndarray:
        """Whole numbers from 0 that splits keep in proportion."""

    @abstractmethod
    def sample_scores(self, y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        """Higher is better. The last two axes of `predictions` are samples and outputs."""

    @abstractmethod
    def sample_weights(self, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Weights on `sample_scores` that sum to 1, if each sample is counted `counts` times."""


@dataclass(frozen=True)
class ClassTarget(Target):
    """Class labels of any type as the numbers 0 to k - 1. The score is balanced accuracy."""

    task: ClassVar[Task] = Task.CLASSIFICATION

    classes: np.ndarray
    dtype: Any
    name: Any
    container: Container
    one_hot_columns: list[Any] | None = None

    @classmethod
    def fit(cls, y: Any, rows: int | None = None) -> tuple[ClassTarget, np.ndarray]:
        """Check that `y` is a classification target; return its description and its codes."""
        column, one_hot_columns = _as_column(y)
        _require_one_each(column, rows)
        where = _where(column)
        codes, found = pd.factorize(column, sort=True)
        classes = np.asarray(found)
        if len(classes) < 2:
            raise InputError(
                f"{where} has only one class or value, so there is nothing to predict;"
                " at least two are needed"
            )
        if _is_continuous(classes, len(column)):
            raise InputError(
                f"Unknown label type: {where} has {len(classes)} different values in"
                f" {len(column)} rows, so it is not a classification target"
            )
        return cls(classes, column.dtype, column.name, Container.of(y), one_hot_columns), codes

    @property
    def n_outputs(self) -> int:
        return len(self.classes)

    def encode(self, labels: Any) -> np.ndarray:
        return pd.Index(self.classes).get_indexer(_as_column(labels)[0])

    def encoded(self) -> ClassTarget:
        codes = np.arange(len(self.classes))
        return ClassTarget(codes, codes.dtype, None, Container.of(codes))

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def sample_scores(self, y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        return predictions.argmax(axis=-1) == y

    def sample_weights(self, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
        sizes = np.bincount(y, counts)
        return counts / np.maximum(sizes[y], 1) / max(np.count_nonzero(sizes), 1)

    def decode(self, y: np.ndarray) -> Any:
        if self.one_hot_columns is not None:
            one_hot = np.eye(len(self.one_hot_columns), dtype=int)[self.classes[y]]
            return self.container.restore(pd.DataFrame(one_hot, columns=self.one_hot_columns))
        return self.container.restore(pd.Series(self.classes[y], dtype=self.dtype, name=self.name))


@dataclass(frozen=True)
class NumericTarget(Target):
    """A number to predict. `y` keeps the user's units; the score is minus the squared error."""

    task: ClassVar[Task] = Task.REGRESSION

    dtype: Any
    name: Any
    container: Container
    whole: bool
    """Whether every value is a whole number, as synthetic ones then are."""

    @classmethod
    def fit(cls, y: Any, rows: int | None = None) -> tuple[NumericTarget, np.ndarray]:
        """Check that `y` holds numbers that vary; return its description and the numbers."""
        column, one_hot_columns = _as_column(y)
        if one_hot_columns is not None:
            raise InputError("Multilabel and multioutput targets are not supported.")
        _require_one_each(column, rows)
        numbers, where = cls.encode(column), _where(column)
        if len(numbers) < _FEWEST_NUMBERS:
            raise InputError(
                f"{where} has only {len(numbers)} samples; at least {_FEWEST_NUMBERS} are needed"
            )
        if not np.ptp(numbers):
            raise InputError(
                f"{where} is {numbers[0]:g} in every row, so there is nothing to predict"
            )
        dtype = column.dtype if column.dtype.kind in "iuf" else np.dtype(float)
        whole = bool((numbers == np.round(numbers)).all())
        return cls(dtype, column.name, Container.of(y), whole), numbers

    @property
    def n_outputs(self) -> int:
        return 1

    @staticmethod
    def encode(labels: Any) -> np.ndarray:
        column = _as_column(labels)[0]
        numbers = as_numbers(column)
        for at in np.flatnonzero(~np.isfinite(numbers))[:1]:
            raise InputError(
                f"row {column.index[at]}, {_where(column)}: {column.iloc[at]!r} is not a number"
            )
        return numbers

    def decode(self, y: np.ndarray) -> Any:
        y = np.round(y) if self.whole else y
        if self.dtype.kind in "iu":
            limits = np.iinfo(getattr(self.dtype, "numpy_dtype", self.dtype))
            y = np.clip(y, limits.min, limits.max)
        return self.container.restore(pd.Series(y, name=self.name).astype(self.dtype))

    def encoded(self) -> NumericTarget:
        return replace(self, dtype=np.dtype(float), container=Container.of(np.empty(0)))

    def strata(self, y: np.ndarray) -> np.ndarray:
        """Bins of equal size, from the least values to the greatest."""
        bins = int(np.clip(len(y) // _SAMPLES_PER_BIN, 2, _MOST_BINS))
        return np.argsort(np.argsort(y, kind="stable")) * bins // max(len(y), 1)

    def sample_scores(self, y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        return -((predictions[..., 0] - y) ** 2)

    def sample_weights(self, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return counts / max(counts.sum(), 1)


def fit_target(y: Any, rows: int, task: str | None) -> tuple[Any, np.ndarray, list[Decision]]:
    """The `Target` for users' labels, their `y`, and the guess if `task` was left out."""
    require_choice("task", task, (None, *map(str, Task)))
    if y is None:
        return None, np.zeros(rows, int), []
    decisions: list[Decision] = []
    if task is None:
        column, one_hot_columns = _as_column(y)
        _require_one_each(column, rows)
        task = Task.CLASSIFICATION
        if one_hot_columns is None:
            task, decisions = infer_task(column, _where(column))
    target, values = (NumericTarget if task == Task.REGRESSION else ClassTarget).fit(y, rows)
    return target, values, decisions


def _where(column: pd.Series) -> str:
    return "the label" if column.name is None else f"column {column.name!r}"


def _require_one_each(column: pd.Series, rows: int | None) -> None:
    if rows is not None and len(column) != rows:
        raise InputError(f"there are {rows} samples but {len(column)} labels")
    require_no_gaps(column)


def require_no_gaps(labels: pd.Series, row_name: Any = "row") -> None:
    empty = labels.index[labels.isna() | labels.isin(["", np.inf, -np.inf])]
    if len(empty):
        others = f", as it is in {len(empty) - 1} more" * (len(empty) > 1)
        raise InputError(
            f"{row_name} {empty[0]}, {_where(labels)}: the label is empty{others};"
            " label those samples, or take them out"
        )


def _as_column(y: Any) -> tuple[pd.Series, list[Any] | None]:
    y = np.asarray(y) if hasattr(y, "__array__") and not hasattr(y, "ndim") else y
    if y is None or np.ndim(y) not in (1, 2):
        raise InputError("y should be a 1d array, with one label for each sample")
    if np.ndim(y) == 1:
        return pd.Series(y), None
    table = pd.DataFrame(y)
    if table.shape[1] == 1:
        return table.iloc[:, 0], None
    if not (table.isin([0, 1]).all(axis=None) and (table.sum(axis=1) == 1).all()):
        raise InputError("Multilabel and multioutput targets are not supported.")
    return pd.Series(table.to_numpy().argmax(axis=1)), list(table.columns)


def _is_continuous(classes: np.ndarray, rows: int) -> bool:
    fractional = classes.dtype.kind == "f" and bool((classes != np.round(classes)).any())
    most_classes = 0.5 * rows if fractional else max(20, 0.7 * rows)
    return len(classes) > 2 and (len(classes) == rows or len(classes) > most_classes)
