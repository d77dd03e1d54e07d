"""The paper's second baseline."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from common.augmenters.base import TableAugmenter
from common.augmenters.rows import split_by_class
from common.errors import require_choice
from common.presets import resolve
from wgan_mtd.diffusion import Bounds, mtd_bounds, published_bounds, row_limits
from wgan_mtd.presets import MTD_PRESETS


class MTD(TableAugmenter):
    """Mega-trend diffusion alone: independent draws inside each class's bounds.

    `distribution` is `"triangular"` by default and `"uniform"` under `preset="paper"`.
    """

    def __init__(
        self,
        *,
        preset: str | None = None,
        distribution: str | None = None,
        n_samples: int | None = None,
        sampling_strategy: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_samples=n_samples, sampling_strategy=sampling_strategy, random_state=random_state
        )
        self.preset = preset
        self.distribution = distribution

    def membership(self, X: Any) -> pd.DataFrame:
        """Each value's membership in its column's triangle, to use as extra attributes.

        The triangles span all classes, so that unlabelled rows get them too.
        """
        check_is_fitted(self)
        values = self.table_bounds_.membership(self.encoder_.transform(X))
        names = [f"{name}_membership" for name in self.encoder_.get_feature_names_out()]
        return pd.DataFrame(values, X.index if isinstance(X, pd.DataFrame) else None, names)

    def _fit(self, rows: np.ndarray, codes: np.ndarray) -> None:
        recipe = resolve(MTD_PRESETS, self.get_params())
        require_choice("distribution", recipe.distribution, ("uniform", "triangular"))
        self.distribution_ = recipe.distribution

        def bounds_of(part: np.ndarray) -> Bounds:
            return published_bounds(part, self.encoder_) if recipe.widens_flat else mtd_bounds(part)

        self.table_bounds_ = bounds_of(rows)
        self.bounds_ = [bounds_of(part) for part in split_by_class(rows, codes)]

    def _sample(self, code: int, count: int) -> np.ndarray:
        low, centre, high = self.bounds_[code].stacked()
        if self.distribution_ == "uniform":
            return self.rng_.uniform(low, high, (count, len(low)))
        span = high - low
        peak = np.divide(centre - low, span, out=np.zeros_like(span), where=span > 0)
        return low + span * self.rng_.triangular(0, np.clip(peak, 0, 1), 1, (count, len(low)))

    def _bounds(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return row_limits(self.bounds_, codes)
