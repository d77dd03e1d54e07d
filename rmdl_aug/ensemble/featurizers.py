"""What members read. A member is a featurizer and a network, and members share featurizers."""

from dataclasses import replace
from typing import Any

from common.data.dataset import Dataset
from common.data.decisions import Decision
from common.data.input_spec import Modality
from common.data.mirroring import mirroring
from common.data.pixels import with_channels
from common.features.base import Featurizer
from common.features.batches import Inputs
from common.features.column_encoder import ColumnEncoder
from common.features.pixels import ScaledPixels, reduced, resized
from common.features.text import Tfidf, TokenIds
from common.io.images import DEFAULT_SIDE
from common.models.specs import InputShape
from rmdl_aug.presets import RMDLConfig

_SHIFT_SHARE = 0.1


def fitted_featurizers(
    dataset: Dataset, config: RMDLConfig, vectors: Any
) -> tuple[dict[str, Featurizer], list[Decision]]:
    """By name, the usual one first; and what was decided from these training samples."""
    featurizers: dict[str, Featurizer] = {"columns": ColumnEncoder()}
    decisions = []
    if dataset.modality == Modality.TEXT:
        featurizers = {
            "token_ids": TokenIds(most_tokens=config.most_tokens, vectors=vectors),
            "tfidf": Tfidf(bigrams=config.bigrams),
        }
    elif dataset.modality != Modality.TABLE:
        flips = config.flips
        if flips is None:
            flips, decision = mirroring(with_channels(dataset.X), dataset.strata)
            decisions.append(decision)
        shift = config.shifts * int(_SHIFT_SHARE * min(dataset.spec.shape[-3:-1]))
        featurizers = {"pixels": ScaledPixels(shift=shift, flips=flips)}
    return {name: one.fit(dataset) for name, one in featurizers.items()}, decisions


def for_networks(dataset: Dataset) -> Dataset:
    """Photos come at the encoder's resolution, at which networks would train for hours."""
    if dataset.modality != Modality.IMAGE or max(dataset.spec.shape[:2]) <= DEFAULT_SIDE:
        return dataset
    X = reduced(with_channels(dataset.X), DEFAULT_SIDE)
    return replace(dataset, X=X, spec=replace(dataset.spec, shape=X.shape[1:]))


def network_batches(featurizer: Featurizer, X: Any) -> Inputs:
    if featurizer.input_spec_.modality == Modality.IMAGE:
        X = resized(X, *featurizer.input_spec_.shape[:2])
    return featurizer.batches(X)


def input_shape(featurizers: dict[str, Any], dataset: Dataset) -> InputShape:
    sample = dataset.spec.shape
    if dataset.modality == Modality.TEXT:
        sample = len(featurizers["tfidf"].terms_), *featurizers["token_ids"].embedding_shape
    elif dataset.modality == Modality.TABLE:
        sample = featurizers["columns"].mean_.shape
    return InputShape(dataset.modality.value, sample, dataset.target.n_outputs)
