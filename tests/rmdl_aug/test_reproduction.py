import pandas as pd

from rmdl_aug.presets import RECIPES
from rmdl_aug.reproduce import SIZES, paper_tables


def test_each_data_set_goes_to_its_table_beside_the_published_figure():
    runs = pd.DataFrame(
        {
            "dataset": name,
            "model": "9 members",
            "augmented": True,
            "preset": preset,
            "accuracy": own,
        }
        for name in ("imdb", "reuters", "mnist")
        for preset, own in (("paper_preset", 70.0), ("paper_preset", 80.0), ("default", 90.0))
    )
    tables = paper_tables(runs)
    assert [tables[number]["paper_preset"].item() for number in (1, 2, 3)] == [25, 75, 75]
    assert [tables[number]["default"].item() for number in (1, 2, 3)] == [10, 90, 90]
    assert [tables[number]["published"].item() for number in (2, 3)] == [93.56, 94.21]
    assert tables[3]["paper_preset_seeds"].item() == 2
    assert list(paper_tables(runs[:1])) == [3]


def test_the_papers_size_has_the_published_steps_and_no_shortening():
    size = SIZES["paper"]
    recipes = [size.applied_to(RECIPES["paper"], name) for name in ("mnist", "cifar10")]
    assert [recipe.dcgan.iterations for recipe in recipes] == [140_000, 200_000]
    assert size.notes() == [] and "Training images: 500, not 5,000." in SIZES["laptop"].notes()
