"""What augmenters with one WGAN per class share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from common.augmenters.base import Encoded
from common.augmenters.sampling import balanced_normal
from common.augmenters.table import TableAugmenter
from common.base import Constraints
from common.errors import require_count, require_positive
from common.files import PathLike
from common.models.specs import WGANShape
from common.models.trained_wgan import TrainedWGAN
from common.presets import resolve
from common.progress import Progress
from common.saving.state import Saved
from common.training.many_small.settings import WGANJob, WGANSettings
from common.training.monitoring import history_table

DIFFUSED_ROWS = 512
"""How many diffused rows stand for a small class in front of the critic."""

_POOR_MISMATCH = 0.15


class WGANAugmenter(TableAugmenter):
    """Subclasses describe one job per class; all jobs of all tables are trained together."""

    parameter_constraints: ClassVar[Constraints] = {
        "iterations": require_count,
        "critic_updates": require_count,
        "learning_rate": require_positive,
    }

    gans_: Saved[list[TrainedWGAN]]

    def __init__(
        self,
        *,
        preset: str | WGANSettings | None = None,
        iterations: int | None = None,
        critic_updates: int | None = None,
        learning_rate: float | None = None,
        checkpoint_dir: PathLike | None = None,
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
        self.iterations = iterations
        self.critic_updates = critic_updates
        self.learning_rate = learning_rate
        self.checkpoint_dir = checkpoint_dir

    @property
    def history_(self) -> pd.DataFrame:
        """At each check of each class's GAN: its losses, and as `score` its mismatch."""
        names = map(self._gan_name, range(len(self.gans_)))
        return history_table(
            {name: gan.history for name, gan in zip(names, self.gans_, strict=True)}
        )

    def config(self) -> Any:
        """The settings that `fit` uses: the preset, with the options that were given."""
        config = resolve(self.presets, self.get_params())
        return config if self.iterations is None else config.changed(patience=None)

    def quality_warnings(self) -> list[str]:
        """A sentence for each class whose generator is far from the rows that it should match."""
        check_is_fitted(self)
        return [
            f"The generator for class {name!r} does not match its rows after {gan.iterations}"
            f" iterations (mismatch {gan.mismatch:.2f}; a good one is under {_POOR_MISMATCH})."
            for name, gan in zip(self.classes_.tolist(), self.gans_, strict=True)
            if gan.mismatch > _POOR_MISMATCH
        ]

    def to_keras(self) -> Any:
        """One Keras model from `[noise, class]` to rows in the table's own units.

        The noise is standard normal, and a class is its position in `classes_`.
        """
        check_is_fitted(self)
        from common.export.generators import table_generator

        return table_generator(self.gans_, self._placed, self.encoder_)

    @abstractmethod
    def _gan_jobs(self, rows: np.ndarray, y: np.ndarray) -> list[WGANJob]:
        """Learn what surrounds the GANs, and describe one for each class."""

    def _fit(self, rows: np.ndarray, y: np.ndarray, progress: Progress) -> None:
        self._fit_all([self], [(rows, y)], progress)

    @classmethod
    def _fit_all(
        cls, augmenters: Sequence[Self], tables: Sequence[Encoded], progress: Progress
    ) -> None:
        jobs = [
            job
            for augmenter, table in zip(augmenters, tables, strict=True)
            for job in augmenter._gan_jobs(*table)
        ]
        # Only now, so that bad input is reported without waiting for TensorFlow.
        from common.training.many_small.wgan import train_wgans

        folder = augmenters[0].checkpoint_dir
        gans = iter(train_wgans(jobs, progress=progress, checkpoint_dir=folder))
        for augmenter in augmenters:
            augmenter.gans_ = [next(gans) for _ in augmenter.classes_]

    def _sample(self, code: int, count: int) -> np.ndarray:
        return self._placed(self._generate(code, count), code)

    def _placed(self, generated: Any, code: int) -> Any:
        """A generator's output as standardised rows, in NumPy or in Keras."""
        return generated

    def _generate(self, code: int, count: int) -> np.ndarray:
        gan = self.gans_[code]
        return gan.generate(balanced_normal(count, gan.shape.noise_width, self.rng_))

    def _jobs(
        self,
        shape: WGANShape,
        targets: Sequence[np.ndarray],
        bounds: Sequence[np.ndarray] | None = None,
    ) -> list[WGANJob]:
        """One for each class's target rows."""
        config = self.config()
        return [
            WGANJob(
                rows,
                shape,
                config.schedule,
                seed=int(self.rng_.integers(2**63)),
                bounds=bounds[code] if bounds else None,
                parts=config,
                name=self._gan_name(code),
            )
            for code, rows in enumerate(targets)
        ]

    def _gan_name(self, code: int) -> str:
        return f"class {self.classes_[code]}"
