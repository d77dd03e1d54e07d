"""The tables that `train` and `predict` commands write."""

from typing import Any

import numpy as np
import pandas as pd

from common.data.ids import is_id_name, is_named_id
from common.data.tables import Table


def id_columns(table: Table, known: list[Any]) -> pd.DataFrame:
    """The file's ids as they were written, or else its line numbers."""
    names = [name for name in table.frame if name in known] or [
        name for name in table.frame if is_id_name(name) and is_named_id(table.frame[name])
    ]
    return table.cells[names] if names else pd.DataFrame({"row": table.frame.index})


def prediction_table(ids: pd.DataFrame, classes: Any, probabilities: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(probabilities.round(6), columns=[f"p_{name}" for name in classes])
    table.insert(0, "class", np.asarray(classes)[probabilities.argmax(axis=1)])
    return pd.concat([ids.reset_index(drop=True), table], axis=1)


def confusion_table(matrix: np.ndarray, classes: Any) -> pd.DataFrame:
    table = pd.DataFrame(matrix, columns=[f"predicted {name}" for name in classes])
    table.insert(0, "true", [str(name) for name in classes])
    return table
