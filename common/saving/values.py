"""Values as JSON, with arrays and scikit-learn's estimators as other members of the zip."""

import pkgutil
import zipfile
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from functools import cache, lru_cache, partial
from importlib.metadata import entry_points
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from common.errors import InputError
from common.presets import Settings, Unsaved
from common.saving.state import Fields

NEWER = "was saved by a newer smallsample; upgrade to load it"


@cache
def _allowlist() -> dict[str, str]:
    """Saved name to `module:class`. The names outlive moves between modules."""
    packages = entry_points(group="smallsample.saveable")
    return {name: target for package in packages for name, target in package.load().items()}


def _packages() -> set[str]:
    return {name.partition(".")[0] for name in _allowlist()}


def saveable_class(name: str) -> Any:
    if name not in _allowlist():
        raise ValueError(f"{name!r} is not a class that may be loaded")
    return pkgutil.resolve_name(_allowlist()[name])


def _saved_name(value: object) -> str:
    target = f"{type(value).__module__}:{type(value).__qualname__}"
    for name, allowed in _allowlist().items():
        if allowed == target:
            return name
    raise InputError(f"a {type(value).__name__} cannot be saved in a model file")


def packed(value: Any, archive: zipfile.ZipFile) -> Any:
    pack = partial(packed, archive=archive)
    match value:
        case np.ndarray() if value.dtype == object:
            return {"objects": pack(value.ravel().tolist()), "shape": value.shape}
        case np.ndarray():
            name = f"{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)
            return {"array": name}
        case np.generic():
            return pack(value.item())
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [pack(item) for item in value]
        case tuple():
            return {"tuple": pack(list(value))}
        case dict():
            return {"dict": [[pack(key), pack(item)] for key, item in value.items()]}
        case PurePath():
            return str(value)
        case datetime():
            return {"timestamp": value.isoformat()}
        case date():
            return {"date": value.isoformat()}
        case pd.Timedelta():
            return {"timedelta": value.isoformat()}
        case pd.Interval():
            return {"interval": pack([value.left, value.right, value.closed])}
        case pd.CategoricalDtype():
            levels = value.categories
            return {"categorical": pack([levels.tolist(), levels.dtype, value.ordered])}
        case np.dtype() | pd.api.extensions.ExtensionDtype():
            return {"dtype": str(value)}
        case np.random.Generator() | np.random.RandomState():
            return {"generator": pack(np.random.default_rng(value).bit_generator.state)}
    if type(value).__module__.startswith("sklearn."):
        from common.saving import sklearn_files

        name = f"{len(archive.filelist)}.skops"
        archive.writestr(name, sklearn_files.to_bytes(value), zipfile.ZIP_DEFLATED)
        return {"skops": name}
    if is_dataclass(value) and type(value).__module__.partition(".")[0] in _packages():
        pack = partial(_packed_setting, archive=archive) if isinstance(value, Settings) else pack
        return {"fields": {field.name: pack(getattr(value, field.name)) for field in fields(value)}}
    return {
        "estimator": _saved_name(value),
        "version": value.state_version,
        "options": {name: pack(item) for name, item in value.get_saved_options().items()},
        "state": {name: pack(item) for name, item in value.get_state().items()},
    }


def _packed_setting(value: Any, archive: zipfile.ZipFile) -> Any:
    """Of a user's function, only the name: what it built is saved with the weights."""
    if not callable(value):
        return packed(value, archive)
    return {"unsaved": getattr(value, "__name__", getattr(value, "name", "your function"))}


def unpacked(node: Any, archive: zipfile.ZipFile, other: Callable[[Any], Any] | None = None) -> Any:
    """`other` is given any node that this format does not have."""

    def unpack(part: Any) -> Any:
        return part if type(part) is str else unpacked(part, archive, other)

    match node:
        case list():
            return [unpack(item) for item in node]
        case {"dtype": name}:  # Early, since a wide table has thousands.
            return _dtype(name)
        case None | bool() | int() | float() | str():
            return node
        case {"objects": items, "shape": shape}:
            return np.fromiter(unpack(items), object, len(items)).reshape(shape)
        case {"array": name}:
            with archive.open(name) as member:
                return np.lib.format.read_array(member, allow_pickle=False)
        case {"tuple": items}:
            return tuple(unpack(items))
        case {"dict": pairs}:
            return {unpack(key): unpack(item) for key, item in pairs}
        case {"timestamp": text}:
            return pd.Timestamp(text)
        case {"date": text}:
            return date.fromisoformat(text)
        case {"timedelta": text}:
            return pd.Timedelta(text)
        case {"interval": parts}:
            return pd.Interval(*unpack(parts))
        case {"categorical": parts}:
            levels, dtype, ordered = unpack(parts)
            return pd.CategoricalDtype(pd.Index(levels, dtype=dtype), ordered)
        case {"generator": state}:
            return _generator(unpack(state))
        case {"skops": name}:
            from common.saving import sklearn_files

            return sklearn_files.from_bytes(archive.read(name))
        case {"unsaved": name}:
            return Unsaved(name)
        case {"fields": items}:
            return Fields({name: unpack(item) for name, item in items.items()})
        case {"estimator": name, "version": version, "options": options, "state": state}:
            cls = saveable_class(name)
            if version > cls.state_version:
                raise InputError(NEWER)
            options, state = (
                {key: unpack(item) for key, item in part.items()} for part in (options, state)
            )
            return cls.from_state(options, state, version)
    if other is None:
        raise ValueError("it holds an unknown kind of value")
    return other(node)


@lru_cache
def _dtype(name: str) -> Any:
    return pd.StringDtype(na_value=np.nan) if name == "str" else pd.api.types.pandas_dtype(name)


def _generator(state: dict[str, Any]) -> np.random.Generator:
    kinds = (np.random.PCG64, np.random.PCG64DXSM, np.random.MT19937, np.random.Philox)
    bits: Any = {kind.__name__: kind for kind in (*kinds, np.random.SFC64)}[
        state["bit_generator"]
    ]()
    bits.state = state
    return np.random.Generator(bits)
