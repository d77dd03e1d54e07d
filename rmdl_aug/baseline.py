"""The plain model that an ensemble has to beat."""

from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler
from sklearn.svm import LinearSVC


def linear_svm(kind: str) -> Pipeline:
    """On TF-IDF for `text`, and otherwise on scaled pixels."""
    if kind == "text":
        return make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(random_state=0))
    return make_pipeline(
        FunctionTransformer(_flat), MaxAbsScaler(), LinearSVC(C=0.01, random_state=0)
    )


def _flat(X: Any) -> np.ndarray:
    return np.reshape(X, (len(X), -1)).astype(np.float32)
