"""What describes a classifier network's training. Importing this does not import TensorFlow."""

from dataclasses import dataclass

import numpy as np

from common.errors import require_count


@dataclass(frozen=True)
class MLPSchedule:
    network_iterations: int = 3000
    hidden: tuple[int, ...] = (32, 32, 32)
    rate: float = 1e-3
    batch_size: int = 128
    weight_decay: float = 0.0
    averaging: float = 0.0
    patience: int | None = None
    """Checks without a lower loss on the check rows before stopping; None never stops early."""

    def __post_init__(self) -> None:
        require_count("network_iterations", self.network_iterations)


@dataclass(frozen=True)
class MLPJob:
    rows: np.ndarray
    codes: np.ndarray
    classes: int
    width: int
    """The network's input, which may be wider than `rows`."""
    schedule: MLPSchedule
    seed: int
    check: tuple[np.ndarray, np.ndarray] | None = None
    """Rows and codes that decide when to stop."""
