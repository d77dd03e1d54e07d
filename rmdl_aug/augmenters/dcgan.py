"""The paper's first image augmenter."""

from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import log_softmax
from sklearn.utils.validation import check_is_fitted

from common.augmenters.image import ImageAugmenter
from common.base import Constraints, one_of
from common.errors import require_count, require_positive
from common.files import PathLike
from common.io.output.image_writer import save_sheet, sheet_image
from common.models.network import Network
from common.models.specs import DCGANShape
from common.presets import resolve
from common.progress import Progress
from common.saving.state import Saved
from common.training.callbacks import Monitor
from common.training.checkpoints import Checkpoint, described
from common.training.monitoring import history_table
from common.training.strategy import require_same_on_workers
from rmdl_aug.augmenters.dcgan_latents import Latents
from rmdl_aug.presets import DCGAN_PRESETS, DCGAN_RATES, DCGANConfig

_SHEET_COLUMNS = 16
_MOST_SHEET_ROWS = 30


class DCGANAugmenter(ImageAugmenter):
    """A class-conditioned DCGAN with a discriminator of k + 1 classes.

    Parameters
    ----------
    preset : {"paper", "default"} or DCGANConfig, optional
    iterations : int, optional
        By default, fewer on a CPU than on a GPU.
    width : float, optional
        The share of the paper's channels. By default, less on a CPU than on a GPU.
    optimizer : {"adam", "adagrad", "adadelta"}, optional
        The paper uses the last two.
    sheet_dir : path, optional
        Sample sheets are written here during training.
    checkpoint_dir : path, optional
        With a fixed `random_state`, an interrupted fit goes on from here.
    n_samples : int, optional
        Images to add, in the real class proportions; by default as many again.
    random_state : int, optional

    Attributes
    ----------
    generator_, discriminator_ : Network
        `to_keras()` gives the Keras model.
    history_ : DataFrame
        Both losses, every 100 steps.
    """

    parameter_constraints: ClassVar[Constraints] = {
        "iterations": require_count,
        "width": require_positive,
        "optimizer": one_of(*DCGAN_RATES),
    }
    presets = DCGAN_PRESETS
    state_version = 2

    generator_: Saved[Network]
    discriminator_: Saved[Network]
    latents_: Saved[Latents]
    vets_: Saved[bool]
    checks_: Saved[list[dict[str, float]]]

    def __init__(
        self,
        *,
        preset: str | DCGANConfig | None = None,
        iterations: int | None = None,
        width: float | None = None,
        optimizer: str | None = None,
        sheet_dir: PathLike | None = None,
        checkpoint_dir: PathLike | None = None,
        n_samples: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.preset = preset
        self.iterations = iterations
        self.width = width
        self.optimizer = optimizer
        self.sheet_dir = sheet_dir
        self.checkpoint_dir = checkpoint_dir
        self.n_samples = n_samples
        self.random_state = random_state

    @property
    def history_(self) -> pd.DataFrame:
        return history_table({"DCGAN": self.checks_})

    @classmethod
    def from_state(cls, options: dict[str, Any], state: dict[str, Any], version: int) -> Self:
        if version == 1 and state:
            state = state | {"checks": state["history"]}
        return super().from_state(options, state, version)

    def to_keras(self) -> Any:
        """One Keras model from `[noise, class]` to pixels on the scale of the training ones.

        The noise is standard normal, and a class is its position in `classes_`.
        """
        check_is_fitted(self)
        from common.export.generators import generator_model
        from common.export.predictors import outputs

        def generate(noise: Any, codes: Any) -> Any:
            images = outputs(self.generator_, self.latents_.from_noise(noise, codes))
            return (images + 1) * (self.span_ / 2) + self.low_

        return generator_model(self.latents_.size + 1, generate)

    def _fit(self, images: np.ndarray, y: np.ndarray, progress: Progress) -> None:
        config = resolve(DCGAN_PRESETS, self.get_params())

        from common.training.strategy import is_chief, on_gpu
        from rmdl_aug.augmenters.dcgan_training import DCGANTraining

        small = max(images.shape[1:3]) <= 16
        width = config.width or (1.0 if on_gpu() else 0.5 if small else 0.25)
        # About 40 passes over the images on a CPU, and 600 on a GPU.
        passes = (600 if on_gpu() else 40) * len(images) / config.batch_size
        iterations = config.iterations or int(np.clip(passes, 2000, 50_000 if on_gpu() else 8000))
        shape = DCGANShape(
            images.shape[1:],
            len(self.class_counts_),
            width,
            config.kernel,
            config.latent_size,
        )
        self.vets_, seed = config.vets, int(self.rng_.integers(2**30))
        training = DCGANTraining(shape, config, images, y, seed)
        self.latents_ = training.latents
        identity = images, y, described(shape, config, iterations, seed)
        require_same_on_workers(*identity)
        own_code = config.build_generator or config.build_discriminator or config.loss
        traced = own_code and training.update.fingerprint()
        checkpoint = Checkpoint(self.checkpoint_dir, (identity, traced), writes=is_chief())
        loop = training.loop(
            lambda done: progress("Training the DCGAN", done, iterations), checkpoint
        )

        def sheet_rows() -> list[np.ndarray]:
            """From the same noise each time, with a row for each class."""
            rows = np.arange(min(shape.classes, _MOST_SHEET_ROWS))
            points = self.latents_.draw(rows.repeat(_SHEET_COLUMNS), np.random.default_rng(seed))
            generator = Network.of(training.generator, loop.kept_weights()).to_keras()
            return np.split(np.asarray(generator(points)), len(rows))

        def write_sheet() -> None:
            if self.sheet_dir and is_chief():
                save_sheet(sheet_rows(), Path(self.sheet_dir, f"step_{loop.steps:06}.png"))

        def show_sheet() -> None:
            monitor.images("samples", lambda: np.asarray(sheet_image(sheet_rows())), loop.steps)

        networks = {"generator": training.generator, "discriminator": training.discriminator}
        loop.on_checkpoint = write_sheet
        with Monitor("DCGAN", iterations, lambda: networks) as monitor:
            loop.run(training.step, iterations, monitor, show_sheet)
        self.generator_ = Network.of(training.generator, loop.kept_weights())
        self.discriminator_, self.checks_ = Network.of(training.discriminator), loop.history

    def _sample(self, y: np.ndarray) -> np.ndarray:
        if not self.vets_:
            return self._generated(y, self.rng_)
        twice = np.tile(y, 2)
        images = self._generated(twice, self.rng_)
        # Only the class is judged: choosing for realism would narrow the images further.
        sure = log_softmax(self.discriminator_(images)[:, :-1], axis=1)[
            np.arange(len(twice)), twice
        ]
        first, second = np.split(np.minimum(sure, np.log(0.5)), 2)
        return images[np.arange(len(y)) + len(y) * (second > first)]

    def _generated(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.generator_(self.latents_.draw(y, rng))
