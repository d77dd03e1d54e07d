"""Failures outside the data, each of which gets one line that names its cause."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from common import InputError
from common.io import named_datasets
from common.io.output.table_writer import write_table
from common.io.word_vectors import load_vectors


@pytest.mark.parametrize("package", ["wgan_mtd", "hcc_wgan_dnn", "rmdl_aug", "cross_paper"])
def test_a_common_py_in_the_users_folder_is_named(tmp_path, package):
    (tmp_path / "common.py").write_text("raise RuntimeError")
    done = subprocess.run(
        [sys.executable, "-m", package, "--help"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        capture_output=True,
        text=True,
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "common.py hides smallsample's own package" in line


def test_failed_downloads(monkeypatch, tmp_path):
    def fail(*_, **__):
        raise OSError("no route")

    monkeypatch.delenv("SMALLSAMPLE_DATA", raising=False)
    monkeypatch.setenv("GENSIM_DATA_DIR", str(tmp_path))
    for name in ("keras.datasets.cifar10.load_data", "pooch.retrieve"):
        monkeypatch.setattr(name, fail)
    for name in ("cifar10", "seeds"):
        with pytest.raises(InputError, match="could not download"):
            named_datasets.load_named(name)
    with pytest.raises(InputError, match="could not download .*/glove-wiki-gigaword-50.gz"):
        load_vectors("glove-wiki-gigaword-50")


def test_a_failed_sheet_names_its_file_and_keeps_the_old_one(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "t.xlsx").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OSError, match="No space left on device: .*t.xlsx"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.xlsx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
