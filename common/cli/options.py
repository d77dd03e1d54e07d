"""Options that several commands take."""

import functools
from collections.abc import Callable
from enum import StrEnum
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer


class Preset(StrEnum):
    default = "default"
    paper = "paper"

    @classmethod
    def columns(cls, chosen: list[Preset] | None) -> dict[str, str]:
        """For `reproduce`: the name of each preset to run, by the name of its column."""
        both = {"paper_preset": "paper", "default": "default"}
        return {column: name for column, name in both.items() if name in (chosen or list(cls))}


class Task(StrEnum):
    classification = "classification"
    regression = "regression"


class Strategy(StrEnum):
    auto = "auto"
    one = "one"
    mirrored = "mirrored"
    multi_worker = "multi-worker"


_SAMPLE_SHEET = "For a folder: a table that gives each file's --label or --groups."

PresetOption = Annotated[Preset, typer.Option(help="The best recipe measured, or the paper's.")]
PresetsOption = Annotated[
    list[Preset] | None, typer.Option(help="Only this recipe's column; else both.")
]
SeedsOption = Annotated[int, typer.Option(min=1, help="Runs to average, from --seed upward.")]
StrategyOption = Annotated[Strategy, typer.Option(help="Which devices train.")]
TensorBoardOption = Annotated[
    Path | None, typer.Option(help="A folder in which TensorBoard can watch the training.")
]
SeedOption = Annotated[
    int, typer.Option(min=0, help="On one machine's CPU, the same seed gives the same result.")
]
LabelOption = Annotated[
    str | None, typer.Option(help="The column with the class or number to predict.")
]
TaskOption = Annotated[
    Task | None, typer.Option(help="Whether the label is a class or a number; else inferred.")
]
GroupsOption = Annotated[
    str | None,
    typer.Option(
        help="A column, such as the patient, that splits keep whole; or none, to link nothing."
    ),
]


OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace files of yours that have the results' names.")
]
SampleSheetOption = Annotated[Path | None, typer.Option(help=_SAMPLE_SHEET)]
TextOption = Annotated[
    list[str] | None, typer.Option(help="A column that holds text. Repeat it to join several.")
]


VectorsOption = Annotated[
    Path | None, typer.Option(help="A GloVe or word2vec file, or a gensim-data name.")
]


ImageSizeOption = Annotated[
    int | None, typer.Option(min=4, max=512, help="Reduce image files to this longest side.")
]


Reading = dict[str, Any]
"""The values of the options below, as the readers take them."""


def _reading(kind: Any, help: str, *names: str) -> Any:
    return Annotated[kind, typer.Option(*names, help=help, rich_help_panel="Reading the file")]


_ABOUT_THE_FILE = {
    "transpose": _reading(bool, "Each column is a sample.", "--samples-in-columns"),
    "header": _reading(
        bool | None, "Whether there is a header; without one the columns are named 1, 2, 3..."
    ),
    "decimal": _reading(str | None, "The decimal mark, if the file leaves it open."),
    "encoding": _reading(str | None, "If not UTF-8, UTF-16 or Windows-1252."),
    "sheet": _reading(str | None, "The sheet of an .xlsx file that has several."),
}
_ABOUT_COLUMNS = {
    "categorical": _reading(
        list[str] | None, "A column of categories, as written. May be repeated."
    ),
    "drop": _reading(list[str] | None, "A column that is not a feature. May be repeated."),
    "keep": _reading(list[str] | None, "A feature, whatever it looks like. May be repeated."),
    "sample_sheet": _reading(Path | None, _SAMPLE_SHEET),
}
_PEAKS = _reading(
    list[str] | None,
    "Peak columns: a name, mz*, FIRST:LAST or none; else inferred. May be repeated.",
)


def about_the_file(reading: Reading) -> Reading:
    """Without the options that choose features."""
    return {name: value for name, value in reading.items() if name in _ABOUT_THE_FILE}


def reading_options(*, for_training: bool = True, peaks: bool = False) -> Callable[[Any], Any]:
    """Give a command the options for reading tables, gathered into its argument `reading`."""
    options = _ABOUT_THE_FILE | (_ABOUT_COLUMNS if for_training else {})
    options |= {"peaks": _PEAKS} if peaks else {}

    def decorate(command: Callable[..., None]) -> Any:
        @functools.wraps(command)
        def with_reading(**arguments: Any) -> None:
            values = {name: arguments.pop(name) for name in options}
            given = {name: value for name, value in values.items() if value not in (None, [])}
            command(**arguments, reading=given)

        own = [one for one in signature(command).parameters.values() if one.name != "reading"]
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in options.items()
        ]
        with_reading.__signature__ = Signature([*own, *added])  # type: ignore[attr-defined]
        with_reading.__annotations__ = {one.name: one.annotation for one in [*own, *added]}
        return with_reading

    return decorate
