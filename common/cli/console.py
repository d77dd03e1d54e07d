"""Text, tables, progress and short errors on the terminal."""

import atexit
import functools
import gc
import io
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer
from rich import progress as bars
from rich.console import Console
from rich.table import Table as RichTable

from common.errors import InputError, TrainingError
from common.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

_SECONDS_TO_JUDGE_PACE = 10
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def _printable(text: object) -> str:
    return _CONTROL_CHARACTERS.sub("?", str(text))


def say(text: str, *, stderr: bool = False) -> None:
    _console(stderr=stderr).print(_printable(text), soft_wrap=True)


def show(frame: pd.DataFrame, title: str, digits: int = 2) -> None:
    table = RichTable(box=None, pad_edge=False)
    for name, dtype in frame.dtypes.items():
        table.add_column(_printable(name), justify="right" if dtype.kind in "iuf" else "left")
    for row in frame.itertuples(index=False):
        table.add_row(*(_cell(value, digits) for value in row))
    say(f"\n{title}")
    console = _console()
    if not console.is_terminal:
        console.width = 200
    console.print(table)


def _cell(value: object, digits: int) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:.{digits}f}"
    return _printable(value)


class _Program(typer.Typer):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """Run as a process of its own, which keeps nearly all that its imports make.

        Searching those objects for garbage, while importing and at the end, would take seconds.
        """
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        return super().__call__(*arguments, **options)


def new_app(help: str) -> typer.Typer:
    return _Program(
        help=help, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def reports_errors(command: Callable[..., None]) -> Callable[..., None]:
    """End with one line and exit status 1 on failures that the user can mend."""

    @functools.wraps(command)
    def guarded(*args: Any, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: say(str(message), stderr=True)
                command(*args, **options)
        except (InputError, TrainingError, OSError) as error:
            cause = str(error)
            if isinstance(error, OSError) and error.filename:
                cause = f"{error.filename}: {error.strerror}"
            say(f"Error: {cause}", stderr=True)
            raise typer.Exit(1) from error

    return guarded


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Bars with the time left on a terminal, and a line for every tenth of a task elsewhere.

    A long task also says, once its pace is known, how long it will take.
    """
    console = _console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
    )
    tasks: dict[str, bars.TaskID] = {}
    tenths: dict[str, int] = {}
    announced: set[str] = set()
    with bars.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as display:

        def report(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = display.add_task(task, total=total, completed=done)
            state = display.tasks[tasks[task]]
            if done < state.completed:
                display.reset(tasks[task])
            display.update(tasks[task], completed=done, total=total, visible=done < total)
            tenth = 10 * done // max(total, 1)
            if not console.is_terminal and tenths.get(task) != tenth:
                tenths[task] = tenth
                left = f", {state.time_remaining:.0f} s left" if state.time_remaining else ""
                say(f"{task}: {10 * tenth}%{left}", stderr=True)
            if task not in announced and (state.elapsed or 0) > _SECONDS_TO_JUDGE_PACE:
                announced.add(task)
                if (state.time_remaining or 0) > 90:
                    minutes = (state.time_remaining or 0) / 60
                    console.print(f"{task} will take up to about {minutes:.0f} more minutes.")

        yield report
