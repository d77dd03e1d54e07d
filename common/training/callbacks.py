"""Keras's callbacks, for loops that are not `model.fit`. An epoch, to them, is one check."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Self

import numpy as np

from common.errors import InputError
from common.training.strategy import current_strategy, is_chief

Callbacks = Sequence[Any] | None
"""Instances of `keras.callbacks.Callback`."""

_active: ContextVar[tuple[Any, ...]] = ContextVar("callbacks", default=())


@contextmanager
def use_callbacks(callbacks: Callbacks) -> Iterator[None]:
    """Call these too, for every network that is trained inside the block."""
    if callbacks:
        _require_usable(callbacks)
    token = _active.set((*_active.get(), *(callbacks or ())))
    try:
        yield
    finally:
        _active.reset(token)


def _require_usable(callbacks: Any) -> None:
    from common.backend import keras

    if not isinstance(callbacks, list | tuple) or not all(
        isinstance(one, keras.callbacks.Callback) for one in callbacks
    ):
        raise InputError(f"callbacks must be a list of Keras callbacks, not {callbacks!r}")
    changing = (
        keras.callbacks.BackupAndRestore,
        keras.callbacks.LearningRateScheduler,
        keras.callbacks.ModelCheckpoint,
        keras.callbacks.ReduceLROnPlateau,
        keras.callbacks.SwapEMAWeights,
    )
    for one in callbacks:
        if isinstance(one, changing) or getattr(one, "restore_best_weights", False):
            raise InputError(
                f"this {type(one).__name__} would change or store weights or rates, but callbacks"
                " here only watch and stop; see preset= and checkpoint_dir="
            )


class Monitor:
    """One training, as its callbacks see it in `self.model`. Use it in a `with` block.

    Attributes
    ----------
    name : str
        What is being trained.
    stop_training : bool
        A callback sets it to end this training at this check.
    networks : callable
        Returns the Keras models by name, with their present weights.
    """

    def __init__(
        self, name: str, steps: int, networks: Callable[[], Mapping[str, Any]] = dict
    ) -> None:
        self.name, self.networks, self.stop_training = name, networks, False
        self._steps, self._checks, self._logs = steps, 0, dict[str, float]()
        self._callbacks: list[Any] = []
        self._writers: list[Any] = []

    def __enter__(self) -> Self:
        for callback in _active.get():
            from common.backend import keras, tf

            # Its own methods need an optimiser and a graph, so only its folder is used.
            if isinstance(callback, keras.callbacks.TensorBoard):
                if is_chief():
                    self._writers.append(tf.summary.create_file_writer(self._folder(callback)))
                continue
            self._callbacks.append(callback)
            callback.set_model(self)
            callback.set_params({"steps": self._steps, "epochs": None, "verbose": 0})
            callback.on_train_begin({})
        return self

    def __exit__(self, error: type | None, *details: Any) -> None:
        for writer in self._writers:
            writer.close()
        for callback in self._callbacks if error is None else ():
            callback.on_train_end(self._logs)

    @property
    def stopped(self) -> bool:
        """Whether a callback asked to stop. On a cluster all workers ask, and stop together."""
        strategy = current_strategy()
        if strategy.cluster_resolver is None:
            return self.stop_training
        from common.backend import tf

        vote = tf.constant(float(self.stop_training))
        votes = strategy.experimental_distribute_values_from_function(lambda _: vote)
        return bool(strategy.reduce("SUM", votes, axis=None) > 0)

    def check(self, logs: Mapping[str, float]) -> None:
        """Report the losses, with the steps done as `step`."""
        self._logs = dict(logs)
        for tf in self._writing():
            for name in logs.keys() - {"step"}:
                tf.summary.scalar(name, logs[name], step=int(logs["step"]))
        for callback in self._callbacks:
            callback.on_epoch_begin(self._checks, {})
            callback.on_epoch_end(self._checks, self._logs)
        self._checks += 1

    def images(self, name: str, draw: Callable[[], np.ndarray], step: int) -> None:
        """Show a picture of bytes in TensorBoard. It is drawn only if one is listening."""
        for tf in self._writing():
            tf.summary.image(name, np.atleast_3d(draw())[None], step=step)

    def _writing(self) -> Iterator[Any]:
        for writer in self._writers:
            from common.backend import tf

            with writer.as_default():
                yield tf
            writer.flush()

    def _folder(self, tensorboard: Any) -> str:
        """A run of its own for each training, numbered in order."""
        root = Path(tensorboard.log_dir)
        root.mkdir(parents=True, exist_ok=True)
        return str(root / f"{len(list(root.iterdir())) + 1:02} {self.name}")
