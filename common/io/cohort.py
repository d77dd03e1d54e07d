"""Labelled samples from elsewhere, to test a saved model on.

Unlike samples to train on, they may all be of one class, and the model decides what is read.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from common.data.containers import Container, take
from common.data.dataset import Dataset
from common.data.decisions import Decision
from common.data.input_spec import InputSpec, Modality, category_codes
from common.data.synthetic import real_row_mask, synthetic_decision
from common.data.target import ClassTarget, NumericTarget, require_no_gaps
from common.errors import InputError, errors_prefixed_with, listed
from common.io.folder_samples import read_folder
from common.io.folders import left_out
from common.io.images import is_synthetic_image
from common.io.new_samples import array_labels, read_new
from common.io.tables.table_reader import Table
from common.progress import Progress, silent


@dataclass(frozen=True)
class Cohort:
    samples: Dataset
    """With no labels yet."""
    labels: pd.Series
    """As they were written. The index names each one's row or file."""

    def labelled(self, classes: np.ndarray | None) -> Dataset:
        """In terms of a model's `classes`, or as numbers if it has none."""
        labels, container = self.labels, Container.of(self.labels)
        if classes is None:
            numbers = NumericTarget(np.dtype(float), labels.name, container, whole=False)
            return replace(self.samples, y=numbers.encode(labels), target=numbers)
        y = category_codes(labels, classes)
        for at in np.flatnonzero(y < 0)[:1]:
            raise InputError(
                f"{labels.index.name} {labels.index[at]}: the model does not know the class"
                f" {str(labels.iloc[at])!r}; it knows {listed(classes.tolist())}"
            )
        target = ClassTarget(classes, classes.dtype, labels.name, container)
        return replace(self.samples, y=y, target=target)


@dataclass(frozen=True)
class _Description:
    """What is known about each sample that `read_new` gave, in its order."""

    labels: pd.Series
    usable: np.ndarray
    in_test_part: np.ndarray
    groups: Any
    decisions: list[Decision]
    other_columns: pd.DataFrame | None = None


def read_cohort(
    path: Path,
    spec: InputSpec,
    *,
    label: str | None = None,
    groups: str | None = None,
    text: Any = None,
    sample_sheet: Path | None = None,
    progress: Progress = silent,
    **reading: Any,
) -> Cohort:
    """Where the source has a test part of its own, that alone."""
    new = read_new(path, spec, text=text, label=label, progress=progress, **reading)
    X, ids = new.X, new.ids
    with errors_prefixed_with(path):
        if path.is_dir():
            sheet = {"label": label, "groups": groups, "sample_sheet": sample_sheet, **reading}
            about = _of_files(path, ids["file"].tolist(), sheet)
        elif path.suffix.lower() == ".npz":
            labels = pd.Series(array_labels(path), ids["row"])
            everything = np.ones(len(labels), bool)
            about = _Description(labels, everything, everything, groups, [])
        else:
            about = _of_rows(new.table, spec, label, groups)
        used, decisions = about.usable, about.decisions
        if 0 < about.in_test_part[used].sum() < used.sum():
            used = used & about.in_test_part
            what = f"Only the {used.sum()} samples of the test part are used"
            decisions.append(
                Decision(what, "the model may have seen the others", "move them there")
            )
        if used.sum() < 2:
            raise InputError("holds fewer than two real samples with labels")
        rows = np.flatnonzero(used)
        labels = about.labels.iloc[rows]
        require_no_gaps(labels, labels.index.name)

        X, ids = take(X, rows), ids.iloc[rows]
        groups = about.groups if np.ndim(about.groups) == 0 else take(about.groups, rows)
        if about.other_columns is None or spec.modality != Modality.TABLE:
            samples = Dataset.from_arrays(X, groups=groups, ids=ids, modality=spec.modality)
        else:
            # The other columns may name subjects and batches.
            both = pd.concat([X, about.other_columns.iloc[rows]], axis=1)
            samples = Dataset.from_arrays(both, groups=groups, keep=list(X), peaks=False)
            samples = replace(samples, X=X, spec=spec, ids=ids)
    return Cohort(replace(samples, decisions=[*decisions, *samples.decisions]), labels)


def _of_rows(
    table: Table | None, spec: InputSpec, label: str | None, groups: str | None
) -> _Description:
    if label is None:
        raise InputError("name the column that holds the true answer with --label")
    if table is None:
        raise InputError("has no labels; give a table, or a folder with a subfolder for each class")
    frame, label, decisions = table.frame, table.column(label), list(table.decisions)
    real = real_row_mask(frame)
    if real is None:
        real = np.ones(len(frame), bool)
    elif not real.all():
        decisions.append(synthetic_decision(real))
    read_by_model = {str(name).lower() for name in spec.feature_columns}
    if label.lower() in read_by_model:
        raise InputError(f"column {label!r} is one of the model's inputs, so it is not the label")
    in_test_part = np.ones(len(frame), bool)
    for name in [name for name in frame if name.lower() == "split"]:
        in_test_part = table.cells[name].str.lower().str.startswith("test", na=False).to_numpy(bool)
    others = frame[[name for name in frame if name != label and name.lower() not in read_by_model]]
    subjects = groups if groups in (None, "none") else frame[table.column(str(groups))].to_numpy()
    labels = frame[label].rename_axis("row")
    return _Description(labels, real, in_test_part, subjects, decisions, others)


def _of_files(path: Path, names: list[str], sheet: dict[str, Any]) -> _Description:
    paths = [path / name for name in names]
    synthetic = list(filter(is_synthetic_image, paths))
    suffixes = {own.suffix.lower() for own in paths}
    folder = read_folder(path, suffixes, leave_out=set(synthetic), **sheet)
    labelled, decisions = folder.labelled()
    decisions += left_out(synthetic, path, "`augment` wrote them", "test on real images")
    by_path = {file.path: file for file in labelled}
    files = [by_path.get(own) for own in paths]
    return _Description(
        pd.Series([file and file.label for file in files], pd.Index(names, name="file")),
        np.array([file is not None for file in files]),
        np.array([file is not None and file.part == "test" for file in files]),
        np.array([folder.groups.get(own) for own in paths]) if folder.groups else sheet["groups"],
        decisions,
    )
