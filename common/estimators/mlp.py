"""Paper 2's network, with no generator in front of it."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd

from common.estimators.base import FeatureClassifier
from common.models.trained_mlp import TrainedMLP
from common.progress import Progress, silent
from common.saving.state import Saved
from common.training.callbacks import Callbacks, use_callbacks
from common.training.many_small.settings import MLPJob, MLPSchedule
from common.training.monitoring import history_table

_SHARED_LENGTH = 1024


class NetworkClassifier(FeatureClassifier):
    """Three layers of 32 units, on encoded rows."""

    network_: Saved[TrainedMLP]

    def __init__(self, *, iterations: int = 3000, random_state: int = 0) -> None:
        self.iterations = iterations
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, *, callbacks: Callbacks = None) -> Self:
        with use_callbacks(callbacks):
            self.fit_many([self], [(X, y)])
        return self

    @property
    def history_(self) -> pd.DataFrame:
        return history_table({"classifier": self.network_.history})

    @classmethod
    def fit_many(
        cls,
        models: Sequence[Self],
        tables: Sequence[tuple[np.ndarray, np.ndarray]],
        *,
        progress: Progress = silent,
    ) -> None:
        from common.training.many_small.mlp import train_mlps

        # One width and one length, by repeating rows, so that all share a compiled program.
        tables = [model._start_fit(*table) for model, table in zip(models, tables, strict=True)]
        width, jobs = max(rows.shape[1] for rows, _ in tables), []
        for model, (rows, y) in zip(models, tables, strict=True):
            repeated = np.tile(np.arange(len(rows)), max(_SHARED_LENGTH // len(rows), 1))
            schedule = MLPSchedule(
                model.iterations, rate=3e-3, batch_size=32, weight_decay=2.0, averaging=0.98
            )
            training_set = rows.astype(np.float32)[repeated], y[repeated]
            jobs.append(
                MLPJob(*training_set, len(model.classes_), width, schedule, model.random_state)
            )
        for model, network in zip(models, train_mlps(jobs, progress=progress), strict=True):
            model.network_ = network

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        features = self._features(X)  # First, since it refuses a model that is not fitted.
        return self.network_.probabilities(features)
