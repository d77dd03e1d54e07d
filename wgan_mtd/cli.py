"""The `wgan-mtd` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from common import cli
from common.errors import InputError, errors_prefixed_with
from common.files import check_outputs

app = cli.new_app("Virtual rows for tiny labelled tables, from a WGAN bounded by MTD.")


class Method(StrEnum):
    wgan_mtd = "wgan-mtd"
    mtd = "mtd"
    wgan = "wgan"


class PaperTable(StrEnum):
    wine = "wine"
    seeds = "seeds"
    cervical = "cervical"


@app.command()
@cli.reports_errors
@cli.configurable("recipe")
@cli.reading_options()
def augment(
    file: Annotated[
        Path | None, typer.Argument(help="CSV or .xlsx. Without it, 20 rows of Wine are used.")
    ] = None,
    label: cli.LabelOption = None,
    task: cli.TaskOption = None,
    rows: Annotated[
        int | None, typer.Option(min=0, help="Rows to add; 100, or as many as the table has.")
    ] = None,
    out: Annotated[Path, typer.Option(help="A .csv or .xlsx file.")] = Path("out/augmented.csv"),
    seed: cli.SeedOption = 0,
    preset: cli.PresetOption = cli.Preset.default,
    method: Annotated[Method, typer.Option(help="Or one of its baselines.")] = Method.wgan_mtd,
    check: Annotated[bool, typer.Option(help="Measure accuracy before and after.")] = True,
    groups: cli.GroupsOption = None,
    plot: Annotated[bool, typer.Option(help="Save a picture beside the table.")] = True,
    save: Annotated[Path | None, typer.Option(help="Also save the fitted augmenter.")] = None,
    strategy: cli.StrategyOption = cli.Strategy.auto,
    tensorboard: cli.TensorBoardOption = None,
    overwrite: cli.OverwriteOption = False,
    *,
    reading: cli.Reading,
    config: cli.RunConfig,
) -> None:
    """Write a table's real rows, then virtual ones, and measure whether they help."""
    from common.data.input_spec import Modality
    from common.data.synthetic import SYNTHETIC
    from common.io.output.augmented_table import augmented_table
    from common.io.output.run_folder import plot_beside
    from common.io.output.table_writer import check_table_fits, check_table_name, write_table
    from common.io.sources import table_dataset
    from common.io.tables.table_reader import read_table
    from wgan_mtd.presets import MTD_PRESETS, PRESETS

    recipe = config.recipe("recipe", (MTD_PRESETS if method == Method.mtd else PRESETS)[preset])
    roles = {name: reading.pop(name, ()) for name in ("drop", "keep")}
    picture = plot_beside(out, overwrite=overwrite) if plot else None
    check_table_name(out)
    check_outputs([out, picture, save], [file])
    if "sample_sheet" in reading:
        raise InputError("--sample-sheet describes the files of a folder, and this is a table")
    if file is None:
        from wgan_mtd.accuracy_check import wine_example

        table, label = wine_example(seed), "label"
    else:
        table = read_table(file, label=label, **reading)
    with errors_prefixed_with(file):
        dataset = table_dataset(
            table,
            label=label,
            needs_label=False,
            task=task,
            groups=groups,
            modality=Modality.TABLE,
            peaks=False,
            **roles,
        )
        cli.show_decisions(dataset.decisions)
        table = table.real_rows()
        if SYNTHETIC in table.frame:
            raise InputError(f"rename the column {SYNTHETIC!r}: the output needs that name")
        check_table_fits(out, len(table.frame) + (rows or 0), table.frame.shape[1] + 1)
        X, y = table.split(label) if label else (table.frame, None)

        import wgan_mtd
        from wgan_mtd.accuracy_check import check_on_own_rows, check_on_wine

        kind = getattr(wgan_mtd, method.name.replace("_", "").upper())
        augmenter = kind(preset=recipe, n_samples=rows, random_state=seed)
        with cli.training(strategy, tensorboard=tensorboard) as session:
            made = augmenter.fit(dataset, progress=session.progress).sample()
            new_X, new_y = made if label else (made, None)
            result = None
            if check and file is None:
                result = check_on_wine(augmenter, seed, session.progress)
            elif check and label:
                result = check_on_own_rows(augmenter, dataset, seed, session.progress)
            if not session.writes:
                return
    for warning in augmenter.quality_warnings():
        cli.say(warning, stderr=True)

    new = new_X if y is None else new_X.assign(**{str(y.name): new_y})
    write_table(augmented_table(table, new, as_text=out.suffix.lower() == ".csv"), out)
    cli.say(f"Wrote {len(X)} real and {len(new)} virtual rows to {out}")
    cli.say(f"The settings that repeat this run are in {config.write_beside(out)}")
    if save:
        augmenter.save(save)
    summary = result.summary if result else None
    if picture:
        from common.evaluation.plots import save_figure
        from wgan_mtd.plots import augmentation_figure

        save_figure(augmentation_figure(augmenter, (X, y), (new_X, new_y), summary), picture)
        cli.say(f"Saved a plot as {picture}")
    if result:
        if summary is not None:
            shown = summary[["classifier", "before", "after", "gain", "p_value"]]
            if dataset.task == "regression":
                shown = shown.rename(columns={"classifier": "regressor"})
                shown[["before", "after"]] = shown[["before", "after"]].map("{:.4g}".format)
            cli.show(shown, result.title)
        for note in result.notes:
            cli.say(note)


@app.command("reproduce")
@cli.reports_errors
@cli.configurable("paper", "default", "paper_mtd", "default_mtd")
def reproduce_tables(
    out: Annotated[Path, typer.Option(help="A folder for the results.")] = Path("out/wgan-mtd"),
    dataset: Annotated[
        list[PaperTable] | None, typer.Option(help="May be repeated; all three if left out.")
    ] = None,
    repeats: Annotated[int, typer.Option(min=2, help="Random splits of each size.")] = 30,
    stratified: Annotated[bool, typer.Option(help="Keep the class proportions.")] = True,
    seed: cli.SeedOption = 0,
    seeds: cli.SeedsOption = 1,
    preset: cli.PresetsOption = None,
    strategy: cli.StrategyOption = cli.Strategy.auto,
    tensorboard: cli.TensorBoardOption = None,
    overwrite: cli.OverwriteOption = False,
    *,
    config: cli.RunConfig,
) -> None:
    """Run Tables 2 to 6 with the paper's recipe and the default, beside the published figures."""
    from common.presets import change_notes
    from wgan_mtd.presets import MTD_PRESETS, PRESETS

    names = ["scores.csv", "table_2.csv", "tables_3_to_5.csv", "table_6.csv", "gains.png"]
    run = cli.RunFolder(out, [*names, "notes.txt", cli.CONFIG_FILE], overwrite=overwrite)
    recipes, notes = {}, []
    for column, name in cli.Preset.columns(preset).items():
        gan = config.recipe(name, PRESETS[name])
        mtd = config.recipe(f"{name}_mtd", MTD_PRESETS[name])
        notes += change_notes(column, gan, PRESETS[name])
        notes += change_notes(column, mtd, MTD_PRESETS[name])
        recipes[column] = gan, mtd

    import pandas as pd

    from common.data.dataset import Dataset
    from common.evaluation.plots import save_figure
    from common.io.named_datasets import load_table
    from common.io.output.table_writer import write_table
    from wgan_mtd import reproduce
    from wgan_mtd.plots import gains_figure

    datasets = {
        name.value: Dataset.from_arrays(*load_table(name.value)) for name in dataset or PaperTable
    }
    if repeats < reproduce.REPEATS:
        notes.append(f"Shortened: {repeats} repetitions, where the paper has {reproduce.REPEATS}.")
    if len(datasets) < len(PaperTable):
        notes.append(f"Shortened: {len(datasets)} of the paper's {len(PaperTable)} tables.")
    with cli.training(strategy, tensorboard=tensorboard) as session:
        scores = pd.concat(
            reproduce.run_tables(
                datasets,
                *recipe,
                repeats=repeats,
                stratified=stratified,
                seed=own,
                progress=session.progress,
                task=f"Seed {own}, {column}",
            ).assign(preset=column, seed=own)
            for column, recipe in recipes.items()
            for own in range(seed, seed + seeds)
        ).reset_index(drop=True)
        if not session.writes:
            return
    summary, columns = reproduce.summary_of(scores), ["published", *recipes]
    tables, comparison = reproduce.tables_3_to_5(summary), reproduce.table_6(summary)
    gains = ", ".join(f"{name} {tables[f'{name}_gain'].mean():+.2f}" for name in columns)
    notes = [*(notes or ["Nothing was shortened or changed."]), f"Mean gain in points: {gains}."]
    with run.writing() as folder:
        for name, frame in (
            ("scores", scores),
            ("table_2", reproduce.table_2(scores)),
            ("tables_3_to_5", tables),
            ("table_6", comparison),
        ):
            write_table(frame, folder / f"{name}.csv")
        save_figure(gains_figure(tables), folder / "gains.png")
        (folder / "notes.txt").write_text("\n".join([*notes, ""]))
        config.write(folder / cli.CONFIG_FILE)

    shown = tables[["dataset", "rows", "classifier", "published_before", "before", *columns]]
    cli.show(shown, f"Tables 3 to 5: accuracy (%) over {seeds} x {repeats} repetitions", digits=1)
    cli.show(comparison, "Table 6: the polynomial SVM at 20 rows", digits=1)
    cli.say("\n".join(["", *notes, f"Results are in {out}"]))
