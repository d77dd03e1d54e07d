"""Image files as one array, as they look on a screen."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps, ImageSequence, TiffImagePlugin

from common.data.pixels import bicubic
from common.data.synthetic import SYNTHETIC
from common.errors import InputError
from common.limits import require_within
from common.progress import Progress, silent, tracked

pi_heif.register_heif_opener()

IMAGE_SUFFIXES = {
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp"),
    *(".avif", ".heic", ".heif", ".jp2", ".pbm", ".pgm", ".ppm", ".pnm", ".tga"),
}
DEFAULT_SIDE = 64
_LUMA = np.array([[0.299], [0.587], [0.114]], np.float32)
_WHITE_16_BITS = 65535
# What white is in a file of floats. Filters overshoot a little, so fractions may pass 1.
_FLOAT_WHITES = {1.5: 1, 300: 255, _WHITE_16_BITS: _WHITE_16_BITS}
_PNG_DEPTH_OFFSET = 24


def read_images(
    paths: Sequence[Path],
    *,
    shape: tuple[int, ...] | None = None,
    longest_side: int | None = None,
    progress: Progress = silent,
) -> np.ndarray:
    """Values from 0 to 255, of `shape` (height, width, channels), with transparency shown on white.

    Left out, the shape is the files' median size, reduced to `longest_side`, and grey if all are.
    """
    if shape is None:
        sizes = np.median([_upright_size(path) for path in paths], axis=0)
        sizes *= min(1, (longest_side or DEFAULT_SIDE) / sizes.max())
        width, height = (max(round(side), 1) for side in sizes)
    else:
        height, width = shape[:2]
    require_within("pixel values", len(paths) * width * height * 3, "at this size the images have")
    read = [_read(path, (width, height)) for path in tracked(paths, "Reading images", progress)]
    # One scale for all files of floats, or a dark one would be taken for fractions.
    brightest = max(top for _, top in read)
    white = next(white for most, white in _FLOAT_WHITES.items() if brightest <= most)
    images = np.stack([np.clip(one * (255 / white), 0, 255) if top else one for one, top in read])
    grey = (images == images[..., :1]).all() if shape is None else shape[2] == 1
    if not grey:
        return images
    return np.rint(images @ _LUMA).astype(np.uint8) if images.dtype == np.uint8 else images @ _LUMA


def is_synthetic_image(path: Path) -> bool:
    """Whether `augment` wrote it: by its name, or by a mark inside that outlives renaming."""
    if re.match(rf"{SYNTHETIC}-\d{{5}}", path.name):
        return True
    if path.suffix.lower() != ".png":
        return False
    with _opened(path) as image:
        return SYNTHETIC in image.info


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            # Given a name, Pillow maps a TIFF into memory, and scrambles one that is rotated.
            with path.open("rb") as file, Image.open(file) as image:
                yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(f"{path}: has more than {Image.MAX_IMAGE_PIXELS} pixels") from error
    except Image.UnidentifiedImageError as error:
        raise InputError(
            f"{path}: is not a readable image (damaged, or of another kind)"
        ) from error
    except (OSError, SyntaxError, ValueError, RuntimeError, EOFError) as error:
        raise InputError(f"{path}: is not a readable image ({error})") from error


def _upright_size(path: Path) -> tuple[int, int]:
    with _opened(path) as image:
        turned = image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
        # Pillow gives a TIFF's size as it is when upright.
        return (image.height, image.width) if turned and image.format != "TIFF" else image.size


def _read(path: Path, size: tuple[int, int]) -> tuple[np.ndarray, float]:
    """Three channels, and the largest value if the file holds floats, whose scale is not known."""
    with _opened(path) as file:
        _require_one_picture(file)
        if _has_deep_colour(file, path):
            return _resized(_deep_colour(file, path) * (255 / _WHITE_16_BITS), size), 0
        file.draft(None, (2 * max(size),) * 2)
        image = ImageOps.exif_transpose(file)
        if image.mode.startswith(("I", "F")):
            # Pillow's own conversion would clip deep images to white, or fractions to black.
            values = np.asarray(image, float)[..., None]
            if not (values.min() >= -0.05 * values.max() and values.max() <= _WHITE_16_BITS):
                raise ValueError(
                    f"its values run from {values.min():g} to {values.max():g},"
                    f" and brightness lies between 0 and {_WHITE_16_BITS}"
                )
            if image.mode == "F":
                return _resized(values, size), values.max()
            return _resized(values * 255 / _WHITE_16_BITS, size), 0
        if image.has_transparency_data:
            image = Image.alpha_composite(
                Image.new("RGBA", image.size, "white"), image.convert("RGBA")
            )
        return np.asarray(image.convert("RGB").resize(size, Image.Resampling.BICUBIC)), 0


def _require_one_picture(file: Image.Image) -> None:
    """Smaller pages are previews, and a camera's JPEG may carry a depth map."""
    if file.format in ("TIFF", "GIF", "PNG", "WEBP", "AVIF") and getattr(
        file, "is_animated", False
    ):
        size = file.size
        pages = sum(page.size == size for page in ImageSequence.Iterator(file))
        file.seek(0)
        if pages > 1:
            raise ValueError(
                f"it has {pages} pages or frames; save the one to use as a file of its own,"
                " or give stacks as clips in an .npz file"
            )


def _has_deep_colour(file: Image.Image, path: Path) -> bool:
    if file.mode not in ("RGB", "RGBA"):
        return False
    if isinstance(file, TiffImagePlugin.TiffImageFile):
        return 16 in file.tag_v2.get(TiffImagePlugin.BITSPERSAMPLE, ())
    with path.open("rb") as content:
        return file.format == "PNG" and content.read(_PNG_DEPTH_OFFSET + 1)[-1] == 16


def _deep_colour(file: Image.Image, path: Path) -> np.ndarray:
    """Pillow keeps the top 8 of 16 bits, which leaves a 10-bit camera four levels."""
    import imagecodecs

    decode = imagecodecs.png_decode if file.format == "PNG" else imagecodecs.tiff_decode
    values: np.ndarray = decode(path.read_bytes()).astype(np.float32)
    if values.shape[2] > 4:
        values = np.moveaxis(values, 0, 2)  # Stored one channel after the other.
    if values.shape[2] in (2, 4):
        opacity = values[..., -1:] / _WHITE_16_BITS
        values = values[..., :-1] * opacity + _WHITE_16_BITS * (1 - opacity)
    orientation = file.getexif().get(ExifTags.Base.Orientation, 1)
    channels = [Image.fromarray(channel) for channel in np.moveaxis(values, 2, 0)]
    for channel in channels:
        channel.getexif()[ExifTags.Base.Orientation] = orientation
    return np.dstack([np.asarray(ImageOps.exif_transpose(channel)) for channel in channels])


def _resized(values: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """As floats, which keep the contrast of a 10-bit or 12-bit camera."""
    return np.repeat(bicubic(values, size), 3 // values.shape[2], axis=2)
