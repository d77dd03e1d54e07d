from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_digits, load_wine

from common import load
from common.data.input_spec import InputSpec, Modality
from common.io.cohort import read_cohort
from cross_paper import AutoRegressor, compare
from cross_paper.cli import app
from tests.helpers import invoke


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A model's folder, and forty wines that it never saw."""
    X, y = load_wine(return_X_y=True, as_frame=True)
    X, y = X.iloc[:, :5], y.map({0: "barolo", 1: "grignolino", 2: "barbera"})
    folder = tmp_path_factory.mktemp("run")
    result = compare(X[::4], y[::4], augmenters=[], classifiers=["lda"], repeats=1, random_state=0)
    result.best_estimator_.save(folder / "model.smallsample")
    return folder, X.assign(wine=y)[1::4][:40]


def evaluate(folder, cohort, tmp_path, *options):
    cohort.to_csv(tmp_path / "cohort.csv", index=False)
    out = ["--out", tmp_path / "out"]
    return invoke(
        app, "evaluate", folder, tmp_path / "cohort.csv", "--label", "wine", *out, *options
    )


def test_the_figures_are_those_of_the_saved_model(study, tmp_path):
    folder, cohort = study
    shuffled = cohort.iloc[:, ::-1].assign(plate=cohort["wine"].factorize()[0], synthetic=0)
    made_up = shuffled.head(3).assign(alcohol=[12.1, 12.2, 12.3], synthetic=1)
    result = evaluate(folder, pd.concat([shuffled, made_up]), tmp_path)
    called = pd.Series(load(folder / "model.smallsample").predict(cohort), cohort.index)
    score = (called == cohort["wine"]).groupby(cohort["wine"]).mean().mean()
    assert f"Expect a balanced accuracy of {score:.0%}" in result.output
    table = pd.read_csv(tmp_path / "out/held_out_predictions.csv")
    assert table["class"].tolist() == called.tolist()
    assert table["true"].tolist() == cohort["wine"].tolist()
    page = (tmp_path / "out/report.html").read_text()
    assert "told from &#39;plate&#39; alone" in page and "Would more samples" not in page


def test_a_cohort_of_one_class_gives_its_sensitivity(study, tmp_path):
    folder, cohort = study
    result = evaluate(folder, cohort[cohort["wine"] == "barolo"], tmp_path)
    assert result.exit_code == 0 and "Only one class was tested" in result.output


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.replace("barbera", "merlot"), "does not know the class 'merlot'"),
        (lambda table: table.replace("barolo", None), "row 2, column 'wine': the label is empty"),
        (
            lambda table: table.assign(ash=table["ash"] * 50, alcohol=1 / table["alcohol"]),
            "--insist",
        ),
        (lambda table: table.drop(columns="ash"), "ash"),
        (lambda table: table.drop(columns="wine"), "wine"),
    ],
)
def test_a_bad_cohort_is_refused_in_one_line(study, tmp_path, change, message):
    result = evaluate(study[0], change(study[1]), tmp_path)
    assert result.exit_code and message in result.output and not (tmp_path / "out").exists()


def test_the_run_s_own_folder_is_not_replaced(study, tmp_path):
    result = evaluate(*study, tmp_path, "--out", study[0])
    assert result.exit_code and (study[0] / "model.smallsample").exists()


def test_only_the_test_part_of_a_folder_or_of_arrays_is_used(tmp_path):
    images, y = load_digits().images[:8].astype(np.uint8), np.arange(8) % 2
    for number, (image, label) in enumerate(zip(images, y, strict=True)):
        path = Path(tmp_path, "digits", "train" if number < 4 else "test", str(label))
        path.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path / f"{number}.png")
    np.savez(tmp_path / "d.npz", x_train=images[:4], y_train=y[:4], x_test=images[4:], y_test=y[4:])
    for source in ("digits", "d.npz"):
        cohort = read_cohort(tmp_path / source, InputSpec(Modality.IMAGE, shape=(8, 8, 1)))
        dataset = cohort.labelled(np.array([1, 0]))
        pairs = zip(dataset.X.reshape(4, -1).sum(axis=1), dataset.labels, strict=True)
        assert set(pairs) == set(zip(images[4:].sum(axis=(1, 2)), y[4:], strict=True))


def test_a_numeric_target(study, tmp_path):
    table = study[1].drop(columns="wine").rename(columns={"alcohol": "wine"})
    seen, cohort = table[::2], table[1::2]
    model = AutoRegressor(random_state=0).fit(seen.drop(columns="wine"), seen["wine"])
    model.save(tmp_path / "model")
    result = evaluate(tmp_path / "model", cohort, tmp_path)
    rmse = np.sqrt(np.mean((model.predict(cohort) - cohort["wine"]) ** 2))
    assert f"Expect an RMSE of {rmse:#.3g}" in result.output
    written = pd.read_csv(tmp_path / "out/held_out_predictions.csv")
    np.testing.assert_allclose(written[["low", "high"]], model.predict_interval(cohort))
