"""Any table as a standardised matrix, and a matrix back as valid rows of that table."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from common.data.cells.number_columns import to_numbers
from common.data.columns.column_roles import Role
from common.data.constraints import NumberRules
from common.data.containers import select
from common.data.dataset import Dataset
from common.data.input_spec import Modality, category_codes
from common.features.base import Featurizer
from common.limits import require_within
from common.saving.state import Saved

Bounds = tuple[np.ndarray, np.ndarray] | None


class ColumnEncoder(Featurizer):
    """Fills gaps, one-hot encodes categories, standardises, and leaves out ids.

    Everything is learned at `fit`. Afterwards a frame's columns are matched by name.

    Attributes
    ----------
    mean_, scale_ : ndarray
        Of each encoded column.
    id_columns_ : list
        The columns taken for ids; `decisions_` says why.

    Examples
    --------
    >>> table = pd.DataFrame({"id": [1, 2, 3], "age": [30, None, 50], "sex": ["f", "m", "f"]})
    >>> encoder = ColumnEncoder().fit(table)
    >>> encoder.id_columns_, encoder.get_feature_names_out().tolist()
    (['id'], ['age', 'sex=m'])
    """

    modalities = (Modality.TABLE,)

    number_columns_: Saved[list[Any]]
    rules_: Saved[NumberRules]
    varies_: Saved[np.ndarray]
    mean_: Saved[np.ndarray]
    scale_: Saved[np.ndarray]

    @property
    def id_columns_(self) -> list[Any]:
        return self.input_spec_.columns(Role.ID)

    @property
    def categories_(self) -> dict[Any, np.ndarray]:
        return self.input_spec_.categories

    def _fit(self, dataset: Dataset) -> None:
        frame, spec = dataset.X, dataset.spec
        # A column with few values may have none in this part of the table.
        empty = frame.columns[frame.isna().to_numpy().all(axis=0)]
        spec = replace(spec, roles=spec.roles | dict.fromkeys(empty, Role.UNUSED))
        categories = {name: _commonest_first(frame[name]) for name in spec.columns(Role.CATEGORY)}
        self.input_spec_ = replace(spec, categories=categories)
        self.number_columns_ = spec.columns(Role.NUMBER)
        width = len(self.number_columns_) + sum(map(len, categories.values()))
        require_within("encoded cells", len(frame) * width, "a column for each category would give")
        self.rules_ = NumberRules.fit(
            to_numbers(select(frame, self.number_columns_)),
            [spec.dtypes[name] for name in self.number_columns_],
        )
        raw = self._unscaled(frame)
        self.varies_ = np.ptp(raw, axis=0) > 0
        self.mean_ = np.where(self.varies_, raw.mean(axis=0), raw[0])
        deviation = raw.std(axis=0)
        self.scale_ = np.where(self.varies_ & (deviation > 0), deviation, 1.0)

    def _transform(self, X: pd.DataFrame) -> np.ndarray:
        return (self._unscaled(X) - self.mean_) / self.scale_

    def decode(self, encoded: np.ndarray, bounds: Bounds = None) -> pd.DataFrame:
        """The nearest valid rows, with empty id columns. `bounds` are in encoded units."""
        numbers, chosen = self._nearest_valid(encoded, bounds)
        columns = {
            name: _as_dtype(
                numbers[:, position], self.input_spec_.dtypes[name], self.rules_.whole[position]
            )
            for position, name in enumerate(self.number_columns_)
        }
        for (name, categories), codes in zip(self.categories_.items(), chosen, strict=True):
            columns[name] = pd.Series(categories[codes], dtype=self.input_spec_.dtypes[name])
        for name in set(self.input_spec_.roles) - set(columns):
            columns[name] = pd.Series([], dtype=self.input_spec_.dtypes[name]).reindex(
                range(len(encoded))
            )
        return pd.DataFrame({name: columns[name] for name in self.input_spec_.roles})

    def rounded(self, encoded: np.ndarray, bounds: Bounds = None) -> np.ndarray:
        """The nearest valid rows, still encoded."""
        return (self._blocks(*self._nearest_valid(encoded, bounds)) - self.mean_) / self.scale_

    def steps(self) -> np.ndarray:
        """The encoded distance between neighbouring values of each column; 0 if continuous."""
        rules, steps = self.rules_, np.ones(len(self.mean_))
        steps[: len(rules.whole)] = np.where(rules.two_valued, rules.high - rules.low, rules.whole)
        return self.varies_ * steps / self.scale_

    def network_width(self) -> int:
        """The encoded width, rounded up if other splits of the table may see other categories.

        They can then share one compiled program.
        """
        width = len(self.mean_)
        if all(len(categories) <= 2 for categories in self.categories_.values()):
            return width
        return 1 << (width - 1).bit_length() if width <= 128 else -(-width // 128) * 128

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        names = [str(name) for name in self.number_columns_]
        for name, categories in self.categories_.items():
            names += [f"{name}={value}" for value in categories[-_width(categories) :]]
        return np.array(names, dtype=object)

    def source_columns(self) -> list[Any]:
        """For each encoded column, the table's column that it comes from."""
        repeated = [[name] * _width(categories) for name, categories in self.categories_.items()]
        return [*self.number_columns_, *chain.from_iterable(repeated)]

    def _unscaled(self, frame: pd.DataFrame) -> np.ndarray:
        numbers = to_numbers(select(frame, self.number_columns_), self.rules_.undetected)
        codes = [category_codes(frame[name], known) for name, known in self.categories_.items()]
        return self._blocks(np.where(np.isnan(numbers), self.rules_.fill, numbers), codes)

    def _nearest_valid(
        self, encoded: np.ndarray, bounds: Bounds
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """The numbers, and each category column's codes."""
        count, chosen = len(self.number_columns_), []
        low, high = bounds or (np.full(len(self.mean_), end) for end in (-np.inf, np.inf))
        raw, low, high = (values * self.scale_ + self.mean_ for values in (encoded, low, high))
        numbers = self.rules_.conform(raw[:, :count], low[..., :count], high[..., :count])
        for categories in self.categories_.values():
            scores = raw[:, count : count + _width(categories)]
            best = scores[:, 0] > 0.5 if len(categories) == 2 else scores.argmax(axis=1)
            chosen.append(best.astype(int))
            count += _width(categories)
        return numbers, chosen

    def _blocks(self, numbers: np.ndarray, chosen: list[np.ndarray]) -> np.ndarray:
        blocks = [numbers]
        for categories, codes in zip(self.categories_.values(), chosen, strict=True):
            one_hot = codes[:, None] == np.arange(len(categories))[-_width(categories) :]
            # With one column for two categories, neither of them is halfway.
            blocks.append(np.where((codes[:, None] < 0) & (len(categories) == 2), 0.5, one_hot))
        return np.concatenate(blocks, axis=1, dtype=float)


def _commonest_first(column: pd.Series) -> np.ndarray:
    counts = column.astype(object).value_counts()
    return counts.index.to_numpy(dtype=object)


def _width(categories: np.ndarray) -> int:
    return 1 if len(categories) == 2 else len(categories)


def _as_dtype(numbers: np.ndarray, dtype: Any, whole: bool) -> Any:
    if isinstance(dtype, np.dtype) and dtype.kind in "iuf":
        return numbers.astype(dtype)
    values = [int(number) for number in numbers] if whole else numbers.tolist()
    return pd.Series(values, dtype=object).astype(dtype)
