"""The result of `compare`."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from common.data.decisions import Decision
from common.evaluation.folds import Fold
from common.evaluation.held_out import HeldOut
from common.files import PathLike
from common.progress import Progress, silent
from common.report.expectation import opening_line, untested_classes
from cross_paper import verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from common.report.frame import Report


@dataclass(repr=False)
class Comparison:
    """Scores run from 0 to 1 for classes. For numbers they are the RMSE, in the target's units."""

    table: pd.DataFrame
    """A row for each augmenter and classifier. `gain` is over the same classifier on real samples
    alone; its interval and p-values allow for all the comparisons made."""
    estimate: tuple[float, float, float]
    """What to expect from `best_estimator_` on new samples, and a 95% interval."""
    best_estimator_: Any
    held_out: HeldOut
    """What that model's recipe predicted for samples that it had not seen."""
    failures: dict[str, str]
    """The methods that could not be run, and why."""
    notes: list[str]
    settings: dict[str, Any]
    _whole: Fold = field(kw_only=True)

    @property
    def verdict(self) -> str:
        """`helps`, `hurts` or `no evidence`."""
        return verdict.overall(self.table)

    @property
    def helps(self) -> bool:
        """Whether the verdict is `helps`."""
        return self.verdict == "helps"

    @property
    def decisions(self) -> list[Decision]:
        """Every guess about the data: what, why, and how to override it."""
        return self.held_out.dataset.decisions

    @property
    def predictions(self) -> pd.DataFrame:
        """The held-out predictions, one row for each tested sample."""
        return self.held_out.predictions()

    @property
    def confusion(self) -> np.ndarray:
        """Of those predictions, with a row for each true class."""
        return self.held_out.confusion()

    @cached_property
    def checks(self) -> pd.DataFrame:
        """For each augmenter, how its samples differ from the real ones."""
        from cross_paper.checks import check_table

        return check_table(self._whole)

    def advice(self) -> list[str]:
        """The verdict and the model to use, in sentences."""
        said = verdict.sentences(self.table, self.held_out.scorer)
        said += [f"The model to use is {self.held_out.model}.", *self.notes]
        return said + [f"Could not run {', '.join(self.failures)}."] * bool(self.failures)

    def summary(self) -> list[str]:
        """What to expect, the advice, and the decisions."""
        return [
            opening_line(self.held_out),
            *untested_classes(self.held_out),
            *self.advice(),
            *map(str, self.decisions),
        ]

    def plot_gains(self) -> Figure:
        """Each pairing's gain over no augmentation."""
        from cross_paper.report.plots import gains_figure

        return gains_figure(self.table, self.held_out.scorer)

    def plot_samples(self) -> Figure:
        """Real against synthetic samples in two dimensions, for each augmenter."""
        from cross_paper.report.plots import projections_figure

        return projections_figure(self._whole, self.held_out.dataset.target)

    def report(self, progress: Progress = silent) -> Report:
        """Its `write(folder)` gives the page with its figures and tables as files."""
        from cross_paper.report import comparison_report

        return comparison_report(self, self._whole, progress)

    def save_report(self, path: PathLike) -> None:
        """One HTML file that needs no other."""
        self.report().save(path)

    def __repr__(self) -> str:
        return "\n".join(self.summary())
