"""A trained WGAN as plain arrays. Only a user's own networks need TensorFlow to run."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from common.models.network import Network
from common.models.specs import WGANShape
from common.models.trained_mlp import dense_forward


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
    own_generator: Network | None = None
    own_critic: Network | None = None

    @property
    def mismatch(self) -> float:
        """How far the kept generator is from its target rows; 0 is a match."""
        return next(check["score"] for check in self.history if check["step"] == self.iterations)

    def generate(self, noise: np.ndarray) -> np.ndarray:
        if self.own_generator:
            return self.own_generator.run_shared(noise)[:, : self.width]
        shape, weights = self.shape, self.generator_weights
        rows = dense_forward(weights[:4], noise[:, : shape.latent])
        if shape.column_noise:
            rows += noise[:, shape.latent :] * weights[4]
        if shape.output == "sigmoid":
            rows = expit(rows)
        elif shape.output == "membership":
            membership, (low, centre, high) = np.tanh(rows), self.bounds[0]
            rows = centre + membership * np.where(membership < 0, centre - low, high - centre)
        return rows[:, : self.width]

    def criticise(self, rows: np.ndarray) -> np.ndarray:
        """Higher scores look more real to the critic."""
        if self.own_critic:
            unused = self.shape.width - rows.shape[1]
            return self.own_critic.run_shared(np.pad(rows, [(0, 0), (0, unused)]))[:, 0]
        return dense_forward(self.critic_weights, rows)[:, 0]

    def to_keras(self) -> tuple[Any, Any]:
        """The generator and critic as Keras models of their own."""
        from common.models.wgan import build_critic, generator_of

        if self.own_generator:
            generator = self.own_generator.to_keras()
        else:
            generator = generator_of(self.shape)
            generator.set_weights([*self.generator_weights, *self.bounds])
        if self.own_critic:
            return generator, self.own_critic.to_keras()
        critic = build_critic(self.shape.width, units=self.shape.critic_units, seed=0)
        critic.set_weights(self.critic_weights)
        return generator, critic
