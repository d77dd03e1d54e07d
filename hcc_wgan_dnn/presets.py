"""The recipes of the generators and of the classifier that they feed."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from common.models.specs import WGANShape
from common.presets import Count, Settings, Share
from common.training.many_small.settings import (
    DIFFUSED_SCHEDULE,
    MLPSchedule,
    WGANSchedule,
    WGANSettings,
)

_PAPER_WIDTH = 42
_PAPER_SIZES = np.array([15, 32, 64])


@dataclass(frozen=True, kw_only=True)
class WGANConfig(WGANSettings):
    """The settings of `FilteredWGAN`: those of `WGANSettings`, and these.

    Attributes
    ----------
    latent, generator_units, critic_units : int or None
        Noise values for each row, and the width of each hidden layer. None is the paper's 15, 32
        and 64 at its 42 columns, growing with the square root of the table's width.
    output : {"sigmoid", "linear"}
        For a sigmoid, the columns are scaled to 0..1.
    most_shrinkage : float
        Of the covariance that rows are diffused with.
    filter_quantile : float
        A critic has no threshold of its own: a row passes if it beats this share of the real ones.
    """

    latent: Count | None = None
    generator_units: Count | None = None
    critic_units: Count | None = None
    output: Literal["sigmoid", "linear"]
    most_shrinkage: Share = 1.0
    filter_quantile: Share = 0.05

    def shape(self, width: int) -> WGANShape:
        """The networks' sizes for a table of this width."""
        usual = _PAPER_SIZES * np.clip(np.sqrt(width / _PAPER_WIDTH), 0.5, 2)
        return WGANShape(
            width,
            self.latent or round(usual[0]),
            self.generator_units or round(usual[1]),
            self.critic_units or round(usual[2]),
            self.output,
            self.column_noise,
        )


@dataclass(frozen=True)
class Config(Settings):
    """The settings of `WGANDNNClassifier`.

    Attributes
    ----------
    wgan : WGANConfig
    network : MLPSchedule
    rows_per_class : int
        Synthetic rows that the network learns from.
    balanced : bool
        Whether every class gets as many, or they follow the real proportions.
    real_rows : bool
        Whether it learns from the real rows too.
    min_present : float
        The share of samples in which a peak must be found, to be kept.
    by_class : bool
        Whether a peak need be present in that share of only one class.
    log : bool
        Whether peaks are taken as logarithms.
    """

    wgan: WGANConfig
    network: MLPSchedule
    rows_per_class: Count
    balanced: bool
    real_rows: bool
    min_present: Share
    by_class: bool
    log: bool


PRESETS = {
    "paper": Config(
        WGANConfig(
            schedule=WGANSchedule(
                iterations=300_000,
                critic_updates=100,
                learning_rate=5e-5,
                clip=0.01,
                iterations_per_check=500,
            ),
            output="sigmoid",
            column_noise=False,
            pull=None,
            predicts_target=False,
        ),
        MLPSchedule(),
        rows_per_class=4000,
        balanced=True,
        real_rows=False,
        min_present=0.9,
        by_class=False,
        log=False,
    ),
    "default": Config(
        WGANConfig(
            schedule=DIFFUSED_SCHEDULE,
            output="linear",
            column_noise=True,
            pull=0.5,
            predicts_target=True,
            most_shrinkage=0.5,
        ),
        MLPSchedule(
            network_iterations=5000, rate=3e-3, weight_decay=5.0, averaging=0.99, patience=2
        ),
        rows_per_class=2000,
        balanced=False,
        real_rows=True,
        min_present=0.5,
        by_class=True,
        log=True,
    ),
}
WGAN_PRESETS = {name: config.wgan for name, config in PRESETS.items()}
