import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

from common.data.dataset import Dataset
from common.evaluation.held_out import HeldOut
from common.evaluation.inspection.inspection import Inspection
from common.evaluation.inspection.reliance import effect_of
from common.evaluation.inspection.shuffled_labels import Shuffler
from common.evaluation.splits import repeated_folds
from common.features.defaults import default_featurizer
from common.report.blocks import Finding, Photos, Plot, Quote
from common.report.frame import Report
from common.report.sections.classes import rates


def cross_validated(X, y, model=None, **options):
    dataset, models = Dataset.from_arrays(X, y, **options), []
    for train, test in repeated_folds(dataset, 4, 1, np.random.default_rng(0))[0]:
        fitted = make_pipeline(default_featurizer(dataset), model or LogisticRegression())
        fitted = clone(fitted).fit(dataset.subset(train).X, dataset.y[train])
        models.append((test, getattr(fitted, "predict_proba", fitted.predict)))
    return HeldOut.of_models(dataset, models)


def planted(rows=60, columns=12, shift=2.0, seed=0):
    """The markers are `c0` and `c1`."""
    X, y = np.random.default_rng(seed).normal(size=(rows, columns)), np.arange(rows) % 2
    X[:, :2] += shift * y[:, None]
    return pd.DataFrame(X).add_prefix("c"), np.array(["well", "ill"])[y]


def blocks(report, kind):
    return [one for section in report.sections for one in section.blocks if type(one) is kind]


def findings(report):
    return " ".join(finding.text for finding in blocks(report, Finding))


@pytest.mark.parametrize("columns", [12, 1000])
def test_planted_markers_are_found_by_every_inspection(columns):
    inspection = Inspection(cross_validated(*planted(columns=columns)))
    features, panel = inspection.features, inspection.panel
    assert set(features["feature"][:2]) == {"c0", "c1"}
    assert features["verdict"].tolist().count("stable") == 2
    assert panel.names and set(panel.names) <= {"c0", "c1"} and panel.score.low > 0.6
    assert inspection.shuffle_test.p_value < 0.05


def test_choosing_among_columns_of_noise_finds_nothing():
    report = Report(cross_validated(*planted(rows=40, columns=1000, shift=0)))
    for sentence in ("No feature stands out", "No panel clearly beats", "cannot tell the real"):
        assert sentence in findings(report)
    assert "may have learned nothing" in report.opening()[0]


def test_replicates_of_a_donor_are_not_taken_for_a_signal():
    X, y = planted(rows=12, shift=0)
    noise = np.random.default_rng(1).normal(0, 0.1, (72, 12))
    donors = np.arange(12).repeat(6)
    inspection = Inspection(cross_validated(X.iloc[donors] + noise, y[donors], groups=donors))
    # Shuffled scores vary as those of 12 donors do; those of 72 rows would vary by 0.07.
    assert inspection.shuffle_test.shuffled_scores.std() > 0.12
    assert (inspection.features["verdict"] == "could be chance").all()


def test_shuffles_keep_each_group_whole():
    y, groups = np.array([0, 0, 0, 1, 1, 0, 1, 0, 1]), np.array([0, 0, 0, 1, 1, 2, 2, 3, 3])
    rng, shuffler = np.random.default_rng(0), Shuffler(y, groups)
    draws = np.array([y[shuffler.order(rng)] for _ in range(200)])
    assert (draws[:, :3] == draws[:, :1]).all() and (draws[:, 3] == draws[:, 4]).all()
    assert (draws[:, 5] != draws[:, 6]).all() and len(np.unique(draws, axis=0)) == 8


def test_the_forecast_rises_while_the_curve_does():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 40))
    held_out = cross_validated(X, X.sum(axis=1) > 0)
    curve = Inspection(held_out).learning_curve
    assert curve.scores[-1].value > curve.scores[0].value + 0.05
    assert held_out.score.value + 0.02 < curve.forecast.value < curve.forecast.high <= 1


def test_a_sample_tested_twice_counts_once():
    dataset = Dataset.from_arrays(np.arange(6.0)[:, None] ** 2 / 7, list("aaaabb"))
    first, second = np.array([0, 1, 2, 4]), np.array([2, 3, 4, 5])
    says = {0.2: first, 0.9: second}
    models = [(test, lambda X, p=p: np.tile([1 - p, p], (len(X), 1))) for p, test in says.items()]
    held_out = HeldOut.of_models(dataset, models)
    assert held_out.predictions()["p_b"].tolist() == [0.2, 0.2, 0.55, 0.9, 0.55, 0.9]
    assert held_out.confusion().tolist() == [[2, 2], [0, 2]]
    assert [rate.value for rate in rates(held_out, 1)] == [1, 0.5, 0.5, 1]


def test_the_files_agree_and_users_text_stays_text(tmp_path):
    nasty, (X, y) = "<script>=1+1</script>", planted(rows=30, columns=4)
    X = X.rename(columns={"c0": "$a^$/../b", "c1": nasty}).assign(kind=["x", "y", None] * 10)
    held_out = cross_validated(X, np.where(y == "ill", nasty, "$"))
    Report(held_out).write(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page and html.escape(nasty) in page
    assert all(one.startswith(("data:", "#")) for one in re.findall('(?:src|href)="([^"]*)', page))
    table = pd.read_csv(tmp_path / "held_out_predictions.csv")
    assert f"{(table['true'] == table['class']).sum()} of 30 held-out samples" in page
    assert set(pd.read_csv(tmp_path / "features.csv")["feature"]) == set(X)
    figures = sorted((tmp_path / "figures").glob("*.svg"))
    assert len(figures) == page.count("<figure>") == 8
    for figure in figures:
        assert "<script" not in figure.read_text()
        assert Image.open(figure.with_suffix(".png")).info["dpi"][0] >= 300


@pytest.mark.parametrize("sizes", [(2, 2), (14, 3), (9, 9, 2, 1)])
def test_a_class_too_small_for_a_figure_gets_a_sentence(sizes):
    y = np.repeat(list("abcd"[: len(sizes)]), sizes)
    report = Report(cross_validated(planted(rows=len(y), columns=3)[0], y))
    assert f"{y[-1]!s}': a curve needs at least 5" in findings(report)
    assert ("roc" in [plot.name for plot in blocks(report, Plot)]) == (len(sizes) == 4)
    assert ("No sample of 'd' could be tested." in report.opening()) == (1 in sizes)
    assert not re.search(r"\bnan\b", re.sub('data:[^"]*', "", report.html()))


def test_wrong_photos_and_texts_are_shown_with_their_class_names():
    y, probabilities = ["cat", "dog"] * 3, np.eye(2)[[0, 1, 0, 1, 0, 0]] * 0.8 + 0.1
    images = np.arange(6, dtype=np.uint8)[:, None, None] * np.ones((8, 8), np.uint8)
    texts = [f"a note about pet {letter}" for letter in "abcdef"]
    photos, quotes = (
        Report(HeldOut(Dataset.from_arrays(X, y), np.arange(6), probabilities))
        for X in (images, texts)
    )
    caption = "dog, predicted cat at 90%\n(Row 6)"
    ((pixels, said),) = blocks(photos, Photos)[0].items
    assert (pixels == 5).all() and said == caption and caption in photos.html()
    assert blocks(quotes, Quote) == [Quote([(texts[5], False)], caption)]


def test_a_curved_effect_on_a_number_is_found_and_drawn():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-1, 1, (60, 4))).add_prefix("c").assign(mixer=["A", "B"] * 30)
    y = 50 - 20 * X["c2"] ** 2 + rng.normal(size=60)
    held_out = cross_validated(X, y, DecisionTreeRegressor(random_state=0))
    best = Inspection(held_out).features.iloc[0]
    assert (best["feature"], best["verdict"]) == ("c2", "stable") and abs(best["correlation"]) < 0.3
    effect = effect_of("c2", held_out.fold_models, held_out.dataset).mean(axis=1)
    np.testing.assert_allclose(effect, 50 - 20 * effect.index**2, atol=4)
    report, errors = Report(held_out), held_out.predictions().eval("predicted - measured")
    assert report.opening()[0].startswith(f"Expect an RMSE of {np.sqrt(np.mean(errors**2)):.2f}")
    assert {"residuals", "effect_1", "learning_curve"} < {one.name for one in blocks(report, Plot)}


def test_a_model_that_raises_costs_one_section_and_says_so():
    held_out = cross_validated(*planted(rows=12, columns=1))
    report = Report(replace(held_out, fold_models=[(held_out.tested[:3], lambda rows: 1 / 0)]))
    with pytest.warns(UserWarning, match="section on features"):
        assert "ZeroDivisionError" in report.opening()[-1]
    assert "held-out samples got the right class" in findings(report)


def test_a_column_of_categories_takes_one_place_in_the_ranking():
    X, y = planted(columns=3)
    X["colour"] = np.resize(list("abcde"), len(X))
    features = Inspection(cross_validated(X, y, keep=["colour"])).features
    assert sorted(features["rank"]) == [1, 2, 3, 4] and features["worst_rank"].max() == 4
