"""The paper's first baseline."""

import numpy as np

from common.augmenters.adversarial import WGANAugmenter
from common.augmenters.rows import split_by_class
from common.presets import resolve
from common.training.wgan_settings import WGANJob
from wgan_mtd.presets import PRESETS


class WGAN(WGANAugmenter):
    """One WGAN per class, trained on the real rows, with no bounds and no diffusion."""

    def _fit(self, rows: np.ndarray, codes: np.ndarray) -> list[WGANJob]:
        recipe = resolve(PRESETS, self.get_params())
        shape = recipe.shape(self.encoder_.network_width(), "linear")
        schedule = self._schedule(recipe.schedule)
        return [
            WGANJob(part, shape, schedule, self._seed()) for part in split_by_class(rows, codes)
        ]

    def _sample(self, code: int, count: int) -> np.ndarray:
        return self._generate(code, count)
