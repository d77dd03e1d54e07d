"""The splits of a comparison: repeated stratified folds, or those of the user's splitter."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from common.data.dataset import Dataset
from common.data.decisions import Decision
from common.data.input_spec import Modality
from common.errors import InputError, require_count
from common.evaluation.splits import Split, draw_rows, repeated_folds

_MOST_SCORED = 2000
# The GANs take minutes at this width. A wider table keeps as many columns as `AutoClassifier` does.
_WIDEST_WHOLE_TABLE, _SCREENED_COLUMNS = 2000, 500


@dataclass(frozen=True)
class Plan:
    splits: list[Split]
    repeats: int
    design: str
    """In words, for the methods paragraph."""
    decisions: list[Decision] = field(default_factory=list)


def repeated_plan(
    data: Dataset, folds: int | None, repeats: int | None, thorough: bool, rng: np.random.Generator
) -> Plan:
    usual_folds, usual_repeats = _usual_counts(data, thorough)
    folds = usual_folds if folds is None else folds
    repeats = usual_repeats if repeats is None else repeats
    require_count("folds", folds, minimum=2)
    require_count("repeats", repeats)
    scored = np.arange(len(data))
    if len(scored) > _MOST_SCORED and not thorough:
        scored = draw_rows(data, _MOST_SCORED, rng)
    drawn = repeated_folds(data.subset(scored), folds, repeats, rng)
    splits = [(scored[train], scored[test]) for repeat in drawn for train, test in repeat]
    design = f"{len(drawn[0])}-fold cross-validation" + f", repeated {repeats} times" * (
        repeats > 1
    )
    return Plan(splits, repeats, design)


def users_plan(data: Dataset, cv: Any) -> Plan:
    """A splitter may part samples that belong together. Those are then left out of training."""
    splits, parted = [], 0
    try:
        with warnings.catch_warnings(action="ignore"):  # Of groups that it does not use.
            given = list(
                check_cv(cv, data.strata, classifier=True).split(data.X, data.strata, data.groups)
            )
        for own in given:
            train, test = (np.arange(len(data))[part] for part in own)
            linked = np.isin(data.groups[train], data.groups[test])
            splits.append((train[~linked], test))
            parted += bool(linked.any())
    except (ValueError, IndexError, TypeError) as error:
        raise InputError(f"cv cannot split these samples: {error}") from error
    if not splits or not all(len(test) for _, test in splits):
        raise InputError("cv must give at least one split, and each must test some samples")
    if any(len(np.unique(data.strata[train])) < 2 for train, _ in splits):
        raise InputError("a split of cv leaves fewer than two classes to train on")
    if len(np.unique(data.strata[np.concatenate([test for _, test in splits])])) < 2:
        raise InputError("the splits of cv test only one class")
    what = f"In {parted} splits, samples linked to a test sample are left out of training"
    decision = Decision(what, "cv parts copies or groups", "a splitter that takes groups")
    name = type(cv).__name__ if hasattr(cv, "split") else "the given splits"
    return Plan(splits, 1, f"cross-validation by {name}", [decision] * (parted > 0))


def screening(data: Dataset) -> tuple[int | None, list[Decision]]:
    """How many columns each split keeps, if the table is too wide to augment whole."""
    if data.modality != Modality.TABLE or data.X.shape[1] <= _WIDEST_WHOLE_TABLE:
        return None, []
    what = (
        f"Augmentation is tested on the {_SCREENED_COLUMNS} columns most related to the label,"
        " chosen anew from each split's training rows"
    )
    return _SCREENED_COLUMNS, [Decision(what, f"the table has {data.X.shape[1]:,}", "--thorough")]


def _usual_counts(data: Dataset, thorough: bool) -> tuple[int, int]:
    """Folds and repeats. Repeats smooth out the luck of the split, which matters on few samples."""
    if data.modality != Modality.TABLE:
        return (5, 2) if thorough else (3, 1)
    repeats = 1 if max(data.X.shape) > 300 else 2 if max(data.X.shape) > 100 else 3
    return 5, repeats * (3 if thorough else 1)
