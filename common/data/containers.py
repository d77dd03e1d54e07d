"""Taking in frames, arrays and lists, and giving the same kind back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from common.errors import InputError
from common.limits import require_table_within


def as_frame(X: Any) -> pd.DataFrame:
    if hasattr(X, "tocsr"):
        raise InputError("sparse input is not supported; pass X.toarray()")
    if not isinstance(X, pd.DataFrame):
        array = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
        if array.ndim != 2:
            raise InputError(f"X must be a table of rows and columns, not of shape {array.shape}")
        X = pd.DataFrame(array)
        X = X.infer_objects() if array.dtype == object else X
    if X.columns.has_duplicates:
        raise InputError(f"more than one column is named {X.columns[X.columns.duplicated()][0]!r}")
    require_table_within(*X.shape)
    if 0 in X.shape:
        raise InputError(f"the table is empty: it has {X.shape[0]} rows and {X.shape[1]} features")
    return X


@dataclass(frozen=True)
class Container:
    """What held the user's rows or labels."""

    kind: str
    dtype: Any = None

    @classmethod
    def of(cls, values: Any) -> "Container":
        if isinstance(values, pd.DataFrame):
            return cls("frame")
        if isinstance(values, pd.Series):
            return cls("series")
        if isinstance(values, list | tuple):
            return cls("list")
        dtype = np.asarray(values).dtype
        # A fixed-width string type would cut longer values short.
        return cls("array", np.dtype(str) if dtype.kind == "U" else dtype)

    def restore(self, values: pd.DataFrame | pd.Series) -> Any:
        if self.kind == "list":
            return values.astype(object).to_numpy().tolist()
        if self.kind == "array":
            return values.to_numpy().astype(self.dtype)
        return pd.DataFrame(values) if self.kind == "frame" else values


def stack_rows(real: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Real rows first. Fresh ids may have widened a column's type, and the real rows follow."""
    widened = {name: dtype for name, dtype in new.dtypes.items() if dtype != real.dtypes[name]}
    return pd.concat([real.astype(widened) if widened else real, new], ignore_index=True)
