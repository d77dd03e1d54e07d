"""Every feature through Python and the command line, cold and warm, with peak memory.

Arguments choose cases and sizes, as `compare cross-paper small`. Each has a process of its own.
"Cold" is a first call, with any TensorFlow import and compilation; a command is always cold.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks import feature_cases as cases
from benchmarks.harness import peak_gigabytes, resumable


def cold_and_warm(work) -> tuple[float, float]:
    cold, warm = timeit.repeat(work, number=1, repeat=2)
    return cold, min(timeit.repeat(work, number=1, repeat=5)) if warm < 0.3 else warm


def in_python(name: str, size: str) -> pd.DataFrame:
    warnings.simplefilter("ignore")
    records = []
    with tempfile.TemporaryDirectory() as folder:
        for step, ours, baseline in cases.CASES[name](size, Path(folder)):
            cold, warm = cold_and_warm(ours)
            record = {"step": step, "cold": cold, "warm": warm, "gb": peak_gigabytes()}
            records.append(record | {"baseline": baseline and cold_and_warm(baseline)[1]})
    return pd.DataFrame(records)


def in_new_process(name: str, size: str) -> pd.DataFrame:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(in_python, name, size).result()


def as_commands(name: str, size: str) -> pd.DataFrame:
    records = []
    with tempfile.TemporaryDirectory() as folder:
        X, y = cases.table(min(cases.ROWS[size], 600))
        X.assign(label=y).to_csv(Path(folder, "t.csv"), index=False)
        texts = pd.DataFrame(zip(*cases.texts(cases.SAMPLES[size]), strict=True))
        texts.to_csv(Path(folder, "texts.csv"), header=["text", "label"], index=False)
        for command in cases.COMMANDS[name]:
            start, quiet = time.perf_counter(), subprocess.DEVNULL
            arguments = [sys.executable, "-m", *command.split()]
            process = subprocess.Popen(arguments, cwd=folder, stdout=quiet, stderr=quiet)
            _, status, usage = os.wait4(process.pid, 0)
            step = command.split()[1] + " (refused)" * bool(status)
            seconds = time.perf_counter() - start
            records.append({"step": step, "cold": seconds, "gb": usage.ru_maxrss / 1e6})
    return pd.DataFrame(records)


def main() -> None:
    sizes = [size for size in cases.ROWS if size in sys.argv] or cases.ROWS
    everything = [*cases.CASES, *cases.COMMANDS]
    results = []
    for name in [name for name in everything if name in sys.argv] or everything:
        for size in sizes:
            work = partial(in_new_process if name in cases.CASES else as_commands, name, size)
            results.append(resumable(f"features/{name}_{size}", work).assign(case=name, size=size))
    table = pd.concat(results).reindex(
        columns=["case", "size", "step", "cold", "warm", "baseline", "gb"]
    )
    table["times_faster"] = table["baseline"] / table["warm"]
    print(table.to_string(index=False, na_rep="", float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
