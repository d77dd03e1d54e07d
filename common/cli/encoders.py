"""The options and steps of the commands that take a pretrained encoder and unlabelled samples."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from common.cli.console import progress_bars, say
from common.cli.options import Reading, about_the_file
from common.errors import errors_prefixed_with
from common.io.encoder_files import requested_encoder
from common.limits import LIMITS

if TYPE_CHECKING:
    import pandas as pd

    from common.data.dataset import Dataset

EncoderOption = Annotated[
    str | None,
    typer.Option(help="For texts and images: a Hugging Face name, a folder, or none."),
]
UnlabelledOption = Annotated[
    Path | None,
    typer.Option(help="Samples with no label, to learn from and to rank for labelling."),
]
UNLABELLED_FILE = "unlabelled.csv"
_PHOTO_SIDE = 256
"""DINOv2 reads 224 by 224 pixels, which a photo of 256 by 192 nearly fills."""


def photo_side(data: Path | None, image_size: int | None, encoder: str | None) -> int | None:
    """The longest side at which to read image files; None leaves it to the command."""
    if image_size or requested_encoder(encoder) == "none" or not (data and data.is_dir()):
        return image_size
    files = max(sum(1 for _ in data.rglob("*")), 1)
    return min(_PHOTO_SIDE, math.isqrt(LIMITS["pixel values"] // (3 * files)))


def read_unlabelled(
    path: Path | None, dataset: Dataset, reading: Reading
) -> tuple[Any, pd.DataFrame | None]:
    """The samples, read as a model of `dataset` would read them, and what names each."""
    if path is None:
        return None, None

    from common.io.new_samples import read_new

    path.stat()
    with progress_bars() as progress, errors_prefixed_with(path):
        new = read_new(path, dataset.spec, progress=progress, **about_the_file(reading))
    return new.X, new.ids


def write_unlabelled(model: Any, X: Any, ids: pd.DataFrame | None, folder: Path) -> None:
    if ids is None:
        return

    from common.data.inspection import insisting
    from common.estimators.self_training import labelling_order
    from common.evaluation.predictions import prediction_table
    from common.io.output.table_writer import write_table

    # An odd pile is warned of, and not refused: that would lose the whole run.
    with progress_bars() as progress, insisting():
        probabilities = model.predict_proba(X, progress=progress)
    table = prediction_table(ids, model.classes_, probabilities, model.calls(probabilities))
    if isinstance(X, list):
        table.insert(ids.shape[1] + 1, "text", X, allow_duplicates=True)
    write_table(table.iloc[labelling_order(probabilities)], folder / UNLABELLED_FILE)
    say(f"{UNLABELLED_FILE} has {len(table)} predictions, those most worth labelling first.")
