"""How library code reports progress without printing."""

from annotationlib import Format
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from inspect import signature
from typing import Any

Progress = Callable[[str, int, int], None]
"""Called with the name of a task, the steps done and the steps in all."""


def silent(task: str, done: int, total: int) -> None:
    """Report nothing."""


def reporting(method: Callable[..., Any], progress: Progress) -> Callable[..., Any]:
    """`method`, given `progress` if it takes that."""
    # A user's method may be annotated with names that only a type checker imports.
    parameters = signature(method, annotation_format=Format.FORWARDREF).parameters
    return partial(method, progress=progress) if "progress" in parameters else method


def tracked[Item](items: Sequence[Item], task: str, progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items):
        progress(task, done, len(items))
        yield item
    progress(task, len(items), len(items))
