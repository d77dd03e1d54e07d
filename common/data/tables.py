"""Reading a user's table. Rows keep their line numbers, so that later errors can name them."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from common.data import numerals
from common.data.grid import Grid, read_grid
from common.data.ids import is_id_name, is_named_id
from common.data.texts import is_free_text
from common.data.writing import unescape_formula
from common.errors import InputError, naming, require_choice
from common.files import PathLike

SYNTHETIC = "synthetic"
_TEXT = pd.StringDtype(na_value=np.nan)
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """Typed values."""
    cells: pd.DataFrame
    """The same cells as text, with decimal points, for writing real rows back unchanged."""
    notes: list[str] = field(default_factory=list)
    """What the reader did that the user should hear of."""

    def column(self, name: str) -> str:
        """The column called `name`, in whatever letter case."""
        return find_column(name, list(self.frame.columns))

    def split(self, label: str) -> tuple[pd.DataFrame, pd.Series]:
        label = self.column(label)
        return self.frame.drop(columns=label), self.frame[label]

    def real_rows(self) -> "Table":
        """Without the rows that an earlier `augment` added, and without its marker column."""
        real = real_row_mask(self.frame)
        if real is None:
            return self
        note = f"Left out {np.sum(~real)} rows marked {SYNTHETIC}."
        frame, cells = (part[real].drop(columns=SYNTHETIC) for part in (self.frame, self.cells))
        return Table(frame, cells, [*self.notes, note])


def real_row_mask(frame: pd.DataFrame) -> np.ndarray | None:
    """Which rows are real, or None if the table has no marker column."""
    if SYNTHETIC not in frame or not frame[SYNTHETIC].dropna().isin([0, 1]).all():
        return None
    return (frame[SYNTHETIC].astype(float) != 1).to_numpy()


def id_columns(table: Table, known: list[Any]) -> pd.DataFrame:
    """The file's ids as they were written, or else its line numbers."""
    names = [name for name in table.frame if name in known] or [
        name for name in table.frame if is_id_name(name) and is_named_id(table.frame[name])
    ]
    return table.cells[names] if names else pd.DataFrame({"row": table.frame.index})


def find_column(name: str, names: Sequence[str]) -> str:
    alike = [found for found in names if _loosely(found) == _loosely(name)]
    if name in names or len(alike) == 1:
        return name if name in names else alike[0]
    nearest = difflib.get_close_matches(name, names, n=5, cutoff=0)
    raise InputError(f"has no column {name!r}; the closest are {', '.join(map(repr, nearest))}")


def _loosely(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name.strip()).casefold()


def read_table(
    path: PathLike,
    *,
    label: str | None = None,
    categorical: Collection[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    transpose: bool = False,
) -> Table:
    """Read a CSV-like file or an `.xlsx` sheet.

    `label` helps to find the header under a title. Columns in `categorical` are categories, taken
    as written. `transpose` reads a file that has one sample in each column.
    """
    require_choice("decimal", decimal, (None, ".", ","))
    with naming(path):
        grid = read_grid(Path(path), encoding=encoding, sheet=sheet)
        lines, columns = _columns(_transposed(grid) if transpose else grid, label)
        verbatim = {find_column(name, list(columns)) for name in categorical}
        notes = _normalise_numbers(columns, verbatim, lines, decimal)
        values = {
            name: _typed(name, cells, lines, name in verbatim, label)
            for name, cells in columns.items()
        }
        return Table(
            pd.DataFrame(values, index=lines),
            pd.DataFrame(np.array(list(columns.values()), object).T, lines, list(columns), object),
            notes,
        )


def _from_header(grid: Grid, label: str | None) -> Grid:
    """Without title rows: from the row that names the label, or else the first well-filled one."""
    top = list(grid.items())[:50]
    filled = {line: sum(map(bool, row)) for line, row in top}
    wide = [line for line, count in filled.items() if 2 * count > max(filled.values())]
    naming_label = [line for line in wide if label and _loosely(label) in map(_loosely, grid[line])]
    first = (naming_label or wide or [0])[0]
    return {line: row for line, row in grid.items() if line >= first}


def _transposed(grid: Grid) -> Grid:
    rows = _from_header(grid, None)
    width = max(map(len, rows.values()), default=0)
    for line, row in rows.items():
        if len(row) < width and any(any(other[len(row) :]) for other in rows.values()):
            raise InputError(f"row {line} has {len(row)} cells, but other rows have {width}")
    columns = zip(*rows.values(), strict=False)
    return {number: list(cells) for number, cells in enumerate(columns, 1) if any(cells)}


def _columns(grid: Grid, label: str | None) -> tuple[list[int], dict[str, list[str]]]:
    rows = _from_header(grid, label)
    if len(rows) < 2:
        raise InputError("needs a header and at least one row of data")
    header = rows.pop(next(iter(rows)))
    named = max(position for position, name in enumerate(header) if name) + 1
    for line, row in rows.items():
        if len(row) < named or any(row[len(header) :]):
            raise InputError(f"row {line} has {len(row)} cells, but the header has {named}")
        if row == header:
            raise InputError(f"row {line} repeats the header")
        row.extend([""] * (len(header) - len(row)))
    repeated = [name for name, count in Counter(header).items() if name and count > 1]
    if repeated:
        raise InputError(f"the header has more than one column named {repeated[0]!r}")
    columns = zip(header, zip(*rows.values(), strict=False), strict=False)
    return list(rows), {
        unescape_formula(name) or f"Unnamed: {position}": list(map(unescape_formula, cells))
        for position, (name, cells) in enumerate(columns)
        if name or any(cells)
    }


def _normalise_numbers(
    columns: dict[str, list[str]], verbatim: set[str], lines: list[int], decimal: str | None
) -> list[str]:
    """Rewrite, in place, the columns that are mostly numbers; return notes on units removed."""
    numeric, notes = {}, []
    for name, cells in columns.items():
        if name in verbatim:
            continue
        present = [cell for cell in cells if cell.lower() not in numerals.NUMBER_GAPS]
        if all(map(numerals.NUMBER.fullmatch, present)):
            numeric[name] = cells
        elif max(map(len, present)) < 100 and not _spelled_ids(name, present):
            bare, unit = numerals.strip_unit(cells)
            if 2 * sum(bool(numerals.marks_that_fit(cell)) for cell in bare) > len(present):
                numeric[name] = bare
                notes += [f"Column {name!r} is read without its unit, {unit}."] if unit else []
    # A few hundred cells settle the mark; a later cell that disagrees is then named as an error.
    proven = {name: numerals.proven_marks(cells[:300]) for name, cells in numeric.items()}
    in_file = set().union(*proven.values())
    for name, cells in numeric.items():
        marks = {decimal} if decimal else proven[name] or in_file
        mark = marks.copy().pop() if len(marks) == 1 else _unproven_mark(name, cells, lines, marks)
        if mark == "," or not all(map(numerals.NUMBER.fullmatch, filter(None, cells))):
            _check_mark(name, cells, lines, mark)
            cells = [numerals.plain(cell, mark) for cell in cells]
        columns[name] = cells
    return notes


def _spelled_ids(name: str, cells: list[str]) -> bool:
    """Ids such as `12 345` stay as written, but `NO` = `3,07` is a measurement."""
    return is_id_name(name) and numerals.proven_marks(cells) != {","}


def _spelling_matters(cells: list[str]) -> bool:
    """Whether reading labels as numbers would merge, respell or lose some."""
    written = {cell for cell in cells if cell.lower() not in numerals.GAPS}
    fractions = [
        float(cell) for cell in written if numerals.NUMBER.fullmatch(cell) and float(cell) % 1
    ]
    return len(set(fractions)) < len(fractions) or any(
        re.match(r"0\d", cell) or cell.lower() in numerals.NUMBER_GAPS for cell in written
    )


def _unproven_mark(name: str, cells: list[str], lines: list[int], marks: set[str]) -> str:
    for line, cell in zip(lines, cells, strict=True):
        if _THOUSANDS_OR_DECIMAL.fullmatch(cell) and ("," in cell or "," in marks):
            raise InputError(
                f"row {line}, column {name!r}: {cell!r} could be a decimal or thousands;"
                " give the decimal mark with --decimal"
            )
    return "," if numerals.proven_marks(cells) == {","} else "."


def _check_mark(name: str, cells: list[str], lines: list[int], mark: str) -> None:
    for line, cell in zip(lines, cells, strict=True):
        marks = numerals.marks_that_fit(cell)
        if marks and mark not in marks:
            raise InputError(
                f"row {line}, column {name!r}: {cell!r} does not use the decimal mark {mark!r}"
            )


def _typed(
    name: str, cells: list[str], lines: list[int], verbatim: bool, label: str | None
) -> object:
    if verbatim:
        return pd.Categorical([cell or None for cell in cells])
    gap = np.array([cell.lower() in numerals.NUMBER_GAPS for cell in cells])
    present = [cell for cell, missing in zip(cells, gap, strict=True) if not missing]
    as_written = label and _loosely(label) == _loosely(name) and _spelling_matters(cells)
    if present and not as_written and all(map(numerals.NUMBER.fullmatch, present)):
        numbers = np.full(len(cells), np.nan)
        numbers[~gap] = np.array(present, float)
        if is_id_name(name) and any(re.fullmatch(r"0\d+|\d{16,}", cell) for cell in present):
            return pd.array([cell or None for cell in cells], _TEXT)
        if not all(cell.lstrip("+-").isdigit() and len(cell) < 16 for cell in present):
            return numbers
        return pd.array(numbers, "Int64") if gap.any() else numbers.astype(np.int64)
    text = [None if cell.lower() in numerals.GAPS else cell for cell in cells]
    if not is_id_name(name):
        _check_letter_case(name, text, lines)
    return pd.array(text, _TEXT)


def _check_letter_case(name: str, text: list[str | None], lines: list[int]) -> None:
    if 2 * len(set(text)) > max(len(text), 40) or is_free_text(text):
        return
    spelling: dict[str, str] = {}
    for line, cell in zip(lines, text, strict=True):
        if cell and (first := spelling.setdefault(cell.casefold(), cell)) != cell:
            raise InputError(
                f"row {line}, column {name!r}: {cell!r} and {first!r} differ only in letter case;"
                " use one spelling, or keep both with --categorical"
            )
