"""What all our estimators share: checked options, a record of their input, and saving."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from inspect import signature
from numbers import Real
from typing import Any, ClassVar, cast

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from common.data.dataset import Dataset, as_dataset
from common.data.decisions import Decision
from common.data.extent.tried import TriedRange
from common.data.input_spec import InputSpec, Modality
from common.data.inspection import (
    Checking,
    Extent,
    Inspection,
    UnusualSamplesWarning,
    checking,
    fit_extent,
    inspect_samples,
    unchecked,
)
from common.data.task import Task
from common.errors import InputError, require_choice
from common.models.error_size import ErrorSize
from common.models.power_scale import PowerScale
from common.presets import require_preset
from common.progress import Progress, silent
from common.saving.state import Saveable, Saved, saved_types

Constraints = dict[str, Callable[[str, Any], None]]
"""For each option, a function of its name and value that raises if the value is unusable."""


def one_of(*choices: object) -> Callable[[str, Any], None]:
    return partial(require_choice, choices=choices)


BOOLEAN = one_of(True, False)
PRESET = one_of("paper", "default")


class Estimator(Saveable, BaseEstimator):
    """Constructors only store; `_start_fit` checks the options and the data."""

    parameter_constraints: ClassVar[Constraints] = {}
    """Added to those of the base classes. An option that defaults to None may always be None."""
    modalities: ClassVar[tuple[Modality, ...]] = tuple(Modality)
    task: str | None = None
    """What its labels must be; None to infer that."""

    input_spec_: Saved[InputSpec]
    decisions_: Saved[list[Decision]] = []  # noqa: RUF012 - Replaced at fit, and never changed.

    @property
    def n_features_in_(self) -> int:
        if self.input_spec_.modality != Modality.TABLE:
            raise AttributeError("only a model of tables has n_features_in_")
        return len(self.input_spec_.roles)

    @property
    def feature_names_in_(self) -> np.ndarray:
        names = list(self.input_spec_.roles)
        if not names or not all(isinstance(name, str) for name in names):
            raise AttributeError("the model was fitted without column names")
        return np.array(names, dtype=object)

    def _start_fit(self, X: Any, y: Any, **options: Any) -> Dataset:
        """Forget any earlier fit, so that an interrupted one cannot leave a mixture of the two."""
        for name in self.get_state():
            delattr(self, f"{name}_")
        if self.presets:
            require_preset(self.get_params(deep=False)["preset"], self.presets)
        parameters = signature(type(self)).parameters
        for cls in type(self).__mro__:
            for name, check in vars(cls).get("parameter_constraints", {}).items():
                if name in parameters and getattr(self, name) is not parameters[name].default:
                    check(name, getattr(self, name))
        only_tables = self.modalities == (Modality.TABLE,)
        modality = Modality.TABLE if only_tables else None
        options.setdefault("task", self.task)
        dataset = as_dataset(X, y, modality=modality, **options)
        if dataset.modality not in self.modalities:
            raise InputError(
                f"{type(self).__name__} takes {self.modalities[0]}s, not {dataset.modality}s"
            )
        self.input_spec_, self.decisions_ = dataset.spec, dataset.decisions
        return dataset

    def __sklearn_is_fitted__(self) -> bool:
        return all(hasattr(self, name) for name in saved_types(type(self)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class Predictor(Estimator):
    """Remembers what its training samples were like, for methods under `checks_samples`."""

    extent_: Saved[Extent | None] = None

    def inspect(self, X: Any) -> Inspection:
        """Which new samples are unlike the training ones, as `.reasons`, and what is converted."""
        check_is_fitted(self)
        insist = checking.get() == Checking.INSISTING
        return inspect_samples(X, self.input_spec_, self.extent_, insist=insist)

    def _start_fit(self, X: Any, y: Any, **options: Any) -> Dataset:
        dataset = super()._start_fit(X, y, **options)
        self._remember_extent(dataset)
        return dataset

    def _remember_extent(self, dataset: Dataset) -> None:
        if checking.get() != Checking.OFF:
            self.extent_ = fit_extent(dataset.X, dataset.spec, self._scaled_peaks(dataset))

    def _scaled_peaks(self, dataset: Dataset) -> list[Any]:
        """The columns that the model takes relative to their total."""
        return dataset.spec.peaks


def checks_samples[Method: Callable[..., Any]](predict: Method) -> Method:
    """Convert `X` as `inspect` does, warn of unusual samples, and refuse a far-off table."""

    @wraps(predict)
    def checked(self: Predictor, X: Any, *arguments: Any, **options: Any) -> Any:
        if checking.get() == Checking.OFF:
            return predict(self, X, *arguments, **options)
        inspection = self.inspect(X)
        if checking.get() == Checking.STRICT:
            inspection.require_near()
        notes = list(map(str, inspection.decisions))
        if unusual := np.flatnonzero(inspection.reasons).tolist():
            notes.append(
                f"{len(unusual)} of {len(inspection.reasons)} samples are unlike the training"
                f" samples, such as the one at position {unusual[0]}:"
                f" {inspection.reasons[unusual[0]]}. `model.inspect(X).reasons` gives them all."
            )
        for note in notes:
            warnings.warn(note, UnusualSamplesWarning, stacklevel=2)
        with unchecked():  # Or each member of an ensemble would do it all again.
            return predict(self, inspection.samples, *arguments, **options)

    return cast(Method, checked)


class Classifier(ClassifierMixin, Predictor):
    """Subclasses implement `fit` and `predict_proba`."""

    task = Task.CLASSIFICATION

    classes_: Saved[np.ndarray]

    def _start_fit(self, X: Any, y: Any, **options: Any) -> Dataset:
        dataset = super()._start_fit(X, _flattened(y), **options)
        self.classes_ = dataset.classes
        return dataset

    def predict(self, X: Any) -> np.ndarray:
        """Each sample's class."""
        return self.calls(self.predict_proba(X))

    def calls(self, probabilities: np.ndarray) -> np.ndarray:
        """The class that `predict` gives for each row of probabilities: the likeliest."""
        return self.classes_[probabilities.argmax(axis=1)]


class Regressor(RegressorMixin, Predictor):
    """Subclasses implement `fit` and `_forecast`."""

    task = Task.REGRESSION

    target_name_: Saved[Any]
    scale_: Saved[PowerScale]
    """The scale on which the target is modelled."""
    error_size_: Saved[ErrorSize]
    tried_: Saved[TriedRange | None] = None

    def inspect(self, X: Any) -> Inspection:
        """As for any predictor, with rows also marked where they lie outside what was tried."""
        found = super().inspect(X)
        if self.tried_ is None:
            return found
        both = zip(self.tried_.reasons(found.samples, self.input_spec_), found.reasons, strict=True)
        return replace(found, reasons=[first or second for first, second in both])

    def predict(self, X: Any) -> np.ndarray:
        """In the target's own units."""
        return self.predict_with_interval(X)[:, 0]

    def predict_interval(self, X: Any, level: float = 0.9) -> np.ndarray:
        """A lower and an upper bound for each sample, which hold `level` of new measurements."""
        return self.predict_with_interval(X, level)[:, 1:]

    @checks_samples
    def predict_with_interval(
        self, X: Any, level: float = 0.9, *, progress: Progress = silent
    ) -> np.ndarray:
        """Three columns: `predict`, and then `predict_interval`."""
        check_is_fitted(self)
        if not (isinstance(level, Real) and 0 < level < 1):
            raise InputError(f"level must lie between 0 and 1, such as 0.9, not {level!r}")
        return self.scale_.undo(self.error_size_.around(*self._forecast(X, progress), level))

    def _start_fit(self, X: Any, y: Any, **options: Any) -> Dataset:
        dataset = super()._start_fit(X, _flattened(y), **options)
        self.target_name_ = dataset.target.name
        if dataset.modality == Modality.TABLE:
            self.tried_ = TriedRange.fit(dataset.X, dataset.spec)
        return dataset

    def _forecast(self, X: Any, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        """On `scale_`: each sample's value, and the deviation that the model expects of it."""
        raise NotImplementedError


def _flattened(y: Any) -> Any:
    return column_or_1d(y, warn=True) if getattr(y, "shape", ())[1:] == (1,) else y
