"""The recipes. The paper gives no sizes, rates or iteration count, so those are ours in both."""

from dataclasses import dataclass
from typing import Literal

from common.models.specs import WGANShape
from common.presets import Count, Settings
from common.training.many_small.settings import DIFFUSED_SCHEDULE, WGANSchedule, WGANSettings


@dataclass(frozen=True, kw_only=True)
class Config(WGANSettings):
    """The settings of `WGANMTD` and `WGAN`: those of `WGANSettings`, and these.

    With no `pull`, `WGANMTD` also keeps to the published bounds.

    Attributes
    ----------
    latent : int
        Noise values for each row.
    generator_units, critic_units : int
        The width of each one's hidden layer.
    """

    latent: Count
    generator_units: Count = 32
    critic_units: Count = 32

    def shape(self, width: int, output: str) -> WGANShape:
        """The networks' sizes for a table of this width."""
        sizes = self.latent, self.generator_units, self.critic_units
        return WGANShape(width, *sizes, output, self.column_noise)


PRESETS = {
    "paper": Config(
        schedule=WGANSchedule(
            iterations=1000, critic_updates=1, learning_rate=1e-3, clip=0.1, split_updates=True
        ),
        latent=16,
        column_noise=False,
        pull=None,
        predicts_target=False,
    ),
    "default": Config(
        schedule=DIFFUSED_SCHEDULE, latent=8, column_noise=True, pull=0.8, predicts_target=True
    ),
}


@dataclass(frozen=True)
class MTDConfig(Settings):
    """The settings of `MTD`.

    Attributes
    ----------
    distribution : {"uniform", "triangular"}
    widens_flat : bool
        Whether a column with no variance gets a fifth to five times its value.
    predicts_target : bool
        Whether a numeric target is predicted for new rows, or drawn like any other column.
    """

    distribution: Literal["uniform", "triangular"]
    widens_flat: bool
    predicts_target: bool


MTD_PRESETS = {
    "paper": MTDConfig("uniform", widens_flat=True, predicts_target=False),
    "default": MTDConfig("triangular", widens_flat=False, predicts_target=True),
}
