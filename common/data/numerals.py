"""Numbers as people write them: decimal commas, digit groups, units and marks for gaps."""

import re
from collections.abc import Iterable

GAPS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"})
# In a text column these can be categories.
NUMBER_GAPS = GAPS | {"-", "--", ".", "none", "nd", "n.d.", "n.a.", "\N{EN DASH}", "\N{EM DASH}"}

NUMBER = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.I | re.A)
_PLAIN_LINES = re.compile(r"(?:-?\d++(?:\.\d++)?+(?:\n|\Z))++", re.A)
_SPACES = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_WRITTEN = {
    mark: re.compile(
        rf"[+-]?(?:\d*|[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{2,3}})*[{group}{_SPACES}]\d{{3}})"
        rf"(?:[{mark}]\d*)?(?<=[\d{mark}])(?:[eE][+-]?\d+)?",
        re.A,
    )
    for mark, group in (".,", ",.")
}
_TO_PLAIN = {
    ".": str.maketrans("", "", "," + _SPACES),
    ",": str.maketrans(",", ".", "." + _SPACES),
}
_ATTACHED = r"(?:[kcmµnp]?(?:g|m|l|L|s|M|mol)|h|min|U|IU|°[CF]?)(?:/\w+)?"
_WITH_UNIT = re.compile(
    r"(?P<sign>[+-]?)(?P<before>[$€£¥]?)\s?(?P<digits>.*?\d)"
    rf"(?P<after>\s?[%$€£¥]|\s?{_ATTACHED}|\s[^\W\d][\w/]*)?"
)
_BRACKETED = re.compile(r"^\((.*\d.*)\)$")


def all_plain(cells: list[str]) -> bool:
    """Whether there are only numbers and no gaps, as in most columns. One pass, for speed."""
    joined = "\n".join(cells)
    return all(cells) and bool(_PLAIN_LINES.fullmatch(joined)) and joined.count("\n") < len(cells)


def strip_unit(cells: list[str]) -> tuple[list[str], str]:
    """Take off a unit, such as `%`, `$` or ` mg`, if all the column's numbers have that one."""
    signed = [cell.replace("\N{MINUS SIGN}", "-") for cell in cells]
    # Accountants' negatives stand among plain numbers; `(1)`, `(2)` alone are codes.
    if any(re.match(r"[$€£¥]?\d", cell) for cell in signed):
        signed = [_BRACKETED.sub(r"-\1", cell) for cell in signed]
    parts = [_WITH_UNIT.fullmatch(cell) for cell in signed]
    units = {(part["before"] + (part["after"] or "")).strip() for part in parts if part}
    if len(units) != 1:
        return signed, ""
    bare = [p["sign"] + p["digits"] if p else cell for p, cell in zip(parts, signed, strict=True)]
    return bare, units.pop()


def marks_that_fit(cell: str) -> str:
    """The decimal marks under which `cell` is a number: both for `12` or `1,234`."""
    return "".join(mark for mark in _WRITTEN if _is_written(cell, mark))


def proven_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks shown by cells that can be read only one way."""
    marked = {cell for cell in cells if not cell.isdigit()}
    return {marks for marks in map(marks_that_fit, marked) if len(marks) == 1}


def plain(cell: str, mark: str) -> str:
    """`cell` with a decimal point and no digit groups; unchanged if it is not a number."""
    return cell.translate(_TO_PLAIN[mark]) if _is_written(cell, mark) else cell


def _is_written(cell: str, mark: str) -> bool:
    return bool(
        _WRITTEN[mark].fullmatch(cell) and NUMBER.fullmatch(cell.translate(_TO_PLAIN[mark]))
    )
