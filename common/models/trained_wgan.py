"""A trained WGAN as plain arrays, run through its Keras models."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import keras
import numpy as np
import tensorflow as tf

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


def pad(values: np.ndarray, rows: int, columns: int) -> np.ndarray:
    padded = np.zeros((rows, columns), np.float32)
    padded[: values.shape[0], : values.shape[1]] = values
    return padded


def call(model: keras.Model, weights: list, fixed: list, inputs: np.ndarray) -> np.ndarray:
    """Run a template model with the given trainable and fixed weights."""
    tensors = tf.nest.map_structure(tf.constant, (weights, fixed, inputs.astype(np.float32)))
    return _traced(model)(*tensors).numpy().astype(float)


@cache
def _traced(model: keras.Model) -> Any:
    weights, fixed = (
        [tf.TensorSpec(variable.shape) for variable in variables]
        for variables in (model.trainable_variables, model.non_trainable_variables)
    )
    function = tf.function(lambda *inputs: model.stateless_call(*inputs)[0], autograph=False)
    return function.get_concrete_function(weights, fixed, tf.TensorSpec(model.input_shape))
