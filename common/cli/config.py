"""`--config FILE.toml`: a command's options and recipes, read from a file and written to one."""

import functools
import tomllib
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum
from inspect import Parameter, Signature, signature
from itertools import count
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer

from common.cli.console import reports_errors
from common.errors import InputError, errors_prefixed_with, require_between
from common.files import atomic
from common.presets import Settings, changed, checked, refuse_unknown

CONFIG_FILE = "config.toml"
_NONE = "None"
"""TOML has no null."""
# They say where results go, and a repeat should not replace the run that it repeats.
_NOT_REPEATED = ("out", "overwrite", "save", "tensorboard")
_CHECKSUM = b"\n# Checksum, by which edits are known and kept: "
_HELP = "A TOML file of options and settings, such as the config.toml of an earlier run."


@dataclass
class RunConfig:
    """The file that a command was given, if any, and what it takes to repeat the run."""

    path: Path | None = None
    tables: dict[str, Any] = field(default_factory=dict)
    command: str = ""
    record: dict[str, Any] = field(default_factory=dict)

    def recipe[Recipe: Settings](self, table: str, base: Recipe) -> Recipe:
        """`base`, with the changes in the file's table of that name."""
        with errors_prefixed_with(self.path):
            recipe = changed(base, self.tables.get(table, {}), table, type(base))
        self.record[table] = _as_toml(recipe, base)
        return recipe

    def write(self, path: Path) -> None:
        """Every option, and every recipe that was asked for."""
        import tomli_w

        heading = (
            f"# Written by smallsample. To repeat the run: {self.command} --config THIS_FILE\n"
            "# The command line overrides these options, and they override the tables below.\n"
        )
        with atomic(path) as temporary:
            temporary.write_bytes(_signed((heading + tomli_w.dumps(self.record)).encode()))

    def write_beside(self, table: Path) -> Path:
        """As `study.toml` for `study.csv`, or numbered if that is the user's, or edited."""
        for number in count(1):
            path = table.with_name(f"{table.stem}{f'-{number}' * (number > 1)}.toml")
            old = path.read_bytes() if path.is_file() else b""
            if not path.exists() or old == _signed(old.rpartition(_CHECKSUM)[0]):
                break
        self.write(path)
        return path


def configurable(*tables: str) -> Callable[[Any], Any]:
    """Give a command `--config`, and the argument `config`. `tables` names its recipes."""

    def decorate(command: Callable[..., None]) -> Any:
        own = {name: one for name, one in signature(command).parameters.items() if name != "config"}

        @reports_errors
        def read(context: typer.Context, path: Path | None) -> None:
            if path is None:
                return
            with errors_prefixed_with(path):
                values, names = _read_toml(path), _option_names(context)
                given = {table: values.pop(table) for table in tables if table in values}
                context.meta[__name__], context.default_map = RunConfig(path, given), {}
                for key, value in values.items():
                    if (name := names.get(key.replace("-", "_"))) is None:
                        refuse_unknown(key, [*names, *tables])
                    context.default_map[name] = _checked_option(key, own[name].annotation, value)

        def read_first(context: typer.Context, path: Path | None) -> None:
            read(context, path)

        @functools.wraps(command)
        def with_config(context: typer.Context, config: None, **arguments: Any) -> None:
            run = context.meta.get(__name__, RunConfig())
            written_for = (context.default_map or {}).get("preset")
            if run.tables and written_for not in (None, arguments.get("preset")):
                raise InputError(
                    f"{run.path}: its settings are for --preset {written_for}; give one of the two"
                )
            run.command = context.command_path
            run.record = {
                key: _as_toml(arguments[name])
                for key, name in _option_names(context).items()
                if name not in _NOT_REPEATED and arguments[name] not in (None, [])
            }
            command(**arguments, config=run)

        option = typer.Option(help=_HELP, callback=read_first, is_eager=True, metavar="FILE")
        keyword = functools.partial(Parameter, kind=Parameter.KEYWORD_ONLY)
        parameters = [
            *own.values(),
            keyword("config", default=None, annotation=Annotated[Path | None, option]),
            keyword("context", annotation=typer.Context),
        ]
        with_config.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        with_config.__annotations__ = {one.name: one.annotation for one in parameters}
        return with_config

    return decorate


def _signed(content: bytes) -> bytes:
    return b"%b%b%08x\n" % (content, _CHECKSUM, zlib.crc32(content))


def _option_names(context: typer.Context) -> dict[str, str]:
    """From each option's name in a file, which is that on the command line, to its argument."""
    return {
        one.opts[0].lstrip("-").replace("-", "_").lower(): str(one.name)
        for one in context.command.params
        if one.name != "config"
    }


def _read_toml(path: Path) -> dict[str, Any]:
    from common.io.text_file import read_text

    def with_none(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: with_none(own) for key, own in value.items()}
        return None if value == _NONE else value

    try:
        values = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"is not valid TOML: {error}") from error
    # An option stays as written, since a column may be called "None".
    return {key: with_none(own) if isinstance(own, dict) else own for key, own in values.items()}


def _checked_option(key: str, annotation: Any, value: Any) -> Any:
    kind, option = get_args(annotation)
    if get_origin(kind) is Union:
        (kind,) = set(get_args(kind)) - {NoneType}
    repeated = get_origin(kind) is list
    kind = get_args(kind)[0] if repeated else kind
    if issubclass(kind, Enum):
        kind = Literal[tuple(member.value for member in kind)]
    values = value if repeated and isinstance(value, list) else [value]
    for one in values:
        checked(key, str if kind is Path else kind, one)
        if option.min is not None:
            require_between(key, one, option.min, option.max or float("inf"))
    return values if repeated else value


def _as_toml(value: Any, base: Any = None) -> Any:
    """A key that `base` has and `value` lacks is written as None, which removes it again."""
    if isinstance(value, Settings):
        names = [one.name for one in fields(value) if "Callable" not in str(one.type)]
        return {name: _as_toml(getattr(value, name), getattr(base, name, None)) for name in names}
    if isinstance(value, Mapping):
        base = base or {}
        return {key: _as_toml(value.get(key), base.get(key)) for key in {**base, **value}}
    if isinstance(value, list | tuple):
        return [_as_toml(item) for item in value]
    if isinstance(value, Path):
        # What is no file is the name of a data set.
        return str(value.absolute() if value.exists() else value)
    return _NONE if value is None else getattr(value, "value", value)
