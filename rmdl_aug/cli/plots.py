"""The figures of the `rmdl-aug` command."""

import pandas as pd
from matplotlib.figure import Figure

from common.evaluation import plots
from rmdl_aug.ensemble.member import Member

_COLOURS = {"dnn": plots.GREY, "cnn": plots.BLUE, "gru": plots.ORANGE, "lstm": "#cc79a7"}


def learning_curves(members: list[Member], score: str = "accuracy") -> Figure:
    figure, axes = plots.new_figure(1, 3, (4.2, 3.8))
    titles = {
        "loss": "Training loss",
        "validation_loss": "Validation loss" + ", calibrated" * (score == "accuracy"),
        "validation_accuracy": f"Validation {score}",
    }
    for panel, (column, title) in zip(axes[0], titles.items(), strict=True):
        named = set()
        for member in members:
            history, family = pd.DataFrame(member.history), member.spec.family
            label = None if family in named else family.upper()
            panel.plot(
                history["epoch"],
                history[column],
                ".-",
                color=_COLOURS.get(family, "black"),
                label=label,
            )
            named.add(family)
        panel.set(title=title, xlabel="Epoch")
    plots.legend_below(axes[0, 1])
    return figure


def reproduction_figure(tables: dict[int, pd.DataFrame]) -> Figure:
    parts = [
        (name, part, "Error rate (%)" if number == 1 else "Accuracy (%)")
        for number, table in tables.items()
        for name, part in table.groupby("dataset", sort=False)
    ]
    figure, axes = plots.new_figure(len(parts), 1, (8, 2.8))
    for panel, (name, part, measure) in zip(axes.flat, parts, strict=True):
        places, models = pd.factorize(part["model"])
        for column in part.columns.intersection(list(plots.RECIPE_COLOURS)):
            for augmented, marker in ((False, "o"), (True, "^")):
                own = (part["augmented"] == augmented).to_numpy()
                panel.errorbar(
                    places[own] + (0.1 if augmented else -0.1),
                    part[column][own],
                    part[f"{column}_sd"][own] if column != "published" else None,
                    fmt=marker,
                    color=plots.RECIPE_COLOURS[column],
                    label=column.replace("_", " ") + ", augmented" * augmented,
                )
        panel.set_xticks(range(len(models)), models, fontsize="small")
        panel.set(title=name, ylabel=measure)
    plots.legend_below(axes[-1, 0])
    return figure
