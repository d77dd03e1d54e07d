from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.model_selection import cross_val_score

from common import InputError, load
from common.data.dataset import Dataset
from common.models.trained_wgan import TrainedWGAN
from common.training.many_small.settings import WGANJob
from common.training.many_small.wgan import train_wgans
from hcc_wgan_dnn import FilteredWGAN, RelativeIntensities, WGANDNNClassifier
from hcc_wgan_dnn.presets import WGAN_PRESETS
from tests.common.test_wgan_trainer import assert_same_weights, plain_eager_loop


def test_the_paper_preset_has_the_published_networks_and_100_updates_to_1():
    paper = WGAN_PRESETS["paper"]
    rows = np.random.default_rng(0).uniform(size=(13, 42))
    job = WGANJob(rows, paper.shape(42), replace(paper.schedule, iterations=2), 0)
    (fast,) = train_wgans([job])
    assert [w.shape for w in fast.generator_weights[::2]] == [(15, 32), (32, 42)]
    assert [w.shape for w in fast.critic_weights[::2]] == [(42, 64), (64, 1)]
    generator, critic, generator_updates, critic_updates = plain_eager_loop(job)
    assert (generator_updates, critic_updates) == (2, 200)
    # One update moves a weight by about 5e-5, so a missing one would show.
    assert_same_weights(fast.critic_weights, critic.trainable_weights, 2e-5)
    assert_same_weights(fast.generator_weights, generator.trainable_weights, 2e-5)
    assert paper.shape(168).critic_units == 128


def test_the_filter_keeps_what_the_critic_passes(wine, monkeypatch):
    fitted = FilteredWGAN(random_state=0).fit(*wine)
    monkeypatch.setattr(TrainedWGAN, "criticise", lambda self, rows: rows[:, 0].astype(float))
    fitted.reference_rows_ = [np.zeros((1, 13))] * 3
    rows, labels = fitted.sample(900)
    means = wine[0]["alcohol"].groupby(wine[1]).mean()
    assert (rows["alcohol"].groupby(labels).min() > means - 0.01).all()
    assert list(fitted.kept_share_.values()) == pytest.approx([0.5] * 3, abs=0.1)


def test_a_critic_that_rejects_everything_ends_with_a_warning(wine, monkeypatch):
    fitted = FilteredWGAN(random_state=0).fit(*wine)
    monkeypatch.setattr(TrainedWGAN, "criticise", lambda self, rows: rows[:, 0].astype(float))
    fitted.reference_rows_ = [np.full((1, 13), 1e6)] * 3
    with pytest.warns(UserWarning, match="passed only 0 of"):
        assert len(fitted.sample(30)[0]) == 30
    assert set(fitted.kept_share_.values()) == {0}


@pytest.fixture(scope="module")
def model(glycans):
    return WGANDNNClassifier(random_state=0).fit(glycans[0][:30], glycans[1][:30])


def test_it_stages_new_samples_through_its_keras_network(model, glycans):
    X, y = glycans[0][30:], glycans[1][30:]
    assert model.score(X, y) > 0.9
    network = model.network_.to_keras()
    assert [layer.units for layer in network.layers[1:]] == [32, 32, 32, 3]
    logits = np.exp(network(model.encode(X)))
    np.testing.assert_allclose(
        model.predict_proba(X), logits / logits.sum(1, keepdims=True), atol=1e-5
    )


def test_percentages_zeros_and_column_order_change_nothing(model, glycans):
    peaks = glycans[0].drop(columns="sample")
    percent = 100 * peaks.div(peaks.sum(axis=1), axis=0).fillna(0).iloc[:, ::-1]
    np.testing.assert_allclose(
        model.predict_proba(percent), model.predict_proba(glycans[0]), atol=1e-5
    )
    assert model.intensities_.rare_peaks_ == ["rare"]
    with pytest.raises(InputError, match="missing: 'H5N2'"):
        model.predict(percent.drop(columns="H5N2"))


def test_save_and_load(model, glycans, tmp_path):
    model.save(tmp_path / "m")
    np.testing.assert_array_equal(
        load(tmp_path / "m").predict_proba(glycans[0]), model.predict_proba(glycans[0])
    )


@pytest.mark.filterwarnings("ignore:The critic for class")
@pytest.mark.parametrize(("preset", "rows"), [("paper", 150), (None, 195)])
def test_only_the_default_trains_on_real_rows(glycans, preset, rows):
    model = WGANDNNClassifier(
        preset=preset, iterations=2, rows_per_class=50, network_iterations=5
    ).fit(*glycans)
    features = Dataset.from_arrays(model.intensities_.transform(glycans[0]), glycans[1])
    assert len(model._network_job(features).rows) == rows


def test_any_table(awkward):
    model = WGANDNNClassifier(random_state=0).fit(*awkward)
    assert model.score(*awkward) > 0.8
    assert model.predict_proba(awkward[0]).sum(axis=1) == pytest.approx(1)


def test_cross_validation_with_arrays():
    X, y = load_wine(return_X_y=True)
    assert cross_val_score(WGANDNNClassifier(random_state=0), X[::3], y[::3], cv=2).mean() > 0.85


def test_ordinary_tables_and_covariates_are_not_taken_for_peaks(glycans):
    for loader in (load_wine, load_breast_cancer):
        assert RelativeIntensities().fit(loader(as_frame=True).data).peaks_ == []
    table = glycans[0].assign(age=np.arange(45) % 9 + 50, sex=["f", "m", "m"] * 15)
    features = RelativeIntensities(log=False).fit_transform(table)
    pd.testing.assert_frame_equal(features[["age", "sex"]], table[["age", "sex"]])
    assert features.filter(like="H5N").iloc[1].sum() == pytest.approx(1)


def test_covariates_beside_whole_intensities_and_beside_percentages(glycans):
    peaks = glycans[0].filter(like="H5N")
    covariates = {"age": np.arange(45) % 9 + 50, "smoker": np.arange(45) % 2}
    assert RelativeIntensities().fit(peaks.round().assign(**covariates)).other_columns_ == list(
        covariates
    )
    percent = 100 * peaks.div(peaks.sum(axis=1), axis=0)
    assert RelativeIntensities().fit(percent.assign(alt=np.arange(45) * 1.7)).other_columns_ == [
        "alt"
    ]
