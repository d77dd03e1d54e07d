"""A table's cells as text, before anything is known of its header or its columns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

import pandas as pd

from common.io.tables.delimited import Rows
from common.limits import require_table_within


@dataclass
class Grid:
    rows: Rows
    has_header: bool = False
    """Whether the format itself names the columns, so that the first row is surely the header."""
    percent_cells: set[tuple[int, int]] = field(default_factory=set)
    """The row and position of each fraction that a spreadsheet shows as a percentage."""
    annotations: list[str] = field(default_factory=list)
    """Columns that the format marks as describing the samples, and not as measurements."""

    def __post_init__(self) -> None:
        if not _is_bare("".join(map("".join, self.rows.values()))):
            self.rows = {line: _cleaned(row) for line, row in self.rows.items()}

    @classmethod
    def of_records(cls, names: Iterable[Any], records: Iterable[Iterable[Any]]) -> Grid:
        """Records are numbered from 1, under a header numbered 0."""
        rows = {0: list(map(str, names))}
        for number, record in enumerate(records, start=1):
            rows[number] = list(map(cell_text, record))
            require_table_within(number, len(rows[0]))
        return cls(rows, has_header=True)


def cell_text(value: Any) -> str:
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if isinstance(value, float) and value != value else str(value)


def _cleaned(row: list[str]) -> list[str]:
    joined = "".join(row)
    if not joined.isascii():
        # macOS may save an accent as a character of its own, which would make another category.
        return [normalize("NFC", cell).strip() for cell in row]
    return row if joined.isprintable() and " " not in joined else list(map(str.strip, row))


def _is_bare(text: str) -> bool:
    """ASCII, with nothing that could be stripped."""
    return text.isascii() and not any(space in text for space in " \t\n\r\v\f\x1c\x1d\x1e\x1f")
