"""Which devices train, and how a user chooses them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from common.backend import tf
from common.errors import InputError, require_choice

STRATEGIES = ("auto", "one", "mirrored", "multi-worker")
_chosen: ContextVar[str] = ContextVar("strategy", default="auto")


@contextmanager
def use_strategy(name: str) -> Iterator[tf.distribute.Strategy]:
    """Train with the named strategy inside the block."""
    require_choice("strategy", name, STRATEGIES)
    token = _chosen.set(name)
    try:
        yield current_strategy()
    finally:
        _chosen.reset(token)


def current_strategy() -> tf.distribute.Strategy:
    """The strategy whose scope we are in, or else the one chosen with `use_strategy`."""
    return tf.distribute.get_strategy() if tf.distribute.has_strategy() else _named(_chosen.get())


@cache
def _named(name: str) -> tf.distribute.Strategy:
    if name == "auto":
        # Asked first: a multi-worker strategy must exist before any device is looked at.
        if os.environ.get("TF_CONFIG"):
            return _named("multi-worker")
        return _named("mirrored" if len(_devices()) > 1 else "one")
    if name == "multi-worker":
        if not os.environ.get("TF_CONFIG"):
            raise InputError("the multi-worker strategy needs the cluster in TF_CONFIG")
        return tf.distribute.MultiWorkerMirroredStrategy()
    if name == "mirrored":
        return tf.distribute.MirroredStrategy(_devices())
    return tf.distribute.get_strategy()


def _devices() -> list[str]:
    found = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    return [device.name for device in found]


def on_gpu() -> bool:
    return bool(tf.config.list_logical_devices("GPU"))


def is_chief() -> bool:
    """Whether this process is the one that writes files."""
    cluster = current_strategy().cluster_resolver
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
    details = map(tf.config.experimental.get_device_details, tf.config.get_visible_devices("GPU"))
    capabilities = [detail.get("compute_capability", (0, 0)) for detail in details]
    return "mixed_bfloat16" if capabilities and min(capabilities) >= (8, 0) else "float32"
