"""The paper's two baselines."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from common.augmenters.per_class_wgan import WGANAugmenter
from common.augmenters.sampling import split_by_class
from common.augmenters.table import TableAugmenter
from common.base import Constraints, one_of
from common.presets import resolve
from common.progress import Progress
from common.saving.state import Saved
from common.training.many_small.settings import WGANJob
from wgan_mtd.bounds import Bounds, mtd_bounds, published_bounds, row_limits
from wgan_mtd.presets import MTD_PRESETS, PRESETS, MTDConfig


class MTD(TableAugmenter):
    """Mega-trend diffusion alone: independent draws inside each class's bounds.

    Parameters
    ----------
    preset : {"paper", "default"} or MTDConfig, optional
    distribution : {"triangular", "uniform"}, optional
        Triangular by default, and uniform under `preset="paper"`.
    task, n_samples, sampling_strategy, random_state
        As for `GaussianAugmenter`.
    """

    presets = MTD_PRESETS
    parameter_constraints: ClassVar[Constraints] = {"distribution": one_of("uniform", "triangular")}

    distribution_: Saved[str]
    table_bounds_: Saved[Bounds]
    bounds_: Saved[list[Bounds]]

    def __init__(
        self,
        *,
        preset: str | MTDConfig | None = None,
        distribution: str | None = None,
        task: str | None = None,
        n_samples: int | None = None,
        sampling_strategy: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            task=task,
            n_samples=n_samples,
            sampling_strategy=sampling_strategy,
            random_state=random_state,
        )
        self.preset = preset
        self.distribution = distribution

    def membership(self, X: Any) -> pd.DataFrame:
        """Each value's membership in its column's triangle, to use as extra attributes.

        The triangles span all classes, so that unlabelled rows get them too.
        """
        check_is_fitted(self)
        values = self.table_bounds_.membership(self.encode(X))
        names = [f"{name}_membership" for name in self.encoder_.get_feature_names_out()]
        table = pd.DataFrame(values, X.index if isinstance(X, pd.DataFrame) else None, names)
        return table.drop(columns=f"{self.target_column_}_membership", errors="ignore")

    def _fit(self, rows: np.ndarray, y: np.ndarray, progress: Progress) -> None:
        config = resolve(MTD_PRESETS, self.get_params())
        self.distribution_ = config.distribution

        def bounds_of(part: np.ndarray) -> Bounds:
            return published_bounds(part, self.encoder_) if config.widens_flat else mtd_bounds(part)

        self.table_bounds_ = bounds_of(rows)
        self.bounds_ = [bounds_of(part) for part in split_by_class(rows, y)]

    def _sample(self, code: int, count: int) -> np.ndarray:
        low, centre, high = self.bounds_[code].stacked()
        if self.distribution_ == "uniform":
            return self.rng_.uniform(low, high, (count, len(low)))
        span = high - low
        peak = np.divide(centre - low, span, out=np.zeros_like(span), where=span > 0)
        return low + span * self.rng_.triangular(0, np.clip(peak, 0, 1), 1, (count, len(low)))

    def _bounds(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return row_limits(self.bounds_, y)


class WGAN(WGANAugmenter):
    """One WGAN per class, trained on the real rows, with no bounds and no diffusion.

    Parameters
    ----------
    preset, iterations, critic_updates, learning_rate, checkpoint_dir
        As for `WGANMTD`.
    task, n_samples, sampling_strategy, random_state
        As for `GaussianAugmenter`.
    """

    presets = PRESETS

    def _gan_jobs(self, rows: np.ndarray, y: np.ndarray) -> list[WGANJob]:
        shape = self.config().shape(self.encoder_.network_width(), "linear")
        return self._jobs(shape, split_by_class(rows, y))
