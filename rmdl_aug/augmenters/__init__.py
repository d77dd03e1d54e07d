"""Paper 3's augmenters, and which of them suit which samples."""

from typing import Any

from common.data.dataset import modality_of
from common.data.input_spec import Modality
from common.files import PathLike
from rmdl_aug.presets import RECIPES, Recipe

IMAGE_METHODS = ("pairs", "dcgan")
_NEW_PER_REAL = 4
_MOST_NEW_PIXELS = 100_000_000


def augmenters_for(
    X: Any,
    recipe: Recipe = RECIPES["default"],
    *,
    methods: tuple[str, ...] = IMAGE_METHODS,
    iterations: int | None = None,
    vectors: Any = None,
    checkpoint_dir: PathLike | None = None,
    sheet_dir: PathLike | None = None,
) -> list[Any]:
    """Word vectors for texts, the Gaussian for a table, and `methods` for images."""
    from common import GaussianAugmenter
    from rmdl_aug import DCGANAugmenter, PairAugmenter, WordVectorAugmenter

    if modality_of(X) == Modality.TEXT:
        return [WordVectorAugmenter(vectors=vectors, preset=recipe.words)]
    if modality_of(X) == Modality.TABLE:
        return [GaussianAugmenter()]
    count = max(min(_NEW_PER_REAL * len(X), _MOST_NEW_PIXELS // X[0].size), len(X))
    pairs = PairAugmenter(preset=recipe.pairs, n_samples=count)
    gan = DCGANAugmenter(
        preset=recipe.dcgan,
        iterations=iterations,
        checkpoint_dir=checkpoint_dir,
        sheet_dir=sheet_dir,
        n_samples=count,
    )
    if iterations and (methods == ("pairs",) or iterations < recipe.pairs.iterations):
        pairs.iterations = iterations
    return [{"pairs": pairs, "dcgan": gan}[method] for method in methods]
