"""Arrays of images and clips."""

from typing import Any

import numpy as np
from PIL import Image

from common.errors import InputError
from common.limits import require_within


def with_channels(X: Any) -> np.ndarray:
    """Images as (count, height, width, channels), and clips with frames after the count."""
    try:
        pixels = np.asarray(X)
    except ValueError as error:
        raise InputError("images must all have the same size") from error
    if pixels.dtype.kind not in "iufb" or pixels.ndim not in (3, 4, 5) or 0 in pixels.shape:
        raise InputError(
            f"images or clips must be numbers, not {pixels.dtype} of shape {pixels.shape}"
        )
    require_within("pixel values", pixels.size, "the samples have")
    if pixels.dtype.kind == "f":
        for position in np.flatnonzero(~np.isfinite(pixels).reshape(len(pixels), -1).all(axis=1))[
            :1
        ]:
            raise InputError(f"sample {position} has a pixel that is not a finite number")
    return (
        pixels[..., None]
        if pixels.ndim == 3 or (pixels.ndim == 4 and pixels.shape[-1] > 4)
        else pixels
    )


def shrunk(planes: np.ndarray, side: int) -> np.ndarray:
    """The last two axes averaged down to at most `side` cells each."""
    for axis in (-2, -1):
        length = planes.shape[axis]
        edges = np.linspace(0, length, min(length, side) + 1)
        overlap = np.diff(np.clip(edges[:, None] - np.arange(length), 0, 1), axis=0)
        weights = (overlap / edges[1]).astype(np.float32)
        planes = np.moveaxis(np.tensordot(planes, weights, (axis, 1)), -1, axis)
    return planes


def require_channels_last(pixels: np.ndarray) -> None:
    """PyTorch puts channels first, and nothing in the numbers tells three colours from frames."""
    colours = [axis for axis in range(1, pixels.ndim - 2) if pixels.shape[axis] == 3]
    if pixels.ndim == 4 and pixels.shape[1] == 1:
        colours = [1]
    if colours and pixels.shape[-1] > 4:
        as_clips = "; for grey clips, use X[..., None]" * (pixels.ndim == 4)
        raise InputError(
            f"an array of shape {pixels.shape} seems to have its colour channels first; put them"
            f" last with np.moveaxis(X, {colours[-1]}, -1){as_clips}"
        )


def bicubic(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Floats of `size` (width, height). Pillow resizes floats only one channel at a time."""
    channels = map(Image.fromarray, np.moveaxis(image.astype(np.float32), 2, 0))
    return np.dstack([np.asarray(own.resize(size, Image.Resampling.BICUBIC)) for own in channels])
