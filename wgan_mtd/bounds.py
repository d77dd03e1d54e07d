"""Mega-trend diffusion: bounds for a population, estimated from a few of its values."""

from dataclasses import dataclass

import numpy as np

from common.features.column_encoder import ColumnEncoder

_LOG_OF_VANISHING_MEMBERSHIP = np.log(1e-20)


@dataclass(frozen=True)
class Bounds:
    low: np.ndarray
    centre: np.ndarray
    high: np.ndarray

    def stacked(self) -> np.ndarray:
        return np.stack([self.low, self.centre, self.high])

    def within(self, other: Bounds) -> Bounds:
        return Bounds(
            np.maximum(self.low, other.low), self.centre, np.minimum(self.high, other.high)
        )

    def signed_membership(self, values: np.ndarray) -> np.ndarray:
        """The paper's modified function: -1, 0 and 1 at the lower bound, centre and upper bound."""
        side = np.where(values < self.centre, self.centre - self.low, self.high - self.centre)
        offset = values - self.centre
        return np.divide(offset, side, out=np.sign(offset), where=side > 0)

    def membership(self, values: np.ndarray) -> np.ndarray:
        """The triangle of Eq. 6: 1 at the centre, and 0 at the bounds and beyond."""
        return np.maximum(1 - np.abs(self.signed_membership(values)), 0)


def mtd_bounds(rows: np.ndarray, variances: np.ndarray | None = None) -> Bounds:
    """Eq. 2 to 5 for each column. A column with no variance keeps its one value.

    >>> bounds = mtd_bounds(np.array([[1.0], [2.0], [6.0]]))
    >>> bounds.stacked().round(2).ravel().tolist()
    [-8.47, 3.5, 11.96]
    """
    least, most = rows.min(axis=0), rows.max(axis=0)
    centre = (least + most) / 2
    if variances is None:
        variances = rows.var(axis=0, ddof=1) if len(rows) > 1 else np.zeros(rows.shape[1])
    # The margin keeps a value at the centre there after standardising has rounded it.
    margin = 1e-9 * (most - least)
    below = np.maximum((rows < centre - margin).sum(axis=0), 1)
    above = np.maximum((rows > centre + margin).sum(axis=0), 1)

    def half_width(side: np.ndarray) -> np.ndarray:
        return (
            side / (below + above) * np.sqrt(-2 * variances / side * _LOG_OF_VANISHING_MEMBERSHIP)
        )

    return Bounds(
        np.minimum(centre - half_width(below), least),
        centre,
        np.maximum(centre + half_width(above), most),
    )


def published_bounds(rows: np.ndarray, encoder: ColumnEncoder) -> Bounds:
    """Bounds of encoded rows, where no variance gives a fifth to five times the original value."""
    bounds = mtd_bounds(rows)
    original = bounds.centre * encoder.scale_ + encoder.mean_
    low, high = (np.sort([original / 5, original * 5], axis=0) - encoder.mean_) / encoder.scale_
    flat = np.ptp(rows, axis=0) == 0
    return Bounds(np.where(flat, low, bounds.low), bounds.centre, np.where(flat, high, bounds.high))


def row_limits(bounds: list[Bounds], y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lower and upper bounds that apply to rows of the classes `codes`."""
    stacked = np.array([of_class.stacked() for of_class in bounds])
    return stacked[y, 0], stacked[y, 2]
