"""The `hcc-wgan-dnn` command."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from common import cli
from common.errors import InputError, errors_prefixed_with, listed
from common.files import check_outputs
from common.progress import Progress

app = cli.new_app("From spectra or a glycan table to a staged sample, with WGANs and a DNN.")

FileArgument = Annotated[
    Path | None, typer.Argument(help="CSV or .xlsx. Without it, scikit-learn's Breast Cancer.")
]
IntensitiesOption = Annotated[
    bool | None, typer.Option(help="Whether the columns are peak intensities; else it is inferred.")
]
IterationsOption = Annotated[
    int | None, typer.Option(min=1, help="Generator updates, in place of the preset's.")
]
CriticUpdatesOption = Annotated[
    int | None, typer.Option(min=1, help="For each generator update. The paper has 100.")
]
RepeatsOption = Annotated[int, typer.Option(min=1, help="Random 60/40 splits to score.")]
MergeOption = Annotated[
    list[str] | None, typer.Option(help="Also score classes as one: early=I,II. May be repeated.")
]
_EXAMPLE_ROWS = 80
_SHORT_ITERATIONS = 10_000


@app.command()
@cli.reports_errors
def peaks(
    folder: Annotated[Path, typer.Argument(help="Spectra, in one subfolder for each class.")],
    out: Annotated[Path, typer.Option(help="A .csv or .xlsx file.")] = Path("out/peaks.csv"),
    masses: Annotated[Path | None, typer.Option(help="A file with one m/z on each line.")] = None,
    like: Annotated[Path | None, typer.Option(help="Use this earlier table's peaks.")] = None,
    tolerance: Annotated[
        float | None, typer.Option(help="The m/z integrated on each side; else one peak width.")
    ] = None,
    signal_to_noise: Annotated[float, typer.Option(min=0, help="For finding peaks.")] = 4.0,
    min_share: Annotated[
        float, typer.Option(min=0, max=1, help="The share of spectra that must show a peak.")
    ] = 0.25,
    sample_sheet: cli.SampleSheetOption = None,
    label: Annotated[str | None, typer.Option(help="The sample sheet's column of classes.")] = None,
    groups: Annotated[str | None, typer.Option(help="Its column of subjects.")] = None,
) -> None:
    """Turn two-column m/z and intensity exports into a table of relative intensities."""
    from common.io.folders import files_by_class
    from common.io.output.run_folder import plot_beside
    from common.io.output.table_writer import check_table_name, write_table
    from common.io.tables.table_reader import read_table
    from hcc_wgan_dnn.spectra.peak_table import peak_windows, read_masses, read_peaks
    from hcc_wgan_dnn.spectra.spectrum_files import SPECTRUM_SUFFIXES

    picture = plot_beside(out)
    spectra = [path for path, _ in files_by_class(folder, SPECTRUM_SUFFIXES)]
    check_table_name(out)
    check_outputs([out, picture], [*spectra, masses, like, sample_sheet])
    with cli.progress_bars() as progress:
        found = read_peaks(
            folder,
            masses=read_masses(masses) if masses else None,
            like=read_table(like).frame if like else None,
            tolerance=tolerance,
            signal_to_noise=signal_to_noise,
            min_share=min_share,
            sample_sheet=sample_sheet,
            label=label,
            groups=groups,
            progress=progress,
        )
    from common.evaluation.plots import save_figure
    from hcc_wgan_dnn.cli.plots import spectrum_figure
    from hcc_wgan_dnn.spectra.spectrum_files import read_spectrum

    cli.show_decisions(found.decisions)
    if found.unmatched.any():
        names = found.table["sample"][found.unmatched]
        cli.say(f"Hardly any of the earlier peaks are in {listed(names)}", stderr=True)
    write_table(table := found.table, out)
    save_figure(spectrum_figure(read_spectrum(found.paths[0]), table), picture)
    count = len(peak_windows(table)[0])
    cli.say(f"Wrote {count} peaks of {len(table)} spectra to {out}, and a plot to {picture}")


@app.command()
@cli.reports_errors
@cli.configurable("recipe")
@cli.reading_options(peaks=True)
def train(
    file: FileArgument = None,
    label: cli.LabelOption = None,
    out: Annotated[Path, typer.Option(help="A folder for the results.")] = Path("out/hcc-wgan-dnn"),
    merge: MergeOption = None,
    groups: cli.GroupsOption = None,
    repeats: RepeatsOption = 10,
    seed: cli.SeedOption = 0,
    preset: cli.PresetOption = cli.Preset.default,
    iterations: IterationsOption = None,
    critic_updates: CriticUpdatesOption = None,
    intensities: IntensitiesOption = None,
    strategy: cli.StrategyOption = cli.Strategy.auto,
    tensorboard: cli.TensorBoardOption = None,
    overwrite: cli.OverwriteOption = False,
    *,
    reading: cli.Reading,
    config: cli.RunConfig,
) -> None:
    """Score the classifier on repeated splits, then fit it on all rows and save it."""
    from hcc_wgan_dnn.presets import PRESETS

    recipe = config.recipe("recipe", PRESETS[preset])
    names = ("model.smallsample", "metrics.csv", "confusion.csv", "confusion.png", "losses.png")
    run = cli.RunFolder(
        out, [*names, *cli.REPORT_FILES, cli.CONFIG_FILE], inputs=[file], overwrite=overwrite
    )
    dataset, merges = _dataset_and_merges(
        file, label, groups, merge, {"peaks": intensities} | reading
    )

    from common.evaluation.plots import png_of
    from common.evaluation.workers import Job, use_workers
    from hcc_wgan_dnn import WGANDNNClassifier, reproduce
    from hcc_wgan_dnn.cli import output
    from hcc_wgan_dnn.cli.plots import losses_figure

    with (
        use_workers(output.__name__, command=True),
        cli.training(strategy, run, tensorboard) as session,
        errors_prefixed_with(file),
    ):
        model = WGANDNNClassifier(
            preset=recipe,
            iterations=iterations,
            critic_updates=critic_updates,
            intensities=intensities,
            checkpoint_dir=session.checkpoint_dir,
            random_state=seed,
        )
        trials = reproduce.run_trials(model, dataset, repeats, seed, progress=session.progress)
        model.fit(dataset, progress=session.progress)
        if not session.writes:
            return
        model.checkpoint_dir = model.augmenter_.checkpoint_dir = None
        with run.writing() as folder:
            model.save(folder / "model.smallsample")
            config.write(folder / cli.CONFIG_FILE)
            losses = Job(partial(png_of, losses_figure(model)))
            output.describe(model)
            output.report_scores(trials, merges, folder)
            output.write_report(model, trials, seed, folder, session.progress)
            (folder / "losses.png").write_bytes(losses.result())
    cli.say(f"\nThe model, fitted on all {len(dataset)} samples, and report.html are in {out}")


def _read_spectra(folder: Path, spec: Any, progress: Progress) -> Any:
    from common.io.folders import file_names
    from common.io.new_samples import NewSamples
    from hcc_wgan_dnn.spectra.peak_table import read_peaks

    peaks = read_peaks(folder, like=spec.roles, progress=progress)
    return NewSamples(
        spec.validate(peaks.table),
        peaks.table[["sample"]],
        peaks.decisions,
        unread=file_names(peaks.unread, folder),
        reasons=["hardly any of the training peaks" * bool(own) for own in peaks.unmatched],
    )


cli.add_predict(app, _read_spectra)


@app.command("reproduce")
@cli.reports_errors
@cli.configurable("paper", "default")
@cli.reading_options(peaks=True)
def reproduce_tables(
    file: FileArgument = None,
    label: cli.LabelOption = None,
    out: Annotated[Path, typer.Option(help="A folder for the results.")] = Path(
        "out/hcc-reproduce"
    ),
    rows: Annotated[int, typer.Option(min=20, help="Synthetic rows for each class.")] = 4000,
    merge: MergeOption = None,
    groups: cli.GroupsOption = None,
    repeats: RepeatsOption = 3,
    seed: cli.SeedOption = 0,
    seeds: cli.SeedsOption = 1,
    preset: cli.PresetsOption = None,
    full: Annotated[
        bool, typer.Option(help=f"The paper's 300,000 iterations, not {_SHORT_ITERATIONS:,}.")
    ] = False,
    paper_steps: Annotated[
        bool, typer.Option(help="Sweep in steps of 20 and then 100 rows, not at 11 sizes.")
    ] = False,
    iterations: IterationsOption = None,
    critic_updates: CriticUpdatesOption = None,
    intensities: IntensitiesOption = None,
    strategy: cli.StrategyOption = cli.Strategy.auto,
    tensorboard: cli.TensorBoardOption = None,
    overwrite: cli.OverwriteOption = False,
    *,
    reading: cli.Reading,
    config: cli.RunConfig,
) -> None:
    """Run the paper's Fig. 4, Table 2 and Table 3 on any table; its own data is not public."""
    from common.presets import change_notes
    from hcc_wgan_dnn.presets import PRESETS

    names = ["figure_4.csv", "figure_4.png", "table_3.csv", "notes.txt", cli.CONFIG_FILE]
    names += ["metrics.csv", "confusion.csv", "confusion.png", "paper_preset"]
    run = cli.RunFolder(out, names, inputs=[file], overwrite=overwrite)
    short = PRESETS | {"paper": PRESETS["paper"].changed(iterations=_SHORT_ITERATIONS)}
    columns = cli.Preset.columns(preset)
    recipes = {
        name: config.recipe(name, (PRESETS if full else short)[name]) for name in columns.values()
    }
    dataset, merges = _dataset_and_merges(
        file, label, groups, merge, {"peaks": intensities} | reading
    )

    from hcc_wgan_dnn import WGANDNNClassifier, reproduce
    from hcc_wgan_dnn.cli import output

    steps = reproduce.PAPER_SWEEP if paper_steps else reproduce.SWEEP
    sizes = [size for size in steps if size < rows] + [rows]
    notes = ["The paper's own data is not public, so its figures are not reproduced by these."]
    if not paper_steps or rows < steps[-1]:
        notes.append(f"Shortened: {len(sizes)} sizes, of the paper's {len(reproduce.PAPER_SWEEP)}.")
    trials, sweeps, grids = {}, {}, {}
    with cli.training(strategy, run, tensorboard) as session, errors_prefixed_with(file):
        for column, name in columns.items():
            model = WGANDNNClassifier(
                preset=recipes[name],
                iterations=iterations,
                critic_updates=critic_updates,
                rows_per_class=rows,
                intensities=intensities,
                checkpoint_dir=session.checkpoint_dir,
            )
            notes += change_notes(column, model.config(), PRESETS[name])
            trials[column] = [
                trial
                for own in range(seed, seed + seeds)
                for trial in reproduce.run_trials(
                    model, dataset, repeats, own, progress=session.progress
                )
            ]
            sweeps[column] = reproduce.sweep(trials[column], sizes, session.progress)
            grids[column] = reproduce.grid(trials[column], rows, session.progress)
        if not session.writes:
            return
        with run.writing() as folder:
            output.write_reproduction(trials, sweeps, grids, merges, folder)
            (folder / "notes.txt").write_text("\n".join([*notes, ""]))
            config.write(folder / cli.CONFIG_FILE)
    cli.say("\n".join(["", *notes, f"Results are in {out}"]))


def _dataset_and_merges(
    file: Path | None,
    label: str | None,
    groups: str | None,
    merge: list[str] | None,
    reading: cli.Reading,
) -> tuple[Any, dict[str, list[str]]]:
    """Both are checked before training starts."""
    merges = {}
    for text in merge or []:
        name, _, members = text.partition("=")
        if not name or not members:
            raise InputError(f"--merge takes NAME=CLASS,CLASS, not {text!r}")
        merges[name.strip()] = [member.strip() for member in members.split(",")]
    import numpy as np

    from common.data.dataset import Dataset
    from common.data.input_spec import Modality
    from common.evaluation.metrics import merge_classes
    from common.evaluation.splits import require_testable
    from common.io.named_datasets import load_table

    if file is None:
        cli.say(f"No file given: using {_EXAMPLE_ROWS} rows of scikit-learn's Breast Cancer.")
        X, y = (part.sample(_EXAMPLE_ROWS, random_state=0) for part in load_table("breast_cancer"))
        dataset = Dataset.from_arrays(X, y)
    else:
        dataset = cli.read_dataset(
            file,
            reading,
            label=label,
            task=cli.Task.classification,
            groups=groups,
            modality=Modality.TABLE,
        )
    with errors_prefixed_with(file):
        require_testable(dataset)
        merge_classes(np.eye(len(dataset.classes)), dataset.classes.tolist(), merges)
    return dataset, merges
