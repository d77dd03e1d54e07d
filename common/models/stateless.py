"""Tiny models keep their weights as arrays, and share one Keras model per shape to run them."""

from functools import cache
from typing import Any

import numpy as np

from common.backend import keras, tf

_FIRST_NOISE_SCALE = 0.1


def dense(units: int, activation: str | None = None) -> keras.layers.Dense:
    # Weights come from `initial_weights`; Keras's own would draw on Python's global generator.
    return keras.layers.Dense(units, activation, kernel_initializer="zeros")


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
