import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def glycans():
    """Raw intensities of 12 peaks in three stages: loading varies, and some peaks are missing."""
    rng = np.random.default_rng(0)
    stage = np.arange(45) % 3
    logs = rng.normal(8, 1, 12) + rng.normal(0, 0.7, (3, 12))[stage] + rng.normal(0, 0.25, (45, 12))
    table = pd.DataFrame(np.exp(logs + rng.normal(0, 1, (45, 1)))).add_prefix("H5N")
    table.iloc[::7, 3] = np.nan
    table["rare"] = np.where(np.arange(45) < 5, 10.5, np.nan)
    table.insert(0, "sample", [f"{number:03}" for number in range(45)])
    return table, pd.Series(np.array(["I", "II", "healthy"])[stage], name="stage")
