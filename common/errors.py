"""The failures that commands report without a traceback."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral, Real


class InputError(ValueError):
    """The user's data or options cannot be used. The message names the cause."""


class TrainingError(RuntimeError):
    """Training did not give a usable model."""


@contextmanager
def errors_prefixed_with(source: object) -> Iterator[None]:
    """Put `source`, usually a file, in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        if source is None or str(error).startswith(str(source)):
            raise
        raise InputError(f"{source}: {error}") from error


def require_count(name: str, value: object, minimum: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}")


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def require_between(name: str, value: object, low: float = 0, high: float = 1) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        wanted = f"between {low:g} and {high:g}" if high < math.inf else f"at least {low:g}"
        raise InputError(f"{name} must be {wanted}, not {value!r}")


def require_positive(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be above 0, not {value!r}")


def require_non_negative(name: str, value: object) -> None:
    require_between(name, value, 0, math.inf)


def listed(names: Collection[object], most: int = 5) -> str:
    """
    >>> listed(["a", "b", "c"], most=2)
    "'a', 'b' and 1 more"
    """
    shown = ", ".join(repr(str(name)) for name in list(names)[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
