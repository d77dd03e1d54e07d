"""Teaching one small network what models that hold their training rows would say.

The network sees only virtual rows and the teacher's outputs for them, so a file can keep it in
place of the teacher. Its hidden units are drawn and its output layer is solved for, which agrees
with the teacher as well as gradient descent did, in a quarter of the time.
"""

import numpy as np
from scipy import linalg
from scipy.special import softmax

from common.augmenters.pooled_covariance import PooledCovariance
from common.models.trained_mlp import TrainedMLP

_FEWEST_ROWS, _MOST_ROWS, _ROWS_FOR_EACH_REAL = 3000, 12000, 10
_ROWS_FOR_EACH_UNIT = 12
# How far a real row is pulled toward its stratum's mean, before noise restores its spread.
_PULLS = (0.03, 0.5)
_PENALTY = 3.0
# Of the hidden units, this share at most bends one column alone.
_SINGLE_COLUMN_SHARE = 0.25


def virtual_count(real_rows: int) -> int:
    return int(np.clip(_ROWS_FOR_EACH_REAL * real_rows, _FEWEST_ROWS, _MOST_ROWS))


def virtual_rows(
    rows: np.ndarray, strata: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Rows where new samples are likely to fall. Half lie part of the way to another stratum."""
    covariance = PooledCovariance.fit(rows, strata, np.zeros(rows.shape[1]))
    parents, others = rng.integers(len(rows), size=(2, count))
    means, kept = covariance.means[strata[parents]], 1 - rng.uniform(*_PULLS, (count, 1))
    near = kept * (rows[parents] - means) + np.sqrt(1 - kept**2) * covariance.noise(count, rng)
    ways = np.maximum(rng.uniform(-0.5, 0.5, (count, 1)), 0)
    return near + means + ways * (covariance.means[strata[others]] - means)


def distil(
    rows: np.ndarray,
    outputs: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray | None = None,
) -> TrainedMLP:
    """A network of one hidden layer that gives about `outputs` for `rows`, by squared error."""
    kernel, bias = _hidden_units(rows, outputs, len(rows) // _ROWS_FOR_EACH_UNIT, rng)
    features = np.c_[rows, np.maximum(rows @ kernel + bias, 0)]
    slopes, intercepts = _ridge(features, outputs, _PENALTY, weights)
    straight, bent = np.split(slopes, [rows.shape[1]])
    # The straight part passes through two units for each output, as x = relu(x) - relu(-x).
    identity = np.eye(outputs.shape[1])
    layers = [
        np.c_[kernel, straight, -straight],
        np.r_[bias, np.zeros(2 * len(identity))],
        np.r_[bent, identity, -identity],
        intercepts,
    ]
    return TrainedMLP((*layers[0].shape, len(identity)), [own.astype("f4") for own in layers], [])


def distil_logits(rows: np.ndarray, logits: np.ndarray, rng: np.random.Generator) -> TrainedMLP:
    """Takes most care where the teacher's first two choices are close."""
    second, first = np.sort(softmax(logits, axis=1), axis=1)[:, -2:].T
    return distil(rows, logits - logits.mean(axis=1, keepdims=True), rng, 1.1 - (first - second))


def _hidden_units(
    rows: np.ndarray, outputs: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Directions along which both the rows and the outputs vary, each bent among the rows."""
    centred, width = rows - rows.mean(axis=0), rows.shape[1]
    slopes = _ridge(np.c_[centred, np.abs(centred)], outputs, 0.05 * len(rows))[0]
    importance = np.sqrt(np.linalg.norm(np.hstack(np.split(slopes, 2)), axis=1))

    covariance = centred.T @ centred / len(rows)

    def unit_spread(directions: np.ndarray) -> np.ndarray:
        variances = (directions * (covariance @ directions)).sum(axis=0)
        return directions / np.sqrt(np.maximum(variances, 1e-12))

    # Sums over all the rows, so that no direction points at any one of them.
    of_rows = importance[:, None] * (centred.T @ rng.standard_normal((len(rows), count)))
    of_outputs = slopes[:width] @ rng.standard_normal((outputs.shape[1], count))
    kernel = unit_spread(of_rows) + rng.uniform(0, 1.5, count) * unit_spread(of_outputs)
    single = np.resize(np.argsort(-importance), min(int(_SINGLE_COLUMN_SHARE * count), 3 * width))
    kernel[:, : len(single)] = np.arange(width)[:, None] == single
    kernel = unit_spread(kernel)
    return kernel, -rows.mean(axis=0) @ kernel + 0.8 * rng.standard_normal(count)


def _ridge(
    features: np.ndarray, targets: np.ndarray, penalty: float, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    weights = np.ones(len(features)) if weights is None else weights / weights.mean()
    centre, level = (np.average(own, axis=0, weights=weights) for own in (features, targets))
    roots = np.sqrt(weights)[:, None]
    scaled = (features - centre) * roots
    gram = scaled.T @ scaled + penalty * np.eye(len(centre))
    slopes = linalg.cho_solve(linalg.cho_factor(gram), scaled.T @ ((targets - level) * roots))
    return slopes, level - centre @ slopes
