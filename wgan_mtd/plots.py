"""The figures of the `wgan-mtd` command."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from common.augmenters.table import TableAugmenter
from common.data.target import NumericTarget
from common.evaluation import plots


def augmentation_figure(
    augmenter: TableAugmenter,
    real: tuple[Any, Any],
    new: tuple[Any, Any],
    summary: pd.DataFrame | None,
) -> Figure:
    figure, axes = plots.new_figure(1, 1 if summary is None else 2, (5.5, 4.2))
    # With the target left out, so that it cannot predict itself.
    rows = augmenter.encode(real[0])
    virtual = augmenter.encode(new[0]) if len(new[0]) else rows[:0]
    target = augmenter.target_
    if isinstance(target, NumericTarget):
        real_y = target.encode(real[1])
        plots.draw_real_and_new_numbers(axes[0, 0], rows, real_y, virtual, new[1], target.name)
    elif target is None:
        plots.draw_real_and_new(
            axes[0, 0], rows, ["all"] * len(rows), virtual, ["all"] * len(virtual)
        )
    else:
        plots.draw_real_and_new(axes[0, 0], rows, real[1], virtual, new[1])
    if summary is not None:
        measure = "RMSE" if isinstance(target, NumericTarget) else "Accuracy (%)"
        plots.draw_before_and_after(axes[0, 1], summary, measure)
        axes[0, 1].set_title(f"{measure} on held-out real rows")
        plots.legend_below(axes[0, 1])
    return figure


def gains_figure(tables: pd.DataFrame) -> Figure:
    """Each preset's gain beside the published one, in each cell of Tables 3 to 5."""
    colours = {name: colour for name, colour in plots.RECIPE_COLOURS.items() if name in tables}
    datasets, sizes = tables["dataset"].unique(), tables["rows"].unique()
    figure, axes = plots.new_figure(len(datasets), len(sizes), (4, 2.6), sharey=True)
    for panel, (key, cell) in zip(
        axes.flat, tables.groupby(["dataset", "rows"], sort=False), strict=True
    ):
        positions, width = np.arange(len(cell)), 0.84 / len(colours)
        for number, (column, colour) in enumerate(colours.items()):
            at = positions + width * (number - (len(colours) - 1) / 2)
            label = column.replace("_", " ")
            bars = panel.bar(at, cell[f"{column}_gain"], width, color=colour, label=label)
            panel.bar_label(bars, cell[f"{column}_stars"], fontsize="x-small")
        panel.axhline(0, color="black", linewidth=0.6)
        panel.set_xticks(positions, cell["classifier"], fontsize="small")
        panel.set_title("{}, {} rows".format(*key), fontsize="medium")
    axes[0, -1].legend(frameon=False, fontsize="small")
    figure.supylabel("Gain in accuracy (points)")
    return figure
