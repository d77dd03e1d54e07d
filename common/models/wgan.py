"""The generators and the critic of the table WGANs."""

from typing import Any

import numpy as np

from common.backend import keras
from common.errors import require_choice
from common.models.layers import ColumnScale, InverseMembership
from common.models.mlp import build_mlp
from common.models.specs import WGANShape


def build_wgan_generator(
    n_columns: int,
    *,
    latent: int = 16,
    units: int = 32,
    output: str = "linear",
    column_noise: bool = False,
    seed: int | None = None,
) -> keras.Model:
    """From standard normal noise, through one ReLU layer, to a row.

    Parameters
    ----------
    n_columns, latent, units : int
        The widths of a row, of the noise and of the hidden layer.
    output : {"linear", "sigmoid", "tanh"}
    column_noise : bool
        Whether the input has `n_columns` more values, each added to its column at a learned
        scale. A narrow hidden layer cannot give many columns a spread of their own.
    seed : int, optional
    """
    require_choice("output", output, ("linear", "sigmoid", "tanh"))
    return _generator(build_mlp((latent, units, n_columns), seed=seed), column_noise, output)


def build_mtd_generator(bounds: Any, **options: Any) -> keras.Model:
    """A generator of membership values, which its last layer turns into rows inside `bounds`.

    Parameters
    ----------
    bounds : array of shape (3, n_columns)
        Each column's lower bound, centre and upper bound.
    **options
        `latent`, `units`, `column_noise` and `seed`, as for `build_wgan_generator`.
    """
    return _bounded(build_wgan_generator(np.shape(bounds)[1], output="tanh", **options), bounds)


def build_critic(n_columns: int, *, units: int = 32, seed: int | None = None) -> keras.Model:
    """From a row, through one ReLU layer, to a score that is higher for rows that look real.

    Parameters
    ----------
    n_columns, units : int
        The widths of a row and of the hidden layer.
    seed : int, optional
    """
    critic = build_mlp((n_columns, units, 1), seed=seed)
    critic.name = "critic"
    return critic


def generator_of(shape: WGANShape, body: keras.Model | None = None) -> keras.Model:
    """The generator that `shape` describes, for weights and bounds to be put into.

    A `body`, from the latent noise to a row, takes the place of the two dense layers.
    """
    body = body or build_mlp((shape.latent, shape.generator_units, shape.width), seed=0)
    if shape.output != "membership":
        return _generator(body, shape.column_noise, shape.output)
    bounds = np.outer([-1, 0, 1], np.ones(shape.width))
    return _bounded(_generator(body, shape.column_noise, "tanh"), bounds)


def _generator(body: keras.Model, column_noise: bool, output: str) -> keras.Model:
    latent, n_columns = body.inputs[0].shape[1], body.outputs[0].shape[1]
    noise = keras.Input((latent + column_noise * n_columns,))
    rows = body(noise[:, :latent] if column_noise else noise)
    if column_noise:
        rows += ColumnScale()(noise[:, latent:])
    return keras.Model(noise, keras.layers.Activation(output)(rows), name="generator")


def _bounded(generator: keras.Model, bounds: Any) -> keras.Model:
    to_rows = InverseMembership()
    rows = to_rows(generator.output)
    to_rows.bounds.assign(np.asarray(bounds, np.float32))
    return keras.Model(generator.input, rows, name="generator")
