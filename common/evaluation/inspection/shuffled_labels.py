"""How often labels that mean nothing score as well as the real ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from common.evaluation.inspection.quick_model import QuickFold, held_out_losses, tested_by
from common.evaluation.scorer import Scorer

_MOST_SHUFFLES = 499
# Once this many shuffles have matched the real labels, more cannot make p small. Stopping there
# keeps p exact (Besag and Clifford's sequential test).
_ENOUGH_MATCHES = 40
# Each refit costs the cube of its samples.
MOST_TRAINING_SAMPLES = 150
_MOST_CELLS_FOR_ALL_SHUFFLES = 10_000
_FEWER_SHUFFLES = 199
_SHUFFLES_AT_ONCE = 25


@dataclass(frozen=True)
class ShuffleTest:
    score: float
    shuffled_scores: np.ndarray
    matches: int
    """The shuffles that did at least as well as the real labels."""
    p_value: float


class Shuffler:
    """Draws orders of the samples that keep each group's labels together.

    Groups with one label swap it among themselves. Groups with several swap them with groups of
    their own size, and deal them out anew.
    """

    def __init__(self, y: np.ndarray, groups: np.ndarray) -> None:
        _, self._first, self._group_of = np.unique(groups, return_index=True, return_inverse=True)
        mixed = np.bincount(self._group_of, y != y[self._first][self._group_of]) > 0
        self._uniform, sizes = np.flatnonzero(~mixed), np.bincount(self._group_of)
        by_group = np.argsort(self._group_of, kind="stable")
        self._blocks = [
            by_group[(mixed & (sizes == size))[self._group_of[by_group]]].reshape(-1, size)
            for size in np.unique(sizes[mixed])
        ]

    def order(self, rng: np.random.Generator) -> np.ndarray:
        """`y[order]` are the shuffled labels."""
        donors = self._first.copy()
        donors[self._uniform] = rng.permutation(donors[self._uniform])
        order = donors[self._group_of]
        for block in self._blocks:
            order[block] = rng.permuted(rng.permutation(block), axis=1)
        return order


def refitting_test(
    folds: list[QuickFold], y: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> ShuffleTest:
    """Cross-validate the quick model again on each shuffle. `folds` are one repeat's.

    Labels move only within a fold's test part, so that the folds stay as evenly dealt for the
    shuffles as they were for the real labels.
    """
    scorer, tested = folds[0].scorer, tested_by(folds)
    shufflers = [Shuffler(y[fold.test], groups[fold.test]) for fold in folds]
    used = [rng.permutation(len(fold.train))[:MOST_TRAINING_SAMPLES] for fold in folds]

    def losses_of(labellings: np.ndarray) -> Iterator[float]:
        by_fold = [fold.predict(labellings, own) for fold, own in zip(folds, used, strict=True)]
        for labels, *predictions in zip(labellings, *by_fold, strict=True):
            yield scorer.mean_loss(held_out_losses(folds, labels, predictions), labels[tested])

    def shuffled_losses() -> Iterator[float]:
        while True:
            labellings = np.tile(y, (_SHUFFLES_AT_ONCE, 1))
            for labels, (fold, shuffler) in product(labellings, zip(folds, shufflers, strict=True)):
                labels[fold.test] = y[fold.test[shuffler.order(rng)]]
            yield from losses_of(labellings)

    cells = len(y) * max(len(y), folds[0].features.shape[1])
    most = _MOST_SHUFFLES if cells <= _MOST_CELLS_FOR_ALL_SHUFFLES else _FEWER_SHUFFLES
    return _sequential_test(next(losses_of(y[None])), shuffled_losses().__next__, most, scorer)


def fixed_model_test(
    y: np.ndarray,
    predictions: np.ndarray,
    groups: np.ndarray,
    scorer: Scorer,
    rng: np.random.Generator,
) -> ShuffleTest:
    """For a model that was trained on none of these samples, so that nothing needs refitting."""
    shuffler = Shuffler(y, groups)

    def loss_of(labels: np.ndarray) -> float:
        return scorer.mean_loss(scorer.losses(labels, predictions), labels)

    return _sequential_test(
        loss_of(y), lambda: loss_of(y[shuffler.order(rng)]), _MOST_SHUFFLES, scorer
    )


def _sequential_test(
    real_loss: float, shuffled_loss: Callable[[], float], most: int, scorer: Scorer
) -> ShuffleTest:
    losses: list[float] = []
    matches = 0
    while len(losses) < most and matches < _ENOUGH_MATCHES:
        losses.append(shuffled_loss())
        matches += losses[-1] <= real_loss * (1 + 1e-9)
    p_value = matches / len(losses) if matches == _ENOUGH_MATCHES else (matches + 1) / (most + 1)
    return ShuffleTest(scorer.score(real_loss), scorer.score(np.array(losses)), matches, p_value)
