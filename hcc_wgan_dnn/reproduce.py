"""Scoring the classifier on repeated 60/40 splits, and the paper's comparisons."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from common.augmenters.controls import SMOTEAugmenter
from common.data.dataset import Dataset
from common.estimators.catalog import CLASSIFIERS
from common.evaluation import metrics
from common.evaluation.cross_validate import cross_validate
from common.evaluation.splits import Split, draw_split
from common.evaluation.statistics.intervals import effective_n
from common.evaluation.statistics.split_scores import scores_over_splits
from common.progress import Progress, silent, tracked
from common.training.many_small.settings import MLPJob
from hcc_wgan_dnn.classifier import WGANDNNClassifier

TRAINING_SHARE = 0.6
_OVERLAP = 1 / TRAINING_SHARE - 1
SWEEP = (20, 40, 60, 80, 100, 200, 500, 1000, 2000, 3000, 4000)
PAPER_SWEEP = (*range(20, 100, 20), *range(100, 4001, 100))
METRICS = ("accuracy", "f_measure", "g_mean")
# The paper's text gives these cells of Table 3, and these points of Fig. 4.
PUBLISHED_GRID = {
    ("original", "forest"): (54.84, 56.73, 45.50),
    ("original", "naive_bayes"): (32.26, 12.20, 0.0),
    ("smote", "dnn"): (64.52, 66.05, 63.32),
    ("wgan", "dnn"): (70.97, 70.07, 68.39),
}
PUBLISHED_SWEEP = {
    (100,): (51.61,),
    (1000,): (64.52,),
    (2000,): (67.74,),
    (4000,): (70.97, 70.07, 68.39),
}


@dataclass(frozen=True)
class Trial:
    """A model fitted on the training rows of one split."""

    dataset: Dataset
    split: Split
    model: WGANDNNClassifier
    predicted: np.ndarray

    def confusion(self, predicted: np.ndarray) -> np.ndarray:
        return metrics.confusion(
            self.dataset.y[self.split[1]], predicted, len(self.dataset.classes)
        )

    def model_confusion(self) -> np.ndarray:
        return self.confusion(self.predicted)

    def training_set(self, source: str, rows_per_class: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The `original` rows, or as in the paper only rows made by `smote` or the `wgan`."""
        train, augmenter = self.split[0], self.model.augmenter_
        rows, y = self.model.encode(self.dataset.X.iloc[train]), self.dataset.y[train]
        present = np.unique(y)
        if source == "original":
            return rows, y
        if source == "smote":
            augmenter = SMOTEAugmenter(random_state=self.model.random_state)
            augmenter.fit(self.model.intensities_.transform(self.dataset.X.iloc[train]), y)
        rows, y = augmenter.sample_encoded(np.full(len(present), rows_per_class))
        return rows, present[y]

    def confusions_of(
        self, classifier: str, training_sets: Sequence[tuple[np.ndarray, np.ndarray]]
    ) -> list[np.ndarray]:
        """Of `classifier` trained on each set. The `dnn` runs the paper's count of iterations."""
        test = self.model.encode(self.dataset.X.iloc[self.split[1]])
        if classifier != "dnn":
            return [
                self.confusion(clone(CLASSIFIERS[classifier]).fit(*one).predict(test))
                for one in training_sets
            ]
        from common.training.many_small.mlp import train_mlps

        schedule = self.model.config().network
        schedule = replace(schedule, network_iterations=min(schedule.network_iterations, 3000))
        sizes = len(self.dataset.classes), self.model.network_.sizes[0]
        jobs = [MLPJob(*one, *sizes, schedule, self.model.random_state) for one in training_sets]
        return [self.confusion(net.probabilities(test).argmax(axis=1)) for net in train_mlps(jobs)]


def run_trials(
    model: WGANDNNClassifier,
    dataset: Dataset,
    repeats: int,
    seed: int,
    *,
    progress: Progress = silent,
) -> list[Trial]:
    """Fit a copy of `model` on each 60/40 split."""
    rows = round(TRAINING_SHARE * len(dataset))
    splits = [draw_split(dataset, rows, [seed, repeat]) for repeat in range(repeats)]
    unseeded = {"wgan_dnn": clone(model).set_params(random_state=None)}
    held_out = cross_validate(
        dataset, splits, {}, unseeded, seed=seed, keep_models=True, progress=progress
    )
    ((pairing, models),) = held_out.models.items()
    return [
        Trial(dataset, split, fitted, predictions.argmax(axis=1))
        for split, fitted, (_, predictions) in zip(
            splits, models, held_out.by_split(pairing), strict=True
        )
    ]


def score_table(trials: Sequence[Trial], merges: Mapping[str, Sequence[Any]]) -> pd.DataFrame:
    """Each score's mean over the splits, with a 95% interval."""
    dataset, classes = trials[0].dataset, trials[0].dataset.classes.tolist()
    tested = np.unique(np.concatenate([trial.split[1] for trial in trials]))
    y, groups = dataset.y[tested], dataset.groups[tested]
    sizes = np.array([effective_n(groups[y == code]) for code in range(len(classes))])
    matrices = [trial.model_confusion() for trial in trials]
    tables = [scores_over_splits(matrices, classes, sizes, _OVERLAP)]
    if merges:
        merged_sizes, names = metrics.merge_classes(np.diag(sizes), classes, merges)
        matrices = [metrics.merge_classes(matrix, classes, merges)[0] for matrix in matrices]
        merged = scores_over_splits(matrices, names, np.diag(merged_sizes), _OVERLAP)
        shown = [*METRICS, *(f"recall of {name}" for name in merges)]
        tables.append(merged.loc[shown].add_suffix(", merged", axis=0))
    return pd.concat(tables).reset_index(names="score")


def sweep(
    trials: Sequence[Trial], sizes: Sequence[int], progress: Progress = silent
) -> pd.DataFrame:
    """Fig. 4: the network trained on more and more synthetic rows a class."""
    records = []
    for trial in tracked(trials, "Figure 4", progress):
        with warnings.catch_warnings():
            # Table 3 says so once, where every size would repeat it.
            warnings.filterwarnings("ignore", "The critic for class")
            sets = [trial.training_set("wgan", size) for size in sizes]
        matrices = trial.confusions_of("dnn", sets)
        records += [
            {"rows_per_class": size} | metrics.scores(matrix)
            for size, matrix in zip(sizes, matrices, strict=True)
        ]
    return pd.DataFrame(records).groupby("rows_per_class", as_index=False).mean()


def grid(trials: Sequence[Trial], rows_per_class: int, progress: Progress = silent) -> pd.DataFrame:
    """Table 3: each source of training rows with each classifier."""
    sources, records = ("original", "smote", "wgan"), []
    for trial in tracked(trials, "Table 3", progress):
        sets = [trial.training_set(source, rows_per_class) for source in sources]
        for classifier in ("forest", "naive_bayes", "dnn"):
            for source, matrix in zip(sources, trial.confusions_of(classifier, sets), strict=True):
                records.append({"rows": source, "classifier": classifier} | metrics.scores(matrix))
    return pd.DataFrame(records).groupby(["rows", "classifier"], as_index=False).mean()


def side_by_side(
    tables: Mapping[str, pd.DataFrame], published: Mapping[tuple, Any]
) -> pd.DataFrame:
    """From a `sweep` or a `grid` for each name: a row for each score, and a column for each."""
    columns = {}
    for name, table in tables.items():
        keys = [key for key in table if key not in METRICS]
        columns[name] = table.set_index(keys).rename_axis(columns="score").stack()
    result = pd.DataFrame(columns)
    figures = [
        dict(zip(METRICS, published.get(cell[:-1], ()), strict=False)).get(cell[-1], np.nan)
        for cell in result.index
    ]
    result.insert(0, "published", figures)
    return result.reset_index()
