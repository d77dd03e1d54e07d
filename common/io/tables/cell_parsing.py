"""A table's columns of text cells, as numbers, categories or text."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa

from common.data.cells import numerals
from common.data.cells.units import LIMIT_SIGN, convertible, in_unit, split_unit
from common.data.columns.column_roles import is_id_name
from common.data.containers import normalise_name
from common.data.texts import is_free_text
from common.errors import InputError

_TEXT = pd.StringDtype(na_value=np.nan)
_INT64_DIGITS = 18
_NOT_WHOLE = re.compile(r"[^0-9-]")
# A few hundred cells settle the mark; a later cell that disagrees is then named as an error.
_CELLS_FOR_THE_MARK = 300
_EXACT_DIGITS = 16  # A float holds every whole number with fewer digits.
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_PROVEN_POINT = re.compile(r"\.(?!\d{3}\b)")
_ACCOUNTANTS_MINUS = re.compile(r"^\((.*\d.*)\)$|^(\d+[.,]\d+)-$")
_FULL_WIDTH_OFFSET = 0xFEE0
_TO_ASCII = {ord(sign) + _FULL_WIDTH_OFFSET: sign for sign in "0123456789.,+-%<>"} | {
    ord("\N{MINUS SIGN}"): "-"
}


@dataclass
class NumberStyle:
    """How a file writes its numbers."""

    units: dict[str, str] = field(default_factory=dict)
    decimal: str = "."


def plain_numbers(cells: np.ndarray, columns: list[int]) -> dict[int, np.ndarray]:
    """By position, those of `columns` with no gaps whose numbers can be read only one way."""
    fractions, whole, first_cells = [], [], cells[:_CELLS_FOR_THE_MARK].T.tolist()
    for at in columns:
        if _PROVEN_POINT.search("\n".join(first_cells[at])):
            fractions.append(at)
        elif not _NOT_WHOLE.search("".join(cells[:, at].tolist())):
            whole.append(at)
    return _cast(cells, fractions, pa.float64()) | _cast(cells, whole, pa.int64())


def _cast(cells: np.ndarray, columns: list[int], kind: Any) -> dict[int, np.ndarray]:
    """Those that hold only finite numbers. Arrow reads them several times sooner than Python."""
    with suppress(ValueError):
        # Row by row, which is how the strings lie in memory.
        strings = pa.array(cells.take(columns, axis=1).ravel(), pa.large_string())
        numbers = strings.cast(kind).to_numpy().reshape(-1, len(columns)).T
        return dict(compress(zip(columns, numbers, strict=True), np.isfinite(numbers).all(axis=1)))
    found: dict[int, np.ndarray] = {}
    for at in columns if len(columns) > 1 else ():
        found |= _cast(cells, [at], kind)
    return found


def normalise_numbers(
    columns: dict[str, list[str]],
    lines: list[int],
    decimal: str | None,
    expected_decimal: str,
    other_marks: set[str],
) -> NumberStyle:
    """Rewrite, in place, the numbers in columns of numbers: with a decimal point and no unit.

    Words among them, such as `ND`, stay, and so does the sign of a limit such as `<0.5`.
    `other_marks` are the decimal marks that the file's other columns show.
    """
    numeric, cell_units = {}, {}
    for name, cells in columns.items():
        if _are_plain(cells):
            numeric[name] = cells
        elif found := _amounts(name, cells):
            numeric[name], cell_units[name] = found
    proven = {name: _proven_marks(cells[:_CELLS_FOR_THE_MARK]) for name, cells in numeric.items()}
    in_file = other_marks.union(*proven.values())
    style = NumberStyle()
    for name, cells in numeric.items():
        marks = {decimal} if decimal else proven[name] or in_file
        if len(marks) == 1:
            (mark,) = marks
        else:
            mark = _unproven_mark(name, cells, lines, marks, expected_decimal)
        if mark == "," or name in cell_units:
            _check_mark(name, cells, lines, mark)
            style.decimal = mark if mark == "," and "," in "".join(cells) else style.decimal
            cells = [_plain(cell, mark) for cell in cells]
        if units := Counter(filter(None, cell_units.get(name, ()))):
            style.units[name] = unit = units.most_common(1)[0][0]
            cells = [
                in_unit(cell, own or unit, unit)
                for cell, own in zip(cells, cell_units[name], strict=True)
            ]
        columns[name] = cells
    return style


def _are_plain(cells: list[str]) -> bool:
    distinct = set(cells) - {""}
    return numerals.all_plain(list(distinct)) or all(
        numerals.NUMBER.fullmatch(cell) or cell.lower() in numerals.NUMBER_GAPS for cell in distinct
    )


def _amounts(name: str, cells: list[str]) -> tuple[list[str], list[str]] | None:
    """Each cell without its unit, and that unit; None unless this is a column of numbers."""
    present = [cell for cell in cells if cell.lower() not in numerals.NUMBER_GAPS]
    if max(map(len, present)) >= 100 or _spelled_ids(name, present):
        return None
    # Accountants' negatives stand among plain numbers; `(1)`, `(2)` alone are codes.
    has_plain = any(re.match(r"[$€£¥]?\d", cell) for cell in present)
    amounts = {}
    for cell in set(present):
        signed = cell.translate(_TO_ASCII)
        bare, unit = split_unit(_ACCOUNTANTS_MINUS.sub(r"-\1\2", signed) if has_plain else signed)
        if numerals.marks_that_fit(LIMIT_SIGN.sub("", bare)):
            amounts[cell] = bare, unit
    units = sorted({unit for _, unit in amounts.values() if unit})
    if not all(convertible(units[0], other) for other in units[1:]):
        amounts = {cell: amount for cell, amount in amounts.items() if not amount[1]}
    # One word, such as `<LOD`, may fill most of a column of numbers.
    if sum(cell in amounts for cell in present) <= len(set(present) - set(amounts)):
        return None
    pairs = [amounts.get(cell, (cell, "")) for cell in cells]
    return [bare for bare, _ in pairs], [unit for _, unit in pairs]


def _proven_marks(cells: list[str]) -> set[str]:
    if numerals.all_plain(cells) and _PROVEN_POINT.search("\n".join(cells)):
        return {"."}
    return numerals.proven_marks(LIMIT_SIGN.sub("", cell) for cell in cells)


def _plain(cell: str, mark: str) -> str:
    number = LIMIT_SIGN.sub("", cell)
    return cell.removesuffix(number) + numerals.plain(number, mark)


def _spelled_ids(name: str, cells: list[str]) -> bool:
    """Ids such as `12 345` stay as written, but `NO` = `3,07` is a measurement."""
    return is_id_name(name) and numerals.proven_marks(cells) != {","}


def _spelling_matters(cells: Iterable[str]) -> bool:
    """Whether reading labels as numbers would merge, respell or lose some."""
    written = {cell for cell in cells if cell.lower() not in numerals.GAPS}
    fractions = [
        float(cell) for cell in written if numerals.NUMBER.fullmatch(cell) and float(cell) % 1
    ]
    return len(set(fractions)) < len(fractions) or any(
        re.match(r"0\d", cell) or cell.lower() in numerals.NUMBER_GAPS for cell in written
    )


def _unproven_mark(
    name: str, cells: list[str], lines: list[int], marks: set[str], expected: str
) -> str:
    """`1.234` and `1,234` are decimals only where that is the mark to expect."""
    own = _proven_marks(cells)
    if not marks and len(own) == 1:
        return own.pop()
    # Beside `950`, `1.234` is likelier the larger number.
    doubtful = bool(marks) or any(len(cell) == 3 and cell.isdigit() for cell in cells)
    for line, cell in zip(lines, cells, strict=True):
        if _THOUSANDS_OR_DECIMAL.fullmatch(cell) and (expected not in cell or doubtful):
            raise InputError(
                f"row {line}, column {name!r}: {cell!r} could be a decimal or thousands;"
                " give the decimal mark with --decimal"
            )
    return "," if own == {","} or (expected == "," and not own) else "."


def _check_mark(name: str, cells: list[str], lines: list[int], mark: str) -> None:
    for line, cell in zip(lines, cells, strict=True):
        marks = numerals.marks_that_fit(cell)
        if marks and mark not in marks:
            raise InputError(
                f"row {line}, column {name!r}: {cell!r} does not use the decimal mark {mark!r}"
            )


def typed(
    name: str, cells: list[str], lines: list[int], verbatim: bool, label: str | None
) -> object:
    if verbatim:
        return pd.Categorical([cell or None for cell in cells])
    named = is_id_name(name) or (label and normalise_name(label) == normalise_name(name))
    if not named and numerals.all_plain(cells):
        if any("." in cell or "e" in cell for cell in cells):
            return np.fromiter(map(float, cells), float, len(cells))
        if max(map(len, cells)) <= _INT64_DIGITS:
            return np.array(cells, np.int64)
    codes, distinct = pd.factorize(np.array(cells, object))
    gap = np.array([cell.lower() in numerals.NUMBER_GAPS for cell in distinct])
    present = distinct[~gap].tolist()
    as_written = (
        label and normalise_name(label) == normalise_name(name) and _spelling_matters(distinct)
    )
    if present and not as_written and all(map(numerals.NUMBER.fullmatch, present)):
        numbers = np.full(len(distinct), np.nan)
        numbers[~gap] = np.array(present, float)
        numbers = numbers[codes]
        if is_id_name(name) and any(re.fullmatch(r"0\d+|\d{16,}", cell) for cell in present):
            return pd.array([cell or None for cell in cells], _TEXT)
        if not all(cell.lstrip("+-").isdigit() and len(cell) < _EXACT_DIGITS for cell in present):
            return numbers
        return pd.array(numbers, "Int64") if gap.any() else numbers.astype(np.int64)
    text = [None if cell.lower() in numerals.GAPS else cell for cell in cells]
    if not is_id_name(name):
        _check_spelling(name, text, lines)
    return pd.array(text, _TEXT)


def _check_spelling(name: str, text: list[str | None], lines: list[int]) -> None:
    distinct = set(filter(None, text))
    if 2 * len(distinct) > max(len(text), 40) or is_free_text(text):
        return
    # Among numbers, `ND` and `nd` mean the same, and neither is a category.
    if sum(bool(numerals.NUMBER.fullmatch(cell)) for cell in distinct) > 2:
        return
    spelling: dict[str, str] = {}
    for line, cell in zip(lines, text, strict=True):
        if cell and (first := spelling.setdefault(_bare_word(cell), cell)) != cell:
            how = "letter case" if cell.casefold() == first.casefold() else "how they are typed"
            raise InputError(
                f"row {line}, column {name!r}: {cell!r} and {first!r} differ only in {how};"
                " use one spelling, or keep both with --categorical"
            )


def _bare_word(cell: str) -> str:
    return normalize("NFKC", cell).casefold().rstrip(".") or cell
