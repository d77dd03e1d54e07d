"""`AutoRegressor`: the best regressor that we have measured, with no settings to choose."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from common.augmenters.near_and_far import near_and_far
from common.augmenters.pooled_covariance import PooledCovariance
from common.base import Regressor
from common.blas import one_blas_thread
from common.data.dataset import Dataset
from common.data.input_spec import Modality
from common.estimators.member_shares import member_shares
from common.evaluation.held_out import HeldOut
from common.evaluation.splits import repeated_folds
from common.features.base import Featurizer
from common.features.defaults import default_featurizer
from common.features.pretrained.choice import embedder_for, with_shots_linked
from common.models.column_shape import ColumnShape
from common.models.error_size import ErrorSize
from common.models.trained_mlp import TrainedMLP
from common.progress import Progress, silent, tracked
from common.saving.state import Saved
from cross_paper.auto.base import Documented
from cross_paper.auto.distillation import distil, virtual_count
from cross_paper.auto.numeric_members import MEMBERS, PRIOR_SHARES, NumericMembers

# On few rows, a model that lacks a fifth of them is much worse than the final one.
_FOLDS, _FOLDS_OF_FEW_ROWS, _FEW_ROWS = 5, 10, 100
# Few trees are enough to tell how far to trust them.
_TREES, _TREES_IN_FOLDS = 50, 12
# The Gaussian process's own deviations are nearly right, and count as this many held-out errors.
_TRUST_IN_THE_PROCESS = 5.0
# A number must be copied more closely than a class.
_FEWEST_VIRTUAL_ROWS = 6000


class AutoRegressor(Regressor, Documented):
    """A regressor with prediction intervals, for a small table or a few texts or images.

    On a table, a Gaussian process, extra trees and a lasso are pooled by their held-out errors, on
    a power scale of the target that is chosen from the data. One small network is then taught their
    joint answer on virtual rows, and only that network is kept. Texts and images go to an
    `RMDLRegressor`.

    Parameters
    ----------
    encoder : str or path, optional
        For texts and images, as for `RMDLClassifier`.
    random_state : int, optional

    Attributes
    ----------
    estimate_ : (float, float, float)
        The RMSE to expect on new samples, and its 95% interval.
    settings_ : dict
        How it was made, with each member's share and the power of the target's scale.
    decisions_ : list of Decision
        Every guess about the data.
    versions_ : dict
        Of Python and the libraries.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = AutoRegressor(random_state=0).fit(X[:30], y[:30])
    >>> low, high = model.predict_interval(X[30:]).T
    >>> bool(np.mean((low <= y[30:]) & (y[30:] <= high)) > 0.7)
    True
    """

    featurizer_: Saved[Featurizer | None] = None
    column_shape_: Saved[ColumnShape | None] = None
    network_: Saved[TrainedMLP | None] = None
    """Its outputs are the value on `scale_`, and the logarithm of the deviation to expect."""
    ensemble_: Saved[Any] = None

    def __init__(self, *, encoder: Any = None, random_state: Any = None) -> None:
        self.encoder = encoder
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any = None, *, groups: Any = None, progress: Progress = silent
    ) -> Self:
        """Fit on samples and their numbers, or on a `Dataset`.

        Parameters
        ----------
        groups : array-like or str, optional
            A value for each sample, such as its batch, or the name of a column.
        """
        self.fit_held_out(X, y, groups=groups, progress=progress)
        return self

    def fit_held_out(
        self, X: Any, y: Any = None, *, groups: Any = None, progress: Progress = silent
    ) -> HeldOut:
        """As `fit`, and return the held-out predictions, which the model itself does not keep."""
        dataset = self._start_fit(X, y, groups=groups, real_only=True)
        rng = np.random.default_rng(self.random_state)
        if dataset.modality == Modality.TABLE:
            with one_blas_thread():
                held_out, shares = self._fit_table(dataset, rng, progress)
        else:
            held_out, shares = self._fit_ensemble(dataset, rng, progress), {"rmdl": 1.0}
        rmse, low, high = held_out.score
        power = round(self.scale_.power, 3)
        self._record(
            (rmse, low, high), scoring="rmse", samples=len(dataset), members=shares, power=power
        )
        return replace(held_out, estimate=self.estimate_)

    def to_keras(self) -> Any:
        """One Keras model from raw samples to `predict`."""
        check_is_fitted(self)
        from cross_paper.keras_models import auto_regressor_model

        return auto_regressor_model(self)

    def _forecast(self, X: Any, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        samples = self.input_spec_.validate(X)
        if self.network_ and self.column_shape_ and self.featurizer_:
            outputs = self.network_.outputs(self.column_shape_(self.featurizer_.transform(samples)))
            return outputs[:, 0], np.exp(np.clip(outputs[:, 1], -20, 20))
        return self.ensemble_._forecast(samples, progress)

    def _fit_table(
        self, dataset: Dataset, rng: np.random.Generator, progress: Progress
    ) -> tuple[HeldOut, dict[str, float]]:
        count = len(dataset)
        (splits,) = repeated_folds(
            dataset, _FOLDS_OF_FEW_ROWS if count <= _FEW_ROWS else _FOLDS, 1, rng
        )
        answers, (values, deviations) = np.empty((count, len(MEMBERS))), np.empty((2, count))
        teachers = []
        for train, test in tracked(splits, "Weighing the members", progress):
            teachers.append(teacher := _Teacher.fit(dataset.subset(train), rng, _TREES_IN_FOLDS))
            answers[test], deviations[test] = teacher.answers(dataset.subset(test).X)
            values[test] = teacher.members.process.scale.apply(dataset.y[test])
        errors = answers - values[:, None]
        shares, shares_without = member_shares(errors, dataset.groups, PRIOR_SHARES, rng)
        pooled = (answers * shares_without).sum(axis=1)
        self.error_size_ = ErrorSize.fit(
            (pooled - values) / deviations, dataset.groups, _TRUST_IN_THE_PROCESS
        )
        self._learn_from(_Teacher.fit(dataset, rng, _TREES), shares, dataset, rng)

        forecasts, fold_models = self.error_size_.around(pooled, deviations, 0.9), []
        for (_, test), teacher in zip(splits, teachers, strict=True):
            forecasts[test] = teacher.members.process.scale.undo(forecasts[test])
            fold_models.append((test, partial(teacher.predict, shares=shares)))
        held_out = HeldOut(
            dataset,
            np.arange(count),
            forecasts[:, 0],
            scoring="rmse",
            bounds=forecasts[:, 1:],
            fold_models=fold_models,
            model="a weighted mean of a Gaussian process, extra trees and a lasso",
            design=f"{len(splits)}-fold cross-validation",
        )
        return held_out, dict(zip(MEMBERS, shares.round(3).tolist(), strict=True))

    def _learn_from(
        self, teacher: _Teacher, shares: np.ndarray, dataset: Dataset, rng: np.random.Generator
    ) -> None:
        process = teacher.members.process
        self.featurizer_, self.input_spec_ = teacher.featurizer, teacher.featurizer.input_spec_
        self.column_shape_, self.scale_ = process.column_shape, process.scale
        shaped = process.column_shape(teacher.featurizer.transform(dataset.X))
        covariance = PooledCovariance.fit(
            shaped, np.zeros(len(shaped), int), np.zeros(shaped.shape[1])
        )
        count = max(virtual_count(len(shaped)), _FEWEST_VIRTUAL_ROWS)
        virtual = near_and_far(shaped, covariance, count, rng)
        answers, deviations = teacher.members.answers(virtual)
        self.network_ = distil(virtual, np.c_[answers @ shares, np.log(deviations)], rng)

    def _fit_ensemble(
        self, dataset: Dataset, rng: np.random.Generator, progress: Progress
    ) -> HeldOut:
        from rmdl_aug import RMDLRegressor

        embedder = embedder_for(dataset, self.encoder, progress)[0]
        dataset = with_shots_linked(dataset, embedder, progress)
        ensemble = RMDLRegressor(encoder=self.encoder, random_state=int(rng.integers(2**31)))
        self.ensemble_ = ensemble.fit(dataset, progress=progress)
        self.input_spec_, self.decisions_ = ensemble.input_spec_, ensemble.decisions_
        self.scale_, self.error_size_ = ensemble.scale_, ensemble.error_size_
        tested, forecasts = ensemble.held_out_
        return HeldOut(
            dataset,
            tested,
            forecasts[:, 0],
            scoring="rmse",
            bounds=forecasts[:, 1:],
            features=ensemble.encoder_features(dataset.X),
            model=f"a weighted mean of {', '.join(ensemble.summary().query('vote > 0')['member'])}",
            design="a held-out validation part" if ensemble.networks_ else "cross-validation",
        )


@dataclass(frozen=True)
class _Teacher:
    """The members with their featurizer. It holds its training rows."""

    featurizer: Featurizer
    members: NumericMembers

    @classmethod
    def fit(cls, dataset: Dataset, rng: np.random.Generator, trees: int) -> Self:
        featurizer = default_featurizer(dataset).fit(dataset)
        return cls(
            featurizer, NumericMembers.fit(featurizer.transform(dataset.X), dataset.y, rng, trees)
        )

    def answers(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        return self.members.answers(self.members.process.column_shape(self.featurizer.transform(X)))

    def predict(self, X: Any, shares: np.ndarray) -> np.ndarray:
        return self.members.process.scale.undo(self.answers(X)[0] @ shares)
