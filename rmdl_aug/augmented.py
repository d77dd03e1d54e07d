"""What `rmdl-aug augment` writes."""

import shutil
import uuid
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
from PIL import Image

from common.data.tables import SYNTHETIC
from common.data.writing import write_table
from common.evaluation.image_quality import save_sheet
from rmdl_aug.pixel_features import with_channels

Labelled = tuple[Any, np.ndarray]
_SHEET_REAL, _SHEET_NEW, _SHEET_CLASSES = 4, 16, 30


def write_texts(real: Labelled, new: Labelled, path: Path) -> None:
    parts = [
        pd.DataFrame({"text": texts, "label": labels, SYNTHETIC: marker})
        for marker, (texts, labels) in enumerate((real, new))
    ]
    write_table(pd.concat(parts, ignore_index=True), path)


def write_new_images(real: Labelled, new: Labelled, folder: Path) -> None:
    """`images/CLASS/*.png`, whole or not at all, and a sheet with a few real ones on its left."""
    seen, made = with_channels(real[0]), with_channels(new[0])
    # Arrays in other units, such as 0 to 1, are stretched to bytes.
    low, high = (0, 255) if seen.dtype == np.uint8 else (float(seen.min()), float(seen.max()))
    seen, made = ((part.astype(np.float32) - low) / (high - low or 1) for part in (seen, made))
    unfinished = folder / f".{uuid.uuid4().hex}"
    try:
        for number, (image, label) in enumerate(zip(made, new[1], strict=True), start=1):
            path = unfinished / _folder_name(label) / f"synthetic-{number:05}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            pixels = np.rint(255 * image).astype(np.uint8)
            Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).save(path)
        unfinished.rename(folder / "images")
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    rows = []
    for name in np.unique(real[1])[:_SHEET_CLASSES]:
        left = np.full((_SHEET_REAL + 1, *seen.shape[1:]), 0.5)
        own = seen[real[1] == name][:_SHEET_REAL]
        left[: len(own)] = own
        rows.append(2 * np.concatenate([left, made[new[1] == name][:_SHEET_NEW]]) - 1)
    save_sheet(rows, folder / "sheet.png")


def _folder_name(label: Any) -> str:
    """The label, with whatever a file system would act on percent-encoded."""
    name = "".join(quote(c, safe="") if c in '/\\:*?"<>|%' or c < " " else c for c in str(label))
    return f"%2E{name[1:]}" if name.startswith(".") else name
