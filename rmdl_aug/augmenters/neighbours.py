"""The words that can stand in for each word: its nearest by cosine, or its other forms."""

import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

_BLOCK = 64
_SCORES_AT_ONCE = 8_000_000
# After four letters at least, so that `news` is no form of `new`.
_ENGLISH_ENDING = re.compile(r"(?<=\w{4})(?:ing|e[sd]?|(?<!s)s)$")


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


class CosineSearch:
    """Exact nearest neighbours among `candidates`.

    The best lie in the blocks of candidates with the highest maxima, so only those are sorted.
    """

    def __init__(self, candidates: np.ndarray) -> None:
        self._count, self._blocks = len(candidates), -(-len(candidates) // _BLOCK)
        self._columns = np.zeros((candidates.shape[1], self._blocks * _BLOCK), np.float32)
        self._columns[:, : self._count] = unit_rows(candidates).T

    def nearest(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The `count` best candidates' positions and cosines for each query, best first."""
        size, count = max(_SCORES_AT_ONCE // self._columns.shape[1], 1), min(count, self._count)
        parts = np.split(unit_rows(queries), range(size, len(queries), size))
        # Threads of our own share out the sorting too, and not only the products.
        with threadpool_limits(1), ThreadPoolExecutor(min(joblib.cpu_count(), 8)) as pool:
            positions, cosines = zip(*pool.map(self._best, parts, repeat(count)), strict=True)
        return np.concatenate(positions), np.concatenate(cosines)

    def _best(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        scores, blocks = queries @ self._columns, self._blocks
        scores[:, self._count :] = -np.inf
        # A block is every `blocks`-th candidate, so that its maximum runs along contiguous memory.
        maxima = scores.reshape(len(scores), _BLOCK, blocks).max(axis=1)
        best = np.argpartition(-maxima, min(count, blocks) - 1, axis=1)[:, :count]
        columns = (best[:, :, None] + blocks * np.arange(_BLOCK)).reshape(len(scores), -1)
        shortlist = np.take_along_axis(scores, columns, axis=1)
        top = np.argpartition(-shortlist, count - 1, axis=1)[:, :count]
        top = np.take_along_axis(top, np.argsort(-np.take_along_axis(shortlist, top, 1)), 1)
        return np.take_along_axis(columns, top, 1), np.take_along_axis(shortlist, top, 1)


def other_forms(
    queries: list[str], candidates: list[str], count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Positions and weights, like `nearest`: 1 for a candidate that differs only in its ending.

    >>> other_forms(["charged"], ["card", "charging"], 2)
    (array([[1, 0]]), array([[1., 0.]]))
    """
    with_stem = defaultdict(list)
    for position, word in enumerate(candidates):
        with_stem[_ENGLISH_ENDING.sub("", word)].append(position)
    positions, weights = np.zeros((len(queries), count), int), np.zeros((len(queries), count))
    for row, word in enumerate(queries):
        forms = with_stem[_ENGLISH_ENDING.sub("", word)][:count]
        positions[row, : len(forms)], weights[row, : len(forms)] = forms, 1
    return positions, weights
