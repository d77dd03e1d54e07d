"""The one WGAN trainer, for any number of independent GANs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from common.files import PathLike
from common.models.network import Network
from common.models.trained_wgan import TrainedWGAN
from common.progress import Progress, silent
from common.training.many_small import loop
from common.training.many_small.optimizers import empty_slots
from common.training.many_small.programs import Tree, stacks_models
from common.training.many_small.settings import WGANJob
from common.training.many_small.wgan_parts import Parts
from common.training.many_small.wgan_step import WGANStep
from common.training.strategy import current_strategy

_MIN_GAIN = 0.1
# From this many critic updates, padding costs more than a program for each class size.
_LONG_RUN = 100_000


def train_wgans(
    jobs: Sequence[WGANJob], *, progress: Progress = silent, checkpoint_dir: PathLike | None = None
) -> list[TrainedWGAN]:
    """Train every job. A GAN's result depends on its own job alone."""
    parts_of = cache(Parts.of)
    parts = [parts_of(job.shape, job.parts) for job in jobs]
    lengths = _padded_lengths(jobs, parts)
    runs = [start_run(*one) for one in zip(jobs, parts, lengths, strict=True)]
    loop.train(
        runs,
        what="generators",
        progress=progress,
        checkpoint_dir=checkpoint_dir,
        identity=[repr((job.schedule, own)) for job, own in zip(jobs, parts, strict=True)],
    )
    return [as_trained(job, run) for job, run in zip(jobs, runs, strict=True)]


def start_run(job: WGANJob, parts: Parts | None = None, length: int | None = None) -> loop.Run:
    """An untrained GAN, with its rows padded to `length`."""
    parts, schedule = parts or Parts.of(job.shape, job.parts), job.schedule
    rng, (count, width) = np.random.default_rng(job.seed), job.rows.shape
    length = length or _padded_lengths([job], [parts])[0]
    state: Tree = {"iteration": np.int32(0)}
    for role, template in (("generator", parts.generator), ("critic", parts.critic)):
        state[role] = template.initial_weights(rng)
        state[f"{role}_buffers"] = template.initial_buffers()
        state[f"{role}_slots"] = empty_slots(schedule.optimizer, state[role])
    state["average"] = state["generator"]
    if job.bounds is not None:
        state["generator_buffers"][-1] = loop.pad(job.bounds, 3, job.shape.width)
    in_batch = np.arange(min(length, schedule.batch_size)) < count
    rate = schedule.learning_rate
    constants = {
        "rows": loop.pad(job.rows, length, job.shape.width),
        "count": np.int32(count),
        "shares": (in_batch / in_batch.sum()).astype(np.float32)[:, None],
        "columns": (np.arange(job.shape.width) < width).astype(np.float32),
        "rates": [np.float32(rate), np.float32(schedule.critic_learning_rate or rate)],
        "key": rng.integers(2**32, dtype=np.uint32),
    }
    # These settings reach the program as tensors, or not at all.
    compiled = replace(
        schedule,
        iterations=1,
        learning_rate=1,
        critic_learning_rate=None,
        iterations_per_check=1,
        patience=None,
    )
    return loop.Run(
        job.name,
        WGANStep(job.shape, compiled, parts),
        state,
        constants,
        steps=schedule.iterations,
        steps_per_check=schedule.iterations_per_check,
        networks=lambda run: {
            role: network.to_keras() for role, network in _networks(parts, run.state).items()
        },
        patience=schedule.patience,
        min_gain=_MIN_GAIN,
        best=state,
    )


def as_trained(job: WGANJob, run: loop.Run) -> TrainedWGAN:
    step: Any = run.program
    is_own = job.parts.build_generator or job.parts.build_critic
    own = _networks(step.parts, run.best) if is_own else {}
    return TrainedWGAN(
        shape=job.shape,
        width=job.rows.shape[1],
        generator_weights=run.best["average"],
        bounds=[] if job.bounds is None else run.best["generator_buffers"][-1:],
        critic_weights=run.best["critic"],
        iterations=int(run.best["iteration"]),
        history=run.history,
        own_generator=own["generator"] if job.parts.build_generator else None,
        own_critic=own["critic"] if job.parts.build_critic else None,
    )


def _networks(parts: Parts, state: Tree) -> dict[str, Network]:
    return {
        "generator": parts.generator.network(state["average"], state["generator_buffers"]),
        "critic": parts.critic.network(state["critic"], state["critic_buffers"]),
    }


def _padded_lengths(jobs: Sequence[WGANJob], parts: Sequence[Parts]) -> list[int]:
    """Only equal shapes stack or share a program, which is worth some padding."""
    stacks = stacks_models(current_strategy())
    lengths, padded = [], []
    for position, (job, own) in enumerate(zip(jobs, parts, strict=True)):
        count, schedule = len(job.rows), job.schedule
        is_long = schedule.iterations * schedule.critic_updates >= _LONG_RUN
        lengths.append(count if count <= schedule.batch_size else 1 << (count - 1).bit_length())
        if count <= schedule.batch_size and own.ignores_padding and (stacks or not is_long):
            padded.append(position)
    longest = max((-(-lengths[at] // 4) * 4 for at in padded), default=0)
    for at in padded:
        lengths[at] = min(longest, jobs[at].schedule.batch_size)
    return lengths
