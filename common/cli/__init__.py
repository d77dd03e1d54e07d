"""What the commands share. Nothing slow is imported up front, so that `--help` is quick."""

from common.cli.config import CONFIG_FILE, RunConfig, configurable
from common.cli.console import new_app, progress_bars, reports_errors, say, show
from common.cli.options import (
    GroupsOption,
    ImageSizeOption,
    LabelOption,
    OverwriteOption,
    Preset,
    PresetOption,
    PresetsOption,
    Reading,
    SampleSheetOption,
    SeedOption,
    SeedsOption,
    Strategy,
    StrategyOption,
    Task,
    TaskOption,
    TensorBoardOption,
    TextOption,
    VectorsOption,
    reading_options,
)
from common.cli.predict import add_predict
from common.cli.reporting import REPORT_FILES, run_settings
from common.cli.steps import read_dataset, show_decisions, training, write_confusion
from common.io.output.run_folder import RunFolder

__all__ = [
    "CONFIG_FILE",
    "REPORT_FILES",
    "GroupsOption",
    "ImageSizeOption",
    "LabelOption",
    "OverwriteOption",
    "Preset",
    "PresetOption",
    "PresetsOption",
    "Reading",
    "RunConfig",
    "RunFolder",
    "SampleSheetOption",
    "SeedOption",
    "SeedsOption",
    "Strategy",
    "StrategyOption",
    "Task",
    "TaskOption",
    "TensorBoardOption",
    "TextOption",
    "VectorsOption",
    "add_predict",
    "configurable",
    "new_app",
    "progress_bars",
    "read_dataset",
    "reading_options",
    "reports_errors",
    "run_settings",
    "say",
    "show",
    "show_decisions",
    "training",
    "write_confusion",
]
