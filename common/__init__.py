"""The layer that the papers share: data, Keras models, training loops and evaluation."""

import os

import lazy_loader

# Both are read when TensorFlow and Keras are first imported, which always comes after this.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("KERAS_BACKEND", "tensorflow")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
