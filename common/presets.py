"""A method's settings are a frozen dataclass, and a preset is a named set of them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from difflib import get_close_matches
from functools import cache
from numbers import Integral, Real
from types import NoneType
from typing import (
    Annotated,
    Any,
    Literal,
    NoReturn,
    Self,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from common.errors import (
    InputError,
    require_between,
    require_choice,
    require_count,
    require_non_negative,
    require_positive,
)

Count = Annotated[int, require_count]
Positive = Annotated[float, require_positive]
NonNegative = Annotated[float, require_non_negative]
Share = Annotated[float, require_between]

_PLAIN_TYPES = {
    bool: (bool, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
}


@dataclass(frozen=True)
class Settings:
    """The base of every method's settings. Each field is checked against its annotation."""

    def __post_init__(self) -> None:
        for name, kind in _kinds(type(self)).items():
            object.__setattr__(self, name, checked(name, kind, getattr(self, name)))

    def changed(self, **changes: Any) -> Self:
        """A copy with some fields replaced.

        A dict changes only the named parts of a nested field. A nested setting can also be named
        directly, if no other has its name.

        Raises
        ------
        InputError
            For an unknown name or an unusable value.

        Examples
        --------
        >>> from wgan_mtd.presets import PRESETS
        >>> config = PRESETS["paper"].changed(latent=4, clip=None, schedule={"penalty": 10})
        >>> config.latent, config.schedule.clip, config.schedule.penalty
        (4, None, 10.0)
        """
        return changed(self, changes)

    def __deepcopy__(self, memo: Any) -> Self:
        """So that scikit-learn's clones keep the very same builders, and share their programs."""
        return self


@dataclass(frozen=True)
class Unsaved:
    """Stands for a user's function in the settings of a loaded model: files hold no code."""

    name: str

    def __call__(self, *arguments: Any, **options: Any) -> NoReturn:
        raise InputError(f"a model file holds no code; to fit again, give {self.name} in preset=")


def resolve[Config](presets: Mapping[str, Config], options: Mapping[str, Any]) -> Config:
    """The recipe that `options["preset"]` names or is, with each option that is not None."""
    preset = options.get("preset")
    require_preset(preset, presets)
    config = presets[preset or "default"] if isinstance(preset, str | None) else preset
    return _override(config, options)


def require_preset(preset: Any, presets: Mapping[str, Any]) -> None:
    kind = type(presets["default"])
    if isinstance(preset, str):
        require_choice("preset", preset, presets)
    elif not isinstance(preset, kind | None):
        raise InputError(
            f"preset must be a name or a {kind.__module__}.{kind.__name__}, not a"
            f" {type(preset).__module__}.{type(preset).__name__}"
        )


def changed(value: Any, changes: Any, name: str = "", kind: Any = Any) -> Any:
    """`value`, annotated as `kind`, with `changes` merged into it or put in its place."""
    if isinstance(changes, Mapping) and isinstance(value, Settings):
        return _changed_settings(value, changes, name)
    if isinstance(changes, Mapping) and get_origin(kind) in (Mapping, dict):
        merged = dict(value or {})
        for key, own in changes.items():
            if own is None:
                merged.pop(key, None)
            else:
                merged[key] = changed(merged.get(key), own, _joined(name, key), get_args(kind)[1])
        return merged
    return checked(name, kind, changes)


def checked(name: str, kind: Any, value: Any) -> Any:
    """`value` as the annotation `kind` wants it, such as a list as a tuple."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        value = checked(name, parts[0], value)
        for check in filter(callable, parts[1:]):
            check(name, value)
    elif origin is Union:
        return _checked_as_any(name, parts, value)
    elif origin is Literal:
        require_choice(name, value, parts)
    elif origin in (tuple, list):
        any_length = origin is list or parts[-1] is ...
        if not isinstance(value, list | tuple) or not (any_length or len(value) == len(parts)):
            _refuse(name, "a list" if any_length else f"a list of {len(parts)}", value)
        kinds = parts[:1] * len(value) if any_length else parts
        return origin(checked(name, *pair) for pair in zip(kinds, value, strict=True))
    elif origin in (Mapping, dict):
        if not isinstance(value, Mapping):
            _refuse(name, "a table of names and values", value)
        return {key: checked(_joined(name, key), parts[1], own) for key, own in value.items()}
    elif origin is Callable:
        if not callable(value) or hasattr(value, "weights"):
            _refuse(name, "a function, given in Python", value)
    elif kind in _PLAIN_TYPES:
        accepted, in_words = _PLAIN_TYPES[kind]
        if not isinstance(value, accepted) or isinstance(value, bool) != (kind is bool):
            _refuse(name, in_words, value)
        return kind(value)
    elif isinstance(kind, type) and issubclass(kind, Settings) and not isinstance(value, kind):
        return _new_settings(name, kind, value)
    return value


def change_notes(column: str, settings: Settings, preset: Settings) -> list[str]:
    """For `reproduce`: a sentence for each way in which a column's recipe is not its preset."""
    return [f"Changed in {column}: {change}." for change in differences(settings, preset)]


def differences(settings: Settings, preset: Settings) -> list[str]:
    """In words, how `settings` departs from `preset`."""
    found = []
    for name in _kinds(type(settings)):
        own, usual = getattr(settings, name), getattr(preset, name)
        if isinstance(own, Settings):
            found += [f"{name}.{inner}" for inner in differences(own, usual)]
        elif isinstance(own, Mapping) and own != usual:
            found.append(f"{name} are changed")
        elif own != usual:
            found.append(f"{name} is {own}, not {usual}")
    return found


def refuse_unknown(name: str, known: Collection[str], prefix: str = "") -> NoReturn:
    close = get_close_matches(str(name), known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"there are {', '.join(known)}"
    raise InputError(f"there is no setting {_joined(prefix, name)!r}; {hint}")


def _changed_settings(settings: Any, changes: Mapping[str, Any], prefix: str) -> Any:
    kinds, paths = _kinds(type(settings)), _paths(settings)
    grouped = {name: own for name, own in changes.items() if name in kinds}
    direct: dict[str, dict[str, Any]] = {}
    for name in (name for name in changes if name not in kinds):
        if name not in paths:
            refuse_unknown(name, paths, prefix)
        if len(paths[name]) > 1:
            both = " or ".join(_joined(prefix, ".".join(path)) for path in paths[name])
            raise InputError(f"{name!r} could be {both}; give it inside its own table")
        direct.setdefault(paths[name][0][0], {})[name] = changes[name]
    values: dict[str, Any] = {}
    for name, own in (*grouped.items(), *direct.items()):
        old = values.get(name, getattr(settings, name))
        values[name] = changed(old, own, _joined(prefix, name), kinds[name])
    return replace(settings, **values)


def _paths(settings: Settings) -> dict[str, list[tuple[str, ...]]]:
    """For each name of a setting, nested or not, where it stands."""
    paths: dict[str, list[tuple[str, ...]]] = {}
    for name in _kinds(type(settings)):
        paths.setdefault(name, []).append((name,))
        if isinstance(inner := getattr(settings, name), Settings):
            for key, found in _paths(inner).items():
                paths.setdefault(key, []).extend((name, *path) for path in found)
    return paths


def _new_settings(name: str, kind: Any, values: Any) -> Settings:
    if not isinstance(values, Mapping):
        _refuse(name, f"a table of settings, or a {kind.__name__}", values)
    kinds = _kinds(kind)
    for key in values.keys() - kinds.keys():
        refuse_unknown(key, kinds, name)
    for field in fields(kind):
        if field.name not in values and field.default is field.default_factory is MISSING:
            raise InputError(f"{name} is new, so it needs a value for {field.name}")
    return kind(**{key: checked(_joined(name, key), kinds[key], values[key]) for key in values})


def _checked_as_any(name: str, kinds: tuple[Any, ...], value: Any) -> Any:
    if value is None and NoneType in kinds:
        return None
    errors = []
    for kind in (kind for kind in kinds if kind is not NoneType):
        try:
            return checked(name, kind, value)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _override(config: Any, options: Mapping[str, Any]) -> Any:
    changes = {}
    for field in fields(config):
        value = getattr(config, field.name)
        if options.get(field.name) is not None:
            changes[field.name] = options[field.name]
        elif is_dataclass(value):
            changes[field.name] = _override(value, options)
    return replace(config, **changes)


def _annotations(cls: type) -> dict[str, Any]:
    hints = get_type_hints(cls, include_extras=True)
    return {field.name: hints[field.name] for field in fields(cls)}


_kinds: Callable[[Any], dict[str, Any]] = cache(_annotations)


def _joined(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


def _refuse(name: str, wanted: str, value: Any) -> NoReturn:
    raise InputError(f"{name} must be {wanted}, not {value!r}")
