"""Text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, islice

from common.data.containers import normalise_name
from common.errors import InputError
from common.limits import LIMITS, require_table_within, require_within

Rows = dict[int, list[str]]
"""Rows that are not blank lines, keyed by the line number that an editor shows."""

# The comma follows the others, so that it loses ties: in such files it is the decimal mark.
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\0"
_OFTEN_UNQUOTED = ("\t", "|", _NO_SEPARATOR)
_LONGEST_CELL = 50_000_000
_SAMPLED_ROWS, _SAMPLED_CHARACTERS = 200, 1_000_000
_NUMBER_CELL = re.compile(r"[+-]?\d*[.,]?\d+(?:e[+-]?\d+)?|NA", re.I)


def delimited_rows(text: str, only_column: str | None = None) -> Rows:
    """A file whose first line is just `only_column` has that one column, whatever follows."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    sample = "".join(islice(io.StringIO(text[:_SAMPLED_CHARACTERS], newline=""), _SAMPLED_ROWS))
    first_line = re.split(r"[\r\n]", sample.lstrip(), maxsplit=1)[0]
    if only_column and normalise_name(first_line.strip('" ')) == normalise_name(only_column):
        separator = _NO_SEPARATOR
    else:
        separator = _separator(sample, only_column)
    if separator == " ":
        text = _single_spaced(text)
    else:
        require_within("cells", text.count(separator))
    rows = _rows(text, separator)
    # With commas, one cell too many is a stray comma, unless R's quotes are there too.
    if separator != "," or first_line.startswith('"'):
        _name_row_names(rows)
    return rows


def _separator(sample: str, label: str | None) -> str:
    scores = {mark: _agreeing_rows(sample, mark) if mark in sample else 0 for mark in _SEPARATORS}
    best = max(_SEPARATORS, key=scores.__getitem__)
    lines = sum(map(bool, map(str.strip, sample.splitlines())))
    if scores[best] < lines and _is_spaced_table(
        spaced := _single_spaced(sample), scores[best], label
    ):
        return " " if " " in spaced else _NO_SEPARATOR
    # A mark that only a few lines have is punctuation in a single column of texts.
    split = [len(row) > 1 for row in _reader(sample, best) if any(row)]
    table_under_titles = sum(split) >= 3 and split == sorted(split)
    return _NO_SEPARATOR if 2 * sum(split) < len(split) and not table_under_titles else best


def _is_spaced_table(spaced: str, to_beat: int, label: str | None) -> bool:
    """Sentences have spaces too, but neither numbers in every row nor quoted words."""
    rows = [row for row in _reader(spaced, " ") if row]
    with_numbers = sum(any(map(_NUMBER_CELL.fullmatch, row)) for row in rows)
    agreeing = _agreeing_rows(spaced, " ")
    is_table = 2 * with_numbers >= len(rows) or spaced.count('" "') >= len(rows)
    is_table |= bool(rows) and label in rows[0] and agreeing == len(rows)
    return is_table and agreeing > max(to_beat, 0.7 * len(rows))


def _single_spaced(text: str) -> str:
    text = text.removeprefix("# ")  # Before the header that NumPy writes.
    return re.sub(r"(?m)^[ \t]+|[ \t]+(?=\r?$)", "", text).replace("\t", " ")


def _agreeing_rows(sample: str, separator: str) -> int:
    """How many rows have the commonest number of cells, if that is more than one."""
    counts = [0]
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE)[: 1 + (separator in _OFTEN_UNQUOTED)]:
        widths = [len(row) for row in _reader(sample, separator, quoting=quoting) if len(row) > 1]
        for width, count in Counter(widths).most_common(1):
            counts.append(count + (widths[0] == width - 1))  # R has no header over row names.
    return max(counts)


def _reader(text: str, separator: str, **dialect: object) -> Iterator[list[str]]:
    source = io.StringIO(text, newline="")
    return csv.reader(source, delimiter=separator, skipinitialspace=True, **dialect)  # type: ignore[arg-type]


def _rows(text: str, separator: str) -> Rows:
    if '"' not in text and " " not in text:
        bare = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        if bare.count("\n") <= LIMITS["rows"]:
            return _split(bare, separator)
    if separator not in _OFTEN_UNQUOTED or '"' not in text:
        return _parsed(text, separator, csv.QUOTE_MINIMAL)
    # Many programs never quote with these separators, so a quotation mark may be part of a text.
    lines = _parsed(text, separator, csv.QUOTE_NONE)
    widths = set(dropwhile(lambda width: width == 1, map(len, lines.values())))  # Past titles.
    each_line_is_a_row = len(widths) <= 1
    try:
        quoted = _parsed(text, separator, csv.QUOTE_MINIMAL)
    except InputError:
        if not each_line_is_a_row:
            raise
        return lines
    rows_merged = len(quoted) < len(lines) and len(widths) == 1
    return lines if rows_merged else quoted


def _split(text: str, separator: str) -> Rows:
    """As `_parsed`, and nearly twice as fast, for text with no quotation marks or spaces."""
    lines = text.split("\n")
    rows = {number: line.split(separator) for number, line in enumerate(lines, 1) if line}
    require_table_within(len(rows) - 1, max(map(len, rows.values()), default=0))
    return rows


def _parsed(text: str, separator: str, quoting: int) -> Rows:
    # Strict, since otherwise one stray quotation mark swallows the rows after it.
    reader = _reader(text, separator, quoting=quoting, strict=True)
    rows, line, widest = {}, 1, 0
    try:
        for row in reader:
            if row:
                rows[line] = row
                if len(row) > widest or len(rows) % 1000 == 0:
                    widest = max(widest, len(row))
                    require_table_within(len(rows) - 1, len(row))
            line = reader.line_num + 1  # type: ignore[attr-defined]
    except csv.Error as error:
        raise InputError(f"row {line} has a quotation mark out of place ({error})") from error
    require_within("rows", len(rows) - 1, "the table has")
    return rows


def _name_row_names(rows: Rows) -> None:
    """Give the header an empty first cell where R's `write.table` left it out."""
    header, *body = [row for row in rows.values() if any(row) and row[0][:1] != "#"] or [[]]
    if (
        body
        and all(len(row) == len(header) + 1 for row in body)
        and any(row[-1] for row in body)
        and len({row[0] for row in body}) == len(body)
        and len(header) > 1
    ):
        header.insert(0, "")
