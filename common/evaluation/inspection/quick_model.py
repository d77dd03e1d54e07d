"""A model that refits in under a millisecond, for the questions that need hundreds of fits.

It is kernel ridge regression on the class indicators, or on the number to predict. Its kernel is
linear plus Gaussian. On a table, half of it comes from the few columns that are most related to the
training labels, so that three markers among thousands of columns are not drowned.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from common.evaluation.scorer import Scorer

# Beside a kernel whose values vary by about 1. Firm, as the samples are few.
_RIDGE = 0.3
_MOST_LEADING_COLUMNS = 10
# In standard deviations. One wild value would otherwise set all the distances.
_FARTHEST_VALUE = 4.0


@dataclass(frozen=True)
class QuickFold:
    """One split, encoded by what was learned from its training samples."""

    train: np.ndarray
    test: np.ndarray
    features: Any
    """Those of the training samples, and then those of the test samples."""
    scorer: Scorer
    column_names: np.ndarray | None = None
    """Given for a table, whose columns are standardised and can be chosen among."""

    @cached_property
    def columns(self) -> np.ndarray:
        return np.clip(self.features, -_FARTHEST_VALUE, _FARTHEST_VALUE).astype(np.float32)

    @cached_property
    def _kernel(self) -> np.ndarray:
        features = self.features if self.column_names is None else self.columns
        return _kernel_of(features, len(self.train))

    def predict(
        self, y: np.ndarray, used: np.ndarray | None = None, panel: np.ndarray | None = None
    ) -> np.ndarray:
        """Outputs for the test samples. `y` labels all the samples, once or in several rows.

        `used` picks some of the training samples, and `panel` some of the columns.
        """
        used = np.arange(len(self.train)) if used is None else used
        labels = y[..., self.train[used]]
        rows = np.r_[used, len(self.train) + np.arange(len(self.test))]
        if panel is not None:
            kernel = _kernel_of(self.columns[np.ix_(rows, panel)], len(used))
        else:
            kernel = self._kernel[np.ix_(rows, used)]
            if self.column_names is not None:
                leading = self._leading_columns(used, labels)[..., None, :]
                kernel = (kernel + _kernel_of(self.columns[rows[:, None], leading], len(used))) / 2
        return _kernel_ridge(kernel, labels, self.scorer)

    def inner(self, train: np.ndarray, test: np.ndarray) -> QuickFold:
        """A split of the training samples, by their positions among them."""
        features = self.features[np.r_[train, test]]
        return QuickFold(
            self.train[train], self.train[test], features, self.scorer, self.column_names
        )

    def _leading_columns(self, used: np.ndarray, labels: np.ndarray) -> np.ndarray:
        shape = (*labels.shape[:-1], len(self.train), self.scorer.n_outputs)
        outputs = np.zeros(shape, np.float32)
        outputs[..., used, :] = standardised(self.scorer.outputs(labels))
        related = relatedness(outputs, self.columns[: len(self.train)])
        count = min(-(-related.shape[-1] // 3), _MOST_LEADING_COLUMNS)
        return np.argpartition(-related, count - 1)[..., :count]


def held_out_losses(
    folds: list[QuickFold], y: np.ndarray, predictions: list[np.ndarray]
) -> np.ndarray:
    """Each tested sample's loss, averaged over the folds that tested it."""
    tests = np.concatenate([fold.test for fold in folds])
    losses = folds[0].scorer.losses(y[tests], np.concatenate(predictions))
    times = np.bincount(tests)
    return np.bincount(tests, losses)[times > 0] / times[times > 0]


def tested_by(folds: list[QuickFold]) -> np.ndarray:
    return np.unique(np.concatenate([fold.test for fold in folds]))


def standardised(columns: np.ndarray) -> np.ndarray:
    """A constant column becomes zeros."""
    centred = columns - columns.mean(axis=-2, keepdims=True)
    return centred / np.maximum(np.sqrt((centred**2).mean(axis=-2, keepdims=True)), 1e-12)


def relatedness(outputs: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each column, its largest correlation with any output, unscaled. Both are standardised."""
    return np.abs(outputs.mT @ columns).max(axis=-2)


def _kernel_of(features: Any, training_count: int) -> np.ndarray:
    """Between every row and the first `training_count`."""
    if sparse.issparse(features):
        products = (features @ features[:training_count].T).toarray()
        lengths = np.ravel(features.power(2).sum(axis=1))
    else:
        products = features @ features[..., :training_count, :].mT
        lengths = np.einsum("...j,...j->...", features, features)
    sums = lengths[..., None] + lengths[..., None, :training_count]
    distances = np.maximum(sums - 2 * products, 0)
    typical = distances[..., :training_count, :].mean(axis=(-2, -1), keepdims=True)
    distances = distances / np.maximum(typical, 1e-12)
    # With an intercept in the model, minus the squared distance is the linear kernel.
    return np.exp(-distances) - distances / 2


def _kernel_ridge(kernel: np.ndarray, labels: np.ndarray, scorer: Scorer) -> np.ndarray:
    """Outputs for the rows of `kernel` after the training ones. The last unknown is the bias."""
    *several, count = labels.shape
    weights = np.reshape([*map(scorer.weights, labels.reshape(-1, count))], labels.shape)
    system, each = np.ones((*several, count + 1, count + 1)), np.arange(count)
    system[..., :count, :count] = kernel[..., :count, :]
    system[..., each, each] += _RIDGE * weights.mean(axis=-1, keepdims=True) / weights
    system[..., count, count] = 0
    outputs = np.zeros((*several, count + 1, scorer.n_outputs))
    outputs[..., :count, :] = scorer.outputs(labels)
    solution = np.linalg.solve(system, outputs)
    return kernel[..., count:, :] @ solution[..., :count, :] + solution[..., count:, :]
