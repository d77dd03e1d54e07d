"""Which rows of a grid are the header and the samples, and which are titles, units or totals."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, islice

from common.data.cells import numerals
from common.data.cells.detection_limits import is_limit
from common.data.cells.units import split_unit
from common.data.containers import normalise_name
from common.data.decisions import Decision
from common.errors import InputError
from common.io.tables.delimited import Rows
from common.io.tables.grid import Grid

_TITLE_ROWS, _SAMPLED_ROWS, _SAMPLED_COLUMNS = 50, 60, 100
_MOST_ROWS_OF_WORDING = 3
_RULE = re.compile(r":?[-=_]{3,}:?")
_SUMMARY = re.compile(
    r"(grand )?(totals?|sum|mean|average|avg|median|sd|st\.? ?dev|std|min|max|count):?", re.I
)
_AS_WRITTEN = "--header takes the first row for the header and all others for samples"


@dataclass
class Layout:
    header: list[str]
    rows: Rows
    """The samples, each as long as the header."""
    units: dict[int, str] = field(default_factory=dict)
    """By position, from a row under the header."""
    decisions: list[Decision] = field(default_factory=list)


def transposed(grid: Grid) -> Grid:
    rows = _without_titles(grid.rows, ())
    rows = {line: row for line, row in rows.items() if any(row)}
    width = max(map(len, rows.values()), default=0)
    for line, row in rows.items():
        if len(row) < width and any(any(other[len(row) :]) for other in rows.values()):
            raise InputError(f"row {line} has {len(row)} cells, but other rows have {width}")
    columns = enumerate(zip(*rows.values(), strict=False), start=1)
    positions = {line: position for position, line in enumerate(rows)}
    return Grid(
        {number: list(cells) for number, cells in columns if any(cells)},
        percent_cells={
            (at + 1, positions[line]) for line, at in grid.percent_cells if line in positions
        },
    )


def find_layout(
    grid: Grid, expected: Sequence[str], header: bool | None, *, keep_empty: bool = False
) -> Layout:
    """`expected` are names that the header should hold. `header=None` judges by the cells."""
    guessing = header is None and not grid.has_header
    if header is False and grid.rows and not grid.has_header:
        rows = dict(grid.rows)
        width = max(_filled_width(row) for row in rows.values())
        names = [str(position) for position in range(1, width + 1)]
    else:
        rows = dict(grid.rows) if grid.has_header else _without_titles(grid.rows, expected)
        if guessing:
            _require_samples_in_rows(grid.rows, expected)
        first = next(iter(rows), 0)
        names = rows.pop(first, [])
        if guessing and _is_a_sample(names, _sampled_columns(rows, names), expected):
            raise InputError(
                f"row {first} looks like a sample, and not like a header. Give --no-header, which"
                " names the columns 1, 2, 3 and so on, or --header if it is one"
            )
    layout = Layout(names, rows)
    _drop_empty_rows(layout, keep_empty)
    if guessing:
        _drop_wording(layout)
    if not layout.rows or not any(layout.header):
        raise InputError("needs a header and at least one row of data")
    _check_widths(layout, has_header=header is not False)
    if guessing:
        _drop_summaries(layout)
    return layout


def _require_samples_in_rows(rows: Rows, expected: Sequence[str]) -> None:
    names = set(map(normalise_name, expected))
    top = list(islice(rows.values(), _TITLE_ROWS))
    if any(names.intersection(map(normalise_name, row[1:_SAMPLED_COLUMNS])) for row in top[:5]):
        return
    for row in rows.values():
        if len(row) > 2 and normalise_name(row[0]) in names:
            values = row[1:_SAMPLED_COLUMNS]
            if row is not top[0] and all(values) and (_numbers(values) or _has_categories(values)):
                raise InputError(
                    f"{row[0]!r} names a row, and no column; give --samples-in-columns"
                )
            return


def _filled_width(row: list[str]) -> int:
    return next((len(row) - at for at, cell in enumerate(reversed(row)) if cell), 0)


def _without_titles(rows: Rows, expected: Sequence[str]) -> Rows:
    """From the row that holds an expected name, or else the first well-filled one."""
    top = dict(islice(rows.items(), _TITLE_ROWS))
    filled = {line: sum(map(bool, row)) for line, row in top.items()}
    wide = [line for line, count in filled.items() if 2 * count > max(filled.values())]
    # Over the row names of a table with one other column, the header's first cell is empty.
    wide = [
        line
        for line, row in top.items()
        if line in wide or (len(row) == 2 and not row[0] and row[1])
    ]
    names = set(map(normalise_name, expected[:_SAMPLED_COLUMNS]))
    naming = (line for line, row in top.items() if names & set(map(normalise_name, row)))
    # A row of group names may hold the label's name too, merged over both rows.
    first = next((line for line in naming if line in wide or _has_subheader(rows, line)), None)
    if first is None:
        first = next((line for line in wide if not _is_comment(line, top)), 0)
    return dict(dropwhile(lambda item: item[0] < first, rows.items()))


def _is_comment(line: int, top: Rows) -> bool:
    """The last of the lines that start with `#` may be the header, as NumPy writes it."""
    row, below = top[line], top.get(line + 1, [""])
    last = next(reversed(top.values()))
    return row[0].startswith("# ") and (len(row) != len(last) or below[0].startswith("#"))


def _has_subheader(rows: Rows, line: int) -> bool:
    below = rows.get(line + 1, [])
    return len(below) == len(rows[line]) and all(map(any, zip(rows[line], below, strict=True)))


def _sampled_columns(rows: Rows, header: list[str]) -> list[list[str]]:
    """The first filled cells of the first columns, which are enough to judge a row by."""
    top = list(islice(rows.values(), _SAMPLED_ROWS)) + list(rows.values())[_SAMPLED_ROWS::100]
    return [
        [row[at] for row in top if at < len(row) and row[at].lower() not in numerals.GAPS]
        for at in range(min(len(header), _SAMPLED_COLUMNS))
    ]


def _number(cell: str) -> float | None:
    """Roughly: a comma counts as a decimal mark unless it cannot be one."""
    if numerals.NUMBER.fullmatch(cell):
        return float(cell)
    bare = split_unit(cell.replace("\N{MINUS SIGN}", "-"))[0] if len(cell) < 40 else ""
    marks = numerals.marks_that_fit(bare)
    return float(numerals.plain(bare, marks[0])) if marks else None


def _numbers(column: list[str]) -> list[float]:
    """Empty unless the column is mostly numbers."""
    numbers = [number for number in map(_number, column) if number is not None]
    return numbers if 2 * len(numbers) > len(column) else []


def _is_word(cell: str) -> bool:
    """Whether a cell among numbers is something else than a number, a gap or a lab's result."""
    return (
        cell.lower() not in numerals.NUMBER_GAPS
        and _number(cell) is None
        and not is_limit(split_unit(cell)[0])
    )


def _has_categories(column: list[str]) -> bool:
    return len(column) >= 2 * len(set(column)) > 0


def _pattern(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _is_a_sample(row: list[str], columns: list[list[str]], expected: Sequence[str]) -> bool:
    if row in ([str(at) for at in range(start, start + len(row))] for start in (0, 1)):
        return False  # Column numbers, as pandas writes them.
    names, like_data, like_names = set(map(normalise_name, expected)), 0, 0
    for cell, column in zip(row, columns, strict=False):
        numbers, number = _numbers(column), _number(cell)
        if numbers and _is_word(cell):
            return False
        if cell in column:
            like_data += 1
        elif normalise_name(cell) in names:
            return False
        elif numbers and number is not None:
            margin = 2 * (max(numbers) - min(numbers))
            inside = min(numbers) - margin <= number <= max(numbers) + margin
            like_data, like_names = like_data + inside, like_names + (not inside)
        else:
            like_names += _has_categories(column)
    return like_data > like_names


def _drop_empty_rows(layout: Layout, keep_empty: bool) -> None:
    """Blank rows, rules, and rows of gaps. A `-` is no gap in a column of `+` and `-`."""
    marks = numerals.NUMBER_GAPS
    empty = {
        line: row
        for line, row in layout.rows.items()
        # The first cell rules out nearly every row.
        if (not row or row[0].lower() in marks or row[0][-1] in "-=_:")
        and all(cell.lower() in marks or _RULE.fullmatch(cell) for cell in row)
    }
    if not empty:
        return
    others = {line: row for line, row in layout.rows.items() if line not in empty}
    columns = _sampled_columns(others, layout.header)
    for line, row in empty.items():
        is_rule = any(map(_RULE.fullmatch, row))
        results = (
            cell.lower() not in numerals.GAPS and not _numbers(column)
            for cell, column in zip(row, columns, strict=False)
        )
        is_sample = len(row) >= _filled_width(layout.header) and (
            keep_empty or (any(row) and len(row) == 1) or any(results)
        )
        if is_rule or not is_sample:
            del layout.rows[line]


def _drop_wording(layout: Layout) -> None:
    """Rows under the header that go on describing the columns: units, questions, or subheadings."""
    if len(layout.rows) < 2:
        return
    lines = list(layout.rows)[: min(_MOST_ROWS_OF_WORDING, len(layout.rows) - 1)]
    for line in lines:
        row = layout.rows[line]
        if any(map(numerals.NUMBER.fullmatch, row)) and all(layout.header):
            return
        later = {at: cells for at, cells in layout.rows.items() if at > line}
        if not _is_wording(row, _sampled_columns(later, layout.header)):
            return
        del layout.rows[line]
        row = (row + [""] * len(layout.header))[: len(layout.header)]
        unnamed = [name or None for name, cell in zip(layout.header, row, strict=True) if cell]
        if None in unnamed[1:] or len(set(unnamed)) < len(unnamed):
            layout.header = _joined_header(layout.header, row)
            what = f"Row {line} is part of the header"
        else:
            units = {at: cell.strip("()[] ") for at, cell in enumerate(row)}
            layout.units |= {at: unit for at, unit in units.items() if unit and " " not in unit}
            what = f"Row {line} is skipped"
        layout.decisions.append(Decision(what, "it describes the columns", _AS_WRITTEN))


def _is_wording(row: list[str], columns: list[list[str]]) -> bool:
    words = new_categories = 0
    for cell, column in zip(row, columns, strict=False):
        if cell.lower() in numerals.NUMBER_GAPS:
            continue
        if _numbers(column):
            if not _is_word(cell) or cell in column:
                return False
            words += 1
        elif _pattern(cell) in map(_pattern, column):
            return False  # A category or an id like those of the samples.
        else:
            new_categories += _has_categories(column)
    is_question = any(cell.endswith("?") for cell in row)
    if words:
        return words + new_categories > 1 or is_question or not all(row)
    phrases = sum(" " in cell or cell.endswith("?") for cell in row)
    return new_categories > 1 and 2 * min(new_categories, phrases) > len(row)


def _joined_header(groups: list[str], names: list[str]) -> list[str]:
    """The lower row's names, after their group's where they would repeat."""
    counts, joined, group = Counter(names), [], ""
    for above, name in zip(groups, names, strict=True):
        group = above or group
        joined.append(f"{group} {name}" if name and counts[name] > 1 else name or above)
    return joined


def _check_widths(layout: Layout, *, has_header: bool) -> None:
    header, named = layout.header, _filled_width(layout.header)
    for line, row in layout.rows.items():
        if len(row) != len(header):
            if len(row) < named or any(row[len(header) :]):
                others = "the header has" if has_header else "other rows have"
                raise InputError(f"row {line} has {len(row)} cells, but {others} {named}")
            row[:] = (row + [""] * len(header))[: len(header)]
        if has_header and row == header and len(row) > 1:
            raise InputError(f"row {line} repeats the header")
    repeated = [name for name, count in Counter(header).items() if name and count > 1]
    if repeated:
        raise InputError(f"the header has more than one column named {repeated[0]!r}")


def _drop_summaries(layout: Layout) -> None:
    """Last rows of totals or means. `average` may also be a category, so the numbers decide."""
    lines, rows = list(layout.rows), list(layout.rows.values())
    count = 1
    while count < len(rows) and all(_summary_word(row) for row in rows[-count - 1 :]):
        count += 1
    for start in range(max(len(rows) - min(count, 8), 2), len(rows)):
        if _summarises(rows[start], rows[:start]):
            for line in lines[start:]:
                del layout.rows[line]
                why = "it sums up the rows above it"
                layout.decisions.append(Decision(f"Row {line} is skipped", why, _AS_WRITTEN))
            return


def _summary_word(row: list[str]) -> str | None:
    first = next(filter(None, row), "")
    return first if _SUMMARY.fullmatch(first) else None


def _summarises(row: list[str], samples: list[list[str]]) -> bool:
    word = _summary_word(row)
    if word and any(other[row.index(word)] == word for other in samples):
        return False
    if all(row) and not word and _pattern(row[0]) == _pattern(samples[-1][0]):
        return False
    sums = means = numbers = blanks = 0
    for at, cell in enumerate(row[:_SAMPLED_COLUMNS]):
        column = [other[at] for other in samples]
        value = _number(cell)
        blanks += not cell and all(column)
        if value is None and cell and cell in column:
            return False  # A label or a category, which a summary would not have.
        if value is not None and (values := _numbers(list(filter(None, column)))):
            rounding = 0.51 * 10.0 ** -len(re.sub(r"^[^.,]*[.,]?|\D", "", cell))
            numbers += 1
            sums += abs(value - sum(values)) <= rounding and value > max(values)
            means += abs(value - sum(values) / len(values)) <= rounding
    if word:
        return 2 * max(sums, means) > numbers or blanks > 0
    return sums >= 2 and 2 * sums > numbers
