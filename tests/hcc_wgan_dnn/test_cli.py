from functools import partial

import numpy as np
import pandas as pd
import pytest

from common import load
from common.training.checkpoints import Checkpoint
from common.training.many_small import programs
from hcc_wgan_dnn.cli import app
from tests import helpers
from tests.hcc_wgan_dnn.test_peaks import write_spectra

command = partial(helpers.invoke, app)


@pytest.fixture
def file(glycans, tmp_path):
    glycans[0].assign(stage=glycans[1]).to_csv(tmp_path / "in.csv", index=False)
    return tmp_path / "in.csv"


def test_train_and_predict_with_samples_in_columns(glycans, tmp_path):
    turned, out = tmp_path / "turned.csv", tmp_path / "run"
    glycans[0].assign(stage=glycans[1]).T.to_csv(turned, header=False)
    options = ["--label", "stage", "--repeats", 3, "--merge", "early=I,II", "--out", out]
    assert (
        "13 columns are read as peak"
        in command("train", turned, "--samples-in-columns", *options).stderr
    )
    scores = pd.read_csv(out / "metrics.csv", index_col="score")
    assert "Which features matter" in (out / "report.html").read_text()
    assert (
        scores.loc["accuracy", "mean"] > 85 and scores.loc["recall of early, merged", "mean"] > 85
    )
    assert pd.read_csv(out / "confusion.csv").iloc[:, 1:].to_numpy().sum() == 3 * 18
    assert {path.name for path in out.glob("*.png")} == {"confusion.png", "losses.png"}

    glycans[0].iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    command("predict", out, tmp_path / "new.csv", "--out", tmp_path / "p.csv")
    predicted = pd.read_csv(tmp_path / "p.csv", dtype={"sample": str})
    assert list(predicted) == ["sample", "class", "p_I", "p_II", "p_healthy", "unusual"]
    assert predicted["sample"].tolist() == glycans[0]["sample"].tolist()
    assert (predicted["class"] == glycans[1]).mean() > 0.9

    glycans[0].drop(columns="H5N4").to_csv(tmp_path / "new.csv", index=False)
    result = command("predict", out, tmp_path / "new.csv", "--out", tmp_path / "p.csv")
    assert (
        result.exit_code == 1
        and "new.csv: columns that the model needs are missing: 'H5N4'" in result.stderr
    )
    assert len(pd.read_csv(tmp_path / "p.csv")) == 45


def test_from_spectra_to_predictions(tmp_path):
    spectra, table = write_spectra(tmp_path / "spectra", each=4), tmp_path / "peaks.csv"
    command("peaks", spectra, "--out", table)
    assert table.with_suffix(".png").exists()
    command("train", table, "--label", "label", "--repeats", 1, "--out", tmp_path / "run")
    command("predict", tmp_path / "run", spectra, "--out", tmp_path / "p.csv")
    assert pd.read_csv(tmp_path / "p.csv")["class"].tolist() == ["case"] * 4 + ["control"] * 4


def test_an_interrupted_run_resumes_to_the_same_model(file, glycans, tmp_path, monkeypatch):
    train = partial(
        command, "train", file, "--label", "stage", "--repeats", 1, "--iterations", 300, "--out"
    )
    monkeypatch.setattr(Checkpoint, "SECONDS_BETWEEN_WRITES", 0)
    calls, run, stop_at = [], programs.Runner.run, None

    def counted(*arguments):
        calls.append(1)
        if len(calls) == stop_at:
            raise KeyboardInterrupt
        return run(*arguments)

    monkeypatch.setattr(programs.Runner, "run", counted)
    train(tmp_path / "whole")
    whole, stop_at = len(calls), len(calls) + 3
    assert train(tmp_path / "cut").exit_code != 0
    # The first run's config stands for all its options.
    command("train", "--config", tmp_path / "whole" / "config.toml", "--out", tmp_path / "cut")
    assert len(calls) == 2 * whole + 1
    first, second = (load(tmp_path / name / "model.smallsample") for name in ("whole", "cut"))
    np.testing.assert_array_equal(first.predict_proba(glycans[0]), second.predict_proba(glycans[0]))
    assert not (tmp_path / "cut" / "checkpoints").exists()


def test_a_class_too_small_to_split(file, tmp_path):
    file.write_text(file.read_text().replace("healthy", "III", 1))
    result = command("train", file, "--label", "stage", "--out", tmp_path / "run")
    assert result.exit_code == 1 and "in.csv: class 'III' has only one" in result.stderr
    assert not (tmp_path / "run").exists()


def test_reproduce_with_no_file(tmp_path):
    (tmp_path / "short.toml").write_text("paper.iterations = 20\npaper.network_iterations = 50")
    options = ["--rows", 60, "--repeats", 1, "--config", tmp_path / "short.toml"]
    said = command("reproduce", *options, "--out", tmp_path).stdout
    assert "The paper's own data is not public" in said
    assert "Changed in paper_preset: wgan.schedule.iterations is 20, not 300000" in said
    assert pd.read_csv(tmp_path / "figure_4.csv")["rows_per_class"][::3].tolist() == [20, 40, 60]
    grid = pd.read_csv(tmp_path / "table_3.csv", index_col=["score", "rows", "classifier"])
    assert list(grid) == ["published", "paper_preset", "default"] and len(grid) == 27
    assert grid["default"].xs("accuracy").min() > 70
    assert grid.loc[("g_mean", "wgan", "dnn"), "published"] == 68.39
    assert (tmp_path / "paper_preset" / "confusion.csv").exists()


def test_codes_marked_categorical_are_still_codes_at_predict(tmp_path):
    table = pd.DataFrame(
        {"code": ["01", "02", "03"] * 6, "x": np.arange(18) / 7, "y": list("abc") * 6}
    )
    table.to_csv(tmp_path / "t.csv", index=False)
    command(
        "train",
        tmp_path / "t.csv",
        "--label",
        "y",
        "--categorical",
        "code",
        "--keep",
        "code",
        "--repeats",
        1,
        "--out",
        tmp_path,
    )
    command("predict", tmp_path, tmp_path / "t.csv", "--out", tmp_path / "p.csv")
    assert pd.read_csv(tmp_path / "p.csv")["class"].tolist() == table["y"].tolist()
