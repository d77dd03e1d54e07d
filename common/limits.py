"""The largest inputs that are taken. They lie well above small data, and well below a crash."""

import zipfile
from pathlib import Path

from common.errors import InputError

LIMITS = {
    "rows": 500_000,
    "columns": 60_000,
    "cells": 20_000_000,
    "encoded cells": 100_000_000,
    "bytes when unpacked": 300_000_000,
    "bytes of arrays": 2_000_000_000,
    "pixel values": 1_000_000_000,
    "characters": 1_000_000,
}


def require_within(unit: str, count: int, subject: str = "it has") -> None:
    if count > LIMITS[unit]:
        raise InputError(f"{subject} more than {LIMITS[unit]:,} {unit}, which is the limit")


def require_table_within(rows: int, columns: int, subject: str = "the table has") -> None:
    for unit, count in (("rows", rows), ("columns", columns), ("cells", rows * columns)):
        require_within(unit, count, subject)


def unpacked_size(path: Path) -> int:
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())
