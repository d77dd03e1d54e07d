"""The recipes. The paper gives no sizes, rates or iteration count, so those are ours in both."""

from dataclasses import dataclass

from common.augmenters.per_class_wgan import DIFFUSED_SCHEDULE
from common.models.specs import WGANShape
from common.presets import Settings
from common.training.many_small.settings import WGANSchedule


@dataclass(frozen=True)
class Config(Settings):
    schedule: WGANSchedule
    latent: int
    units: int
    column_noise: bool
    pull: float | None
    """How far real rows move toward their class mean before noise is added, for the critic to
    see. None shows it the real rows, and keeps to the published bounds."""

    def shape(self, width: int, output: str) -> WGANShape:
        return WGANShape(width, self.latent, self.units, self.units, output, self.column_noise)


PRESETS = {
    "paper": Config(
        WGANSchedule(
            iterations=1000, critic_updates=1, learning_rate=1e-3, clip=0.1, split_updates=True
        ),
        latent=16,
        units=32,
        column_noise=False,
        pull=None,
    ),
    "default": Config(
        DIFFUSED_SCHEDULE,
        latent=8,
        units=32,
        column_noise=True,
        pull=0.8,
    ),
}


@dataclass(frozen=True)
class MTDConfig:
    distribution: str
    widens_flat: bool
    """Whether a column with no variance gets a fifth to five times its value."""


MTD_PRESETS = {"paper": MTDConfig("uniform", True), "default": MTDConfig("triangular", False)}
