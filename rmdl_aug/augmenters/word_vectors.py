"""Text augmentation by replacing words with their neighbours in a vector space."""

import re
import warnings
from itertools import chain
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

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
from rmdl_aug.augmenters.neighbours import nearest, other_forms
from rmdl_aug.presets import WORD_PRESETS, WordVectorConfig

_NEIGHBOURS = 10
_MOST_CANDIDATES = 100_000
_WORDS_AT_ONCE = 200_000
# In standard errors: how far a word's share of a class must stand out. A lower bar would steer
# replacements by chance leanings, and so strengthen them.
_CARRIES_LABEL = 3.0
_SENTENCE_END = re.compile(r"[.!?]\s|\n\n")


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

        written = [WRITTEN_WORD.findall(text) for text in self.texts_]
        self.starts_ = np.cumsum([0, *map(len, written)])
        spellings, spelled = pd.factorize(np.array(list(chain.from_iterable(written)), object))
        numbers, words = pd.factorize(np.array([word.lower() for word in spelled], object))
        self.word_numbers_ = numbers[spellings].astype(np.int32)
        self._choose_neighbours(words.tolist(), vectors, config.careful)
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
        queries = [words[number] for number in np.flatnonzero(open_words)]
        if not queries or not candidates:
            return
        if vectors is None:
            found, cosines = other_forms(queries, candidates, _NEIGHBOURS + 1)
        else:
            found, cosines = nearest(vectors[queries], vectors[candidates], _NEIGHBOURS + 1)
        lowered = np.array([word.lower() for word in candidates], object)
        cosines[lowered[found] == np.array(queries, object)[:, None]] = 0
        kept = np.argsort(-cosines, axis=1, kind="stable")[:, :_NEIGHBOURS]
        found, cosines = (np.take_along_axis(part, kept, axis=1) for part in (found, cosines))
        at = np.ix_(open_words, np.arange(found.shape[1]))
        if careful:
            pairs = zip(queries, lowered[found].tolist(), strict=True)
            opposed = [
                [protected_words.are_opposites(word, other) for other in row] for word, row in pairs
            ]
            cosines[np.array(opposed)] = 0
            lean_of = np.r_[np.where(strength >= _CARRIES_LABEL, leaning, -1), -1]
            self.leans_[at] = lean_of[pd.Index(words).get_indexer(lowered)][found]
        self.neighbours_[at], self.weights_[at] = found, np.maximum(cosines, 0)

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
        # Copies of a text go together, so that it is split into words once.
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
        # Words are at the odd positions, and what lies between them at the even ones.
        pieces = {at: WRITTEN_WORD.split(self.texts_[at]) for at in set(sources.tolist())}
        lengths = np.diff(self.starts_)[sources]
        copy = np.repeat(np.arange(len(sources)), lengths)
        place = np.arange(len(copy)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        words = self.word_numbers_[self.starts_[sources][copy] + place]

        # A word's options depend on the class of its text.
        classes = len(self.classes_)
        case, pairs = pd.factorize(words.astype(int) * classes + self.y_[sources][copy])
        leans = self.leans_[pairs // classes]
        allowed = (leans < 0) | (leans == (pairs % classes)[:, None])
        totals = np.cumsum(self.weights_[pairs // classes] * allowed, axis=1)

        if self.rate_ is None:
            gaps = (gap for at in sources.tolist() for gap in pieces[at][:-1:2])
            ends = np.fromiter(map(bool, map(_SENTENCE_END.search, gaps)), bool, len(copy))
            span = np.cumsum(ends | (place == 0))
            wanted = np.ones(len(span) + 1)
        else:
            # Rounded at random, so that short texts change too.
            span, wanted = copy, np.floor(self.rate_ * lengths + self.rng_.random(len(lengths)))
        options = np.flatnonzero(totals[case, -1])
        options = options[np.argsort(span[options] + self.rng_.random(len(options)))]
        rank = np.arange(len(options)) - np.searchsorted(span[options], span[options])
        chosen = options[rank < wanted[span[options]]]
        draws = self.rng_.random((len(chosen), 1)) * totals[case[chosen], -1:]
        picks = self.neighbours_[words[chosen], (totals[case[chosen]] > draws).argmax(axis=1)]

        copies = [pieces[at].copy() for at in sources.tolist()]
        changes = (part.tolist() for part in (copy[chosen], 2 * place[chosen] + 1, picks))
        for number, at, pick in zip(*changes, strict=True):
            copies[number][at] = _in_the_case_of(copies[number][at], self.candidates_[pick])
        return list(map("".join, copies)), len(chosen)


def _in_the_case_of(old: str, new: str) -> str:
    if old.isupper() and len(old) > 1:
        return new.upper()
    return new.capitalize() if old[0].isupper() else new.lower()
