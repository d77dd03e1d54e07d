"""The result of `compare`."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from common.files import PathLike
from cross_paper import verdict
from cross_paper.blend import Blend
from cross_paper.folds import Fold

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(repr=False)
class Comparison:
    """Scores are balanced accuracy, from 0 to 1."""

    table: pd.DataFrame
    """A row for each augmenter and classifier. `gain` is over the same classifier on real samples
    alone; its interval and p-values allow for all the comparisons made."""
    estimate: tuple[float, float, float]
    """What to expect from `best_estimator_` on new samples, and a 95% interval."""
    best_estimator_: Blend
    confusion: np.ndarray
    """Of the blend on held-out samples, summed over the repeats."""
    failures: dict[str, str]
    """The methods that could not be run, and why."""
    notes: list[str]
    settings: dict[str, Any]
    _whole: Fold = field(kw_only=True)
    _warnings: dict[str, list[str]] = field(kw_only=True)

    @property
    def verdict(self) -> str:
        """`helps`, `hurts` or `no evidence`."""
        return verdict.overall(self.table)

    @property
    def helps(self) -> bool:
        return self.verdict == "helps"

    @cached_property
    def checks(self) -> pd.DataFrame:
        """For each augmenter, how its samples differ from the real ones."""
        from cross_paper.checks import check_table

        return check_table(self._whole, self._warnings)

    def summary(self) -> list[str]:
        """The verdict and the advice, in sentences."""
        said = [*verdict.sentences(self.table, self.estimate, self.best_estimator_), *self.notes]
        return said + [f"Could not run {', '.join(self.failures)}."] * bool(self.failures)

    def plot_gains(self) -> "Figure":
        from cross_paper.plots import gains_figure

        return gains_figure(self.table)

    def plot_samples(self) -> "Figure":
        """Real against synthetic samples in two dimensions, for each augmenter."""
        from cross_paper.plots import projections_figure

        return projections_figure(self._whole, self.best_estimator_.classes_)

    def save_report(self, path: PathLike) -> None:
        """One HTML file that needs no other."""
        from cross_paper.report import write_report

        write_report(self, self._whole, path)

    def __repr__(self) -> str:
        return "\n".join(self.summary())
