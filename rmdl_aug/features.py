"""Telling texts, images, clips and tables apart, and encoding each."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from common.data.containers import as_frame
from common.data.encoder import ColumnEncoder
from common.data.subjects import linked
from common.errors import InputError
from common.evaluation.splits import Study
from rmdl_aug.batches import Inputs
from rmdl_aug.pixel_features import PixelFeatures, with_channels
from rmdl_aug.presets import Recipe
from rmdl_aug.text_features import TextFeatures, as_texts


@dataclass(frozen=True)
class TableFeatures:
    encoder: ColumnEncoder

    kind = "table"

    @property
    def sample(self) -> tuple[int, ...]:
        return self.encoder.mean_.shape

    def encode(self, X: Any, family: str) -> Inputs:
        return Inputs(self.encoder.transform(X).astype(np.float32))


Features = TableFeatures | PixelFeatures | TextFeatures


def kind_of(X: Any) -> str:
    """`text`, `table`, or `pixels` for both images and clips."""
    if isinstance(X, pd.DataFrame) or hasattr(X, "tocsr"):
        return "table"
    if isinstance(X, str) or not hasattr(X, "__len__") or not len(X):
        raise InputError("X must hold texts, images, clips or rows, and at least one of them")
    return {0: "text", 1: "table"}.get(np.ndim(next(iter(X))), "pixels")


def checked(X: Any) -> Any:
    """As a list of texts, a DataFrame or an array, with bad samples named."""
    kind = kind_of(X)
    if kind == "pixels":
        with_channels(X)
        return np.asarray(X)
    return as_texts(X) if kind == "text" else as_frame(X)


def fit_features(X: Any, codes: np.ndarray, recipe: Recipe, vectors: Any) -> Features:
    kind = kind_of(X)
    if kind == "text":
        return TextFeatures.fit(
            X, bigrams=recipe.bigrams, most_tokens=recipe.most_tokens, vectors=vectors
        )
    if kind == "pixels":
        return PixelFeatures.fit(X, codes, shifts=recipe.shifts, flips=recipe.flips)
    return TableFeatures(ColumnEncoder().fit(X))


def view_of(family: str) -> str:
    """CNNs and RNNs read the same encoding."""
    return "dnn" if family == "dnn" else "cnn"


def independent_units(X: Any, codes: np.ndarray, groups: Any = None) -> np.ndarray:
    """A number shared by samples that are identical or in one group, and so are never split."""
    if groups is not None and len(groups) != len(codes):
        raise InputError(f"there are {len(codes)} samples but {len(groups)} groups")
    if kind_of(X) == "table":
        return Study.of(X, codes, groups).units
    contents = (
        X if kind_of(X) == "text" else [hashlib.sha1(sample.tobytes()).digest() for sample in X]
    )
    return linked([contents] if groups is None else [contents, groups])
