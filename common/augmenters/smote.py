"""SMOTE as a control that runs on any table."""

from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE

from common.augmenters.base import TableAugmenter
from common.augmenters.rows import split_by_class
from common.errors import require_count


class SMOTEAugmenter(TableAugmenter):
    """imbalanced-learn's SMOTE on encoded rows.

    A small class uses as many neighbours as it has, and a class of one row is repeated.
    """

    def __init__(
        self,
        *,
        k_neighbors: int = 5,
        n_samples: int | None = None,
        sampling_strategy: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_samples=n_samples, sampling_strategy=sampling_strategy, random_state=random_state
        )
        self.k_neighbors = k_neighbors

    def _fit(self, rows: np.ndarray, codes: np.ndarray) -> None:
        require_count("k_neighbors", self.k_neighbors)
        self.class_rows_ = split_by_class(rows, codes)

    def _sample(self, code: int, count: int) -> np.ndarray:
        rows = self.class_rows_[code]
        if len(rows) == 1:
            return np.repeat(rows, count, axis=0)
        smote = SMOTE(
            sampling_strategy={0: len(rows) + count},
            k_neighbors=min(self.k_neighbors, len(rows) - 1),
            random_state=int(self.rng_.integers(2**31)),
        )
        # SMOTE insists on a second class, which it leaves alone.
        resampled, _ = smote.fit_resample(np.vstack([rows, rows[:1]]), [0] * len(rows) + [1])
        return resampled[-count:]
