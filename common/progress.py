"""How library code reports progress without printing."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[str, int, int], None]
"""Called with the name of a task, the steps done and the steps in all."""


def silent(task: str, done: int, total: int) -> None:
    """Report nothing."""


def tracked(items: Sequence[Item], task: str, progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items):
        progress(task, done, len(items))
        yield item
    progress(task, len(items), len(items))
