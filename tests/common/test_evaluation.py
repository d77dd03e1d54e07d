from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from common import GaussianAugmenter, SMOTEAugmenter
from common.data.dataset import Dataset
from common.estimators.quick_forest import QuickForest
from common.evaluation.cross_validate import cross_validate
from common.evaluation.splits import draw_split, untestable_classes
from common.evaluation.statistics.significance import mean_interval
from common.features.column_encoder import ColumnEncoder


def test_stratified_draws_have_the_size_and_every_class():
    y = np.repeat([0, 1, 2, 3], [60, 30, 2, 1])
    dataset = Dataset.from_arrays(np.random.default_rng(0).normal(size=(93, 2)), y)
    train, test = draw_split(dataset, 12, seed=0)
    assert np.bincount(y[train]).tolist() == [7, 3, 1, 1]
    assert np.bincount(y[test]).tolist() == [53, 27, 1]
    assert untestable_classes(dataset) == [3]


def test_identical_rows_and_groups_stay_together():
    X = np.random.default_rng(0).normal(size=(40, 2))
    X[2] = X[0]
    groups = np.arange(40) // 2
    dataset = Dataset.from_arrays(X, groups % 2, groups=groups)
    for seed in range(20):
        train, test = draw_split(dataset, 20, seed)
        assert not set(groups[train]) & set(groups[test])
        assert (0 in train) == (2 in train)


def test_our_own_output_fed_back_scores_chance_on_noise():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 30))).add_prefix("x")
    more, y = SMOTEAugmenter(n_samples=400, random_state=0).fit_resample(X, np.arange(40) % 2)
    dataset = Dataset.from_arrays(more.assign(synthetic=(more.index >= 40).astype(int)), y)
    assert dataset.X.shape == (40, 30)
    splits = [draw_split(dataset, 28, seed) for seed in range(10)]
    held_out = cross_validate(dataset, splits, {"s": SMOTEAugmenter()}, {"svm": SVC()})
    assert held_out.accuracies()["accuracy"].mean() < 65


def test_test_rows_do_not_reach_the_augmenter(wine):
    dataset = Dataset.from_arrays(*wine)
    train, test = draw_split(dataset, 12, 0)
    changed = dataset.X.copy()
    changed.iloc[test] *= 50
    first, second = (
        cross_validate(one, [(train, test)], {"g": GaussianAugmenter()}, {"svm": SVC()})
        .folds[0]
        .training_sets["g"]
        for one in (dataset, replace(dataset, X=changed))
    )
    np.testing.assert_array_equal(first.features, second.features)


def test_a_sample_may_be_tested_in_any_number_of_splits():
    dataset = Dataset.from_arrays([[0.1], [0.2], [5.1], [5.2], [0.3], [5.3]], list("aabbbb"))
    splits = [([0, 2], [1, 4]), ([1, 3], [4]), ([0, 4], [3, 1])]
    splits = [tuple(map(np.array, split)) for split in splits]
    held_out = cross_validate(dataset, splits, {}, {"near": KNeighborsClassifier(1)})
    assert held_out.tested.tolist() == [1, 3, 4]
    np.testing.assert_allclose(held_out.accuracies()["accuracy"][:2], [50, 0])
    assert held_out.scores[0, 1:].tolist() == [1, 0]


def test_folds_reuse_the_decisions_and_guess_nothing_anew(wine):
    # In the first ten rows alone, `visits` would pass for a row counter.
    dataset = Dataset.from_arrays(wine[0].assign(visits=[*range(1, 11)] * 2), wine[1])
    assert ColumnEncoder().fit(dataset.X[:10]).id_columns_ == ["visits"]
    held_out = cross_validate(dataset, [(np.arange(10), np.arange(10, 20))], {}, {"svm": SVC()})
    assert "visits" in held_out.folds[0].featurizer.get_feature_names_out()


def test_each_guess_is_recorded_and_can_be_overridden(wine):
    table = wine[0].assign(number=range(1, 21))
    (decision,) = Dataset.from_arrays(table, wine[1], task="classification").decisions
    assert "'number'" in decision.what and decision.how_to_override == "--keep number"
    overridden = Dataset.from_arrays(
        table, wine[1], task="classification", keep=["number"], drop=["ash"]
    )
    assert "number" in overridden.X and "ash" not in overridden.X and not overridden.decisions


def test_overlapping_splits_widen_the_interval():
    # Deviation 2, t(2) = 4.3027; the variance factor goes from 1/3 to 1/3 + 2/3.
    assert mean_interval([8, 10, 12])[2] == pytest.approx(10 + 4.3027 * 2 / 3**0.5, abs=1e-3)
    assert mean_interval([8, 10, 12], 2 / 3)[2] == pytest.approx(10 + 4.3027 * 2, abs=1e-3)


def test_repeated_subjects_link_rows_and_visits_do_not():
    X = pd.DataFrame(
        {"patient": np.arange(32) // 4, "visit_id": np.arange(32) % 4, "x": np.arange(32) / 7}
    )
    dataset = Dataset.from_arrays(X, X["patient"] % 2)
    assert list(dataset.X) == ["x"] and dataset.groups.tolist() == X["patient"].tolist()


@pytest.mark.parametrize("peer", [RandomForestClassifier, ExtraTreesClassifier])
def test_the_quick_forest_is_scikit_learns(peer, wine):
    X, y = (own.to_numpy() for own in wine)
    quick = QuickForest(20, extra_trees=peer is ExtraTreesClassifier, random_state=3).fit(X, y)
    expected = peer(20, random_state=3).fit(X, y).predict_proba(1.1 * X)
    np.testing.assert_allclose(quick.predict_proba(1.1 * X), expected)
