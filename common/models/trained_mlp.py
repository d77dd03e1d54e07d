"""A trained network as plain arrays, which runs without TensorFlow."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax


def dense_forward(weights: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
    """Through kernels and biases in turn, with ReLU between. Absent last columns count as 0."""
    values = np.asarray(rows, float) @ weights[0][: rows.shape[1]] + weights[1]
    for kernel, bias in zip(weights[2::2], weights[3::2], strict=True):
        values = np.maximum(values, 0) @ kernel + bias
    return values


@dataclass(frozen=True)
class TrainedMLP:
    sizes: tuple[int, ...]
    weights: list[np.ndarray]
    history: list[dict[str, float]]
    """At each check: `step`, the training `loss`, and the loss on any check rows as `score`."""

    def outputs(self, rows: np.ndarray) -> np.ndarray:
        return dense_forward(self.weights, rows)

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return softmax(self.outputs(rows), axis=1)

    def to_keras(self) -> Any:
        from common.models.mlp import build_mlp

        model = build_mlp(self.sizes, seed=0)
        model.set_weights(self.weights)
        return model
