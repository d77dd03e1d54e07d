"""Finding the codes that several rows of one subject share, in a column or within sample names."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from common.data.columns.column_names import has_a_unit
from common.data.outcome import Outcome, agreement, set_means

FEWEST_SUBJECTS = 6
_ONE_LABEL = 0.85  # The share of the label's variance that subjects explain; it allows for slips.
_ALIKE = 0.4  # The same, of the measurements.
_PARTS = re.compile(r"\d+|[^\W\d_]+")
_REPLICATE_WORD = re.compile(r"rep|repl|replicate|dup|inj|tech|aliquot|shot|take|view", re.I)

Measurements = Callable[[], np.ndarray]
"""Gives the other columns, standardised. Few candidates get far enough to need them."""


def repeating_columns(
    numbers: pd.DataFrame, categories: pd.DataFrame, outcome: Outcome
) -> Iterator[pd.Series]:
    """The columns worth a closer look: categories, and numbers that repeat along with the label."""
    values = numbers.to_numpy()[outcome.known]
    # In a file sorted by label, equal values would otherwise stand next to their own class.
    shuffled = np.random.default_rng(0).permutation(len(values))
    order = shuffled[np.argsort(values[shuffled], axis=0, kind="stable")]
    ties = np.diff(np.take_along_axis(values, order, axis=0), axis=0) == 0
    if outcome.classes is None:
        slips = np.diff(outcome.values[order, 0], axis=0) ** 2 / 2
    else:
        slips = np.diff(outcome.classes[order], axis=0) != 0
    # By chance, the mean slip between two rows is the label's variance.
    allowed = 2 * (1 - _ONE_LABEL) * outcome.values.var(axis=0).sum() * ties.sum(axis=0)
    for at in np.flatnonzero(
        (ties.sum(axis=0) >= 0.2 * len(values)) & ((slips * ties).sum(axis=0) < allowed)
    ):
        yield numbers.iloc[:, at]
    yield from (column for _, column in categories.items())


def is_subject_code(column: pd.Series, outcome: Outcome, measurements: Measurements) -> bool:
    """Whether a column names who or what was measured, judging by its values alone.

    Subjects have one label each, but so have the values of a good marker. So the values must also
    look like codes, come in sets of one size, or mark rows that are alike.
    """
    key, levels = pd.factorize(column, sort=column.dtype.kind in "iuf")
    sizes = np.bincount(key[key >= 0])
    if not _has_many_sets(key, outcome):
        return False
    even = bool(np.mean(sizes == np.median(sizes)) >= 0.8 and np.median(sizes) > 1)
    if column.dtype.kind in "iuf":
        if has_a_unit(column.name) or not _are_code_numbers(levels.to_numpy(float)):
            return False
        # A score or a dose gives the label by a threshold or two, and subjects' numbers need not.
        plausible = (even and len(levels) >= 15) or _label_jumps_about(key, outcome)
    else:
        coded = all(re.search(r"\d", str(level)) for level in levels)
        plausible = (coded and len(levels) >= 8) or even or float(sizes.mean()) <= 5
        if coded and even and len(levels) >= 10 and are_alike(key, outcome, measurements):
            return True
    if not outcome.follows(key, _ONE_LABEL):
        return False
    if outcome.classes is None and not outcome.is_constant_within(key):
        plausible = False  # The levels of a strong factor look just the same.
    return bool(plausible) or are_alike(key, outcome, measurements)


def marks_subjects(key: np.ndarray, outcome: Outcome, measurements: Measurements) -> bool:
    """Whether rows that share a feature's value, such as a weight, share much else as well."""
    one_label = 0.999 if outcome.classes is None else _ONE_LABEL
    return (
        _has_many_sets(key, outcome)
        and outcome.follows(key, one_label)
        and are_alike(key, outcome, measurements)
    )


def are_alike(
    key: np.ndarray, outcome: Outcome | None, measurements: Measurements, at_least: float = _ALIKE
) -> bool:
    """Whether rows of one set are more alike than their class, or a trend across sets, explains."""
    values = measurements()
    if not values.size:
        return False
    if outcome is not None and outcome.classes is not None:
        classes = np.unique(outcome.classes, return_inverse=True)[1]
        values = values - set_means(classes, values)[0][classes]
    key, values = np.unique(key[key >= 0], return_inverse=True)[1], values[key >= 0]
    means, sizes = set_means(key, values)
    within = ((values - means[key]) ** 2).sum() / max(len(key) - len(sizes), 1)
    sampling = within * (1 / sizes[1:] + 1 / sizes[:-1])
    own = np.mean((np.diff(means, axis=0) ** 2).sum(axis=1) - sampling) / 2
    return bool(own > at_least * (own + within) and agreement(key, values)[1] < 0.01)


def _has_many_sets(key: np.ndarray, outcome: Outcome) -> bool:
    sets = key.max() + 1
    return FEWEST_SUBJECTS <= sets <= 0.8 * np.sum(
        key >= 0
    ) and outcome.has_several_sets_to_a_class(key)


def _are_code_numbers(levels: np.ndarray) -> bool:
    """Whole, and consecutive or long."""
    consecutive = np.mean(np.diff(levels) == 1) >= 0.75
    long = levels[0] >= 1000 and levels[-1] < 10 * levels[0] and np.mean(levels % 10 == 0) < 0.5
    return bool((levels % 1 == 0).all() and (consecutive or (long and levels[0] >= 1e4)))


def _label_jumps_about(key: np.ndarray, outcome: Outcome) -> bool:
    means = set_means(key[key >= 0], outcome.values[key >= 0])[0]
    return bool(
        (np.diff(means, axis=0) ** 2).mean() > means.var(axis=0).mean() and len(means) >= 10
    )


def subjects_in_names(
    sample_names: pd.Series, outcome: Outcome | None, measurements: Measurements
) -> Iterator[int]:
    """Which parts of names such as `D07_rep2` number the replicates of a subject."""
    parts = [_PARTS.findall(name) for name in _bare(sample_names)]
    longest = min(max(map(len, parts)), 8)
    for position in [*range(-1, -longest - 1, -1), *range(min(longest, 3))]:
        numbering = pd.Series([own[position] if _reaches(own, position) else "" for own in parts])
        if not 2 <= numbering.nunique() <= len(parts) / FEWEST_SUBJECTS * 1.5:
            continue
        key = name_stems(sample_names, position)
        sizes = np.bincount(key)
        # Replicate numbers start again for each subject, where sample numbers run on.
        restarts = Counter(numbering).most_common(1)[0][1] >= 0.8 * len(sizes)
        if not (restarts and FEWEST_SUBJECTS <= len(sizes) <= 0.8 * len(key)):
            continue
        if outcome is not None and not outcome.has_several_sets_to_a_class(key):
            continue
        before = [own[position - 1] for own in parts if position and _reaches(own, position - 1)]
        said = 2 * sum(bool(_REPLICATE_WORD.fullmatch(word)) for word in before) > len(parts)
        # Wells A1 to H12 also start again, but a row of a plate is longer than a set of replicates.
        plausible = longest > 2 or sizes.max() <= 6
        one_label = plausible and outcome is not None and outcome.follows(key, _ONE_LABEL)
        if said or one_label or are_alike(key, outcome, measurements):
            yield position


def name_stems(sample_names: pd.Series, position: int) -> np.ndarray:
    """A number for each name, shared by those that differ only in the part at `position`."""
    stems = []
    for row, name in enumerate(_bare(sample_names)):
        parts = _PARTS.findall(name)
        if _reaches(parts, position):
            del parts[position]
        stems.append(" ".join(parts) if name else row)
    return pd.factorize(np.array(stems, object))[0]


def _bare(sample_names: pd.Series) -> list[str]:
    """Without a file's ending, or the folder that says whether it is for training or testing."""
    around = re.compile(r"^(?:train|test|val|dev)\w*/|\.[a-z]\w{1,4}$", re.I)
    return [around.sub("", str(name)) for name in sample_names.astype(object).fillna("")]


def _reaches(parts: list[str], position: int) -> bool:
    return -len(parts) <= position < len(parts)
