"""The figures of a comparison and of a benchmark."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from common.data.target import ClassTarget, Target
from common.evaluation import plots
from common.evaluation.folds import Fold
from common.evaluation.scorer import Scorer
from cross_paper.checks import real_and_new

VERDICT_COLOURS = {"helps": plots.BLUE, "hurts": "#d55e00", "no evidence": plots.GREY}
_MOST_COLUMNS_DRAWN, _MOST_CLASSES_COLOURED = 4, 8


def gain_label(scorer: Scorer) -> str:
    return "Gain (points)" if scorer.for_classes else "Error cut (%)"


def gains_figure(table: pd.DataFrame, scorer: Scorer) -> Figure:
    """A panel for each classifier, all on the scale of the whole table."""
    gains = table.dropna(subset="gain")
    half_width = 100 * max(gains[["gain_low", "gain_high"]].abs().max(axis=None), 0.05)
    names = gains["classifier"].unique().tolist()
    figure, panels = _grid(len(names), (3.3, 1.1 + 0.22 * gains["augmenter"].nunique()))
    for panel, name in zip(panels, names, strict=True):
        rows = gains[gains["classifier"] == name]
        colours, places = rows["verdict"].map(VERDICT_COLOURS), -np.arange(len(rows))
        panel.axvline(0, color="black", linewidth=0.6)
        panel.hlines(places, 100 * rows["gain_low"], 100 * rows["gain_high"], colours)
        panel.scatter(100 * rows["gain"], places, 22, colours, zorder=3)
        panel.set_yticks(places, map(plots.literal, rows["augmenter"]), fontsize="small")
        alone = table[table["classifier"] == name]["score"].iloc[0]
        panel.set_title(f"{plots.literal(name)}: {scorer.shown(alone)} alone", fontsize="medium")
        panel.set(
            xlim=(-half_width, half_width), ylim=(0.5 - len(rows), 0.5), xlabel=gain_label(scorer)
        )
    return figure


def projections_figure(whole: Fold, target: Target, names: list[str] | None = None) -> Figure:
    (real, y), made = real_and_new(whole)
    names = names or list(made)
    by_class = isinstance(target, ClassTarget) and len(target.classes) <= _MOST_CLASSES_COLOURED
    figure, panels = _grid(len(names), (3.5, 3.2))
    for panel, name in zip(panels, names, strict=True):
        new, new_y = made[name]
        labels, new_labels = (
            np.asarray(target.decode(own)) if by_class else np.full(len(own), "real")
            for own in (y, new_y)
        )
        plots.draw_real_and_new(panel, real, labels, new, new_labels)
        panel.set_title(plots.literal(name), fontsize="medium")
    return figure


def columns_figure(whole: Fold, augmenter: str) -> Figure:
    """For a table: the columns most related to the label, in their own units."""
    encoder, count = whole.featurizer, len(whole.train)
    shown = whole.by_relatedness()[:_MOST_COLUMNS_DRAWN]
    features = whole.training_sets[augmenter].features[:, shown]
    values = features * encoder.scale_[shown] + encoder.mean_[shown]
    figure, panels = _grid(len(shown), (1.75, 1.5), most_columns=2)
    for panel, name, own in zip(
        panels, encoder.get_feature_names_out()[shown], values.T, strict=True
    ):
        bins = np.histogram_bin_edges(own, 12)
        panel.stairs(*np.histogram(own[:count], bins, density=True), fill=True, color="#b5b5b5")
        panel.stairs(*np.histogram(own[count:], bins, density=True), color=plots.BLUE)
        panel.set(xlabel=plots.literal(name, 22), yticks=[])
        panel.locator_params("x", nbins=3)
    return figure


def benchmark_figure(ranking: pd.DataFrame, measure: str) -> Figure:
    figure, (panel,) = _grid(1, (6, 1.2 + 0.3 * len(ranking)))
    bars = panel.barh(ranking["augmenter"][::-1], ranking["mean_gain"][::-1], color=plots.BLUE)
    panel.bar_label(bars, fmt="%+.1f", fontsize="small", padding=2)
    panel.axvline(0, color="black", linewidth=0.6)
    panel.set(xlabel=measure, xmargin=0.1)
    return figure


def _grid(count: int, size: tuple[float, float], most_columns: int = 4) -> tuple[Figure, list[Any]]:
    columns = max(min(count, most_columns), 1)
    figure, axes = plots.new_figure(max(math.ceil(count / columns), 1), columns, size)
    for unused in axes.flat[count:]:
        unused.remove()
    return figure, list(axes.flat[:count])
