"""Word vectors from GloVe or word2vec files."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from joblib import Parallel, delayed
from xopen import xopen

from common.errors import InputError, errors_prefixed_with
from common.files import PathLike
from common.io.named_vectors import MD5_OF_VECTORS, fetch_vectors

_LINES_AT_ONCE = 1000
_NUMBER = re.compile(rb"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)")
_NOT_DATA = re.compile(r"/$|(^|/)(\.|__MACOSX)")


class WordVectors:
    """A row of `vectors` for each word. Its names are those of gensim's `KeyedVectors`."""

    def __init__(self, words: Sequence[str], vectors: np.ndarray) -> None:
        # A word listed twice keeps its first vector.
        rows = sorted({word: row for row, word in reversed(list(enumerate(words)))}.values())
        self.index_to_key = [words[row] for row in rows]
        self.key_to_index = {word: row for row, word in enumerate(self.index_to_key)}
        self.vectors = vectors if len(rows) == len(words) else vectors[rows]
        self.vector_size: int = vectors.shape[1]

    def __contains__(self, word: str) -> bool:
        return word in self.key_to_index

    def get_vector(self, word: str) -> np.ndarray:
        return self.vectors[self.key_to_index[word]]


def load_vectors(source: PathLike | WordVectors) -> WordVectors:
    """Vectors that are already loaded, gensim's included, are returned as they are.

    A file is GloVe text, or word2vec text or binary, compressed or not. One of several files in a
    zip is named as `glove.6B.zip/glove.6B.100d.txt`. A gensim-data name such as
    `glove-wiki-gigaword-100` is downloaded once.
    """
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "key_to_index"):
            raise InputError(f"vectors must be a file, a name or KeyedVectors, not {source!r:.60}")
        return source
    path = Path(source)
    if not path.exists() and str(source) in MD5_OF_VECTORS:
        path = fetch_vectors(str(source))
    with errors_prefixed_with(path):
        try:
            words, numbers = _read(path)
        except InputError, FileNotFoundError, PermissionError:
            raise
        except (ValueError, EOFError, OSError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"is not a whole GloVe or word2vec file ({error})") from error
        for row in np.flatnonzero(~np.isfinite(numbers).all(axis=1))[:1]:
            raise InputError(f"the vector of {words[row]!r} is not finite")
    return WordVectors(words, numbers)


def _read(path: Path) -> tuple[list[str], np.ndarray]:
    with _open(path) as file:
        first, second = file.readline(), file.readline()
        header = len(first.split()) == 2 and b"".join(first.split()).isdigit()
        width = int(first.split()[1]) if header else _numbers_at_end(first)
        if not header or _numbers_at_end(second) >= width:
            return _read_text(enumerate(chain([first, second][header:], file), 1 + header), width)
    with _open(path) as file:  # Again, since its second "line" may have ended inside a number.
        return _read_binary(file, int(file.readline().split()[0]), width)


def _read_binary(file: IO[bytes], count: int, width: int) -> tuple[list[str], np.ndarray]:
    """word2vec's layout: a word, a space, its 32-bit numbers, and from some writers a newline."""
    words: list[str] = []
    numbers = bytearray()
    for _ in range(count):
        word = b"".join(takewhile(b" ".__ne__, iter(lambda: file.read(1), b"")))
        if len(vector := file.read(4 * width)) < 4 * width:
            raise EOFError(f"it ends after {len(words):,} of its {count:,} words")
        words.append(word.lstrip(b"\n").decode(errors="replace"))
        numbers += vector
    return words, np.frombuffer(numbers, "<f4").reshape(count, width)


def _open(path: Path) -> IO[bytes]:
    zips = [part for part in (path, *path.parents) if part.suffix.lower() == ".zip"]
    if not zips or zips[0].is_dir():
        return xopen(path, "rb", threads=0)
    with zipfile.ZipFile(zips[0]) as archive:
        names = [name for name in archive.namelist() if not _NOT_DATA.search(name)]
        chosen = [name for name in names if path in (zips[0], zips[0] / name)]
        if len(chosen) != 1:
            raise InputError(
                f"the zip holds {', '.join(names) or 'nothing'}; name one as {zips[0].name}/NAME"
            )
        return archive.open(chosen[0])


def _numbers_at_end(line: bytes) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, line.split()[:0:-1])))


def _read_text(lines: Iterable[tuple[int, bytes]], width: int) -> tuple[list[str], np.ndarray]:
    filled = (line for line in lines if line[1] and not line[1].isspace())
    batches = iter(lambda: list(islice(filled, _LINES_AT_ONCE)), [])
    parts = Parallel(-1, require="sharedmem")(delayed(_read_batch)(own, width) for own in batches)
    if not parts:
        raise InputError("line 1 is not a word and its vector")
    words = [word for part in parts for word in part[0]]
    return words, np.concatenate([part[1] for part in parts])


def _read_batch(lines: list[tuple[int, bytes]], width: int) -> tuple[list[str], np.ndarray]:
    words, written = zip(*(_word_and_numbers(line, width) for _, line in lines), strict=True)
    if (numbers := _parsed(written, width)) is None:
        bad = next(at for at, own in enumerate(written) if _parsed([own], width) is None)
        raise InputError(f"line {lines[bad][0]} is not a word and its vector")
    return [word.decode(errors="replace").removeprefix("\ufeff") for word in words], numbers


def _word_and_numbers(line: bytes, width: int) -> tuple[bytes, bytes]:
    word, _, numbers = line.rstrip().partition(b" ")
    if numbers.count(b" ") >= width == _numbers_at_end(line):
        word, *values = line.rsplit(None, width)  # The token has spaces in it.
        numbers = b" ".join(values)
    return word, numbers


def _parsed(lines: Sequence[bytes], width: int) -> np.ndarray | None:
    """None unless each line is `width` numbers."""
    with suppress(ValueError):
        cells = pc.ascii_split_whitespace(pa.array(lines, pa.large_string()))
        if (np.diff(cells.offsets) == width).all():
            return cells.flatten().cast(pa.float32()).to_numpy().reshape(len(lines), width)
    return None
