"""What a table's number columns may hold, learned from its real rows."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from common.data.composition import Composition, find_compositions, round_keeping_sums
from common.data.numerals import NUMBER, NUMBER_GAPS
from common.errors import InputError

_LIMIT = re.compile(r"[<>≤≥~]=? ?[\d.,]+")
_AMOUNT = re.compile(r"[\d.,]*\d(?: |(?<=[.,]\d)|(?<=[.,]\d\d))[^\W\d]{1,4}(?:/\w+)?")


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column of text or objects is mostly numbers, so that other words are mistakes."""
    cells = [str(cell).strip() for cell in column.dropna()]
    present = [cell for cell in cells if cell.lower() not in NUMBER_GAPS]
    plain = sum(bool(NUMBER.fullmatch(cell)) for cell in present)
    # `<0.5` among numbers, or many different amounts in mixed units, are not categories.
    limits = sum(bool(_LIMIT.fullmatch(cell)) for cell in present) if plain else 0
    amounts = {cell for cell in present if _AMOUNT.fullmatch(cell)}
    return 2 * (plain + limits + len(amounts) * (len(amounts) >= 8)) > len(present)


def to_numbers(frame: pd.DataFrame) -> np.ndarray:
    """Floats with NaN for gaps. A word or an infinity is an error that names its cell."""
    textual = [name for name, dtype in frame.dtypes.items() if dtype.kind not in "iufb"]
    if textual:
        frame = frame.copy()
        for name in textual:
            frame[name] = [_number(cell, row, name) for row, cell in frame[name].items()]
    # Sums round differently in another memory order, and equal tables must give equal models.
    numbers = np.ascontiguousarray(frame.to_numpy(dtype=float, na_value=np.nan))
    for row, position in np.argwhere(np.abs(numbers) > 1e150)[:1]:
        raise InputError(
            f"row {frame.index[row]}, column {frame.columns[position]!r}:"
            f" {numbers[row, position]} is not a usable number"
        )
    return numbers


def _number(cell: Any, row: object, name: object) -> float:
    text = str(cell).strip()
    if pd.isna(cell) or text.lower() in NUMBER_GAPS:
        return np.nan
    if not NUMBER.fullmatch(text):
        raise InputError(
            f"row {row}, column {name!r}: {cell!r} is not a number;"
            " correct it, or mark the column as categorical"
        )
    return float(text)


@dataclass(frozen=True)
class NumberRules:
    """One entry per column in each array."""

    fill: np.ndarray
    low: np.ndarray
    high: np.ndarray
    whole: np.ndarray
    two_valued: np.ndarray
    compositions: list[Composition]

    @classmethod
    def fit(cls, numbers: np.ndarray, dtypes: list[Any]) -> "NumberRules":
        gap = np.isnan(numbers)
        least, most = np.nanmin(numbers, axis=0), np.nanmax(numbers, axis=0)
        whole = (gap | (numbers == np.round(numbers))).all(axis=0)
        at_an_end = (gap | (numbers == least) | (numbers == most)).all(axis=0)
        # Two different measurements in two rows are not a yes/no column.
        two_valued = at_an_end & (((~gap).sum(axis=0) > 2) | (whole & (most - least == 1)))
        closed = two_valued | (least == most)
        limits = np.array([_limits(dtype) for dtype in dtypes]).reshape(-1, 2).T
        low = np.where(closed, least, np.where(least >= 0, 0, limits[0]))
        high = np.where(closed, most, np.where(most <= 0, 0, limits[1]))
        fill = np.nanmedian(numbers, axis=0) if gap.any() else np.median(numbers, axis=0)
        return cls(fill, low, high, whole, two_valued, find_compositions(numbers))

    def conform(self, numbers: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The nearest valid values, inside `low` and `high` wherever a valid value lies there."""
        low, high = (np.clip(limit, self.low, self.high) for limit in (low, high))
        inner_low, inner_high = np.ceil(low - 1e-9), np.floor(high + 1e-9)
        narrowed = self.whole & (inner_low <= inner_high)
        low, high = np.where(narrowed, inner_low, low), np.where(narrowed, inner_high, high)
        smooth = np.clip(numbers, low, high)
        valid = np.where(self.whole, np.rint(smooth), smooth)
        nearest_end = np.where(smooth - self.low > self.high - smooth, self.high, self.low)
        valid = np.where(self.two_valued, nearest_end, valid)
        for composition in self.compositions:
            at = composition.columns
            parts = composition.close(smooth[:, at], low[..., at], high[..., at])
            valid[:, at] = round_keeping_sums(parts) if self.whole[at].all() else parts
            # Whole numbers among fractional parts are rounded, and the fractions absorb the change.
            if self.whole[at].any() and not self.whole[at].all():
                fixed = np.where(self.two_valued[at], nearest_end[:, at], np.rint(parts))
                ends = (np.where(self.whole[at], fixed, end[..., at]) for end in (low, high))
                valid[:, at] = composition.close(parts, *ends)
        return valid + 0.0  # Turns -0.0 into 0.0.


def _limits(dtype: Any) -> tuple[float, float]:
    storage = getattr(dtype, "numpy_dtype", dtype)
    if not isinstance(storage, np.dtype) or storage.kind not in "iuf":
        return -1e300, 1e300
    info: Any = np.finfo(storage) if storage.kind == "f" else np.iinfo(storage)
    # The largest 64-bit integer rounds up as a float, and would overflow on the way back.
    shrink = 1 - 1e-15 if storage.itemsize == 8 else 1
    return max(float(info.min), -1e300) * shrink, min(float(info.max), 1e300) * shrink
