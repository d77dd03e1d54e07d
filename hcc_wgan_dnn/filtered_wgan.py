"""One WGAN per class, whose critic also decides which generated rows are kept."""

import warnings
from typing import Any

import numpy as np

from common.augmenters.per_class_wgan import DIFFUSED_ROWS, WGANAugmenter
from common.augmenters.pooled_covariance import PooledCovariance
from common.augmenters.sampling import split_by_class
from common.saving.state import Saved
from common.training.many_small.settings import WGANJob
from hcc_wgan_dnn.presets import WGAN_PRESETS

_MOST_TRIES = 20
_FEWEST_PER_TRY = 256


class FilteredWGAN(WGANAugmenter):
    """Keeps only generated rows that the critic scores like real ones.

    If too few pass in a bounded number of tries, the best-scored rows make up the count, with a
    warning.

    Parameters
    ----------
    preset : {"paper", "default"} or WGANConfig, optional
        Such as a changed copy of `PRESETS["paper"].wgan`.
    iterations, critic_updates, learning_rate, checkpoint_dir
        As for `WGANMTD`.
    task, n_samples, sampling_strategy, random_state
        As for `GaussianAugmenter`.

    Attributes
    ----------
    kept_share_ : dict
        After sampling, the share of each class's rows that passed.
    """

    presets = WGAN_PRESETS

    origins_: Saved[list[np.ndarray]]
    span_: Saved[np.ndarray]
    reference_rows_: Saved[list[np.ndarray]]
    kept_share_: Saved[dict[Any, float]]

    def _gan_jobs(self, rows: np.ndarray, y: np.ndarray) -> list[WGANJob]:
        config = self.config()
        targets = split_by_class(rows, y)
        if config.pull is not None:
            spread = PooledCovariance.fit(rows, y, self.encoder_.steps(), config.most_shrinkage)
            targets = [
                spread.diffuse(
                    part, code, max(4 * DIFFUSED_ROWS, len(part)), config.pull, self.rng_
                )
                for code, part in enumerate(targets)
            ]
        if config.output == "sigmoid":
            self.origins_, self.span_ = [rows.min(axis=0)] * len(targets), np.ptp(rows, axis=0)
        else:
            self.origins_ = [target.mean(axis=0) for target in targets]
            self.span_ = self.encoder_.varies_.astype(float)
        scaled = [
            (target - origin) / np.where(self.span_ > 0, self.span_, 1)
            for target, origin in zip(targets, self.origins_, strict=True)
        ]
        self.reference_rows_ = [part[:DIFFUSED_ROWS].astype(np.float32) for part in scaled]
        self.kept_share_ = {}
        return self._jobs(config.shape(self.encoder_.network_width()), scaled)

    def _sample(self, code: int, count: int) -> np.ndarray:
        gan, name = self.gans_[code], self.classes_.tolist()[code]
        real_scores = gan.criticise(self.reference_rows_[code])
        threshold = np.quantile(real_scores, self.config().filter_quantile)
        rows, ranks = np.empty((0, gan.width)), np.empty(0)
        tried = passed = 0
        for _ in range(_MOST_TRIES):
            new = self._generate(code, max(2 * (count - passed), _FEWEST_PER_TRY))
            new = self.rng_.permutation(new)
            shortfalls = np.maximum(threshold - gan.criticise(new), 0)
            tried, passed = tried + len(new), passed + int(np.sum(shortfalls == 0))
            # All rows that pass rank alike, so that the filter does not favour the highest scores.
            rows, ranks = np.concatenate([rows, new]), np.concatenate([ranks, shortfalls])
            best = np.argsort(ranks, kind="stable")[:count]
            rows, ranks = rows[best], ranks[best]
            if passed >= count:
                break
        else:
            warnings.warn(
                f"The critic for class {name!r} passed only {passed} of {tried} rows;"
                f" the best-scored of the others make up the {count} asked for.",
                stacklevel=2,
            )
        self.kept_share_[name] = passed / tried
        return self._placed(rows, code)

    def _placed(self, generated: Any, code: int) -> Any:
        return generated * self.span_ + self.origins_[code]
