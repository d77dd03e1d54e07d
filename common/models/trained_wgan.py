"""A trained WGAN as plain arrays, run through its Keras models."""

from dataclasses import dataclass

import numpy as np

from common.backend import keras
from common.models.stateless import call, pad
from common.models.wgan import build_critic, build_generator, templates
from common.training.wgan_settings import WGANShape


@dataclass(frozen=True)
class TrainedWGAN:
    shape: WGANShape
    width: int
    generator_weights: list[np.ndarray]
    bounds: list[np.ndarray]
    critic_weights: list[np.ndarray]
    iterations: int
    """The iteration whose weights were kept."""
    history: list[dict[str, float]]
    """At each check: `step`, `critic_loss`, `generator_loss`, and the mismatch as `score`."""

    @property
    def mismatch(self) -> float:
        """How far the kept generator is from its target rows; 0 is a match."""
        return next(check["score"] for check in self.history if check["step"] == self.iterations)

    def generate(self, noise: np.ndarray) -> np.ndarray:
        rows = call(templates(self.shape)[0], self.generator_weights, self.bounds, noise)
        return rows[:, : self.width]

    def criticise(self, rows: np.ndarray) -> np.ndarray:
        """Higher scores look more real to the critic."""
        padded = pad(rows, len(rows), self.shape.width)
        return call(templates(self.shape)[1], self.critic_weights, [], padded)[:, 0]

    def to_keras(self) -> tuple[keras.Model, keras.Model]:
        """The generator and critic as Keras models of their own."""
        generator, critic = build_generator(self.shape), build_critic(self.shape)
        generator.set_weights([*self.generator_weights, *self.bounds])
        critic.set_weights(self.critic_weights)
        return generator, critic
