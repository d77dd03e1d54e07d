"""Tables 1 to 3: ensembles of each size, with and without augmentation, beside single models."""

from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from common.data.dataset import Dataset, modality_of
from common.data.inspection import unchecked
from common.estimators.catalog import linear_svm
from common.files import PathLike
from common.progress import Progress, silent
from common.training.checkpoints import Checkpoint, described
from common.training.strategy import is_chief
from rmdl_aug.augmenters import augmenters_for
from rmdl_aug.ensemble.estimator import RMDLClassifier
from rmdl_aug.holdout import train_and_test
from rmdl_aug.presets import RECIPES, Family, Recipe, RMDLConfig

ENSEMBLES = (3, 9, 15, 30)
TABLE_OF = {"digits": 1, "mnist": 1, "cifar10": 1, "imdb": 3, "20newsgroups": 3}
CIFAR10_STEPS = 200_000
"""The paper's preset has the 140,000 DCGAN steps that it gives MNIST."""
_FAMILIES = {"DNN": ("dnn",), "CNN": ("cnn",), "RNN": ("gru", "lstm")}
_ROW = ["dataset", "model", "augmented"]


@dataclass(frozen=True)
class Size:
    """How far the experiment is shortened. None is all the samples, or the recipe's own setting."""

    images: int = 5000
    texts: int | None = None
    tested: int | None = None
    epochs: int | None = None
    most_tokens: int | None = None
    member_width: float | None = None
    iterations: int | None = None
    dcgan_width: float | None = None

    def notes(self) -> list[str]:
        """Each way in which this falls short of the paper's experiment."""
        sentences = {
            "images": "Training images: {:,}, not 5,000.",
            "texts": "Training texts: {:,}, not the whole corpus.",
            "tested": "Test samples: at most {:,}, not all.",
            "epochs": "Epochs of each member: {}.",
            "most_tokens": "Words of each text that CNNs and RNNs read: {}.",
            "member_width": "Widths of the members: {:.0%} of the preset's.",
            "iterations": "Steps of the image augmenters: at most {:,}, not 140,000 or 200,000.",
            "dcgan_width": "Channels of the DCGAN: {:g} of the paper's.",
        }
        return [
            sentence.format(getattr(self, name))
            for name, sentence in sentences.items()
            if getattr(self, name) != getattr(Size(), name)
        ]

    def applied_to(self, recipe: Recipe, dataset: str) -> Recipe:
        """Members never stop early, so that augmentation changes no number of updates."""
        ensemble, dcgan = recipe.ensemble, recipe.dcgan
        families = {
            kind: {name: self._narrowed(family) for name, family in own.items()}
            for kind, own in ensemble.families.items()
        }
        ensemble = ensemble.changed(
            families=families,
            encoder="none",
            early_stopping=False,
            epochs=self.epochs or ensemble.epochs,
            most_tokens=self.most_tokens or ensemble.most_tokens,
        )
        if dataset == "cifar10" and dcgan.iterations == RECIPES["paper"].dcgan.iterations:
            dcgan = replace(dcgan, iterations=CIFAR10_STEPS)
        dcgan = replace(dcgan, width=self.dcgan_width or dcgan.width)
        return replace(recipe, ensemble=ensemble, dcgan=dcgan)

    def _narrowed(self, family: Family) -> Family:
        least, most = (max(round(end * (self.member_width or 1)), 1) for end in family.width)
        return replace(family, width=(least, most))


SIZES = {
    "brief": Size(500, 500, 1000, 8, 100, 0.5, 500, 0.125),
    "laptop": Size(images=500, texts=500, tested=2000, epochs=8, iterations=1000, dcgan_width=0.25),
    "paper": Size(),
}


@dataclass(frozen=True)
class Experiment:
    """What all the runs of one reproduction share."""

    size: Size
    members: int = ENSEMBLES[-1]
    vectors: Any = None
    checkpoint_dir: PathLike | None = None
    progress: Progress = silent

    @unchecked()  # The test samples are the publisher's, however unusual.
    def run(
        self, name: str, dataset: Dataset, preset: str, recipe: Recipe, seed: int
    ) -> pd.DataFrame:
        """Test accuracies on one draw of the data. Smaller ensembles are the first members."""
        recipe = self.size.applied_to(recipe, name)
        is_text = dataset.modality == "text"
        count = self.size.texts if is_text else self.size.images
        train, test = train_and_test(dataset, train_size=count, seed=seed)
        test = np.random.default_rng(seed).permutation(test)[: self.size.tested]
        parts, vectors = (
            (dataset.part(train), dataset.part(test)),
            self.vectors if is_text else None,
        )
        settings = described(self.size, self.members, recipe, seed)
        identity = self.checkpoint_dir and (parts, settings, vectors and vectors.vectors)
        checkpoint = Checkpoint(self.checkpoint_dir, identity, writes=is_chief())
        if (rows := checkpoint.read()) is None:

            def progress(task: str, done: int, total: int) -> None:
                self.progress(f"{name}, {preset}, seed {seed}: {task}", done, total)

            model = RMDLClassifier(
                n_members=self.members,
                preset=recipe.ensemble,
                vectors=vectors,
                checkpoint_dir=self.checkpoint_dir,
                random_state=seed,
            )
            augmenters = augmenters_for(
                parts[0][0],
                recipe,
                iterations=self.size.iterations,
                vectors=vectors,
                checkpoint_dir=self.checkpoint_dir,
            )
            rows = _ensemble_rows(model, augmenters, *parts, progress)
            rows += _baseline_rows(recipe.ensemble, seed, *parts, progress)
            checkpoint.write(rows)
        about = {"dataset": name, "preset": preset, "seed": seed}
        sizes = {"trained_on": len(train), "tested_on": len(test)}
        return pd.DataFrame([about | row | sizes for row in rows])


def paper_tables(runs: pd.DataFrame) -> dict[int, pd.DataFrame]:
    """By the paper's numbers: each preset's mean over the seeds, and its standard deviation.

    Table 1 gives error rates, and its published values are not available.
    """
    in_errors = runs["dataset"].map(TABLE_OF) == 1
    runs = runs.assign(score=runs["accuracy"].mask(in_errors, 100 - runs["accuracy"]))
    with files("rmdl_aug").joinpath("published.csv").open() as file:
        table = runs[_ROW].drop_duplicates().merge(pd.read_csv(file), how="left", on=_ROW)
    for statistic, suffix in (("mean", ""), ("std", "_sd"), ("size", "_seeds")):
        for preset, own in runs.groupby("preset", sort=False):
            values = own.groupby(_ROW)["score"].agg(statistic)
            table = table.join(values.rename(f"{preset}{suffix}"), on=_ROW)
    numbers = table["dataset"].map(lambda name: TABLE_OF.get(name, 2))
    return dict(list(table.groupby(numbers.to_numpy())))


def _ensemble_rows(
    model: RMDLClassifier, augmenters: list[Any], train: Any, test: Any, progress: Progress
) -> list[dict[str, Any]]:
    plain = _scores(model.fit(*train, progress=progress), test, progress)
    model.fit(*train, augmenter=augmenters, progress=progress)
    offered = " + ".join(type(augmenter).__name__ for augmenter in augmenters)
    used = next((trial["source"] for trial in model.amount_trials_ if trial["chosen"]), offered)
    # Where validation chose no generated samples, these are the same members.
    augmented = plain if used == "none" else _scores(model, test, progress)
    return [
        *(row | {"augmented": False, "samples_from": "none"} for row in plain),
        *(row | {"augmented": True, "samples_from": used} for row in augmented),
    ]


def _scores(model: RMDLClassifier, test: Any, progress: Progress) -> list[dict[str, Any]]:
    """Of the average member of each family, then of each ensemble."""
    (X, true), members = test, model.networks_
    logits = model.member_logits(X, progress=progress)
    updates = np.array([member.updates for member in members])

    def row(name: str, outputs: np.ndarray, steps: Any) -> dict[str, Any]:
        accuracy = 100 * np.mean(model.classes_[outputs.argmax(axis=-1)] == true)
        return {"model": name, "accuracy": accuracy, "updates": int(steps)}

    rows = []
    for name, families in _FAMILIES.items():
        if own := [at for at, member in enumerate(members) if member.spec.family in families]:
            rows.append(row(name, logits[own], updates[own].mean()))
    for count in [*(count for count in ENSEMBLES if count < len(members)), len(members)]:
        votes = model.first(count).vote(logits[:count])
        rows.append(row(f"{count} members", votes, updates[:count].sum()))
    return rows


def _baseline_rows(
    config: RMDLConfig, seed: int, train: Any, test: Any, progress: Progress
) -> list[dict[str, Any]]:
    kind = modality_of(train[0])
    accuracy = {"Linear SVM": linear_svm(kind).fit(*train).score(*test)}
    if kind == "image" and "cnn" in config.families["image"]:
        # Tang's deep L2-SVM: a CNN whose last layer is an SVM for each class against the rest.
        from common.backend import keras

        cnn = replace(config.families["image"]["cnn"], label_smoothing=0.0)
        config = replace(config, families={"image": {"cnn": cnn}}, loss=keras.losses.squared_hinge)
        deep_svm = RMDLClassifier(n_members=1, preset=config, random_state=seed)
        accuracy["Deep L2-SVM"] = deep_svm.fit(*train, progress=progress).score(*test)
    return [
        {"model": name, "accuracy": 100 * value, "augmented": False, "samples_from": "none"}
        for name, value in accuracy.items()
    ]
