"""Figures, made without pyplot so that they need no screen and leave no global state."""

import io
import warnings
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from common.files import PathLike, atomic
from common.io.output.own_files import SOFTWARE

GREY, BLUE, ORANGE = "#8c8c8c", "#0072b2", "#e69f00"
RECIPE_COLOURS = {"published": GREY, "paper_preset": ORANGE, "default": BLUE}


def literal(text: object, longest: int = 40) -> str:
    """A user's text, shortened, and not read as mathematics or as a hidden legend entry."""
    shown = str(text)
    if len(shown) > longest:
        # Names that start alike often differ at the end.
        shown = f"{shown[: longest // 2]}\N{HORIZONTAL ELLIPSIS}{shown[1 - (longest + 1) // 2 :]}"
    return " " * shown.startswith("_") + shown.replace("$", r"\$")


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (5, 4), **shared: Any
) -> tuple[Figure, Any]:
    """A figure and its grid of axes; `size` is that of one panel."""
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False, **shared)
    for panel in axes.flat:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def png_of(figure: Figure) -> bytes:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(
            content := io.BytesIO(), format="png", dpi=130, metadata={"Software": SOFTWARE}
        )
    return content.getvalue()


def save_figure(figure: Figure, path: PathLike) -> None:
    with atomic(path) as temporary:
        temporary.write_bytes(png_of(figure))


def legend_below(axes: Any) -> None:
    axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=4, frameon=False, fontsize="small"
    )


def draw_real_and_new(
    axes: Any, real: np.ndarray, real_labels: Any, new: np.ndarray, new_labels: Any
) -> None:
    """Encoded rows on the first two principal components of the real ones."""
    # The zero column gives a table of one feature a second axis.
    real, new = (np.pad(rows, ((0, 0), (0, 1))) for rows in (real, new))
    projection = PCA(2, random_state=0).fit(real)
    for position, name in enumerate(pd.unique(pd.Series(real_labels))):
        colour = colormaps["tab10"](position % 10)
        own_new = new[np.asarray(new_labels) == name]
        if len(own_new):
            axes.scatter(
                *projection.transform(own_new).T, s=12, color=colour, alpha=0.4, linewidths=0
            )
        own = projection.transform(real[np.asarray(real_labels) == name])
        axes.scatter(
            *own.T,
            s=55 if len(real) <= 30 else 22,
            color=colour,
            edgecolors="black",
            label=literal(name),
            zorder=3,
        )
    axes.set(
        title="Real (large) and virtual (small) rows", xlabel="Component 1", ylabel="Component 2"
    )
    legend_below(axes)


def draw_real_and_new_numbers(
    axes: Any, real: np.ndarray, real_y: Any, new: np.ndarray, new_y: Any, name: object
) -> None:
    """The target against the combination of encoded columns that follows it best."""
    line = Ridge().fit(real, real_y)
    axes.scatter(line.predict(real), real_y, 55, BLUE, edgecolors="black", label="real", zorder=3)
    if len(new):
        axes.scatter(line.predict(new), new_y, 12, ORANGE, alpha=0.6, linewidths=0, label="virtual")
    axes.set(
        title="Real (large) and virtual (small) rows",
        xlabel="What a straight-line fit to the real rows predicts",
        ylabel=literal("target" if name is None else name),
    )
    legend_below(axes)


def draw_before_and_after(axes: Any, summary: pd.DataFrame, measure: str = "Accuracy (%)") -> None:
    """The mean score of each model; the lines span one deviation over the splits."""
    positions = np.arange(len(summary))
    for column, shift, colour, label in (
        ("before", -0.12, GREY, "real rows only"),
        ("after", 0.12, BLUE, "with virtual rows"),
    ):
        spread = summary[f"{column}_sd"].fillna(0)
        axes.errorbar(
            positions + shift, summary[column], spread, fmt="o", color=colour, label=label
        )
    axes.set_xticks(positions, summary["classifier"], fontsize="small")
    axes.set(ylabel=measure, xlim=(-0.5, len(summary) - 0.5))


def confusion_figure(matrix: np.ndarray, classes: Any, title: str) -> Figure:
    """Counts, shaded by their share of the true class."""
    side = min(2.3 + 0.25 * len(matrix), 16)
    figure, axes = new_figure(size=(side + 0.6, side))
    panel, shares = axes[0, 0], matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if len(matrix) <= 40:
        for (row, column), count in np.ndenumerate(matrix):
            colour = "white" if shares[row, column] > 0.55 else "black"
            panel.text(column, row, count, ha="center", va="center", color=colour, size="small")
    names = [literal(name, 24) for name in classes]
    panel.set_xticks(range(len(names)), names, rotation=45, ha="right", size="small")
    panel.set_yticks(range(len(names)), names, size="small")
    panel.set(xlabel="Predicted", ylabel="True", title=title)
    return figure
