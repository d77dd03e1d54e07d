"""Images and clips as models see them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from common.data.dataset import Dataset
from common.data.input_spec import Modality
from common.data.pixels import bicubic, with_channels
from common.errors import InputError
from common.features.base import Featurizer
from common.features.batches import Inputs
from common.saving.state import Saved

_POOLED_SIDE = 16


class ScaledPixels(Featurizer):
    """Images or clips with each channel standardised.

    Parameters
    ----------
    shift : int, default=0
        Training batches are moved at random by up to this many pixels.
    flips : bool, default=False
        Whether training batches are mirrored at random, and predictions averaged over both views.
    """

    modalities = (Modality.IMAGE, Modality.CLIP)

    mean_: Saved[np.ndarray]
    deviation_: Saved[np.ndarray]
    brightest_: Saved[float]

    def __init__(self, *, shift: int = 0, flips: bool = False) -> None:
        self.shift = shift
        self.flips = flips

    def batches(self, X: Any) -> Inputs:
        """Scaled a batch at a time, since bytes take a quarter of the memory."""
        return Pixels(require_same_scale(self.input_spec_.validate(X), self.brightest_), self)

    def scaled(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels.astype(np.float32) - self.mean_) / self.deviation_

    def _fit(self, dataset: Dataset) -> None:
        pixels = with_channels(dataset.X)
        some = pixels[:: max(pixels.size // 20_000_000, 1)].reshape(-1, pixels.shape[-1])
        mean, deviation = some.mean(axis=0, dtype=float), some.std(axis=0, dtype=float)
        self.mean_, self.brightest_ = mean.astype(np.float32), float(pixels.max())
        self.deviation_ = np.where(deviation > 0, deviation, 1).astype(np.float32)

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return self.scaled(require_same_scale(X, self.brightest_))


class PooledPixels(ScaledPixels):
    """One row for each image, averaged down to 16 pixels a side, for plain classifiers."""

    def _transform(self, X: np.ndarray) -> np.ndarray:
        pixels = super()._transform(X)
        for axis in (-3, -2):
            pixels = pooled_along(pixels, axis)
        return pixels.reshape(len(pixels), -1)


def pooled_along(pixels: np.ndarray, axis: int) -> np.ndarray:
    """`axis` counts from the end."""
    side = pixels.shape[axis]
    starts = np.arange(0, side, -(-side // _POOLED_SIDE))
    sizes = np.diff(starts, append=side).reshape(-1, *[1] * (-axis - 1))
    return np.add.reduceat(pixels, starts, axis) / sizes


@dataclass(frozen=True)
class Pixels(Inputs):
    features: ScaledPixels

    def take(self, positions: np.ndarray, rng: np.random.Generator | None = None) -> Any:
        batch = self.values[positions]
        if rng is not None:
            batch = shifted_and_flipped(batch, self.features.shift, self.features.flips, rng)
        return self.features.scaled(batch)

    def views(self, positions: np.ndarray) -> list[Any]:
        batch = self.take(positions)
        return [batch, batch[..., ::-1, :]] if self.features.flips else [batch]


def require_same_scale(pixels: np.ndarray, brightest_in_training: float) -> np.ndarray:
    brightest = float(pixels.max())
    fractions = pixels.dtype.kind == "f" and 0 < brightest <= 1 and brightest_in_training > 8
    if fractions or (brightest >= 100 and 0 < 10 * brightest_in_training < brightest):
        raise InputError(
            f"the model was trained on pixels up to {brightest_in_training:g}, but these reach"
            f" {brightest:g}; scale them the same way"
        )
    return pixels


def reduced(images: np.ndarray, longest_side: int) -> np.ndarray:
    sides = np.array(images.shape[1:3])
    sides = np.rint(sides * min(longest_side / sides.max(), 1)).clip(1).astype(int)
    return resized(images, *sides.tolist())


def resized(images: np.ndarray, height: int, width: int) -> np.ndarray:
    """Images with channels, of any number type, at another size."""
    if images.shape[1:3] == (height, width):
        return images
    result = np.array([bicubic(image, (width, height)) for image in images])
    result = result.clip(images.min(), images.max())
    return (result if images.dtype.kind == "f" else np.rint(result)).astype(images.dtype)


def shifted_and_flipped(
    batch: np.ndarray, shift: int, flips: bool, rng: np.random.Generator
) -> np.ndarray:
    """Each sample moved by up to `shift` pixels, its edges repeated, and half of them mirrored."""
    height, width = batch.shape[-3:-1]
    padded = np.pad(batch, [(0, 0)] * (batch.ndim - 3) + [(shift, shift)] * 2 + [(0, 0)], "edge")
    corners = rng.integers(2 * shift + 1, size=(len(batch), 2))
    directions = rng.choice([1, -1] if flips else [1], len(batch))
    return np.stack(
        [
            sample[..., top : top + height, left : left + width, :][..., ::direction, :]
            for sample, (top, left), direction in zip(padded, corners, directions, strict=True)
        ]
    )
