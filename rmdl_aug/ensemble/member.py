"""A trained member, kept as plain arrays so that a large ensemble holds no graphs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from common.features.batches import Inputs
from common.models.network import Network
from common.models.specs import MemberSpec
from common.training.one_large.memory import unfused_layers

_PREDICTION_BATCH = 256
_PREDICTION_NUMBERS = 2_000_000


@dataclass(frozen=True, eq=False)
class Member:
    spec: MemberSpec
    network: Network
    validation_logits: np.ndarray
    """From when it stopped, before it trained on the validation samples too."""
    validation_accuracy: float
    history: list[dict[str, float]]
    """At each check: `step`, `epoch`, `seconds`, `loss`, and validation loss and accuracy."""
    updates: int
    featurizer: str = ""
    """The name of the ensemble's featurizer that it reads."""

    def to_keras(self) -> Any:
        return self.network.to_keras()

    def logits(self, inputs: Inputs) -> np.ndarray:
        with unfused_layers():
            return batched_logits(self.network, inputs, np.arange(len(inputs)))


def keras_logs(check: dict[str, float]) -> dict[str, float]:
    """With the names that Keras's callbacks look for, such as `val_loss`."""
    return {name.replace("validation_", "val_"): value for name, value in check.items()}


def batched_logits(
    forward: Callable[[Any], Any], inputs: Inputs, positions: np.ndarray, multiple: int = 1
) -> np.ndarray:
    """Logits in the order of `positions`, from batches whose size is a multiple of `multiple`."""
    order, parts = inputs.grouped(positions), []
    size = int(
        np.clip(_PREDICTION_NUMBERS // np.prod(inputs.values.shape[1:]), 32, _PREDICTION_BATCH)
    )
    for start in range(0, len(order), size):
        batch = positions[order[start : start + size]]
        views = inputs.views(np.resize(batch, -(-len(batch) // multiple) * multiple))
        parts.append(np.mean([forward(view) for view in views], axis=0)[: len(batch)])
    return np.concatenate(parts)[np.argsort(order)]
