"""Every feature, through Python and through its command, on small and large inputs.

    python -m benchmarks.features [CASE ...] [small] [large] [--release FOLDER]

Given the folder of another release, each case that it has is timed on it too. Every case has a
process of its own. "Cold" is a first call, with any imports and compiling; a command is always
cold. CPU seconds and memory count the workers. The case `memory` follows 200 mixed fits.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd
import psutil

from benchmarks import feature_cases as cases
from benchmarks.harness import resumable

OURS = Path(__file__).parents[1]


def timed(name: str, arguments: list[str], code: Path, folder: Path) -> tuple[dict, str | None]:
    """Python's time and memory with the packages in `code`, and its output if it succeeded."""
    environment, start = os.environ | {"PYTHONPATH": str(code)}, time.perf_counter()
    if name not in cases.WITH_ENCODER:
        environment["SMALLSAMPLE_ENCODER"] = "none"
    process = subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    sizes, ended = [0], threading.Event()

    def follow_memory() -> None:
        while not ended.wait(1):
            with suppress(psutil.Error):
                main = psutil.Process(process.pid)
                workers = sum(one.memory_full_info().uss for one in main.children())
                sizes.append(main.memory_info().rss + workers)

    threading.Thread(target=follow_memory, daemon=True).start()
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    ended.set()
    record = {
        "cold": time.perf_counter() - start,
        "cpu": usage.ru_utime + usage.ru_stime,
        "gb": max(*sizes, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)) / 1e9,
    }
    failed = status and cases.ABSENT not in arguments
    if failed and code == OURS:
        raise RuntimeError(output[-2000:])
    return record, None if failed else output


def in_python(name: str, size: str, code: Path, folder: Path) -> list[dict]:
    record, output = timed(name, ["-P", cases.__file__, name, size], code, folder)
    steps = json.loads(output.splitlines()[-1]) if output else []
    return [step | {"gb": record["gb"]} for step in steps]


def as_commands(name: str, size: str, code: Path, folder: Path) -> list[dict]:
    cases.write_inputs(name, size, folder)
    records = []
    for command in cases.COMMANDS[name]:
        record, output = timed(name, ["-m", *command.split()], code, folder)
        if output is not None:
            records.append({"step": " ".join(command.split()[1:3])} | record)
    return records


def measured(name: str, size: str, release: Path | None) -> pd.DataFrame:
    def with_code(code: Path) -> list[dict]:
        with tempfile.TemporaryDirectory() as folder:
            run = as_commands if name in cases.COMMANDS else in_python
            return run(name, size, code, Path(folder))

    ours = pd.DataFrame(with_code(OURS))
    theirs = with_code(release.resolve()) if release and name not in cases.NEW else []
    for column in ("cold", "cpu", "warm_cpu"):
        times = {step["step"]: step.get(column) for step in theirs}
        ours[f"release_{column}"] = ours["step"].map(times)
    return ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chosen", nargs="*", help="cases and sizes; all if none is named")
    parser.add_argument("--release", type=Path, help="a folder that holds another release")
    options = parser.parse_args()
    everything = [*cases.IN_PYTHON, *cases.COMMANDS]
    for unknown in set(options.chosen) - {*everything, *cases.ROWS}:
        parser.error(f"{unknown} is not among {', '.join([*everything, *cases.ROWS])}")
    results = []
    for name in [name for name in options.chosen if name in everything] or everything:
        sizes = [size for size in cases.ROWS if size in options.chosen] or cases.ROWS
        for size in ["small"] if name in cases.OF_ONE_SIZE else sizes:
            work = partial(measured, name, size, options.release)
            results.append(resumable(f"features/{name}_{size}", work).assign(case=name, size=size))
    table = pd.concat(results).drop(columns=["seconds", "peak_gb"]).dropna(axis=1, how="all")
    table = table.set_index(["case", "size", "step"])
    print(table.to_string(na_rep="", float_format="{:.4g}".format, sparsify=False))


if __name__ == "__main__":
    main()
