"""The augmentation network, which makes one image from two."""

from collections.abc import Sequence

from common.backend import keras
from common.models.initializers import glorot, layer_seeds


def build_pair_mixer(
    image_shape: tuple[int, ...], *, filters: Sequence[int] = (16, 16), seed: int | None = None
) -> keras.Model:
    """From two images stacked along their channels, to the first one's share of each pixel.

    Parameters
    ----------
    image_shape : (height, width, channels)
        Of one image.
    filters : sequence of int
        Of each hidden convolution.
    seed : int, optional
    """
    seeds, inputs = layer_seeds(seed), keras.Input((*image_shape[:2], 2 * image_shape[2]))
    values = inputs
    for count, activation in [*((count, "relu") for count in filters), (1, "sigmoid")]:
        layer = keras.layers.Conv2D(count, 3, 1, "same", activation=activation, **glorot(seeds))
        values = layer(values)
    return keras.Model(inputs, values, name="pair_mixer")
