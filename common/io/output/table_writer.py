"""Writing tables in which users' text stays text."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from common.data.cells.numerals import NUMBER
from common.errors import InputError
from common.files import PathLike, atomic

# A sign starts a formula only before an operator or call, so `-ve`, `+` and `+/-` stay as they are.
_FORMULA = re.compile(r"'*(?:[=@].|[+-].*(?:[(|!]|\w.*[-+*/^&=].*\w))", re.S)
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_SHEET_DIGITS = 15


def escape_formula(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run when it opens a CSV file."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in {".csv", ".xlsx"}:
        raise InputError(f"{path}: a table is written as .csv or .xlsx")


def check_table_fits(path: Path, rows: int, columns: int) -> None:
    if path.suffix.lower() == ".xlsx" and (rows >= _SHEET_ROWS or columns > _SHEET_COLUMNS):
        raise InputError(
            f"{path}: a sheet holds at most {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns,"
            f" and this table has {rows:,} and {columns:,}; write .csv"
        )


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write UTF-8 CSV, or a spreadsheet if the name ends in `.xlsx`."""
    check_table_fits(Path(path), *frame.shape)
    with atomic(path) as temporary:
        if temporary.suffix.lower() == ".xlsx":
            _write_sheet(frame, temporary)
        else:
            escaped = _escaped(frame)
            text = escaped.to_csv(index=False, lineterminator="\n")
            if "\r" in text:  # Only with this line end is a lone one inside a cell quoted.
                text = escaped.to_csv(index=False, lineterminator="\r\n")
            temporary.write_bytes(text.encode())


def _escaped(frame: pd.DataFrame) -> pd.DataFrame:
    """All columns at once: setting them one by one takes time by the square of their number."""
    is_text = np.array([dtype.kind not in "iufb" for dtype in frame.dtypes], bool)
    cells = np.frompyfunc(escape_formula, 1, 1)(frame.loc[:, is_text].to_numpy(object))
    texts = pd.DataFrame(cells, columns=frame.columns[is_text], dtype=object)
    both = pd.concat([frame.loc[:, ~is_text].reset_index(drop=True), texts], axis=1)
    places = np.argsort(np.argsort(is_text, kind="stable"))
    return both.iloc[:, places].rename(columns=escape_formula)


def _write_sheet(frame: pd.DataFrame, path: Path) -> None:
    import openpyxl
    from openpyxl.utils.exceptions import IllegalCharacterError

    book = openpyxl.Workbook()
    sheet = book.active
    values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    for line, row in enumerate([list(frame.columns), *values], start=1):
        for position, value in enumerate(row, start=1):
            if isinstance(value, int) and abs(value) >= 10**_SHEET_DIGITS:
                value = str(value)  # A spreadsheet would round it.
            if isinstance(value, str) and len(value) > _CELL_CHARACTERS:
                raise InputError(f"row {line} has a text too long for .xlsx; write CSV")
            try:
                cell = sheet.cell(line, position, value)
            except IllegalCharacterError as error:
                raise InputError(f"{value!r} cannot be stored in .xlsx; write CSV") from error
            if isinstance(value, str):
                cell.data_type = "s"
    # Through memory: a zip file that fails halfway complains again when it is collected.
    content = io.BytesIO()
    book.save(content)
    path.write_bytes(content.getvalue())
