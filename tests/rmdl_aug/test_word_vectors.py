import gzip
import zipfile
from collections import Counter
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from common import InputError, load
from common.io.word_vectors import WordVectors, load_vectors
from rmdl_aug import RMDLClassifier, WordVectorAugmenter
from rmdl_aug.augmenters.neighbours import CosineSearch, unit_rows


def vectors_at(**degrees):
    angles = np.radians(list(degrees.values()))
    return WordVectors(list(degrees), np.c_[np.cos(angles), np.sin(angles)].astype(np.float32))


def copies_of(text, vectors, copies=200, **options):
    augmenter = WordVectorAugmenter(vectors=vectors, copies=copies, random_state=0, **options)
    return Counter(augmenter.fit([text, ""], ["a", "b"]).sample()[0][::2])


def test_neighbours_are_exact():
    rng = np.random.default_rng(0)
    queries, candidates = (rng.normal(size=(count, 8)).astype(np.float32) for count in (50, 3001))
    expected = np.argsort(-unit_rows(queries) @ unit_rows(candidates).T, axis=1)[:, :11]
    np.testing.assert_array_equal(CosineSearch(candidates).nearest(queries, 11)[0], expected)


def test_replacements_follow_the_cosine_weights():
    counts = copies_of("cat", vectors_at(cat=0, dog=0, rat=60, car=170), 6000, preset="paper")
    assert set(counts) == {"dog", "rat"}
    assert counts["dog"] / 6000 == pytest.approx(1 / 1.5, abs=0.02)


def test_case_spacing_and_punctuation_stay():
    vectors = vectors_at(cat=0, dog=10)
    assert set(copies_of(" Cat,  CAT!\r\n(cat) cat's é", vectors, rate=1)) == {
        " Dog,  DOG!\r\n(dog) cat's é"
    }
    assert set(copies_of("cat cat. cat", vectors, preset="paper")) == {
        "dog cat. dog",
        "cat dog. dog",
    }
    with pytest.warns(UserWarning, match="No word was replaced"):
        assert set(copies_of("Version 0.0.16?", vectors)) == {"Version 0.0.16?"}


def test_negations_numbers_and_opposites():
    vectors = vectors_at(good=0, bad=1, fine=9, three=170, four=171, very=180, **{"not": 175})
    assert set(copies_of("three, not good", vectors, rate=1)) == {"three, not fine"}
    assert any("bad" in text for text in copies_of("not good", vectors, preset="paper"))


def test_words_that_carry_or_lean_to_a_label():
    vectors = vectors_at(tumour=0, cyst=1, lump=2, scan=3)
    texts = ["tumour scan"] * 40 + ["cyst scan"] * 40
    new, _ = (
        WordVectorAugmenter(vectors=vectors, rate=1, copies=1)
        .fit(texts, [0] * 40 + [1] * 40)
        .sample()
    )
    assert set(new[:40]) == {"tumour tumour", "tumour lump"}


@pytest.mark.parametrize(
    ("text", "language"),
    [("Die Datei konnte nicht gesperrt werden", "de"), ("这部电影不好看", "zh")],
)
@pytest.mark.parametrize("vectors", [None, vectors_at(nicht=0, auch=1)])
def test_other_languages_are_declined(text, language, vectors):
    with pytest.raises(InputError, match=f"in '{language}', and replacing words could reverse"):
        copies_of(text, vectors)


def test_without_vectors_words_change_only_their_form():
    texts = ["the card was not charged", "new cards in the news, charging"]
    augmenter = WordVectorAugmenter(rate=1).fit(texts, ["a", "b"])
    assert set(augmenter.sample()[0]) == {
        "the cards was not charging",
        "new card in the news, charged",
    }
    assert "For synonyms give vectors" in augmenter.quality_warnings()[0]


def test_the_contract(reviews, tmp_path):
    texts, labels = pd.Series(reviews[0]), pd.Series(reviews[1], dtype="category")
    vectors = vectors_at(**{f"w{letter}": at for at, letter in enumerate(ascii_lowercase)})
    augmenter = WordVectorAugmenter(vectors=vectors, rate=0.5, random_state=0)
    more, more_labels = augmenter.fit_resample(texts, labels)
    assert more[:120].tolist() == reviews[0] and more_labels.tolist() == reviews[1] * 6
    assert more_labels.dtype == labels.dtype
    assert more.equals(clone(augmenter).fit_resample(texts, labels)[0])
    augmenter.save(tmp_path / "m")
    assert load(tmp_path / "m").sample(7)[0].tolist() == augmenter.sample(7)[0].tolist()


def test_neighbours_that_are_looked_up_late_give_the_same_texts(reviews, monkeypatch, tmp_path):
    vectors = vectors_at(**{f"w{letter}": at**1.2 for at, letter in enumerate(ascii_lowercase)})
    augmenter = WordVectorAugmenter(vectors=vectors, preset="paper", random_state=0)
    early = clone(augmenter).fit(*reviews)
    monkeypatch.setattr("rmdl_aug.augmenters.word_vectors._MOST_PAIRS_AT_FIT", 0)
    late = augmenter.fit(*reviews)
    assert late.sample(3)[0] == early.sample(3)[0] and (late.weights_ != early.weights_).any()
    late.save(tmp_path / "m")
    assert load(tmp_path / "m").sample()[0] == early.sample()[0]


def test_in_front_of_an_ensemble(reviews):
    model = RMDLClassifier(n_members=1, epochs=2, random_state=0)
    assert model.fit(*reviews, augmenter=WordVectorAugmenter()).score(*reviews) > 0.9


def test_a_bad_line_of_a_vector_file_is_named(tmp_path):
    (tmp_path / "v.txt").write_text("a 1 2\nb 3 4\nc 5\nd 6 7\n")
    with pytest.raises(InputError, match="v.txt: line 3 is not a word and its vector"):
        load_vectors(tmp_path / "v.txt")


def test_tokens_with_spaces_in_a_zip(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "glove.zip", "w") as archive:
        archive.writestr("small.txt", ". . . 1 2\nat a@b.com 3 4\n7 5  6\n")
        archive.writestr("__MACOSX/._small.txt", "")
    vectors = load_vectors(path)
    assert vectors.index_to_key == [". . .", "at a@b.com", "7"]
    assert vectors.vectors.tolist() == [[1, 2], [3, 4], [5, 6]]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("long.txt", "a 1 2\nb 3 4 5\n")
    with pytest.raises(InputError, match="holds small.txt, long.txt; name one as glove.zip/NAME"):
        load_vectors(path)
    assert len(load_vectors(path / "small.txt").vectors) == 3
    with pytest.raises(InputError, match="line 2 is not a word and its vector"):
        load_vectors(path / "long.txt")


def test_with_glove(data_folder):
    vectors = load_vectors(data_folder / "vectors/glove.6B.50d.top50k.txt.gz")
    texts = copies_of("this film is not good", vectors, 500, rate=0.5)
    assert all(text.split()[3] == "not" and "bad" not in text.split() for text in texts)
    assert len(texts) > 50


def test_a_long_vector_file_is_read_in_order_and_refused_if_cut_short(tmp_path, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    content = gzip.compress("".join(f"w{at} {at} 1\n" for at in range(30_000)).encode())
    (path := tmp_path / "v.txt.gz").write_bytes(content)
    assert load_vectors(path).vectors[:, 0].tolist() == list(range(30_000))
    path.write_bytes(content[:-500])
    with pytest.raises(InputError, match="is not a whole GloVe"):
        load_vectors(path)
