"""Relative abundances: neighbouring columns whose rows all have the same sum."""

from dataclasses import dataclass

import numpy as np

_ROUNDING = 0.02  # Published percentages often sum to 99 or 101.


@dataclass(frozen=True)
class Composition:
    columns: np.ndarray
    total: float

    def close(self, parts: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """Rescale each row to the total, keeping every part between `low` and `high`."""
        sums = parts.sum(axis=1, keepdims=True)
        parts = np.clip(parts * self.total / np.where(sums > 0, sums, 1), low, high)
        missing = self.total - parts.sum(axis=1, keepdims=True)
        room = np.where(missing > 0, np.minimum(high, self.total) - parts, parts - low)
        available = room.sum(axis=1, keepdims=True)
        return parts + room * np.clip(missing / np.where(available > 0, available, 1), -1, 1)


def round_keeping_sums(parts: np.ndarray) -> np.ndarray:
    """Round down, then give the units that each row lost to its largest remainders."""
    whole = np.floor(parts + 1e-9)
    lost = np.rint(parts.sum(axis=-1, keepdims=True) - whole.sum(axis=-1, keepdims=True))
    rank = np.argsort(np.argsort(whole - parts, axis=-1, kind="stable"), axis=-1)
    return whole + (rank < lost)


def find_compositions(numbers: np.ndarray) -> list[Composition]:
    """Runs of columns that sum to 100 or to 1, or all the columns if they sum to a constant."""
    rows, width = numbers.shape
    if rows < 3 or width < 2:
        return []
    numbers = np.nan_to_num(numbers)
    running = np.concatenate([np.zeros((rows, 1)), np.cumsum(np.abs(numbers), axis=1)], axis=1)
    typical = running.mean(axis=0)
    found, start = [], 0
    while start < width - 1:
        stop = start + 1
        for total in (100.0, 1.0, *([typical[-1]] if start == 0 else [])):
            ends = typical[start] + total * np.array([1 - _ROUNDING, 1 + _ROUNDING])
            stops = np.arange(*np.searchsorted(typical, ends))
            if not len(stops):
                continue
            sums = running[:, stops] - running[:, [start]]
            best = stops[np.argmin(np.abs(sums - total).max(axis=0))]
            parts = numbers[:, start:best]
            if _sums_to(parts, total):
                varying = start + np.flatnonzero(np.ptp(parts, axis=0) > 0)
                fixed = parts[0, np.ptp(parts, axis=0) == 0].sum()
                found.append(Composition(varying, float(total - fixed)))
                stop = best
                break
        start = stop
    return found


def _sums_to(parts: np.ndarray, total: float) -> bool:
    sums = parts.sum(axis=1)
    # The parts must cancel each other: one large steady column also gives a steady sum.
    # Few rows can cancel by chance, so they must do it more exactly.
    cancelling = (0.1 if len(parts) >= 8 else 0.01) * np.sqrt(parts.var(axis=0).sum())
    return bool(
        (parts >= 0).all()
        and np.abs(sums - total).max() <= _ROUNDING * total
        and sums.std() < cancelling
    )
