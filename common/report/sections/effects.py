"""How the predicted number changes with each main input."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from common.evaluation import plots
from common.evaluation.inspection.inspection import Inspection
from common.evaluation.inspection.reliance import effect_of
from common.evaluation.statistics.intervals import TAIL, Estimate
from common.report import drawing
from common.report.blocks import Note, Plot, Section
from common.report.sections import features

_MOST_INPUTS = 4


def applies(inspection: Inspection) -> bool:
    held_out = inspection.held_out
    is_numeric = not held_out.scorer.for_classes
    return is_numeric and features.applies(inspection) and bool(held_out.fold_models)


def render(inspection: Inspection) -> Section:
    held_out, main = inspection.held_out, inspection.features.head(_MOST_INPUTS)
    dataset = held_out.dataset
    effects = [effect_of(name, held_out.fold_models, dataset) for name in main["feature"]]
    estimates = [_with_intervals(effect) for effect in effects]
    everything = np.r_[dataset.y, np.ravel(np.concatenate(estimates))]
    limits = everything.min(), everything.max()
    figures = [
        Plot(
            f"effect_{place}",
            _figure(effect.index, own, row.feature, dataset.target.name or "value", limits),
            f"{row.feature}: {row.verdict}.",
        )
        for place, (row, effect, own) in enumerate(
            zip(main.itertuples(), effects, estimates, strict=True), 1
        )
    ]
    note = Note(
        "The mean prediction when one input is set to each value and the others stay as they were"
        " measured. This is what the model believes, and only a new run can confirm it."
        + " The 95% bands come from how much the folds' models disagree."
        * (len(held_out.fold_models) > 1)
    )
    method = "The main inputs' effects are partial dependences."
    return Section("What each main input does", [note, *figures], method)


def _with_intervals(effect: pd.DataFrame) -> list[Estimate]:
    """The jackknife: each fold's model left out one part of the samples."""
    freedom, mean = effect.shape[1] - 1, effect.mean(axis=1)
    half_width = stats.t.isf(TAIL, max(freedom, 1)) * np.sqrt(freedom) * effect.std(axis=1, ddof=0)
    return list(map(Estimate, mean, mean - half_width, mean + half_width, strict=True))


def _figure(
    values: pd.Index, estimates: list[Estimate], name: Any, target: Any, limits: tuple[float, float]
) -> Figure:
    labels = {"xlabel": plots.literal(name), "ylabel": f"Predicted {plots.literal(target, 18)}"}
    figure, axes = drawing.new_plot(2.2, **labels)
    axes.update_datalim([(0, limit) for limit in limits], updatex=False)
    if pd.api.types.is_any_real_numeric_dtype(values):
        drawing.draw_band(axes, values.to_numpy(float), estimates, plots.BLUE, "")
    else:
        places, names = range(len(values)), [plots.literal(value, 14) for value in values]
        drawing.draw_estimates(axes, places, estimates, color=plots.BLUE)
        axes.set_xticks(places, names, rotation=30, ha="right")
    return figure
