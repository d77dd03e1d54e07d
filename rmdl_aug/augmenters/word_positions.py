"""Where each word of each text stands, so that it can be replaced and the rest left as written."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from common.data.texts import WRITTEN_WORD


class Words(NamedTuple):
    vocabulary: list[str]
    """In lower case."""
    numbers: np.ndarray
    """In `vocabulary`, of the words of all the texts in turn."""
    starts: np.ndarray
    """Where each text's words begin in `numbers`, and then where the last text's end."""
    edges: np.ndarray
    """Two rows: each word's first character in its text, and the one after its last."""


def find_words(texts: list[str]) -> Words:
    """Most of what stands between two spaces recurs, so each such chunk is searched only once.

    >>> words = find_words(["Go,\\ud83dgo!", "on/off (go)"])
    >>> words.vocabulary, words.numbers.tolist(), words.starts.tolist(), words.edges.tolist()
    (['go', 'on/off'], [0, 0, 1, 0], [0, 2, 4], [[0, 4, 0, 8], [2, 6, 6, 10]])
    """
    # Half an emoji cannot be encoded. It becomes a `?`, which is as long, and no word either.
    encoded = pa.array([text.encode(errors="replace") for text in texts], pa.large_string())
    coded = pc.split_pattern(encoded, " ").flatten().dictionary_encode()
    chunks, distinct = coded.indices.to_numpy(), coded.dictionary.to_pylist()
    # What lies before a word, and the word, in turn.
    pieces = WRITTEN_WORD.split(" ".join(distinct))[:-1]
    numbers, vocabulary = pd.factorize(np.array([word.lower() for word in pieces[1::2]], object))
    chunk_sizes = _lengths(distinct) + 1
    firsts, spans = _divided(np.cumsum(_lengths(pieces)).reshape(-1, 2).T, chunk_sizes)

    counts = np.diff(firsts)[chunks]
    in_distinct = concatenated_ranges(firsts[chunks], counts)
    edges = spans[:, in_distinct] + np.repeat(_starts(chunk_sizes[chunks])[:-1], counts)
    starts, edges = _divided(edges, _lengths(texts) + 1)
    return Words(vocabulary.tolist(), numbers[in_distinct].astype(np.int32), starts, edges)


def concatenated_ranges(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """
    >>> concatenated_ranges(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    return np.repeat(firsts - _starts(lengths)[:-1], lengths) + np.arange(lengths.sum())


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.r_[0, np.cumsum(lengths)]


def _lengths(strings: Collection[str]) -> np.ndarray:
    return np.fromiter(map(len, strings), int, len(strings))


def _divided(edges: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For parts of a string that have these sizes: each one's first word, and edges within it."""
    offsets = _starts(sizes)
    firsts = np.searchsorted(edges[0], offsets)
    return firsts, (edges - np.repeat(offsets[:-1], np.diff(firsts))).astype(np.int32)
