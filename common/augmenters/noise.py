"""The simplest control: real rows with a little noise."""

from typing import Any

import numpy as np

from common.augmenters.base import TableAugmenter
from common.augmenters.rows import draw_evenly, split_by_class


class NoiseAugmenter(TableAugmenter):
    """Copies real rows and adds Gaussian noise of `scale` times each column's deviation."""

    def __init__(
        self,
        *,
        scale: float = 0.3,
        n_samples: int | None = None,
        sampling_strategy: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_samples=n_samples, sampling_strategy=sampling_strategy, random_state=random_state
        )
        self.scale = scale

    def _fit(self, rows: np.ndarray, codes: np.ndarray) -> None:
        self.class_rows_ = split_by_class(rows, codes)

    def _sample(self, code: int, count: int) -> np.ndarray:
        copies = draw_evenly(self.class_rows_[code], count, self.rng_)
        return copies + self.scale * self.rng_.standard_normal(copies.shape)
