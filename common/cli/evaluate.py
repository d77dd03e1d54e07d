"""The `evaluate` command: the report for any saved model on labelled samples from elsewhere."""

from pathlib import Path
from typing import Annotated

import typer

from common.cli.console import progress_bars, reports_errors, say
from common.cli.options import (
    GroupsOption,
    LabelOption,
    OverwriteOption,
    Reading,
    SeedOption,
    TextOption,
    reading_options,
)
from common.cli.predict import InsistOption, checked
from common.cli.reporting import REPORT_FILES, run_settings
from common.cli.saved_model import ModelArgument, SavedModel
from common.cli.steps import show_decisions
from common.errors import InputError, errors_prefixed_with
from common.io.output.run_folder import MODEL_FILE, RunFolder


@reports_errors
@reading_options(for_training=False)
def evaluate(
    model: ModelArgument,
    data: Annotated[
        Path, typer.Argument(help="Labelled samples that it never saw: a table, folder or .npz.")
    ],
    label: LabelOption = None,
    out: Annotated[Path, typer.Option(help="A folder for the results.")] = Path("out/evaluate"),
    groups: GroupsOption = None,
    text: TextOption = None,
    insist: InsistOption = False,
    seed: SeedOption = 0,
    overwrite: OverwriteOption = False,
    *,
    reading: Reading,
) -> None:
    """Test a saved model on an outside cohort, and write its report."""
    from common.io.cohort import read_cohort

    saved = SavedModel(model)
    data.stat()
    if (out / MODEL_FILE).exists():
        raise InputError(f"{out}: holds a model's own run and report; choose another --out")
    run = RunFolder(out, REPORT_FILES, inputs=[saved.file, data], overwrite=overwrite)
    spec = saved.input_spec()
    with progress_bars() as progress:
        cohort = read_cohort(
            data, spec, label=label, groups=groups, text=text, progress=progress, **reading
        )
        fitted = saved.load()

        from common.report.cohort import cohort_report

        settings = run_settings("cross-paper", seed)
        with errors_prefixed_with(data):
            dataset = cohort.labelled(getattr(fitted, "classes_", None))
            show_decisions(dataset.decisions)
            inspection = checked(fitted, dataset.X, insist)
            report = cohort_report(fitted, dataset, inspection, settings, progress)
        with run.writing() as folder:
            report.write(folder)
    say("\n".join([*report.opening(), *report.verdict, "", f"Open {out / 'report.html'}"]))
