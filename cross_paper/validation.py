"""The model that a comparison returns, and what its whole recipe predicts for held-out samples."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from common.blas import one_blas_thread
from common.data.containers import take
from common.data.dataset import Dataset
from common.data.input_spec import Modality
from common.data.inspection import unchecked
from common.evaluation.folds import class_probabilities
from common.evaluation.held_out import SHARED_TRAINING, HeldOut
from common.evaluation.out_of_fold import NO_AUGMENTATION, OutOfFold, Pairing
from common.evaluation.scoring import SCORINGS, Scoring
from common.evaluation.splits import Split
from common.evaluation.workers import Job, share_out
from common.progress import Progress
from cross_paper.auto.classifier import AutoClassifier
from cross_paper.auto.regressor import AutoRegressor
from cross_paper.blend import Blend
from cross_paper.estimate import estimate
from cross_paper.selection import leading_pairings

Votes = Callable[[np.ndarray], np.ndarray]
"""Tilts a model's probabilities so that the largest is its call."""

# A named classifier may follow its nearest samples closely, and two neighbours are then right or
# wrong together. On arbitrary labels, that raised the variance of the score by this factor.
_SHARED_NEIGHBOURS = 1.75


class Refits:
    """A copy of a model for each split. For a table, workers start to fit them at once."""

    def __init__(
        self, model: Any, dataset: Dataset, splits: Sequence[Split], **fit_options: Any
    ) -> None:
        self.splits, encoded = splits, dataset.with_encoded_labels()
        self._jobs = [
            Job(
                partial(clone(model).fit, encoded.subset(train), **fit_options),
                portable=dataset.modality == Modality.TABLE,
            )
            for train, _ in splits
        ]

    def models(self, progress: Progress) -> list[Any]:
        share_out(self._jobs, "Testing the model", progress)
        return [job.result() for job in self._jobs]


def validated_auto(
    model: AutoClassifier,
    dataset: Dataset,
    refits: Refits | None,
    progress: Progress,
    **fit_options: Any,
) -> tuple[AutoClassifier, HeldOut]:
    """With no `refits` it is fitted once, and judged on the samples that it held out itself."""
    scoring = SCORINGS[model.scoring]
    votes = partial(scoring.votes, class_counts=np.bincount(dataset.y))
    final = clone(model).fit(dataset, progress=progress, **fit_options)
    if refits is None:
        positions, probabilities = final.held_out_
        held_out = _held_out(dataset, positions, probabilities, votes, scoring)
        if 2 * len(held_out.tested) < len(dataset):
            held_out = replace(held_out, design="a held-out validation part")
    else:
        held_out = _tested(dataset, refits.splits, refits.models(progress), votes, scoring)
    if final.ensemble_ is not None:
        held_out = replace(held_out, features=final.ensemble_.encoder_features(dataset.X))
    return final, replace(held_out, model=final.description())


def validated_regressor(
    model: AutoRegressor, dataset: Dataset, refits: Refits | None, progress: Progress
) -> HeldOut:
    """Fits `model`. With no `refits` it is judged on the samples that it held out itself."""
    held_out = model.fit_held_out(dataset, progress=progress)
    if refits is None:
        return held_out
    fold_models = [
        (test, fitted.predict)
        for (_, test), fitted in zip(refits.splits, refits.models(progress), strict=True)
    ]
    details = {"scoring": "rmse", "model": held_out.model, "features": held_out.features}
    return HeldOut.of_models(dataset, fold_models, **details)


def validated_blend(
    trials: OutOfFold,
    augmenters: Mapping[str, Any],
    classifiers: Mapping[str, Any],
    ours: Collection[str],
    seed: int,
) -> tuple[Blend, HeldOut]:
    """`trials` kept its models, and its last split trained on all the samples.

    Each split chooses its own members without its test samples, which takes out the luck of choice.
    """
    dataset, scoring = trials.dataset, trials.scoring or SCORINGS["balanced_accuracy"]

    def blend(split: int, classes: np.ndarray) -> Blend:
        pairings = leading_pairings(trials, ignored=trials.splits[split][1])
        members = {own: (augmenters.get(own[0]), classifiers[own[1]]) for own in pairings}
        model = Blend(
            members=members,
            featurizer=trials.folds[split].unfitted_featurizer,
            distilled=ours,
            scoring=scoring.name,
            random_state=seed,
        )
        fitted = {own: trials.models[own][split] for own in pairings}
        return model.adopt(fitted, trials.folds[split], classes)

    splits, codes = trials.splits[:-1], np.arange(len(dataset.classes))
    with one_blas_thread():
        models = [blend(split, codes) for split in range(len(splits))]
        final = blend(-1, dataset.classes)
    held_out = _tested(dataset, splits, models, np.asarray, scoring, _SHARED_NEIGHBOURS)
    return final, replace(held_out, model=_blend_in_words(list(final.members_)))


@unchecked()
def _tested(
    dataset: Dataset,
    splits: Sequence[Split],
    models: Sequence[Any],
    votes: Votes,
    scoring: Scoring,
    widening: float = SHARED_TRAINING,
) -> HeldOut:
    fold_models = [
        (test, partial(class_probabilities, model, classes=len(dataset.classes)))
        for (_, test), model in zip(splits, models, strict=True)
    ]
    positions = np.concatenate([test for test, _ in fold_models])
    probabilities = np.concatenate([own(take(dataset.X, test)) for test, own in fold_models])
    # The report needs one model for each sample, which the first repeat gives.
    firsts = np.cumsum([len(test) for test, _ in fold_models]) <= len(np.unique(positions))
    held_out = _held_out(dataset, positions, probabilities, votes, scoring, widening=widening)
    return replace(held_out, fold_models=fold_models[: firsts.sum()])


def _held_out(
    dataset: Dataset,
    positions: np.ndarray,
    probabilities: np.ndarray,
    votes: Votes,
    scoring: Scoring,
    *,
    widening: float = SHARED_TRAINING,
) -> HeldOut:
    tested, samples, times = np.unique(positions, return_inverse=True, return_counts=True)
    means = np.zeros((len(tested), probabilities.shape[1]))
    np.add.at(means, samples, probabilities / times[samples, None])
    # Not from the means, which would be those of a better model: the average of several.
    found = estimate(dataset, positions, votes(probabilities), scoring, widening)
    return HeldOut(dataset, tested, means, votes(means).argmax(axis=1), found, scoring.name)


def _blend_in_words(pairings: Sequence[Pairing]) -> str:
    members = [
        classifier if augmenter == NO_AUGMENTATION else f"{classifier} after {augmenter}"
        for augmenter, classifier in pairings
    ]
    return "a blend of " * (len(members) > 1) + ", ".join(members)
