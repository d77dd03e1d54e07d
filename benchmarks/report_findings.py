"""How often the report's findings are right: the shuffle test, the feature list, the forecast.

Run `python -m benchmarks.report_findings noise markers forecast speed`, or any of those parts.
Each case is kept once it is done, so a second run resumes.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, root_mean_squared_error

from benchmarks.harness import data_folder, resumable
from common import read_table
from common.data.dataset import Dataset, as_dataset
from common.data.inspection import unchecked
from common.evaluation.held_out import HeldOut
from common.evaluation.inspection.inspection import Inspection
from common.evaluation.splits import draw_rows, draw_split, repeated_folds
from common.progress import silent
from common.report.frame import Report
from cross_paper import AutoClassifier, AutoRegressor
from cross_paper.validation import Refits, validated_auto, validated_regressor

MARKERS = ["c0", "c1", "c2"]
# The forecast's constants were fitted on these, so it is measured on the others.
TUNED = (
    "appendicitis bone_marrow bupa dermatology german_credit hepatitis penbased saheart spambase"
    " spectfheart"
)
Maker = Callable[[np.random.Generator], Dataset]


def synthetic(
    rng: np.random.Generator,
    sizes: tuple[int, ...],
    columns: int,
    shift: float = 0.0,
    replicates: int = 1,
) -> Dataset:
    """Skewed columns that share a factor. The markers are `shift` deviations up in one class."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = 0.9 * rng.normal(size=(len(y), columns)) + 0.436 * rng.normal(size=(len(y), 1))
    X[:, : len(MARKERS)] += shift * (y == 1)[:, None]
    donors = np.arange(len(y)).repeat(replicates)
    X = X[donors] + (replicates > 1) * rng.normal(0, 0.3, (len(donors), columns))
    frame = pd.DataFrame(np.exp(X / 2)).add_prefix("c")
    return Dataset.from_arrays(frame, y[donors], groups=donors, task="classification")


def runs(rng: np.random.Generator, rows: int, effect: float = 0.0) -> Dataset:
    """A number from eight inputs: two straight effects, and one that rises and falls again."""
    X = rng.uniform(-1, 1, (rows, 8))
    y = effect * (X[:, 0] - X[:, 1] - 2 * X[:, 2] ** 2) + 0.3 * rng.normal(size=rows)
    return Dataset.from_arrays(pd.DataFrame(X).add_prefix("c"), y, task="regression")


def real_tables(*folders: str) -> Iterator[tuple[str, Dataset]]:
    for folder in folders:
        task = "regression" if folder == "regression" else "classification"
        for file in sorted((data_folder() / "tabular" / folder).glob("*.csv")):
            X, y = read_table(file).split("target" if task == "regression" else "label")
            yield file.stem, Dataset.from_arrays(X, y, task=task)


def shuffled_real(rng: np.random.Generator, tables: list[Dataset]) -> Dataset:
    table = tables[rng.integers(len(tables))]
    part = table.subset(draw_rows(table, 40, rng))
    return Dataset.from_arrays(part.X, rng.permutation(part.labels), task="classification")


def held_out_of(dataset: Dataset, rng: np.random.Generator) -> HeldOut:
    """The default model, tested as `compare` tests it, but in one repeat of five folds."""
    splits = repeated_folds(dataset, 5, 1, rng)[0]
    if dataset.task == "regression":
        model = AutoRegressor(random_state=0)
        return validated_regressor(model, dataset, Refits(model, dataset, splits), silent)
    model = AutoClassifier(random_state=0)
    return validated_auto(model, dataset, Refits(model, dataset, splits), silent)[1]


def without_a_model(dataset: Dataset, rng: np.random.Generator) -> HeldOut:
    """Enough for the shuffle test and the correlations, which read no prediction."""
    return HeldOut(dataset, np.arange(len(dataset)), np.empty(0))


def drawn(name: str, count: int, measure: Callable[[np.random.Generator], dict]) -> pd.DataFrame:
    def rows() -> pd.DataFrame:
        seeds = ([draw, *name.encode()] for draw in range(count))
        return pd.DataFrame([measure(np.random.default_rng(seed)) for seed in seeds])

    return resumable(f"report_{name.replace(' ', '_')}_{count}", rows).assign(case=name)


def findings(make: Maker, tested: Callable[..., HeldOut], rng: np.random.Generator) -> dict:
    inspection = Inspection(tested(make(rng), rng), int(rng.integers(2**31)))
    features, test = inspection.features, inspection.shuffle_test
    is_marker, stable = features["feature"].isin(MARKERS), features["verdict"] == "stable"
    return {
        "p <= 0.05": test.p_value <= 0.05,
        "any stable": stable.any(),
        "any likely or stable": (features["verdict"] != "could be chance").any(),
        "a marker first": is_marker.iloc[0],
        "markers in the top 3": is_marker.iloc[:3].mean(),
        "markers stable": stable[is_marker].mean(),
        "another stable": stable[~is_marker].any(),
    }


def shares(results: list[pd.DataFrame], columns: list[str]) -> None:
    table = pd.concat(results)
    by_case = pd.concat([table, table.assign(case="all")]).groupby("case", sort=False)
    print(by_case[columns].mean().round(3).assign(draws=by_case.size()).to_string(), "\n")


def noise(scale: int) -> None:
    tables = [table for _, table in real_tables("glycomics", "dev_more")]
    cases: dict[str, Maker] = {
        "15 and 15 by 10": partial(synthetic, sizes=(15, 15), columns=10),
        "30, 10 and 5 by 50": partial(synthetic, sizes=(30, 10, 5), columns=50),
        "20 and 20 by 1000": partial(synthetic, sizes=(20, 20), columns=1000),
        "16 donors in triplicate": partial(synthetic, sizes=(8, 8), columns=20, replicates=3),
        "real tables with shuffled labels": partial(shuffled_real, tables=tables),
        "25 runs": partial(runs, rows=25),
    }
    for tested, count in ((without_a_model, 25), (held_out_of, 3)):
        kind = "alone" if tested is without_a_model else "with the model"
        results = [
            drawn(f"noise {kind}, {name}", count * scale, partial(findings, make, tested))
            for name, make in cases.items()
        ]
        shares(results, ["p <= 0.05", "any stable", "any likely or stable"])


def markers(scale: int) -> None:
    cases: dict[str, Maker] = {
        "60 by 20, 1 deviation": partial(synthetic, sizes=(30, 30), columns=20, shift=1.0),
        "40 by 50, 1.5 deviations": partial(synthetic, sizes=(20, 20), columns=50, shift=1.5),
        "60 by 1000, 1.5 deviations": partial(synthetic, sizes=(30, 30), columns=1000, shift=1.5),
        "30 runs, one effect curved": partial(runs, rows=30, effect=1.0),
    }
    results = [
        drawn(f"markers, {name}", 5 * scale, partial(findings, make, held_out_of))
        for name, make in cases.items()
    ]
    columns = ["a marker first", "markers in the top 3", "markers stable", "another stable"]
    shares(results, ["p <= 0.05", *columns])


def forecast_and_truth(table: Dataset, rows: int, rng: np.random.Generator) -> dict:
    """The real score is the default model's, from twice the rows, on all the other rows."""
    train, test = draw_split(table, 2 * rows, rng)
    doubled = table.subset(train)
    held_out = held_out_of(as_dataset(doubled.subset(draw_rows(doubled, rows, rng))), rng)
    curve = Inspection(held_out, int(rng.integers(2**31))).learning_curve
    if curve is None:
        return {"has a forecast": False}
    X, truth = table.part(test)
    with unchecked():
        if table.task == "regression":
            score = root_mean_squared_error(
                truth, AutoRegressor(random_state=0).fit(doubled).predict(X)
            )
        else:
            score = balanced_accuracy_score(
                truth, AutoClassifier(random_state=0).fit(doubled).predict(X)
            )
    unit = np.std(truth) if table.task == "regression" else 1
    value, low, high = curve.forecast
    return {
        "has a forecast": True,
        "holds": low <= score <= high,
        "width": (high - low) / unit,
        "bias": (value - score) / unit,
        "miss": abs(value - score) / unit,
        "miss of no change": abs(held_out.score.value - score) / unit,
    }


def forecast(scale: int) -> None:
    for folders, rows, count in (
        (("dev", "dev_more", "glycomics"), 40, 2),
        (("regression",), 25, 2),
    ):
        results = [
            drawn(
                f"{2 * rows} rows of {name}",
                count * scale,
                partial(forecast_and_truth, table, rows),
            )
            for name, table in real_tables(*folders)
            if name not in TUNED.split() and len(table) >= 2 * rows + 30
        ]
        shares(results, ["has a forecast", "holds", "width", "bias", "miss", "miss of no change"])


def speed(scale: int) -> None:
    for columns in (20, 20_000):
        rng = np.random.default_rng(0)
        report = Report(held_out_of(synthetic(rng, (30, 30), columns, 1.5), rng))
        start = time.process_time()
        with TemporaryDirectory() as folder:
            report.write(Path(folder))
        print(f"60 by {columns}: {time.process_time() - start:.1f} CPU seconds")


def main() -> None:
    parts = {part.__name__: part for part in (noise, markers, forecast, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--scale", type=int, default=1, help="Multiplies the number of draws.")
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.scale)


if __name__ == "__main__":
    main()
