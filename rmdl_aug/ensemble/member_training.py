"""Training one member: stop on the validation samples, then finish on all of them."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from common.backend import tf
from common.features.batches import Inputs
from common.models.network import Network
from common.models.specs import InputShape, MemberSpec
from common.training.callbacks import Monitor
from common.training.monitoring import has_stalled, require_finite
from common.training.one_large.loop import Loop
from common.training.one_large.memory import unfused_layers
from rmdl_aug.augmenters.pairs import partners
from rmdl_aug.ensemble.learner import ClassObjective, Learner, NumberObjective
from rmdl_aug.ensemble.member import Member, batched_logits, keras_logs
from rmdl_aug.ensemble.synthetic_share import REAL_ONLY, Mix
from rmdl_aug.presets import Family, RMDLConfig

_STEPS_PER_CHECK = (20, 250)
_WARM_UP_STEPS = 20
_MIN_GAIN = 0.005


@dataclass(frozen=True)
class TrainingData:
    """What members of one family learn from."""

    inputs: Inputs
    y: np.ndarray
    train: np.ndarray
    validation: np.ndarray
    embeddings: np.ndarray | None = None
    mix: Mix = REAL_ONLY

    @property
    def real(self) -> np.ndarray:
        return np.r_[self.train, self.validation]


class MemberTraining:
    def __init__(
        self,
        spec: MemberSpec,
        shape: InputShape,
        family: Family,
        config: RMDLConfig,
        data: TrainingData,
        progress: Callable[[int, int], None],
    ) -> None:
        self.spec, self.shape, self.family, self.data = spec, shape, family, data
        self.started = time.perf_counter()
        self.objective = (
            NumberObjective(config.loss)
            if data.y.dtype.kind == "f"
            else ClassObjective.of(data.y[data.real], shape.classes, family, config.loss)
        )
        self.learner = Learner(spec, shape, self.objective, data.embeddings, family, data.mix.pairs)
        self.rng = np.random.default_rng(spec.seed)
        samples, replicas = len(data.train), self.learner.update.replicas
        wanted = min(config.batch_size or (32 if samples <= 2000 else 64), samples)
        self.batch_size = replicas * max(wanted // replicas, 2)
        self.steps_per_epoch = samples / self.batch_size
        self.steps_per_check = int(np.clip(self.steps_per_epoch, *_STEPS_PER_CHECK))
        self.first_stage, self.step_limit = self._planned_steps(config.epochs)
        self.patience = family.patience if config.early_stopping else None
        # Averaging a lookup table would cost more than training it.
        averaging = 0.05 if config.averaging and shape.kind != "text" else 0
        self.most_steps = round(self.first_stage * (1 + family.finishing))
        self.loop = Loop(
            [self.learner.model], lambda done: progress(done, self.most_steps), averaging=averaging
        )

    def _planned_steps(self, epochs: int | None) -> tuple[int, float]:
        """The most steps before finishing, and in all. The user's `epochs` covers both stages."""
        if epochs:
            limit = max(int(epochs * self.steps_per_epoch), 1)
            return math.ceil(limit / (1 + self.family.finishing)), limit
        usual_epochs = self.family.epochs * min(math.sqrt(5000 / len(self.data.train)), 1)
        # A few samples make a short epoch, but still need their updates.
        steps = usual_epochs * max(self.steps_per_epoch, _STEPS_PER_CHECK[0])
        return math.ceil(steps / self.steps_per_check) * self.steps_per_check, math.inf

    def run(self, name: str = "member") -> Member:
        networks = dict(zip(("member", "mixer"), self.learner.models, strict=False))
        with unfused_layers(), Monitor(name, self.most_steps, lambda: networks) as self.monitor:
            return self._train()

    def _train(self) -> Member:
        loop, y = self.loop, self.data.y[self.data.validation]
        warm_up = min(_WARM_UP_STEPS, math.ceil(self.first_stage / 4))
        step = self._step(self.data.train, lambda number: min((number + 1) / warm_up, 1))
        losses: list[float] = []
        for check in loop.checks(step, self.first_stage, self.steps_per_check):
            weights, logits = self._validate()
            loss, accuracy = self.objective.validate(y, logits)
            check["epoch"] = check["step"] / self.steps_per_epoch
            check["seconds"] = time.perf_counter() - self.started
            check |= {"validation_loss": loss, "validation_accuracy": accuracy}
            self.monitor.check(keras_logs(check))
            losses.append(loss)
            if loss == min(losses):
                best, best_steps = (weights, logits, accuracy), loop.steps
            if self.monitor.stopped or has_stalled(losses, self.patience, _MIN_GAIN):
                break
        (weights, logits, accuracy), history = best, loop.history.copy()
        if self.family.finishing and not self.monitor.stopped:
            weights = self._finish(weights, best_steps if self.patience else loop.steps)
        loop.progress(self.most_steps)
        network = Network.of(self.learner.model, weights)
        return Member(self.spec, network, logits, accuracy, history, loop.steps)

    def _finish(self, weights: list[np.ndarray], useful_steps: int) -> list[np.ndarray]:
        """Labels are too scarce to leave the validation samples unlearned."""
        steps = max(round(self.family.finishing * useful_steps), 2 * self.steps_per_check)
        first, end = self.loop.steps, int(min(self.loop.steps + steps, self.step_limit))
        self.learner.model.set_weights(weights)
        self.loop.averaging, self.most_steps = 0, end
        # With nothing left to validate on, callbacks that watch `val_loss` would miss it.
        step = self._step(self.data.real, lambda at: (end - at) / (end - first))
        list(self.loop.checks(step, end, self.steps_per_check))
        return self.loop.kept_weights()

    def _step(self, real: np.ndarray, rate_factor: Callable[[int], float]) -> Callable[[int], Any]:
        learner, data = self.learner, self.data
        pool = data.mix.pool(real, self.rng)
        batches = data.inputs.training_batches(pool, self.batch_size, self.rng)

        def step(number: int) -> tf.Tensor:
            batch = next(batches)
            learner.optimizer.set_rate(self.spec.learning_rate * rate_factor(number))
            arguments = [data.inputs.take(batch, self.rng), data.y[batch]]
            if data.mix.pairs:
                others = partners(batch, real, data.y, self.rng)
                arguments.append(data.inputs.take(others, self.rng))
            return learner.update(*arguments)

        return step

    def _validate(self) -> tuple[list[np.ndarray], np.ndarray]:
        """The weights as they would be kept now, and their validation logits."""
        model, forward, kept = self.learner.model, self.learner.forward, self.loop.kept_weights()
        if self.loop.averaging:
            current = model.get_weights()
            model.set_weights(kept)
        logits = batched_logits(forward, self.data.inputs, self.data.validation, forward.replicas)
        require_finite([logits], self.loop.steps)
        if self.loop.averaging:
            model.set_weights(current)
        return kept, logits
