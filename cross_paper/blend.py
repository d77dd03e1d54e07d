"""The model that a comparison of named classifiers returns."""

import warnings
from collections.abc import Collection, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from common.base import Classifier, Constraints, checks_samples, one_of
from common.data.input_spec import Modality
from common.estimators.catalog import CLASSIFIERS
from common.evaluation.adapters import prepares_its_own_input
from common.evaluation.folds import Fold, class_probabilities, fitted_copies, training_sets
from common.evaluation.out_of_fold import NO_AUGMENTATION, Pairing
from common.evaluation.scoring import SCORINGS
from common.features.base import Featurizer
from common.features.defaults import default_featurizer
from common.files import PathLike
from common.saving.state import Saved
from cross_paper.auto.base import Documented
from cross_paper.auto.teacher import student_of


class Blend(Classifier, Documented):
    """The mean of several classifiers' probabilities, each fitted after its own augmentation.

    Its probabilities are not calibrated: they lean toward rare classes, as `scoring` asks.

    Parameters
    ----------
    members : dict, optional
        Maps the names `(augmenter, classifier)` to those two, unfitted; the augmenter may be None.
        Left out, the one member is logistic regression. A saved blend keeps only fitted members.
    featurizer : Featurizer, optional
        What the members read; else the modality's usual one.
    distilled : collection of str
        Names of classifiers. Each that would hold training samples, as an SVM does, is replaced
        by a network taught its answers on virtual rows.
    scoring : str, default="balanced_accuracy"
        As for `AutoClassifier`.
    random_state : int, optional

    Attributes
    ----------
    members_ : dict
        The fitted classifiers, under the same names.
    estimate_, settings_, decisions_, versions_
        As for `AutoClassifier`. Only `compare` gives a blend an estimate.
    """

    fit_only_options = ("members", "featurizer")
    parameter_constraints: ClassVar[Constraints] = {"scoring": one_of(*SCORINGS)}

    featurizer_: Saved[Featurizer]
    class_counts_: Saved[np.ndarray]
    members_: Saved[dict[Pairing, Any]]

    def __init__(
        self,
        *,
        members: dict[Pairing, tuple[Any, Any]] | None = None,
        featurizer: Featurizer | None = None,
        distilled: Collection[str] = (),
        scoring: str = "balanced_accuracy",
        random_state: Any = None,
    ) -> None:
        self.members = members
        self.featurizer = featurizer
        self.distilled = distilled
        self.scoring = scoring
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Augment, and fit every member on all the samples."""
        dataset = self._start_fit(X, y, link=False)
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        featurizer = self.featurizer or default_featurizer(dataset)
        fold = Fold(dataset.with_encoded_labels(), [], featurizer, seed)
        usual = {(NO_AUGMENTATION, "logistic"): (None, CLASSIFIERS["logistic"])}
        fitted = {}
        for pairing, (augmenter, classifier) in (self.members or usual).items():
            with warnings.catch_warnings(action="ignore"):  # Of tiny classes and unfinished fits.
                if augmenter is not None and pairing[0] not in fold.training_sets:
                    (fold.training_sets[pairing[0]],) = training_sets(pairing[0], augmenter, [fold])
                (fitted[pairing],) = fitted_copies(classifier, [fold], pairing[0])
        return self.adopt(fitted, fold, dataset.classes)

    def adopt(self, fitted: Mapping[Pairing, Any], fold: Fold, classes: np.ndarray) -> Self:
        """In place of `fit`, take members that have already been fitted on `fold`."""
        y, rng = fold.train.y, np.random.default_rng(fold.seed)
        self.members_ = {
            pairing: student_of(model, fold.features, y, rng)
            if pairing[1] in self.distilled and _holds_samples(model, np.bincount(y))
            else model
            for pairing, model in fitted.items()
        }
        self.featurizer_, self.input_spec_ = fold.featurizer, fold.featurizer.input_spec_
        self.classes_, self.class_counts_ = classes, np.bincount(y, minlength=len(classes))
        self.decisions_ = fold.train.decisions
        self._remember_extent(fold.train)
        self._record(None, scoring=self.scoring, samples=len(y))
        return self

    @checks_samples
    def predict_proba(self, X: Any) -> np.ndarray:
        """The members' mean, with a column for each of `classes_`."""
        check_is_fitted(self)
        samples = self.input_spec_.validate(X)
        features = self.featurizer_.transform(samples)
        # Pipelines were given images without the channel axis if the user's had none.
        samples = samples if self.input_spec_.modality == Modality.TABLE else X
        each = [
            class_probabilities(
                model, samples if prepares_its_own_input(model) else features, len(self.classes_)
            )
            for model in self.members_.values()
        ]
        # Only halfway: a tree's or an SVM's probabilities are too rough to bear the whole tilt.
        return SCORINGS[self.scoring].votes(np.mean(each, axis=0), np.sqrt(self.class_counts_))

    def save(self, path: PathLike) -> None:
        check_is_fitted(self)
        for (_, name), model in self.members_.items():
            if _holds_samples(_final_classifier(model), self.class_counts_):
                warnings.warn(f"The file holds training samples, inside {name}.", stacklevel=2)
        super().save(path)

    def to_keras(self, X: Any = None) -> Any:
        """One Keras model from raw samples to `predict_proba`.

        Keras cannot express a member such as a forest. A network is taught its answers in its
        place, on virtual rows around the samples `X`, and the result is then only close.
        """
        check_is_fitted(self)
        from cross_paper.keras_models import blend_model

        return blend_model(self, X)

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        pairings = getattr(self, "members_", self.members or ())
        return f"Blend({', '.join(' + '.join(pairing) for pairing in pairings)})"


def _final_classifier(model: Any) -> Any:
    """Inside a grid search, a pipeline, or both."""
    fitted = getattr(model, "best_estimator_", model)
    return fitted[-1] if hasattr(fitted, "steps") else fitted


def _holds_samples(model: Any, class_counts: np.ndarray) -> bool:
    """Support vectors and neighbours are samples, as is naive Bayes's mean of a class of one."""
    kept = hasattr(model, "support_vectors_") or hasattr(model, "n_samples_fit_")
    return kept or (hasattr(model, "theta_") and 1 in class_counts)
