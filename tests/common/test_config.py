"""Settings, and the config files that hold them."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import pytest
import typer
from typer.testing import CliRunner

from common import InputError, cli
from common.presets import Count, Positive, Settings


@dataclass(frozen=True)
class Part(Settings):
    size: Count
    widths: tuple[Count, ...] = (4,)


@dataclass(frozen=True)
class Other(Settings):
    size: Count = 1
    clip: Positive | None = 0.1


@dataclass(frozen=True)
class Recipe(Settings):
    part: Part
    other: Other
    named: Mapping[str, Part]
    kind: Literal["a", "b"] = "a"
    build: Callable[[], None] | None = None


BASE = Recipe(Part(2), Other(), {"x": Part(3), "y": Part(4)})


def test_changes_reach_nested_settings_and_leave_the_rest():
    new = BASE.changed(widths=[1, 2], other={"clip": 1}, named={"x": None, "z": {"size": 9}})
    assert new == Recipe(Part(2, (1, 2)), Other(1, 1.0), {"y": Part(4), "z": Part(9)})
    assert BASE.named.keys() == {"x", "y"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"clipp": 1}, "no setting 'clipp'; did you mean 'clip'"),
        ({"named": {"x": {"sise": 1}}}, "no setting 'named.x.sise'"),
        ({"size": 1}, "could be part.size or other.size"),
        ({"clip": -1}, "other.clip must be above 0"),
        ({"clip": "high"}, "other.clip must be a number"),
        ({"part": {"size": 2.5}}, "part.size must be a whole number"),
        ({"part": {"size": True}}, "part.size must be a whole number"),
        ({"part": 3}, "part must be a table"),
        ({"widths": 3}, "must be a list"),
        ({"kind": "c"}, "kind must be one of 'a', 'b'"),
        ({"named": {"z": {}}}, "named.z is new, so it needs a value for size"),
        ({"build": "os:system"}, "build must be a function"),
    ],
)
def test_a_wrong_setting_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        BASE.changed(**changes)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app, seen = cli.new_app(""), []

    @app.command()
    @cli.reports_errors
    @cli.configurable("recipe")
    @cli.reading_options()
    def train(
        data: Annotated[Path, typer.Argument()],
        seed: cli.SeedOption = 0,
        preset: cli.PresetOption = cli.Preset.default,
        *,
        reading: cli.Reading,
        config: cli.RunConfig,
    ):
        seen.append((data.absolute(), seed, preset, reading, config.recipe("recipe", BASE)))
        config.write(Path("written.toml"))

    def invoke(*arguments, config=None):
        if config is not None:
            Path("given.toml").write_text(config)
            arguments += ("--config", "given.toml")
        result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
        return seen[-1] if result.exit_code == 0 else result.output

    Path("data.csv").touch()
    return invoke


def test_the_written_config_repeats_the_run(run):
    given = 'seed = 1\ndrop = "None"\n[recipe]\nclip = "None"\nnamed.x = "None"\nwidths = [7]'
    first = run("data.csv", "--seed", "5", "--samples-in-columns", "--no-header", config=given)
    assert first[1] == 5
    assert first[3] == {"transpose": True, "header": False, "drop": ["None"]}
    assert first[4] == BASE.changed(clip=None, named={"x": None}, widths=[7])
    written = Path("written.toml").read_text()
    assert tomllib.loads(written)["samples_in_columns"] is True
    assert run(config=written) == first
    assert "are for --preset default" in run("--preset", "paper", config=written)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead = 1", "no setting 'sead'; did you mean 'seed'?"),
        ("seed = -1", "seed must be at least 0"),
        ("seed = 1.5", "seed must be a whole number"),
        ('preset = "best"', "preset must be one of"),
        ("[recipe]\nclipp = 1", "no setting 'recipe.clipp'"),
        ("recipe = 1", "recipe must be a table"),
        ("seed = ", "is not valid TOML"),
    ],
)
def test_a_wrong_config_gets_one_line(run, text, message):
    (line,) = run("data.csv", config=text).splitlines()
    assert line.startswith("Error: given.toml: ")
    assert message in line
