"""The classifiers that `AutoClassifier` pools on a table.

Each takes standardised rows and class codes with no gaps, and returns a function that gives logits
as if all classes were equally common. Their settings were chosen on the tuning half of the tables
in `benchmarks/auto_model.py`, and put all members' logits on about the same scale.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.class_weight import compute_sample_weight

from common.augmenters.pooled_covariance import PooledCovariance
from common.augmenters.sampling import split_by_class
from common.estimators.quick_forest import QuickForest

Logits = Callable[[np.ndarray], np.ndarray]
Member = Callable[[np.ndarray, np.ndarray, np.random.Generator], Logits]

# A kernel's cost grows with the cube of its rows, and its gain over the trees shrinks.
_MOST_KERNEL_ROWS = 600
# Ridge outputs for one-hot targets span about 1, where logits span about 3.
_RIDGE_TO_LOGITS = 3
# So that a column which tells nothing alone can still matter together with another.
_LEAST_RELEVANCE = 0.02
# A class's variance counts the pooled one as this many of its own rows.
_POOLED_ROWS = 8
_DEGREES_OF_FREEDOM = 4


def extra_trees(rows: np.ndarray, y: np.ndarray, rng: np.random.Generator, trees: int) -> Logits:
    forest = QuickForest(trees, extra_trees=True, random_state=int(rng.integers(2**31)))
    forest.fit(rows, y)
    counts = np.bincount(y)

    def logits(new: np.ndarray) -> np.ndarray:
        # Fully grown trees ignore class weights, so their votes are divided by the class sizes.
        votes = forest.predict_proba(new) / counts
        return floored_log(votes / votes.sum(axis=1, keepdims=True), 0.2)

    return logits


def discriminant(rows: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Logits:
    """Linear discriminant analysis, with a shrunk covariance."""
    covariance = PooledCovariance.fit(rows, y, np.zeros(rows.shape[1]))
    slopes = covariance.solve(covariance.means)
    offsets = (slopes * covariance.means).sum(axis=1) / 2
    return lambda new: _tempered(new @ slopes.T - offsets)


def naive_bayes(rows: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Logits:
    """With Student's t in place of the Gaussian, so that one odd value cannot decide."""
    parts, counts = split_by_class(rows, y), np.bincount(y)
    means = np.array([part.mean(axis=0) for part in parts])
    squares = np.array([part.var(axis=0) * len(part) for part in parts])
    # Shrunk toward the variance of the whole column, which is 1.
    pooled = 0.7 * squares.sum(axis=0) / max(len(y) - len(parts), 1) + 0.3
    variances = (squares + _POOLED_ROWS * pooled) / (counts[:, None] - 1 + _POOLED_ROWS)

    def log_density(new: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
        surprise = np.log1p((new - mean) ** 2 / (variance * _DEGREES_OF_FREEDOM)).sum(axis=1)
        return -((_DEGREES_OF_FREEDOM + 1) * surprise + np.log(variance).sum()) / 2

    return lambda new: _tempered(
        np.column_stack([log_density(new, *own) for own in zip(means, variances, strict=True)])
    )


def kernel_ridge(
    rows: np.ndarray, y: np.ndarray, rng: np.random.Generator, distance: str, penalty: float
) -> Logits:
    """Class-balanced ridge regression, with the kernel exp(-distance / mean distance)."""
    distances = _DISTANCES[distance](rows, y)
    # Taking the classes' rows in turn keeps the rare ones whole.
    order = rng.permutation(len(y))
    turn = np.eye(y.max() + 1)[y[order]].cumsum(axis=0)[np.arange(len(y)), y[order]]
    kept = order[np.argsort(turn, kind="stable")[: max(_MOST_KERNEL_ROWS, y.max() + 1)]]
    rows, y = rows[kept], y[kept]
    among = distances(rows, rows)
    typical = among.mean() or 1.0
    targets = np.eye(y.max() + 1)[y] - 1 / (y.max() + 1)
    penalties = np.diag(penalty / compute_sample_weight("balanced", y))
    # Adding 1 to the kernel gives it an intercept.
    duals = np.linalg.solve(np.exp(-among / typical) + 1 + penalties, _RIDGE_TO_LOGITS * targets)
    return lambda new: (np.exp(-distances(new, rows) / typical) + 1) @ duals


def _squared(rows: np.ndarray, y: np.ndarray) -> Callable[..., np.ndarray]:
    weights = relevance(rows, y)
    return lambda a, b: euclidean_distances(a * weights, b * weights, squared=True)


def _manhattan(rows: np.ndarray, y: np.ndarray) -> Callable[..., np.ndarray]:
    weights = relevance(rows, y)
    return lambda a, b: cdist(a * weights, b * weights, "cityblock")


def _mahalanobis(rows: np.ndarray, y: np.ndarray) -> Callable[..., np.ndarray]:
    covariance = PooledCovariance.fit(rows, y, np.zeros(rows.shape[1]))

    def squared(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        solved_a, solved_b = covariance.solve(a), covariance.solve(b)
        lengths = (solved_a * a).sum(axis=1)[:, None] + (solved_b * b).sum(axis=1)
        return np.maximum(lengths - 2 * solved_a @ b.T, 0)

    return squared


def relevance(rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's correlation ratio with the class."""
    means = np.array([part.mean(axis=0) for part in split_by_class(rows, y)])
    return np.sqrt(means[y].var(axis=0) / np.maximum(rows.var(axis=0), 1e-9) + _LEAST_RELEVANCE)


def _tempered(logits: np.ndarray) -> np.ndarray:
    """A Gaussian model of few rows is far too sure, above all on many columns."""
    return floored_log(softmax(logits / 2, axis=1), 0.02) / 2


def floored_log(probabilities: np.ndarray, floor: float) -> np.ndarray:
    """The floor, shared among the classes, stops one member from ruling a class out."""
    return np.log(probabilities + floor / probabilities.shape[1])


_DISTANCES = {"squared": _squared, "manhattan": _manhattan, "mahalanobis": _mahalanobis}

_CLOSED_FORM: dict[str, Member] = {
    "discriminant": discriminant,
    "naive_bayes": naive_bayes,
    "gaussian_kernel": partial(kernel_ridge, distance="squared", penalty=1.0),
    "laplacian_kernel": partial(kernel_ridge, distance="manhattan", penalty=1.0),
    "whitened_kernel": partial(kernel_ridge, distance="mahalanobis", penalty=0.3),
}


def members(trees: int) -> dict[str, Member]:
    forest = {"extra_trees": partial(extra_trees, trees=trees)} if trees else {}
    return _CLOSED_FORM | forest
