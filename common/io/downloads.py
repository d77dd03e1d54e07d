"""Public files: looked for under `$SMALLSAMPLE_DATA`, then downloaded with a checksum."""

import os
from pathlib import Path

import pooch

from common.errors import InputError


def local_copy(relative: str) -> Path | None:
    folder = os.environ.get("SMALLSAMPLE_DATA")
    return Path(folder, relative) if folder and Path(folder, relative).exists() else None


def fetch(relative: str, url: str, checksum: str, *, progress_bar: bool = False) -> Path:
    name, cache = Path(relative).name, pooch.os_cache("smallsample")
    try:
        return local_copy(relative) or Path(
            pooch.retrieve(url, checksum, name, cache, progressbar=progress_bar)
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not download {url} ({type(error).__name__});"
            f" a copy can be put at $SMALLSAMPLE_DATA/{relative}"
        ) from error
