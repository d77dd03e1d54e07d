"""A trained Keras model as plain data. TensorFlow is imported when it is first run."""

import json
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from common.errors import InputError

# Keras can be told to call functions and open files through these, even in safe mode.
_UNSAFE = {"function", "__lambda__", "Lambda", "TFSMLayer", "TorchModuleWrapper"}


@dataclass(frozen=True, eq=False)
class Network:
    """The architecture travels with the weights, so a saved model outlives its builder."""

    architecture: str
    """Keras's JSON."""
    weights: list[np.ndarray]

    @classmethod
    def of(cls, model: Any, weights: list[np.ndarray] | None = None) -> Network:
        # Mixed precision is for training on one kind of GPU; the model must run anywhere.
        architecture = re.sub(r'"mixed_b?float16"', '"float32"', model.to_json())
        return cls(architecture, model.get_weights() if weights is None else weights)

    def to_keras(self) -> Any:
        model = _untrained(self.architecture)
        model.set_weights(self.weights)
        return model

    def __call__(self, inputs: Any) -> np.ndarray:
        return self._forward(inputs).numpy()

    def run_shared(self, inputs: np.ndarray) -> np.ndarray:
        """For small networks of one architecture, which then share a traced function."""
        return _shared_forward(self.architecture)(*self.weights, inputs).numpy().astype(float)

    def __getstate__(self) -> dict[str, Any]:
        return {"architecture": self.architecture, "weights": self.weights}

    @cached_property
    def _forward(self) -> Any:
        from common.backend import tf
        from common.models.tensors import as_tensor, input_spec

        model = self.to_keras()
        spec = input_spec(model)
        traced = tf.function(lambda batch: model(batch), autograph=False).get_concrete_function(
            spec
        )
        return lambda batch: traced(as_tensor(batch, spec))


def _untrained(architecture: str) -> Any:
    from common.backend import keras

    config = json.loads(architecture, object_hook=_refuse_code)
    try:
        return keras.saving.deserialize_keras_object(config, safe_mode=True)
    except TypeError as error:
        if missing := re.search(r"Could not locate (?:class|function) ('[^']+')", str(error)):
            raise InputError(
                f"a network uses {missing[1]}; first import the code that registers it with Keras"
            ) from error
        raise


@lru_cache(4)
def _shared_forward(architecture: str) -> Any:
    from common.backend import keras, tf
    from common.models.tensors import input_spec

    model = _untrained(architecture)

    def forward(*tensors: Any) -> Any:
        *weights, batch = tensors
        with keras.StatelessScope(list(zip(model.weights, weights, strict=True))):
            return model(batch)

    specs = [tf.TensorSpec(weight.shape, weight.dtype) for weight in model.weights]
    specs.append(input_spec(model))
    traced = tf.function(forward, autograph=False).get_concrete_function(*specs)
    dtypes = [spec.dtype for spec in specs]
    return lambda *arrays: traced(*map(tf.constant, arrays, dtypes, strict=True))


def _refuse_code(config: dict[str, Any]) -> dict[str, Any]:
    if config.get("class_name") in _UNSAFE:
        raise InputError(f"a network holds a {config['class_name']}, which could run code")
    return config
