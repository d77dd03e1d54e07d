"""Named data sets: looked for under `$SMALLSAMPLE_DATA`, then downloaded with a checksum."""

import os
from pathlib import Path

import pandas as pd
import pooch
from sklearn import datasets

from common.errors import InputError, require_choice

_UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases"
TABLES = ("wine", "seeds", "cervical", "breast_cancer")


def local_copy(relative: str) -> Path | None:
    folder = os.environ.get("SMALLSAMPLE_DATA")
    return Path(folder, relative) if folder and Path(folder, relative).exists() else None


def fetch(relative: str, url: str, checksum: str) -> Path:
    try:
        return local_copy(relative) or Path(
            pooch.retrieve(url, checksum, Path(relative).name, pooch.os_cache("smallsample"))
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not download {url} ({type(error).__name__});"
            f" a copy can be put at $SMALLSAMPLE_DATA/{relative}"
        ) from error


def load_table(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Wine and Breast Cancer come with scikit-learn; Seeds and Cervical Cancer are from UCI."""
    require_choice("the data set", name, TABLES)
    if name == "seeds":
        path = fetch(
            "tabular/uci/seeds_dataset.txt",
            f"{_UCI}/00236/seeds_dataset.txt",
            "1f3f83c0d8485ae9148061389d19628607e3f5660e3d6f40ec9102fb398bb12f",
        )
        names = "area perimeter compactness length width asymmetry groove variety"
        frame = pd.read_csv(path, sep=r"\s+", names=names.split())
    elif name == "cervical":
        frame = pd.read_csv(
            fetch(
                "tabular/uci/sobar-72.csv",
                f"{_UCI}/00537/sobar-72.csv",
                "4534cf0556cf72f5c31579f345758a9248c65fa4658930e3689be2076eb8f1d7",
            )
        )
    else:
        bunch = getattr(datasets, f"load_{name}")(as_frame=True)
        frame = bunch.data.assign(label=bunch.target_names[bunch.target])
    return frame.iloc[:, :-1], frame.iloc[:, -1]
