"""The figures of the `hcc-wgan-dnn` command."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from common.evaluation import plots
from hcc_wgan_dnn.classifier import WGANDNNClassifier
from hcc_wgan_dnn.reproduce import METRICS
from hcc_wgan_dnn.spectra.peak_table import peak_windows
from hcc_wgan_dnn.spectra.spectrum import Spectrum


def spectrum_figure(spectrum: Spectrum, columns: Iterable[Any]) -> Figure:
    """The whole spectrum with its baseline and peaks, and a close view of the tallest peak."""
    _, centres, half_widths = peak_windows(columns)
    heights = np.interp(centres, spectrum.mz, spectrum.smoothed)
    tallest = np.argmax(heights - np.interp(centres, spectrum.mz, spectrum.baseline))
    figure, axes = plots.new_figure(2, 1, (11, 3.2))
    whole, close = axes[:, 0]
    for panel in (whole, close):
        panel.plot(spectrum.mz, spectrum.intensity, color=plots.BLUE, lw=0.6, label="spectrum")
        panel.plot(spectrum.mz, spectrum.baseline, color="black", lw=0.8, label="baseline")
        panel.plot(centres, heights, "v", color=plots.ORANGE, ms=4, label="peaks")
        panel.set(xlabel="m/z", ylabel="Intensity")
    for centre, half_width in zip(centres, half_widths, strict=True):
        close.axvspan(centre - half_width, centre + half_width, color=plots.ORANGE, alpha=0.2, lw=0)
    close.set_xlim(centres[tallest] + 25 * half_widths[tallest] * np.array([-1, 1]))
    close.set_title("Around the tallest peak; shaded windows are integrated", fontsize="medium")
    whole.set_title(plots.literal(spectrum.path.name))
    whole.legend(frameon=False)
    return figure


def losses_figure(model: WGANDNNClassifier) -> Figure:
    figure, axes = plots.new_figure(1, 3, (4.2, 3.8))
    critics, generators, network = axes[0]
    for name, gan in zip(model.classes_, model.augmenter_.gans_, strict=True):
        history = pd.DataFrame(gan.history)
        for panel, column in ((critics, "critic_loss"), (generators, "score")):
            panel.plot(
                history["step"], history[column], marker=".", ms=3, label=plots.literal(name)
            )
    critics.set(title="Critic loss", xlabel="Iteration")
    generators.set(title="Generator's mismatch with its rows", xlabel="Iteration", yscale="log")
    plots.legend_below(critics)
    history = pd.DataFrame(model.network_.history)
    network.plot(history["step"], history["loss"], ".-", color=plots.GREY, label="training")
    if model.config().network.patience is not None:
        network.plot(
            history["step"], history["score"], ".-", color=plots.BLUE, label="fresh synthetic"
        )
    network.set(title="Classifier loss", xlabel="Iteration")
    plots.legend_below(network)
    return figure


def sweep_figure(sweep: pd.DataFrame) -> Figure:
    """A panel for each score, from `side_by_side`."""
    figure, axes = plots.new_figure(1, len(METRICS), (4, 3.8), sharey=True)
    for panel, (score, own) in zip(axes[0], sweep.groupby("score", sort=False), strict=True):
        for name in (name for name in plots.RECIPE_COLOURS if name in sweep):
            style, label = (
                ("s", "published, on its own data") if name == "published" else (".-", name)
            )
            colour = plots.RECIPE_COLOURS[name]
            panel.semilogx(own["rows_per_class"], own[name], style, color=colour, label=label)
        panel.set(title=score, xlabel="Synthetic rows for each class")
    axes[0, 0].set(ylabel="Score on real test rows (%)")
    plots.legend_below(axes[0, 1])
    return figure
