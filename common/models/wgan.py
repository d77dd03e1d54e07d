"""The generator and critic of the table WGANs."""

from functools import cache
from typing import Any

import keras
import numpy as np

from common.training.wgan_settings import WGANShape

_FIRST_NOISE_SCALE = 0.1


@keras.saving.register_keras_serializable("smallsample")
class InverseMembership(keras.layers.Layer):
    """Maps -1, 0 and 1 to each column's lower bound, centre and upper bound, linearly between."""

    def build(self, input_shape: tuple[int, ...]) -> None:
        self.bounds = self.add_weight(
            shape=(3, input_shape[-1]), initializer="zeros", trainable=False, name="bounds"
        )

    def call(self, membership: Any) -> Any:
        low, centre, high = keras.ops.unstack(self.bounds)
        return centre + membership * keras.ops.where(membership < 0, centre - low, high - centre)


@keras.saving.register_keras_serializable("smallsample")
class ColumnScale(keras.layers.Layer):
    """Multiplies each column by a learned number."""

    def build(self, input_shape: tuple[int, ...]) -> None:
        self.scale = self.add_weight(shape=(input_shape[-1],), initializer="ones", name="scale")

    def call(self, inputs: Any) -> Any:
        return inputs * self.scale


def build_generator(shape: WGANShape) -> keras.Model:
    noise = keras.Input((shape.noise_width,))
    shared = noise[:, : shape.latent] if shape.column_noise else noise
    rows = _dense(shape.width)(_dense(shape.generator_units, "relu")(shared))
    if shape.column_noise:
        # A narrow hidden layer cannot give many columns a spread of their own.
        rows += ColumnScale()(noise[:, shape.latent :])
    if shape.output == "membership":
        rows = InverseMembership()(keras.layers.Activation("tanh")(rows))
    elif shape.output == "sigmoid":
        rows = keras.layers.Activation("sigmoid")(rows)
    return keras.Model(noise, rows, name="generator")


def build_critic(shape: WGANShape) -> keras.Model:
    rows = keras.Input((shape.width,))
    return keras.Model(rows, _dense(1)(_dense(shape.critic_units, "relu")(rows)), name="critic")


def _dense(units: int, activation: str | None = None) -> keras.layers.Dense:
    # Weights come from `initial_weights`; Keras's own would draw on Python's global generator.
    return keras.layers.Dense(units, activation, kernel_initializer="zeros")


@cache
def templates(shape: WGANShape) -> tuple[keras.Model, keras.Model]:
    """One generator and critic per shape, called statelessly with each GAN's own weights."""
    return build_generator(shape), build_critic(shape)


def initial_weights(model: keras.Model, rng: np.random.Generator) -> list[np.ndarray]:
    """Glorot-uniform kernels and zero biases, from a seed of our own."""
    weights = []
    for variable in model.trainable_variables:
        if variable.name == "kernel":
            limit = np.sqrt(6 / sum(variable.shape))
            weights.append(rng.uniform(-limit, limit, variable.shape))
        else:
            weights.append(np.full(variable.shape, _FIRST_NOISE_SCALE * (variable.name == "scale")))
    return [weight.astype(np.float32) for weight in weights]
