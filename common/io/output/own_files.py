"""Telling files that we wrote from the user's, where no record lists them."""

import re
import zipfile
from pathlib import Path

SOFTWARE = "smallsample"
"""What our pictures name as their maker."""

# Version 0.1.0 left no record in a run's folder, so its files are known by how they start.
_STARTS = {
    "results.csv": "augmenter,classifier,score,accuracy,gain,gain_low",
    "checks.csv": r"augmenter,added,|\s*\Z",
    "settings.json": r'\{\n  "seed": \d+,\n  "samples": \d+,\n  "samples_scored"',
    "report.html": r'<!DOCTYPE html>.*<link rel="icon" href="data:,">\n<style>\nbody \{ font: 16px',
    "metrics.csv": "score,(mean|value),low,high\n",
    "confusion.csv": 'true,"?predicted ',
    "members.csv": "member,epochs,validation_accuracy,vote\n",
    "amounts.csv": "source,share,validation_accuracy,validation_loss,chosen\n",
    "texts.csv": "text,label,synthetic\r?\n",
    "gains.csv": "dataset,rows,augmenter,classifier,before,",
    "ranking.csv": "augmenter,mean_gain,mean_rank,",
    "scores.csv": "dataset,rows,repeat,augmenter,classifier,accuracy\n",
    "figure_4.csv": "rows_per_class,accuracy,",
    "table_1.csv": "dataset,model,plain,augmented,",
    "table_2.csv": "dataset,model,plain,augmented,|repeat,svm_poly_",
    "table_3.csv": "dataset,model,plain,augmented,|rows,classifier,accuracy,",
    "tables_3_to_5.csv": "dataset,rows,classifier,before,",
    "table_6.csv": "dataset,augmenter,before,",
}
_PLOTS = ("confusion", "losses", "curves", "ranking", "gains", "figure_4", "tables")
_PLOT_DPI = 130
_PLOT_SIZES_BESIDE_TABLES = {(715, 546), (1430, 546), (1430, 832)}


def unrecorded_run_files(folder: Path) -> list[Path]:
    """What version 0.1.0 wrote in this folder."""
    found = [folder / name for name, start in _STARTS.items() if _starts(folder / name, start)]
    if found:
        found += [path for name in _PLOTS if _old_plot_size(path := folder / f"{name}.png")]
    if _is_model(folder / "model.smallsample") and found:
        found.append(folder / "model.smallsample")
    if images := list(folder.glob("images/*/synthetic-[0-9]*.png")):
        found += [*images, *folder.glob("sheet.png")]
    if found:
        found += [*folder.glob("sheets/step_[0-9]*.png"), *folder.glob("training/step_[0-9]*.png")]
    return found


def is_our_plot(path: Path) -> bool:
    """Of a picture that a command put beside the table that it wrote."""
    return _picture(path)[0].get("Software") == SOFTWARE or (
        _old_plot_size(path) in _PLOT_SIZES_BESIDE_TABLES
    )


def _starts(path: Path, pattern: str) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="utf-8", errors="replace") as file:
        return bool(re.match(pattern, file.read(2000), re.S))


def _is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "smallsample.json" in archive.namelist()
    except OSError, zipfile.BadZipFile:
        return False


def _old_plot_size(path: Path) -> tuple[int, int] | None:
    info, size = _picture(path)
    from_matplotlib = str(info.get("Software")).startswith("Matplotlib")
    return size if from_matplotlib and round(info.get("dpi", (0,))[0]) == _PLOT_DPI else None


def _picture(path: Path) -> tuple[dict, tuple[int, int] | None]:
    from PIL import Image

    try:
        with Image.open(path) as image:
            return image.info, image.size
    except OSError, SyntaxError, ValueError, Image.DecompressionBombError:
        return {}, None
