"""Users' own networks: built with a seed, and checked before anything trains."""

import random
from collections.abc import Callable
from typing import Any

from common.backend import keras
from common.errors import InputError
from common.models.network import Network

Shape = tuple[int | None, ...]


def seeded(build: Callable[[], Any], seed: int) -> Any:
    """Layers with no seed of their own take one from Python's generator."""
    state = random.getstate()
    random.seed(seed)
    try:
        return build()
    finally:
        random.setstate(state)


def built(name: str, build: Callable[[], Any], seed: int, takes: Shape, gives: Shape) -> Any:
    """What `build` returns, if it maps one sample of shape `takes` to one of shape `gives`."""
    model = seeded(build, seed)
    if not isinstance(model, keras.Model) or len(getattr(model, "inputs", None) or ()) != 1:
        raise InputError(f"{name} must be a Keras model that starts with one keras.Input")
    found = [tuple(tensor.shape[1:]) for tensor in (*model.inputs, *model.outputs)]
    if found != [takes, gives]:
        raise InputError(
            f"{name} must take {takes} and give {gives} for each sample, but takes {found[0]} and"
            f" gives {', '.join(map(str, found[1:]))}"
        )
    try:
        Network.of(model).to_keras()
    except (InputError, NotImplementedError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} could not be saved: use no Lambda, and register layers of your own with"
            " keras.saving.register_keras_serializable"
        ) from error
    return model


def per_sample(name: str, losses: Any) -> Any:
    """`losses`, if a user's function gave one for each sample."""
    if getattr(losses, "ndim", None) != 1:
        found = getattr(losses, "shape", type(losses).__name__)
        raise InputError(f"{name} must give one number for each sample, not {found}")
    return losses
