"""A moving average of a large model's weights, kept on the host so that any strategy can use it."""

from typing import Any

import numpy as np

_STEPS_PER_UPDATE = 4


def update_average(average: list[np.ndarray], model: Any, step: int, least_share: float) -> None:
    """In place. Early on it is short, so that it does not remember the untrained weights."""
    if step % _STEPS_PER_UPDATE == 0:
        share = max(min(8 * _STEPS_PER_UPDATE / step, 1), least_share)
        for old, now in zip(average, model.get_weights(), strict=True):
            old += share * (now - old)
