"""The contract that all featurizers share."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from common.base import Estimator
from common.data.dataset import Dataset
from common.features.batches import Inputs


class Featurizer(TransformerMixin, Estimator, ABC):
    """A scikit-learn transformer from samples to model inputs. `input_spec_` says what it reads."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the training samples alone."""
        self._fit(self._start_fit(X, None, needs_labels=False, link=False, peaks=False))
        return self

    def transform(self, X: Any) -> Any:
        """The features, with a row for each sample."""
        check_is_fitted(self)
        return self._transform(self.input_spec_.validate(X))

    def batches(self, X: Any) -> Inputs:
        """The features as a network takes them."""
        return Inputs(self.transform(X).astype(np.float32))

    @abstractmethod
    def _fit(self, dataset: Dataset) -> None: ...

    @abstractmethod
    def _transform(self, X: Any) -> Any: ...
