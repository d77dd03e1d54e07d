"""The report's first words: what to expect on new samples."""

import numpy as np

from common.evaluation.held_out import HeldOut
from common.evaluation.scoring import SCORINGS
from common.report.wording import listed, with_interval


def expectation(held_out: HeldOut) -> str:
    """Starts with "Expect", which scripts look for."""
    score, name = held_out.headline, held_out.score_name
    article = "an" if name in ("accuracy", "RMSE") else "a"
    value, _, interval = with_interval(score, held_out.scorer.shown).partition(" ")
    return f"Expect {article} {name} of {value} on new samples {interval}."


def beside_guessing(held_out: HeldOut) -> str:
    scorer = held_out.scorer
    y = held_out.dataset.y if held_out.cross_validated else held_out.y
    if scorer.for_classes and len(np.unique(y)) == 1:
        return "Only one class was tested, so that is its sensitivity, and no more."
    if scorer.for_classes:
        scoring = SCORINGS[held_out.headline_scoring]
        chance = scoring.chance(np.unique(y, return_counts=True)[1])
        said, may_be_luck = f"Guessing gives {chance:.0%}", held_out.headline.low <= chance
    else:
        # R² compares the two errors on the same samples, which leaves less doubt than either has.
        scores = held_out.regression_scores()
        said = f"Guessing the mean gives {scorer.shown(scores.guessing_rmse)}"
        may_be_luck = not scores.r2.low > 0
    return said + (", so the model may have learned nothing." if may_be_luck else ".")


def opening_line(held_out: HeldOut) -> str:
    return f"{expectation(held_out)} {beside_guessing(held_out)}"


def untested_classes(held_out: HeldOut) -> list[str]:
    if not held_out.scorer.for_classes:
        return []
    names = np.delete(held_out.dataset.classes, np.unique(held_out.y)).tolist()
    why = "could be tested" if len(held_out.training) else "is in this cohort"
    return [f"No sample of {listed(map(repr, names))} {why}."] * bool(names)
