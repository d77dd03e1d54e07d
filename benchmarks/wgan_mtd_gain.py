"""Accuracy gained by WGAN_MTD and its controls, on the paper's tables and the development suite."""

from functools import partial

import pandas as pd

from benchmarks.harness import development_tables, resumable
from common import GaussianAugmenter, NoiseAugmenter, SMOTEAugmenter
from common.data.dataset import Dataset
from common.evaluation.statistics.significance import summarise
from common.io.named_datasets import load_table
from common.training.many_small.wgan import as_trained, start_run
from wgan_mtd import MTD, WGANMTD, reproduce


class Untrained(WGANMTD):
    """The default's bounds and first weights: what is left without adversarial training."""

    @classmethod
    def _fit_all(cls, augmenters, tables, progress):
        for augmenter, table in zip(augmenters, tables, strict=True):
            augmenter.gans_ = [
                as_trained(job, start_run(job)) for job in augmenter._gan_jobs(*table)
            ]

    def quality_warnings(self):
        return []  # They come from the checks made in training.


METHODS = {
    "default": WGANMTD(),
    "paper_preset": WGANMTD(preset="paper"),
    "untrained": Untrained(),
    "gaussian": GaussianAugmenter(),
    "smote": SMOTEAugmenter(),
    "noise": NoiseAugmenter(),
    "mtd": MTD(),
}


def report(suite: str, datasets: dict[str, Dataset], **protocol) -> None:
    parts = []
    for name, method in METHODS.items():
        augmenters = {name: method.set_params(n_samples=reproduce.VIRTUAL_ROWS)}
        run = partial(reproduce.run_protocol, datasets, augmenters, **protocol)
        scores = resumable(f"wgan_mtd_gain/{suite}_{name}", run)
        summary = summarise(scores, by=["dataset", "rows"])
        parts.append(summary.assign(seconds=scores["seconds"][0], peak_gb=scores["peak_gb"][0]))
    summary = pd.concat(parts)
    print(f"\n{suite}: mean accuracy with no augmentation {summary['before'].mean():.1f}")
    print(summary.groupby("augmenter", sort=False)[["gain", "seconds", "peak_gb"]].mean().round(2))
    for key in ("dataset", "classifier"):
        print(summary.pivot_table("gain", key, "augmenter", sort=False).round(1).to_string())


def main() -> None:
    papers = {name: Dataset.from_arrays(*load_table(name)) for name in reproduce.DATASETS}
    report("paper", papers)
    control = reproduce.run_protocol(papers, {}, classifiers=["logistic"])
    print(f"Logistic regression with no augmentation: {control['accuracy'].mean():.1f}")
    report("dev", development_tables(), sizes=(20, 35, 50), repeats=10)


if __name__ == "__main__":
    main()
