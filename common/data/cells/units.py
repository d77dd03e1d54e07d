"""Units written beside numbers, and converting between them."""

import re
from functools import cache
from typing import Any, Self

from common.data.cells.numerals import NUMBER

FRACTION = "fraction"
"""The unit of a spreadsheet cell that shows 9.5% and holds 0.095."""

UNITS, DECIMAL, HEADER = "units", "decimal", "header"
"""The keys of `DataFrame.attrs` under which a table read from a file says how it was written."""

_ATTACHED = r"(?:[kcdmµμunp]?(?:g|m|l|L|s|M|mol)|h|min|U|IU|°[CF]?)(?:/\w+)?"
_WITH_UNIT = re.compile(
    r"(?P<sign>[+-]?)(?P<before>[$€£¥]?)\s?(?P<digits>.*?\d)"
    rf"(?P<after>\s?[%‰$€£¥]|\s?{_ATTACHED}|\s[^\W\d][\w/]*)?"
)
LIMIT_SIGN = re.compile(r"^[<>≤≥]=? ?")
_NAMES = {FRACTION: "dimensionless", "%": "percent", "‰": "permille"}


class Units(dict[str, str]):
    """By column. pandas copies a frame's `attrs` at every step, which is slow for a wide table."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def split_unit(cell: str) -> tuple[str, str]:
    """
    >>> split_unit("0,5 mg"), split_unit("-$3"), split_unit("12"), split_unit("high")
    (('0,5', 'mg'), ('-3', '$'), ('12', ''), ('high', ''))
    """
    part = _WITH_UNIT.fullmatch(cell)
    if not part:
        return cell, ""
    return part["sign"] + part["digits"], (part["before"] + (part["after"] or "")).strip()


def convertible(unit: str, other: str) -> bool:
    """
    >>> convertible("g", "mg"), convertible("mg/dL", "mmol/L"), convertible("$", "€")
    (True, False, False)
    """
    if unit.casefold() == other.casefold() and (unit == other or len(unit) > 4):
        return True
    first, second = _parsed(unit), _parsed(other)
    return first is not None and second is not None and first.is_compatible_with(second)


def convert(value: float, unit: str, wanted: str) -> float:
    """
    >>> convert(0.5, "g", "mg"), convert(9.5, "%", FRACTION), convert(212, "°F", "°C")
    (500.0, 0.095, 100.0)
    """
    if unit == wanted or _parsed(unit) is None or _parsed(wanted) is None:
        return value
    converted = _registry().convert(value, _parsed(unit), _parsed(wanted))
    return float(f"{converted:.12g}")  # Without the conversion's rounding error.


def in_unit(cell: str, unit: str, wanted: str) -> str:
    """A number or a limit, as text, in another unit. A word stays as it is.

    >>> [in_unit(cell, "g", "mg") for cell in ("0.5", "<0.1", "ND")]
    ['500', '<100', 'ND']
    """
    number = LIMIT_SIGN.sub("", cell)
    if unit == wanted or not NUMBER.fullmatch(number):
        return cell
    return f"{cell.removesuffix(number)}{convert(float(number), unit, wanted):.12g}"


@cache
def _parsed(unit: str) -> Any:
    import pint

    if unit not in _NAMES and not re.fullmatch(r"°?[^\W\d]\w*(/[^\W\d]\w*)*", unit):
        return None
    try:
        return _registry().parse_units(_NAMES.get(unit, unit))
    except pint.PintError, ValueError:
        return None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
