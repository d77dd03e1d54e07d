"""Taking in frames, arrays and lists, and giving the same kind back."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from common.errors import InputError, listed
from common.limits import require_table_within

_SPACING = re.compile(r"[\s_]+")


def as_frame(X: Any) -> pd.DataFrame:
    if hasattr(X, "tocsr"):
        raise InputError("sparse input is not supported; pass X.toarray()")
    if not isinstance(X, pd.DataFrame):
        array = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
        if array.ndim != 2:
            raise InputError(f"Reshape your data: X must be rows by columns, not {array.shape}")
        X = pd.DataFrame(array)
        X = X.infer_objects() if array.dtype == object else X
    if X.columns.has_duplicates:
        raise InputError(f"more than one column is named {X.columns[X.columns.duplicated()][0]!r}")
    if any(dtype.kind == "c" for dtype in set(X.dtypes)):
        raise InputError("Complex data not supported")
    require_table_within(*X.shape)
    if 0 in X.shape:
        raise InputError(
            f"the table is empty: it has {X.shape[1]} feature(s) (shape={X.shape})"
            " while a minimum of 1 is required."
        )
    return X


@dataclass(frozen=True)
class Container:
    """What held the user's rows or labels."""

    kind: str
    dtype: Any = None

    @classmethod
    def of(cls, values: Any) -> Container:
        if isinstance(values, pd.DataFrame):
            return cls("frame")
        if isinstance(values, pd.Series):
            return cls("series")
        if isinstance(values, list | tuple):
            return cls("list")
        dtype = np.asarray(values).dtype
        # A fixed-width string type would cut longer values short.
        return cls("array", np.dtype(str) if dtype.kind == "U" else dtype)

    def restore(self, values: Any) -> Any:
        if isinstance(values, np.ndarray):  # Images.
            return values
        values = pd.Series(values, dtype=object) if isinstance(values, list) else values
        if self.kind == "list":
            return values.astype(object).to_numpy().tolist()
        if self.kind == "array":
            return values.to_numpy().astype(self.dtype)
        return pd.DataFrame(values) if self.kind == "frame" else values


def stack_rows(real: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Real rows first. Fresh ids may have widened a column's type, and the real rows follow."""
    before = dict(real.dtypes.items())
    widened = {name: dtype for name, dtype in new.dtypes.items() if dtype != before[name]}
    return pd.concat([real.astype(widened) if widened else real, new], ignore_index=True)


def normalise_name(name: object) -> str:
    """A column's name without what people vary: letter case, spaces and underscores."""
    return _SPACING.sub(" ", str(name).strip()).casefold()


def aligned(X: Any, fitted: list[Any], needed: list[Any]) -> pd.DataFrame:
    """New rows under the column names seen at `fit`: matched by name, or else by position."""
    frame = as_frame(X)
    fitted_without_names = fitted == list(range(len(fitted))) and needed[0] not in frame.columns
    if not isinstance(X, pd.DataFrame) or fitted_without_names:
        if frame.shape[1] != len(fitted):
            raise InputError(
                f"X has {frame.shape[1]} features, but Model is expecting"
                f" {len(fitted)} features as input"
            )
        return frame.set_axis(fitted, axis=1)
    present = set(frame.columns.tolist())
    absent = {normalise_name(name): name for name in fitted if name not in present}
    if absent:
        strangers = frame.columns.difference(fitted, sort=False)
        counts = Counter(map(normalise_name, strangers))
        frame = frame.rename(
            columns={
                name: absent[key]
                for name in strangers
                if counts[key := normalise_name(name)] == 1 and key in absent
            }
        )
        present = set(frame.columns.tolist())
    missing = [name for name in needed if name not in present]
    if missing:
        raise InputError(f"columns that the model needs are missing: {listed(missing)}")
    return frame


def select(frame: pd.DataFrame, names: list[Any]) -> pd.DataFrame:
    """`frame[names]`, with no search through thousands of names where they are all its columns."""
    return frame if frame.columns.tolist() == names else frame[names]


def find_column(name: str, names: Sequence[str]) -> str:
    alike = [found for found in names if normalise_name(found) == normalise_name(name)]
    if name in names or len(alike) == 1:
        return name if name in names else alike[0]
    nearest = difflib.get_close_matches(name, names, n=5, cutoff=0)
    raise InputError(f"has no column {name!r}; the closest are {', '.join(map(repr, nearest))}")


def take(X: Any, positions: Sequence[int] | np.ndarray) -> Any:
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.iloc[positions]
    return X[positions] if isinstance(X, np.ndarray) else [X[at] for at in positions]


def joined(parts: Sequence[Any]) -> Any:
    """Lists, arrays or frames, one after the other."""
    if isinstance(parts[0], list):
        return [sample for part in parts for sample in part]
    return pd.concat(parts) if isinstance(parts[0], pd.DataFrame) else np.concatenate(parts)
