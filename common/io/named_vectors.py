"""The word vectors of the gensim-data collection, downloaded once with a checksum."""

import os
from pathlib import Path

from common.io.downloads import fetch

_RELEASES = "https://github.com/RaRe-Technologies/gensim-data/releases/download"
MD5_OF_VECTORS = {
    "conceptnet-numberbatch-17-06-300": "fd642d457adcd0ea94da0cd21b150847",
    "fasttext-wiki-news-subwords-300": "de2bb3a20c46ce65c9c131e1ad9a77af",
    "glove-twitter-25": "50db0211d7e7a2dcd362c6b774762793",
    "glove-twitter-50": "c168f18641f8c8a00fe30984c4799b2b",
    "glove-twitter-100": "b04f7bed38756d64cf55b58ce7e97b15",
    "glove-twitter-200": "e52e8392d1860b95d5308a525817d8f9",
    "glove-wiki-gigaword-50": "c289bc5d7f2f02c6dc9f2f9b67641813",
    "glove-wiki-gigaword-100": "40ec481866001177b8cd4cb0df92924f",
    "glove-wiki-gigaword-200": "59652db361b7a87ee73834a6c391dfc1",
    "glove-wiki-gigaword-300": "29e9329ac2241937d55b852e8284e89b",
    "word2vec-google-news-300": "a5e5354d40acb95f9ec66d5977d140ef",
    "word2vec-ruscorpora-300": "9bdebdc8ae6d17d20839dd9b5af10bc4",
}


def fetch_vectors(name: str) -> Path:
    """A copy that gensim has downloaded saves a download of up to 1.7 GB."""
    gensims = Path(os.environ.get("GENSIM_DATA_DIR", "~/gensim-data"), name, f"{name}.gz")
    if gensims.expanduser().exists():
        return gensims.expanduser()
    url = f"{_RELEASES}/{name}/{name}.gz"
    return fetch(f"vectors/{name}.gz", url, f"md5:{MD5_OF_VECTORS[name]}", progress_bar=True)
