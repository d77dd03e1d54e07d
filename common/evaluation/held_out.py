"""What a model predicted for samples that it had not seen: all that a report is made from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from common.data.containers import take
from common.data.dataset import Dataset
from common.data.inspection import unchecked
from common.data.target import ClassTarget
from common.evaluation.inspection.reliance import FoldModel
from common.evaluation.metrics import confusion
from common.evaluation.predictions import prediction_table
from common.evaluation.scorer import Scorer
from common.evaluation.scoring import SCORINGS
from common.evaluation.statistics.error_statistics import (
    SHARED_TRAINING_OF_ERRORS,
    RegressionScores,
    regression_scores,
)
from common.evaluation.statistics.intervals import Estimate
from common.progress import Progress, reporting, silent

# A cross-validated score varies this much more than one from independent test samples, because
# each sample also helps to train the models that are tested on the others.
# `benchmarks.verdicts coverage` shows how often the interval holds with other values.
SHARED_TRAINING = 1.25


@dataclass(frozen=True)
class HeldOut:
    """One prediction for each tested sample.

    Attributes
    ----------
    dataset : Dataset
        All the samples, tested or not.
    tested : ndarray
        The positions of the tested ones, each once.
    predicted : ndarray
        Their class probabilities, or their numbers in the user's units.
    called : ndarray, optional
        Their classes by the model's own rule, if that is not the most probable class.
    estimate : (float, float, float), optional
        The score to expect and its 95% interval, where more is known than `predicted` shows.
    scoring : str
        What `estimate` measures. For numbers it is always the RMSE.
    bounds : ndarray, optional
        A 90% prediction interval for each number.
    fold_models : list of (positions, callable)
        Models that never saw those positions. Each takes rows of `dataset.X`.
    features : array-like, optional
        For texts and images, a frozen encoder's features, as far as the last training sample.
    cross_validated : bool
        False if one model was tested on samples that played no part in making it.
    model, design : str
        Phrases for the methods paragraph: what was fitted, and how it was tested.
    """

    dataset: Dataset
    tested: np.ndarray
    predicted: np.ndarray
    called: np.ndarray | None = None
    estimate: tuple[float, float, float] | None = None
    scoring: str = "balanced_accuracy"
    bounds: np.ndarray | None = None
    fold_models: Sequence[FoldModel] = ()
    features: Any = None
    cross_validated: bool = True
    model: str = "a model"
    design: str = "cross-validation"

    @classmethod
    @unchecked()
    def of_models(cls, dataset: Dataset, fold_models: Sequence[FoldModel], **details: Any) -> Self:
        """Ask each model about its own test samples, and average over those that share one."""
        tests = np.concatenate([test for test, _ in fold_models])
        answers = np.concatenate([predict(dataset.subset(test).X) for test, predict in fold_models])
        means = pd.DataFrame(answers).groupby(tests).mean()
        predicted = means.to_numpy(float).reshape(-1, *answers.shape[1:])
        found = cls(dataset, means.index.to_numpy(), predicted, fold_models=fold_models, **details)
        # Not from the means, which are those of a better model: the average of several.
        losses = found.scorer.losses(dataset.y[tests], answers.reshape(len(tests), -1))
        by_sample = pd.Series(losses).groupby(tests).mean().to_numpy()
        return replace(found, estimate=found.scorer.estimate(by_sample, found.y, found.groups))

    @classmethod
    @unchecked()
    def of_test_samples(
        cls,
        fitted: Any,
        dataset: Dataset,
        tested: np.ndarray,
        progress: Progress = silent,
        **details: Any,
    ) -> Self:
        """For one finished model, which saw none of the `tested` samples."""
        X, target = take(dataset.X, tested), dataset.target

        def predict(rows: Any, progress: Progress = silent) -> np.ndarray:
            if not isinstance(target, ClassTarget):
                return fitted.predict(rows)
            predicted = reporting(fitted.predict_proba, progress)(rows)
            # A class that only the test samples have is never predicted.
            return predicted @ np.eye(target.n_outputs)[target.encode(fitted.classes_)]

        details |= {"fold_models": [(tested, predict)], "cross_validated": False}
        if not isinstance(target, ClassTarget):
            forecast = fitted.predict_with_interval(X, progress=progress)
            return cls(dataset, tested, forecast[:, 0], bounds=forecast[:, 1:], **details)
        details.setdefault("scoring", getattr(fitted, "scoring", None) or cls.scoring)
        probabilities = predict(X, progress)
        called = target.encode(fitted.calls(probabilities[:, target.encode(fitted.classes_)]))
        return cls(dataset, tested, probabilities, called, **details)

    @cached_property
    def scorer(self) -> Scorer:
        scorer = Scorer(self.dataset.target, balanced=self.scoring != "accuracy")
        widening = SHARED_TRAINING if scorer.for_classes else SHARED_TRAINING_OF_ERRORS
        return replace(scorer, widening=widening) if self.cross_validated else scorer

    @property
    def score_name(self) -> str:
        """Of what `headline` measures."""
        return SCORINGS[self.headline_scoring].words if self.scorer.for_classes else "RMSE"

    @property
    def headline_scoring(self) -> str:
        """For classes. Without an `estimate`, only the two accuracies can be worked out here."""
        is_known = self.estimate is not None or self.scoring == "accuracy"
        return self.scoring if is_known else "balanced_accuracy"

    @property
    def y(self) -> np.ndarray:
        return self.dataset.y[self.tested]

    @property
    def groups(self) -> np.ndarray:
        return self.dataset.groups[self.tested]

    @cached_property
    def training(self) -> np.ndarray:
        """The positions that the model learns from; none for an outside cohort."""
        everything = np.arange(len(self.dataset))
        return everything if self.cross_validated else np.delete(everything, self.tested)

    @cached_property
    def answers(self) -> np.ndarray:
        """Class codes, or numbers."""
        if not self.scorer.for_classes:
            return np.ravel(self.predicted)
        return self.predicted.argmax(axis=1) if self.called is None else self.called

    @cached_property
    def score(self) -> Estimate:
        """What to expect on `scorer`'s own scale."""
        if self.estimate is not None and self.estimate_is_the_score:
            return Estimate(*self.estimate)
        losses = self.scorer.losses(self.y, self.scorer.outputs(self.answers))
        return self.scorer.estimate(losses, self.y, self.groups)

    @property
    def headline(self) -> Estimate:
        """What to expect, on the scale of `score_name`."""
        return Estimate(*(self.estimate or self.score))

    @property
    def estimate_is_the_score(self) -> bool:
        """Whether the headline measures what `scorer` does."""
        return self.score_name == self.scorer.name

    def regression_scores(self) -> RegressionScores:
        return regression_scores(
            self.y, self.answers, self.groups, cross_validated=self.cross_validated
        )

    def confusion(self) -> np.ndarray:
        return confusion(self.y, self.answers, self.scorer.n_outputs)

    def predictions(self) -> pd.DataFrame:
        """A row for each tested sample: its name, its true label and what was predicted."""
        ids = self.dataset.ids.iloc[self.tested].reset_index(drop=True)
        if self.scorer.for_classes:
            classes = self.dataset.classes
            table = prediction_table(ids.iloc[:, :0], classes, self.predicted)
            table["class"] = classes[self.answers]
            table.insert(0, "true", classes[self.y])
        else:
            table = pd.DataFrame({"measured": self.y, "predicted": self.answers})
            if self.bounds is not None:
                table[["low", "high"]] = self.bounds
        if len(np.unique(self.groups)) < len(self.groups):
            table["linked_set"] = pd.factorize(self.groups)[0] + 1
        return pd.concat([ids, table], axis=1)
