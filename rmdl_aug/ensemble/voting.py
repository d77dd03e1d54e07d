"""Turning members' outputs into one prediction."""

import numpy as np
from scipy import optimize, special

from common.estimators.temperature import calibrated, log_loss, soft_targets

TIE_BREAK = 1e-3
_CROSS_FITS = 5


def soft_weights(logits: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Weights on (member, sample, class) logits, fitted to validation samples.

    They start from the best member alone and another joins only where it lowers the loss by more
    than chance would, so weak members get none.
    """
    targets = soft_targets(y, logits.shape[2])
    factors, losses = np.array([calibrated(own, y) for own in logits]).T
    scaled, best = logits * factors[:, None, None], int(np.argmin(losses))
    # A member as good as the best joins free; a worse one must pay for its weight.
    prices = np.minimum(losses - losses[best], losses[best]) * 2 / np.sqrt(len(y))

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        joint = np.tensordot(weights, scaled, 1)
        errors = (special.softmax(joint, axis=1) - targets) / len(y)
        evenness = 2 / len(y)
        value = log_loss(joint, targets) + prices @ weights + evenness * weights @ weights
        return value, np.tensordot(scaled, errors, 2) + prices + 2 * evenness * weights

    start = np.eye(len(logits))[best]
    weights = optimize.minimize(objective, start, jac=True, bounds=[(0, None)] * len(logits)).x
    return factors * (weights if weights.any() else start)


def cross_fitted(logits: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The vote's logits for each sample, with weights fitted on the other groups' samples."""
    parts = np.unique(groups, return_inverse=True)[1] % _CROSS_FITS
    voted = logits.mean(axis=0)
    for own in (parts == part for part in np.unique(parts)):
        if not own.all():
            voted[own] = np.tensordot(soft_weights(logits[:, ~own], y[~own]), logits[:, own], 1)
    return voted


def soft_vote(logits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return special.softmax(np.tensordot(weights, logits, 1), axis=1)


def majority_vote(logits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each class's share of the votes. Summed probability is added, just enough to break ties."""
    votes = np.eye(logits.shape[2])[logits.argmax(axis=2)]
    nudges = TIE_BREAK / len(logits) * special.softmax(logits, axis=2)
    totals = np.tensordot(weights, votes + nudges, 1)
    return totals / totals.sum(axis=1, keepdims=True)
