"""The DCGAN's generator and discriminator, sized by the images' resolution."""

import math
from collections.abc import Callable
from functools import partial

from common.backend import keras
from common.models.builders import built
from common.models.initializers import layer_seeds
from common.models.layers import ReplicaDropout, batch_norm
from common.models.specs import LATENT, DCGANShape

layers = keras.layers
Builder = Callable[[DCGANShape], keras.Model]

_FEWEST_CHANNELS = 64
_DROPOUT = 0.05


def build_dcgan_generator(
    image_shape: tuple[int, ...],
    n_classes: int,
    *,
    width: float = 1.0,
    kernel: int = 5,
    latent_size: int = LATENT,
    seed: int | None = None,
) -> keras.Model:
    """From noise followed by a one-hot class, to an image between -1 and 1.

    Parameters
    ----------
    image_shape : (height, width, channels)
    n_classes : int
    width : float
        The share of the paper's channels.
    kernel : int
        The side of the transposed convolutions.
    latent_size : int
        The number of noise values.
    seed : int, optional
    """
    shape = DCGANShape(tuple(image_shape), n_classes, width, kernel)
    seeds, first = layer_seeds(seed), max(128 * (shape.depth - 1), _FEWEST_CHANNELS)
    grid = (*(side >> shape.depth for side in shape.padded), shape.channels(first))
    inputs = keras.Input((latent_size + shape.classes,))
    values = layers.Dense(math.prod(grid), use_bias=False, kernel_initializer=_normal(next(seeds)))(
        inputs
    )
    values = layers.Reshape(grid)(values)
    for level in range(1, shape.depth + 1):
        last = level == shape.depth
        values = layers.Activation("relu")(batch_norm()(values))
        values = layers.Conv2DTranspose(
            shape.image[2] if last else shape.channels(first >> level),
            shape.kernel,
            strides=2,
            padding="same",
            use_bias=last,
            kernel_initializer=_normal(next(seeds)),
        )(values)
    cropped = layers.Cropping2D(_margins(shape))(values)
    return keras.Model(inputs, layers.Activation("tanh")(cropped), name="generator")


def build_dcgan_discriminator(
    image_shape: tuple[int, ...], n_classes: int, *, width: float = 1.0, seed: int | None = None
) -> keras.Model:
    """From an image to logits of the real classes, and last of "generated".

    Parameters
    ----------
    image_shape, n_classes, width, seed
        As for `build_dcgan_generator`.
    """
    shape = DCGANShape(tuple(image_shape), n_classes, width)
    seeds, inputs = layer_seeds(seed), keras.Input(shape.image)
    values = layers.ZeroPadding2D(_margins(shape))(inputs)
    for level in range(shape.depth + 1):
        values = layers.Conv2D(
            shape.channels(64 * (level + 1)),
            3,
            strides=2 if level else 1,
            padding="same",
            kernel_initializer=keras.initializers.HeUniform(seed=next(seeds)),
        )(values)
        if level:
            values = batch_norm()(values)
        values = layers.LeakyReLU(0.2)(values)
        if not level:
            values = ReplicaDropout(_DROPOUT, seed=next(seeds))(values)
    pooled = layers.GlobalAveragePooling2D()(values)
    logits = layers.Dense(shape.classes + 1, kernel_initializer=_normal(next(seeds)))(pooled)
    return keras.Model(inputs, logits, name="discriminator")


def build_dcgan(
    shape: DCGANShape,
    seed: int,
    generator: Builder | None = None,
    discriminator: Builder | None = None,
) -> tuple[keras.Model, keras.Model]:
    """The generator and discriminator that `shape` describes: ours, unless a builder is given."""
    sizes, noise = (shape.image, shape.classes), (shape.latent_size + shape.classes,)
    if generator:
        making = built("the generator", partial(generator, shape), seed, noise, shape.image)
    else:
        making = build_dcgan_generator(
            *sizes, width=shape.width, kernel=shape.kernel, latent_size=shape.latent_size, seed=seed
        )
    if discriminator:
        build, logits = partial(discriminator, shape), (shape.classes + 1,)
        return making, built("the discriminator", build, seed + 100, shape.image, logits)
    return making, build_dcgan_discriminator(*sizes, width=shape.width, seed=seed + 100)


def _margins(shape: DCGANShape) -> list[tuple[int, int]]:
    extra = [padded - side for padded, side in zip(shape.padded, shape.image, strict=False)]
    return [(total // 2, total - total // 2) for total in extra]


def _normal(seed: int | None) -> keras.initializers.Initializer:
    return keras.initializers.RandomNormal(stddev=0.02, seed=seed)
