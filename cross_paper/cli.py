"""The `cross-paper` command."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from common import cli
from common.cli import encoders
from common.cli.evaluate import evaluate
from common.errors import InputError, errors_prefixed_with
from cross_paper.export import export

app = cli.new_app("Does augmentation help your data, and which model should you use?")

AugmentersOption = Annotated[
    list[str] | None,
    typer.Option(
        help="Only this one; may be repeated. For tables: noise, smote, gaussian, wgan_mtd,"
        " filtered_wgan, auto, and only on request mtd and wgan. For images: geometric, pairs,"
        " dcgan. For texts: word_vectors. With an encoder, also wgan_mtd and filtered_wgan."
    ),
]
_EXAMPLE_ROWS = 30


@app.command()
@cli.reports_errors
@cli.configurable()
@cli.reading_options(peaks=True)
def compare(
    data: Annotated[
        Path | None,
        typer.Argument(help="A table, or a folder or .npz of images or texts. Else 30 wines."),
    ] = None,
    label: cli.LabelOption = None,
    task: cli.TaskOption = None,
    out: Annotated[Path, typer.Option(help="A folder for the results.")] = Path("out/compare"),
    groups: cli.GroupsOption = None,
    augmenter: AugmentersOption = None,
    classifier: Annotated[
        list[str] | None,
        typer.Option(
            help="Only this one; may be repeated. For tables: svm_poly, svm_rbf, tree, naive_bayes,"
            " forest, logistic, lda, dnn, and only on request rmdl. The model saved is then their"
            " blend."
        ),
    ] = None,
    regressor: Annotated[
        list[str] | None,
        typer.Option(
            help="For a numeric target, test augmentation with only this one; may be repeated:"
            " svm_poly, svm_rbf, tree, neighbours, forest, ridge."
        ),
    ] = None,
    scoring: Annotated[
        str | None,
        typer.Option(help="balanced_accuracy if left out, or accuracy, f1_macro or roc_auc."),
    ] = None,
    thorough: Annotated[bool, typer.Option(help="Full schedules and more repeats.")] = False,
    folds: Annotated[int | None, typer.Option(min=2, help="Else 5, or 3 if not a table.")] = None,
    repeats: Annotated[int | None, typer.Option(min=1, help="Else by the data's size.")] = None,
    text: cli.TextOption = None,
    encoder: encoders.EncoderOption = None,
    unlabelled: encoders.UnlabelledOption = None,
    vectors: cli.VectorsOption = None,
    image_size: cli.ImageSizeOption = None,
    seed: cli.SeedOption = 0,
    strategy: cli.StrategyOption = cli.Strategy.auto,
    overwrite: cli.OverwriteOption = False,
    *,
    reading: cli.Reading,
    config: cli.RunConfig,
) -> None:
    """Cross-validate augmenters and models, give a verdict, and save the best model."""
    names = ("results.csv", "checks.csv", "settings.json", "model.smallsample", *cli.REPORT_FILES)
    ranked = [encoders.UNLABELLED_FILE] if unlabelled else []
    run = cli.RunFolder(
        out,
        [*names, *ranked, cli.CONFIG_FILE],
        inputs=[data, vectors, unlabelled],
        overwrite=overwrite,
    )
    side = encoders.photo_side(data, image_size, encoder) or 32
    options = {"label": label, "task": task, "text": text, "groups": groups, "longest_side": side}
    dataset = _wines(seed) if data is None else cli.read_dataset(data, reading, **options)
    pile = encoders.read_unlabelled(unlabelled, dataset, reading)

    from common.evaluation.scoring import scoring_named

    if scoring is not None and dataset.task != cli.Task.regression:
        scoring_named(scoring)  # Before the slow imports.

    import numpy as np

    from common.evaluation.workers import use_workers
    from common.io.output.table_writer import write_table
    from cross_paper import _compare

    if dataset.test_mask is not None:
        cli.say(f"The data's own {dataset.test_mask.sum()} test samples are left out.", stderr=True)
        dataset = dataset.subset(np.flatnonzero(~dataset.test_mask))
    # Here too, so that the same workers go on to draw the figures.
    with use_workers("cross_paper.report", wanted=dataset.modality == "table", command=True):
        with cli.training(strategy) as session, errors_prefixed_with(data):
            result = _compare.compare(
                dataset,
                augmenters=augmenter,
                classifiers=classifier,
                regressors=regressor,
                scoring=scoring,
                folds=folds,
                repeats=repeats,
                thorough=thorough,
                vectors=vectors,
                encoder=encoder,
                unlabelled=pile[0],
                random_state=seed,
                progress=session.progress,
            )
            if not session.writes:
                return
        result.settings |= cli.run_settings("cross-paper", seed)
        with run.writing() as folder, cli.progress_bars() as progress:
            result.best_estimator_.save(folder / "model.smallsample")
            config.write(folder / cli.CONFIG_FILE)
            write_table(result.table, folder / "results.csv")
            encoders.write_unlabelled(result.best_estimator_, *pile, folder)
            write_table(result.checks, folder / "checks.csv")
            (folder / "settings.json").write_text(json.dumps(result.settings, indent=2) + "\n")
            report = result.report(progress)
            report.write(folder)

    scores = result.table.pivot_table("score", "augmenter", "classifier", sort=False)
    if (scorer := result.held_out.scorer).for_classes:
        title = f"Held-out {result.held_out.score_name} (%) on real samples"
        cli.show((100 * scores).reset_index(), title, digits=0)
    else:
        shown = scores.map(scorer.shown, na_action="ignore")
        cli.show(shown.reset_index(), "Held-out RMSE of plain models on real samples")
    for name, reason in result.failures.items():
        cli.say(f"Could not run {name}: {reason}", stderr=True)
    cli.show_decisions(result.decisions[len(dataset.decisions) :])
    cli.say("\n".join(["", *report.opening(), *report.verdict, "", f"Open {out / 'report.html'}"]))


cli.add_predict(app)
app.command()(evaluate)
app.command()(export)


@app.command()
@cli.reports_errors
@cli.configurable()
@cli.reading_options(peaks=True)
def benchmark(
    data: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Tables, folders of tables, or wine, breast_cancer, seeds or cervical."
            " Else the first two, which need no download."
        ),
    ] = None,
    label: Annotated[str, typer.Option(help="The column that holds the label.")] = "label",
    task: cli.TaskOption = None,
    out: Annotated[Path, typer.Option(help="A folder for the results.")] = Path("out/benchmark"),
    size: Annotated[
        list[int] | None, typer.Option(min=4, help="Training rows; may be repeated. Else 20, 40.")
    ] = None,
    repeats: Annotated[int, typer.Option(min=2, help="Random splits of each size.")] = 10,
    augmenter: AugmentersOption = None,
    seed: cli.SeedOption = 0,
    strategy: cli.StrategyOption = cli.Strategy.auto,
    overwrite: cli.OverwriteOption = False,
    *,
    reading: cli.Reading,
    config: cli.RunConfig,
) -> None:
    """Rank the table augmenters, and SDV's if installed, over data sets and sizes. It resumes."""
    sources = _tables_in(data or [Path("wine"), Path("breast_cancer")])
    names = ("gains.csv", "ranking.csv", "ranking.png", cli.CONFIG_FILE)
    run = cli.RunFolder(out, names, inputs=sources, overwrite=overwrite)
    distinct = len({source.stem for source in sources}) == len(sources)
    datasets = {
        source.stem if distinct else str(source): cli.read_dataset(
            source, reading, label=label, task=task, modality="table"
        )
        for source in sources
    }
    if len(tasks := {dataset.task for dataset in datasets.values()}) > 1:
        raise InputError("some tables have classes and some a numeric target; rank them apart")
    measure = "Points of accuracy gained by paper 1's four classifiers"
    if "regression" in tasks:
        measure = "Cut in the RMSE (%) of two SVRs, a tree and neighbours"

    from common.data.input_spec import Modality
    from common.evaluation.plots import save_figure
    from common.io.output.table_writer import write_table
    from cross_paper import catalog
    from cross_paper.benchmark import ranking, run_benchmark, sdv
    from cross_paper.report import plots

    offered = catalog.augmenters_for(Modality.TABLE) | sdv.installed_peers()
    chosen = catalog.chosen(augmenter, offered, {}, "augmenter")
    with cli.training(strategy) as session:
        gains, failures = run_benchmark(
            datasets,
            chosen,
            out / "parts",
            sizes=sorted(set(size or (20, 40))),
            repeats=repeats,
            seed=seed,
            progress=session.progress,
        )
    for name, reason in failures.items():
        cli.say(f"Could not run {name}: {reason}", stderr=True)
    if gains.empty:
        raise InputError("nothing could be run")
    with run.writing() as folder:
        config.write(folder / cli.CONFIG_FILE)
        write_table(gains, folder / "gains.csv")
        write_table(ranks := ranking(gains), folder / "ranking.csv")
        save_figure(plots.benchmark_figure(ranks, measure), folder / "ranking.png")
    cli.show(ranks, measure)
    cli.say(f"\nResults are in {out}")


def _wines(seed: int) -> Any:
    from common.data.dataset import Dataset
    from common.evaluation.splits import draw_split
    from common.io.named_datasets import load_table

    cli.say(f"No file given: using {_EXAMPLE_ROWS} rows of scikit-learn's Wine.", stderr=True)
    X, y = load_table("wine")
    train, _ = draw_split(Dataset.from_arrays(X, y), _EXAMPLE_ROWS, seed)
    return Dataset.from_arrays(X.iloc[train], y.iloc[train])


def _tables_in(sources: list[Path]) -> list[Path]:
    from common.io.folders import files_by_class

    found = []
    for source in sources:
        inside = source.is_dir() and files_by_class(source, {".csv", ".tsv", ".xlsx"})
        found += [path for path, _ in inside] if inside else [source]
    return list(dict.fromkeys(found))
