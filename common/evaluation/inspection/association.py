"""How each column, taken alone, is related to the label, and how firmly that ranks it."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from common.evaluation.inspection.quick_model import standardised
from common.evaluation.inspection.shuffled_labels import Shuffler
from common.evaluation.scorer import Scorer
from common.evaluation.statistics.intervals import correlation_bounds, effective_n

SHUFFLES = 999
BOOTSTRAPS = 200
_FEWEST_IN_A_CLASS = 4
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Associations:
    """Each array has a value for each column."""

    correlation: np.ndarray
    """Of ranks, with the number to predict or with belonging to `output`."""
    correlation_low: np.ndarray
    correlation_high: np.ndarray
    output: np.ndarray
    """The class that the column best tells from the rest; 0 for a number."""
    p_value: np.ndarray
    """The share of shuffles in which *any* column was as strongly related (Westfall and Young)."""
    rank: np.ndarray
    best_rank: np.ndarray
    worst_rank: np.ndarray
    """These two hold the column's rank in 90% of bootstrap draws of the groups."""


def associations(
    columns: np.ndarray,
    feature_of: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    scorer: Scorer,
    rng: np.random.Generator,
) -> Associations:
    """`feature_of` numbers each column's feature: the columns of one's categories share a rank."""
    ranks = standardised(stats.rankdata(columns, axis=0)).astype(np.float32)
    used = _outputs_worth_testing(y, groups, scorer)
    outputs = stats.rankdata(scorer.outputs(y)[:, used], axis=0)
    correlations = _contrasts(outputs).T @ ranks
    # Two classes mirror each other; the tie goes to the one in which the column is higher.
    output = (np.abs(correlations) + 1e-4 * correlations).argmax(axis=0)
    correlation = correlations[output, np.arange(len(output))]

    shuffler = Shuffler(y, groups)
    shuffled = [_contrasts(outputs[shuffler.order(rng)]) for _ in range(SHUFFLES)]
    by_chance = np.concatenate([part.max(axis=1) for part in _strengths(shuffled, ranks)])
    weaker = np.searchsorted(np.sort(by_chance), np.abs(correlation) - 1e-5)

    times_drawn = rng.poisson(size=(BOOTSTRAPS, groups.max() + 1))[:, groups] + 1e-9
    resampled = _strengths([_contrasts(outputs, times) for times in times_drawn], ranks)
    places = np.concatenate([_places(part, feature_of) for part in resampled])
    best, worst = np.quantile(places, [0.05, 0.95], axis=0, method="nearest").astype(int)
    return Associations(
        correlation,
        *correlation_bounds(correlation, effective_n(groups)),
        used[output],
        (SHUFFLES - weaker + 1) / (SHUFFLES + 1),
        _places(np.abs(correlation)[None], feature_of)[0].astype(int),
        best,
        worst,
    )


def _places(strengths: np.ndarray, feature_of: np.ndarray) -> np.ndarray:
    """By draw and column, the rank of its feature, which is as strong as its strongest column."""
    strongest = np.zeros((feature_of.max() + 1, len(strengths)), strengths.dtype)
    np.maximum.at(strongest, feature_of, strengths.T)
    return stats.rankdata(-strongest, "min", axis=0)[feature_of].T


def _outputs_worth_testing(y: np.ndarray, groups: np.ndarray, scorer: Scorer) -> np.ndarray:
    """Some column nearly always singles out a tiny class by chance, which would hide all else."""
    if not scorer.for_classes:
        return np.arange(1)
    sizes = np.bincount(np.unique(np.stack([y, groups]), axis=1)[0])
    return np.flatnonzero(sizes >= min(_FEWEST_IN_A_CLASS, int(sizes.max())))


def _contrasts(outputs: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Times a standardised column, each gives its weighted correlation with one output."""
    weights = (
        np.full(len(outputs), 1 / len(outputs)) if weights is None else weights / weights.sum()
    )
    centred = outputs - weights @ outputs
    deviations = np.maximum(np.sqrt(weights @ centred**2), 1e-2)
    return (weights[:, None] * centred / deviations).astype(np.float32)


def _strengths(contrasts: list[np.ndarray], ranks: np.ndarray) -> list[np.ndarray]:
    """The largest absolute correlation over the outputs, by draw and column, in parts."""
    outputs, width = contrasts[0].shape[1], ranks.shape[1]
    step = max(_CELLS_AT_ONCE // (outputs * width), 1)
    return [
        np.abs(np.hstack(contrasts[start : start + step]).T @ ranks)
        .reshape(-1, outputs, width)
        .max(axis=1)
        for start in range(0, len(contrasts), step)
    ]
