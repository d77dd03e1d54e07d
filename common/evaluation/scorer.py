"""One way to score classes and numbers: a loss for each sample, times its weight."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from common.data.target import ClassTarget, Target
from common.evaluation.statistics.error_statistics import rmse_estimate
from common.evaluation.statistics.intervals import Estimate, proportion

# "About as well": within 3 points of accuracy, or within 5% of the RMSE.
_POINTS_ALLOWED, _RMSE_ALLOWED = 0.03, 1.05


@dataclass(frozen=True)
class Scorer:
    """The loss is a miss or a squared error, and the score an accuracy or the RMSE."""

    target: Target
    balanced: bool = True
    """Whether every class counts alike, however few its samples."""
    widening: float = 1.0
    """Multiplies the variance behind each interval."""

    @property
    def for_classes(self) -> bool:
        return isinstance(self.target, ClassTarget)

    @property
    def n_outputs(self) -> int:
        return self.target.n_outputs

    @property
    def name(self) -> str:
        if not self.for_classes:
            return "RMSE"
        return "balanced accuracy" if self.balanced else "accuracy"

    def outputs(self, y: np.ndarray) -> np.ndarray:
        """What a perfect model would give: a row for each sample."""
        return np.eye(self.n_outputs)[y] if self.for_classes else y[..., None]

    def losses(self, y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        return float(self.for_classes) - self.target.sample_scores(y, predictions)

    def weights(self, y: np.ndarray) -> np.ndarray:
        once = np.ones(len(y))
        return self.target.sample_weights(y, once) if self.balanced else once / len(y)

    def mean_loss(self, losses: np.ndarray, y: np.ndarray) -> float:
        return float(losses @ self.weights(y))

    def guessing_loss(self, y: np.ndarray) -> float:
        """Of the best answer that ignores the sample."""
        return 1 - np.bincount(y, self.weights(y)).max() if self.for_classes else y.var()

    def about_as_low_as(self, loss: float) -> float:
        return loss + _POINTS_ALLOWED if self.for_classes else loss * _RMSE_ALLOWED**2

    def score(self, loss: Any) -> Any:
        return 1 - loss if self.for_classes else np.sqrt(loss)

    def scores_of(self, loss: Estimate) -> Estimate:
        return Estimate(self.score(loss.value), *sorted(map(self.score, loss[1:])))

    def losses_of(self, score: Estimate) -> Estimate:
        value, *ends = (1 - own if self.for_classes else own**2 for own in score)
        return Estimate(value, *sorted(ends))

    def estimate(self, losses: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Estimate:
        """The score and its 95% interval, from a loss for each sample."""
        if self.for_classes:
            return self.scores_of(proportion(losses, groups, self.weights(y), self.widening))
        return rmse_estimate(losses, groups, self.widening)

    def shown(self, score: float) -> str:
        return f"{score:.0%}" if self.for_classes else shown_number(score)


def shown_number(value: float) -> str:
    """Three significant digits, without an exponent for sizes that people write out.

    >>> shown_number(12345.6), shown_number(0.012345), shown_number(2.0), shown_number(1.5e-7)
    ('12,346', '0.0123', '2.00', '1.50e-07')
    """
    return f"{value:,.0f}" if 99.95 <= abs(value) < 1e9 else f"{value:#.3g}"
