"""What each column holds: numbers, categories, ids, bookkeeping or nothing."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from enum import StrEnum
from functools import lru_cache, partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from common.data.cells.number_columns import holds_numbers, to_numbers
from common.data.columns.bookkeeping import Kind, find_bookkeeping
from common.data.columns.column_names import names_a_serial, names_a_subject, names_an_order, words
from common.data.columns.dates import holds_written_dates
from common.data.decisions import Decision
from common.data.links.likeness import compared_rows
from common.data.links.subject_codes import FEWEST_SUBJECTS, is_subject_code, repeating_columns
from common.data.outcome import Outcome
from common.data.texts import is_free_text
from common.errors import InputError
from common.limits import LIMITS

_THING = "(?:sample|subject|patient|specimen|case|record|row|participant|animal)"
_ALWAYS = re.compile(
    rf"(?:.* )?(?:id|identifier|uuid|barcode)|id .*|{_THING} ?(?:id|no|nr|num|number|name|code|#)"
)
# These words also name features, as in `sample` = serum or plasma, or `NO` for nitric oxide.
_SUBJECT = re.compile("subject|patient|participant")
_ROW = re.compile(rf"{_THING}|samples")
_COUNTER = re.compile(r"index|name|no|nr|#|unnamed: \d+")
_ID_NAME = re.compile("|".join(own.pattern for own in (_ALWAYS, _ROW, _COUNTER)))
_NEARLY_ALL = 0.85


class Role(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ID = "id"
    BOOKKEEPING = "bookkeeping"
    UNUSED = "unused"


@lru_cache(LIMITS["columns"], typed=True)
def is_id_name(name: object) -> bool:
    return bool(_ID_NAME.fullmatch(words(name))) or names_a_subject(name)


def is_named_id(column: pd.Series) -> bool:
    """Whether a column with a name like `id` or `sample` also holds values like ids."""
    values, name = column.dropna(), words(column.name)
    if values.dtype.kind == "f" and (values != np.round(values)).any():
        return False
    distinct = values.nunique()
    if _ALWAYS.fullmatch(name):
        return distinct > 0
    if _SUBJECT.fullmatch(name) and distinct >= 4:
        return True
    if names_a_subject(column.name):
        numbered = distinct >= 3 and values.astype(str).str.contains(r"\d").all()
        if numbered or distinct >= FEWEST_SUBJECTS:
            return True
    if _COUNTER.fullmatch(name) and values.dtype.kind in "iuf":
        return distinct > 2 and (values.is_unique or values.is_monotonic_increasing)
    return distinct > 2 and (2 * distinct >= len(values) or distinct > 10)


def fresh_ids(taken: Collection[Any]) -> Iterator[Any]:
    """Ids of the same type as `taken`, and not among them."""
    if all(isinstance(value, int | float) for value in taken):
        return count(int(max(taken, default=0)) + 1)
    used = set(taken)
    return (name for number in count(1) if (name := f"synthetic-{number}") not in used)


def column_roles(
    frame: pd.DataFrame,
    keep: Collection[Any] = (),
    outcome: Outcome | None = None,
    *,
    refuse: bool = False,
) -> tuple[dict[Any, Role], list[Decision]]:
    """Each column's role, and why any is left out. Those in `keep` are always features.

    With `refuse`, a column that gives away the label and could be either is an error.
    """
    roles, left_out = _roles_by_type(frame, keep)
    numbers, categories = split_by_role(frame, roles)
    found = find_bookkeeping(numbers, categories, outcome, keep)
    settled = [name for name, finding in found.items() if finding.kind != Kind.UNSETTLED]
    if len(settled) == numbers.shape[1] > 0 and categories.columns.empty:
        # A table's only input is a dose or a time, unless its name says otherwise.
        settled = [name for name in settled if names_an_order(name) or names_a_serial(name)]
        found = {name: found[name] for name in settled}
    for name in settled:
        roles[name] = Role.ID if found[name].kind == Kind.SERIAL else Role.BOOKKEEPING
        left_out[name] = found[name].kind, found[name].why
    if outcome is not None:
        for name in _subject_columns(*split_by_role(frame, roles), outcome):
            if name not in keep:
                roles[name] = Role.ID
                left_out[name] = (
                    "a subject's code",
                    "rows that share a value look like one subject's",
                )
    for name, finding in found.items():
        if refuse and name not in left_out:
            raise InputError(
                f"column {name!r} could be {finding.kind}, which would inflate the estimate:"
                f" {finding.why}. Say which with --keep {name} or --drop {name}"
                " (in Python, keep= or drop= of compare or Dataset.from_arrays)"
            )
    return roles, _decisions(left_out)


def split_by_role(frame: pd.DataFrame, roles: dict[Any, Role]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The columns of numbers, as floats, and those of categories, with rows numbered from 0."""
    numbers, categories = (
        frame[[name for name in frame if roles[name] == role]]
        for role in (Role.NUMBER, Role.CATEGORY)
    )
    return pd.DataFrame(to_numbers(numbers), columns=numbers.columns), categories.reset_index(
        drop=True
    )


def _roles_by_type(
    frame: pd.DataFrame, keep: Collection[Any]
) -> tuple[dict[Any, Role], dict[Any, tuple[str, str]]]:
    """Also what each column that is left out was taken for, and why."""
    roles, left_out = {}, {}
    for (name, dtype), filled in zip(
        frame.dtypes.items(), frame.notna().to_numpy().any(axis=0), strict=True
    ):
        if not filled:
            roles[name] = Role.UNUSED
        elif name not in keep and _is_id(frame, name):
            roles[name], left_out[name] = Role.ID, ("an id", "its name and values are those of one")
        elif isinstance(dtype, pd.CategoricalDtype) or dtype.kind in "bMm":
            roles[name] = Role.CATEGORY
        elif dtype.kind in "iuf" or holds_numbers(frame[name]):
            roles[name] = Role.NUMBER
        elif name in keep or holds_written_dates(values := frame[name].dropna()):
            roles[name] = Role.CATEGORY
        elif len(values) >= 8 and values.nunique() >= _NEARLY_ALL * len(values):
            roles[name], left_out[name] = Role.ID, ("an id", "it is text that hardly ever repeats")
        elif values.nunique() >= 3 and is_free_text(values):
            roles[name], left_out[name] = Role.UNUSED, ("remarks", "it holds free text")
        else:
            roles[name] = Role.CATEGORY
    return roles, left_out


def _is_id(frame: pd.DataFrame, name: object) -> bool:
    return is_id_name(name) and is_named_id(frame[name])


def _subject_columns(
    numbers: pd.DataFrame, categories: pd.DataFrame, outcome: Outcome
) -> list[Any]:
    numbers, categories = numbers.iloc[outcome.known], categories.iloc[outcome.known]
    outcome, found = replace(outcome, known=slice(None)), []
    if numbers.shape[1] + categories.shape[1] < 2:
        return []
    for column in repeating_columns(numbers, categories, outcome):
        if is_subject_code(
            column, outcome, partial(compared_rows, numbers, categories, column.name)
        ):
            found.append(column.name)
    return found if len(found) < numbers.shape[1] + categories.shape[1] else []


def _decisions(left_out: dict[Any, tuple[str, str]]) -> list[Decision]:
    return [
        Decision(f"Column {name!r} looks like {kind}, and is not a feature", why, f"--keep {name}")
        for name, (kind, why) in left_out.items()
    ]


def named_ids(frame: pd.DataFrame) -> list[Any]:
    return [name for name in frame if _is_id(frame, name)]
