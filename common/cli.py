"""What the commands share: options, progress, tables and short errors.

Nothing slow is imported at the top of a command module, so that `--help` is quick.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import progress as bars
from rich.console import Console
from rich.table import Table as RichTable

from common.errors import InputError, TrainingError
from common.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

    from common.data.tables import Table


class Preset(StrEnum):
    default = "default"
    paper = "paper"


class Strategy(StrEnum):
    auto = "auto"
    one = "one"
    mirrored = "mirrored"
    multi_worker = "multi-worker"


def _reading(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Reading the file")


PresetOption = Annotated[Preset, typer.Option(help="The best recipe measured, or the paper's.")]
StrategyOption = Annotated[Strategy, typer.Option(help="Which devices train.")]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
LabelOption = Annotated[str | None, typer.Option(help="The column that holds the class.")]
CategoricalOption = Annotated[
    list[str] | None, _reading("A column of categories, taken as written. May be repeated.")
]
DecimalOption = Annotated[str | None, _reading("The decimal mark, if the file leaves it open.")]
EncodingOption = Annotated[str | None, _reading("If not UTF-8, UTF-16 or Windows-1252.")]
SheetOption = Annotated[str | None, _reading("The sheet of an .xlsx file that has several.")]

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def _printable(text: object) -> str:
    return _CONTROL_CHARACTERS.sub("?", str(text))


def say(text: str, *, stderr: bool = False) -> None:
    _console(stderr=stderr).print(_printable(text), soft_wrap=True)


def show(frame: pd.DataFrame, title: str) -> None:
    table = RichTable(box=None, pad_edge=False)
    for name, dtype in frame.dtypes.items():
        table.add_column(_printable(name), justify="right" if dtype.kind in "iuf" else "left")
    for row in frame.itertuples(index=False):
        table.add_row(*(_cell(value) for value in row))
    say(f"\n{title}")
    console = _console()
    if not console.is_terminal:
        console.width = 200
    console.print(table)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:.2f}"
    return _printable(value)


def new_app(help: str) -> typer.Typer:
    return typer.Typer(
        help=help, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def reports_errors(command: Callable[..., None]) -> Callable[..., None]:
    """End with one line and exit status 1 on failures that the user can mend."""

    @functools.wraps(command)
    def guarded(*args: Any, **options: Any) -> None:
        try:
            command(*args, **options)
        except (InputError, TrainingError, OSError) as error:
            named = isinstance(error, OSError) and error.filename
            say(
                f"Error: {error.filename}: {error.strerror}" if named else f"Error: {error}",
                stderr=True,
            )  # type: ignore[union-attr]
            raise typer.Exit(1) from error

    return guarded


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Bars with the time left on a terminal, and a line for every tenth of a task elsewhere."""
    console = _console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
    )
    tasks: dict[str, bars.TaskID] = {}
    tenths: dict[str, int] = {}
    with bars.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as display:

        def report(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = display.add_task(task, total=total, completed=done)
            state = display.tasks[tasks[task]]
            if done < state.completed:
                display.reset(tasks[task])
            display.update(tasks[task], completed=done, total=total)
            tenth = 10 * done // max(total, 1)
            if not console.is_terminal and tenths.get(task) != tenth:
                tenths[task] = tenth
                left = f", {state.time_remaining:.0f} s left" if state.time_remaining else ""
                say(f"{task}: {10 * tenth}%{left}", stderr=True)

        yield report


def read_real_rows(file: Path, label: str | None, **reading: Any) -> Table:
    """A labelled table without earlier synthetic rows, checked, with the reader's notes shown."""
    from common.data.tables import read_table

    if label is None:
        raise InputError(f"{file}: name the column that holds the class with --label")
    reading["categorical"] = reading.get("categorical") or ()
    table = read_table(file, label=label, **reading).real_rows()
    for note in table.notes:
        say(note, stderr=True)
    return table


def check_table(X: pd.DataFrame, y: pd.Series) -> None:
    """Find bad cells and labels before the slow imports, and say which columns are ids."""
    from common.data.columns import column_kinds
    from common.data.labels import Labels

    Labels.fit(y)
    for name, kind in column_kinds(X).items():
        if kind == "id":
            say(f"Column {name!r} looks like an id, and is not used as a feature.", stderr=True)
