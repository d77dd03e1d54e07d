"""What the `hcc-wgan-dnn` command shows and writes after training."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from common import cli
from common.evaluation.folds import class_probabilities
from common.evaluation.held_out import HeldOut
from common.evaluation.plots import save_figure
from common.io.output.table_writer import write_table
from common.progress import Progress
from common.report import sources
from common.report.frame import Report
from common.report.wording import counted
from hcc_wgan_dnn import reproduce
from hcc_wgan_dnn.cli.plots import sweep_figure


def describe(model: Any) -> None:
    peaks = model.intensities_
    if peaks.rare_peaks_:
        cli.say(
            f"{len(peaks.rare_peaks_)} peaks are too rare to use; {len(peaks.peaks_)} are kept."
        )
    kept = ", ".join(f"{name} {share:.0%}" for name, share in model.augmenter_.kept_share_.items())
    cli.say(f"Share of generated rows that passed the critic: {kept}")
    for warning in model.augmenter_.quality_warnings():
        cli.say(warning, stderr=True)


def report_scores(trials: list[Any], merges: dict[str, list[str]], out: Path) -> None:
    matrices, classes = [trial.model_confusion() for trial in trials], trials[0].dataset.classes
    scores = reproduce.score_table(trials, merges)
    write_table(scores, out / "metrics.csv")
    title = f"Test samples of {len(trials)} split{'s' * (len(trials) > 1)}"
    cli.show(cli.write_confusion(np.sum(matrices, axis=0), classes, title, out), title)
    cli.show(scores, "Scores (%) on the held-out 40%, with 95% intervals")


def write_reproduction(
    trials: dict[str, list[Any]],
    sweeps: dict[str, Any],
    grids: dict[str, Any],
    merges: dict[str, list[str]],
    out: Path,
) -> None:
    """Each dict has an entry for each preset's column."""
    for column, own in trials.items():
        cli.say(f"\nTable 2: {column}")
        report_scores(own, merges, out if column == list(trials)[-1] else out / column)
    sweep = reproduce.side_by_side(sweeps, reproduce.PUBLISHED_SWEEP)
    grid = reproduce.side_by_side(grids, reproduce.PUBLISHED_GRID)
    save_figure(sweep_figure(sweep), out / "figure_4.png")
    for table, name in ((sweep, "Figure 4"), (grid, "Table 3")):
        write_table(table, out / f"{name.lower().replace(' ', '_')}.csv")
        shown = table[table["score"] == "accuracy"].drop(columns="score")
        cli.show(shown, f"{name}: accuracy (%)", digits=1)


def write_report(model: Any, trials: list[Any], seed: int, out: Path, progress: Progress) -> None:
    dataset = replace(trials[0].dataset, decisions=model.decisions_)
    classes, share = len(dataset.classes), f"{reproduce.TRAINING_SHARE:.0%}"
    held_out = HeldOut.of_models(
        dataset,
        [
            (one.split[1], partial(class_probabilities, one.model, classes=classes))
            for one in trials
        ],
        model="a dense network trained on rows from a Wasserstein GAN for each class, after Liu and"
        " others (2019)",
        design=f"{counted(len(trials), 'random split')}, each training on {share} of the samples",
    )
    verdict = [
        "Augmentation was not tested.",
        "This model always uses synthetic rows; cross-paper compare tells whether they help.",
        f"The estimate is from models trained on {share} of the samples. The saved one had all.",
    ]
    settings = cli.run_settings("hcc-wgan-dnn", seed)
    report = Report(held_out, verdict, (), [sources.WGAN_DNN], settings, progress)
    report.write(out)
    cli.say("\n".join(report.opening()))
