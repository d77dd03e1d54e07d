"""TensorFlow and Keras, imported quietly and with our settings. The user's own settings win."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

os.environ.setdefault("KERAS_BACKEND", "tensorflow")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Otherwise TensorFlow takes nearly all the memory of every GPU, whether it uses them or not.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
# TensorFlow turns this on only for some processors; on an AVX2 one it trains CNNs 1.6 times sooner.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
# These compile our programs in 40% of the time, and they run as fast. A GPU needs the full level.
_QUICK_COMPILING = (
    "--xla_backend_optimization_level=1"
    " --xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters"
)
if not shutil.which("nvidia-smi"):
    os.environ.setdefault("XLA_FLAGS", _QUICK_COMPILING)


@contextmanager
def _without_native_notices() -> Iterator[None]:
    """Some are written straight to the error stream, before the log level is read."""
    sys.stderr.flush()
    original = os.dup(2)
    try:
        if os.environ["TF_CPP_MIN_LOG_LEVEL"] == "3":
            with Path(os.devnull).open("w") as nowhere:
                os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)


with _without_native_notices():
    import keras
    import tensorflow as tf

__all__ = ["keras", "tf"]
