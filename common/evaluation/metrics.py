"""Scores of a confusion matrix whose rows are the true classes, in percent."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from common.errors import InputError


def confusion(true_codes: np.ndarray, predicted_codes: np.ndarray, classes: int) -> np.ndarray:
    cells = np.bincount(true_codes * classes + predicted_codes, minlength=classes**2)
    return cells.reshape(classes, classes)


def recalls(matrix: np.ndarray) -> np.ndarray:
    """NaN for a class with no samples."""
    sizes = matrix.sum(axis=1)
    return 100 * np.diag(matrix) / np.where(sizes > 0, sizes, np.nan)


def scores(matrix: np.ndarray) -> dict[str, float]:
    """Accuracy, F-measure and G-mean, over the classes that have samples.

    The F-measure is the harmonic mean of macro precision and macro recall, which is not
    scikit-learn's macro F1. The G-mean is the geometric mean of the recalls.

    >>> {name: round(value, 1) for name, value in scores(np.array([[3, 1], [0, 4]])).items()}
    {'accuracy': 87.5, 'f_measure': 88.7, 'g_mean': 86.6}
    """
    tested = matrix.sum(axis=1) > 0
    recall = recalls(matrix)[tested]
    precision = np.nan_to_num(recalls(matrix.T))[tested].mean()
    both = precision + recall.mean()
    return {
        "accuracy": float(100 * np.trace(matrix) / matrix.sum()),
        "f_measure": float(2 * precision * recall.mean() / both) if both else 0.0,
        "g_mean": float(100 * np.prod((recall / 100) ** (1 / len(recall)))),
    }


def merge_classes(
    matrix: np.ndarray, classes: Sequence[Any], merges: Mapping[str, Sequence[Any]]
) -> tuple[np.ndarray, list[str]]:
    """The matrix and its class names after joining classes, as in `{"early": ["I", "II"]}`."""
    names = [str(name) for name in classes]
    new_name: dict[str, str] = {}
    for merged, members in merges.items():
        for member in map(str, members):
            if member not in names:
                raise InputError(f"cannot merge {member!r}; the classes are {', '.join(names)}")
            if new_name.setdefault(member, merged) != merged:
                raise InputError(f"class {member!r} is in two merges")
    for merged in set(merges) & (set(names) - set(new_name)):
        raise InputError(f"{merged!r} is already the name of another class")
    targets = [new_name.get(name, name) for name in names]
    kept = list(dict.fromkeys(targets))
    joins = np.array([[target == name for name in kept] for target in targets], int)
    return joins.T @ matrix @ joins, kept
