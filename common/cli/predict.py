"""The `predict` command, for any saved model. Each package mounts it."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from common.cli.console import progress_bars, reports_errors, say, show
from common.cli.options import Reading, TextOption, reading_options
from common.cli.saved_model import ModelArgument, SavedModel
from common.cli.steps import show_decisions
from common.errors import errors_prefixed_with, listed
from common.files import check_outputs
from common.progress import Progress, reporting

if TYPE_CHECKING:
    import pandas as pd

    from common.data.inspection import Inspection
    from common.io.new_samples import NewSamples

FolderReader = Callable[[Path, Any, Progress], "NewSamples"]
"""From a folder and a model's `InputSpec`, to a table of samples."""

InsistOption = Annotated[
    bool, typer.Option("--insist", help="Predict for a file far from the training data, as it is.")
]
UNUSUAL = "unusual"
_MOST_SHOWN_COLUMNS = 9


def add_predict(app: typer.Typer, read_folder: FolderReader | None = None) -> None:
    """`read_folder` lets a model of tables predict from a folder of raw files."""

    @app.command()
    @reports_errors
    @reading_options(for_training=False)
    def predict(
        model: ModelArgument,
        data: Annotated[
            Path,
            typer.Argument(help="A table, a folder, an image, .npz, or .txt with a text a line."),
        ],
        out: Annotated[Path, typer.Option(help="A .csv or .xlsx file.")] = Path(
            "out/predictions.csv"
        ),
        text: TextOption = None,
        level: Annotated[
            float, typer.Option(help="For a number: the share of samples between `low` and `high`.")
        ] = 0.9,
        insist: InsistOption = False,
        *,
        reading: Reading,
    ) -> None:
        """Write each new sample's id and prediction, and mark those unlike the training samples."""
        from common.data.input_spec import Modality
        from common.io.new_samples import read_new
        from common.io.output.table_writer import check_table_name, write_table

        saved = SavedModel(model)
        data.stat()
        check_table_name(out)
        check_outputs([out], [saved.file, data])
        spec = saved.input_spec()
        with progress_bars() as progress:
            with errors_prefixed_with(data):
                if read_folder and data.is_dir() and spec.modality == Modality.TABLE:
                    new = read_folder(data, spec, progress)
                else:
                    new = read_new(data, spec, text=text, progress=progress, **reading)
            fitted = saved.load()
            show_decisions(new.decisions)
            with errors_prefixed_with(data):
                # Where the reader knows why a sample is far off, a mark says more than a refusal.
                inspection = checked(fitted, new.X, insist, refuse=not any(new.reasons or ()))
                table = _predictions(fitted, inspection.samples, new.ids, level, progress)
        table = _marked(table, new, inspection.reasons)
        write_table(table, out)
        narrow = table.iloc[:, [*range(new.ids.shape[1] + 1), -1]]
        shown = table if table.shape[1] <= _MOST_SHOWN_COLUMNS else narrow
        show(shown.head(10), f"Wrote {len(new.ids)} predictions to {out}")
        if count := (table.iloc[: len(new.ids), -1] != "").sum():
            say(
                f"\nUnlike the training samples: {count} of {len(new.ids)}. Do not trust their"
                f" predictions; the column {UNUSUAL!r} says why."
            )
        if new.unread:
            say(f"\nNot read, and so not predicted: {len(new.unread)} files ({listed(new.unread)})")


def checked(fitted: Any, X: Any, insist: bool, *, refuse: bool = True) -> Inspection:
    """The samples as the model should get them, with each conversion shown."""
    from common.data.inspection import insisting

    with insisting() if insist else nullcontext():
        inspection = fitted.inspect(X)
    if refuse and not insist:
        inspection.require_near()
    show_decisions(inspection.decisions)
    for note in fitted.input_spec_.unseen_values(inspection.samples):
        say(note, stderr=True)
    return inspection


def _predictions(
    fitted: Any, X: Any, ids: pd.DataFrame, level: float, progress: Progress
) -> pd.DataFrame:
    from common.data.inspection import unchecked
    from common.evaluation.predictions import forecast_table, prediction_table

    with unchecked():
        if not hasattr(fitted, "predict_proba"):
            return forecast_table(ids, fitted.predict_with_interval(X, level, progress=progress))
        probabilities = reporting(fitted.predict_proba, progress)(X)
    return prediction_table(ids, fitted.classes_, probabilities, fitted.calls(probabilities))


def _marked(table: pd.DataFrame, new: NewSamples, reasons: list[str]) -> pd.DataFrame:
    """With a last column for what is unusual, and a last row for each file that was not read."""
    import pandas as pd

    both = zip(new.reasons or reasons, reasons, strict=True)
    table.insert(table.shape[1], UNUSUAL, [first or second for first, second in both], True)
    if not new.unread:
        return table
    unread = pd.DataFrame({table.columns[0]: new.unread, UNUSUAL: "not read"})
    return pd.concat([table.astype(object), unread], ignore_index=True)
