"""The generator's input: noise followed by the class.

With few images and a discriminator that averages over positions, a generator soon draws one image
for each class. Anchoring prevents that: each real image gets a latent point from its principal
components and must be redrawn from it, and new points are drawn around those of their class.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.extmath import randomized_svd

from common.augmenters.sampling import split_by_class
from common.models.specs import LATENT

_CLASS_SIGNAL = 3.0  # A plain one-hot would be lost among a hundred noise values.
_COMPONENTS = 48
_LONGEST_SIDE = 32
_FREE_NOISE = 0.3
_KEPT = 0.75  # Of a real image's offset from its class's mean; fresh noise makes up the variance.
_POOLED_WEIGHT = 5
"""A class's covariance borrows this many images' worth from the other classes."""


@dataclass(frozen=True)
class Latents:
    centres: np.ndarray
    """The points that noise is added to, sorted by class."""
    counts: np.ndarray
    factors: np.ndarray
    """By class; `factor.T @ factor` is the covariance of its noise."""

    @property
    def size(self) -> int:
        return self.centres.shape[1]

    @classmethod
    def plain(cls, classes: int, size: int) -> Latents:
        identities = np.tile(np.eye(size), (classes, 1, 1))
        return cls(np.zeros((classes, size)), np.ones(classes, int), identities)

    @classmethod
    def around(cls, anchors: np.ndarray, y: np.ndarray) -> Latents:
        means = np.array([part.mean(axis=0) for part in split_by_class(anchors, y)])
        residuals = anchors - means[y]
        pooled = residuals.T @ residuals / len(y) + 1e-4 * np.eye(anchors.shape[1])
        covariances = [
            (own.T @ own + _POOLED_WEIGHT * pooled) / (len(own) - 1 + _POOLED_WEIGHT)
            for own in split_by_class(residuals, y)
        ]
        factors = np.sqrt(1 - _KEPT**2) * np.linalg.cholesky(covariances).swapaxes(1, 2)
        centres = (means[y] + _KEPT * residuals)[np.argsort(y, kind="stable")]
        return cls(centres.astype(np.float32), np.bincount(y), factors.astype(np.float32))

    def draw(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        chosen = (np.cumsum(self.counts) - self.counts)[y] + rng.integers(self.counts[y])
        noise = rng.standard_normal((len(y), 1, self.size), np.float32)
        points = self.centres[chosen] + (noise @ self.factors[y])[:, 0]
        return np.c_[points, _CLASS_SIGNAL * np.eye(len(self.counts))[y]].astype(np.float32)

    def from_noise(self, noise: Any, y: Any) -> Any:
        """`draw` in Keras's operations. The last of `size + 1` normal values picks the centre."""
        from common.backend import keras

        ops, starts = keras.ops, np.cumsum(self.counts) - self.counts
        uniform = ops.minimum((ops.erf(noise[:, -1] / 2**0.5) + 1) / 2, 1 - 1e-6)
        within = ops.cast(uniform * ops.take(self.counts.astype(np.float32), y), "int32")
        chosen = ops.take(starts.astype(np.int32), y) + within
        spread = ops.matmul(noise[:, None, :-1], ops.take(self.factors.astype("f"), y, axis=0))
        points = ops.take(self.centres.astype("f"), chosen, axis=0) + spread[:, 0]
        return ops.concatenate([points, _CLASS_SIGNAL * ops.one_hot(y, len(self.counts))], axis=1)


def anchors_of(images: np.ndarray, seed: int, size: int = LATENT) -> np.ndarray:
    """A latent point for each image: its principal components, half whitened, then free noise."""
    step = -(-max(images.shape[1:3]) // _LONGEST_SIDE)
    flat = images[:, ::step, ::step].reshape(len(images), -1)
    centred, kept = flat - flat.mean(axis=0), min(_COMPONENTS, size)
    left, singular, _ = randomized_svd(centred, kept, random_state=seed)
    components = left * np.sqrt(singular)
    anchors = _FREE_NOISE * np.random.default_rng(seed).standard_normal((len(images), size))
    anchors[:, : len(singular)] = components / (components.std() or 1)
    return anchors
