import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from tests.encoders import tiny

# Set for commands and notebooks too: only tests/encoders/test_parity.py may reach the hub.
os.environ.setdefault("SMALLSAMPLE_TESTS_OFFLINE", os.environ.get("HF_HUB_OFFLINE", "0"))
os.environ.update(SMALLSAMPLE_ENCODER="none", HF_HUB_OFFLINE="1")
# Test workers already fill the cores, and idle BLAS threads spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")


def pytest_addoption(parser):
    parser.addoption("--gpu", action="store_true", help="Run only the tests that need a GPU.")


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if (item.path.name == "test_gpu.py") == config.option.gpu]


@pytest.fixture(scope="session")
def data_folder():
    if not os.environ.get("SMALLSAMPLE_DATA"):
        pytest.skip("SMALLSAMPLE_DATA is not set")
    return Path(os.environ["SMALLSAMPLE_DATA"])


@pytest.fixture(scope="session")
def text_encoder(tmp_path_factory):
    return tiny.write_text_encoder(tmp_path_factory.mktemp("text_encoder"))


@pytest.fixture(scope="session")
def image_encoder(tmp_path_factory):
    return tiny.write_image_encoder(tmp_path_factory.mktemp("image_encoder"))


@pytest.fixture
def wine():
    """Twenty rows."""
    X, y = load_wine(return_X_y=True, as_frame=True)
    return X.iloc[::9], y.iloc[::9]


@pytest.fixture
def awkward():
    """Classes of 1, 2, 5 and 8 rows, and a column of every troublesome kind."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "id": np.arange(101, 117),
            "sample": [f"S{number}" for number in range(16)],
            "zero": 0,
            "minus": -3.0,
            "five": 5,
            "count": [0, 0, 0, 1, 9, 0, 0, 2] * 2,
            "score": pd.array([1, 15, 7, None, 3, 9, 12, 4] * 2, "Int64"),
            "coded": [2, 7] * 8,
            "flag": [True, False, False, True] * 4,
            "tiny": rng.normal(1e-6, 1e-7, 16),
            "huge": rng.normal(1e9, 1e8, 16),
            "gaps": np.where(np.arange(16) % 5 == 0, np.nan, rng.normal(size=16)),
            "single": rng.normal(size=16).astype(np.float32),
            "colour": ["red", "green", None, "=1+1"] * 4,
            "grade": pd.Categorical(["lo", "hi"] * 8, ["lo", "mid", "hi"], ordered=True),
            "empty": np.nan,
        }
    )
    return X, pd.Series(["a"] + ["b"] * 2 + ["<script>"] * 5 + ["d"] * 8, name="class")
