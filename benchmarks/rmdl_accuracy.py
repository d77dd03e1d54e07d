"""Three-member ensembles beside their best member. `text_svm` is the control for texts.

Arguments name the runs, as `imdb:1000:default`; with none, all are run. Each run has a process of
its own, so that its peak memory is its own.
"""

import subprocess
import sys
import time
from functools import partial

import pandas as pd

from benchmarks.harness import data_folder, resumable
from common.io.named_datasets import CORPORA
from rmdl_aug import RMDLClassifier
from rmdl_aug.holdout import train_and_test

TEXTS = ("20newsgroups", "imdb", "reuters")
SMALL = ["mnist:5000", "cifar10:5000", *(f"{name}:1000" for name in TEXTS)]
RUNS = [f"{run}:default" for run in SMALL]
RUNS += [f"{name}:all:default" for name in TEXTS]


def measure(name: str, size: str, preset: str) -> pd.DataFrame:
    samples = CORPORA[name]()
    train, test = map(
        samples.part, train_and_test(samples, train_size=None if size == "all" else int(size))
    )
    vectors = data_folder() / "vectors/glove.6B.100d.top50k.txt.gz" if name in TEXTS else None
    start = time.perf_counter()
    model = RMDLClassifier(encoder="none", preset=preset, vectors=vectors, random_state=0).fit(
        *train
    )
    fit_seconds = time.perf_counter() - start
    members = 100 * (model.member_predictions(test[0]) == test[1]).mean(axis=1)
    record = {
        "run": f"{name}:{size}:{preset}",
        "ensemble": 100 * model.score(*test),
        "best_member": members.max(),
        "members": str(members.round(1).tolist()),
        "votes": str(model.summary()["vote"].round(2).tolist()),
        "fit_seconds": fit_seconds,
    }
    return pd.DataFrame([record])


def main() -> None:
    runs = sys.argv[1:] or RUNS
    if len(runs) > 1:
        for run in runs:
            subprocess.run([sys.executable, "-m", "benchmarks.rmdl_accuracy", run], check=True)
        return
    parts = runs[0].split(":")
    result = resumable(f"rmdl/{'_'.join(parts)}", partial(measure, *parts))
    print(result.round(2).iloc[0].to_dict(), flush=True)


if __name__ == "__main__":
    main()
