"""The small sets of photos and texts on which encoders are measured.

Encoding is most of the cost, so a case's draws come from one pool and share one test part.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import data_folder
from common.io.images import read_images

TEST_SAMPLES = 500
POOL = 700
PILE = 4000
DRAWS = 3


@dataclass(frozen=True)
class Case:
    pool: Any
    pool_labels: np.ndarray
    test: Any
    test_labels: np.ndarray
    per_class: int | None = None
    """How many of each class a draw has. None takes the whole pool, so there is one draw."""

    def draw(self, seed: int, per_class: int | None = None) -> tuple[Any, np.ndarray]:
        chosen = np.arange(len(self.pool))
        if self.per_class:
            chosen = _of_each_class(self.pool_labels, self.per_class, seed)
        if per_class:
            chosen = chosen[_of_each_class(self.pool_labels[chosen], per_class, seed)]
        return self.pool[chosen], self.pool_labels[chosen]

    def pile(self) -> Any:
        """Unlabelled samples from the pool, none of which is in a draw of three seeds."""
        drawn = [_of_each_class(self.pool_labels, self.per_class, seed) for seed in range(DRAWS)]
        rest = np.setdiff1d(np.arange(len(self.pool)), drawn)
        return self.pool[np.random.default_rng(0).permutation(rest)[:PILE]]


def read_texts(name: str, part: str) -> tuple[np.ndarray, np.ndarray]:
    table = pd.read_csv(data_folder() / f"text/{name}.csv.xz").query("split == @part")
    return table["text"].to_numpy(object), table["label"].to_numpy(str)


def _of_each_class(labels: np.ndarray, count: int, seed: int) -> np.ndarray:
    return pd.Series(labels).groupby(labels).sample(count, random_state=seed).index.to_numpy()


def _evenly(X: Any, y: np.ndarray, total: int) -> tuple[Any, np.ndarray]:
    chosen = _of_each_class(y, total // len(set(y)), 100)
    return X[chosen], y[chosen]


def _photos(name: str) -> Case:
    train, test = (
        sorted((data_folder() / "images" / name / part).glob("*/*.jpg"))
        for part in ("train", "test")
    )
    images = read_images(train + test, longest_side=256)
    labels = np.array([path.parent.name for path in train + test])
    cut = len(train)
    return Case(images[:cut], labels[:cut], images[cut:], labels[cut:])


def _arrays(name: str) -> Case:
    with np.load(data_folder() / f"images/{name}.npz") as file:
        train, test = ((file[f"x_{part}"], file[f"y_{part}"].ravel()) for part in ("train", "test"))
    return Case(*_evenly(*train, POOL), *_evenly(*test, TEST_SAMPLES), per_class=50)


def _long_texts(name: str, per_class: int) -> Case:
    pool = _evenly(*read_texts(name, "train"), POOL)
    return Case(*pool, *_evenly(*read_texts(name, "test"), TEST_SAMPLES), per_class)


def _more_imdb() -> Case:
    """`imdb`'s draws, tested on twice as many other reviews."""
    case, (texts, labels) = _long_texts("imdb", per_class=250), read_texts("imdb", "test")
    others = ~pd.Series(texts).isin(case.test).to_numpy()
    test, test_labels = _evenly(texts[others], labels[others], 2 * TEST_SAMPLES)
    return replace(case, test=test, test_labels=test_labels)


def _all_texts(name: str, per_class: int | None = None) -> Case:
    return Case(*read_texts(name, "train"), *read_texts(name, "test"), per_class)


CASES: dict[str, Callable[[], Case]] = {
    "clothing": lambda: _photos("clothing"),
    "solar_cells": lambda: _photos("solar_cells"),
    "cifar10": lambda: _arrays("cifar10_5k"),
    "mnist": lambda: _arrays("mnist"),
    "banking77": lambda: _all_texts("banking77", per_class=10),
    "imdb": lambda: _long_texts("imdb", per_class=250),
    "more_imdb": _more_imdb,
    "newsgroups": lambda: _long_texts("20newsgroups_bydate", per_class=25),
    "german_news": lambda: _all_texts("german_news"),
    "all_imdb": lambda: _all_texts("imdb"),
}
