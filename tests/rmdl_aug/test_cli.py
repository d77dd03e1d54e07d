from functools import partial

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from rmdl_aug.cli import app
from tests import helpers

command = partial(helpers.invoke, app)


@pytest.fixture
def folder(digits, tmp_path):
    for number in np.flatnonzero(digits[1] < 2)[:60]:
        path = tmp_path / "images" / ["zero", "$one$"][digits[1][number]] / f"{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((digits[0][number] * 15).astype(np.uint8)).save(path)
    return tmp_path / "images"


def test_a_folder_of_images(folder, tmp_path):
    out = tmp_path / "run"
    assert "DNN" in command("train", folder, "--members", 1, "--out", out).stdout
    scores = pd.read_csv(out / "metrics.csv", index_col="score")["value"]
    assert "Expect an accuracy of" in (out / "report.html").read_text()
    assert scores["accuracy"] == scores["micro F1"] == 100 - scores["error rate"] > 90
    assert {path.name for path in out.glob("*.png")} == {"confusion.png", "curves.png"}
    Image.open(folder / "zero/0.png").convert("RGB").resize((40, 40)).save(
        folder / "zero/large.jpg"
    )
    command("predict", out, folder, "--out", tmp_path / "p.csv")
    predicted = pd.read_csv(tmp_path / "p.csv")
    assert len(predicted) == 61
    assert (predicted["file"].str.split("/").str[0] == predicted["class"]).all()


def test_a_corrupt_image_is_named_and_nothing_is_written(folder, tmp_path):
    (folder / "zero/bad.png").write_text("not an image")
    result = command("train", folder, "--out", tmp_path / "run")
    assert result.exit_code == 1 and "bad.png: is not a readable image" in result.stderr
    assert not (tmp_path / "run").exists()


def test_test_texts_do_not_steer_training(reviews, tmp_path):
    table = pd.DataFrame(
        {"review": reviews[0], "mood": reviews[1], "split": ["train"] * 90 + ["test"] * 30}
    )
    changed = table.copy()
    changed.loc[90:, "mood"] = reviews[1][:30][::-1]
    changed.loc[90:, "review"] += " unseen words"
    (tmp_path / "new.txt").write_text("great good\n\nawful unseen dull\n")
    for name, version in (("a", table), ("b", changed)):
        version.to_csv(tmp_path / "in.csv", index=False)
        command(
            "train",
            tmp_path / "in.csv",
            "--label",
            "mood",
            "--members",
            1,
            "--out",
            tmp_path / name,
        )
        command("predict", tmp_path / name, tmp_path / "new.txt", "--out", tmp_path / f"{name}.csv")
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
    assert pd.read_csv(tmp_path / "a.csv")["class"].tolist()[::2] == ["pos", "neg"]
    accuracies = [pd.read_csv(tmp_path / name / "metrics.csv")["value"][0] for name in "ab"]
    assert accuracies[0] > 90 and accuracies[1] < 10


def test_an_unknown_name(tmp_path):
    assert "nor one of digits, mnist" in command("train", "minst", "--out", tmp_path).stderr


def test_augment_images(folder, tmp_path):
    out = tmp_path / "new"
    command("augment", folder, "--count", 6, "--iterations", 2, "--out", out)
    assert (
        sorted(path.parent.name for path in out.glob("images/*/*.png"))
        == ["$one$"] * 3 + ["zero"] * 3
    )
    assert (out / "sheet.png").exists() and (out / "training/step_000002.png").exists()
    assert "--count asks for more" in command("augment", folder, "--count", 10**8).stderr
    (out / "images" / "mine.png").touch()
    assert "holds 'images/mine.png'" in command("augment", folder, "--out", out).stderr
    assert "would pass for real" in command("augment", folder, "--out", folder / "more").stderr


def test_labels_stay_text_in_folder_names(digits, tmp_path):
    np.savez(tmp_path / "a.npz", x=digits[0][:8], y=["a/b", ".."] * 4)
    command(
        "augment", tmp_path / "a.npz", "--method", "pairs", "--iterations", 1, "--out", tmp_path
    )
    assert sorted(path.name for path in (tmp_path / "images").iterdir()) == ["%2E.", "a%2Fb"]


def test_augment_texts_leaves_the_test_part_alone(reviews, tmp_path):
    table = pd.DataFrame(
        {"review": reviews[0], "mood": reviews[1], "split": ["train", "train", "test"] * 40}
    )
    table.to_csv(tmp_path / "in.csv", index=False)
    assert (
        "Replaced"
        in command("augment", tmp_path / "in.csv", "--label", "mood", "--out", tmp_path).stdout
    )
    written = pd.read_csv(tmp_path / "texts.csv")
    assert written["synthetic"].tolist() == [0] * 80 + [1] * 400
    real = table[table["split"] == "train"]
    assert written.iloc[:80, :-1].to_dict("list") == real.to_dict("list")
    assert written["mood"][80:].tolist() == real["mood"].tolist() * 5


def test_training_with_augmentation_lists_what_it_tried(folder, tmp_path):
    options = ["--members", 1, "--epochs", 2, "--iterations", 10, "--out", tmp_path / "run"]
    command("train", folder, "--augment", *options)
    trials = pd.read_csv(tmp_path / "run/amounts.csv")
    assert trials["source"][:3].tolist() == ["none", "PairAugmenter", "DCGANAugmenter"]
    assert trials["chosen"].sum() == 1
    assert "need --augment" in command("train", folder, *options).stderr


def test_reproduce_gives_the_control_as_many_updates(tmp_path):
    options = ["--members", 4, "--epochs", 2, "--iterations", 10, "--out", tmp_path]
    result = command("reproduce", "--dataset", "digits", "--preset", "paper", *options)
    assert "error rate (%) from 500 samples" in result.stdout
    assert "Epochs of each member: 2." in (tmp_path / "notes.txt").read_text()
    runs = pd.read_csv(tmp_path / "runs.csv", index_col=["augmented", "model"])
    ensembles = ["DNN", "CNN", "RNN", "3 members", "4 members"]
    assert runs.loc[False].index.tolist() == [*ensembles, "Linear SVM", "Deep L2-SVM"]
    assert runs.loc[False, "updates"][:5].tolist() == runs.loc[True, "updates"].tolist()
    errors = pd.read_csv(tmp_path / "table_1.csv", index_col=["augmented", "model"])["paper_preset"]
    assert errors[False, "Linear SVM"] < 15 and errors[False, "4 members"] < 40


def test_a_config_file_changes_the_members_and_the_written_one_repeats_the_run(tmp_path):
    (tmp_path / "own.toml").write_text(
        'data = "wine"\nmembers = 1\n[ensemble.families.table.dnn]\nwidth = [7, 7]\nepochs = 2\n'
    )
    command("train", "--config", tmp_path / "own.toml", "--test-share", 0, "--out", tmp_path / "a")
    command("train", "--config", tmp_path / "a/config.toml", "--out", tmp_path / "b")
    first, second = (pd.read_csv(tmp_path / run / "members.csv") for run in "ab")
    assert first["member"].item().startswith("DNN 7") and first.equals(second)
