"""The best table augmentation that we have measured, with no settings."""

import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors

from common.augmenters.near_and_far import near_and_far
from common.augmenters.pooled_covariance import PooledCovariance
from common.augmenters.sampling import balanced_normal, draw_evenly, split_by_class
from common.augmenters.table import TableAugmenter
from common.blas import one_blas_thread
from common.progress import Progress
from common.saving.state import Saved
from cross_paper.auto.vetting import NEAR_PULL, Vetting

_ROWS, _FEWEST_ROWS, _MOST_CELLS = 2000, 200, 1_000_000
_MARGIN = 0.1
_MOST_ROWS_STUDIED = 2000
_LOCAL_NOISE = 0.5


class AutoAugmenter(TableAugmenter):
    """Mixes a Gaussian around each class with noise around real rows, and vets the result.

    Rows that `AutoClassifier`'s members would give to another class are passed over, so the many
    new rows teach a weak classifier their boundary. Where nearest neighbours clearly beat a linear
    model, only local noise is used.

    For a numeric target, rows lie both near the real ones and well beyond them, and a Gaussian
    process of the real rows predicts their target.

    Parameters
    ----------
    n_samples : int, optional
        2,000 if left out, or fewer for wide tables.
    task, sampling_strategy, random_state
        As for `GaussianAugmenter`.

    Attributes
    ----------
    method_ : {"mixed", "local", "spread"}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> AutoAugmenter(random_state=0).fit_resample(X[::10], y[::10])[0].shape
    (2015, 4)
    """

    class_rows_: Saved[list[np.ndarray]]
    covariance_: Saved[PooledCovariance]
    limits_: Saved[tuple[np.ndarray, np.ndarray]]
    vetting_: Saved[Vetting | None] = None
    method_: Saved[str]
    local_scale_: Saved[float] = 0.0

    def _labels_by_teacher(self) -> bool:
        return True

    def _default_count(self, rows: int) -> int:
        return max(rows, int(np.clip(_MOST_CELLS // len(self.encoder_.mean_), _FEWEST_ROWS, _ROWS)))

    @one_blas_thread()
    def _fit(self, rows: np.ndarray, y: np.ndarray, progress: Progress) -> None:
        self.class_rows_ = split_by_class(rows, y)
        self.covariance_ = PooledCovariance.fit(rows, y, self.encoder_.steps())
        margin = _MARGIN * np.ptp(rows, axis=0)
        self.limits_ = rows.min(axis=0) - margin, rows.max(axis=0) + margin
        if not self._has_classes:
            self.method_ = "spread"
            return
        with warnings.catch_warnings(action="ignore"):  # Of tiny classes, and of an unfinished fit.
            linear = LogisticRegression(max_iter=200).fit(rows, y)

        some = self.rng_.permutation(len(rows))[:_MOST_ROWS_STUDIED]
        distances, nearest = NearestNeighbors(n_neighbors=1).fit(rows[some]).kneighbors()
        by_neighbour = y[some][nearest[:, 0]] == y[some]
        lead = by_neighbour.astype(int) - (linear.predict(rows[some]) == y[some])
        lead = lead[distances[:, 0] > 0]  # A copy of a row proves nothing.
        self.method_ = "local" if lead.sum() > 2 * np.sqrt(np.abs(lead).sum()) else "mixed"
        self.local_scale_ = _LOCAL_NOISE * distances.mean() / np.sqrt(rows.shape[1])
        if self.method_ == "mixed":
            counts = self.class_counts_ + list(self.sampling_strategy_.values())
            self.vetting_ = Vetting.fit(rows, y, counts, self.rng_)

    @one_blas_thread()
    def _sample(self, code: int, count: int) -> np.ndarray:
        own = self.class_rows_[code]
        if self.method_ == "spread":
            if self.teacher_ is None:
                near = self.covariance_.diffuse(own, code, count, NEAR_PULL, self.rng_)
                return np.clip(near, *self.limits_)
            return near_and_far(own, self.covariance_, count, self.rng_)
        if self.vetting_ is None:
            noise = balanced_normal(count, own.shape[1], self.rng_)
            return draw_evenly(own, count, self.rng_) + self.local_scale_ * noise
        rows = self.vetting_.candidates(own, self.covariance_, code, 2 * count, self.rng_)
        rows = np.clip(rows, *self.limits_)
        return self.vetting_.chosen(rows, self.encoder_.rounded(rows), code, count, self.rng_)
