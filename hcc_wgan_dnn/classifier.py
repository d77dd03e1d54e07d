"""The paper's whole method as one scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from common.augmenters.sampling import share_out
from common.base import BOOLEAN, Classifier, Constraints, checks_samples
from common.data.dataset import Dataset
from common.data.input_spec import Modality
from common.errors import require_count
from common.features.relative_intensities import RelativeIntensities
from common.files import PathLike
from common.models.trained_mlp import TrainedMLP
from common.presets import resolve
from common.progress import Progress, silent
from common.saving.state import Saved
from common.training.callbacks import Callbacks, use_callbacks
from common.training.many_small.settings import MLPJob
from common.training.monitoring import history_table
from hcc_wgan_dnn.filtered_wgan import FilteredWGAN
from hcc_wgan_dnn.presets import PRESETS, Config

_CHECK_ROWS = 1024


class WGANDNNClassifier(Classifier):
    """A network of three 32-unit layers, trained on the rows of a `FilteredWGAN`.

    Parameters
    ----------
    preset : {"paper", "default"} or Config, optional
        The paper trains on 4,000 synthetic rows a class and no real ones. The default adds the
        real rows, and stops both the generators and the network by itself.
    iterations, critic_updates : int, optional
        Of the generators.
    rows_per_class : int, optional
        Synthetic rows to train the network on.
    network_iterations : int, optional
        Giving it turns the network's stopping rule off.
    intensities : bool, optional
        Whether the columns are peak intensities; see `RelativeIntensities`.
    checkpoint_dir : path, optional
        With a fixed `random_state`, an interrupted fit goes on from here.
    random_state : int, optional

    Attributes
    ----------
    augmenter_ : FilteredWGAN
    network_ : TrainedMLP
        Its `to_keras()` gives the Keras model.
    history_ : DataFrame
        The losses of the GANs and of the network, at each check.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = WGANDNNClassifier(random_state=0).fit(X[::5], y[::5])
    >>> model.score(X, y) > 0.9
    True
    """

    presets = PRESETS
    modalities = (Modality.TABLE,)
    parameter_constraints: ClassVar[Constraints] = {
        "intensities": BOOLEAN,
        "rows_per_class": require_count,
        "network_iterations": require_count,
    }

    intensities_: Saved[RelativeIntensities]
    augmenter_: Saved[FilteredWGAN]
    network_: Saved[TrainedMLP]

    def __init__(
        self,
        *,
        preset: str | Config | None = None,
        iterations: int | None = None,
        critic_updates: int | None = None,
        rows_per_class: int | None = None,
        network_iterations: int | None = None,
        intensities: bool | None = None,
        checkpoint_dir: PathLike | None = None,
        random_state: Any = None,
    ) -> None:
        self.preset = preset
        self.iterations = iterations
        self.critic_updates = critic_updates
        self.rows_per_class = rows_per_class
        self.network_iterations = network_iterations
        self.intensities = intensities
        self.checkpoint_dir = checkpoint_dir
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any = None, *, progress: Progress = silent, callbacks: Callbacks = None
    ) -> Self:
        """Train the generators and then the network. Keras's `callbacks` watch both."""
        with use_callbacks(callbacks):
            self.fit_many([self], [(X, y)], progress=progress)
        return self

    @property
    def history_(self) -> pd.DataFrame:
        """The GANs' checks, and then the network's, whose `score` is its loss on fresh rows."""
        network = history_table({"classifier": self.network_.history})
        return pd.concat([self.augmenter_.history_, network], ignore_index=True)

    @classmethod
    def fit_many(
        cls,
        models: Sequence[Self],
        tables: Sequence[tuple[Any, Any]],
        *,
        progress: Progress = silent,
    ) -> None:
        """Fit each model on its own table; all generators, then all networks, side by side."""
        prepared = [model._prepare(*table) for model, table in zip(models, tables, strict=True)]
        augmenters = [model.augmenter_ for model in models]
        FilteredWGAN.fit_many(augmenters, [(own, None) for own in prepared], progress=progress)
        from common.training.many_small.mlp import train_mlps

        jobs = [model._network_job(own) for model, own in zip(models, prepared, strict=True)]
        networks = train_mlps(jobs, progress=progress, checkpoint_dir=models[0].checkpoint_dir)
        for model, network in zip(models, networks, strict=True):
            model.network_, categories = network, model.augmenter_.encoder_.categories_
            model.input_spec_ = replace(model.intensities_.input_spec_, categories=categories)

    @checks_samples
    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.network_.probabilities(self.encode(X))

    def to_keras(self) -> Any:
        """One Keras model from raw rows to `predict_proba`, the scaling of peaks included."""
        check_is_fitted(self)
        from common.backend import keras
        from common.export.predictors import features, outputs, raw_input_model

        def probabilities(columns: Any) -> Any:
            rows = features(self.augmenter_.encoder_, features(self.intensities_, columns))
            return keras.ops.softmax(outputs(self.network_, rows))

        return raw_input_model(self.input_spec_, probabilities)

    def encode(self, X: Any) -> np.ndarray:
        """Rows as the network sees them."""
        return self.augmenter_.encoder_.transform(self.intensities_.transform(X))

    def config(self) -> Config:
        """The settings that `fit` uses: the preset, with the options that were given."""
        config = resolve(PRESETS, self.get_params())
        if self.iterations is not None:
            config = config.changed(wgan={"patience": None})
        if self.network_iterations is None:
            return config
        return config.changed(network={"patience": None})

    def _scaled_peaks(self, dataset: Dataset) -> list[Any]:
        return [] if self.intensities is False else dataset.spec.peaks

    def _prepare(self, X: Any, y: Any) -> Dataset:
        dataset, config = self._start_fit(X, y, link=False, peaks=self.intensities), self.config()
        self.intensities_ = RelativeIntensities(
            intensities=self.intensities,
            min_present=config.min_present,
            by_class=config.by_class,
            log=config.log,
        ).fit(dataset)
        self.augmenter_ = FilteredWGAN(
            preset=self.preset.wgan if isinstance(self.preset, Config) else self.preset,
            iterations=self.iterations,
            critic_updates=self.critic_updates,
            checkpoint_dir=self.checkpoint_dir,
            random_state=int(np.random.default_rng(self.random_state).integers(2**63)),
        )
        return dataset.with_columns(self.intensities_.transform(dataset.X))

    def _network_job(self, dataset: Dataset) -> MLPJob:
        config, augmenter = self.config(), self.augmenter_
        shares = np.ones(len(self.classes_)) if config.balanced else augmenter.class_counts_
        check = None
        if config.network.patience is not None:
            # Real rows are too few to spare, so fresh synthetic ones say when to stop.
            check = augmenter.sample_encoded(share_out(_CHECK_ROWS, shares))
        rows, codes = augmenter.sample_encoded(
            share_out(config.rows_per_class * len(shares), shares)
        )
        if config.real_rows:
            rows = np.concatenate([augmenter.encoder_.transform(dataset.X), rows])
            codes = np.concatenate([dataset.y, codes])
        width, seed = augmenter.encoder_.network_width(), int(augmenter.rng_.integers(2**63))
        return MLPJob(
            rows.astype(np.float32), codes, len(shares), width, config.network, seed, check
        )
