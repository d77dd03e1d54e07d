"""One Keras model that many runs share, each calling it with weights of its own."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from common.backend import keras, tf
from common.models.network import Network
from common.training.many_small import noise
from common.training.many_small.optimizers import Weights

# What differs between two models from one builder: names such as "dense_7", and addresses.
_SERIAL_NUMBERED = re.compile(r'"\w+_\d+"|"shared_object_id": \d+')


def fingerprint(model: Any) -> tuple[str, tuple[type, ...]]:
    """Equal for models that compute the same. A class may have been defined again, so it counts."""
    seen: dict[str, str] = {}

    def renumbered(match: re.Match) -> str:
        return seen.setdefault(match[0], re.sub(r"\d+\W*$", f"#{len(seen)}", match[0]))

    return _SERIAL_NUMBERED.sub(renumbered, model.to_json()), tuple(map(type, _layers(model)))


@dataclass(frozen=True)
class Template:
    """Its `weights` are the trainable ones. `buffers` are the rest, such as batch norm's means."""

    identity: Hashable
    model: Any = field(compare=False, repr=False)

    def initial_weights(self, rng: np.random.Generator) -> Weights:
        """Drawn anew with each layer's own initialisers."""
        return [
            start.copy() if initializer is None else _drawn(initializer, start.shape, rng)
            for start, initializer in self._starts
        ]

    def initial_buffers(self) -> Weights:
        return [variable.numpy() for variable in self.model.non_trainable_weights]

    def __call__(
        self, weights: Weights, buffers: Weights, rows: tf.Tensor, key: tf.Tensor | None = None
    ) -> tuple[tf.Tensor, Weights, tf.Tensor]:
        """The outputs, the new buffers and the regularisers' loss. With a `key`, as in training."""
        given = dict(zip(map(id, self.model.non_trainable_weights), buffers, strict=True))
        variables = self.model.non_trainable_variables
        values = [
            given[id(variable)] if id(variable) in given else _seed(variable, key, position)
            for position, variable in enumerate(variables)
        ]
        outputs, values, losses = self.model.stateless_call(
            weights, values, rows, training=key is not None, return_losses=True
        )
        updated = dict(zip(map(id, variables), values, strict=True))
        return outputs, [updated[one] for one in given], sum(losses, tf.zeros([]))

    def constrained(self, weights: Weights) -> Weights:
        return [
            variable.constraint(weight) if variable.constraint else weight
            for variable, weight in zip(self.model.trainable_variables, weights, strict=True)
        ]

    def network(self, weights: Weights, buffers: Weights) -> Network:
        variables = *self.model.trainable_variables, *self.model.non_trainable_weights
        values = dict(zip(map(id, variables), (*weights, *buffers), strict=True))
        return Network(self._architecture, [values[id(one)] for one in self.model.weights])

    @cached_property
    def _architecture(self) -> str:
        return Network.of(self.model, []).architecture

    @cached_property
    def _starts(self) -> list[tuple[np.ndarray, Any]]:
        """Each weight as it was built, and its initialiser if that is known and random."""
        # An inner layer comes after the one that holds it, and so has the last word.
        owners = {id(one): layer for layer in _layers(self.model) for one in layer.weights}
        starts = []
        for variable in self.model.trainable_variables:
            name = variable.name.replace("recurrent_kernel", "recurrent")
            initializer = getattr(owners[id(variable)], f"{name}_initializer", None)
            starts.append((variable.numpy(), initializer if hasattr(initializer, "seed") else None))
        return starts


def _layers(model: Any) -> list[Any]:
    return [model, *(own for layer in getattr(model, "layers", ()) for own in _layers(layer))]


def _drawn(initializer: Any, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    if isinstance(initializer, keras.initializers.GlorotUniform) and len(shape) == 2:
        limit = np.sqrt(6 / sum(shape))  # The usual case, far sooner than through TensorFlow.
        return rng.uniform(-limit, limit, shape).astype(np.float32)
    options = initializer.get_config() | {"seed": int(rng.integers(2**31))}
    return np.asarray(initializer.from_config(options)(shape, "float32"))


def _seed(variable: Any, key: tf.Tensor | None, position: int) -> tf.Tensor:
    """The state of a random layer, such as dropout. Like all noise, it follows from the key."""
    if key is None:
        return tf.zeros(variable.shape, variable.dtype)
    return tf.cast(noise.split(noise.fold(key, position), 2), variable.dtype)
