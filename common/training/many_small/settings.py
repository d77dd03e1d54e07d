"""What describes the training of small models. Importing this does not import TensorFlow."""

from dataclasses import dataclass

import numpy as np

from common.errors import InputError, require_count
from common.models.specs import WGANShape
from common.presets import Settings


@dataclass(frozen=True)
class WGANSchedule(Settings):
    iterations: int
    """Generator updates; the most allowed, if there is a stopping rule."""
    critic_updates: int
    learning_rate: float
    clip: float | None = None
    penalty: float = 0.0
    """The weight of the gradient penalty."""
    split_updates: bool = False
    """Whether real and generated rows update the critic in two steps, or in one."""
    batch_size: int = 64
    averaging: float = 0.0
    """The decay of the moving average of generator weights that is used for sampling."""
    iterations_per_check: int = 100
    patience: int | None = None
    """Checks without a closer match to the target rows before stopping; None never stops early."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("iterations", "critic_updates", "batch_size"):
            require_count(name, getattr(self, name))
        if not self.learning_rate > 0:
            raise InputError(f"learning_rate must be above 0, not {self.learning_rate!r}")


@dataclass(frozen=True)
class WGANJob:
    """One GAN to train. `rows` may be narrower than `shape`, whose other columns are unused."""

    rows: np.ndarray
    shape: WGANShape
    schedule: WGANSchedule
    seed: int
    bounds: np.ndarray | None = None
    """Lower bound, centre and upper bound of each column, for a membership output."""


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
    y: np.ndarray
    classes: int
    width: int
    """The network's input, which may be wider than `rows`."""
    schedule: MLPSchedule
    seed: int
    check: tuple[np.ndarray, np.ndarray] | None = None
    """Rows and codes that decide when to stop."""
