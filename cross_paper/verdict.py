"""A comparison's findings in plain words."""

import pandas as pd

from common.evaluation.paired import NO_AUGMENTATION
from cross_paper.blend import Blend


def overall(table: pd.DataFrame) -> str:
    if (table["verdict"] == "helps").any():
        return "helps"
    hurts = (table["verdict"] == "hurts").any() and table["gain"].mean() < 0
    return "hurts" if hurts else "no evidence"


def sentences(table: pd.DataFrame, estimate: tuple[float, float, float], model: Blend) -> list[str]:
    """The first is the headline."""
    plain = table["augmenter"] == NO_AUGMENTATION
    headline = {
        "helps": "Augmentation helps.",
        "hurts": "Augmentation hurts.",
        "no evidence": "There is no evidence that augmentation helps.",
    }[overall(table)]
    said = [headline, *_findings(table, "helps"), *_findings(table, "hurts")]
    if plain.all():
        said = ["Augmentation was not tested."]
    elif len(said) == 1:
        best = table.loc[table["gain"].idxmax()]
        said.append(
            f"The best result, {_change(best)}, could be chance. A real gain of up to"
            f" {100 * table['gain_high'].max():.0f} points cannot be ruled out."
        )
    leader = table.loc[table[plain]["score"].idxmax()]
    helped = table[table["verdict"] == "helps"]
    if len(helped) and helped["score"].max() <= leader["score"]:
        said.append(
            f"Changing the classifier does as well: {leader['classifier']} scores"
            f" {leader['score']:.0%} with no augmentation."
        )
    score, low, high = estimate
    members = ", ".join(
        classifier if augmenter == NO_AUGMENTATION else f"{classifier} after {augmenter}"
        for augmenter, classifier in model.members_
    )
    said.append(f"The model to use is {'a blend of ' * (len(model.members_) > 1)}{members}.")
    chance = 1 / len(model.classes_)
    said.append(
        f"Expect a balanced accuracy of {score:.0%} on new samples (95% interval {low:.0%} to"
        f" {high:.0%}). Guessing gives {chance:.0%}"
        + (", so the model may have learned nothing." if low <= chance else ".")
    )
    return said


def _findings(table: pd.DataFrame, finding: str) -> list[str]:
    rows = table[table["verdict"] == finding]
    if rows.empty:
        return []
    strongest = rows.loc[rows["gain"].abs().idxmax()]
    return [
        f"It {finding} {', '.join(rows['classifier'].unique())}, in {len(rows)} of"
        f" {table['gain'].count()} pairings. The largest change is {_change(strongest)}."
    ]


def _change(row: pd.Series) -> str:
    return f"{100 * row['gain']:+.0f} points for {row['classifier']} after {row['augmenter']}"
