"""A plain classifier network of ReLU layers."""

from functools import cache

from common.backend import keras
from common.models.stateless import dense


def build_mlp(sizes: tuple[int, ...]) -> keras.Model:
    """`sizes` runs from the input's width to the number of classes. The outputs are logits."""
    values = inputs = keras.Input((sizes[0],))
    for units in sizes[1:-1]:
        values = dense(units, "relu")(values)
    return keras.Model(inputs, dense(sizes[-1])(values), name="classifier")


mlp_template = cache(build_mlp)
