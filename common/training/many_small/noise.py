"""Counter-based random numbers for compiled loops.

A draw depends only on a key and its position. So a model gets the same noise alone, stacked with
others, padded, or resumed from a checkpoint. TensorFlow's stateless generators take one seed per
call, which rules out stacking, and make a critic update half as slow again on a CPU.
"""

import math

import numpy as np

from common.backend import tf

_GOLDEN = 0x9E3779B9


def _uint(value: np.ndarray | int) -> tf.Tensor:
    return tf.constant(value, tf.uint32)


def _scramble(bits: tf.Tensor) -> tf.Tensor:
    """The finaliser of MurmurHash3: every input bit changes every output bit half the time."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, None)):
        bits = tf.bitwise.bitwise_xor(bits, tf.bitwise.right_shift(bits, _uint(shift)))
        bits = bits * _uint(factor) if factor else bits
    return bits


def fold(key: tf.Tensor, position: tf.Tensor | np.ndarray | int) -> tf.Tensor:
    """The key for one position: an iteration, an update, a purpose or a row."""
    if tf.is_tensor(position):
        return _scramble(key + (tf.cast(position, tf.uint32) + _uint(1)) * _uint(_GOLDEN))
    # Worked out here, it need not be traced or compiled.
    return _scramble(key + _uint((position + 1) * _GOLDEN % 2**32))


def split(keys: tf.Tensor, count: int) -> tf.Tensor:
    """`count` keys for each key, along a new last axis."""
    return fold(keys[..., None], np.arange(count))


def uniform(keys: tf.Tensor) -> tf.Tensor:
    """One number strictly between 0 and 1 for each key."""
    top = tf.cast(tf.bitwise.right_shift(keys, _uint(9)), tf.int32)
    return (tf.cast(top, tf.float32) + 0.5) * 2.0**-23


def normal(keys: tf.Tensor) -> tf.Tensor:
    return tf.math.erfinv(2 * uniform(keys) - 1) * math.sqrt(2)


def normal_rows(keys: tf.Tensor, width: int) -> tf.Tensor:
    """`normal(split(keys, width))` for a vector of keys, up to five times sooner."""
    if width >= 64:
        return normal(split(keys, width))
    # XLA vectorises only a long last axis on a CPU.
    return tf.transpose(normal(fold(keys[None, :], np.arange(width)[:, None])))


def below(keys: tf.Tensor, limit: tf.Tensor) -> tf.Tensor:
    """One index under `limit` for each key."""
    return tf.minimum(tf.cast(uniform(keys) * tf.cast(limit, tf.float32), tf.int32), limit - 1)
