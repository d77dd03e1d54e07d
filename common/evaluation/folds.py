"""One split's training samples, and everything that is learned from them alone."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from imblearn import FunctionSampler
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from common.augmenters.base import Augmenter
from common.augmenters.resampling import after_the_real, seeded_copy
from common.base import Estimator
from common.data.containers import joined
from common.data.dataset import Dataset
from common.data.input_spec import Modality
from common.data.target import ClassTarget, Target
from common.errors import InputError
from common.evaluation.adapters import is_portable, prepares_its_own_input
from common.evaluation.inspection.quick_model import relatedness, standardised
from common.evaluation.scorer import Scorer
from common.evaluation.workers import Job
from common.features.base import Featurizer
from common.features.column_encoder import ColumnEncoder
from common.features.peak_encoder import PeakEncoder
from common.progress import Progress, silent, tracked


@dataclass(frozen=True)
class TrainingSet:
    features: Any
    y: np.ndarray
    synthetic: tuple[Any, np.ndarray] | None = None
    """The synthetic samples in their own form, and their `y`; None if there are only features."""
    warnings: list[str] = field(default_factory=list)


@dataclass
class Fold:
    train: Dataset
    test_X: Any
    unfitted_featurizer: Featurizer
    seed: int
    training_sets: dict[str, TrainingSet] = field(default_factory=dict)
    """By augmenter. All models of a fold get the same synthetic samples."""

    @cached_property
    def featurizer(self) -> Any:
        return clone(self.unfitted_featurizer).fit(self.train)

    @cached_property
    def features(self) -> Any:
        return self.featurizer.transform(self.train.X)

    @cached_property
    def test_features(self) -> Any:
        return self.featurizer.transform(self.test_X)

    @cached_property
    def augmenter_input(self) -> Dataset:
        """Raw peaks differ mostly in their total, so they are augmented as the models see them."""
        is_peaks = isinstance(self.unfitted_featurizer, PeakEncoder)
        return self.featurizer.scaled(self.train) if is_peaks else self.train

    def as_samples(self, X: Any, y: np.ndarray) -> tuple[Any, np.ndarray]:
        """What an augmenter made of `augmenter_input`, in the form of the training samples."""
        return (X if self.augmenter_input is self.train else self.featurizer.unscaled(X)), y

    def by_relatedness(self) -> np.ndarray:
        """The positions of the features, from the most related to the label to the least."""
        outputs = standardised(Scorer(self.train.target).outputs(self.train.y))
        return np.argsort(-relatedness(outputs, self.features), kind="stable")

    def screened(self, count: int) -> Fold:
        """With only the `count` columns of a table that its training samples rank highest."""
        sources = self.featurizer.source_columns()
        names = list(dict.fromkeys(sources[at] for at in self.by_relatedness()))[:count]
        train, test_X = self.augmenter_input, self.test_X
        if train is not self.train and len(test_X):
            test_X = self.featurizer.intensities_.transform(test_X)
        return Fold(train.with_columns(train.X[names]), test_X[names], ColumnEncoder(), self.seed)

    def test_input(self, model: Any) -> Any:
        as_given = prepares_its_own_input(model) or not len(self.test_X)
        return self.test_X if as_given else self.test_features


def augmenting_job(
    name: str, augmenter: Any, folds: Sequence[Fold], progress: Progress
) -> Job[list[TrainingSet]]:
    if not is_portable(augmenter):
        return Job(partial(training_sets, name, augmenter, folds, progress), portable=False)
    # Copies, since the folds gain training sets while this waits to be sent.
    bare = [copy.copy(fold) for fold in folds]
    for fold in bare:
        fold.training_sets = {}
    return Job(partial(training_sets, name, augmenter, bare))


def training_sets(
    name: str, augmenter: Any, folds: Sequence[Fold], progress: Progress = silent
) -> list[TrainingSet]:
    """One for each fold."""
    copies = [seeded_copy(augmenter, fold.seed, fold.train.task) for fold in folds]
    task = f"Augmenting with {name}"
    if isinstance(augmenter, Augmenter):
        inputs = [(fold.augmenter_input, None) for fold in folds]
        augmenter.fit_many(copies, inputs, progress=lambda _, *steps: progress(task, *steps))
        made = [
            _with_synthetic(fold, fold.as_samples(*own.sample()), own.quality_warnings())
            for fold, own in zip(folds, copies, strict=True)
        ]
    else:
        cases = list(zip(folds, copies, strict=True))
        made = [_resampled(*case) for case in tracked(cases, task, progress)]
    if all(map(_unchanged, folds, made, strict=True)):
        raise InputError("it added no samples; were the classes already balanced?")
    return made


def scoring_job(
    model: Any, folds: Sequence[Fold], augmenter: str, keep: bool, progress: Progress
) -> Job[tuple[np.ndarray, list[Any]]]:
    """Gives the predictions for all folds' test samples, and the fitted models if they are kept."""
    tests, target = [fold.test_input(model) for fold in folds], folds[0].train.target
    if not is_portable(model):
        return Job(
            lambda: _tested(fitted_copies(model, folds, augmenter, progress), tests, target, keep),
            portable=False,
        )
    cases = [(fold.seed, _inputs(model, fold, fold.training_sets.get(augmenter))) for fold in folds]
    return Job(partial(_fitted_and_tested, model, cases, tests, target, keep))


def _fitted_and_tested(
    model: Any, cases: Sequence[tuple[int, Any]], tests: Sequence[Any], target: Target, keep: bool
) -> tuple[np.ndarray, list[Any]]:
    fitted = (seeded_copy(model, seed).fit(*inputs) for seed, inputs in cases)
    return _tested(fitted, tests, target, keep)


def _tested(
    models: Iterable[Any], tests: Sequence[Any], target: Target, keep: bool
) -> tuple[np.ndarray, list[Any]]:
    models = list(models) if keep else models
    predictions = [_outputs(*case, target) for case in zip(models, tests, strict=True)]
    return np.concatenate(predictions), list(models)


def _outputs(model: Any, inputs: Any, target: Target) -> np.ndarray:
    if not (inputs.shape[0] if sparse.issparse(inputs) else len(inputs)):
        return np.empty((0, target.n_outputs))
    if isinstance(target, ClassTarget):
        return class_probabilities(model, inputs, target.n_outputs)
    return _finite(np.asarray(model.predict(inputs), float).reshape(-1, 1))


def fitted_copies(
    model: Any, folds: Sequence[Fold], augmenter: str, progress: Progress = silent
) -> Iterator[Any]:
    """One for each fold, made as they are asked for unless they can be trained side by side."""
    copies = [seeded_copy(model, fold.seed, fold.train.task) for fold in folds]
    if hasattr(model, "fit_many"):
        inputs = [_inputs(model, fold, fold.training_sets.get(augmenter)) for fold in folds]
        model.fit_many(copies, inputs, progress=progress)
        yield from copies
        return
    for fold in folds:
        own, training_set = copies.pop(0), fold.training_sets.get(augmenter)
        if training_set and training_set.synthetic and has_fit_parameter(model, "augmenter"):
            # As an augmenter, so that the model still validates on real samples alone.
            own.fit(fold.train, augmenter=_adding(*training_set.synthetic))
        else:
            own.fit(*_inputs(model, fold, training_set))
        yield own


def class_probabilities(model: Any, inputs: Any, classes: int) -> np.ndarray:
    """A model with none of its own gives the softmax of its margins, or else its one answer."""
    if hasattr(model, "predict_proba"):
        known = model.predict_proba(inputs)
    elif hasattr(model, "decision_function"):
        margins = model.decision_function(inputs)
        known = softmax(np.c_[-margins, margins] if margins.ndim == 1 else margins, axis=1)
    else:
        return np.eye(classes)[np.asarray(model.predict(inputs), int)]
    probabilities = np.zeros((len(known), classes))
    probabilities[:, model.classes_] = _finite(known)
    return probabilities


def _finite(predictions: np.ndarray) -> np.ndarray:
    if not np.isfinite(predictions).all():
        raise InputError("its predictions are not numbers")
    return predictions


def _inputs(model: Any, fold: Fold, training_set: TrainingSet | None) -> tuple[Any, Any]:
    """The `X` and `y` to fit on: features, the samples as given, or for our own a `Dataset`."""
    train = fold.train
    if not prepares_its_own_input(model):
        return (training_set.features, training_set.y) if training_set else (fold.features, train.y)
    if training_set is None:
        return (train if isinstance(model, Estimator) else train.X), train.y
    if training_set.synthetic is not None:
        return joined([train.X, training_set.synthetic[0]]), training_set.y
    if train.modality != Modality.TABLE:
        raise InputError("it needs whole samples, and this augmenter gives only encoded rows")
    return fold.featurizer.decode(training_set.features)[train.X.columns], training_set.y


def _adding(new_X: Any, new_y: np.ndarray) -> FunctionSampler:
    return FunctionSampler(func=lambda X, y: (joined([X, new_X]), np.r_[y, new_y]), validate=False)


def _resampled(fold: Fold, sampler: Any) -> TrainingSet:
    """imbalanced-learn's samplers get features; others get the texts or images."""
    train = fold.train
    on_features = train.modality == Modality.TABLE or hasattr(sampler, "sampling_strategy")
    if on_features and (isinstance(sampler, Pipeline) or not prepares_its_own_input(sampler)):
        features, y = sampler.fit_resample(fold.features.copy(), train.y.copy())
        return TrainingSet(features, np.asarray(y))
    more, y = sampler.fit_resample(train.X, train.y)
    return _with_synthetic(fold, after_the_real(more, y, train.y, train.modality, "it"), [])


def _with_synthetic(
    fold: Fold, synthetic: tuple[Any, np.ndarray], warnings: list[str]
) -> TrainingSet:
    X, y = synthetic
    if fold.train.modality == Modality.TABLE:
        X = X[fold.train.X.columns]
    parts = [fold.features, fold.featurizer.transform(X)] if len(y) else [fold.features]
    features = sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)
    return TrainingSet(features, np.r_[fold.train.y, y], (X, y), warnings)


def _unchanged(fold: Fold, made: TrainingSet) -> bool:
    return made.features.shape == fold.features.shape and not (made.features != fold.features).sum()
