"""Whether generated images have collapsed or copy real ones, and sheets to look at."""

from typing import Any

import numpy as np
from PIL import Image
from sklearn.metrics.pairwise import euclidean_distances

from common.files import PathLike, atomic

_MOST_COMPARED = 2000
_COLLAPSED_SPREAD = 0.4
_COPY_DISTANCE = 0.3
_MOST_COPIES = 0.2


def spread_and_copies(real: np.ndarray, new: np.ndarray) -> tuple[float, float]:
    """For one class: the new images' spread relative to the real ones', and the share of copies.

    A copy is far nearer to a real image than real images are to each other.
    """
    real, new = (
        part[:_MOST_COMPARED].reshape(min(len(part), _MOST_COMPARED), -1).astype(float)
        for part in (real, new)
    )
    between = euclidean_distances(real)
    np.fill_diagonal(between, np.inf)
    near = _COPY_DISTANCE * np.median(between.min(axis=1))
    spread = np.sqrt(new.var(axis=0).sum() / max(real.var(axis=0).sum(), 1e-12))
    return float(spread), float(np.mean(euclidean_distances(new, real).min(axis=1) <= near))


def class_warnings(name: Any, real: np.ndarray, new: np.ndarray) -> list[str]:
    if len(real) < 2:
        return [f"Class {name!r} has one image, so its new images can only resemble that one."]
    spread, copies = spread_and_copies(real, new)
    found = []
    if spread < _COLLAPSED_SPREAD:
        found.append(
            f"Class {name!r} has collapsed: new images have {spread:.0%} of the real spread."
        )
    if copies > _MOST_COPIES:
        found.append(f"{copies:.0%} of the new images of class {name!r} copy a training image.")
    return found


def sheet_image(rows: list[np.ndarray]) -> Image.Image:
    """One row of the sheet for each array of images, whose values lie between -1 and 1."""
    height, width, channels = rows[0].shape[1:]
    columns = max(map(len, rows))
    sheet = np.full((len(rows), columns, height + 1, width + 1, channels), 0.0)
    for position, images in enumerate(rows):
        sheet[position, : len(images), :height, :width] = images
    flat = sheet.transpose(0, 2, 1, 3, 4).reshape(len(rows) * (height + 1), -1, channels)
    pixels = np.rint(np.clip(flat + 1, 0, 2) * 127.5).astype(np.uint8)
    image = Image.fromarray(pixels[..., :3] if channels >= 3 else pixels[..., 0])
    zoom = max(48 // max(height, width), 1)
    return image.resize((image.width * zoom, image.height * zoom), Image.Resampling.NEAREST)


def save_sheet(rows: list[np.ndarray], path: PathLike) -> None:
    with atomic(path) as temporary:
        sheet_image(rows).save(temporary)
