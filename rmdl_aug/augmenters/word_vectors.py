"""Text augmentation by replacing words with their neighbours in a vector space."""

import re
import warnings
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from common.augmenters.base import Encoded
from common.augmenters.text import TextAugmenter
from common.base import Constraints
from common.data.language import foreign_language
from common.data.texts import WRITTEN_WORD
from common.errors import InputError, require_between
from common.io.word_vectors import load_vectors
from common.presets import resolve
from common.progress import Progress
from common.saving.state import Saved
from rmdl_aug.augmenters import protected_words
from rmdl_aug.augmenters.neighbours import CosineSearch, other_forms
from rmdl_aug.augmenters.word_positions import concatenated_ranges, find_words
from rmdl_aug.presets import WORD_PRESETS, WordVectorConfig

_NEIGHBOURS = 10
_MOST_CANDIDATES = 100_000
# Past this many cosines, a word is looked up only once it is to be replaced. Rare ones seldom are.
_MOST_PAIRS_AT_FIT = 10_000_000
_WORDS_AT_ONCE = 200_000
# In standard errors: how far a word's share of a class must stand out. A lower bar would steer
# replacements by chance leanings, and so strengthen them.
_CARRIES_LABEL = 3.0
_SENTENCE_END = re.compile(r"[.!?]\s|\n\n")


@dataclass
class _Search:
    """What is needed to look up the words that are still `pending`."""

    words: np.ndarray
    pending: np.ndarray
    lowered: np.ndarray
    leans: np.ndarray
    """`lowered` and `leans` are of the candidates."""
    careful: bool
    vectors: Any = None
    index: CosineSearch | None = None


class WordVectorAugmenter(TextAugmenter):
    """Copies each text with some words replaced by one of their ten nearest, weighted by cosine.

    Case, spacing and punctuation are kept. Texts in another language than English are refused,
    unless the paper's preset is given vectors.

    Parameters
    ----------
    vectors : path, str or KeyedVectors, optional
        A GloVe or word2vec file, or a gensim-data name. Left out, a word changes only to
        another form of itself in the texts: vectors trained on so few would give nonsense.
    copies : int, default=5
    rate : float, optional
        The share of words replaced; a tenth by default.
    preset : {"paper", "default"} or WordVectorConfig, optional
        The default never replaces negations, numbers or words that carry the label, and never
        puts in an opposite. The paper replaces any one word in each sentence.
    random_state : int, optional

    Attributes
    ----------
    replaced_share_ : float
        After sampling, the share of words that changed.
    """

    parameter_constraints: ClassVar[Constraints] = {"rate": require_between}
    presets = WORD_PRESETS
    fit_only_options = ("vectors",)

    rate_: Saved[float | None]
    starts_: Saved[np.ndarray]
    word_numbers_: Saved[np.ndarray]
    candidates_: Saved[list[str]]
    neighbours_: Saved[np.ndarray]
    weights_: Saved[np.ndarray]
    leans_: Saved[np.ndarray]
    replaced_share_: Saved[float] = 0.0
    _search: _Search | None = None

    def __init__(
        self,
        *,
        vectors: Any = None,
        copies: int = 5,
        rate: float | None = None,
        preset: str | WordVectorConfig | None = None,
        random_state: Any = None,
    ) -> None:
        self.vectors = vectors
        self.copies = copies
        self.rate = rate
        self.preset = preset
        self.random_state = random_state

    def get_state(self) -> dict[str, Any]:
        """A file holds no vectors, so every word's neighbours are found first."""
        if self._search is not None:
            self._look_up(np.flatnonzero(self._search.pending))
        return super().get_state()

    @cached_property
    def _edges(self) -> np.ndarray:
        """For a loaded augmenter; `fit` sets them."""
        return find_words(self.texts_).edges

    def _prepare(self, X: Any, y: Any) -> Encoded:
        self._search = None
        return super()._prepare(X, y)

    def _fit(self, X: list[str], y: np.ndarray, progress: Progress) -> None:
        config = resolve(WORD_PRESETS, self.get_params(deep=False))
        self.rate_ = config.rate
        if (config.careful or self.vectors is None) and (language := foreign_language(X)):
            raise InputError(
                f"the texts are in {language!r}, and replacing words could reverse their meaning:"
                " negations and opposites are known only in English. The paper's preset, with"
                " vectors of that language, replaces words regardless"
            )
        progress("Finding neighbours", 0, 2)
        vectors = None if self.vectors is None else load_vectors(self.vectors)
        progress("Finding neighbours", 1, 2)

        words, self.word_numbers_, self.starts_, self._edges = find_words(self.texts_)
        self._choose_neighbours(words, vectors, config.careful)
        progress("Finding neighbours", 2, 2)

    def _check_quality(self, X: list[str], y: np.ndarray) -> list[str]:
        if self.vectors is not None:
            return []
        return [
            "With no word vectors, a word changes only to another form of itself, as 'card' does to"
            " 'cards'. For synonyms give vectors, such as --vectors glove-wiki-gigaword-100."
        ]

    def _choose_neighbours(self, words: list[str], vectors: Any, careful: bool) -> None:
        """For each word: `neighbours_`, their `weights_`, and the class that each `leans_` to."""
        leaning, strength = self._leanings(len(words))
        known = words if vectors is None else vectors.index_to_key[:_MOST_CANDIDATES]
        candidates = [word for word in known if WRITTEN_WORD.fullmatch(word)]
        open_words = np.array([vectors is None or word in vectors for word in words], bool)
        if careful:
            candidates = [
                word for word in candidates if not protected_words.is_protected(word.lower())
            ]
            open_words &= np.array([not protected_words.is_protected(word) for word in words], bool)
            open_words &= strength < _CARRIES_LABEL
        self.candidates_ = candidates
        self.neighbours_ = np.zeros((len(words), _NEIGHBOURS), np.int32)
        self.weights_ = np.zeros((len(words), _NEIGHBOURS), np.float32)
        self.leans_ = np.full(self.neighbours_.shape, -1, np.int32)
        if not candidates:
            return
        lowered = np.array([word.lower() for word in candidates], object)
        lean_of = np.r_[np.where(careful & (strength >= _CARRIES_LABEL), leaning, -1), -1]
        leans = lean_of[pd.Index(words, object).get_indexer(lowered)]
        self._search = _Search(np.array(words, object), open_words, lowered, leans, careful)
        if vectors is not None:
            number_of = vectors.key_to_index
            # Subword vectors can also make up a word that they do not list.
            self._search.vectors = np.zeros((len(words), vectors.vector_size), np.float32)
            for at in np.flatnonzero(open_words).tolist():
                self._search.vectors[at] = vectors.get_vector(words[at])
            self._search.index = CosineSearch(vectors.vectors[[*map(number_of.get, candidates)]])
        self.weights_[open_words] = 1  # Until they are looked up.
        if vectors is None or open_words.sum() * len(candidates) <= _MOST_PAIRS_AT_FIT:
            self._look_up(np.arange(len(words)))

    def _look_up(self, words: np.ndarray) -> None:
        """Find the neighbours of those words that have none yet."""
        search = self._search
        if search is None or not len(words := np.unique(words[search.pending[words]])):
            return
        queries = search.words[words]
        if search.index is None:
            found, cosines = other_forms(queries.tolist(), self.candidates_, _NEIGHBOURS + 1)
        else:
            found, cosines = search.index.nearest(search.vectors[words], _NEIGHBOURS + 1)
        cosines[search.lowered[found] == queries[:, None]] = 0
        kept = np.argsort(-cosines, axis=1, kind="stable")[:, :_NEIGHBOURS]
        found, cosines = (np.take_along_axis(part, kept, axis=1) for part in (found, cosines))
        if search.careful:
            opposed = np.frompyfunc(protected_words.are_opposites, 2, 1)
            cosines[opposed(queries[:, None], search.lowered[found]).astype(bool)] = 0
        at = np.ix_(words, np.arange(found.shape[1]))
        self.weights_[words], search.pending[words] = 0, False
        self.neighbours_[at], self.weights_[at] = found, np.maximum(cosines, 0)
        self.leans_[at] = search.leans[found]
        self._search = search if search.pending.any() else None

    def _leanings(self, words: int) -> tuple[np.ndarray, np.ndarray]:
        """The class in whose texts each word is most over-represented, and by how much."""
        present = sparse.csr_array(
            (
                np.ones(len(self.word_numbers_), bool),
                self.word_numbers_.copy(),
                self.starts_.copy(),
            ),
            shape=(len(self.texts_), words),
        )
        present.sum_duplicates()
        in_class = np.eye(len(self.classes_), dtype=np.float32)[self.y_]
        counts, shares = present.T @ in_class, in_class.mean(axis=0)
        expected = counts.sum(axis=1, keepdims=True) * shares
        # Adding one keeps a word seen once, in a rare class, from counting as proof.
        excess = (counts - expected) / np.sqrt(expected * (1 - shares) + 1)
        return excess.argmax(axis=1), excess.max(axis=1)

    def _sample(self, sources: np.ndarray) -> list[str]:
        count = len(sources)
        texts, replaced = [""] * count, 0
        order = np.argsort(sources, kind="stable")
        words = np.cumsum(np.diff(self.starts_)[sources[order]])
        for part in np.split(order, np.flatnonzero(np.diff(words // _WORDS_AT_ONCE)) + 1):
            changed, changes = self._changed(sources[part]) if len(part) else ([], 0)
            for position, text in zip(part.tolist(), changed, strict=True):
                texts[position] = text
            replaced += changes
        self.replaced_share_ = replaced / max(np.diff(self.starts_)[sources].sum(), 1)
        copies = sum(new == self.texts_[at] for new, at in zip(texts, sources, strict=True))
        if 2 * copies > count and self.rate_ != 0:
            what = (
                f"{copies} of {count} new texts are copies" if replaced else "No word was replaced"
            )
            why = "too few words have a known replacement"
            warnings.warn(f"{what}: {why}.", stacklevel=4)
        return texts

    def _changed(self, sources: np.ndarray) -> tuple[list[str], int]:
        """A new copy of each source, and how many words were replaced in all."""
        lengths = np.diff(self.starts_)[sources]
        copy = np.repeat(np.arange(len(sources)), lengths)
        positions = concatenated_ranges(self.starts_[sources], lengths)
        words, texts = self.word_numbers_[positions], [self.texts_[at] for at in sources.tolist()]

        classes, y = len(self.classes_), self.y_[sources][copy]
        case, pairs = pd.factorize(words.astype(int) * classes + y)
        has_options = self._running_weights(pairs // classes, pairs % classes)[:, -1] > 0

        if self.rate_ is None:
            gaps = (gap for text in texts for gap in WRITTEN_WORD.split(text)[:-1:2])
            ends = np.fromiter(map(bool, map(_SENTENCE_END.search, gaps)), bool, len(copy))
            span = np.cumsum(ends | (positions == self.starts_[sources][copy]))
            wanted = np.ones(len(span) + 1)
        else:
            # Rounded at random, so that short texts change too.
            span, wanted = copy, np.floor(self.rate_ * lengths + self.rng_.random(len(lengths)))
        options = np.flatnonzero(has_options[case])
        options = options[np.argsort(span[options] + self.rng_.random(len(options)))]
        rank = np.arange(len(options)) - np.searchsorted(span[options], span[options])
        chosen = options[rank < wanted[span[options]]]
        self._look_up(words[chosen])
        totals = self._running_weights(words[chosen], y[chosen])
        draws = self.rng_.random((len(chosen), 1)) * totals[:, -1:]
        picks = self.neighbours_[words[chosen], (totals > draws).argmax(axis=1)]
        chosen, picks = chosen[totals[:, -1] > 0], picks[totals[:, -1] > 0]

        in_order = np.argsort(chosen)
        chosen, picks = chosen[in_order], picks[in_order]
        edges = self._edges[:, positions[chosen]]
        changes = (own.tolist() for own in (copy[chosen], *edges, picks))
        for number, own in groupby(zip(*changes, strict=True), itemgetter(0)):
            text, done = texts[number], 0
            pieces: list[str] = []
            for _, start, end, pick in own:
                pieces += text[done:start], _in_the_case_of(text[start:end], self.candidates_[pick])
                done = end
            texts[number] = "".join(pieces) + text[done:]
        return texts, len(chosen)

    def _running_weights(self, words: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Over each word's neighbours, without those that lean to another class than its text's."""
        leans = self.leans_[words]
        return np.cumsum(self.weights_[words] * ((leans < 0) | (leans == y[:, None])), axis=1)


def _in_the_case_of(old: str, new: str) -> str:
    if old.isupper() and len(old) > 1:
        return new.upper()
    return new.capitalize() if old[0].isupper() else new.lower()
