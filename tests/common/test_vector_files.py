import gzip
import io
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest

from common import InputError
from common.io.word_vectors import load_vectors

WORDS = ["good", "at\u00a0home"]
# The first number's bytes hold a space and a newline.
ROWS = np.float32([[np.frombuffer(b" \n\x00?", "<f4")[0], -1], [2, 3]])
TEXT = "".join(f"{word} {a} {b}\n" for word, (a, b) in zip(WORDS, ROWS.tolist(), strict=True))


def binary(ending=b"", rows=ROWS):
    entries = zip(WORDS, rows.astype("<f4"), strict=True)
    return b"2 2\n" + b"".join(
        f"{word} ".encode() + row.tobytes() + ending for word, row in entries
    )


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("vectors", content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".zip", zipped)]
)
@pytest.mark.parametrize(
    "content",
    [TEXT.encode(), f"2 2\n{TEXT}".encode(), binary(), binary(b"\n")],
    ids=["glove", "word2vec", "binary", "binary with newlines"],
)
def test_every_form_gives_the_same_vectors(tmp_path, content, suffix, pack):
    (path := tmp_path / f"vectors{suffix}").write_bytes(pack(content))
    vectors = load_vectors(path)
    assert (vectors.index_to_key, vectors.vectors.tolist()) == (WORDS, ROWS.tolist())
    assert vectors.get_vector("at\u00a0home").tolist() == [2, 3] and "bad" not in vectors


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (binary()[:-1], "ends after 1 of its 2 words"),
        (binary()[:-12], "ends after 1 of its 2 words"),
        (binary(rows=ROWS * np.inf), "the vector of 'good' is not finite"),
    ],
)
def test_a_damaged_binary_file_is_refused(tmp_path, content, message):
    (path := tmp_path / "vectors.bin").write_bytes(content)
    with pytest.raises(InputError, match=f"vectors.bin: .*{message}"):
        load_vectors(path)


def test_a_word_listed_twice_keeps_its_first_vector(tmp_path):
    (path := tmp_path / "vectors.txt").write_text("a 1 2\na 3 4\nb 5 6\n")
    vectors = load_vectors(path)
    assert (vectors.key_to_index, vectors.vectors.tolist()) == ({"a": 0, "b": 1}, [[1, 2], [5, 6]])


@pytest.mark.parametrize(
    ("variable", "folder"),
    [("GENSIM_DATA_DIR", "glove-twitter-25"), ("SMALLSAMPLE_DATA", "vectors")],
)
def test_named_vectors_on_disk_are_not_downloaded(tmp_path, monkeypatch, variable, folder):
    monkeypatch.delattr("pooch.retrieve")
    monkeypatch.setenv("GENSIM_DATA_DIR", str(tmp_path / "empty"))
    monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "glove-twitter-25.gz").write_bytes(gzip.compress(binary()))
    assert load_vectors("glove-twitter-25").index_to_key == WORDS


def test_only_loaded_vectors_pass_as_they_are():
    keyed = SimpleNamespace(key_to_index={"good": 0})
    assert load_vectors(keyed) is keyed
    with pytest.raises(InputError, match="must be a file, a name or KeyedVectors"):
        load_vectors({"good": [1, 2]})
