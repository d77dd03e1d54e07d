"""Compiling and running a program, for many models at once.

A program is `advance(state, constants, steps) -> (state, report)`, written for one model. `steps`
is a tensor, so that a new iteration count does not compile again, and programs that compare equal
are compiled once. On one CPU the models run side by side on threads. On a GPU or several replicas
they are stacked along a leading axis, and each replica takes its own share; no gradients are
exchanged.
"""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import joblib
import numpy as np
from cachetools import LRUCache

from common.backend import tf
from common.training.strategy import current_strategy, on_gpu

Tree = Any
"""Arrays nested in dicts and lists."""
Program = Callable[[Tree, Tree, tf.Tensor], tuple[Tree, Tree]]
Model = tuple[Tree, Tree]
"""A state and its constants."""

KEPT_PROGRAMS = 6
"""For later fits. Each holds tens of megabytes."""


class Compiled:
    """A program for one model's shapes, on the CPU.

    TensorFlow never frees what it compiles for eager calls, but a session's programs go with it.
    """

    def __init__(self, program: Program, model: Model) -> None:
        function = tf.function(lambda *inputs: program(*inputs), jit_compile=True, autograph=False)
        specs = tf.nest.map_structure(_spec, (*model, np.int32(0)))
        traced = function.get_concrete_function(*specs)
        with tf.Graph().as_default() as graph:
            inputs = tf.nest.map_structure(
                lambda spec: tf.compat.v1.placeholder(spec.dtype, spec.shape), specs
            )
            self._outputs = traced(*inputs)
        self._inputs = tf.nest.flatten(inputs)
        # -1 runs it on the calling thread. One call needs none of TensorFlow's graph optimisers.
        options = tf.compat.v1.ConfigProto(inter_op_parallelism_threads=-1, device_count={"GPU": 0})
        options.graph_options.rewrite_options.disable_meta_optimizer = True
        self._session = tf.compat.v1.Session(graph=graph, config=options)

    def __call__(self, model: Model, steps: int) -> tuple[Tree, Tree]:
        values = tf.nest.flatten((*model, np.int32(steps)))
        return self._session.run(self._outputs, dict(zip(self._inputs, values, strict=True)))


recent: LRUCache = LRUCache(KEPT_PROGRAMS)


class Runner:
    """Advances models. It keeps all that it compiles, so one training never compiles twice."""

    def __init__(self) -> None:
        self._compiled: dict[tuple, Compiled] = {}

    def run(self, calls: list[tuple[Program, Model, int]]) -> list[tuple[Tree, Tree]]:
        """Each model's state and report after its number of steps."""
        strategy = current_strategy()
        if stacks_models(strategy):
            return _run_stacked(strategy, calls)
        # More threads than cores, so that three models share two cores evenly.
        with ThreadPoolExecutor(2 * joblib.cpu_count()) as pool:
            started = [
                pool.submit(self._compiled_for(program, model), model, steps)
                for program, model, steps in calls
            ]
            return [one.result() for one in started]

    def _compiled_for(self, program: Program, model: Model) -> Compiled:
        key = program, _shapes(model)
        if key not in self._compiled:
            self._compiled[key] = recent[key] = recent.get(key) or Compiled(program, model)
        return self._compiled[key]


def stacks_models(strategy: tf.distribute.Strategy) -> bool:
    return strategy.num_replicas_in_sync > 1 or on_gpu()


def stacked(program: Program) -> Any:
    """`program`, for models along a leading axis."""

    def advance_stack(states: Tree, constants: Tree, steps: tf.Tensor) -> Tree:
        return tf.vectorized_map(
            lambda model: program(model[0], model[1], steps), (states, constants)
        )

    return tf.function(advance_stack, jit_compile=True, autograph=False)


@lru_cache(KEPT_PROGRAMS)
def _spread(program: Program, strategy: tf.distribute.Strategy) -> Any:
    advance_stack = stacked(program)

    def spread(shares: Tree, steps: tf.Tensor) -> Tree:
        results = strategy.run(advance_stack, args=(*shares, steps))
        return tf.nest.map_structure(lambda leaf: strategy.gather(leaf, axis=0), results)

    return tf.function(spread, autograph=False)


def _run_stacked(
    strategy: tf.distribute.Strategy, calls: list[tuple[Program, Model, int]]
) -> list[tuple[Tree, Tree]]:
    alike = defaultdict(list)
    for position, (program, model, steps) in enumerate(calls):
        alike[program, steps, _shapes(model)].append(position)
    results: dict[int, tuple[Tree, Tree]] = {}
    for (program, steps, _), positions in alike.items():
        shares = _shared_out(strategy, [calls[at][1] for at in positions])
        stack = _spread(program, strategy)(shares, tf.constant(steps))
        stack = tf.nest.map_structure(lambda leaf: leaf.numpy(), stack)
        for row, position in enumerate(positions):
            results[position] = tf.nest.map_structure(lambda leaf: leaf[row], stack)  # noqa: B023
    return [results[position] for position in range(len(calls))]


def _shared_out(strategy: tf.distribute.Strategy, models: list[Model]) -> Tree:
    # A power of two, so that models which stop early cause few new shapes.
    share = 1 << (-(-len(models) // strategy.num_replicas_in_sync) - 1).bit_length()

    def replica_share(context: tf.distribute.experimental.ValueContext) -> Tree:
        first = context.replica_id_in_sync_group * share
        mine = [models[at % len(models)] for at in range(first, first + share)]
        return tf.nest.map_structure(lambda *leaves: tf.constant(np.stack(leaves)), *mine)

    return strategy.experimental_distribute_values_from_function(replica_share)


def _spec(leaf: Any) -> tf.TensorSpec:
    return tf.TensorSpec(leaf.shape, leaf.dtype)


def _shapes(tree: Tree) -> tuple:
    return tuple(leaf.shape for leaf in tf.nest.flatten(tree))
