import random

import numpy as np
import pytest
from imblearn import FunctionSampler
from scipy import sparse

from common import GaussianAugmenter, InputError, TrainingError, load
from common.io.word_vectors import WordVectors
from common.training.one_large.optimizers import Optimizer
from rmdl_aug import RMDLClassifier
from rmdl_aug.ensemble import member_training


@pytest.fixture(scope="module")
def on_digits(digits):
    return RMDLClassifier(epochs=8, random_state=0).fit(digits[0][:800], digits[1][:800])


def test_images(on_digits, digits, tmp_path):
    X, y = digits[0][800:], digits[1][800:]
    alone = (on_digits.member_predictions(X) == y).mean(axis=1)
    assert on_digits.score(X, y) > max(0.92, alone.max() - 0.01)
    assert on_digits.validation_scores_.min() > 0.7
    on_digits.save(tmp_path / "m")
    loaded = load(tmp_path / "m")
    np.testing.assert_array_equal(loaded.predict_proba(X), on_digits.predict_proba(X))
    assert loaded.summary().equals(on_digits.summary())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X[:, :6], "shape"),
        (lambda X: X / 16, "scale them"),
        (lambda X: X * np.nan, "sample 0"),
    ],
)
def test_other_images_are_refused(on_digits, digits, change, message):
    with pytest.raises(InputError, match=message):
        on_digits.predict(change(digits[0][:5]))


def test_texts_with_vectors(reviews, tmp_path):
    vectors = WordVectors(["good", "bad", "superb"], np.eye(3, dtype=np.float32)[[0, 1, 0]])
    texts, labels = reviews
    model = RMDLClassifier(vectors=vectors, random_state=0).fit(["", *texts[1:90]], labels[:90])
    assert (model.member_predictions(texts[90:]) == labels[90:]).mean(axis=1).min() > 0.85
    assert "superb" in model.featurizers_["token_ids"].words_
    assert sparse.issparse(model.featurizers_["tfidf"].batches(texts).values)
    model.save(tmp_path / "m")
    odd = ["", "totally unknown", "Good, SCHÖN!"]
    np.testing.assert_array_equal(load(tmp_path / "m").predict_proba(odd), model.predict_proba(odd))
    assert model.predict(odd)[2] == "pos"
    with pytest.raises(InputError, match="sample 1 is nan"):
        model.predict(["fine", np.nan])


def test_the_paper_preset_takes_a_majority(reviews):
    model = RMDLClassifier(preset="paper", drop_failed=False, epochs=10, random_state=0).fit(
        *reviews
    )
    votes = (model.member_predictions(reviews[0]) == "pos").sum(axis=0)
    np.testing.assert_array_equal(model.predict(reviews[0]) == "pos", votes >= 2)
    assert model.score(*reviews) > 0.9


def test_clips():
    rng = np.random.default_rng(0)
    rising = np.arange(60) % 2
    clips = (
        rng.normal(size=(60, 4, 3, 3, 1))
        + np.outer(2 * rising - 1, [-2, -1, 1, 2])[..., None, None, None]
    )
    model = RMDLClassifier(n_members=2, epochs=40, random_state=0).fit(clips[:40], rising[:40])
    assert "conv3d" in model.members_[1].to_keras().layers[1].name
    assert model.score(clips[40:], rising[40:]) > 0.9


@pytest.mark.parametrize("epochs", [1, 3])
def test_epochs_caps_all_passes_over_a_few_rows(wine, epochs):
    (member,) = RMDLClassifier(n_members=1, epochs=epochs).fit(*wine).members_
    # The 16 training rows are one batch.
    assert member.history[-1]["epoch"] <= member.updates == epochs


def test_tables_get_dnns_and_seeds_repeat(awkward):
    before = random.getstate()
    first, second = (
        RMDLClassifier(n_members=2, epochs=30, random_state=0).fit(*awkward) for _ in "ab"
    )
    assert random.getstate() == before
    assert [member.spec.family for member in first.members_] == ["dnn", "dnn"]
    np.testing.assert_array_equal(
        first.predict_proba(awkward[0].iloc[:, ::-1]), second.predict_proba(awkward[0])
    )


def test_the_augmenter_never_sees_validation_samples(wine, monkeypatch):
    seen, data_seen, run = [], [], member_training.MemberTraining.run

    def spy(X, y):
        seen.append(X.index)
        return GaussianAugmenter(n_samples=30).fit_resample(X, y)

    monkeypatch.setattr(
        member_training.MemberTraining,
        "run",
        lambda self, name: data_seen.append(self.data) or run(self, name),
    )
    model = RMDLClassifier(n_members=1, epochs=2, choose_amount=False).fit(
        *wine, augmenter=FunctionSampler(func=spy, validate=False)
    )
    (data,) = data_seen
    assert len(seen[0]) == 16 and len(data.mix.synthetic) == 30
    unseen = model.featurizers_["columns"].batches(wine[0].drop(index=seen[0])).values
    np.testing.assert_array_equal(data.inputs.take(data.validation), unseen)


def test_rows_marked_synthetic_are_refused(wine):
    with pytest.raises(InputError, match="would leak into validation"):
        RMDLClassifier().fit(wine[0].assign(synthetic=[0] * 15 + [1] * 5), wine[1])


def test_a_failing_member_is_reported_once(wine, monkeypatch):
    started, set_rate = [], Optimizer.set_rate

    def first_diverges(self, rate):
        started.extend([self] * (self not in started))
        set_rate(self, np.nan if self is started[0] else rate)

    monkeypatch.setattr(Optimizer, "set_rate", first_diverges)
    with pytest.warns(UserWarning, match="Member 1 of 2 failed") as caught:
        model = RMDLClassifier(n_members=2, random_state=0).fit(*wine)
    assert (len(caught), len(started), len(model.members_)) == (1, 2, 1)
    started.clear()
    with (
        pytest.raises(TrainingError, match="no member could be trained"),
        pytest.warns(UserWarning),
    ):
        RMDLClassifier(n_members=1).fit(*wine)


def test_an_interrupted_fit_resumes_after_its_last_finished_member(wine, tmp_path):
    def interrupt(task, done, total):
        if task.startswith("Member 2"):
            raise KeyboardInterrupt

    options, tasks = {"n_members": 2, "epochs": 5, "random_state": 0}, set()
    model = RMDLClassifier(checkpoint_dir=tmp_path, **options)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*wine, progress=interrupt)
    model.fit(*wine, progress=lambda task, *_: tasks.add(task))
    assert tasks == {"Member 2 of 2 (DNN)"}
    whole = RMDLClassifier(**options).fit(*wine)
    np.testing.assert_array_equal(model.predict_proba(wine[0]), whole.predict_proba(wine[0]))
