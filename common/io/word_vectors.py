"""Word vectors from GloVe or word2vec files, or from gensim's collection."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from joblib import Parallel, delayed
from xopen import xopen

from common.errors import InputError, errors_prefixed_with
from common.files import PathLike

_LINES_AT_ONCE = 1000
_GENSIM_NAME = re.compile(r"(glove|word2vec|fasttext|conceptnet)(-[a-z0-9]+)+")
_NUMBER = re.compile(rb"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)")
_NOT_DATA = re.compile(r"/$|(^|/)(\.|__MACOSX)")


def load_vectors(source: PathLike | Any) -> Any:
    """gensim's `KeyedVectors`.

    `source` is GloVe text, or word2vec text or binary, compressed or not, or a gensim-data name
    such as `glove-wiki-gigaword-100`, which is downloaded once. Text may be in a zip, and one of
    several files there is named as `glove.6B.zip/glove.6B.100d.txt`.
    """
    from gensim import downloader
    from gensim.models import KeyedVectors

    if isinstance(source, KeyedVectors):
        return source
    path = Path(source)
    with errors_prefixed_with(path):
        if not path.exists() and _GENSIM_NAME.fullmatch(str(source)):
            downloader.logger.disabled = True  # It would log the failure's traceback.
            try:
                return downloader.load(str(source))
            except Exception as error:  # For a wrong checksum it raises nothing more exact.
                raise InputError(f"could not be downloaded from gensim-data ({error})") from error
        try:
            with _open(path) as file:
                first, second = file.readline(), file.readline()
                header = len(first.split()) == 2 and b"".join(first.split()).isdigit()
                width = int(first.split()[1]) if header else _numbers_at_end(first)
                if header and _numbers_at_end(second) < width:
                    if isinstance(file, zipfile.ZipExtFile):
                        raise InputError("holds binary vectors; unzip them first")
                    name = str(path.resolve())
                    return KeyedVectors.load_word2vec_format(
                        name, binary=True, unicode_errors="replace"
                    )
                lines = enumerate(chain([first, second][header:], file), 1 + header)
                words, numbers = _read_text(lines, width)
        except (InputError, FileNotFoundError, PermissionError):
            raise
        except (ValueError, EOFError, OSError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"is not a whole GloVe or word2vec file ({error})") from error
    # A word listed twice keeps its first vector.
    first_row = {word: row for row, word in reversed(list(enumerate(words)))}
    rows = sorted(first_row.values())
    vectors = KeyedVectors(numbers.shape[1])
    vectors.add_vectors([words[row] for row in rows], numbers[rows])
    return vectors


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
    """gensim's own text reader is several times slower, and cannot name a bad line."""
    filled = (line for line in lines if line[1] and not line[1].isspace())
    batches = iter(lambda: list(islice(filled, _LINES_AT_ONCE)), [])
    parts = Parallel(-1, require="sharedmem")(delayed(_read_batch)(own, width) for own in batches)
    if not parts:
        raise InputError("line 1 is not a word and its vector")
    words = [word for part in parts for word in part[0]]
    numbers = np.concatenate([part[1] for part in parts])
    for row in np.flatnonzero(~np.isfinite(numbers).all(axis=1))[:1]:
        raise InputError(f"the vector of {words[row]!r} is not finite")
    return words, numbers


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
