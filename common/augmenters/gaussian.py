"""The control to beat: a Gaussian around each class mean."""

import numpy as np

from common.augmenters.base import TableAugmenter
from common.augmenters.spread import PooledSpread


class GaussianAugmenter(TableAugmenter):
    """Draws around each class mean, with a covariance pooled over the classes and shrunk.

    >>> X, y = [[1.0, 5.5], [1.4, 5.1], [3.2, 0.4], [3.9, 0.8]], ["a", "a", "b", "b"]
    >>> GaussianAugmenter(n_samples=2, random_state=0).fit_resample(X, y)[1]
    ['a', 'a', 'b', 'b', 'a', 'b']
    """

    def _fit(self, rows: np.ndarray, codes: np.ndarray) -> None:
        self.spread_ = PooledSpread.fit(rows, codes, self.encoder_.steps())

    def _sample(self, code: int, count: int) -> np.ndarray:
        return self.spread_.means[code] + self.spread_.noise(count, self.rng_)
