"""Learning from unlabelled samples of any kind, and choosing which of them to label next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from common.data.decisions import Decision
from common.estimators.temperature import calibrated
from common.progress import Progress, silent, tracked

FitPredict = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""Takes positions of labelled samples, positions in the pile, and class codes for the latter. Fits
a model on both, and returns its probabilities for all labelled samples and for all of the pile."""

MOST_LEARNED_FROM = 5000
"""Callers pass no more of a pile than this: more costs time and adds little."""
_SHARES_BY_ROUND = (0.6, 0.9)
"""Of the pile, surest first. Each round labels it anew with the last round's model."""
_NEIGHBOURS, _TRUST_IN_NEIGHBOURS, _SPREADING_STEPS = 7, 0.7, 8
"""Samples that lie together mostly share a class, which a model of few labels cannot see."""
_STANDARD_ERRORS = 1.0  # A gain must exceed its own standard error.
_BALANCING_STEPS = 30
_PULL = 0.4
"""How far the pile's class shares are pulled toward the labelled ones, on a log scale. With none,
easy classes swallow the others; with all, a pile of other proportions is mislabelled."""
_NONE = np.arange(0)


@dataclass(frozen=True)
class SelfTraining:
    positions: np.ndarray
    """The samples of the pile to train on; none unless cross-validation showed a gain."""
    codes: np.ndarray
    out_of_fold: np.ndarray
    """With self-training, the probabilities for each split's test samples in turn."""
    decision: Decision


def self_train(
    fit_predict: FitPredict,
    y: np.ndarray,
    pile_features: Any,
    splits: Sequence[tuple[np.ndarray, np.ndarray]],
    progress: Progress = silent,
) -> SelfTraining:
    """Label the pile with the model's own surest predictions, if that helps on held-out samples.

    The whole procedure is repeated in each split, so no held-out label shapes a pseudo-label.
    """
    before, after, neighbours = [], [], _neighbours(pile_features)

    def last_round(train: np.ndarray, pile: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The final pseudo-labels, starting from the probabilities `pile`."""
        class_shares = np.bincount(y[train], minlength=pile.shape[1]) / len(train)
        for share in _SHARES_BY_ROUND[:-1]:
            chosen = pseudo_labels(_spread(pile, neighbours), class_shares, share)
            pile = fit_predict(train, *chosen)[1]
        return pseudo_labels(_spread(pile, neighbours), class_shares, _SHARES_BY_ROUND[-1])

    for train, test in tracked(splits, "Trying the unlabelled samples", progress):
        labelled, pile = fit_predict(train, _NONE, _NONE)
        before.append(labelled[test])
        after.append(fit_predict(train, *last_round(train, pile))[0][test])
    tested = y[np.concatenate([test for _, test in splits])]
    plain, trained = np.concatenate(before), np.concatenate(after)
    gains = _losses(plain, tested) - _losses(trained, tested)
    hits = [own.argmax(axis=1) == tested for own in (plain, trained)]
    why = "cross-validated accuracy is {:.1%} without them and {:.1%} with".format(
        *np.mean(hits, axis=1)
    )
    # Self-training is sure of its mistakes too, so a real gain in accuracy may not lower the loss.
    won, lost = np.sum(hits[1] & ~hits[0]), np.sum(hits[0] & ~hits[1])
    more_accurate = won - lost > _STANDARD_ERRORS * np.sqrt(won + lost)
    higher_loss = -gains.mean() > _STANDARD_ERRORS * gains.std() / np.sqrt(len(gains))
    if higher_loss or not more_accurate:
        what, why = "The unlabelled samples are not trained on", f"{why}, which is no clear gain"
        return SelfTraining(_NONE, _NONE, trained, Decision(what, why, "label some of them"))
    everything = np.arange(len(y))
    pile = fit_predict(everything, _NONE, _NONE)[1]
    positions, codes = last_round(everything, pile)
    what = f"{len(positions)} unlabelled samples are trained on, with predicted classes"
    return SelfTraining(positions, codes, trained, Decision(what, why, "leave out --unlabelled"))


def pseudo_labels(
    probabilities: np.ndarray, class_shares: np.ndarray, share: float
) -> tuple[np.ndarray, np.ndarray]:
    """The positions and classes of the surest `share` of each predicted class."""
    balanced = probabilities + 1e-12
    wanted = balanced.mean(axis=0) ** (1 - _PULL) * class_shares**_PULL
    for _ in range(_BALANCING_STEPS):
        balanced *= wanted / balanced.mean(axis=0).clip(1e-12)
        balanced /= balanced.sum(axis=1, keepdims=True)
    codes, surest_first = balanced.argmax(axis=1), np.argsort(-balanced.max(axis=1))
    by_class = [surest_first[codes[surest_first] == code] for code in range(len(class_shares))]
    chosen = np.concatenate([own[: round(share * len(own))] for own in by_class])
    return chosen, codes[chosen]


def labelling_order(probabilities: np.ndarray) -> np.ndarray:
    """Positions, most worth labelling first: the closest calls, with the classes taking turns.

    >>> labelling_order(np.array([[0.9, 0.1], [0.55, 0.45], [0.6, 0.4], [0.3, 0.7]])).tolist()
    [1, 3, 2, 0]
    """
    runner_up, best = np.sort(probabilities, axis=1)[:, -2:].T
    closest_first = np.argsort(best - runner_up, kind="stable")
    codes, turns = probabilities.argmax(axis=1)[closest_first], np.empty(len(best), int)
    for code in np.unique(codes):
        turns[codes == code] = np.arange(np.sum(codes == code))
    return closest_first[np.argsort(turns, kind="stable")]


def _neighbours(features: Any) -> Any:
    """A matrix that takes each sample's mean over its neighbours."""
    if (count := features.shape[0]) == 1:
        return np.ones((1, 1))
    nearest = kneighbors_graph(features, min(_NEIGHBOURS, count - 1))
    return normalize(nearest + nearest.T, "l1")


def _spread(probabilities: np.ndarray, neighbours: Any) -> np.ndarray:
    """Label spreading: each sample keeps part of its answer, and takes the rest from nearby."""
    spread, own = probabilities, (1 - _TRUST_IN_NEIGHBOURS) * probabilities
    for _ in range(_SPREADING_STEPS):
        spread = own + _TRUST_IN_NEIGHBOURS * (neighbours @ spread)
    return spread


def _losses(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each sample's Brier score after calibration, since self-training makes a model surer."""
    logits = np.log(probabilities.clip(1e-12))
    scaled = softmax(calibrated(logits, y)[0] * logits, axis=1)
    return ((scaled - np.eye(scaled.shape[1])[y]) ** 2).sum(axis=1)
