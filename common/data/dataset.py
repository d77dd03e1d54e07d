"""Users' samples, with every guess about them made once and recorded."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from common.data.columns.column_roles import Role
from common.data.columns.table_spec import table_spec
from common.data.columns.text_columns import joined_texts, naming_columns, text_or_features
from common.data.containers import Container, as_frame, find_column, take
from common.data.decisions import Decision
from common.data.input_spec import InputSpec, Modality
from common.data.links.likeness import IMAGE_GAP, class_veto
from common.data.links.linking import NO_GROUPS, Link, Linking, find_groups
from common.data.links.near_copies import near_copies
from common.data.outcome import Outcome
from common.data.pixels import require_channels_last, with_channels
from common.data.synthetic import SYNTHETIC, real_row_mask, real_samples
from common.data.target import fit_target
from common.data.task import Task
from common.data.texts import as_texts
from common.errors import InputError

PARTS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev"}
"""Names that divide a data set, and are not classes."""


@dataclass(frozen=True)
class Dataset:
    """Samples made ready for training and testing. Our estimators take one in place of `X`.

    Attributes
    ----------
    X : DataFrame, list of str or ndarray
        A table's feature columns, texts, or images or clips. Rows marked synthetic are left out.
    y : ndarray
        The labels as `target` encodes them.
    groups : ndarray
        Samples with the same number are copies or share a subject, and are never split.
    ids : DataFrame
        What names each sample: id columns, file names or row numbers.
    test_mask : ndarray or None
        The samples that the source sets aside for testing.
    bookkeeping : DataFrame
        A table's serial numbers, dates and batches, which are not features.
    decisions : list of Decision
        Every guess, with its reason and its override. Subsets keep them, and guess nothing anew.

    Examples
    --------
    >>> table = pd.DataFrame({"patient": [7, 7, 8, 9, 5], "dose": [0.5, 1.5, 2.5, 0.1, 4.0]})
    >>> dataset = Dataset.from_arrays(table, ["a", "a", "b", "b", "b"])
    >>> list(dataset.X), dataset.groups.tolist()
    (['dose'], [0, 0, 1, 2, 3])
    """

    X: Any
    y: np.ndarray
    target: Any
    spec: InputSpec
    groups: np.ndarray
    ids: pd.DataFrame
    container: Container
    decisions: list[Decision]
    test_mask: np.ndarray | None = None
    bookkeeping: pd.DataFrame = field(default_factory=pd.DataFrame)
    links_allowed: bool = True

    @classmethod
    def from_arrays(
        cls,
        X: Any,
        y: Any = None,
        *,
        task: str | None = None,
        groups: Any = None,
        drop: Collection[Any] = (),
        keep: Collection[Any] = (),
        peaks: Any = None,
        ids: pd.DataFrame | None = None,
        test_mask: np.ndarray | None = None,
        modality: Modality | None = None,
        link: bool = True,
        real_only: bool = False,
    ) -> Self:
        """Describe a table, a list of texts, or an array of images or clips.

        Parameters
        ----------
        task : {"classification", "regression"}, optional
            Whether `y` holds classes or a number to predict. Left out, it is inferred.
        groups : array-like or str, optional
            A value for each sample, such as its patient, or the name of a column. Copies and
            replicates are linked as well, unless this is "none".
        drop, keep : collection of column names
            Columns that are not features, and columns that are, whatever they look like.
        peaks : bool or collection of column names, optional
            Whether a table holds peak intensities, or which columns do. A name may be a pattern,
            `"mz*"`, or a range, `"first:last"`.
        ids : DataFrame, optional
            Names for texts or images. Samples that repeat one are linked.
        link : bool
            Whether to look for samples that belong together. Only splitting needs that.
        real_only : bool
            Whether to leave out what `fit_resample` made in this process, as a test must.
        """
        container, modality = Container.of(X), modality or modality_of(X)
        X = validate_samples(X, modality)
        target, y, decisions = fit_target(y, len(X), task)
        if _links_nothing(groups, X):
            groups, link = None, False
        if groups is not None and np.ndim(groups) == 0:
            if modality != Modality.TABLE:
                raise InputError("groups can name a column only in a table")
            if groups not in X:
                raise InputError(f"there is no column {groups!r} to take the groups from")
            drop, groups = [*drop, groups], X[groups]
        if groups is not None and len(groups) != len(X):
            raise InputError(f"there are {len(X)} samples but {len(groups)} groups")

        real, about_synthetic = real_samples(X, remembered=real_only and SYNTHETIC not in keep)
        decisions += about_synthetic
        if modality == Modality.TABLE and real_row_mask(X) is not None:
            drop = [*drop, SYNTHETIC]
        if not real.all():
            X, y, groups, ids, test_mask = (
                part if part is None else take(part, np.flatnonzero(real))
                for part in (X, y, None if groups is None else np.asarray(groups), ids, test_mask)
            )
        known = slice(None) if test_mask is None else ~test_mask
        outcome = None if target is None else replace(Outcome.of(y[known]), known=known)
        bookkeeping = pd.DataFrame(index=range(len(X)))
        if modality == Modality.TABLE:
            spec, about_columns = table_spec(X, drop, keep, peaks, outcome, refuse=link)
            decisions += about_columns
            ids = X[spec.columns(Role.ID)]
            bookkeeping = X[[*ids.select_dtypes("number"), *spec.columns(Role.BOOKKEEPING)]]
            X = X[spec.feature_columns]
        elif modality == Modality.TEXT:
            spec = InputSpec(modality)
        else:
            require_channels_last(X)
            spec = InputSpec(modality, shape=with_channels(X).shape[1:])
            if modality == Modality.CLIP and X.ndim == 4:
                why = "their last axis is too long for colour channels"
                decisions.append(Decision("The samples are grey clips", why, "put channels last"))
        if ids is None or ids.columns.empty:
            ids = pd.DataFrame({"row": np.flatnonzero(real) + 1})

        unlinked = np.arange(len(X))
        dataset = cls(
            X, y, target, spec, unlinked, ids, container, decisions, test_mask, bookkeeping, link
        )
        return (
            dataset._with_links(find_groups(X, spec, ids, bookkeeping, outcome, groups))
            if link
            else dataset
        )

    @classmethod
    def from_table(
        cls,
        frame: pd.DataFrame,
        cells: pd.DataFrame,
        *,
        label: str | None,
        task: str | None = None,
        text: str | Sequence[str] | None = None,
        groups: str | None = None,
        drop: Collection[str] = (),
        keep: Collection[str] = (),
        peaks: Any = None,
        modality: Modality | None = None,
    ) -> Self:
        """A file's table of measurements or of texts. `cells` is `frame` as it was written."""
        names = list(frame.columns)
        label = label and find_column(label, names)
        texts = [
            find_column(name, names) for name in ([text] if isinstance(text, str) else text or [])
        ]
        if label in texts:
            raise InputError(f"column {label!r} cannot be both the label and a text")
        column = groups if groups and not _links_nothing(groups, frame) else None
        groups = (column := column and find_column(column, names)) or groups
        drop, keep = ([find_column(name, names) for name in part] for part in (drop, keep))
        X, y = (frame.drop(columns=label), frame[label]) if label else (frame, None)
        test_mask, decisions = None, []
        if not label:
            decisions.append(Decision("No column is the label", "none was named", "--label COL"))
        for name in [name for name in X if name.lower() == "split" and name not in [*drop, *keep]]:
            if cells[name].str.lower().isin(PARTS).all():
                drop = [*drop, name]
                is_test = cells[name].str.lower().str.startswith("test").to_numpy()
                if is_test.any() and not is_test.all():
                    test_mask, what = is_test, f"Column {name!r} sets {is_test.sum()} rows aside"
                    decisions.append(Decision(what, "it says train and test", f"--drop {name}"))
        candidates = X.drop(columns=[*drop, *filter(None, [column])], errors="ignore")
        if not texts and modality != Modality.TABLE:
            found, about_text = text_or_features(candidates, y, keep, test_mask)
            texts, decisions = [found] if found else [], [*decisions, *about_text]
        if not texts:
            dataset = cls.from_arrays(
                X,
                y,
                task=task,
                groups=groups,
                drop=drop,
                keep=keep,
                peaks=peaks,
                test_mask=test_mask,
            )
        else:
            beside = candidates.drop(columns=[*texts, *keep], errors="ignore")
            dataset = cls.from_arrays(
                joined_texts(cells[texts]),
                y,
                task=task,
                groups=X[column] if column else groups,
                ids=X[naming_columns(beside, y, test_mask)],
                test_mask=test_mask,
            )
            dataset = replace(dataset, spec=replace(dataset.spec, text_columns=texts))
        return replace(dataset, decisions=[*decisions, *dataset.decisions])

    @property
    def modality(self) -> Modality:
        return self.spec.modality

    @property
    def task(self) -> Task | None:
        """None if there are no labels."""
        return self.target and self.target.task

    @property
    def classes(self) -> np.ndarray:
        """The distinct labels, in the order of their codes."""
        return self.target.classes

    @property
    def labels(self) -> np.ndarray:
        """`y` as the user gave it."""
        return self.classes[self.y] if self.task == Task.CLASSIFICATION else self.y

    @property
    def strata(self) -> np.ndarray:
        return self.target.strata(self.y) if self.target else self.y

    def __len__(self) -> int:
        return len(self.y)

    def subset(self, positions: np.ndarray) -> Self:
        """Those samples, with the same decisions, so that nothing is guessed again."""
        return replace(
            self,
            X=take(self.X, positions),
            y=self.y[positions],
            groups=self.groups[positions],
            ids=self.ids.iloc[positions],
            test_mask=None,
            bookkeeping=self.bookkeeping.iloc[positions],
        )

    def linked_by(self, features: np.ndarray, why: str) -> Self:
        """With samples also linked where `features`, a row for each, shows them to be one thing."""
        if not self.links_allowed:
            return self
        classes = self.y if self.y.dtype.kind != "f" and self.target is not None else None
        if classes is not None and self.test_mask is not None:
            classes = np.where(self.test_mask, -1, classes)
        linking = Linking(self.groups)
        linking.add(
            Link(
                near_copies(features, veto=class_veto(classes), clear_gap=IMAGE_GAP),
                "Shots of one thing",
                why,
            )
        )
        return self._with_links(linking)

    def _with_links(self, linking: Linking) -> Self:
        """Test samples that are linked to a training sample are left out."""
        dataset = replace(
            self, groups=linking.groups, decisions=[*self.decisions, *linking.decisions]
        )
        test = self.test_mask
        if (
            test is None
            or not (overlap := test & np.isin(linking.groups, linking.groups[~test])).any()
        ):
            return dataset
        if overlap.sum() == test.sum():
            raise InputError(
                "every test sample is a copy of a training sample or shares its subject; split them"
                f" anew, or test them as they are with --groups {NO_GROUPS}"
            )
        what = f"Left out {overlap.sum()} of the {test.sum()} test samples"
        why = "each is a copy of a training sample, or shares its subject"
        decisions = [*dataset.decisions, Decision(what, why, f"--groups {NO_GROUPS}")]
        return replace(
            dataset.subset(np.flatnonzero(~overlap)), test_mask=test[~overlap], decisions=decisions
        )

    def part(self, positions: np.ndarray) -> tuple[Any, np.ndarray]:
        """Some samples and their labels, as scikit-learn takes them."""
        return take(self.X, positions), self.labels[positions]

    def with_columns(self, frame: pd.DataFrame) -> Self:
        """The same samples, once some of their columns have been transformed or left out."""
        roles = {name: self.spec.roles[name] for name in frame}
        spec = replace(
            self.spec, roles=roles, dtypes=dict(frame.dtypes.items()), peaks=[], units={}
        )
        return replace(self, X=frame, spec=spec, container=Container.of(frame))

    def with_encoded_labels(self) -> Self:
        """The same samples, for models and samplers that should give back `y` and not labels."""
        return replace(self, target=self.target.encoded(), container=Container.of(self.X))


def as_dataset(X: Any, y: Any = None, *, needs_labels: bool = True, **options: Any) -> Dataset:
    """What an estimator was given to fit. Classes that a subset lacks leave its target."""
    if not isinstance(X, Dataset):
        if y is None and needs_labels:
            raise InputError("fitting requires y to be passed, but the target y is None")
        return Dataset.from_arrays(X, y if needs_labels else None, **options)
    if not needs_labels:
        return X
    if (task := options.get("task")) not in (None, X.task):
        raise InputError(f"this is a method for {task}, but the labels are for {X.task}")
    if X.task != Task.CLASSIFICATION:
        return X
    present, y = np.unique(X.y, return_inverse=True)
    return replace(X, y=y, target=replace(X.target, classes=X.classes[present]))


def modality_of(X: Any) -> Modality:
    if isinstance(X, pd.DataFrame) or hasattr(X, "tocsr"):
        return Modality.TABLE
    if not hasattr(X, "__len__") and hasattr(X, "__array__"):
        X = np.asarray(X)
    if isinstance(X, str) or not hasattr(X, "__len__") or not len(X):
        raise InputError("X must hold texts, images, clips or rows, and at least one of them")
    first = next(iter(X))
    if np.ndim(first) < 2:
        is_text = np.ndim(first) == 0 and any(isinstance(sample, str) for sample in X)
        return Modality.TEXT if is_text else Modality.TABLE
    return Modality.IMAGE if with_channels(np.asarray(first)[None]).ndim == 4 else Modality.CLIP


def validate_samples(X: Any, modality: Modality) -> Any:
    """As a DataFrame, a list of texts or an array, with bad samples named."""
    if modality in (Modality.TABLE, Modality.TEXT):
        return as_frame(X) if modality == Modality.TABLE else as_texts(X)
    with_channels(X)
    return np.asarray(X)


def _links_nothing(groups: Any, X: Any) -> bool:
    says_so = isinstance(groups, str) and groups.lower() == NO_GROUPS
    return says_so and not (isinstance(X, pd.DataFrame) and groups in X)
