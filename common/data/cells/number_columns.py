"""Columns as floats, with any cell that is not a number named."""

import re
from typing import Any

import numpy as np
import pandas as pd

from common.data.cells.detection_limits import (
    bounded_value,
    is_limit,
    is_undetected,
    undetected_values,
)
from common.data.cells.numerals import NUMBER, NUMBER_GAPS
from common.errors import InputError

_ROUGHLY = re.compile(r"~ ?[\d.,]+")
_AMOUNT = re.compile(r"[\d.,]*\d(?: |(?<=[.,]\d)|(?<=[.,]\d\d))[^\W\d]{1,4}(?:/\w+)?")


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column of text or objects is mostly numbers, so that other words are mistakes."""
    cells = [str(cell).strip() for cell in column.dropna()]
    present = [cell for cell in cells if cell.lower() not in NUMBER_GAPS]
    plain = sum(bool(NUMBER.fullmatch(cell)) for cell in present)
    if plain:  # Beside numbers, `ND` and `<0.5` are results; by themselves, they are categories.
        present = [cell for cell in present if not is_limit(cell)]
        plain += sum(bool(_ROUGHLY.fullmatch(cell)) for cell in present)
    # Nor are many different amounts in mixed units categories.
    amounts = {cell for cell in present if _AMOUNT.fullmatch(cell)}
    return 2 * (plain + len(amounts) * (len(amounts) >= 8)) > len(present)


def to_numbers(frame: pd.DataFrame, undetected: np.ndarray | None = None) -> np.ndarray:
    """Floats with NaN for gaps. A word or an infinity is an error that names its cell.

    A result such as `ND` becomes its column's value in `undetected`, or else one found from
    these rows.
    """
    textual = frame.columns[[dtype.kind not in "iufb" for dtype in frame.dtypes.tolist()]].tolist()
    below = np.zeros(frame.shape, bool)
    if textual:
        frame = frame.copy()
        for name in textual:
            below[:, frame.columns.get_loc(name)] = [
                is_undetected(str(cell)) and not pd.isna(cell) for cell in frame[name]
            ]
            frame[name] = [_number(cell, row, name) for row, cell in frame[name].items()]
    # Sums round differently in another memory order, and equal tables must give equal models.
    numbers = np.ascontiguousarray(frame.to_numpy(dtype=float, na_value=np.nan))
    for row, position in np.argwhere(np.abs(numbers) > 1e150)[:1]:
        raise InputError(
            f"row {frame.index[row]}, column {frame.columns[position]!r}:"
            f" {numbers[row, position]} is not a usable number"
        )
    if below.any():
        return np.where(
            below, undetected_values(numbers) if undetected is None else undetected, numbers
        )
    return numbers


def _number(cell: Any, row: object, name: object) -> float:
    text = str(cell).strip()
    if pd.isna(cell) or text.lower() in NUMBER_GAPS:
        return np.nan
    if not NUMBER.fullmatch(text):
        if is_limit(text):
            return np.nan if (value := bounded_value(text)) is None else value
        raise InputError(
            f"row {row}, column {name!r}: {cell!r} is not a number;"
            " correct it, or mark the column as categorical"
        )
    return float(text)
