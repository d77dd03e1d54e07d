"""Word vectors from GloVe or word2vec files, through gensim."""

from pathlib import Path
from typing import Any

from xopen import xopen

from common.errors import InputError
from common.files import PathLike


def load_vectors(source: PathLike | Any) -> Any:
    """gensim's `KeyedVectors` from GloVe text, or word2vec text or binary, compressed or not."""
    from gensim.models import KeyedVectors

    if isinstance(source, KeyedVectors):
        return source
    path = Path(source)
    try:
        with xopen(path, "rb", threads=0) as file:
            first, second = file.readline().split(), file.readline()
        header = len(first) == 2 and all(cell.isdigit() for cell in first)
        return KeyedVectors.load_word2vec_format(
            str(path.resolve()),
            binary=header and not _is_text(second, int(first[1])),
            no_header=not header,
            unicode_errors="replace",
        )
    except (ValueError, EOFError, TypeError, IndexError) as error:
        raise InputError(f"{path}: is not a GloVe or word2vec file ({str(error)[:100]})") from error


def _is_text(line: bytes, width: int) -> bool:
    numbers = line.split()[1:]
    return len(numbers) == width and not b"".join(numbers).translate(None, b"0123456789.+-eE")
