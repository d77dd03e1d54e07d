"""What an estimator declares that it saves, and how it is rebuilt from that."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from pathlib import PurePath
from typing import (
    Annotated,
    Any,
    ClassVar,
    Self,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from common.files import PathLike

_Value = TypeVar("_Value")
Saved = Annotated[_Value, "saved"]
"""Marks a fitted attribute as part of the saved state, as in `scale_: Saved[np.ndarray]`."""


class Fields(dict):
    """A dataclass as a file holds it: its fields by name, and no class."""


class Saveable:
    """Gives an estimator `save`; `common.load` reads the file back.

    A file holds the constructor's options and the attributes annotated with `Saved`. A new one
    needs a default on the class. To rename or change one, raise `state_version` and convert the
    older state in `from_state`.
    """

    state_version: ClassVar[int] = 1
    fit_only_options: ClassVar[tuple[str, ...]] = ()
    """Options that only fitting needs. They are saved only if they name a file."""
    presets: ClassVar[Mapping[str, Any]] = {}
    """The recipes by name, if the option `preset` takes one, or a changed copy of one."""

    def save(self, path: PathLike) -> None:
        """Write one file, whole or not at all."""
        from common.saving.archive import save

        save(self, path)

    def get_state(self) -> dict[str, Any]:
        """The fitted state by name; empty before `fit`."""
        names = [name for name in saved_types(type(self)) if name in vars(self)]
        return {name.removesuffix("_"): getattr(self, name) for name in names}

    def get_saved_options(self) -> dict[str, Any]:
        options = self.get_params(deep=False)  # type: ignore[attr-defined]
        return {
            name: value
            for name, value in options.items()
            if name not in self.fit_only_options or isinstance(value, str | PurePath)
        }

    @classmethod
    def from_state(cls, options: dict[str, Any], state: dict[str, Any], version: int) -> Self:
        if isinstance(options.get("preset"), Fields):
            options["preset"] = rebuilt(type(cls.presets["default"]), options["preset"])
        model = cls(**options)
        for name, kind in saved_types(cls).items():
            key = name.removesuffix("_")
            if key in state:
                setattr(model, name, rebuilt(kind, state[key]))
            elif state and not hasattr(cls, name):
                raise ValueError(f"its {cls.__name__} has no {key!r}")
        return model


def _saved_types(cls: type) -> dict[str, Any]:
    hints = get_type_hints(cls, include_extras=True)
    return {name: get_args(hint)[0] for name, hint in hints.items() if "saved" in get_args(hint)}


saved_types: Callable[[Any], dict[str, Any]] = cache(_saved_types)


def rebuilt(kind: Any, value: Any) -> Any:
    """`value` from a file, with dataclasses and enums made again as the annotation `kind` says."""
    if kind is Any and not isinstance(value, Fields):
        return value
    for option, container, parts in _alternatives(kind):
        if isinstance(value, Fields):
            for cls in filter(is_dataclass, [option, *getattr(option, "__subclasses__", list)()]):
                if set(value) <= {field.name for field in fields(cls)}:
                    hints = get_type_hints(cls)
                    return cls(**{name: rebuilt(hints[name], own) for name, own in value.items()})  # type: ignore[operator]
        elif container is list and isinstance(value, list):
            return [rebuilt(parts[0], item) for item in value]
        elif container in (dict, Mapping) and isinstance(value, dict):
            return {key: rebuilt(parts[1], item) for key, item in value.items()}
        elif isinstance(value, str) and isinstance(option, type) and issubclass(option, Enum):
            return option(value)
    if isinstance(value, Fields):
        raise ValueError(f"it holds unknown fields: {', '.join(value)}")
    return value


@cache  # A wide table asks about one annotation for each of its columns.
def _alternatives(kind: Any) -> list[tuple[Any, Any, tuple[Any, ...]]]:
    """Each type that `kind` allows, with its container and that one's arguments."""
    options = get_args(kind) if get_origin(kind) is Union else (kind,)
    return [(option, get_origin(option), get_args(option)) for option in options]
