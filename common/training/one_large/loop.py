"""The loop for one large model: each replica takes a share of every batch.

Every worker holds all the data and draws the same batches from the same seed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import joblib
import numpy as np

from common.backend import tf
from common.models.tensors import as_tensor
from common.training.callbacks import Monitor
from common.training.checkpoints import Checkpoint
from common.training.monitoring import require_finite
from common.training.strategy import compiles_large_model, current_strategy

_STEPS_PER_CHECK = 100
_STEPS_PER_AVERAGING = 4


@dataclass
class Loop:
    """Takes the steps of one model, or of several that learn together, and pauses at checks."""

    models: Sequence[Any]
    progress: Callable[[int], None]
    """Called with the steps done."""
    loss_names: Sequence[str] = ("loss",)
    averaging: float = 0.0
    """The least share of the newest weights in the first model's moving average; 0 keeps none."""
    checkpoint: Checkpoint | None = None
    optimizers: Sequence[Any] = ()
    """Whose state a checkpoint holds too."""
    on_checkpoint: Callable[[], None] = lambda: None
    steps: int = 0
    history: list[dict[str, float]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.average = self.models[0].get_weights() if self.averaging else []
        if self.checkpoint and (saved := self.checkpoint.read()):
            values, self.average, self.history = saved
            self.steps = int(self.history[-1]["step"])
            for variable, value in zip(self._variables(), values, strict=True):
                variable.assign(value)

    def checks(
        self, step: Callable[[int], tf.Tensor], until: int, steps_per_check: int
    ) -> Iterator[dict[str, float]]:
        """Train until that many steps are done. Each check yields its entry in `history`.

        `step` takes its number, from 0, and returns each replica's share of each loss.
        """
        self.progress(self.steps)
        while self.steps < until:
            losses = []
            for number in range(self.steps, min(self.steps + steps_per_check, until)):
                losses.append(step(number))
                self.steps += 1
                if self.averaging and self.steps % min(_STEPS_PER_AVERAGING, until) == 0:
                    self._update_average()
                self.progress(self.steps)
            means = np.sum(losses, axis=(0, 1)).reshape(-1) / len(losses)
            weights = (weight.numpy() for model in self.models for weight in model.weights)
            require_finite([means, *weights], self.steps)
            named = dict(zip(self.loss_names, means.tolist(), strict=True))
            self.history.append({"step": self.steps} | named)
            yield self.history[-1]
            if self.checkpoint and (self.checkpoint.due() or self.steps == until):
                values = [np.asarray(variable.numpy()) for variable in self._variables()]
                self.checkpoint.write((values, self.average, self.history))
                self.on_checkpoint()

    def run(
        self,
        step: Callable[[int], tf.Tensor],
        until: int,
        monitor: Monitor,
        at_check: Callable[[], None] = lambda: None,
    ) -> None:
        """Train until that many steps are done, or a callback stops it."""
        for check in self.checks(step, until, _STEPS_PER_CHECK):
            monitor.check(check)
            at_check()
            if monitor.stopped:
                break

    def kept_weights(self) -> list[np.ndarray]:
        """The first model's: averaged, if an average is kept."""
        if self.averaging:
            return [weight.copy() for weight in self.average]
        return self.models[0].get_weights()

    def _update_average(self) -> None:
        """Early on it is short, so that it does not remember the untrained weights."""
        share = max(min(8 * _STEPS_PER_AVERAGING / self.steps, 1), self.averaging)
        for old, now in zip(self.average, self.models[0].get_weights(), strict=True):
            old += share * (now - old)

    def _variables(self) -> list[Any]:
        owners = (*self.models, *self.optimizers)
        return [variable for owner in owners for variable in owner.variables]


class DataParallel:
    """Runs `step` on every replica's share of a batch, and joins the results along axis 0.

    A batch is arrays or CSR matrices that match `specs`, of a length that `replicas` divides.
    """

    def __init__(
        self, step: Callable[..., tf.Tensor], specs: list[Any], *, fixed_shapes: bool = False
    ) -> None:
        strategy = current_strategy()
        self.replicas = replicas = strategy.num_replicas_in_sync

        def step_on_share(*batch: Any) -> tf.Tensor:
            return step(*(_own_share(part, replicas) for part in batch))

        def run(*batch: Any) -> tf.Tensor:
            if replicas == 1:
                return strategy.run(step, args=batch)
            return strategy.gather(strategy.run(step_on_share, args=batch), axis=0)

        function = tf.function(run, autograph=False, jit_compile=compiles_large_model(fixed_shapes))
        self._specs, self._run = specs, function.get_concrete_function(*specs)

    def __call__(self, *batch: Any) -> tf.Tensor:
        return self._run(*map(as_tensor, batch, self._specs, strict=True))

    def fingerprint(self) -> str:
        """Of the traced operations and constants, so that an edit to a user's code changes it."""
        graph = self._run.graph.as_graph_def()
        nodes = [*graph.node, *(node for own in graph.library.function for node in own.node_def)]
        return joblib.hash(sorted(f"{node.op} {node.attr.get('value')}" for node in nodes))


def _own_share(values: Any, replicas: int) -> Any:
    size = tf.shape(values, tf.int64)[0] // replicas
    first = size * tf.cast(tf.distribute.get_replica_context().replica_id_in_sync_group, tf.int64)
    if isinstance(values, tf.SparseTensor):
        return tf.sparse.slice(values, [first, 0], [size, values.shape[1]])
    return values[first : first + size]
