"""A trained classifier network as plain arrays. TensorFlow is imported when it is first run."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax


@dataclass(frozen=True)
class TrainedMLP:
    sizes: tuple[int, ...]
    weights: list[np.ndarray]
    history: list[dict[str, float]]
    """At each check: `step`, the training `loss`, and the loss on the check rows as `score`."""

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        from common.models.mlp import mlp_template
        from common.models.stateless import call, pad

        padded = pad(rows, len(rows), self.sizes[0])
        return softmax(call(mlp_template(self.sizes), self.weights, [], padded), axis=1)

    def to_keras(self) -> Any:
        from common.models.mlp import build_mlp

        model = build_mlp(self.sizes)
        model.set_weights(self.weights)
        return model
