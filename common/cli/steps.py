"""Steps that several commands take: reading, training, and writing results."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from common.cli.console import progress_bars, say
from common.cli.options import Reading, Strategy
from common.data.decisions import Decision
from common.io.output.run_folder import RunFolder
from common.progress import Progress

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from common.data.dataset import Dataset


def read_dataset(source: Path, reading: Reading, **options: Any) -> Dataset:
    """From a file, a folder or a data set's name, with the guesses about it shown."""
    if not source.exists():
        from common.io.named_datasets import load_named

        return load_named(str(source))

    from common.io.sources import read_labelled

    with progress_bars() as progress:
        dataset = read_labelled(source, progress=progress, **options, **reading)
    show_decisions(dataset.decisions)
    return dataset


def show_decisions(decisions: list[Decision]) -> None:
    for decision in decisions:
        say(str(decision), stderr=True)


@dataclass(frozen=True)
class Training:
    progress: Progress
    checkpoint_dir: Path | None
    writes: bool
    """False on every worker of a cluster but the chief."""


@contextmanager
def training(
    strategy: Strategy, run: RunFolder | None = None, tensorboard: Path | None = None
) -> Iterator[Training]:
    """Devices, progress and checkpoints. The checkpoints go once the block has succeeded."""
    from common.data.inspection import insisting
    from common.training.callbacks import use_callbacks
    from common.training.strategy import describe_devices, is_chief, use_strategy

    # A test part that lies far from the training part is scored, and must not end the run.
    with use_strategy(strategy.value), progress_bars() as bars, insisting():
        name_devices_once = cache(lambda: say(describe_devices(), stderr=True))

        def progress(task: str, done: int, total: int) -> None:
            if "common.backend" in sys.modules:  # Work that needs no network does not wait for it.
                name_devices_once()
            bars(task, done, total)

        session = Training(progress, run.checkpoints if run else None, is_chief())
        with use_callbacks(_tensorboard_callbacks(tensorboard)):
            yield session
    if run and session.writes:
        run.remove_checkpoints()


def _tensorboard_callbacks(folder: Path | None) -> list[Any]:
    if folder is None:
        return []
    from common.backend import keras

    return [keras.callbacks.TensorBoard(str(folder))]


def write_confusion(matrix: np.ndarray, classes: Any, title: str, folder: Path) -> pd.DataFrame:
    from common.evaluation.plots import confusion_figure, save_figure
    from common.evaluation.predictions import confusion_table
    from common.io.output.table_writer import write_table

    table = confusion_table(matrix, classes)
    write_table(table, folder / "confusion.csv")
    save_figure(confusion_figure(matrix, classes, title), folder / "confusion.png")
    return table
