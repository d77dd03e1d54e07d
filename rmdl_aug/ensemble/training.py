"""Training an ensemble's members in turn, each with a checkpoint."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import joblib
import numpy as np

from common.backend import tf
from common.data.containers import take
from common.errors import TrainingError
from common.features.base import Featurizer
from common.files import PathLike
from common.models.specs import InputShape
from common.progress import Progress
from common.saving.state import rebuilt
from common.training.checkpoints import Checkpoint, described
from common.training.one_large.memory import forget_graphs
from common.training.strategy import is_chief, require_same_on_workers
from rmdl_aug.ensemble.families import draw_member, families_for
from rmdl_aug.ensemble.learner import own_member
from rmdl_aug.ensemble.member import Member
from rmdl_aug.ensemble.member_training import MemberTraining, TrainingData
from rmdl_aug.ensemble.synthetic_share import Mix
from rmdl_aug.presets import RMDLConfig

_FAILURES = TrainingError, tf.errors.ResourceExhaustedError


def check_own_families(config: RMDLConfig, shape: InputShape, seed: int) -> None:
    """Refuse a user's member of the wrong shape before the others have trained."""
    for index in range(len(families_for(config, shape))):
        spec, family = draw_member(config, shape, seed, index)
        if family.build:
            own_member(family, spec, shape)


@dataclass
class EnsembleTraining:
    config: RMDLConfig
    featurizers: dict[str, Featurizer]
    shape: InputShape
    X: Any
    y: np.ndarray
    train: np.ndarray
    validation: np.ndarray
    embeddings: np.ndarray | None
    seed: int
    checkpoint_dir: PathLike | None
    progress: Progress
    failures: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._batches = cache(lambda name: self.featurizers[name].batches(self.X))
        self._trained: dict[tuple[int, Mix], Member] = {}

    def members(self, count: int, mix: Mix) -> list[Member]:
        members = []
        for index in range(count):
            name = f"Member {index + 1} of {count}"
            try:
                members.append(self._member(index, mix, name))
            except _FAILURES as error:
                self.failures.append(f"{name} failed and is left out: {str(error)[:200]}")
                warnings.warn(self.failures[-1], stacklevel=3)
        if not members:
            raise TrainingError(f"no member could be trained. {self.failures[0]}")
        return members

    def probe(self, count: int, mix: Mix) -> np.ndarray:
        """Validation logits of the member that usually leads: the CNN for pixels, else the DNN."""
        families = list(families_for(self.config, self.shape))[:count]
        pixels = self.shape.kind in ("image", "clip") and "cnn" in families
        name = f"Trying {mix.share:.0%} from {mix.source}" if mix.share else "Trying real samples"
        try:
            return self._member(families.index("cnn") if pixels else 0, mix, name).validation_logits
        except _FAILURES:
            return np.zeros((len(self.validation), self.shape.classes))

    def _member(self, index: int, mix: Mix, name: str) -> Member:
        if (index, mix) in self._trained:
            return self._trained[index, mix]
        spec, family = draw_member(self.config, self.shape, self.seed, index)
        require_same_on_workers(take(self.X, self.train), self.y[self.train], repr(spec), self.seed)
        usual = next(iter(self.featurizers))
        featurizer: str = family.featurizer or usual
        name = f"{name} ({spec.family.upper()})"

        @cache
        def training() -> MemberTraining:
            inputs = self._batches(featurizer)
            data = TrainingData(inputs, self.y, self.train, self.validation, self.embeddings, mix)
            progress = partial(self.progress, name)
            return MemberTraining(spec, self.shape, family, self.config, data, progress)

        identity = self.checkpoint_dir and (
            self._fingerprint(mix),
            described(spec, self.config),
            (family.build or self.config.loss) and training().learner.update.fingerprint(),
        )
        checkpoint = Checkpoint(self.checkpoint_dir, identity, writes=is_chief())
        member = rebuilt(Member, checkpoint.read())
        try:
            if member is None:
                member = replace(training().run(name), featurizer=featurizer)
                if not training().monitor.stopped:
                    checkpoint.write(member)
        finally:
            training.cache_clear()
            forget_graphs()
        self._trained[index, mix] = member
        return member

    def _fingerprint(self, mix: Mix) -> str:
        seen = np.r_[self.train, self.validation, mix.synthetic]
        samples = take(self.X, seen), self.y[seen]
        return joblib.hash((samples, len(self.train), mix.share, mix.pairs, self.embeddings))
