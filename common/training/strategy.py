"""Which devices train, and how a user chooses them. TensorFlow is imported only when needed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from common.errors import InputError, require_choice

STRATEGIES = ("auto", "one", "mirrored", "multi-worker")
_chosen: ContextVar[str] = ContextVar("strategy", default="auto")


def _tf() -> Any:
    from common.backend import tf

    return tf


@contextmanager
def use_strategy(name: str) -> Iterator[None]:
    """Train with the named strategy inside the block."""
    require_choice("strategy", name, STRATEGIES)
    token = _chosen.set(name)
    try:
        if name != "auto" or os.environ.get("TF_CONFIG"):
            current_strategy()  # A cluster must be joined before TensorFlow does anything else.
        yield
    finally:
        _chosen.reset(token)


def current_strategy() -> Any:
    """The strategy whose scope we are in, or else the one chosen with `use_strategy`."""
    return (
        _tf().distribute.get_strategy()
        if _tf().distribute.has_strategy()
        else _named(_chosen.get())
    )


@cache
def _named(name: str) -> Any:
    if name == "auto":
        # Asked first: a multi-worker strategy must exist before any device is looked at.
        if os.environ.get("TF_CONFIG"):
            return _named("multi-worker")
        return _named("mirrored" if len(_devices()) > 1 else "one")
    if name == "multi-worker":
        if not os.environ.get("TF_CONFIG"):
            raise InputError("the multi-worker strategy needs the cluster in TF_CONFIG")
        return _tf().distribute.MultiWorkerMirroredStrategy()
    if name == "mirrored":
        return _tf().distribute.MirroredStrategy(_devices())
    return _tf().distribute.get_strategy()


def _devices() -> list[str]:
    found = _tf().config.list_logical_devices("GPU") or _tf().config.list_logical_devices("CPU")
    return [device.name for device in found]


def on_gpu() -> bool:
    return bool(_tf().config.list_logical_devices("GPU"))


def is_chief() -> bool:
    """Whether this process is the one that writes files."""
    cluster = current_strategy().cluster_resolver if "tensorflow" in sys.modules else None
    if cluster is None or cluster.task_type in (None, "chief"):
        return True
    return cluster.task_id == 0 and "chief" not in cluster.cluster_spec().jobs


def compiles_large_model(fixed_shapes: bool) -> bool:
    """Whether a data-parallel step goes through XLA.

    On a CPU it slows convolutions, every new shape compiles again, and updates of mirrored
    variables cannot be compiled.
    """
    return fixed_shapes and on_gpu() and current_strategy().num_replicas_in_sync == 1


def convolution_precision() -> str:
    """Mixed precision on GPUs that have bfloat16 units, which need no loss scaling."""
    details = map(
        _tf().config.experimental.get_device_details, _tf().config.get_visible_devices("GPU")
    )
    capabilities = [detail.get("compute_capability", (0, 0)) for detail in details]
    return "mixed_bfloat16" if capabilities and min(capabilities) >= (8, 0) else "float32"
