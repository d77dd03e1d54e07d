"""The plain classifiers that augmenters are judged with, at scikit-learn's default settings."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

CLASSIFIERS: dict[str, Any] = {
    "svm_poly": SVC(kernel="poly"),
    "svm_rbf": SVC(kernel="rbf"),
    "tree": DecisionTreeClassifier(random_state=0),
    "naive_bayes": GaussianNB(),
    "forest": RandomForestClassifier(random_state=0),
    "logistic": LogisticRegression(max_iter=1000),
}


def fit_classifier(name: str, rows: np.ndarray, codes: np.ndarray) -> Any:
    with warnings.catch_warnings():
        # Few rows for each class is the very case that we are here for.
        warnings.filterwarnings("ignore", "The number of unique classes")
        return clone(CLASSIFIERS[name]).fit(rows, codes)
