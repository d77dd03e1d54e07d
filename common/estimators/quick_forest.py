"""scikit-learn's forests in a fraction of the time, where the rows are few."""

from typing import Self

import numpy as np
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor


class QuickForest(ClassifierMixin, BaseEstimator):
    """The trees of `RandomForestClassifier` or `ExtraTreesClassifier`, from the same seeds.

    On a hundred rows, those spend most of their time in checking each tree's options and labels.
    Regression trees check no labels, and their squared error on one-hot classes is the Gini
    impurity, so only ties may fall otherwise. It takes finite, dense rows, and cannot be saved.
    """

    def __init__(
        self, n_estimators: int = 100, *, extra_trees: bool = False, random_state: int = 0
    ) -> None:
        self.n_estimators = n_estimators
        self.extra_trees = extra_trees
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        rows, count = _single_precision(X), len(y)
        kind = ExtraTreeRegressor if self.extra_trees else DecisionTreeRegressor
        # Seeding a generator again is far quicker than making one.
        generator = np.random.RandomState(self.random_state)
        self.classes_, self.trees_ = np.unique(y), []
        one_hot = np.equal.outer(y, self.classes_).astype(float)
        with sklearn.config_context(skip_parameter_validation=True):
            for seed in generator.randint(np.iinfo(np.int32).max, size=self.n_estimators):
                times_drawn = None
                if not self.extra_trees:
                    generator.seed(seed)
                    times_drawn = np.bincount(generator.randint(count, size=count), minlength=count)
                generator.seed(seed)
                tree = kind(max_features="sqrt", random_state=generator)
                self.trees_.append(tree.fit(rows, one_hot, times_drawn, check_input=False))
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        rows = _single_precision(X)
        votes = sum(tree.predict(rows, check_input=False) for tree in self.trees_)
        return np.reshape(votes, (len(rows), len(self.classes_))) / len(self.trees_)


def _single_precision(X: np.ndarray) -> np.ndarray:
    """As trees read rows when they do not check them."""
    largest = np.finfo(np.float32).max
    return np.ascontiguousarray(np.clip(X, -largest, largest), np.float32)
