"""What the commands share. Nothing slow is imported up front, so that `--help` is quick."""

from common.cli.console import new_app, progress_bars, reports_errors, say, show
from common.cli.options import (
    CategoricalOption,
    DecimalOption,
    EncodingOption,
    GroupsOption,
    LabelOption,
    Preset,
    PresetOption,
    SeedOption,
    SheetOption,
    Strategy,
    StrategyOption,
)
from common.cli.steps import (
    check_prediction_files,
    check_table,
    load_model,
    read_real_rows,
    training,
    write_confusion,
    write_predictions,
)

__all__ = [
    "CategoricalOption",
    "DecimalOption",
    "EncodingOption",
    "GroupsOption",
    "LabelOption",
    "Preset",
    "PresetOption",
    "SeedOption",
    "SheetOption",
    "Strategy",
    "StrategyOption",
    "check_prediction_files",
    "check_table",
    "load_model",
    "new_app",
    "progress_bars",
    "read_real_rows",
    "reports_errors",
    "say",
    "show",
    "training",
    "write_confusion",
    "write_predictions",
]
