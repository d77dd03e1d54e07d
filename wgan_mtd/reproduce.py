"""The paper's protocol: a few training rows, 100 virtual ones, four classifiers, 30 repetitions."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from common.augmenters.table import TableAugmenter
from common.data.dataset import Dataset
from common.data.task import Task
from common.estimators.catalog import SIMPLE_REGRESSORS, plain_classifiers, plain_regressors
from common.evaluation.cross_validate import cross_validate
from common.evaluation.out_of_fold import NO_AUGMENTATION
from common.evaluation.splits import draw_split
from common.evaluation.statistics.significance import stars, summarise
from common.features.base import Featurizer
from common.progress import Progress, silent, tracked
from wgan_mtd.baselines import MTD, WGAN
from wgan_mtd.presets import Config, MTDConfig
from wgan_mtd.wgan_mtd import WGANMTD

DATASETS = ("wine", "seeds", "cervical")
TRAINING_ROWS = (10, 15, 20)
PAPER_CLASSIFIERS = ("svm_poly", "svm_rbf", "tree", "naive_bayes")
VIRTUAL_ROWS = 100
REPEATS = 30
_CELL = ["dataset", "rows", "classifier"]

PUBLISHED_TABLE_6 = {
    "wine": {"mtd": 73.267, "wgan": 63.748, "wgan_mtd": 88.526},
    "seeds": {"mtd": 76.443, "wgan": 61.086, "wgan_mtd": 81.981},
    "cervical": {"mtd": 69.861, "wgan": 67.218, "wgan_mtd": 82.891},
}


def run_protocol(
    datasets: Mapping[str, Dataset],
    augmenters: Mapping[str, TableAugmenter],
    *,
    sizes: Sequence[int] = TRAINING_ROWS,
    repeats: int = REPEATS,
    classifiers: Sequence[str] | None = None,
    featurizer: Featurizer | None = None,
    stratified: bool = True,
    seed: int = 0,
    progress: Progress = silent,
    task: str = "Repetitions",
) -> pd.DataFrame:
    """Accuracy on all the rows left over, for each table, size, repetition, method and classifier.

    For numeric targets the models are regressors, and the last column is their `rmse`.
    The splits depend on `seed` alone, so runs with different augmenters can be paired.
    """
    parts = []
    # Ten repetitions at a time keep progress moving, and memory flat on wide tables.
    batches = list(product(datasets, sizes, range(0, repeats, 10)))
    for name, rows, first in tracked(batches, task, progress):
        dataset, batch = datasets[name], range(first, min(first + 10, repeats))
        splits = [
            draw_split(dataset, rows, [seed, rows, repeat], stratified=stratified)
            for repeat in batch
        ]
        if for_numbers := dataset.task == Task.REGRESSION:
            models = plain_regressors(classifiers or SIMPLE_REGRESSORS)
        else:
            models = plain_classifiers(classifiers or PAPER_CLASSIFIERS)
        held_out = cross_validate(
            dataset, splits, augmenters, models, featurizer=featurizer, seed=[seed, rows, first]
        )
        scores = held_out.errors() if for_numbers else held_out.accuracies()
        parts.append(scores.assign(dataset=name, rows=rows, repeat=scores["repeat"] + first))
    return pd.concat(parts, ignore_index=True).set_index(["dataset", "rows"]).reset_index()


class WithMembership(Featurizer):
    """Encoded rows, and then each value's membership: the attributes that plain MTD adds."""

    def __init__(self, preset: Any = None) -> None:
        self.preset = preset

    def _fit(self, dataset: Dataset) -> None:
        self.mtd_ = MTD(preset=self.preset).fit(dataset.X)

    def _transform(self, X: pd.DataFrame) -> np.ndarray:
        return np.hstack([self.mtd_.encode(X), self.mtd_.membership(X)])


def run_tables(
    datasets: Mapping[str, Dataset], config: Config, mtd: MTDConfig, **options: Any
) -> pd.DataFrame:
    """One recipe's scores for Tables 2 to 6. `options` are those of `run_protocol`."""
    task = options.pop("task", "Repetitions")
    methods: dict[str, Any] = {"wgan_mtd": WGANMTD(preset=config, n_samples=VIRTUAL_ROWS)}
    parts = [run_protocol(datasets, methods, task=f"{task}, Tables 2 to 5", **options)]
    options |= {"sizes": TRAINING_ROWS[-1:], "classifiers": ["svm_poly"]}
    for name, augmenter, featurizer in (
        ("mtd", MTD(preset=mtd, n_samples=VIRTUAL_ROWS), WithMembership(mtd)),
        ("wgan", WGAN(preset=config, n_samples=VIRTUAL_ROWS), None),
    ):
        scores = run_protocol(
            datasets, {name: augmenter}, featurizer=featurizer, task=f"{task}, {name}", **options
        )
        parts.append(scores[scores["augmenter"] == name])
    return pd.concat(parts, ignore_index=True)


def summary_of(scores: pd.DataFrame) -> pd.DataFrame:
    """From scores with a `preset` and a `seed`: each cell's mean over the seeds.

    A cell's p-value is the median of the seeds' own, so that each test has the paper's size.
    """
    keys = ["preset", "dataset", "rows", "classifier", "augmenter"]
    cells = summarise(scores, by=["seed", *keys[:3]]).groupby(keys, sort=False)
    means = cells[["before", "before_sd", "after", "after_sd", "gain"]].mean()
    return means.assign(stars=cells["p_value"].median().map(stars)).reset_index()


def table_2(scores: pd.DataFrame) -> pd.DataFrame:
    """Each repetition of the first table at the smallest size: Wine at 10 rows, in the paper."""
    first = scores[
        (scores["dataset"] == scores["dataset"].iloc[0]) & (scores["rows"] == scores["rows"].min())
    ]
    method = first["preset"].where(first["augmenter"] != NO_AUGMENTATION, "before")
    columns = first["classifier"] + "_" + method
    return first.pivot_table("accuracy", ["seed", "repeat"], columns, sort=False).reset_index()


def tables_3_to_5(summary: pd.DataFrame) -> pd.DataFrame:
    """WGAN_MTD's accuracy, deviation, gain and stars: as published, and under each preset."""
    with files("wgan_mtd").joinpath("published.csv").open() as file:
        published = pd.read_csv(file, index_col=_CELL)
    published["published_gain"] = published["published"] - published["published_before"]
    ours = summary[summary["augmenter"] == "wgan_mtd"].set_index(_CELL)
    parts = [
        own[["after", "after_sd", "gain", "stars"]].set_axis(
            [preset, f"{preset}_sd", f"{preset}_gain", f"{preset}_stars"], axis=1
        )
        for preset, own in ours.groupby("preset", sort=False)
    ]
    before = ours.loc[~ours.index.duplicated(), ["before", "before_sd"]]
    return before.join([published, *parts]).reset_index()


def table_6(summary: pd.DataFrame) -> pd.DataFrame:
    """The three methods under the polynomial SVM at 20 rows."""
    cell = summary[(summary["rows"] == TRAINING_ROWS[-1]) & (summary["classifier"] == "svm_poly")]
    table = cell.pivot_table("after", ["dataset", "augmenter", "before"], "preset", sort=False)
    table.insert(0, "published", [PUBLISHED_TABLE_6[name][one] for name, one, _ in table.index])
    return table.reset_index()
