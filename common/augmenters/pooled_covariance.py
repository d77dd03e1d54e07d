"""The spread within classes, pooled over them and shrunk.

Three rows cannot tell a class's spread, so every class borrows from all the others. The
correlations are kept as a factor no larger than the table, never as columns by columns.
"""

from dataclasses import dataclass

import numpy as np

from common.augmenters.sampling import balanced_normal, draw_evenly, split_by_class

_VARIANCE_SHRINKAGE = 0.5
# Noise smaller than this many steps of a discrete column would vanish when it is rounded.
_LEAST_STEPS = 0.55
_SPREAD_OF_SINGLE_ROWS = 0.25
# Means from few rows overstate how far apart classes are, so their evidence is divided by this.
_SCREENING_DOUBT = 3


@dataclass(frozen=True)
class PooledCovariance:
    class_counts: np.ndarray
    means: np.ndarray
    deviations: np.ndarray
    factor: np.ndarray
    """`factor.T @ factor` is the part of the correlation matrix that survives shrinkage."""

    @classmethod
    def fit(
        cls, rows: np.ndarray, y: np.ndarray, steps: np.ndarray, most_shrinkage: float = 1.0
    ) -> PooledCovariance:
        """`steps` is the distance between neighbouring values of each column; 0 if continuous."""
        means = np.array([part.mean(axis=0) for part in split_by_class(rows, y)])
        residuals = rows - means[y]
        freedom = max(len(rows) - len(means), 1)
        variances = (residuals**2).sum(axis=0) / freedom
        spread, varies = variances > 1e-12, np.ptp(rows, axis=0) > 0
        typical = variances[varies].mean() if spread.any() else _SPREAD_OF_SINGLE_ROWS
        shrunk = variances + _VARIANCE_SHRINKAGE * (typical - variances)
        deviations = varies * np.maximum(np.sqrt(shrunk), _LEAST_STEPS * steps)

        unit = spread * residuals / np.sqrt(np.where(spread, variances, 1) * freedom)
        _, singular, axes = np.linalg.svd(unit, full_matrices=False)
        kept = 1 - min(_oas_shrinkage(singular**2, int(spread.sum()), freedom), most_shrinkage)
        return cls(np.bincount(y), means, deviations, np.sqrt(kept) * singular[:, None] * axes)

    def noise(self, count: int, rng: np.random.Generator) -> np.ndarray:
        rank, width = self.factor.shape
        draws = balanced_normal(count, rank + width, rng)
        own = np.sqrt(np.maximum(1 - (self.factor**2).sum(axis=0), 0))
        return (draws[:, :rank] @ self.factor + draws[:, rank:] * own) * self.deviations

    def diffuse(
        self,
        rows: np.ndarray,
        code: int,
        count: int,
        pull: float | np.ndarray,
        rng: np.random.Generator,
        widening: float | np.ndarray = 1.0,
    ) -> np.ndarray:
        """One class's rows pulled toward its mean, with noise that restores their spread."""
        kept = (1 - pull) * (draw_evenly(rows, count, rng) - self.means[code])
        noise = widening * np.sqrt(1 - (1 - pull) ** 2) * self.noise(count, rng)
        return self.means[code] + kept + noise

    def evidence(self, rows: np.ndarray) -> np.ndarray:
        """Cautious logits of the classes, from each column's distance to their means."""
        scale = np.where(self.deviations > 0, self.deviations, 1)
        means = self.means / scale
        closeness = (rows / scale) @ means.T - (means**2).sum(axis=1) / 2
        return closeness / _SCREENING_DOUBT + np.log(self.class_counts)

    def screened(self, rows: np.ndarray, code: int, count: int) -> np.ndarray:
        """`count` of `rows`, preferring those that look more like class `code` than any other."""
        return rows[np.argsort(self.evidence(rows).argmax(axis=1) != code, kind="stable")[:count]]

    def solve(self, rows: np.ndarray) -> np.ndarray:
        """`rows` times the inverse covariance, by Woodbury's identity."""
        scale = np.where(self.deviations > 0, self.deviations, np.inf)
        own = np.maximum(1 - (self.factor**2).sum(axis=0), 1e-3)
        plain, weighted = rows / scale / own, self.factor / own
        inner = np.eye(len(self.factor)) + weighted @ self.factor.T
        return (plain - np.linalg.solve(inner, self.factor @ plain.T).T @ weighted) / scale


def _oas_shrinkage(eigenvalues: np.ndarray, width: int, freedom: int) -> float:
    """The oracle-approximating weight of Chen et al. (2010), from eigenvalues alone."""
    squares, trace = (eigenvalues**2).sum(), eigenvalues.sum()
    excess = (freedom + 1) * (squares - trace**2 / max(width, 1))
    return float(min((squares + trace**2) / excess, 1)) if excess > 0 else 1.0
