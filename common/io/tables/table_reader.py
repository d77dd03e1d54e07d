"""Reading a user's table. Rows keep their line numbers, so that later errors can name them."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from common.data.cells.units import DECIMAL, FRACTION, HEADER, UNITS, Units
from common.data.columns.column_roles import is_id_name, named_ids
from common.data.containers import find_column, normalise_name
from common.data.decisions import Decision
from common.data.synthetic import SYNTHETIC, real_row_mask, synthetic_decision
from common.errors import errors_prefixed_with, listed, require_choice
from common.files import PathLike
from common.io.output.table_writer import unescape_formula
from common.io.tables.cell_parsing import NumberStyle, normalise_numbers, plain_numbers, typed
from common.io.tables.grid import Grid
from common.io.tables.table_formats import read_grid
from common.io.tables.table_layout import Layout, find_layout, transposed


@dataclass(frozen=True)
class KnownTable:
    """What helps to read new samples as the training table was read."""

    columns: Sequence[str] = ()
    features: Sequence[str] = ()
    decimal: str = "."


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """Typed values. Its `attrs` hold the file's units and decimal mark, for models to remember."""
    cells: pd.DataFrame
    """The same cells as text, with decimal points, for writing real rows back unchanged."""
    decisions: list[Decision] = field(default_factory=list)
    """What the reader guessed."""
    annotations: list[str] = field(default_factory=list)
    """Columns that the file's format marks as descriptions, and not as measurements."""

    def column(self, name: str) -> str:
        """The column called `name`, in whatever letter case."""
        return find_column(name, list(self.frame.columns))

    def split(self, label: str) -> tuple[pd.DataFrame, pd.Series]:
        label = self.column(label)
        return self.frame.drop(columns=label), self.frame[label]

    def real_rows(self) -> Table:
        """Without the rows that an earlier `augment` added, and without its marker column."""
        real = real_row_mask(self.frame)
        if real is None:
            return self
        frame, cells = (part[real].drop(columns=SYNTHETIC) for part in (self.frame, self.cells))
        return replace(
            self, frame=frame, cells=cells, decisions=[*self.decisions, synthetic_decision(real)]
        )


def id_columns(table: Table, known: list[Any]) -> pd.DataFrame:
    """The file's ids as they were written, or else its line numbers."""
    names = [name for name in table.frame if name in known] or named_ids(table.frame)
    return table.cells[names] if names else pd.DataFrame({"row": table.frame.index})


def read_table(
    path: PathLike,
    *,
    label: str | None = None,
    categorical: Collection[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    transpose: bool = False,
    header: bool | None = None,
    known: KnownTable | None = None,
) -> Table:
    """Read a table as people save it: delimited text, a spreadsheet, JSON lines, ARFF or Parquet.

    Parameters
    ----------
    label : str, optional
        The label's column. It helps to find the header under a title, and is not respelled.
    categorical : collection of str
        Columns of categories, taken as written.
    decimal : {".", ","}, optional
        Needed only if nothing in the file shows whether `1,234` is a decimal.
    encoding : str, optional
        Needed for other text than UTF-8, UTF-16 and Windows-1252.
    sheet : str, optional
        Needed if several sheets hold tables.
    transpose : bool
        Whether the file has one sample in each column.
    header : bool, optional
        False names the columns "1", "2" and so on. True takes the first row for the header and
        every other for a sample. Left out, rows of units and totals are skipped, and a first row
        that looks like a sample is refused.
    known : KnownTable, optional
        For new samples: what a model remembers of its training table.
    """
    require_choice("decimal", decimal, (None, ".", ","))
    with errors_prefixed_with(path):
        alone = known.features[0] if known and len(known.features) == 1 else label
        grid = read_grid(Path(path), encoding=encoding, sheet=sheet, only_column=alone)
        if transpose and not grid.annotations:
            grid = transposed(grid)
        expected = [*([label] if label else []), *(known.columns if known else [])]
        layout = find_layout(grid, expected, header, keep_empty=known is not None)
        if header is False and known and not grid.has_header:
            # Without the label's column, the positions are not those of the training table.
            fitting = [
                own for own in (known.columns, known.features) if len(own) == len(layout.header)
            ]
            layout.header = list(fitting[0]) if fitting else layout.header
        lines, names = list(layout.rows), _column_names(layout)
        written, headings = _cell_array(layout, list(names)), list(names.values())
        verbatim = {find_column(name, headings) for name in categorical}
        plain = {} if decimal == "," else _plain_columns(written, headings, verbatim, label)
        others = {name: at for at, name in enumerate(headings) if name not in plain}
        columns = {name: _unescaped(written[:, at].tolist()) for name, at in others.items()}
        parsed = {name: cells for name, cells in columns.items() if name not in verbatim}
        marks = {"." for numbers in plain.values() if numbers.dtype.kind == "f"}
        style = normalise_numbers(parsed, lines, decimal, known.decimal if known else ".", marks)
        columns |= parsed
        values: dict[str, Any] = plain.copy()
        for name, cells in columns.items():
            values[name] = typed(name, cells, lines, name in verbatim, label)
            written[:, others[name]] = np.array(cells, object)
        frame = pd.DataFrame({name: values[name] for name in headings}, np.array(lines))
        frame.attrs = _how_written(frame, names, grid, layout, style)
        frame.attrs |= {HEADER: False} if header is False and not grid.has_header else {}
        text = pd.DataFrame(written, frame.index, frame.columns, object, copy=False)
        return Table(frame, text, layout.decisions + _unit_decisions(style), grid.annotations)


def _cell_array(layout: Layout, columns: list[int]) -> np.ndarray:
    shape = len(layout.rows), len(layout.header)
    flat = np.fromiter(chain.from_iterable(layout.rows.values()), object, shape[0] * shape[1])
    cells = flat.reshape(shape)
    return cells if len(columns) == shape[1] else cells.take(columns, axis=1)


def _column_names(layout: Layout) -> dict[int, str]:
    """By position, without the columns that have neither a name nor a value."""
    return {
        at: unescape_formula(name) or f"Unnamed: {at}"
        for at, name in enumerate(layout.header)
        if name or any(row[at] for row in layout.rows.values())
    }


def _plain_columns(
    cells: np.ndarray, names: list[str], verbatim: set[str], label: str | None
) -> dict[str, np.ndarray]:
    """Those that need no closer look. In ids and labels, spellings such as `007` matter."""
    label = label and normalise_name(label)
    candidates = [
        at
        for at, name in enumerate(names)
        if name not in verbatim and normalise_name(name) != label and not is_id_name(name)
    ]
    return {names[at]: numbers for at, numbers in plain_numbers(cells, candidates).items()}


def _unescaped(cells: list[str]) -> list[str]:
    return list(map(unescape_formula, cells)) if "'" in "".join(cells) else cells


def _how_written(
    frame: pd.DataFrame, names: dict[int, str], grid: Grid, layout: Layout, style: NumberStyle
) -> dict[str, Any]:
    percent = {at: FRACTION for line, at in grid.percent_cells if line in layout.rows}
    units = {
        names[at]: unit
        for at, unit in (layout.units | percent).items()
        if at in names and frame[names[at]].dtype.kind in "iuf"
    } | style.units
    return ({UNITS: Units(units)} if units else {}) | (
        {DECIMAL: ","} if style.decimal == "," else {}
    )


def _unit_decisions(style: NumberStyle) -> list[Decision]:
    columns: dict[str, list[str]] = {}
    for name, unit in style.units.items():
        columns.setdefault(unit, []).append(name)
    return [
        Decision(
            f"Numbers in {listed(names)} are read in {unit}",
            "the cells give their unit",
            f"--categorical {shlex.quote(names[0])}",
        )
        for unit, names in columns.items()
    ]
