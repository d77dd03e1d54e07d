"""The data sets that can be asked for by name."""

import io
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

import pandas as pd

from common.data.dataset import Dataset
from common.data.links.linking import NO_GROUPS
from common.errors import InputError, require_choice
from common.io.downloads import fetch, local_copy
from common.io.sources import read_labelled, train_and_test_dataset

_UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases"
TABLES = ("wine", "seeds", "cervical", "breast_cancer")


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
        from sklearn import datasets

        bunch = getattr(datasets, f"load_{name}")(as_frame=True)
        frame = bunch.data.assign(label=bunch.target_names[bunch.target])
    return frame.iloc[:, :-1], frame.iloc[:, -1]


_KERAS = "https://storage.googleapis.com/tensorflow/tf-keras-datasets"
_Record = tuple[str, str, str]
"""A text's part (`train` or `test`), label and words."""


def _digits() -> Dataset:
    from sklearn.datasets import load_digits

    digits = load_digits()
    return Dataset.from_arrays(digits.images, digits.target)


def _mnist() -> Dataset:
    checksum = "731c5ac602752760c8e48fbffcf8c3b850d9dc2a2aedcf2cc48468fc17b673d1"
    return read_labelled(
        fetch("images/mnist.npz", f"{_KERAS}/mnist.npz", checksum), groups=NO_GROUPS
    )


def _cifar10() -> Dataset:
    if subset := local_copy("images/cifar10_5k.npz"):
        return read_labelled(subset, groups=NO_GROUPS)
    from common.backend import keras

    try:
        parts = keras.datasets.cifar10.load_data()  # It checks the checksum.
    except Exception as error:  # Keras raises nothing more exact.
        raise InputError(f"could not download CIFAR-10 ({' '.join(str(error).split())})") from error
    return train_and_test_dataset(parts[0], parts[1], NO_GROUPS)


def _imdb() -> Iterator[_Record]:
    url = "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz"
    archive = fetch("text/aclImdb_v1.tar.gz", url, "md5:7c2ac02c03563afcf9b574c7e56c153a")
    for parts, content in _tar_files(archive):
        if len(parts) == 4 and parts[2] in ("pos", "neg"):
            yield parts[1], parts[2], content.decode()


def _newsgroups() -> Iterator[_Record]:
    archive = fetch(
        "text/20news-bydate.tar.gz",
        "https://ndownloader.figshare.com/files/5975967",
        "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610",
    )
    for parts, content in _tar_files(archive):
        yield parts[0].rpartition("-")[2], parts[1], content.decode("latin-1")


def _reuters() -> Iterator[_Record]:
    path = fetch(
        "text/reuters.zip",
        "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/reuters.zip",
        "9a59a43823f02a6e2777075c989a3dc454e4b6f68e0332ee3c0e8264075b62f5",
    )
    with zipfile.ZipFile(path) as archive:
        for line in archive.read("reuters/cats.txt").decode().splitlines():
            name, _, labels = line.partition(" ")
            part = "test" if name.startswith("test") else "train"
            yield part, labels, archive.read(f"reuters/{name}").decode("latin-1")


def _texts(prepared: str, publisher: Callable[[], Iterator[_Record]]) -> Dataset:
    if path := local_copy(f"text/{prepared}.csv.xz"):
        frame = pd.read_csv(path, dtype=object, keep_default_na=False)
    else:
        frame = pd.DataFrame(sorted(publisher()), columns=["split", "label", "text"])
    # Of Reuters, only the stories with a single topic.
    frame = frame[~frame["label"].str.contains(" ")]
    train, test = (frame[frame["split"] == part] for part in ("train", "test"))
    train, test = ((part["text"].tolist(), part["label"].tolist()) for part in (train, test))
    return train_and_test_dataset(train, test, NO_GROUPS)


def _web_of_science(size: int) -> Dataset:
    if folder := local_copy(f"text/WOS{size}"):
        contents = [(folder / name).read_bytes() for name in ("X.txt", "Y.txt")]
    else:
        url = (
            "https://data.mendeley.com/public-files/datasets/9rw3vkcfy4/files/"
            "c9ea673d-5542-44c0-ab7b-f1311f7d61df/file_downloaded"
        )
        checksum = "b787d484bff88b0dcdb3fa291d06ec9d2f025dc2a67ce1045d0c688cd96ccf8a"
        with zipfile.ZipFile(fetch("text/WebOfScience.zip", url, checksum)) as archive:
            paths = {"/".join(name.split("/")[-2:]): name for name in archive.namelist()}
            contents = [archive.read(paths[f"WOS{size}/{name}"]) for name in ("X.txt", "Y.txt")]
    texts, labels = (
        io.StringIO(content.decode(errors="replace")).readlines() for content in contents
    )
    return Dataset.from_arrays([text.strip() for text in texts], [int(label) for label in labels])


def _tar_files(path: Path) -> Iterator[tuple[tuple[str, ...], bytes]]:
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                yield PurePosixPath(member.name).parts, file.read()


# Published test parts stay whole, copies and all, so that scores compare with published ones.
CORPORA: dict[str, Callable[[], Dataset]] = {
    "digits": _digits,
    "mnist": _mnist,
    "cifar10": _cifar10,
    "imdb": partial(_texts, "imdb", _imdb),
    "20newsgroups": partial(_texts, "20newsgroups_bydate", _newsgroups),
    "reuters": partial(_texts, "reuters_aptemod", _reuters),
    **{f"wos-{size}": partial(_web_of_science, size) for size in (5736, 11967, 46985)},
}


def load_named(name: str) -> Dataset:
    if name.lower() in TABLES:
        return Dataset.from_arrays(*load_table(name.lower()))
    if name.lower() not in CORPORA:
        raise InputError(
            f"{name}: is neither a file, a folder, nor one of {', '.join([*CORPORA, *TABLES])}"
        )
    return CORPORA[name.lower()]()
