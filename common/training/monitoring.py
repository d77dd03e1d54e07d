"""What both loops share: when training stops, and the record of its losses."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from common.errors import TrainingError


def has_stalled(scores: Sequence[float], patience: int | None, min_gain: float) -> bool:
    """Whether none of the last `patience` scores is below the best before by the share `min_gain`.

    With no patience, training never stops early.
    """
    if patience is None or len(scores) <= patience:
        return False
    return min(scores[-patience:]) >= (1 - min_gain) * min(scores[:-patience])


def history_table(histories: Mapping[str, Sequence[Mapping[str, float]]]) -> pd.DataFrame:
    """One row for each check of each named network: `network`, `step`, and its losses."""
    rows = [{"network": name, **check} for name, checks in histories.items() for check in checks]
    return pd.DataFrame(rows, columns=None if rows else ["network", "step"])


def require_finite(arrays: Iterable[Any], step: int) -> None:
    if not all(np.isfinite(array).all() for array in arrays):
        raise TrainingError(f"the loss stopped being a number by step {step}")
