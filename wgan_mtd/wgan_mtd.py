"""The paper's method."""

from typing import Any

import numpy as np
import pandas as pd

from common.augmenters.per_class_wgan import DIFFUSED_ROWS, WGANAugmenter
from common.augmenters.pooled_covariance import PooledCovariance
from common.augmenters.sampling import split_by_class
from common.saving.state import Saved
from common.training.many_small.settings import WGANJob
from wgan_mtd.bounds import Bounds, mtd_bounds, published_bounds, row_limits
from wgan_mtd.presets import PRESETS

# Rows that a model labels teach most where real rows are scarce, so they fill the bounds out to
# the corners. Set on the development tables.
WIDENING_FOR_A_TEACHER = 2.0
# With no label, all that matters is to look like the real rows, so they are hardly moved.
_PULL_WITHOUT_LABELS = 0.1
# Without class means, the correlations are what keeps rows near the real ones.
_MOST_SHRINKAGE_OF_ONE_CLASS = 0.4


class WGANMTD(WGANAugmenter):
    """One WGAN per class, whose generator can only produce values inside the MTD bounds.

    By default the critic sees real rows diffused with the spread pooled over all classes, since
    a GAN shown three rows learns to copy them, and training stops by itself.

    For a numeric target, one WGAN spreads inputs over the bounds, and a Gaussian process of the
    real rows predicts their target. Under `preset="paper"` the target is one more diffused column.

    Parameters
    ----------
    preset : {"paper", "default"} or Config, optional
        The published recipe, the best that we have measured, or a changed copy from `PRESETS`.
    iterations : int, optional
        Generator updates. Giving it turns the stopping rule off.
    critic_updates : int, optional
        For each generator update.
    learning_rate : float, optional
    checkpoint_dir : path, optional
        With a fixed `random_state`, an interrupted fit goes on from here.
    task, n_samples, sampling_strategy, random_state
        As for `GaussianAugmenter`.

    Attributes
    ----------
    gans_ : list of TrainedWGAN
        One for each class, with its `history` and `to_keras()`.
    history_ : DataFrame
        All their losses.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> X_more, y_more = WGANMTD(n_samples=100, random_state=0).fit_resample(X[::10], y[::10])
    >>> X_more.shape
    (115, 4)
    """

    presets = PRESETS

    bounds_: Saved[list[Bounds]]
    origins_: Saved[list[np.ndarray]]

    def bounds(self) -> pd.DataFrame:
        """Each class's bounds for each number column, in the table's own units."""
        encoder, names = self.encoder_, self.encoder_.number_columns_
        frames = [
            pd.DataFrame(
                (bounds.stacked() * encoder.scale_ + encoder.mean_).T[: len(names)],
                index=names,
                columns=["low", "centre", "high"],
            )
            for bounds in self.bounds_
        ]
        return pd.concat(frames, keys=self.classes_.tolist(), names=["class", "column"])

    def _gan_jobs(self, rows: np.ndarray, y: np.ndarray) -> list[WGANJob]:
        config = self.config()
        targets = split_by_class(rows, y)
        if config.pull is None:
            self.bounds_ = [published_bounds(rows, self.encoder_)] * len(targets)
        else:
            most_shrinkage = 1.0 if self._has_classes else _MOST_SHRINKAGE_OF_ONE_CLASS
            spread = PooledCovariance.fit(rows, y, self.encoder_.steps(), most_shrinkage)
            table = mtd_bounds(rows)
            self.bounds_ = [
                mtd_bounds(part, spread.deviations**2).within(table) for part in targets
            ]
            widening = 1.0 if self.teacher_ is None else WIDENING_FOR_A_TEACHER
            pull = config.pull if self.target_ else _PULL_WITHOUT_LABELS
            for code, bounds in enumerate(self.bounds_):
                count = max(DIFFUSED_ROWS, len(targets[code]))
                candidates = spread.diffuse(
                    targets[code], code, 3 * count, pull, self.rng_, widening
                )
                kept = spread.screened(candidates, code, count)
                targets[code] = np.clip(kept, bounds.low, bounds.high)
        shape = config.shape(self.encoder_.network_width(), "membership")
        # Each GAN works around its own class's mean, which a critic with small weights needs.
        self.origins_ = [target.mean(axis=0) for target in targets]
        return self._jobs(
            shape,
            [target - origin for target, origin in zip(targets, self.origins_, strict=True)],
            [own.stacked() - at for own, at in zip(self.bounds_, self.origins_, strict=True)],
        )

    def _placed(self, generated: Any, code: int) -> Any:
        return generated + self.origins_[code]

    def _bounds(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return row_limits(self.bounds_, y)
