"""What a section is made of. Their text is plain: the template escapes all of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Finding:
    """What the section found, in a sentence or two."""

    text: str
    warns: bool = False
    """A warning is repeated at the top of the report."""


@dataclass(frozen=True)
class Note:
    """How to read the section, or how it was worked out."""

    text: str


@dataclass(frozen=True)
class Plot:
    name: str
    """Of its files. Never users' text."""
    figure: Figure
    caption: str


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    tone: str = ""
    """`good`, `bad` or none."""


Row = Sequence[str | Cell]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Row]
    """The first cell names its row."""


@dataclass(frozen=True)
class Terms:
    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Photos:
    items: Sequence[tuple[np.ndarray, str]]
    """Each image, as height x width x channels of 0 to 255, and its caption."""
    title: str = ""


@dataclass(frozen=True)
class Quote:
    parts: Sequence[tuple[str, bool]]
    """Stretches of the text, and whether each is highlighted."""
    caption: str


Block = Finding | Note | Plot | Table | Terms | Photos | Quote


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    method: str = ""
    """Its sentences in the methods paragraph."""
    sources: Sequence[str] = ()
    """What they cite."""
    files: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Tables to write beside the report, by file name."""
