"""A plain classifier network of ReLU layers."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import softmax

from common.backend import keras
from common.models.stateless import call, dense, pad


def build_mlp(sizes: tuple[int, ...]) -> keras.Model:
    """`sizes` runs from the input's width to the number of classes. The outputs are logits."""
    values = inputs = keras.Input((sizes[0],))
    for units in sizes[1:-1]:
        values = dense(units, "relu")(values)
    return keras.Model(inputs, dense(sizes[-1])(values), name="classifier")


mlp_template = cache(build_mlp)


@dataclass(frozen=True)
class TrainedMLP:
    sizes: tuple[int, ...]
    weights: list[np.ndarray]
    history: list[dict[str, float]]
    """At each check: `step`, the training `loss`, and the loss on the check rows as `score`."""

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        padded = pad(rows, len(rows), self.sizes[0])
        return softmax(call(mlp_template(self.sizes), self.weights, [], padded), axis=1)

    def to_keras(self) -> keras.Model:
        model = build_mlp(self.sizes)
        model.set_weights(self.weights)
        return model
