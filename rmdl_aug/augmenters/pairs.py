"""The paper's second image augmenter."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from common.augmenters.image import ImageAugmenter
from common.base import Constraints
from common.errors import require_count
from common.models.network import Network
from common.models.specs import InputShape, MemberSpec
from common.presets import resolve
from common.progress import Progress
from common.saving.state import Saved
from common.training.callbacks import Monitor
from common.training.monitoring import history_table
from common.training.strategy import require_same_on_workers
from rmdl_aug.presets import PAIR_PRESETS, PairConfig


class PairAugmenter(ImageAugmenter):
    """A small network blends two images of one class, pixel by pixel.

    It is trained with a classifier, to make blends that the classifier reads correctly. By default
    that is a small CNN, and a penalty keeps both images in the blend, since copying the clearer one
    would be easiest. Given to an ensemble with the paper's preset, it trains with each member
    instead. The fitted augmenter, and a saved one, holds the training images.

    Parameters
    ----------
    preset : {"paper", "default"} or PairConfig, optional
    iterations : int, optional
        600 by default.
    n_samples, random_state
        As for `DCGANAugmenter`.

    Attributes
    ----------
    mixer_ : Network
        `to_keras()` gives the Keras model.
    history_ : DataFrame
        The loss, every 100 steps.
    """

    parameter_constraints: ClassVar[Constraints] = {"iterations": require_count}
    presets = PAIR_PRESETS
    state_version = 2

    images_: Saved[np.ndarray]
    mixer_: Saved[Network]
    checks_: Saved[list[dict[str, float]]]

    def __init__(
        self,
        *,
        preset: str | PairConfig | None = None,
        iterations: int | None = None,
        n_samples: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.preset = preset
        self.iterations = iterations
        self.n_samples = n_samples
        self.random_state = random_state

    @property
    def config(self) -> PairConfig:
        """The preset with the options applied."""
        return resolve(PAIR_PRESETS, self.get_params())

    @property
    def history_(self) -> pd.DataFrame:
        return history_table({"pair mixer": self.checks_})

    @classmethod
    def from_state(cls, options: dict[str, Any], state: dict[str, Any], version: int) -> Self:
        if version == 1 and state:
            state = state | {"checks": [{"loss": loss} for loss in state["losses"]]}
        return super().from_state(options, state, version)

    def _fit(self, images: np.ndarray, y: np.ndarray, progress: Progress) -> None:
        from common.training.one_large.loop import Loop
        from rmdl_aug.ensemble.learner import ClassObjective, Learner

        config, classes = self.config, len(self.class_counts_)
        self.images_ = images[np.argsort(y, kind="stable")]
        small_cnn = MemberSpec(
            family="cnn",
            widths=(16, 32),
            activation="relu",
            dropout=0,
            input_dropout=0,
            optimizer="adam",
            learning_rate=config.learning_rate,
            weight_decay=0,
            refined=True,
            seed=int(self.rng_.integers(2**30)),
        )
        shape = InputShape("image", images.shape[1:], classes)
        learner = Learner(small_cnn, shape, ClassObjective(np.ones(classes)), pairs=config)
        size = learner.update.replicas * max(config.batch_size // learner.update.replicas, 2)

        def step(_: int) -> Any:
            batch = self.rng_.integers(len(y), size=size)
            others = partners(batch, np.arange(len(y)), y, self.rng_)
            return learner.update(images[batch], y[batch], images[others])

        require_same_on_workers(images, y, self.rng_.bit_generator.state)
        loop = Loop(
            [learner.mixer],
            lambda done: progress("Training the pair mixer", done, config.iterations),
        )
        networks = {"mixer": learner.mixer, "classifier": learner.model}
        with Monitor("pair mixer", config.iterations, lambda: networks) as monitor:
            loop.run(step, config.iterations, monitor)
        self.mixer_, self.checks_ = Network.of(learner.mixer), loop.history

    def _sample(self, y: np.ndarray) -> np.ndarray:
        pairs = self._pairs(y)
        return blend(pairs, self.mixer_(pairs))

    def _pairs(self, y: np.ndarray) -> np.ndarray:
        """Two different images of each class, stacked along their channels."""
        starts = np.r_[0, np.cumsum(self.class_counts_)][y]
        both = _two_different(self.class_counts_[y], self.rng_)
        return np.concatenate([self.images_[starts + own] for own in both], axis=-1)


def _two_different(counts: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Two numbers below each count; the same one twice only where the count is 1."""
    first = rng.integers(counts)
    return first, (first + rng.integers(1, np.maximum(counts, 2))) % counts


def partners(
    positions: np.ndarray, pool: np.ndarray, y: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For each position, another of its class from `pool`; itself if there is no other."""
    pool = pool[np.argsort(y[pool], kind="stable")]
    starts, ends = (np.searchsorted(y[pool], y[positions], side) for side in ("left", "right"))
    first, second = _two_different(ends - starts, rng)
    return pool[starts + np.where(pool[starts + first] == positions, second, first)]


def blend(stacked: Any, shares: Any) -> Any:
    """Two images stacked along their channels, mixed by the first one's share of each pixel."""
    channels = stacked.shape[-1] // 2
    return shares * stacked[..., :channels] + (1 - shares) * stacked[..., channels:]
