import json
from functools import partial

import pandas as pd

from cross_paper import benchmark, catalog
from cross_paper.benchmark import sdv
from cross_paper.cli import app
from tests import helpers

command = partial(helpers.invoke, app)


def test_compare_then_predict(wine, tmp_path):
    table = wine[0].assign(id=[f"S{n}" for n in range(20)], kind=wine[1].map("=c{}".format))
    table.to_csv(tmp_path / "t.csv", index=False)
    options = ["--augmenter", "auto", "--classifier", "forest", "--classifier", "svm_rbf"]
    options += ["--label", "kind", "--repeats", 1, "--seed", 7, "--out", tmp_path / "run"]
    assert "Expect a balanced accuracy" in command("compare", tmp_path / "t.csv", *options).stdout
    results = pd.read_csv(tmp_path / "run/results.csv")
    assert results["augmenter"].tolist() == ["none", "auto", "repeat"] * 2
    assert json.loads((tmp_path / "run/settings.json").read_text())["seed"] == 7
    assert "looks like an id" in (tmp_path / "run/report.html").read_text()

    table.iloc[:, -2::-1].to_csv(tmp_path / "new.csv", index=False)
    command("predict", tmp_path / "run", tmp_path / "new.csv", "--out", tmp_path / "p.csv")
    predicted = pd.read_csv(tmp_path / "p.csv")
    assert predicted["id"].tolist() == table["id"].tolist()
    assert predicted["class"].tolist() == ("'" + table["kind"]).tolist()


def test_the_config_of_a_comparison_repeats_it(tmp_path):
    options = ["--augmenter", "noise", "--classifier", "lda", "--repeats", 1, "--seed", 7]
    command("compare", *options, "--out", tmp_path / "first")
    command("compare", "--config", tmp_path / "first/config.toml", "--out", tmp_path / "again")
    for name in ("results.csv", "held_out_predictions.csv"):
        assert (tmp_path / "first" / name).read_text() == (tmp_path / "again" / name).read_text()


def test_peers_can_be_chosen_by_name():
    offered = {"sdv_tvae": sdv.SDVAugmenter(model="TVAE")}
    assert catalog.chosen(None, offered, {}, "augmenter") == offered


def test_a_benchmark_resumes(tmp_path, monkeypatch):
    options = ["wine", "--size", 12, "--size", 999, "--repeats", 3, "--out", tmp_path]
    result = command("benchmark", *options, "--augmenter", "gaussian", "--augmenter", "smote")
    assert "wine at 999 rows: no rows would be left" in result.stderr
    ranking = pd.read_csv(tmp_path / "ranking.csv", index_col="augmenter")
    assert ranking.index[0] == "gaussian" and ranking["mean_rank"].sum() == 6
    monkeypatch.delattr(benchmark, "run_protocol")
    command("benchmark", *options, "--augmenter", "smote")
    again = pd.read_csv(tmp_path / "ranking.csv", index_col="augmenter")
    assert again["mean_gain"]["smote"] == ranking["mean_gain"]["smote"]
