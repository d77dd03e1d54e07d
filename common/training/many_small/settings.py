"""What describes the training of small models. Importing this does not import TensorFlow."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from common.models.specs import WGANShape
from common.presets import Count, NonNegative, Positive, Settings, Share

Optimizer = Literal["rmsprop", "adam", "sgd"]


@dataclass(frozen=True)
class WGANSchedule(Settings):
    """How a WGAN trains.

    Attributes
    ----------
    iterations : int
        Generator updates; the most allowed, if there is a `patience`.
    critic_updates : int
        For each generator update.
    learning_rate : float
    clip : float or None
        The limit on the critic's weights.
    penalty : float
        The weight of the gradient penalty, which usually replaces clipping.
    split_updates : bool
        Whether real and generated rows update the critic in two steps, or in one.
    batch_size : int
        The most real rows in a batch. It has as many generated ones.
    averaging : float
        The decay of the moving average of generator weights that is used for sampling.
    iterations_per_check : int
        At each check the losses are recorded, and callbacks are called.
    patience : int or None
        Checks without a closer match to the target rows before stopping; None never stops early.
    optimizer : {"rmsprop", "adam", "sgd"}
    betas : (float, float)
        The decays of Adam's two moments.
    critic_learning_rate : float or None
        None is the generator's.
    """

    iterations: Count
    critic_updates: Count
    learning_rate: Positive
    clip: Positive | None = None
    penalty: NonNegative = 0.0
    split_updates: bool = False
    batch_size: Count = 64
    averaging: Share = 0.0
    iterations_per_check: Count = 100
    patience: Count | None = None
    optimizer: Optimizer = "rmsprop"
    betas: tuple[Share, Share] = (0.5, 0.9)
    critic_learning_rate: Positive | None = None


DIFFUSED_SCHEDULE = WGANSchedule(
    iterations=2000, critic_updates=3, learning_rate=0.01, clip=0.1, averaging=0.98, patience=2
)
"""The default of both papers, whose critics see diffused rows."""


@dataclass(frozen=True, kw_only=True)
class WGANParts(Settings):
    """The parts of a WGAN that users can replace. None keeps ours.

    Attributes
    ----------
    build_generator : callable, optional
        Given the latent size and the number of columns, returns a Keras model from the one to the
        other. Its output is linear: the method adds its own ending, such as the MTD bounds.
    build_critic : callable, optional
        Given the number of columns, returns a Keras model from a row to one score.
    critic_loss : callable, optional
        From a batch's real scores and its fake scores, to one number.
    generator_loss : callable, optional
        From a batch's fake scores, to one number.
    """

    build_generator: Callable[[int, int], Any] | None = None
    build_critic: Callable[[int], Any] | None = None
    critic_loss: Callable[[Any, Any], Any] | None = None
    generator_loss: Callable[[Any], Any] | None = None


@dataclass(frozen=True, kw_only=True)
class WGANSettings(WGANParts):
    """What the settings of both papers' WGANs share, beside the parts in `WGANParts`.

    Attributes
    ----------
    schedule : WGANSchedule
    column_noise : bool
        Whether each column also gets noise of its own, at a learned scale.
    pull : float or None
        How far real rows move toward their class mean before noise is added, for the critic to
        see. None shows it the real rows.
    predicts_target : bool
        Whether a numeric target is predicted for new rows, or generated like any other column.
    """

    schedule: WGANSchedule
    column_noise: bool
    pull: Share | None
    predicts_target: bool


@dataclass(frozen=True)
class WGANJob:
    """One GAN to train. `rows` may be narrower than `shape`, whose other columns are unused."""

    rows: np.ndarray
    shape: WGANShape
    schedule: WGANSchedule
    seed: int
    bounds: np.ndarray | None = None
    """Lower bound, centre and upper bound of each column, for a membership output."""
    parts: WGANParts = WGANParts()
    name: str = "WGAN"


@dataclass(frozen=True)
class MLPSchedule(Settings):
    """A dense classifier, and how it trains.

    Attributes
    ----------
    network_iterations : int
        Updates; the most allowed, if there is a `patience`.
    hidden : tuple of int
        The width of each hidden layer.
    rate : float
    batch_size : int
    weight_decay : float
        Decoupled, as in AdamW.
    averaging : float
        The decay of the moving average of weights that is used for predicting.
    patience : int or None
        Checks without a lower loss on the check rows before stopping; None never stops early.
    optimizer : {"adam", "rmsprop", "sgd"}
    """

    network_iterations: Count = 3000
    hidden: tuple[Count, ...] = (32, 32, 32)
    rate: Positive = 1e-3
    batch_size: Count = 128
    weight_decay: NonNegative = 0.0
    averaging: Share = 0.0
    patience: Count | None = None
    optimizer: Optimizer = "adam"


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
