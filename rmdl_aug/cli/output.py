"""What the `rmdl-aug` command shows and writes after training."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from common import cli
from common.data.dataset import Dataset
from common.data.synthetic import SYNTHETIC
from common.errors import InputError
from common.evaluation.held_out import HeldOut
from common.evaluation.plots import save_figure
from common.evaluation.splits import Split
from common.io.output.table_writer import write_table
from common.progress import Progress
from common.report import sources
from common.report.frame import Report
from rmdl_aug import holdout, reproduce
from rmdl_aug.cli import plots
from rmdl_aug.ensemble.estimator import RMDLClassifier
from rmdl_aug.ensemble.regressor import RMDLRegressor

Model = RMDLClassifier | RMDLRegressor


def report_members(model: Model, samples: int, out: Path) -> None:
    if model.amount_trials_:
        trials = pd.DataFrame(model.amount_trials_)
        write_table(trials, out / "amounts.csv")
        cli.show(trials, "Shares of generated samples, each tried on one member")
        if trials["chosen"][0]:
            cli.say("Generated samples did not clearly help, so none are used.")
    write_table(model.summary(), out / "members.csv")
    if model.networks_:
        score = "R²" if isinstance(model, RMDLRegressor) else "accuracy"
        save_figure(plots.learning_curves(model.networks_, score), out / "curves.png")
    cli.show(model.summary(), f"Members, trained on {samples} real samples")


def report_test(
    model: Model, dataset: Dataset, split: Split, seed: int, out: Path, progress: Progress
) -> None:
    train, test = split
    if not len(test):
        return
    used = replace(dataset.subset(np.r_[train, test]), decisions=model.decisions_)
    voters = "; ".join(model.summary().query("vote > 0")["member"])
    held_out = HeldOut.of_test_samples(
        model,
        used,
        np.arange(len(train), len(used)),
        progress,
        scoring="accuracy",
        features=model.encoder_features(dataset.subset(train).X),
        model=f"an ensemble after Harby and others (2023), in which these voted: {voters}",
        design=f"predicting {len(test):,} samples that played no part in training",
    )
    if isinstance(model, RMDLRegressor):
        scores, title = holdout.held_out_errors(held_out), "Errors"
    else:
        labels, called = (used.classes[y] for y in (held_out.y, held_out.answers))
        scores, matrix, classes = holdout.held_out_scores(labels, called, held_out.groups)
        cli.write_confusion(matrix, classes, f"{len(test)} test samples", out)
        title = "Scores (%)"
    write_table(scores, out / "metrics.csv")
    cli.show(scores, f"{title} on {len(test)} test samples, with 95% intervals")
    settings = cli.run_settings("rmdl-aug", seed)
    report = Report(held_out, _verdict(model), (), [sources.RMDL], settings, progress)
    report.write(out)
    cli.say("\n".join(report.opening()))


def _verdict(model: Model) -> list[str]:
    if not model.amount_trials_:
        return ["Augmentation was not tested.", "cross-paper compare tells whether it helps."]
    chosen = next(trial for trial in model.amount_trials_ if trial["chosen"])
    if chosen is model.amount_trials_[0]:
        return ["Generated samples did not clearly help, so none are used."]
    return [
        f"Samples from {chosen['source']} are used.",
        "They did best on the validation samples. That is a choice and not a test; cross-paper"
        " compare tells whether they help.",
    ]


def write_reproduction(runs: pd.DataFrame, notes: list[str], out: Path) -> None:
    tables = reproduce.paper_tables(runs)
    for number, table in tables.items():
        write_table(table, out / f"table_{number}.csv")
    write_table(runs, out / "runs.csv")
    save_figure(plots.reproduction_figure(tables), out / "tables.png")
    (out / "notes.txt").write_text("".join(f"{note}\n" for note in notes), encoding="utf-8")


def show_reproduction(runs: pd.DataFrame) -> None:
    for name, own in runs.groupby("dataset", sort=False):
        ((number, table),) = reproduce.paper_tables(own).items()
        row = own.iloc[0]
        title = (
            f"Table {number}, {name}: {'error rate' if number == 1 else 'accuracy'} (%) from"
            f" {row['trained_on']} samples, on {row['tested_on']} test samples"
        )
        cli.show(table[["model", "augmented", "published", *own["preset"].unique()]], title)


def write_texts(
    real: pd.DataFrame, column: str | None, texts: list[str], made_from: np.ndarray, out: Path
) -> None:
    """Each new text stands in a copy of its source's row, with its label, id and all the rest."""
    if SYNTHETIC in real:
        raise InputError(f"rename the column {SYNTHETIC!r}: the output needs that name")
    new = real.iloc[made_from].assign(**{column or "text": texts, SYNTHETIC: 1})
    write_table(
        pd.concat([real.assign(**{SYNTHETIC: 0}), new], ignore_index=True), out / "texts.csv"
    )
