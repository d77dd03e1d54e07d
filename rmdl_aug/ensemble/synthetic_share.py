"""Generated samples beside the real ones, and how many of them members should see."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import log_softmax

from common.augmenters.resampling import after_the_real, seeded_copy
from common.augmenters.sampling import draw_evenly
from common.data.containers import joined, take
from common.data.dataset import Dataset
from common.data.input_spec import Modality
from common.errors import InputError
from common.estimators.temperature import calibrated
from common.progress import Progress, reporting
from rmdl_aug.augmenters.pairs import PairAugmenter
from rmdl_aug.presets import PairConfig

_FIRST_SHARE, _LARGER_SHARE = 0.25, 0.5
_STANDARD_ERRORS = 1.64  # One-sided, at 5%.


@dataclass(frozen=True, eq=False)
class Mix:
    source: str
    synthetic: np.ndarray
    """Positions among all the samples."""
    share: float | None
    """Of each batch, on average. None gives every sample, real or not, the same chance."""
    pairs: PairConfig | None = None
    """Of an augmentation network that trains with each member."""

    def pool(self, real: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The positions to draw batches from."""
        if not self.share or not len(self.synthetic):
            return np.r_[real, self.synthetic]
        total = max(len(real) / (1 - self.share), len(self.synthetic) / self.share)
        wanted = round(total * self.share)
        return np.r_[
            draw_evenly(real, round(total) - wanted, rng), draw_evenly(self.synthetic, wanted, rng)
        ]


REAL_ONLY = Mix("none", np.arange(0), 0.0)


def with_synthetic(
    augmenters: Sequence[Any],
    dataset: Dataset,
    train: np.ndarray,
    seed: int,
    progress: Progress,
) -> tuple[Any, np.ndarray, list[Mix]]:
    """All samples, then what each augmenter made from the `train` ones alone."""
    X, labels = dataset.X, dataset.labels
    parts, label_parts, sources = [X], [labels], []
    for augmenter in augmenters:
        if isinstance(augmenter, PairAugmenter) and augmenter.config.with_members:
            if dataset.modality != Modality.IMAGE or dataset.y.dtype.kind == "f":
                raise InputError("PairAugmenter takes images in classes")
            sources.append(Mix("PairAugmenter", np.arange(0), None, augmenter.config))
            continue
        augmenter = seeded_copy(augmenter, seed, dataset.task)
        resample = reporting(augmenter.fit_resample, progress)
        more, more_labels = resample(take(X, train), labels[train])
        for warning in getattr(augmenter, "quality_warnings", list)():
            warnings.warn(warning, stacklevel=3)
        name, first = type(augmenter).__name__, sum(map(len, parts))
        new, new_labels = after_the_real(more, more_labels, labels[train], dataset.modality, name)
        parts.append(new)
        label_parts.append(new_labels)
        sources.append(Mix(name, first + np.arange(len(new_labels)), None))
    return joined(parts), dataset.target.encode(np.concatenate(label_parts)), sources


def all_of(sources: Sequence[Mix], share: float | None = None) -> Mix:
    positions = np.concatenate([source.synthetic for source in sources])
    pairs = next((source.pairs for source in sources if source.pairs), None)
    return Mix(" + ".join(source.source for source in sources), positions, share, pairs)


def choose(
    sources: Sequence[Mix], probe: Callable[[Mix], np.ndarray], y: np.ndarray
) -> tuple[Mix, list[dict[str, Any]]]:
    """The mix to train with, and the trials. `probe` trains one member for validation logits.

    Generated samples must lower the validation loss by more than chance would, or none are used.
    """
    trials: list[tuple[Mix, np.ndarray, float]] = []

    def losses(mix: Mix) -> np.ndarray:
        logits = probe(mix).astype(float)
        if y.dtype.kind == "f":  # Standardised numbers, whose accuracy is R².
            each = (logits[:, 0] - y) ** 2
            accuracy = 1 - each.mean()
        else:
            each = -log_softmax(calibrated(logits, y)[0] * logits, axis=1)[np.arange(len(y)), y]
            accuracy = np.mean(logits.argmax(axis=1) == y)
        trials.append((mix, each, float(accuracy)))
        return each

    plain = losses(REAL_ONLY)

    def helps(mix: Mix) -> bool:
        gains = plain - losses(mix)
        return gains.mean() > _STANDARD_ERRORS * gains.std() / np.sqrt(max(len(gains) - 1, 1))

    helpful = [mix for mix in (all_of([source], _FIRST_SHARE) for source in sources) if helps(mix)]
    chosen = REAL_ONLY
    if helpful:
        losses(more := all_of(helpful, _LARGER_SHARE))
        fit = [trial for trial in trials if trial[0] in (*helpful, more)]
        chosen = min(fit, key=lambda trial: trial[1].mean())[0]
    return chosen, [
        {
            "source": mix.source,
            "share": mix.share,
            "validation_accuracy": accuracy,
            "validation_loss": float(each.mean()),
            "chosen": mix is chosen,
        }
        for mix, each, accuracy in trials
    ]
