"""What kind of thing each column holds."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from common.data import ids
from common.data.containers import as_frame
from common.data.number_columns import holds_numbers, to_numbers
from common.errors import InputError


def column_kinds(frame: pd.DataFrame, *, named: bool = True) -> dict[Any, str]:
    """Each column's kind: number, category, id or empty."""
    kinds = {}
    for (name, dtype), filled in zip(
        frame.dtypes.items(), frame.notna().to_numpy().any(axis=0), strict=True
    ):
        if not filled:
            kinds[name] = "empty"
        elif ids.is_id_name(name) and ids.is_named_id(frame[name]):
            kinds[name] = "id"
        elif isinstance(dtype, pd.CategoricalDtype) or dtype.kind in "bMm":
            kinds[name] = "category"
        elif dtype.kind in "iuf" or holds_numbers(frame[name]):
            kinds[name] = "number"
        else:
            values = frame[name].dropna()
            kinds[name] = "id" if len(values) >= 8 and values.is_unique else "category"
    if named:
        numbers = [name for name, kind in kinds.items() if kind == "number"]
        counters = ids.are_counters(to_numbers(frame[numbers]))
        kinds.update({numbers[position]: "id" for position in np.flatnonzero(counters)})
    if not {"number", "category"} & set(kinds.values()):
        raise InputError(
            "the table has no feature columns, only ids and empty ones; texts are given as a list"
        )
    return kinds


def loosely(name: object) -> str:
    """A column's name without what people vary: letter case, spaces and underscores."""
    return re.sub(r"[\s_]+", " ", str(name).strip()).casefold()


def aligned(X: Any, fitted: list[Any], needed: list[Any]) -> pd.DataFrame:
    """New rows under the column names seen at `fit`: matched by name, or else by position."""
    frame = as_frame(X)
    fitted_without_names = fitted == list(range(len(fitted))) and 0 not in frame.columns
    if not isinstance(X, pd.DataFrame) or fitted_without_names:
        if frame.shape[1] != len(fitted):
            raise InputError(
                f"X has {frame.shape[1]} features, but the model is expecting"
                f" {len(fitted)} features as input"
            )
        return frame.set_axis(fitted, axis=1)
    absent = {loosely(name): name for name in fitted if name not in frame.columns}
    if absent:
        strangers = frame.columns.difference(fitted, sort=False)
        counts = Counter(map(loosely, strangers))
        frame = frame.rename(
            columns={
                name: absent[key]
                for name in strangers
                if counts[key := loosely(name)] == 1 and key in absent
            }
        )
    missing = [name for name in needed if name not in frame.columns]
    if missing:
        more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
        raise InputError(
            f"columns that the model needs are missing: {', '.join(map(repr, missing[:5]))}{more}"
        )
    return frame
