"""The figures of the `rmdl-aug` command."""

import pandas as pd
from matplotlib.figure import Figure

from common.evaluation import plots
from rmdl_aug.member import Member

_COLOURS = {"dnn": plots.GREY, "cnn": plots.BLUE, "gru": plots.ORANGE, "lstm": "#cc79a7"}


def learning_curves(members: list[Member]) -> Figure:
    figure, axes = plots.new_figure(1, 3, (4.2, 3.8))
    titles = {
        "loss": "Training loss",
        "validation_loss": "Validation loss, calibrated",
        "validation_accuracy": "Validation accuracy",
    }
    for panel, (column, title) in zip(axes[0], titles.items(), strict=True):
        named = set()
        for member in members:
            history, family = pd.DataFrame(member.history), member.spec.family
            label = None if family in named else family.upper()
            panel.plot(history["epoch"], history[column], ".-", color=_COLOURS[family], label=label)
            named.add(family)
        panel.set(title=title, xlabel="Epoch")
    plots.legend_below(axes[0, 1])
    return figure
