"""Keeping TensorFlow from holding on to something of every network that it has ever run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from common.training.strategy import on_gpu


@contextmanager
def unfused_layers() -> Iterator[None]:
    """For networks of random widths.

    On a CPU, oneDNN compiles a kernel of over half a megabyte for each shape of fused dense layer,
    and keeps a thousand of them on every thread.
    """
    from common.backend import tf

    options = tf.config.optimizer
    before = options.get_experimental_options().get("remapping")
    options.set_experimental_options({"remapping": before if on_gpu() else False})
    try:
        yield
    finally:
        options.set_experimental_options({"remapping": before})


def forget_graphs() -> None:
    """After a training: its graphs are cyclic, and TensorFlow keeps a kernel for each variable."""
    from tensorflow.python.eager import context

    gc.collect()
    # `keras.backend.clear_session` does this too, but also resets the user's own settings.
    context.context().clear_kernel_cache()
