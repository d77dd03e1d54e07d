"""The contract that all augmenters share, of tables, texts and images alike."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from common.augmenters.sampling import share_out
from common.base import Constraints, Estimator
from common.data.containers import Container, joined
from common.data.dataset import Dataset, validate_samples
from common.data.synthetic import remember_output
from common.data.target import Target
from common.data.task import Task
from common.errors import require_count
from common.limits import require_within
from common.progress import Progress, silent
from common.saving.state import Saved
from common.training.callbacks import Callbacks, use_callbacks

FEWEST_DEFAULT_ROWS = 100
"""Added to a table. Repetition adds as many, so that it is a fair control."""

Encoded = tuple[Any, np.ndarray]
"""Samples as a subclass works on them, and their `y`."""


class Augmenter(Estimator, ABC):
    """Checks, counts, seeds and labels. A subclass encodes, learns and draws."""

    parameter_constraints: ClassVar[Constraints] = {
        "n_samples": partial(require_count, minimum=0),
    }

    task: str | None = Task.CLASSIFICATION

    random_state: Any
    target_: Saved[Target | None]
    class_counts_: Saved[np.ndarray]
    container_: Saved[Container]
    rng_: Saved[np.random.Generator]
    warnings_: Saved[list[str]]

    @property
    def classes_(self) -> np.ndarray:
        return self.target_.classes  # type: ignore[union-attr]

    def fit(
        self, X: Any, y: Any = None, *, progress: Progress = silent, callbacks: Callbacks = None
    ) -> Self:
        """Learn from labelled samples, or from a `Dataset`. Keras's `callbacks` watch networks."""
        with use_callbacks(callbacks):
            self.fit_many([self], [(X, y)], progress=progress)
        return self

    @classmethod
    def fit_many(
        cls,
        augmenters: Sequence[Self],
        inputs: Sequence[tuple[Any, Any]],
        *,
        progress: Progress = silent,
    ) -> None:
        """Fit each augmenter on its own `(X, y)`. Table GANs are trained side by side."""
        encoded = [one._prepare(*own) for one, own in zip(augmenters, inputs, strict=True)]
        cls._fit_all(augmenters, encoded, progress)
        for augmenter, own in zip(augmenters, encoded, strict=True):
            augmenter.warnings_ = augmenter._check_quality(*own)

    def sample(self, n_samples: int | None = None) -> Any:
        """Synthetic samples and their labels, if it was given any. Each call gives new ones."""
        check_is_fitted(self)
        if n_samples is not None:
            require_count("n_samples", n_samples, minimum=0)
        return self._restored(*self._synthetic(n_samples))

    def fit_resample(
        self, X: Any, y: Any = None, *, progress: Progress = silent, callbacks: Callbacks = None
    ) -> Any:
        """The real samples unchanged, followed by the synthetic ones."""
        new, new_y = self.fit(X, y, progress=progress, callbacks=callbacks)._synthetic(None)
        real = validate_samples(X, self.input_spec_.modality)
        remember_output(new, real)
        all_y = np.r_[self.target_.encode(y), new_y] if self.target_ else new_y
        return self._restored(self._joined(real, new), all_y)

    def quality_warnings(self) -> list[str]:
        """What went badly in fitting, in sentences; empty if nothing did."""
        check_is_fitted(self)
        return self.warnings_

    @abstractmethod
    def _encode(self, dataset: Dataset) -> Any:
        """The samples as `_fit` should see them."""

    @abstractmethod
    def _fit(self, X: Any, y: np.ndarray, progress: Progress) -> None: ...

    @abstractmethod
    def _synthetic(self, count: int | None) -> Encoded:
        """`count` samples like the user's, or the usual number, drawn with `self.rng_`."""

    def _prepare(self, X: Any, y: Any) -> Encoded:
        # Only the augmenters that can infer a task can do without one.
        needs_labels = y is not None or self.task is not None or isinstance(X, Dataset)
        dataset = self._start_fit(X, y, link=False, peaks=False, needs_labels=needs_labels)
        self.target_, self.container_ = dataset.target, dataset.container
        self.class_counts_ = np.bincount(dataset.strata)
        self.rng_ = np.random.default_rng(self.random_state)
        return self._encode(dataset), dataset.y

    @classmethod
    def _fit_all(
        cls, augmenters: Sequence[Self], inputs: Sequence[Encoded], progress: Progress
    ) -> None:
        for augmenter, (X, y) in zip(augmenters, inputs, strict=True):
            augmenter._fit(X, y, progress)

    def _check_quality(self, X: Any, y: np.ndarray) -> list[str]:
        return []

    def _in_proportion(self, total: int) -> np.ndarray:
        """How many of `total` samples each class gets."""
        require_within("rows", total, "you asked for")
        return share_out(total, self.class_counts_)

    def _joined(self, real: Any, new: Any) -> Any:
        return joined([real, new])

    def _restored(self, X: Any, y: np.ndarray) -> Any:
        X = self.container_.restore(X)
        return (X, self.target_.decode(y)) if self.target_ else X
