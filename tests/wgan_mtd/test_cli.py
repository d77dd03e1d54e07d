from functools import partial

import pandas as pd
import pytest

from common import load
from tests import helpers
from wgan_mtd.cli import app

command = partial(helpers.invoke, app)


@pytest.fixture
def file(wine, tmp_path):
    table = wine[0].assign(kind=wine[1].map({0: "$a$", 1: "<b>", 2: "[red]c"}))
    table.insert(0, "sample", [f"{number:03}" for number in range(20)])
    table.to_csv(tmp_path / "in.csv", index=False, float_format="%.3f")
    return tmp_path / "in.csv"


def test_augment_keeps_real_rows_to_the_letter(file, tmp_path):
    out = tmp_path / "new" / "out.csv"
    result = command(
        "augment", file, "--label", "kind", "--rows", 7, "--out", out, "--save", tmp_path / "m"
    )
    assert "'sample' looks like an id" in result.stderr
    assert "svm_poly" in result.stdout
    lines, real = out.read_text().splitlines(), file.read_text().splitlines()
    assert lines[:21] == [f"{real[0]},synthetic"] + [f"{line},0" for line in real[1:]]
    assert [line[-2:] for line in lines[21:]] == [",1"] * 7
    assert out.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    assert len(load(tmp_path / "m").sample(3)[0]) == 3

    again = command(
        "augment",
        out,
        "--label",
        "kind",
        "--rows",
        7,
        "--out",
        tmp_path / "again.xlsx",
        "--no-check",
    )
    assert "Left out 7 rows marked synthetic" in again.stderr
    pd.testing.assert_frame_equal(
        pd.read_excel(tmp_path / "again.xlsx"), pd.read_csv(out), check_dtype=False
    )


def test_augment_with_no_file_runs_on_wine(tmp_path):
    result = command("augment", "--out", tmp_path / "out.csv", "--method", "mtd")
    assert "naive_bayes" in result.stdout
    assert pd.read_csv(tmp_path / "out.csv")["synthetic"].value_counts().to_dict() == {
        1: 100,
        0: 20,
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("14.230", "high", "in.csv: row 2, column 'alcohol': 'high' is not a number"),
        ("14.230", "inf", "in.csv: row 2, column 'alcohol': inf"),
        ("$a$", "", "in.csv: row 2, column 'kind': the label is empty"),
        ("kind", "kinds", "in.csv: has no column 'kind'; the closest are 'kinds'"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(file, tmp_path, old, new, message):
    file.write_text(file.read_text().replace(old, new, 1))
    result = command("augment", file, "--label", "kind", "--out", tmp_path / "out.csv")
    assert result.exit_code == 1 and message in result.stderr
    assert list(tmp_path.iterdir()) == [file]


def test_the_input_is_never_overwritten(file, tmp_path):
    content = file.read_bytes()
    (tmp_path / "link.csv").symlink_to(file)
    for option in (["--out", file], ["--out", tmp_path / "link.csv"], ["--save", file]):
        assert (
            "will not be overwritten" in command("augment", file, "--label", "kind", *option).stderr
        )
    assert file.read_bytes() == content


def test_reproduce(tmp_path):
    (tmp_path / "short.toml").write_text("paper.iterations = 50\ndefault.iterations = 50")
    options = ["--dataset", "wine", "--repeats", 2, "--seeds", 2, "--out", tmp_path]
    said = command("reproduce", *options, "--config", tmp_path / "short.toml").stdout
    assert "Shortened: 2 repetitions" in said
    assert "Changed in paper_preset: schedule.iterations is 50, not 1000" in said
    tables, scores, table_6 = (
        pd.read_csv(tmp_path / f"{name}.csv") for name in ("tables_3_to_5", "table_2", "table_6")
    )
    assert len(tables) == 12 and tables["published"][0] == 78.703 and len(scores) == 4
    for column in ("before", "paper_preset", "default"):
        assert tables[column][0] == pytest.approx(scores[f"svm_poly_{column}"].mean())
    assert not tables["paper_preset"].equals(tables["default"])
    assert table_6["published"].tolist() == [88.526, 73.267, 63.748]
    assert table_6[["paper_preset", "default"]].notna().all(axis=None)
    assert (tmp_path / "gains.png").exists()


def test_the_config_beside_the_table_repeats_it_and_is_kept_once_edited(file, tmp_path):
    given, written, out = tmp_path / "mine.toml", tmp_path / "a.toml", tmp_path / "a.csv"
    given.write_text("rows = 9\ncheck = false\nplot = false\n[recipe]\npull = 0.3")
    command("augment", file, "--label", "kind", "--seed", 4, "--out", out, "--config", given)
    first = out.read_text()
    command("augment", "--config", written, "--out", out)
    assert out.read_text() == first and not (tmp_path / "a-2.toml").exists()
    written.write_text(edited := written.read_text().replace("pull = 0.3", "pull = 0.9"))
    command("augment", "--config", written, "--out", out)
    assert out.read_text() != first and written.read_text() == edited
