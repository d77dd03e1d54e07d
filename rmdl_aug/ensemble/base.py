"""What the classifier and the regressor share: options, and training and running members."""

from dataclasses import replace
from functools import cache, partial
from pathlib import PurePath
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from common.base import BOOLEAN, Constraints, Predictor, one_of
from common.data.dataset import Dataset
from common.data.input_spec import Modality
from common.data.synthetic import SYNTHETIC
from common.errors import InputError, require_count
from common.evaluation.splits import Split, draw_split, repeated_folds
from common.features.base import Featurizer
from common.features.pretrained.choice import embedder_for, with_shots_linked
from common.features.pretrained.embedder import Embedder
from common.features.text import TokenIds
from common.files import PathLike
from common.io.encoder_files import requested_encoder
from common.io.word_vectors import load_vectors
from common.presets import resolve
from common.progress import Progress, silent, tracked
from common.saving.state import Saved
from common.training.monitoring import history_table
from rmdl_aug.ensemble import synthetic_share
from rmdl_aug.ensemble.featurizers import (
    fitted_featurizers,
    for_networks,
    input_shape,
    network_batches,
)
from rmdl_aug.ensemble.linear_members import LinearMember, features_of
from rmdl_aug.ensemble.member import Member, keras_logs
from rmdl_aug.presets import PRESETS, RMDLConfig

USUAL_NETWORKS = 3
_FOLDS = 5
_MOST_FOR_FOLDS = 3000
"""Of more samples than this, the validation split alone is enough to weigh the linear members."""


class Ensemble(Predictor):
    """Subclasses add linear members, and weigh everyone's vote."""

    parameter_constraints: ClassVar[Constraints] = {
        "n_members": require_count,
        "epochs": require_count,
        "voting": one_of("weighted", "majority"),
        **dict.fromkeys(
            ("early_stopping", "choose_amount", "drop_failed", "shifts", "flips"), BOOLEAN
        ),
    }
    presets = PRESETS
    fit_only_options = ("vectors",)

    featurizers_: Saved[dict[str, Featurizer]]
    members_: Saved[list[Member | LinearMember]]
    failures_: Saved[list[str]]
    amount_trials_: Saved[list[dict[str, Any]]]
    validation_y_: Saved[np.ndarray]
    voting_: Saved[str]
    vote_weights_: Saved[np.ndarray]

    def __init__(
        self,
        *,
        n_members: int | None = None,
        encoder: PathLike | None = None,
        preset: str | RMDLConfig | None = None,
        vectors: Any = None,
        epochs: int | None = None,
        early_stopping: bool | None = None,
        choose_amount: bool | None = None,
        voting: str | None = None,
        drop_failed: bool | None = None,
        shifts: bool | None = None,
        flips: bool | None = None,
        checkpoint_dir: PathLike | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_members = n_members
        self.encoder = encoder
        self.preset = preset
        self.vectors = vectors
        self.epochs = epochs
        self.early_stopping = early_stopping
        self.choose_amount = choose_amount
        self.voting = voting
        self.drop_failed = drop_failed
        self.shifts = shifts
        self.flips = flips
        self.checkpoint_dir = checkpoint_dir
        self.random_state = random_state

    @property
    def networks_(self) -> list[Member]:
        """The members that were trained from scratch."""
        return [member for member in self.members_ if isinstance(member, Member)]

    @property
    def history_(self) -> pd.DataFrame:
        """Each network's losses and validation accuracy, at every check until it stopped."""
        return history_table(
            {
                f"member {number}": [*map(keras_logs, member.history)]
                for number, member in enumerate(self.networks_, start=1)
            }
        )

    @property
    def validation_scores_(self) -> np.ndarray:
        return np.array([member.validation_accuracy for member in self.members_])

    def encoder_features(self, X: Any, *, progress: Progress = silent) -> np.ndarray | None:
        """The samples as the pretrained encoder sees them; None if there is no encoder."""
        check_is_fitted(self)
        embedders = [one for one in self.featurizers_.values() if isinstance(one, Embedder)]
        return embedders[0].transform(X, progress=progress) if embedders else None

    def _start_fit(self, X: Any, y: Any, **options: Any) -> Dataset:
        dataset = super()._start_fit(X, y, **options)
        if isinstance(X, pd.DataFrame) and len(dataset) < len(X):
            raise InputError(
                f"rows marked {SYNTHETIC} would leak into validation; fit on the real rows, and"
                " pass the augmenter to fit"
            )
        if self.vectors is not None and dataset.modality != Modality.TEXT:
            raise InputError("word vectors were given, but the samples are not texts")
        self.featurizers_, self.members_, self.failures_, self.amount_trials_ = {}, [], [], []
        return dataset

    def _with_encoder(
        self, dataset: Dataset, progress: Progress
    ) -> tuple[Dataset, Embedder | None]:
        embedder, decisions = embedder_for(dataset, self._config().encoder, progress)
        dataset = with_shots_linked(replace(dataset, test_mask=None), embedder, progress)
        self.decisions_ = list(dict.fromkeys([*dataset.decisions, *decisions]))
        return dataset, embedder

    def _summary(self, influence: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "member": [str(member.spec) for member in self.members_],
                "epochs": [one.history[-1]["epoch"] if one.history else 0 for one in self.members_],
                "validation_accuracy": self.validation_scores_,
                "vote": influence / (influence.sum() or 1),
            }
        )

    def _as_learned(self, y: np.ndarray) -> np.ndarray:
        """What the networks are trained to give for `y`."""
        return y

    def _train_networks(
        self, dataset: Dataset, split: Split, augmenter: Any, seed: int, progress: Progress
    ) -> None:
        from rmdl_aug.ensemble.training import EnsembleTraining, check_own_families

        config, count = self._config(), self.n_members or USUAL_NETWORKS
        if requested_encoder(config.encoder) != "none":
            dataset = for_networks(dataset)
        vectors = None if self.vectors is None else load_vectors(self.vectors)
        self.featurizers_, decisions = fitted_featurizers(dataset, config, vectors)
        self.decisions_ += decisions
        usual = next(iter(self.featurizers_.values()))
        if dataset.modality == Modality.TABLE:
            self.input_spec_ = usual.input_spec_
        shape = input_shape(self.featurizers_, dataset)
        check_own_families(config, shape, seed)
        offered = augmenter if isinstance(augmenter, list | tuple) else [augmenter]
        X, y, sources = synthetic_share.with_synthetic(
            [] if augmenter is None else offered, dataset, split[0], seed, progress
        )
        training = EnsembleTraining(
            config,
            self.featurizers_,
            shape,
            X,
            self._as_learned(y),
            *split,
            usual.embeddings() if isinstance(usual, TokenIds) else None,
            seed,
            self.checkpoint_dir,
            progress,
        )
        mix = synthetic_share.all_of(sources) if sources else synthetic_share.REAL_ONLY
        if sources and config.choose_amount:
            probe = partial(training.probe, count)
            mix, self.amount_trials_ = synthetic_share.choose(sources, probe, self.validation_y_)
        self.members_, self.failures_ = [*training.members(count, mix)], training.failures

    def _scaled_peaks(self, dataset: Dataset) -> list[Any]:
        return []

    def _config(self) -> RMDLConfig:
        encoder = str(self.encoder) if isinstance(self.encoder, PurePath) else self.encoder
        return resolve(PRESETS, self.get_params(deep=False) | {"encoder": encoder})

    def _logits(self, members: list[Any], X: Any, progress: Progress) -> np.ndarray:
        X = self.input_spec_.validate(X) if self.input_spec_.modality == Modality.IMAGE else X

        @cache
        def inputs(name: str, is_linear: bool) -> Any:
            own = self.featurizers_[name]
            return features_of(own, X, progress) if is_linear else network_batches(own, X)

        return np.array(
            [
                one.logits(inputs(one.featurizer, isinstance(one, LinearMember)))
                for one in tracked(members, "Predicting", progress)
            ]
        )


def validation_split(dataset: Dataset, seed: int) -> Split:
    # A fifth of a small set, 500 samples of a middling one, and a twentieth of a large one.
    held_out = round(min(0.2 * len(dataset), max(500, 0.05 * len(dataset))))
    return draw_split(dataset, len(dataset) - held_out, seed)


def linear_splits(dataset: Dataset, validation: Split, rng: np.random.Generator) -> list[Split]:
    few = len(dataset) <= _MOST_FOR_FOLDS
    return repeated_folds(dataset, _FOLDS, 1, rng)[0] if few else [validation]
