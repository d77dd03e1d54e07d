"""What new rows must keep of the real ones: signs, whole numbers, fixed sums and formulas."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from common.data.relations import Relation, find_relations

_ROUNDING = 0.02  # Published percentages often sum to 99 or 101.
_MOST_INTRUDERS = 20
_ROWS_SCREENED = 20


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
    """Columns that sum to 100 or to 1, or all the columns if they sum to a constant."""
    rows, width = numbers.shape
    if rows < 3 or width < 2:
        return []
    numbers = np.nan_to_num(numbers)
    running = np.concatenate([np.zeros((rows, 1)), np.cumsum(np.abs(numbers), axis=1)], axis=1)
    typical = running.mean(axis=0)
    found, stop = [], 0
    starts = np.unique(np.r_[0, _possible_starts(running, 100), _possible_starts(running, 1)])
    for start in starts[starts < width - 1].tolist():
        if start < stop:
            continue
        for total in (100.0, 1.0, *([typical[-1]] if start == 0 else [])):
            ends = typical[start] + total * np.array([1 - _ROUNDING, 1 + _ROUNDING])
            stops = np.arange(*np.searchsorted(typical, ends))
            if not len(stops):
                continue
            sums = running[:, stops] - running[:, [start]]
            best = stops[np.argmin(np.abs(sums - total).max(axis=0))]
            parts = numbers[:, start:best]
            if _sums_to(parts, total):
                found.append(_composition(numbers, np.arange(start, best), total))
                stop = best
                break
    rest = np.setdiff1d(np.arange(width), [at for one in found for at in one.columns])
    return found + _scattered_composition(numbers, rest)


def _possible_starts(running: np.ndarray, total: float) -> np.ndarray:
    """Columns from which the first rows all sum to about `total` by one and the same column."""
    starts, slack = np.arange(running.shape[1]), 1.01 * _ROUNDING * total
    first, last = starts, np.full(len(starts), len(starts))
    for sums in running[:_ROWS_SCREENED]:
        first = np.maximum(first, np.searchsorted(sums, sums[starts] + total - slack))
        last = np.minimum(last, np.searchsorted(sums, sums[starts] + total + slack, "right"))
        starts, first, last = (own[first < last] for own in (starts, first, last))
    return starts


def _scattered_composition(numbers: np.ndarray, columns: np.ndarray) -> list[Composition]:
    """Parts with other columns between them. Those go one by one, steadying the sum each time."""
    if len(numbers) < 8:
        return []
    for total in (100.0, 1.0):
        within = (numbers[:, columns] >= 0) & (numbers[:, columns] <= total)
        kept = columns[within.all(axis=0)]
        centred = numbers[:, kept] - numbers[:, kept].mean(axis=0)
        for _ in range(min(len(kept) - 1, _MOST_INTRUDERS)):
            steadying = 2 * centred.sum(axis=1) @ centred - (centred**2).sum(axis=0)
            # A small column beside the parts fits within their rounding, and still is no part.
            if steadying.max() <= 1e-9 * total**2:
                break
            kept, centred = (
                np.delete(kept, steadying.argmax()),
                np.delete(centred, steadying.argmax(), 1),
            )
        kept = kept[centred.any(axis=0)]
        if len(kept) >= 2 and _sums_to(numbers[:, kept], total):
            return [_composition(numbers, kept, total)]
    return []


def _composition(numbers: np.ndarray, columns: np.ndarray, total: float) -> Composition:
    varies = np.ptp(numbers[:, columns], axis=0) > 0
    return Composition(columns[varies], float(total - numbers[0, columns[~varies]].sum()))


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


@dataclass(frozen=True)
class NumberRules:
    """One entry per column in each array."""

    fill: np.ndarray
    low: np.ndarray
    high: np.ndarray
    whole: np.ndarray
    two_valued: np.ndarray
    compositions: list[Composition]
    relations: list[Relation] = field(default_factory=list)
    undetected: np.ndarray | None = None
    """What stands for a result such as `ND`."""

    @classmethod
    def fit(cls, numbers: np.ndarray, dtypes: list[Any]) -> NumberRules:
        gap = np.isnan(numbers)
        least, most = np.nanmin(numbers, axis=0), np.nanmax(numbers, axis=0)
        whole = (gap | (numbers == np.round(numbers))).all(axis=0)
        at_an_end = (gap | (numbers == least) | (numbers == most)).all(axis=0)
        # Two different measurements in two rows are not a yes/no column.
        two_valued = at_an_end & (((~gap).sum(axis=0) > 2) | (whole & (most - least == 1)))
        closed = two_valued | (least == most)
        limits = np.array([_limits(dtype) for dtype in dtypes]).reshape(-1, 2).T
        low = np.where(closed, least, np.where(least >= 0, 0, limits[0]))
        high = np.where(closed, most, np.where(most <= 0, 0, limits[1]))
        fill = np.nanmedian(numbers, axis=0) if gap.any() else np.median(numbers, axis=0)
        compositions = find_compositions(numbers)
        parts = [at for composition in compositions for at in composition.columns]
        relations = find_relations(numbers, whole, excluded=parts)
        undetected = np.where(least < 0, least, 0)
        return cls(fill, low, high, whole, two_valued, compositions, relations, undetected)

    def conform(self, numbers: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The nearest valid values, inside `low` and `high` wherever a valid value lies there."""
        low, high = (np.clip(limit, self.low, self.high) for limit in (low, high))
        inner_low, inner_high = np.ceil(low - 1e-9), np.floor(high + 1e-9)
        narrowed = self.whole & (inner_low <= inner_high)
        low, high = np.where(narrowed, inner_low, low), np.where(narrowed, inner_high, high)
        smooth = np.clip(numbers, low, high)
        valid = np.where(self.whole, np.rint(smooth), smooth)
        nearest_end = np.where(smooth - self.low > self.high - smooth, self.high, self.low)
        valid = np.where(self.two_valued, nearest_end, valid)
        for composition in self.compositions:
            at = composition.columns
            parts = composition.close(smooth[:, at], low[..., at], high[..., at])
            valid[:, at] = round_keeping_sums(parts) if self.whole[at].all() else parts
            # Whole numbers among fractional parts are rounded, and the fractions absorb the change.
            if self.whole[at].any() and not self.whole[at].all():
                fixed = np.where(self.two_valued[at], nearest_end[:, at], np.rint(parts))
                ends = (np.where(self.whole[at], fixed, end[..., at]) for end in (low, high))
                valid[:, at] = composition.close(parts, *ends)
        for relation in self.relations:
            column = relation.column
            derived = np.clip(relation.values(valid), self.low[column], self.high[column])
            valid[:, column] = np.rint(derived) if self.whole[column] else derived
        return valid + 0.0  # Turns -0.0 into 0.0.


def _limits(dtype: Any) -> tuple[float, float]:
    storage = getattr(dtype, "numpy_dtype", dtype)
    if not isinstance(storage, np.dtype) or storage.kind not in "iuf":
        return -1e300, 1e300
    info: Any = np.finfo(storage) if storage.kind == "f" else np.iinfo(storage)
    # The largest 64-bit integer rounds up as a float, and would overflow on the way back.
    shrink = 1 - 1e-15 if storage.itemsize == 8 else 1
    return max(float(info.min), -1e300) * shrink, min(float(info.max), 1e300) * shrink
