"""The versions that a report and a saved model record."""

import platform
from functools import cache
from importlib.metadata import version

_LIBRARIES = ("smallsample", "tensorflow", "keras", "scikit-learn", "numpy", "pandas")
_version = cache(version)  # Each lookup searches the installed packages.


def library_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: _version(name) for name in _LIBRARIES}
