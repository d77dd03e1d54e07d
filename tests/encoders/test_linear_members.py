import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from typer.testing import CliRunner

from common import InputError, load
from common.estimators.linear_head import tuned_head
from common.estimators.self_training import self_train
from common.io.new_samples import read_new
from common.io.sources import read_labelled
from rmdl_aug import RMDLClassifier
from rmdl_aug.cli import app
from rmdl_aug.ensemble import linear_members


def texts(count, seed):
    """Each class has its own letters, which even a random encoder tells apart."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 2
    X = [" ".join(rng.choice(list(("abcdx", "klmnx")[code]), 9)) for code in y]
    return X, np.array(["first", "second"])[y]


def test_linear_members_alone_vote_save_and_are_tested_on_every_sample(text_encoder, tmp_path):
    (X, y), (new, truth) = texts(40, 0), texts(20, 1)
    model = RMDLClassifier(encoder=text_encoder, random_state=0).fit(X, y)
    assert [member.spec[:6] for member in model.members_] == ["Linear"] * 2
    assert "No network" in model.decisions_[-1].what
    assert model.score(new, truth) == 1
    assert model.summary()["vote"].sum() == pytest.approx(1)
    np.testing.assert_array_equal(model.held_out_[0], np.arange(40))
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(
        load(tmp_path / "model").predict_proba(new), model.predict_proba(new)
    )
    with zipfile.ZipFile(tmp_path / "model") as archive:
        assert X[0].encode() not in archive.read("smallsample.json")


def test_held_out_predictions_of_arbitrary_labels_are_at_chance(text_encoder, monkeypatch):
    monkeypatch.setattr(linear_members.LinearFit, "leaves_room_for_networks", lambda _: (False, ""))
    rng = np.random.default_rng(0)
    sources = ["".join(rng.choice(list("abcdefghij  "), 40)) for _ in range(60)]
    X, groups = [f"{text} {end}" for text in sources for end in "xy"], np.arange(120) // 2
    y = groups % 2
    model = RMDLClassifier(encoder=text_encoder, random_state=0).fit(X, y, groups=groups)
    positions, probabilities = model.held_out_
    assert np.mean(probabilities.argmax(axis=1) == y[positions]) < 0.68


def test_networks_vote_beside_the_encoder_on_reduced_photos(image_encoder):
    y = np.arange(30) % 2
    X = (np.random.default_rng(0).integers(100, size=(30, 96, 48, 3)).T + 120 * y).T.astype("uint8")
    model = RMDLClassifier(encoder=image_encoder, n_members=1, epochs=2, random_state=0).fit(X, y)
    assert model.featurizers_["pixels"].input_spec_.shape == (64, 32, 3)
    assert model.member_predictions(X).shape == (5, 30)
    assert model.score(X, y) == 1
    with pytest.raises(InputError, match="takes samples of shape"):
        model.predict(X[:, :64, :32])


def test_train_takes_an_encoder_and_ranks_a_pile(text_encoder, tmp_path):
    (X, y), (pile, truth) = texts(40, 0), texts(10, 1)
    pd.DataFrame({"text": X, "label": y}).to_csv(tmp_path / "texts.csv", index=False)
    pd.DataFrame({"text": [*pile, "a k b l x"]}).to_csv(tmp_path / "pile.csv", index=False)
    options = ["--encoder", text_encoder, "--unlabelled", tmp_path / "pile.csv", "--label", "label"]
    arguments = ["train", tmp_path / "texts.csv", *options, "--out", tmp_path / "run"]
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    ranked = pd.read_csv(tmp_path / "run/unlabelled.csv")
    assert ranked["text"][0] == "a k b l x"
    assert ranked.sort_values("row")["class"].tolist()[:10] == truth.tolist()


def test_several_text_columns_are_joined_for_training_and_predicting(tmp_path):
    path = tmp_path / "mail.csv"
    path.write_text("subject,body,label\nHello,How are you,a\n,No subject,b\nBill,Pay it now,a\n")
    dataset = read_labelled(path, label="label", text=["subject", "body"])
    assert dataset.X == ["Hello\n\nHow are you", "No subject", "Bill\n\nPay it now"]
    assert read_new(path, dataset.spec).X == dataset.X


def test_an_encoder_is_refused_for_a_table(wine, text_encoder):
    with pytest.raises(InputError, match="tables cannot use one"):
        RMDLClassifier(encoder=text_encoder).fit(*wine)


def test_a_head_on_few_wide_rows_is_the_ordinary_ridge():
    rng = np.random.default_rng(0)
    X = sparse.csr_matrix(rng.normal(size=(30, 200)))
    y = X @ rng.normal(size=200)
    head = tuned_head(X, y, list(KFold(3).split(y)), numeric=True).head
    scale = (X.toarray() ** 2).sum(axis=1).mean()
    ordinary = [Ridge(scale * own).fit(X.toarray(), y).coef_ for own in (3, 1, 0.3, 0.1, 0.03)]
    assert min(np.abs(head.weights[:, 0] - own).max() for own in ordinary) < 1e-4


@pytest.mark.parametrize("related", [True, False])
def test_self_training_is_used_only_where_it_helps(related):
    rng = np.random.default_rng(0)
    centres, y = rng.normal(size=(20, 60)) * 0.5, np.arange(100) % 20
    X = centres[y] + rng.normal(size=(100, 60))
    pile = related * centres[np.arange(2000) % 20] + rng.normal(size=(2000, 60)) * (2 - related)

    def nearest_mean(train, positions, codes):
        rows, labels = np.r_[X[train], pile[positions]], np.r_[y[train], codes]
        means = np.array([rows[labels == code].mean(axis=0) for code in range(20)])
        return [softmax(own @ means.T - (means**2).sum(1) / 2, axis=1) for own in (X, pile)]

    result = self_train(nearest_mean, y, pile, list(KFold(5).split(X)))
    assert bool(len(result.positions)) == related
    if related:
        assert np.mean(result.codes == result.positions % 20) > 0.8
