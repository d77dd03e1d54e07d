"""Optimiser steps as pure functions, which XLA can loop over and stack."""

from typing import Any

import numpy as np

from common.backend import tf

Weights = list[Any]
_EPSILON = 1e-7


def empty_slots(optimizer: str, weights: Weights) -> list[Weights]:
    moments = {"sgd": 0, "rmsprop": 1, "adam": 2}[optimizer]
    return [[np.zeros_like(weight) for weight in weights] for _ in range(moments)]


def descend(
    optimizer: str,
    weights: Weights,
    gradients: Weights,
    slots: list[Weights],
    rate: Any,
    step: tf.Tensor,
    betas: tuple[float, float] = (0.9, 0.999),
) -> tuple[Weights, list[Weights]]:
    """The weights and slots after one update. `step` counts from 1; it and `betas` are Adam's."""
    if optimizer == "sgd":
        return [old - rate * new for old, new in zip(weights, gradients, strict=True)], slots
    if optimizer == "rmsprop":
        squares = _decayed(slots[0], gradients, 0.9, squared=True)
        return [
            weight - rate * gradient * tf.math.rsqrt(square + _EPSILON)
            for weight, gradient, square in zip(weights, gradients, squares, strict=True)
        ], [squares]
    means = _decayed(slots[0], gradients, betas[0])
    squares = _decayed(slots[1], [gradient**2 for gradient in gradients], betas[1])
    steps = tf.cast(step, tf.float32)
    rate = rate * tf.sqrt(1 - betas[1] ** steps) / (1 - betas[0] ** steps)
    return [
        weight - rate * mean / (tf.sqrt(square) + _EPSILON)
        for weight, mean, square in zip(weights, means, squares, strict=True)
    ], [means, squares]


def moving_average(average: Weights, weights: Weights, decay: float, seen: tf.Tensor) -> Weights:
    """Early on the average is short, so that it does not remember the untrained weights."""
    if not decay:
        return weights
    steps = tf.cast(seen, tf.float32)
    return _decayed(average, weights, tf.minimum(decay, steps / (steps + 4)))


def _decayed(means: Weights, values: Weights, kept: Any, *, squared: bool = False) -> Weights:
    return [
        kept * old + ((1 - kept) * new * new if squared else (1 - kept) * new)
        for old, new in zip(means, values, strict=True)
    ]
