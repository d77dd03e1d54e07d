from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from common import InputError, read_table
from common.data.dataset import Dataset
from common.evaluation.splits import draw_split
from common.evaluation.statistics.significance import paired_p_value, stars, summarise
from common.io.named_datasets import load_table
from common.training.many_small import programs
from wgan_mtd import WGANMTD, reproduce
from wgan_mtd.presets import PRESETS


@pytest.mark.parametrize("preset", ["paper", None])
def test_every_value_is_inside_its_bounds(wine, preset):
    fitted = WGANMTD(preset=preset, random_state=0).fit(*wine)
    rows, labels = fitted.sample(3000)
    for label, part in rows.groupby(labels):
        bounds = fitted.bounds().loc[label]
        assert (part.min() >= bounds["low"] - 1e-9).all()
        assert (part.max() <= bounds["high"] + 1e-9).all()


def test_rows_come_from_the_generator(wine):
    fitted = WGANMTD(random_state=0).fit(*wine)
    for weight in fitted.gans_[0].generator_weights:
        weight *= 0
    rows, labels = fitted.sample(30)
    np.testing.assert_allclose(
        rows["alcohol"][labels == 0], fitted.bounds().loc[(0, "alcohol"), "centre"], rtol=1e-6
    )


def test_training_stops_by_itself_and_one_step_is_called_out(wine):
    fitted = WGANMTD(random_state=0).fit(*wine)
    assert all(
        gan.history[-1]["step"] < PRESETS["default"].schedule.iterations for gan in fitted.gans_
    )
    assert fitted.quality_warnings() == []
    assert len(WGANMTD(iterations=1, random_state=0).fit(*wine).quality_warnings()) == 3


def test_a_class_of_one_row_borrows_spread(wine):
    rows, labels = WGANMTD(random_state=0).fit(wine[0], [9, *wine[1][1:]]).sample(400)
    assert rows["alcohol"][np.array(labels) == 9].std() > 0.1


def test_fitting_together_equals_fitting_alone(wine):
    together = [WGANMTD(random_state=seed) for seed in (0, 1)]
    WGANMTD.fit_many(together, [wine, (wine[0][:15], wine[1][:15])])
    assert together[0].sample()[0].equals(WGANMTD(random_state=0).fit(*wine).sample()[0])


def assert_compiles_once(dataset):
    programs.recent.clear()
    compiled = set()
    for seed in range(4):
        train, _ = draw_split(dataset, 20, seed)
        WGANMTD(random_state=seed, iterations=5 + seed).fit(dataset.X.iloc[train], dataset.y[train])
        compiled |= set(programs.recent.values())
    assert len(compiled) == 1


def test_new_seeds_and_splits_do_not_compile_again():
    assert_compiles_once(Dataset.from_arrays(*load_table("wine")))


def test_nor_do_splits_that_see_different_categories(data_folder):
    assert_compiles_once(
        Dataset.from_arrays(
            *read_table(data_folder / "tabular/dev/german_credit.csv").split("label")
        )
    )


def test_an_unknown_preset(wine):
    with pytest.raises(InputError, match="preset must be one of 'paper', 'default'"):
        WGANMTD(preset="best").fit(*wine)


def test_the_p_values_of_table_2():
    table = pd.read_csv(Path(__file__).with_name("table_2.csv"))
    p_values = [
        paired_p_value(table[f"{name}_before"], table[f"{name}_after"])
        for name in reproduce.PAPER_CLASSIFIERS
    ]
    assert p_values == pytest.approx([2.4e-6, 0.0015, 0.0015, 0.00026], rel=0.04)
    assert [stars(p) for p in p_values] == ["***", "**", "**", "***"]


def test_virtual_rows_help_on_ten_wines():
    datasets = {"wine": Dataset.from_arrays(*load_table("wine"))}
    scores = reproduce.run_protocol(datasets, {"gan": WGANMTD()}, sizes=[10], repeats=8, seed=5)
    assert summarise(scores)["gain"].mean() > 3


def test_the_papers_other_tables(data_folder):
    assert load_table("seeds")[0].shape == (210, 7)
    assert load_table("cervical")[1].value_counts().tolist() == [51, 21]
