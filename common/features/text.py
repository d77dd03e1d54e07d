"""Texts as sparse TF-IDF, or as token numbers for CNNs and RNNs."""

from collections import Counter
from functools import partial
from itertools import chain, pairwise
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from common.base import Constraints
from common.data.dataset import Dataset
from common.data.input_spec import Modality
from common.data.texts import tokens
from common.errors import InputError, require_count
from common.features.base import Featurizer
from common.features.batches import Inputs, Tokens
from common.saving.state import Saved

_MOST_TERMS = 75_000
_MOST_WORDS = 40_000
_COMMON_VECTOR_WORDS = 20_000
_LEARNED_WIDTH = 64
_BIGRAM_WEIGHT = 0.25
RUN_LENGTHS = 3, 5
_UNKNOWN = 1  # And 0 is padding.


class Tfidf(Featurizer):
    """Sparse, sublinear TF-IDF of words in any script, scaled to unit length.

    Parameters
    ----------
    bigrams : bool, default=False
        Whether pairs of words are terms too, at a quarter of the weight.
    characters : bool, default=False
        Whether runs of three to five characters within words count too, as much as the words do.
        They match misspellings, inflections and the parts of compounds.
    """

    modalities = (Modality.TEXT,)

    terms_: Saved[list[str]]
    term_weights_: Saved[np.ndarray]
    runs_: Saved[list[str]] = []  # noqa: RUF012 - Replaced at fit, and never changed.
    run_weights_: Saved[np.ndarray] = np.empty(0)

    def __init__(self, *, bigrams: bool = False, characters: bool = False) -> None:
        self.bigrams = bigrams
        self.characters = characters

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([*self.terms_, *(f"[{run}]" for run in self.runs_)], dtype=object)

    def _fit(self, dataset: Dataset) -> None:
        counts = _text_counts(dataset.X, self.bigrams)
        # A pair of words seen in one text says nothing that its words do not.
        ranked = [term for term, count in counts.most_common() if count > 1 or " " not in term]
        self.terms_ = terms = ranked[:_MOST_TERMS]
        weights = _inverse_frequency(np.array([counts[term] for term in terms]), len(dataset))
        weights *= [_BIGRAM_WEIGHT if " " in term else 1 for term in terms]
        self.term_weights_ = weights.astype(np.float32)
        if self.characters:
            matrix, runs = _run_counts(dataset.X)
            texts_with = matrix.getnnz(axis=0)
            kept = np.argsort(-texts_with, kind="stable")[:_MOST_TERMS]
            kept = kept[texts_with[kept] > 1]
            self.runs_ = runs[kept].tolist()
            self.run_weights_ = _inverse_frequency(texts_with[kept], len(dataset))

    def _transform(self, X: list[str]) -> Any:
        analyzer = partial(_terms, bigrams=self.bigrams)
        matrix = CountVectorizer(analyzer=analyzer, vocabulary=self.terms_, dtype=float).transform(
            X
        )
        words = _weighted(matrix, self.term_weights_)
        if not self.runs_:
            return words
        runs = _weighted(_run_counts(X, self.runs_)[0], self.run_weights_)
        return sparse.hstack([words, runs], "csr") / 2**0.5


class TokenIds(Featurizer):
    """Each text as the numbers of its words, padded with zeros.

    Parameters
    ----------
    most_tokens : int, default=400
        Longer texts are cut.
    vectors : WordVectors, optional
        Words that have a vector are known even if the training texts lack them.
    """

    modalities = (Modality.TEXT,)
    parameter_constraints: ClassVar[Constraints] = {"most_tokens": require_count}
    fit_only_options = ("vectors",)

    words_: Saved[list[str]]

    def __init__(self, *, most_tokens: int = 400, vectors: Any = None) -> None:
        self.most_tokens = most_tokens
        self.vectors = vectors

    @property
    def embedding_shape(self) -> tuple[int, int]:
        width = _LEARNED_WIDTH if self.vectors is None else self.vectors.vector_size
        return len(self.words_) + 2, width

    def embeddings(self) -> np.ndarray | None:
        """The first value of each token's vector: centred, and zero for words that have none."""
        if (vectors := self.vectors) is None:
            return None
        known = [
            (number, word) for number, word in enumerate(self.words_, start=2) if word in vectors
        ]
        if not known:
            raise InputError("none of the texts' words has a vector")
        numbers, words = zip(*known, strict=True)
        rows = np.array([vectors.get_vector(word) for word in words])
        centred = rows - rows.mean(axis=0)
        table = np.zeros(self.embedding_shape, np.float32)
        table[list(numbers)] = 0.5 * centred / (centred.std() or 1)
        return table

    def batches(self, X: Any) -> Inputs:
        numbers = self.transform(X)
        return Tokens(numbers, np.count_nonzero(numbers, axis=1))

    def _fit(self, dataset: Dataset) -> None:
        counts = _text_counts(dataset.X, bigrams=False).most_common()
        # Words seen once stay unknown, so that the unknown token is trained too.
        words = [word for word, count in counts if count > 1][:_MOST_WORDS]
        if self.vectors is not None:
            rare = [word for word, count in counts if count == 1 and word in self.vectors]
            words += rare[:_MOST_WORDS] + self.vectors.index_to_key[:_COMMON_VECTOR_WORDS]
        self.words_ = list(dict.fromkeys(words))

    def _transform(self, X: list[str]) -> np.ndarray:
        number_of = {word: number for number, word in enumerate(self.words_, start=2)}
        numbers = np.zeros((len(X), self.most_tokens), np.int32)
        numbers[:, 0] = _UNKNOWN  # An empty text is one unknown word: recurrent layers need a step.
        for position, text in enumerate(X):
            row = [number_of.get(word, _UNKNOWN) for word in tokens(text)[: self.most_tokens]]
            numbers[position, : len(row)] = row
        return numbers


def _text_counts(texts: list[str], bigrams: bool) -> Counter[str]:
    """In how many texts each term occurs."""
    counts = Counter(chain.from_iterable(dict.fromkeys(_terms(text, bigrams)) for text in texts))
    if not counts:
        raise InputError("the texts hold no words")
    return counts


def _terms(text: str, bigrams: bool) -> list[str]:
    words = tokens(text)
    return [*words, *map(" ".join, pairwise(words))] if bigrams else words


def _run_counts(texts: list[str], runs: list[str] | None = None) -> tuple[Any, np.ndarray]:
    """How often each run of characters is in each text, and the runs.

    Each distinct word is cut up once, which is several times faster than cutting up the texts.
    """
    # The extra word keeps the vocabulary from being empty, and has no runs.
    words = CountVectorizer(analyzer=lambda text: ["", *tokens(text)], dtype=np.float32)
    word_counts = words.fit_transform(texts)
    cutter = CountVectorizer(
        analyzer="char_wb", ngram_range=RUN_LENGTHS, vocabulary=runs, dtype=np.float32
    )
    runs_in_words = cutter.fit_transform(words.get_feature_names_out())
    return word_counts @ runs_in_words, cutter.get_feature_names_out()


def _inverse_frequency(texts_with: np.ndarray, texts: int) -> np.ndarray:
    return np.log((1 + texts) / (1 + texts_with)) + 1


def _weighted(counts: Any, weights: np.ndarray) -> Any:
    counts.data = (1 + np.log(counts.data)) * weights[counts.indices]
    return normalize(counts, copy=False)
