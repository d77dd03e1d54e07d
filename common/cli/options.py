"""Options that several commands take."""

from enum import StrEnum
from typing import Annotated, Any

import typer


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
GroupsOption = Annotated[
    str | None, typer.Option(help="A column, such as the patient, that splits keep whole.")
]
CategoricalOption = Annotated[
    list[str] | None, _reading("A column of categories, taken as written. May be repeated.")
]
DecimalOption = Annotated[str | None, _reading("The decimal mark, if the file leaves it open.")]
EncodingOption = Annotated[str | None, _reading("If not UTF-8, UTF-16 or Windows-1252.")]
SheetOption = Annotated[str | None, _reading("The sheet of an .xlsx file that has several.")]
