"""What the augmenters of tables share. They work as steps of an imbalanced-learn pipeline."""

from abc import abstractmethod
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from imblearn.base import BaseSampler
from imblearn.utils import check_sampling_strategy

from common.augmenters.base import FEWEST_DEFAULT_ROWS, Augmenter, Encoded
from common.data.columns.column_roles import Role, fresh_ids
from common.data.containers import stack_rows
from common.data.dataset import Dataset
from common.data.input_spec import Modality
from common.data.synthetic import SYNTHETIC
from common.data.target import ClassTarget, NumericTarget
from common.data.task import Task
from common.errors import InputError, TrainingError
from common.features.column_encoder import ColumnEncoder
from common.limits import require_within
from common.models.gaussian_process import GaussianProcess
from common.presets import resolve
from common.saving.state import Saved


class TableAugmenter(Augmenter, BaseSampler):
    """Subclasses implement `_fit` and `_sample`, and see only standardised rows and class codes.

    A table with a numeric target, or with none, is one class to them. The target is then either
    one more of their columns, or is predicted for their rows by a Gaussian process.
    """

    modalities = (Modality.TABLE,)

    encoder_: Saved[ColumnEncoder]
    sampling_strategy_: Saved[dict[Any, int]]
    taken_ids_: Saved[dict[Any, list[Any]]]
    ids_issued_: Saved[int]
    bookkeeping_: Saved[dict[Any, np.ndarray]] = {}  # noqa: RUF012 - Replaced at fit.
    target_column_: Saved[str | None] = None
    """The name under which `encoder_` holds a numeric target, if it does."""
    teacher_: Saved[GaussianProcess | None] = None

    _sampling_type = "over-sampling"

    def __init__(
        self,
        *,
        task: str | None = None,
        n_samples: int | None = None,
        sampling_strategy: Any = None,
        random_state: Any = None,
    ) -> None:
        self.task = task
        self.n_samples = n_samples
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    @property
    def classes_(self) -> np.ndarray:
        return super().classes_ if self._has_classes else np.array(["all"])

    def encode(self, X: Any, y: Any = None) -> np.ndarray:
        """Rows as the generator sees them. `y` counts only where it is one of its columns."""
        if self.target_column_ is not None:
            values = np.nan if y is None else NumericTarget.encode(y)
            X = self.input_spec_.validate(X).assign(**{self.target_column_: values})
        return self.encoder_.transform(X)

    def sample_encoded(self, counts: np.ndarray) -> Encoded:
        """`counts[code]` new rows of each class, as `encoder_` would transform them."""
        rows, y = self._drawn(counts)
        return self.encoder_.rounded(rows, self._bounds(y)), y

    @property
    def _has_classes(self) -> bool:
        return isinstance(self.target_, ClassTarget)

    def _labels_by_teacher(self) -> bool:
        """Whether a numeric target is predicted. Controls and published recipes generate it."""
        return bool(self.presets) and resolve(self.presets, self.get_params()).predicts_target

    def _start_fit(self, X: Any, y: Any, **options: Any) -> Dataset:
        if self.sampling_strategy is not None and self.task is None:
            options |= {"task": Task.CLASSIFICATION, "needs_labels": True}
        return super()._start_fit(X, y, **options)

    def _prepare(self, X: Any, y: Any) -> Encoded:
        rows, y = super()._prepare(X, y)
        return rows, y if self._has_classes else np.zeros(len(y), int)

    def _fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """imbalanced-learn's hook."""
        return self.fit_resample(X, y)

    def _joined(self, real: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
        return stack_rows(real, new)

    @abstractmethod
    def _sample(self, code: int, count: int) -> np.ndarray:
        """`count` standardised rows of one class, drawn with `self.rng_`."""

    def _bounds(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """Limits, for rows of these classes, that rounding must respect."""
        return None

    def _default_count(self, rows: int) -> int:
        return max(FEWEST_DEFAULT_ROWS, rows)

    def _encode(self, dataset: Dataset) -> np.ndarray:
        if self.n_samples is not None and self.sampling_strategy is not None:
            raise InputError("give n_samples or sampling_strategy, not both")
        if not self._has_classes:
            if self.sampling_strategy is not None:
                raise InputError("sampling_strategy balances classes; without them, give n_samples")
            self.class_counts_ = np.array([len(dataset)])
        for_numbers = dataset.task == Task.REGRESSION
        if for_numbers and not self._labels_by_teacher():
            dataset, self.target_column_ = _with_target_column(dataset)
        self.encoder_ = ColumnEncoder().fit(dataset)
        self.taken_ids_ = {
            name: dataset.ids[name].dropna().unique().tolist() for name in self.encoder_.id_columns_
        }
        self.ids_issued_ = 0
        self.bookkeeping_ = {
            name: dataset.bookkeeping[name].astype(object).unique()
            for name in dataset.spec.columns(Role.BOOKKEEPING)
        }
        self.sampling_strategy_ = self._rows_to_add(dataset.y)
        rows = self.encoder_.transform(dataset.X)
        if for_numbers and self._labels_by_teacher():
            self.teacher_ = GaussianProcess.fit(rows, dataset.y, self.rng_)
        return rows

    def _rows_to_add(self, y: np.ndarray) -> dict[Any, int]:
        names = self.classes_.tolist()
        if self.sampling_strategy is not None:
            wanted = check_sampling_strategy(
                self.sampling_strategy, self.classes_[y], self._sampling_type
            )
            return {name: int(wanted.get(name, 0)) for name in names}
        total = self._default_count(len(y)) if self.n_samples is None else self.n_samples
        return dict(zip(names, self._in_proportion(total).tolist(), strict=True))

    def _synthetic(self, total: int | None) -> tuple[pd.DataFrame, np.ndarray]:
        planned = np.array(list(self.sampling_strategy_.values()))
        counts = planned if total is None else self._in_proportion(total)
        encoded, y = self._drawn(counts)
        rows = self.encoder_.decode(encoded, self._bounds(y))
        if self.target_column_ is not None:
            y = rows.pop(self.target_column_).to_numpy(float)
        elif self.teacher_ is not None:
            y = self.teacher_.predict(self.encoder_.rounded(encoded, self._bounds(y)))
        for name, taken in self.taken_ids_.items():
            new = list(islice(fresh_ids(taken), self.ids_issued_, self.ids_issued_ + len(rows)))
            rows[name] = _id_column(new, self.input_spec_.dtypes[name])
        self.ids_issued_ += len(rows)
        for name, seen in self.bookkeeping_.items():
            # Whatever the class, so that a batch tells no more about it than before.
            rows[name] = pd.Series(
                self.rng_.choice(seen, len(rows)), dtype=self.input_spec_.dtypes[name]
            )
        if self.input_spec_.roles.get(SYNTHETIC) == Role.UNUSED:
            rows[SYNTHETIC] = 1
        return rows, y

    def _drawn(self, counts: np.ndarray) -> Encoded:
        asked = "the new rows would have"
        require_within("encoded cells", int(np.sum(counts)) * len(self.encoder_.mean_), asked)
        drawn = [self._sample(code, int(count)) for code, count in enumerate(counts) if count]
        encoded = np.concatenate([np.empty((0, len(self.encoder_.mean_))), *drawn])
        if not np.isfinite(encoded).all():
            raise TrainingError(f"{type(self).__name__} produced values that are not numbers")
        return encoded, np.repeat(np.arange(len(counts)), counts)


def _with_target_column(dataset: Dataset) -> tuple[Dataset, str]:
    name, spec = dataset.target.name, dataset.spec
    name = name if isinstance(name, str) and name not in spec.roles else "(target)"
    roles, dtypes = spec.roles | {name: Role.NUMBER}, spec.dtypes | {name: dataset.y.dtype}
    spec = replace(spec, roles=roles, dtypes=dtypes)
    return replace(dataset, X=dataset.X.assign(**{name: dataset.y}), spec=spec), name


def _id_column(new: list[Any], dtype: Any) -> pd.Series:
    """In the real ids' type, widened only if the new ids do not fit in it."""
    if isinstance(dtype, pd.CategoricalDtype):
        unused = [value for value in new if value not in dtype.categories]
        return pd.Series(new, dtype=pd.CategoricalDtype([*dtype.categories, *unused]))
    try:
        return pd.Series(new, dtype=dtype)
    except OverflowError, TypeError, ValueError:
        return pd.Series(new, dtype="Int64" if dtype.kind in "iu" else object)
