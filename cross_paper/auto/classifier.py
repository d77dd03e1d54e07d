"""`AutoClassifier`: the best classifier that we have measured, with no settings to choose."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from common.base import Classifier, Constraints, checks_samples, one_of
from common.blas import one_blas_thread
from common.data.dataset import Dataset
from common.data.input_spec import Modality
from common.errors import InputError, errors_prefixed_with, require_count
from common.evaluation.scoring import SCORINGS
from common.evaluation.splits import Split, repeated_folds
from common.features.base import Featurizer
from common.features.defaults import default_featurizer
from common.models.column_shape import ColumnShape
from common.models.trained_mlp import TrainedMLP
from common.progress import Progress, silent, tracked
from common.saving.state import Saved
from cross_paper.auto.base import Documented
from cross_paper.auto.calibration import Calibration, cross_calibrated
from cross_paper.estimate import estimate

_FOLDS = 5
# Keeps the logarithm of an ensemble's probability finite.
LEAST_PROBABILITY = 1e-4


class AutoClassifier(Classifier, Documented):
    """A calibrated classifier for a small table, or for a few texts or images.

    On a table, six varied members are weighted and calibrated on held-out samples. One small
    network is then taught their joint answer on virtual rows, and only that network is kept. Texts
    and images go to an `RMDLClassifier`, whose probabilities are calibrated in the same way.

    Parameters
    ----------
    scoring : {"balanced_accuracy", "accuracy", "f1_macro", "roc_auc"}
        What `predict` aims at, and what `estimate_` measures. It does not change `predict_proba`.
    encoder : str or path, optional
        The pretrained encoder for texts or images, as for `RMDLClassifier`.
    n_trees : int, default=100
        Of the extra-trees member, which takes most of the time on a table. 0 leaves it out.
    random_state : int, optional

    Attributes
    ----------
    estimate_ : (float, float, float) or None
        The score to expect on new samples and its 95% interval; None if nothing could be held out.
    settings_ : dict
        How it was made, with each member's weight.
    decisions_ : list of Decision
        Every guess about the data.
    versions_ : dict
        Of Python and the libraries.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = AutoClassifier(random_state=0).fit(X[::6], y[::6])
    >>> model.score(X, y) > 0.9
    True
    """

    parameter_constraints: ClassVar[Constraints] = {
        "scoring": one_of(*SCORINGS),
        "n_trees": lambda name, value: require_count(name, value, minimum=0),
    }

    class_counts_: Saved[np.ndarray]
    calibration_: Saved[Calibration]
    featurizer_: Saved[Featurizer | None] = None
    column_shape_: Saved[ColumnShape | None] = None
    network_: Saved[TrainedMLP | None] = None
    ensemble_: Saved[Any] = None

    def __init__(
        self,
        *,
        scoring: str = "balanced_accuracy",
        encoder: Any = None,
        n_trees: int = 100,
        random_state: Any = None,
    ) -> None:
        self.scoring = scoring
        self.encoder = encoder
        self.n_trees = n_trees
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        groups: Any = None,
        unlabelled: Any = None,
        progress: Progress = silent,
    ) -> Self:
        """Fit on samples and their labels, or on a `Dataset`.

        Parameters
        ----------
        groups : array-like or str, optional
            A value for each sample, such as its patient, or the name of a column.
        unlabelled : samples like `X`, optional
            They are trained on, with predicted classes, if cross-validation shows a gain.
        """
        dataset = self._start_fit(X, y, groups=groups, real_only=True)
        rng, counts = np.random.default_rng(self.random_state), np.bincount(dataset.y)
        if dataset.modality == Modality.TABLE:
            with one_blas_thread():
                positions, logits, names = self._fit_table(dataset, unlabelled, rng, progress)
        else:
            positions, logits, names = self._fit_ensemble(dataset, unlabelled, rng, progress)
        found = None
        if len(positions):
            pooled = cross_calibrated(logits, dataset.y[positions], dataset.groups[positions])
            probabilities = softmax(pooled + np.log(counts), axis=1)
            self.held_out_ = positions, probabilities
            scoring = SCORINGS[self.scoring]
            found = estimate(dataset, positions, scoring.votes(probabilities, counts), scoring)
        weights = dict(zip(names, self.calibration_.weights.round(3).tolist(), strict=True))
        self._record(found, scoring=self.scoring, samples=len(dataset), members=weights)
        self.class_counts_ = counts
        return self

    @checks_samples
    def predict_proba(self, X: Any, *, progress: Progress = silent) -> np.ndarray:
        """Calibrated probabilities, for samples whose classes are as common as in training."""
        check_is_fitted(self)
        if self.network_ and self.column_shape_ and self.featurizer_:
            rows = self.featurizer_.transform(self.input_spec_.validate(X))
            return self.network_.probabilities(self.column_shape_(rows))
        logits = _even_logits(
            self.ensemble_.predict_proba(X, progress=progress), self.class_counts_
        )
        return softmax(self.calibration_(logits) + np.log(self.class_counts_), axis=1)

    def calls(self, probabilities: np.ndarray) -> np.ndarray:
        """The best call for `scoring`, which for a rare class need not be the likeliest."""
        votes = SCORINGS[self.scoring].votes(probabilities, self.class_counts_)
        return self.classes_[votes.argmax(axis=1)]

    def to_keras(self) -> Any:
        """One Keras model from raw samples to `predict_proba`."""
        check_is_fitted(self)
        from cross_paper.keras_models import auto_classifier_model

        return auto_classifier_model(self)

    def description(self) -> str:
        """What was fitted, as a phrase."""
        if self.network_ is None:
            return "a calibrated RMDL ensemble"
        members = ", ".join(name.replace("_", " ") for name in self.settings_["members"])
        return f"a small network, taught on virtual samples by a calibrated ensemble ({members})"

    def _fit_table(
        self, dataset: Dataset, unlabelled: Any, rng: np.random.Generator, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """Returns the held-out positions, the members' logits for them, and the members' names."""
        # Only here, since predicting should not wait for the members' libraries.
        from cross_paper.auto.class_members import members
        from cross_paper.auto.teacher import Teacher, with_pseudo_labels

        if self.encoder not in (None, "none"):
            raise InputError("an encoder was given, but the samples are a table")
        self.featurizer_ = default_featurizer(dataset).fit(dataset)
        self.input_spec_ = self.featurizer_.input_spec_
        rows, y = self.featurizer_.transform(dataset.X), dataset.y
        names, splits = list(members(self.n_trees)), _inner_splits(dataset, rng)
        positions = np.concatenate([np.empty(0, int), *(test for _, test in splits)])
        logits = [np.empty((len(names), 0, len(dataset.classes)))]
        for train, test in tracked(splits, "Weighing the members", progress):
            # Few trees are enough to tell how far to trust them.
            teacher = Teacher.fit(rows[train], y[train], rng, -(-self.n_trees // _FOLDS))
            logits.append(teacher.logits(rows[test]))
        held_out = np.concatenate(logits, axis=1)
        self.calibration_ = Calibration.fit(held_out, y[positions])
        counts = np.bincount(y)
        if unlabelled is not None:
            with errors_prefixed_with("the unlabelled samples"):
                pile = self.featurizer_.transform(unlabelled)
            if splits:
                rows, y, decision = with_pseudo_labels(rows, y, pile, splits, rng, progress)
                self.decisions_ = [*self.decisions_, decision]
        teacher = Teacher.fit(rows, y, rng, self.n_trees)
        self.column_shape_ = teacher.column_shape
        self.network_ = teacher.student(self.calibration_, counts, rng)
        return positions, held_out, names

    def _fit_ensemble(
        self, dataset: Dataset, unlabelled: Any, rng: np.random.Generator, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray, list[str]]:
        from rmdl_aug import RMDLClassifier

        ensemble = RMDLClassifier(encoder=self.encoder, random_state=int(rng.integers(2**31)))
        self.ensemble_ = ensemble.fit(dataset, unlabelled=unlabelled, progress=progress)
        self.input_spec_, self.decisions_ = ensemble.input_spec_, ensemble.decisions_
        positions, probabilities = ensemble.held_out_
        logits = _even_logits(probabilities, np.bincount(dataset.y))
        self.calibration_ = Calibration.fit(logits, dataset.y[positions])
        return positions, logits, ["rmdl"]


def _inner_splits(dataset: Dataset, rng: np.random.Generator) -> list[Split]:
    """Those that train on every class; none if the samples are too few to hold any out."""
    try:
        (splits,) = repeated_folds(dataset, _FOLDS, 1, rng)
    except InputError:
        return []
    return [own for own in splits if len(np.unique(dataset.y[own[0]])) == len(dataset.classes)]


def _even_logits(probabilities: np.ndarray, class_counts: np.ndarray) -> np.ndarray:
    """As one member's, with the class shares taken out."""
    return (np.log(probabilities + LEAST_PROBABILITY) - np.log(class_counts / class_counts.sum()))[
        None
    ]
