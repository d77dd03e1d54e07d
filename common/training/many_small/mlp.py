"""Training any number of independent classifier networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from common.backend import tf
from common.files import PathLike
from common.models.mlp import build_mlp
from common.models.trained_mlp import TrainedMLP
from common.progress import Progress, silent
from common.training.many_small import loop, noise
from common.training.many_small.optimizers import Weights, descend, empty_slots, moving_average
from common.training.many_small.programs import KEPT_PROGRAMS, Tree
from common.training.many_small.settings import MLPJob
from common.training.many_small.template import Template

_STEPS_PER_CHECK = 250
_MIN_GAIN = 0.01


def train_mlps(
    jobs: Sequence[MLPJob], *, progress: Progress = silent, checkpoint_dir: PathLike | None = None
) -> list[TrainedMLP]:
    longest = max((len(job.rows) for job in jobs), default=0)
    runs = [start_run(job, longest) for job in jobs]
    loop.train(
        runs,
        what="classifiers",
        progress=progress,
        checkpoint_dir=checkpoint_dir,
        identity=[repr(job.schedule) for job in jobs],
    )
    return [
        TrainedMLP(_sizes(job), run.best["average"], run.history)
        for job, run in zip(jobs, runs, strict=True)
    ]


def start_run(job: MLPJob, length: int = 0) -> loop.Run:
    """An untrained network, with its rows padded to at least `length`."""
    rng, schedule, template = np.random.default_rng(job.seed), job.schedule, _template(_sizes(job))
    weights = template.initial_weights(rng)
    state = {
        "weights": weights,
        "average": weights,
        "slots": empty_slots(schedule.optimizer, weights),
        "step": np.int32(0),
    }
    constants = {
        "train": _padded(job.rows, job.y, job.width, length),
        "check": _padded(*job.check, job.width) if job.check else {},
        "rate": np.float32(schedule.rate),
        "weight_decay": np.float32(schedule.weight_decay),
        "key": rng.integers(2**32, dtype=np.uint32),
    }
    return loop.Run(
        "classifier",
        MLPStep(template, schedule.batch_size, schedule.averaging, schedule.optimizer),
        state,
        constants,
        schedule.network_iterations,
        _STEPS_PER_CHECK,
        lambda run: {"network": template.network(run.state["average"], []).to_keras()},
        schedule.patience if job.check else None,
        _MIN_GAIN,
    )


@dataclass(frozen=True)
class MLPStep:
    """The program: updates on random batches, and then the loss on the check rows, if any."""

    network: Template
    batch_size: int
    averaging: float
    optimizer: str

    def __call__(self, state: Tree, constants: Tree, steps: tf.Tensor) -> tuple[Tree, Tree]:
        state, loss = loop.repeat(
            lambda state: self.update(state, constants), state, steps, tf.zeros([])
        )
        if not (check := constants["check"]):
            return state, {"loss": loss}
        present = tf.cast(tf.range(check["y"].shape[0]) < check["count"], tf.float32)
        held_out = self.losses(state["average"], check["rows"], check["y"])
        score = tf.reduce_sum(present * held_out) / tf.cast(check["count"], tf.float32)
        return state, {"loss": loss, "score": score}

    def update(self, state: Tree, constants: Tree) -> tuple[Tree, tf.Tensor]:
        train, weights, step = constants["train"], state["weights"], state["step"]
        keys = noise.split(noise.fold(constants["key"], step), self.batch_size)
        batch, rate = noise.below(keys, train["count"]), constants["rate"]
        with tf.GradientTape() as tape:
            tape.watch(weights)
            rows, y = tf.gather(train["rows"], batch), tf.gather(train["y"], batch)
            loss = tf.reduce_mean(self.losses(weights, rows, y))
        decayed = [weight * (1 - rate * constants["weight_decay"]) for weight in weights]
        gradients = tape.gradient(loss, weights)
        weights, slots = descend(self.optimizer, decayed, gradients, state["slots"], rate, step + 1)
        average = moving_average(state["average"], weights, self.averaging, step)
        return {"weights": weights, "average": average, "slots": slots, "step": step + 1}, loss

    def losses(self, weights: Weights, rows: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
        log_probabilities = tf.nn.log_softmax(self.network(weights, [], rows)[0])
        return -tf.reduce_sum(tf.one_hot(y, log_probabilities.shape[1]) * log_probabilities, axis=1)


@lru_cache(KEPT_PROGRAMS)
def _template(sizes: tuple[int, ...]) -> Template:
    return Template(sizes, build_mlp(sizes, seed=0))


def _sizes(job: MLPJob) -> tuple[int, ...]:
    return (job.width, *job.schedule.hidden, job.classes)


def _padded(rows: np.ndarray, y: np.ndarray, width: int, length: int = 0) -> Tree:
    """To a power of two, so that tables of nearly the same length share a program."""
    length = 1 << (max(len(rows), length) - 1).bit_length()
    return {
        "rows": loop.pad(rows, length, width),
        "y": np.resize(y, length).astype(np.int32),
        "count": np.int32(len(rows)),
    }
