"""Training state on disk, so that a killed run goes on: on a CPU, to the same result."""

import re
import time
from pathlib import Path
from typing import Any

import joblib

from common.files import PathLike
from common.saving import archive


def described(*settings: Any) -> str:
    """The same text in every process: functions are named without their addresses."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(settings))


class Checkpoint:
    """One file in `folder`, named after everything that decides the run's result.

    Other data, settings or seeds give another name, so stale state is never picked up.
    With no folder nothing is read or written.
    """

    SECONDS_BETWEEN_WRITES = 20.0

    def __init__(self, folder: PathLike | None, identity: Any, *, writes: bool = True) -> None:
        self.path = None if folder is None else Path(folder, f"{joblib.hash(identity)}.checkpoint")
        self._writes = writes
        self._written = time.monotonic()

    def read(self) -> Any:
        return archive.load(self.path) if self.path and self.path.exists() else None

    def due(self) -> bool:
        return time.monotonic() - self._written >= self.SECONDS_BETWEEN_WRITES

    def write(self, state: Any) -> None:
        if self.path and self._writes:
            archive.save(state, self.path)
        self._written = time.monotonic()
