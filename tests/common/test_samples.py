import io
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from common import InputError
from common.data.texts import tokens
from common.io import named_datasets
from common.io.images import read_images
from common.io.sources import read_labelled


def test_images_load_as_they_look(tmp_path):
    picture = np.zeros((6, 4, 3), np.uint8)
    picture[:3] = 255
    upright = Image.fromarray(picture)
    exif = Image.Exif()
    exif[274] = 6
    transparent = np.dstack([np.zeros_like(picture), 255 - picture[..., 0]])
    upright.convert("L").save(tmp_path / "grey.png")
    upright.convert("P").save(tmp_path / "palette.gif")
    upright.rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)
    Image.fromarray(transparent).save(tmp_path / "clear.png")
    Image.fromarray(picture[..., 0].astype(np.uint16) * 257).save(tmp_path / "deep.png")
    images = read_images(sorted(tmp_path.iterdir()))
    np.testing.assert_allclose(images, [picture[..., :1]] * 5, atol=1e-3)
    Image.new("RGB", (400, 600), "red").save(tmp_path / "red.bmp")
    images = read_images(sorted(tmp_path.iterdir()))
    assert images.shape == (6, 6, 4, 3) and images[4, 0, 0].tolist() == [255, 0, 0]


def test_corrupt_and_enormous_images_are_named(tmp_path):
    Image.effect_noise((64, 64), 50).save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:300])
    Image.new("1", (10_000, 10_000)).save(tmp_path / "vast.png")
    for name, message in (("cut.png", "is not a readable image"), ("vast.png", "has more than")):
        with pytest.raises(InputError, match=f"{name}: {message}"):
            read_images([tmp_path / name])


def test_train_and_test_folders_are_parts_and_not_classes(tmp_path):
    for name in ("train/a/1.txt", "train/b/2.txt", "test/a/3.txt", "train/a/.DS_Store"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("café " + name, "cp1252")
    (tmp_path / "train/b/empty.txt").touch()
    samples = read_labelled(tmp_path)
    assert samples.X == ["café test/a/3.txt", "café train/a/1.txt", "café train/b/2.txt", ""]
    assert samples.labels.tolist() == ["a", "a", "b", "b"]
    assert samples.test_mask.tolist() == [True, False, False, False]


def test_a_text_column_keeps_every_text(tmp_path):
    file = tmp_path / "t.csv"
    file.write_text(
        'id,review,y\n1,"So, I said\n""fine"" to it",a\n2,NA,b\n3,,a\n4,it was no good at all,b\n'
    )
    assert read_labelled(file, label="y").X == [
        'So, I said\n"fine" to it',
        "NA",
        "",
        "it was no good at all",
    ]
    file.write_text('review,y\n"unclosed words go on,a\nmore of them here,b\n')
    with pytest.raises(InputError, match="t.csv: row 2 has a quotation mark"):
        read_labelled(file, label="y")


def test_arrays(tmp_path):
    np.savez(tmp_path / "a.npz", X=np.zeros((3, 4, 4)), y=np.eye(2)[[0, 1, 1]])
    assert read_labelled(tmp_path / "a.npz").y.tolist() == [0, 1, 1]
    np.savez(tmp_path / "a.npz", x=np.array([{}, {}]), y=[0, 1])
    with pytest.raises(InputError, match="a.npz: is not a whole .npz file of plain arrays"):
        read_labelled(tmp_path / "a.npz")


def test_words_of_other_scripts():
    assert tokens("Хорошо 好看 हिन्दी e\u0301te\u0301") == ["хорошо", "好", "看", "हिन्दी", "été"]


def test_the_publishers_archives(tmp_path, monkeypatch):
    monkeypatch.setenv("SMALLSAMPLE_DATA", str(tmp_path))
    folder = tmp_path / "text"
    folder.mkdir()
    for name, members in {
        "aclImdb_v1.tar.gz": ["aclImdb/test/pos/1", "aclImdb/train/neg/2", "aclImdb/train/unsup/3"],
        "20news-bydate.tar.gz": ["20news-bydate-test/pos/1", "20news-bydate-train/neg/2"],
    }.items():
        with tarfile.open(folder / name, "w:gz") as archive:
            for member in members:
                info = tarfile.TarInfo(member)
                info.size = 1
                archive.addfile(info, io.BytesIO(member[-1].encode()))
    with zipfile.ZipFile(folder / "reuters.zip", "w") as archive:
        archive.writestr("reuters/cats.txt", "test/1 pos\ntraining/2 neg\ntraining/3 pos neg\n")
        for member in ("test/1", "training/2", "training/3"):
            archive.writestr(f"reuters/{member}", member[-1])
    for name in ("imdb", "20newsgroups", "reuters"):
        samples = named_datasets.CORPORA[name]()
        assert (samples.X, samples.labels.tolist(), samples.test_mask.tolist()) == (
            ["2", "1"],
            ["neg", "pos"],
            [False, True],
        )
    with zipfile.ZipFile(folder / "WebOfScience.zip", "w") as archive:
        archive.writestr("WOS5736/X.txt", "one\x0cabstract\r\nanother\r\n")
        archive.writestr("WOS5736/Y.txt", "10\r\n3\r\n")
    samples = named_datasets.CORPORA["wos-5736"]()
    assert (samples.X, samples.labels.tolist()) == (["one\x0cabstract", "another"], [10, 3])


def test_prepared_copies(data_folder):
    assert named_datasets.CORPORA["mnist"]().test_mask.sum() == 10_000
    assert len(named_datasets.CORPORA["reuters"]().X) == 10_788 - 1629


def test_a_table_keeps_its_measurements_and_loses_its_counter(tmp_path):
    table = pd.DataFrame({"obs": range(1, 21), "a": np.arange(20) / 3, "y": [0, 1] * 10})
    table["notes"] = pd.Series(["the tube was cracked", "sample came in late"])
    table["Split"] = ["Train"] * 12 + ["val"] * 4 + ["Test"] * 4
    table.to_csv(tmp_path / "t.csv", index=False)
    samples = read_labelled(tmp_path / "t.csv", label="y")
    assert list(samples.X) == ["a", "notes"] and samples.test_mask.sum() == 4


def test_texts_of_one_patient_stay_together(tmp_path):
    table = pd.DataFrame(
        {"patient_id": np.arange(12) // 3, "text": list("abcdefghijkl"), "y": [0, 1] * 6}
    )
    table.to_csv(tmp_path / "t.csv", index=False)
    assert (
        read_labelled(tmp_path / "t.csv", label="y").groups.tolist() == table["patient_id"].tolist()
    )
    table.assign(split=["train", "test"] * 6).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="every test sample .* shares its subject"):
        read_labelled(tmp_path / "t.csv", label="y")


def test_a_ten_bit_image_keeps_its_contrast(tmp_path):
    Image.fromarray(np.arange(1024, dtype=np.uint16).reshape(32, 32)).save(tmp_path / "a.png")
    assert len(np.unique(read_images([tmp_path / "a.png"]))) == 1024
