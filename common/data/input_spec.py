"""What a model was trained on, and so what it reads when it predicts."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from common.data.columns.column_roles import Role
from common.data.containers import aligned, select
from common.data.pixels import with_channels
from common.data.texts import as_texts
from common.errors import InputError


class Modality(StrEnum):
    TABLE = "table"
    TEXT = "text"
    IMAGE = "image"
    CLIP = "clip"


@dataclass(frozen=True)
class InputSpec:
    modality: Modality
    roles: dict[Any, Role] = field(default_factory=dict)
    """Of every column of a table, in order."""
    dtypes: dict[Any, Any] = field(default_factory=dict)
    categories: dict[Any, np.ndarray] = field(default_factory=dict)
    """The values that training saw in each column of categories, commonest first."""
    shape: tuple[int, ...] = ()
    """Of one image or clip, channels last."""
    text_columns: list[str] = field(default_factory=list)
    """Those of a file whose cells, joined, are the texts."""
    peaks: list[Any] = field(default_factory=list)
    """The columns that hold peak intensities, which count only relative to their total."""
    units: dict[Any, str] = field(default_factory=dict)
    decimal: str = "."
    has_header: bool = True
    """How the training table was written, if it came from a file."""

    def columns(self, *roles: str) -> list[Any]:
        return [name for name, role in self.roles.items() if role in roles]

    @property
    def feature_columns(self) -> list[Any]:
        return self.columns(Role.NUMBER, Role.CATEGORY)

    @property
    def matrix_columns(self) -> list[Any]:
        """The columns stored as numbers, if a matrix of them holds every feature; else none."""
        numeric = [name for name, dtype in self.dtypes.items() if dtype.kind in "iufb"]
        return (
            [] if self.columns(Role.CATEGORY) or set(self.feature_columns) - {*numeric} else numeric
        )

    @property
    def verbatim_columns(self) -> list[Any]:
        """Those that a file of new samples must be read with as `categorical`."""
        return [name for name in self.categories if self.dtypes[name] == "category"]

    def validate(self, X: Any) -> Any:
        """New samples as a frame of the feature columns, a list of texts, or pixels."""
        if self.modality == Modality.TABLE:
            needed = self.feature_columns
            return select(aligned(X, list(self.roles), needed), needed).copy(deep=False)
        if self.modality == Modality.TEXT:
            return as_texts(X)
        pixels = with_channels(X)
        if pixels.shape[1:] != self.shape:
            raise InputError(
                f"the model takes samples of shape {self.shape}, not {pixels.shape[1:]}"
            )
        return pixels

    def unseen_values(self, frame: pd.DataFrame) -> list[str]:
        """A sentence for each column that holds categories which training did not."""
        notes = []
        for name, categories in self.categories.items():
            unseen = frame[name][category_codes(frame[name], categories) < 0]
            if len(unseen):
                notes.append(
                    f"Column {name!r} has {len(unseen)} values that training did not, such as"
                    f" {unseen.iloc[0]!r} in row {unseen.index[0]}; they count as no category."
                )
        return notes


def category_codes(column: pd.Series, categories: np.ndarray) -> np.ndarray:
    """A gap counts as the commonest category, and an unseen value as none of them."""
    # Compared as text, since a file of new samples may type a column of codes as numbers.
    code_of = {str(value): code for code, value in enumerate(categories)}
    code_of |= {value: code for code, value in enumerate(categories)}
    cells = zip(column.to_numpy(dtype=object), column.isna().to_numpy(), strict=True)
    return np.array(
        [0 if gap else code_of.get(cell, code_of.get(str(cell), -1)) for cell, gap in cells]
    )
