import html
import re
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from imblearn import FunctionSampler
from imblearn.over_sampling import SMOTE, SMOTENC
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import load_digits, load_wine
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, get_scorer
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneGroupOut
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from common import GaussianAugmenter, InputError, SMOTEAugmenter, load
from common.io.word_vectors import WordVectors
from common.saving import sklearn_files
from cross_paper import compare
from rmdl_aug import PairAugmenter, RMDLClassifier

QUICK = {"augmenters": ["noise"], "classifiers": ["logistic", "tree"], "repeats": 1}


def test_every_default_method_on_an_awkward_table(awkward, tmp_path):
    X, y = awkward
    result = compare(X, y, folds=2, repeats=1, random_state=0)
    assert not result.failures and len(result.table) == 8 * 8
    assert (result.checks["valid"] == 1).all()
    assert "No sample of 'a' could be tested." in result.summary()
    result.best_estimator_.save(tmp_path / "m")
    np.testing.assert_allclose(
        load(tmp_path / "m").predict_proba(X.iloc[:, ::-1]), result.best_estimator_.predict_proba(X)
    )


def test_the_estimate_holds_on_new_rows():
    X, y = load_wine(return_X_y=True, as_frame=True)
    result = compare(X[::5], y[::5], random_state=0, **QUICK)
    _, low, high = result.estimate
    unseen = X.drop(X[::5].index), y.drop(y[::5].index)
    score = get_scorer("balanced_accuracy")(result.best_estimator_, *unseen)
    assert 0.6 < low < score < high and result.confusion.sum() == 36


def test_the_recorded_seed_repeats_a_run(wine):
    first = compare(*wine, **QUICK)
    again = compare(*wine, random_state=first.settings["seed"], **QUICK)
    pd.testing.assert_frame_equal(first.table, again.table)
    assert first.estimate == again.estimate


def test_nothing_that_is_learned_sees_a_test_row():
    class Spy(GaussianAugmenter):
        seen: ClassVar = []

        def _encode(self, dataset):
            self.seen.append(set(dataset.X.index))
            return super()._encode(dataset)

    class Witness(ClassifierMixin, BaseEstimator):
        fitted: ClassVar = []

        def fit(self, X, y):
            self.fitted.append(X)

        def predict(self, X):
            return np.zeros(len(X), int)

    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    witnesses = {"one": Witness(), "two": Witness()}
    compare(X, [0, 1] * 10, augmenters=[Spy()], classifiers=witnesses, repeats=1)
    assert [len(rows) for rows in Spy.seen] == [16] * 5 + [20]
    assert not set.intersection(*Spy.seen[:5])
    for rows in [*Witness.fitted[:5], *Witness.fitted[6:11]]:
        np.testing.assert_allclose(rows[:16].mean(axis=0), 0, atol=1e-9)
    for one, two in zip(Witness.fitted[6:11], Witness.fitted[24:29], strict=True):
        assert len(one) == 116 and np.array_equal(one, two)


@pytest.mark.parametrize("leak", ["synthetic", "copies", "groups"])
def test_noise_stays_at_chance_whatever_would_leak(leak):
    rng = np.random.default_rng(0)
    X, y, groups = pd.DataFrame(rng.normal(size=(40, 30))), pd.Series([0, 1] * 20), None
    if leak == "synthetic":
        X, y = SMOTEAugmenter(n_samples=400, random_state=0).fit_resample(X, y)
        X["synthetic"] = (np.arange(440) >= 40).astype(int)
    else:
        X, y = pd.concat([X] * 3), pd.concat([y] * 3)
    if leak == "groups":
        X, groups = (X + 0.01 * rng.normal(size=X.shape)).assign(pig=X.index), "pig"
    nearest = [KNeighborsClassifier(1)]
    result = compare(X, y, groups=groups, augmenters=[], classifiers=nearest, random_state=0)
    assert result.estimate[0] < 0.7


def test_a_method_that_cannot_run_is_listed_and_the_others_go_on(wine):
    samplers = [SMOTE(k_neighbors=50), FunctionSampler(), "noise"]
    classifiers = {"wide": KNeighborsClassifier(99), "ours": "lda"}
    result = compare(*wine, augmenters=samplers, classifiers=classifiers, repeats=1)
    assert (
        set(result.failures) == {"SMOTE", "FunctionSampler", "wide"}
        and "n_neighbors" in result.failures["wide"]
    )
    assert result.table["augmenter"].tolist() == ["none", "noise", "repeat"]
    assert "added no samples" in result.failures["FunctionSampler"]


def test_users_text_stays_text_in_the_report(wine, tmp_path):
    nasty = "<script>alert(1)</script>"
    X, y = wine[0].rename(columns={"alcohol": "$a^$"}), wine[1].map({0: nasty, 1: "$", 2: "_c"})
    result = compare(X, y, augmenters={nasty: "noise"}, classifiers=["lda"], repeats=1)
    result.save_report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "<script" not in page and html.escape(nasty) in page
    addresses = re.findall(r"""(?:src|href)=["']?([^"' >]+)|(url\(|@import)""", page)
    assert addresses and all(address.startswith(("data:", "#")) for address, _ in addresses)
    assert "<h1>Expect a balanced accuracy" in page and page.count("data:image/svg") >= 10


def test_texts(tmp_path):
    texts = [f"{'sore' if n % 2 else 'calm'} day {'abc'[n % 3]} <b> {n}" for n in range(30)]
    own = make_pipeline(TfidfVectorizer(), KNeighborsClassifier(1))
    vectors = WordVectors(["day", "week"], np.float32([[1, 0], [1, 0.1]]))
    result = compare(
        texts, ["well", "ill"] * 15, classifiers=["svm_linear", "naive_bayes", own], vectors=vectors
    )
    assert not result.failures and result.best_estimator_.predict(["so sore"]) == ["ill"]
    result.save_report(tmp_path / "r.html")
    assert "&lt;b&gt;" in (page := (tmp_path / "r.html").read_text()) and "<mark>" in page


def test_images_and_an_ensemble(tmp_path):
    digits = load_digits(n_class=3)
    ensemble = RMDLClassifier(n_members=1, epochs=1, choose_amount=False)
    result = compare(
        digits.images[:45],
        digits.target[:45],
        augmenters=[PairAugmenter(iterations=3)],
        classifiers=["svm_rbf", ensemble],
        folds=2,
        random_state=0,
    )
    assert not result.failures and result.best_estimator_.score(digits.images, digits.target) > 0.8
    result.save_report(tmp_path / "r.html")
    assert "From PairAugmenter" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"augmenters": ["smoke"]}, "must be one of 'noise', 'smote'"),
        ({"classifiers": [KNeighborsClassifier]}, "an object with predict"),
        ({"classifiers": []}, "at least one classifier"),
        ({"groups": [1, 2]}, "20 samples but 2 groups"),
        ({"groups": "patient"}, "no column 'patient'"),
        ({"folds": 1}, "folds must be"),
        ({"scoring": "speed"}, "scoring must be one of"),
        ({"cv": 3, "folds": 3}, "not both"),
        ({"cv": [([0, 1, 19], [99])]}, "cv cannot split"),
        ({"augmenters": {"repeat": "noise"}}, "kept for a control"),
    ],
)
def test_bad_options(wine, options, message):
    with pytest.raises(InputError, match=message):
        compare(*wine, **options)


def test_a_tree_that_points_outside_itself_does_not_load(wine):
    tree = DecisionTreeClassifier().fit(*wine)
    tree.tree_.feature[0] = 10**6
    with pytest.raises(ValueError, match="points outside itself"):
        sklearn_files.from_bytes(sklearn_files.io.dumps(tree))


def test_a_row_counter_in_an_array_is_not_a_feature():
    X, y = np.c_[np.arange(30), np.random.default_rng(0).normal(size=(30, 3))], np.arange(30) // 15
    result = compare(X, y, random_state=0, **QUICK)
    assert result.estimate[0] < 0.7 and "Column 0 looks like a serial" in result.decisions[0].what
    assert get_scorer("accuracy")(result.best_estimator_, X, y) > 0.5


def test_subjects_who_share_a_yes_or_no_are_not_copies():
    y = np.arange(30) // 15
    marker = pd.DataFrame({"marker": y ^ np.isin(np.arange(30), [0, 1, 15, 16])})
    assert compare(marker, y, **QUICK).estimate[0] == pytest.approx(26 / 30, abs=0.02)


def test_options_keyed_by_label_reach_that_class(wine):
    eager = LogisticRegression(C=1e-3, class_weight={1: 1000})
    result = compare(wine[0], wine[1] + 1, augmenters=[], classifiers=[eager], repeats=1)
    assert set(result.best_estimator_.predict(wine[0])) == {1}
    assert "Augmentation was not tested." in result.summary()


def test_pipelines_get_the_users_own_columns_and_are_saved(wine, tmp_path):
    X, y = wine[0].assign(site=[1, 2] * 10), wine[1]
    counts = GridSearchCV(make_pipeline(MultinomialNB()), {}, cv=2)
    samplers = [SMOTENC(["site"], k_neighbors=2), SMOTE(k_neighbors=2)]
    result = compare(X, y, augmenters=samplers, classifiers=[counts], repeats=1)
    assert not result.failures
    result.best_estimator_.save(tmp_path / "m")
    assert load(tmp_path / "m").score(X.to_numpy(), y) > 0.7
    with pytest.raises(InputError, match="picks columns by position"):
        compare(X.assign(id=range(20)), y, augmenters=[SMOTENC([13])])


def test_a_few_large_groups_survive_the_cut_to_2000_rows():
    X, y = np.random.default_rng(0).normal(size=(2400, 2)), np.arange(2400) // 1200
    result = compare(X, y, groups=np.arange(2400) // 600, augmenters=[], classifiers=["lda"])
    assert (result.settings["samples_scored"], result.settings["folds"]) == (2000, 4)


def test_a_splitter_is_followed_but_cannot_part_a_group():
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(20, 20)), 3, axis=0) + 0.05 * rng.normal(size=(60, 20))
    y, patients = np.arange(60) // 3 % 2, np.arange(60) // 3
    options = {"groups": patients, "augmenters": [], "classifiers": [KNeighborsClassifier(1)]}
    by_patient = compare(X, y, cv=LeaveOneGroupOut(), **options)
    careless = compare(X, y, cv=KFold(10, shuffle=True, random_state=0), **options)
    assert by_patient.settings["folds"] == 20 and by_patient.estimate[0] < 0.75
    assert careless.estimate[0] < 0.75 and "cv parts copies or groups" in str(careless.decisions)


def test_the_default_model_is_tested_whole_for_the_chosen_score(tmp_path):
    X, y = load_wine(return_X_y=True)
    cv = [(np.arange(0, 178, 3), np.arange(1, 178, 3))]
    result = compare(X[:, :3], y, augmenters=[], scoring="f1_macro", cv=cv, random_state=0)
    again = clone(result.best_estimator_).fit(X[::3, :3], y[::3]).predict(X[1::3, :3])
    assert result.predictions["class"].tolist() == again.tolist()
    assert result.estimate[0] == pytest.approx(f1_score(y[1::3], again, average="macro"), abs=0.02)
    assert result.summary()[0].startswith("Expect a macro F1 of")
    result.best_estimator_.save(tmp_path / "m")
    assert load(tmp_path / "m").estimate_ == result.estimate


def test_the_luckiest_of_many_classifiers_does_not_set_the_estimate():
    class Guesser(ClassifierMixin, BaseEstimator):
        def __init__(self, seed=0):
            self.seed = seed

        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.random.default_rng([self.seed, int(1e6 * abs(X.sum()))]).integers(
                2, size=len(X)
            )

    guessers = {f"g{seed}": Guesser(seed) for seed in range(40)}
    runs = [
        compare(
            rng.normal(size=(40, 2)),
            [0, 1] * 20,
            augmenters=[],
            classifiers=guessers,
            repeats=1,
            random_state=0,
        )
        for rng in map(np.random.default_rng, range(6))
    ]
    assert np.mean([run.table["score"].max() for run in runs]) > 0.63
    assert np.mean([run.estimate[0] for run in runs]) < 0.57


def test_saving_says_when_a_users_own_classifier_holds_samples(tmp_path):
    X, y = np.random.default_rng(0).normal(size=(20, 3)), np.arange(20) % 2
    own = make_pipeline(KNeighborsClassifier(1))
    model = compare(X, y, augmenters=[], classifiers={"mine": own}, repeats=1).best_estimator_
    with pytest.warns(UserWarning, match="holds training samples, inside mine"):
        model.save(tmp_path / "model")


@pytest.mark.parametrize("peaks", [False, True])
def test_a_wide_table_is_screened_inside_each_split(peaks, monkeypatch):
    monkeypatch.setattr("cross_paper.plan._WIDEST_WHOLE_TABLE", 100)
    monkeypatch.setattr("cross_paper.plan._SCREENED_COLUMNS", 10)
    monkeypatch.setattr("cross_paper.catalog.ON_REQUEST", ("rmdl", "dnn", "forest"))
    y = np.arange(40) % 2
    noise = pd.DataFrame(np.random.default_rng(0).lognormal(0, 0.3, (40, 600))).add_prefix("x")

    def compared(X):
        return compare(X, y, peaks=peaks, augmenters=["noise"], folds=3, random_state=0)

    # Screening on all the rows would score about 90% on noise.
    assert compared(noise).table["score"].mean() < 0.65
    result = compared(noise.assign(**{f"x{at}": noise[f"x{at}"] * (1 + 2 * y) for at in (7, 9)}))
    assert result.table["score"].mean() > 0.85
    assert any("10 columns most related" in str(one) for one in result.decisions)
    assert result.best_estimator_.n_features_in_ == 600
