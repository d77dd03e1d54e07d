"""The one harness: every pairing of augmenter and model, on every split."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Any

import numpy as np

from common.data.containers import take
from common.data.dataset import Dataset
from common.data.task import Task
from common.errors import TrainingError
from common.evaluation.folds import Fold, augmenting_job, scoring_job
from common.evaluation.out_of_fold import NO_AUGMENTATION, OutOfFold, Pairing
from common.evaluation.splits import Split
from common.evaluation.workers import Job, quietly, share_out
from common.features.base import Featurizer
from common.features.defaults import default_featurizer
from common.progress import Progress, silent


def cross_validate(
    dataset: Dataset,
    splits: Sequence[Split],
    augmenters: Mapping[str, Any],
    models: Mapping[str, Any],
    *,
    featurizer: Featurizer | None = None,
    most_columns: int | None = None,
    seed: Any = 0,
    keep_models: bool = False,
    skip_failures: bool = False,
    progress: Progress = silent,
) -> OutOfFold:
    """Predict each split's test samples with each model, after each augmenter and after none.

    Featurizers, augmenters and models see a split's training samples only, and its decisions are
    those of `dataset`. A split with nothing to test is augmented beside the others, for a final
    model or a report; models are fitted on it only if they are kept. Inside `use_workers`, the
    other cores take a share.

    Parameters
    ----------
    featurizer : Featurizer, optional
        For models and samplers that do not prepare their own input; else the modality's usual one.
    most_columns : int, optional
        Each split of a table keeps only so many: those most related to its training labels.
    skip_failures : bool
        Whether a method that raises is listed in the result's `failures`, and the others go on.
    """
    encoded, featurizer = dataset.with_encoded_labels(), featurizer or default_featurizer(dataset)
    seeds = np.random.SeedSequence(seed).generate_state(len(splits)).tolist()
    all_columns = (
        Fold(encoded.subset(train), take(dataset.X, test), featurizer, own)
        for (train, test), own in zip(splits, seeds, strict=True)
    )
    folds = [fold.screened(most_columns) if most_columns else fold for fold in all_columns]
    failures: dict[str, str] = {}

    @contextmanager
    def running(method: str) -> Iterator[None]:
        try:
            with quietly():
                yield
        except Exception as error:  # Users' own methods may raise anything.
            if not skip_failures:
                raise
            failures[method] = " ".join(str(error).split())[:300] or type(error).__name__

    used = [fold for fold in folds if keep_models or len(fold.test_X)]
    # A single model reports its own progress.
    outer, inner = (progress, silent) if augmenters or len(models) > 1 else (silent, progress)
    jobs: dict[Pairing, Job] = {}

    def start_scoring(augmenter: str) -> None:
        for name, model in models.items():
            with running(_described(augmenter, name)):
                jobs[augmenter, name] = scoring_job(model, used, augmenter, keep_models, inner)

    start_scoring(NO_AUGMENTATION)
    augmenting = {
        name: augmenting_job(name, augmenter, folds, progress)
        for name, augmenter in augmenters.items()
    }
    for name, job in augmenting.items():
        with running(name):
            for fold, training_set in zip(folds, job.result(), strict=True):
                fold.training_sets[name] = training_set
            start_scoring(name)
    names = product(models, [NO_AUGMENTATION, *augmenters])
    pairings = [(augmenter, name) for name, augmenter in names if (augmenter, name) in jobs]
    share_out([jobs[pairing] for pairing in pairings], "Scoring models", outer)

    predictions: dict[Pairing, np.ndarray] = {}
    kept: dict[Pairing, list[Any]] = {}
    for pairing in pairings:
        augmenter, name = pairing
        if augmenter == NO_AUGMENTATION or (NO_AUGMENTATION, name) in predictions:
            with running(_described(*pairing)):
                predictions[pairing], fitted = jobs[pairing].result()
                if keep_models:
                    kept[pairing] = fitted
    if not predictions:
        reasons = "; ".join(f"{name}: {why}" for name, why in failures.items())
        raise TrainingError(f"no model could be run. {reasons}")
    # Probabilities need few digits, but a number may vary only in its eighth.
    precision = np.float64 if dataset.task == Task.REGRESSION else np.float32
    table = np.array(list(predictions.values()), precision)
    return OutOfFold(dataset, list(splits), list(predictions), table, folds, kept, failures)


def _described(augmenter: str, model: str) -> str:
    return model if augmenter == NO_AUGMENTATION else f"{model} after {augmenter}"
