"""The table that `augment` writes: real rows as they were read, then the new ones."""

from typing import Any

import numpy as np
import pandas as pd

from common.data.cells.numerals import NUMBER
from common.data.synthetic import SYNTHETIC
from common.io.tables.table_reader import Table

_DIGITS_OF_SPREAD = 7


def augmented_table(real: Table, new: pd.DataFrame, *, as_text: bool) -> pd.DataFrame:
    """`as_text` keeps real cells to the letter, for CSV; otherwise numbers are numbers."""
    columns: dict[str, list[Any]] = {}
    # As arrays, since taking thousands of columns out of a frame one by one is slow.
    new = new[real.frame.columns]
    all_added = np.where(new.isna().to_numpy(), np.array(None), new.to_numpy(object)).T.tolist()
    all_values, all_cells = (own.to_numpy(object).T.tolist() for own in (real.frame, real.cells))
    for (name, dtype), values, cells, added in zip(
        real.frame.dtypes.items(), all_values, all_cells, all_added, strict=True
    ):
        if dtype.kind == "f":
            added = _shortened(added, np.array(values, float))
        if as_text:
            # A code such as `01` is spelled in new rows as it is in the real ones.
            spelling = dict(zip(values, cells, strict=True))
            added = [None if value is None else spelling.get(value, value) for value in added]
        elif dtype.kind in "iuf":
            if any(len(cell) > 15 and cell.isdigit() for cell in cells):
                added = [value if value is None else int(value) for value in added]
            cells = list(map(_as_number, cells))
        columns[name] = [None if cell == "" else cell for cell in cells] + added
    columns[SYNTHETIC] = [0] * len(real.frame) + [1] * len(new)
    return pd.DataFrame(np.array([*columns.values()], object).T, columns=[*columns], dtype=object)


def _as_number(cell: str) -> Any:
    """Whole numbers stay exact, however many digits they have."""
    if not NUMBER.fullmatch(cell):
        return cell
    return int(cell) if cell.lstrip("+-").isdigit() else float(cell)


def _shortened(new: list[float], real: np.ndarray) -> list[float]:
    """Without the digits that are far below the column's own spread."""
    spread = np.nanmax(real) - np.nanmin(real)
    if spread == 0:
        return new
    decimals, seen = _DIGITS_OF_SPREAD - int(np.ceil(np.log10(spread))), set(real)
    return [value if value in seen else round(value, decimals) for value in new]
