"""Fitting users' own samplers and classifiers into a comparison."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from common.augmenters.per_class_wgan import WGANAugmenter
from common.augmenters.table import TableAugmenter
from common.base import Estimator
from common.errors import InputError
from common.estimators.quick_forest import QuickForest
from common.estimators.shrinkage_lda import ShrinkageLDA


def prepares_its_own_input(method: Any) -> bool:
    """Whether it gets the samples as they were given, and not encoded ones."""
    if type(method).__name__ in ("SMOTEN", "SMOTENC"):
        return True
    inner = getattr(method, "estimator", None)  # As in a grid search.
    return isinstance(method, Estimator | Pipeline) or (
        inner is not None and prepares_its_own_input(inner)
    )


def is_portable(method: Any) -> bool:
    """Whether it may run in a worker process, with the same result.

    Users' own classes and functions may rely on their process, and networks need its TensorFlow.
    """
    if isinstance(method, dict):
        return is_portable(list(method.values()))
    if isinstance(method, list | tuple):
        return all(map(is_portable, method))
    package = type(method).__module__.partition(".")[0]
    if type(method) in (QuickForest, ShrinkageLDA):
        return True
    if isinstance(method, TableAugmenter):
        return package in ("common", "cross_paper") and not isinstance(method, WGANAugmenter)
    if callable(method) or package not in ("builtins", "numpy", "sklearn", "imblearn"):
        return False
    return not hasattr(method, "get_params") or is_portable(method.get_params(deep=False))


def adapted(method: Any, name: str, classes: np.ndarray, lost_columns: bool) -> Any:
    """A copy whose options name classes by their codes, which is how it will be trained."""
    if not hasattr(method, "get_params"):
        return method
    code_of = {label: code for code, label in enumerate(classes.tolist())}
    changes: dict[str, Any] = {}
    for key, value in (options := method.get_params()).items():
        option = key.rpartition("__")[2]
        has_leaves = f"{key.removesuffix(option)}leaf_size" in options
        if option in ("class_weight", "sampling_strategy") and isinstance(value, dict):
            for label in set(value) - set(code_of):
                raise InputError(f"the {option} of {name} names {label!r}, which is not a class")
            changes[key] = {code_of[label]: amount for label, amount in value.items()}
        elif option == "algorithm" and value == "auto" and has_leaves:
            changes[key] = "brute"  # The same neighbours, with no search tree to save.
        elif lost_columns and _picks_by_position(option, value):
            raise InputError(
                f"{name} picks columns by position, but some are not features and are left out;"
                " pick them by name, or drop those columns first"
            )
    return clone(method).set_params(**changes) if changes else method


def _picks_by_position(option: str, value: Any) -> bool:
    if option == "transformers":
        return any(_picks_by_position("categorical_features", own[2]) for own in value)
    if option != "categorical_features":
        return False
    return any(isinstance(one, Integral | slice | np.bool_) for one in np.ravel([value]))
