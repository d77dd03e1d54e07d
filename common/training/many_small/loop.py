"""The loop for many tiny, independent models. Each advances many steps inside one XLA call."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from common.backend import tf
from common.files import PathLike
from common.progress import Progress, silent
from common.training.callbacks import Monitor
from common.training.checkpoints import Checkpoint
from common.training.many_small.programs import Program, Runner, Tree
from common.training.monitoring import has_stalled, require_finite
from common.training.strategy import is_chief, require_same_on_workers


def repeat(
    step: Callable[[Tree], tuple[Tree, tf.Tensor]],
    state: Tree,
    steps: tf.Tensor,
    no_loss: tf.Tensor,
) -> tuple[Tree, tf.Tensor]:
    """Inside a program: the state after `steps` steps, and their mean loss."""

    def body(done: tf.Tensor, state: Tree, total: tf.Tensor) -> tuple:
        state, loss = step(state)
        return done + 1, state, total + loss

    _, state, total = tf.while_loop(lambda done, *_: done < steps, body, (0, state, no_loss))
    return state, total / tf.cast(steps, tf.float32)


def pad(values: np.ndarray, rows: int, columns: int) -> np.ndarray:
    padded = np.zeros((rows, columns), np.float32)
    padded[: values.shape[0], : values.shape[1]] = values
    return padded


@dataclass
class Run:
    """One model in training.

    With `patience`, the report's `score` (lower is better) decides when to stop: after that many
    checks without improving by the fraction `min_gain`. The best state is then the one kept.
    """

    name: str
    program: Program
    state: Tree
    constants: Tree
    steps: int
    steps_per_check: int
    networks: Callable[[Run], Mapping[str, Any]]
    """Its Keras models by role, as they are now."""
    patience: int | None = None
    min_gain: float = 0.0
    best: Tree = None
    history: list[dict[str, float]] = field(default_factory=list)

    @property
    def done(self) -> int:
        return int(self.history[-1]["step"]) if self.history else 0

    @property
    def next_steps(self) -> int:
        return min(self.steps_per_check, self.steps - self.done)

    @property
    def finished(self) -> bool:
        scores = [check["score"] for check in self.history] if self.patience else []
        return self.done >= self.steps or has_stalled(scores, self.patience, self.min_gain)

    def absorb(self, state: Tree, report: Tree) -> None:
        done = self.done + self.next_steps
        require_finite(tf.nest.flatten((state, report)), done)
        check = {"step": done} | {name: float(value) for name, value in report.items()}
        if self.patience is None or all(check["score"] < old["score"] for old in self.history):
            self.best = state
        self.state = state
        self.history.append(check)


def train(
    runs: Sequence[Run],
    *,
    what: str,
    progress: Progress = silent,
    checkpoint_dir: PathLike | None = None,
    identity: object = None,
) -> None:
    """Advance every run until it is finished. `identity` is what else decides their results.

    To callbacks, the runs are one training called `what`, and stop together.
    """
    require_same_on_workers(*tf.nest.flatten([(run.state, run.constants) for run in runs]))
    checkpoint = Checkpoint(
        checkpoint_dir,
        (identity, [(run.state, run.constants, run.steps) for run in runs]),
        writes=is_chief(),
    )
    for run, saved in zip(runs, checkpoint.read() or [], strict=False):
        (run.state, run.best), run.history = saved
    named, runner, total = _by_name(runs), Runner(), sum(run.steps for run in runs)

    def networks() -> dict[str, Any]:
        return {
            f"{role}/{name}": model
            for name, run in named.items()
            for role, model in run.networks(run).items()
        }

    def write_checkpoint() -> None:
        checkpoint.write([(_arrays((run.state, run.best)), run.history) for run in runs])

    with Monitor(what, max((run.steps for run in runs), default=0), networks) as monitor:
        while True:
            active = [] if monitor.stopped else [run for run in runs if not run.finished]
            progress(f"Training {what}", total - sum(run.steps - run.done for run in active), total)
            if not active:
                break
            calls = [(run.program, (run.state, run.constants), run.next_steps) for run in active]
            for run, result in zip(active, runner.run(calls), strict=True):
                run.absorb(*result)
            if checkpoint.due():
                write_checkpoint()
            monitor.check(_logs(named))
    if checkpoint_dir is not None:
        write_checkpoint()


def _arrays(tree: Tree) -> Tree:
    """A file keeps the type of an array, but not of a scalar."""
    return tf.nest.map_structure(np.asarray, tree)


def _by_name(runs: Sequence[Run]) -> dict[str, Run]:
    """The models of several fits have the same names, so these are numbered."""
    counts, seen, named = Counter(run.name for run in runs), Counter[str](), {}
    for run in runs:
        seen[run.name] += 1
        named[f"{run.name}, fit {seen[run.name]}" if counts[run.name] > 1 else run.name] = run
    return named


def _logs(runs: Mapping[str, Run]) -> dict[str, float]:
    """Each loss's mean over the runs, and each run's own. A finished run keeps its last."""
    by_loss: dict[str, dict[str, float]] = {}
    for name, run in runs.items():
        for loss, value in run.history[-1].items():
            by_loss.setdefault(loss, {})[name] = value
    logs = {"step": max(by_loss.pop("step").values())}
    for loss, values in by_loss.items():
        logs[loss] = sum(values.values()) / len(values)
        if len(runs) > 1:
            logs |= {f"{loss}/{name}": value for name, value in values.items()}
    return logs
