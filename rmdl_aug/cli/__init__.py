"""The `rmdl-aug` command."""

from dataclasses import replace
from enum import StrEnum
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer

from common import cli
from common.cli import encoders
from common.errors import InputError, errors_prefixed_with, require_choice
from common.limits import require_within
from common.presets import change_notes
from rmdl_aug.presets import RECIPES, Recipe

app = cli.new_app("Random ensembles of DNNs, CNNs and RNNs for images, text, tables and clips.")

TrainSizeOption = Annotated[int | None, typer.Option(min=4, help="Use only this many samples.")]
IterationsOption = Annotated[
    int | None, typer.Option(min=1, help="Training steps of the image augmenter.")
]
_DATA = (
    "A folder with a subfolder of images or texts for each class, a CSV, .xlsx or .npz file, or"
    " one of digits, mnist, cifar10, imdb, 20newsgroups, reuters, wos-5736, wos-11967, wos-46985."
)


class Size(StrEnum):
    brief = "brief"
    laptop = "laptop"
    paper = "paper"


class ImageMethod(StrEnum):
    dcgan = "dcgan"
    pairs = "pairs"


@app.command()
@cli.reports_errors
@cli.configurable("ensemble", "dcgan", "pairs", "words")
@cli.reading_options()
def train(
    data: Annotated[Path, typer.Argument(help=_DATA)] = Path("digits"),
    label: cli.LabelOption = None,
    task: cli.TaskOption = None,
    text: cli.TextOption = None,
    out: Annotated[Path, typer.Option(help="A folder for the results.")] = Path("out/rmdl-aug"),
    members: Annotated[
        int | None,
        typer.Option(min=1, help="Networks to train. Else 3, if they could earn a vote."),
    ] = None,
    encoder: encoders.EncoderOption = None,
    unlabelled: encoders.UnlabelledOption = None,
    vectors: cli.VectorsOption = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="The most for each member.")] = None,
    augment: Annotated[
        bool, typer.Option(help="Also use generated samples, as many as help on validation.")
    ] = False,
    method: Annotated[
        ImageMethod | None, typer.Option(help="With --augment, try only this one on images.")
    ] = None,
    iterations: IterationsOption = None,
    test_share: Annotated[
        float, typer.Option(min=0, max=0.9, help="Held out if the data has no test part; may be 0.")
    ] = 0.2,
    train_size: TrainSizeOption = None,
    groups: cli.GroupsOption = None,
    image_size: cli.ImageSizeOption = None,
    flips: Annotated[
        bool | None, typer.Option(help="Whether mirrored images keep their class; else inferred.")
    ] = None,
    seed: cli.SeedOption = 0,
    preset: cli.PresetOption = cli.Preset.default,
    strategy: cli.StrategyOption = cli.Strategy.auto,
    tensorboard: cli.TensorBoardOption = None,
    overwrite: cli.OverwriteOption = False,
    *,
    config: cli.RunConfig,
    reading: cli.Reading,
) -> None:
    """Train an ensemble, score it on samples that it never saw, and save it."""
    names = ["model.smallsample", "members.csv", "metrics.csv", "confusion.csv", "curves.png"]
    names += ["confusion.png", *cli.REPORT_FILES, *(["amounts.csv", "sheets"] if augment else [])]
    names += [encoders.UNLABELLED_FILE] if unlabelled else []
    run = cli.RunFolder(
        out, [*names, cli.CONFIG_FILE], inputs=[data, vectors, unlabelled], overwrite=overwrite
    )
    if (method or iterations) and not augment:
        raise InputError("--method and --iterations need --augment")
    recipe = _recipe(config, preset, "ensemble", "dcgan", "pairs", "words")
    encoder = encoder or recipe.ensemble.encoder
    side = encoders.photo_side(data, image_size, encoder)
    dataset = cli.read_dataset(
        data,
        reading,
        label=label,
        task=task,
        text=text,
        groups=groups,
        peaks=False,
        longest_side=side,
    )
    for_numbers = dataset.task == cli.Task.regression
    if for_numbers and (augment or unlabelled):
        raise InputError(
            f"{data}: --augment and --unlabelled need classes, and not a numeric target"
        )
    pile = encoders.read_unlabelled(unlabelled, dataset, reading)

    from rmdl_aug import RMDLClassifier, RMDLRegressor, augmenters, holdout
    from rmdl_aug.cli import output

    shown = len(dataset.decisions)
    with cli.training(strategy, run, tensorboard) as session:
        with errors_prefixed_with(data):
            dataset = holdout.ready_to_split(dataset, encoder, session.progress)
            fitted, held_out = holdout.train_and_test(dataset, test_share, train_size, seed)
        model = (RMDLRegressor if for_numbers else RMDLClassifier)(
            n_members=members,
            encoder=encoder,
            preset=recipe.ensemble,
            vectors=vectors,
            epochs=epochs,
            flips=flips,
            checkpoint_dir=session.checkpoint_dir,
            random_state=seed,
        )
        training_part = dataset.subset(fitted)
        offered = augment and augmenters.augmenters_for(
            training_part.X,
            recipe,
            methods=(method.value,) if method else augmenters.IMAGE_METHODS,
            iterations=iterations,
            vectors=vectors,
            checkpoint_dir=session.checkpoint_dir,
            sheet_dir=run.live_sheets,
        )
        with errors_prefixed_with(data):
            model.fit(
                training_part,
                augmenter=offered or None,
                progress=session.progress,
                **({"unlabelled": pile[0]} if unlabelled else {}),
            )
        if not session.writes:
            return
        cli.show_decisions(model.decisions_[shown:])
        model.checkpoint_dir = None
        with run.writing() as folder:
            model.save(folder / "model.smallsample")
            config.write(folder / cli.CONFIG_FILE)
            output.report_members(model, len(fitted), folder)
            with errors_prefixed_with(data):
                output.report_test(
                    model, dataset, (fitted, held_out), seed, folder, session.progress
                )
            encoders.write_unlabelled(model, *pile, folder)
            run.copy_sheets(folder / "sheets")
    cli.say(f"\nThe model and {'report.html' if len(held_out) else 'the plots'} are in {out}")


cli.add_predict(app)


@app.command()
@cli.reports_errors
@cli.configurable("dcgan", "pairs", "words")
@cli.reading_options()
def augment(
    data: Annotated[Path, typer.Argument(help=_DATA)] = Path("digits"),
    label: cli.LabelOption = None,
    text: Annotated[str | None, typer.Option(help="The column that holds the text.")] = None,
    out: Annotated[Path, typer.Option(help="A folder for the results.")] = Path("out/augmented"),
    method: Annotated[ImageMethod, typer.Option(help="For images.")] = ImageMethod.dcgan,
    count: Annotated[
        int | None, typer.Option(min=1, help="Samples to add; else 1 an image, or 5 a text.")
    ] = None,
    iterations: IterationsOption = None,
    vectors: cli.VectorsOption = None,
    train_size: TrainSizeOption = None,
    image_size: cli.ImageSizeOption = None,
    seed: cli.SeedOption = 0,
    preset: cli.PresetOption = cli.Preset.default,
    strategy: cli.StrategyOption = cli.Strategy.auto,
    tensorboard: cli.TensorBoardOption = None,
    overwrite: cli.OverwriteOption = False,
    *,
    config: cli.RunConfig,
    reading: cli.Reading,
) -> None:
    """Write new images by class with a contact sheet, or a CSV of real and new texts."""
    if data.is_dir() and out.resolve().is_relative_to(data.resolve()):
        raise InputError(f"{out}: is inside {data}, where new samples would pass for real ones")
    recipe = _recipe(config, preset, "dcgan", "pairs", "words")
    dataset = cli.read_dataset(
        data, reading, label=label, text=text, groups="none", longest_side=image_size
    )
    names = ["texts.csv"] if dataset.modality == "text" else ["images", "sheet.png", "training"]
    run = cli.RunFolder(out, [*names, cli.CONFIG_FILE], inputs=[data, vectors], overwrite=overwrite)

    from common.io.output import image_writer
    from rmdl_aug import WordVectorAugmenter, augmenters, holdout

    with errors_prefixed_with(data):
        if dataset.modality == "table":
            raise InputError(
                "holds no texts; name their column with --text, or use wgan-mtd augment"
            )
        used = holdout.train_and_test(dataset, 0, train_size, seed)[0]
        X, y = dataset.part(used)
        unit, size = ("rows", 1) if isinstance(X, list) else ("pixel values", X[0].size)
        require_within(unit, (count or 0) * size, "--count asks for")
    if isinstance(X, list):
        words = WordVectorAugmenter(vectors=vectors, preset=recipe.words, random_state=seed)
        with cli.progress_bars() as progress, errors_prefixed_with(data):
            new = words.fit(X, y, progress=progress).sample(count)
        from rmdl_aug.cli.output import write_texts

        with run.writing() as folder, errors_prefixed_with(data):
            config.write(folder / cli.CONFIG_FILE)
            real = _text_rows(data, dataset, label, reading).iloc[used]
            write_texts(
                real, next(iter(dataset.spec.text_columns), None), new[0], words.sources_, folder
            )
        for warning in words.quality_warnings():
            cli.say(warning, stderr=True)
        cli.say(f"Replaced {words.replaced_share_:.1%} of the words.")
        cli.say(f"Wrote {len(X)} real and {len(new[0])} new texts to {out / 'texts.csv'}")
        return
    with cli.training(strategy, run, tensorboard) as session, errors_prefixed_with(data):
        (augmenter,) = augmenters.augmenters_for(
            X,
            recipe,
            methods=(method.value,),
            iterations=iterations,
            checkpoint_dir=session.checkpoint_dir,
            sheet_dir=run.live_sheets,
        )
        augmenter.set_params(random_state=seed, n_samples=None)
        new = augmenter.fit(X, y, progress=session.progress).sample(count)
        if session.writes:
            with run.writing() as folder:
                config.write(folder / cli.CONFIG_FILE)
                image_writer.write_new_images((X, y), new, folder)
                run.copy_sheets(folder / "training")
    for warning in augmenter.quality_warnings():
        cli.say(warning, stderr=True)
    cli.say(f"Wrote {len(new[0])} images to {out / 'images'}; look at {out / 'sheet.png'}")


def _recipe(config: cli.RunConfig, preset: cli.Preset, *tables: str) -> Recipe:
    """The preset, with the changes in those tables of the config file."""
    base = RECIPES[preset.value]
    return replace(base, **{name: config.recipe(name, getattr(base, name)) for name in tables})


def _text_rows(data: Path, dataset: Any, label: str | None, reading: cli.Reading) -> Any:
    """All the columns of a table of texts; for any other source, `text` and `label`."""
    import pandas as pd

    from common.io.tables.table_reader import read_table

    if not dataset.spec.text_columns:
        return pd.DataFrame({"text": dataset.X, "label": dataset.labels})
    about_file = {name: value for name, value in reading.items() if name not in ("drop", "keep")}
    return read_table(data, label=label, **about_file).real_rows().cells


@app.command("reproduce")
@cli.reports_errors
@cli.configurable("paper", "default")
def reproduce_tables(
    out: Annotated[Path, typer.Option(help="A folder for the results.")] = Path(
        "out/rmdl-reproduce"
    ),
    dataset: Annotated[
        list[str] | None, typer.Option(help="May be repeated; the paper's eight if left out.")
    ] = None,
    size: Annotated[
        Size, typer.Option(help="How far to shorten it; paper does not, and needs a GPU.")
    ] = Size.laptop,
    members: Annotated[int, typer.Option(min=3, help="The largest ensemble.")] = 30,
    epochs: Annotated[int | None, typer.Option(min=1, help="In place of the size's.")] = None,
    iterations: IterationsOption = None,
    vectors: cli.VectorsOption = None,
    seed: cli.SeedOption = 0,
    seeds: cli.SeedsOption = 1,
    preset: cli.PresetsOption = None,
    strategy: cli.StrategyOption = cli.Strategy.auto,
    tensorboard: cli.TensorBoardOption = None,
    overwrite: cli.OverwriteOption = False,
    *,
    config: cli.RunConfig,
) -> None:
    """Run the experiments of Tables 1 to 3, and set them beside the published figures."""
    names = ("table_1.csv", "table_2.csv", "table_3.csv", "runs.csv", "tables.png", "notes.txt")
    run = cli.RunFolder(out, [*names, cli.CONFIG_FILE], inputs=[vectors], overwrite=overwrite)

    columns = cli.Preset.columns(preset)
    recipes = {column: config.recipe(name, RECIPES[name]) for column, name in columns.items()}

    from common.io.named_datasets import CORPORA

    for name in dataset or []:
        require_choice("--dataset", name, CORPORA)

    import pandas as pd

    from common.io.word_vectors import load_vectors
    from rmdl_aug import reproduce
    from rmdl_aug.cli import output

    scale = reproduce.SIZES[size.value]
    scale = replace(scale, epochs=epochs or scale.epochs, iterations=iterations or scale.iterations)
    notes = [*scale.notes(), "Neither preset uses a pretrained encoder or stops early."]
    if members < reproduce.ENSEMBLES[-1]:
        notes.append(f"Members: at most {members}, not {reproduce.ENSEMBLES[-1]}.")
    for column, name in columns.items():
        notes += change_notes(column, recipes[column], RECIPES[name])
    cli.say("\n".join(notes))
    corpora = {}
    for name in dict.fromkeys(dataset or (name for name in CORPORA if name != "digits")):
        try:
            corpora[name] = CORPORA[name]()
        except InputError as error:
            notes.append(f"Left out {name}: {error}")
            cli.say(notes[-1], stderr=True)
    if not corpora:
        raise InputError("no data set could be loaded; --dataset digits needs no download")
    runs = []
    with cli.training(strategy, run, tensorboard) as session:
        experiment = reproduce.Experiment(
            scale,
            members,
            vectors and load_vectors(vectors),
            session.checkpoint_dir,
            session.progress,
        )
        # Every data set gets its first seed before any gets a second.
        for own_seed, name, column in product(range(seed, seed + seeds), corpora, recipes):
            runs.append(experiment.run(name, corpora[name], column, recipes[column], own_seed))
            if session.writes:
                with run.writing() as folder:
                    config.write(folder / cli.CONFIG_FILE)
                    output.write_reproduction(pd.concat(runs, ignore_index=True), notes, folder)
    output.show_reproduction(pd.concat(runs, ignore_index=True))
    cli.say(f"\nThe published figures come from whole corpora. Results are in {out}")
