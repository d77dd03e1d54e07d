"""The XLA program of every model family, to be replayed on a GPU that has no TensorFlow.

    python -m benchmarks.xla_programs EXPORTER.py FOLDER [NAME ...]

`EXPORTER.py` defines `export(name, function, folder)`, which saves the StableHLO of a function
without arguments, with its inputs and its results on this machine. Each training program is taken
from a real `fit`, which is stopped at its first step.
"""

import runpy
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.datasets import load_wine

from benchmarks.encoder_cases import CASES
from common.backend import tf
from common.features.pretrained.images import summarising_network
from common.features.pretrained.networks import load_text_network
from common.io.encoder_files import DINOV2, MINILM, fetch_encoder
from common.models.specs import InputShape
from common.training.many_small import programs
from common.training.one_large.loop import DataParallel
from hcc_wgan_dnn import FilteredWGAN, WGANDNNClassifier
from rmdl_aug import DCGANAugmenter, PairAugmenter, RMDLClassifier
from rmdl_aug.ensemble import learner, member_training
from rmdl_aug.ensemble.families import draw_member
from rmdl_aug.presets import PRESETS
from wgan_mtd import WGANMTD

Function = Callable[[], Any]
STACKED_MODELS = 32
STEPS = 5
"""In one call. Training magnifies rounding, so only a short program can be checked."""


class FirstStep(BaseException):
    """Ends a fit. It is no `Exception`, which an ensemble would take for a member's failure."""


def first_call(owner: type, method: str, fit: Function, wanted: Any = lambda *_: True) -> tuple:
    """The arguments of the first such call that `fit` makes."""
    original = getattr(owner, method)

    def stop(*arguments: Any) -> Any:
        if wanted(*arguments):
            raise FirstStep(*arguments)
        return original(*arguments)

    try:
        with patch.object(owner, method, stop):
            fit()
    except FirstStep as stopped:
        return stopped.args
    raise LookupError(f"the fit never called {owner.__name__}.{method}")


def many_small(model: Any, kind: str = "WGANStep") -> Function:
    """The weights and losses of a stack of models, each with noise of its own."""
    X, y = load_wine(return_X_y=True)
    _, calls = first_call(
        programs.Runner,
        "run",
        partial(model.fit, X[::4], y[::4]),
        lambda _, calls: type(calls[0][0]).__name__ == kind,
    )
    program, (state, constants), _ = calls[0]
    models = [(state, constants | {"key": np.uint32(key)}) for key in range(STACKED_MODELS)]
    stack = tf.nest.map_structure(lambda *leaves: tf.constant(np.stack(leaves)), *models)

    def advance() -> Any:
        states, report = programs.stacked(program)(*stack, tf.constant(STEPS))
        weights = [tf.reshape(weight, [-1]) for weight in states["average"]]
        return tf.concat(weights, 0), report

    return advance


def one_large(model: Any) -> Function:
    """The losses of several updates on one batch of CIFAR-10."""
    variables = []

    def noted(create: Any, **options: Any) -> tf.Variable:
        variables.append(create(**options))
        return variables[-1]

    with (
        tf.variable_creator_scope(noted),
        patch.object(learner, "convolution_precision", lambda: "mixed_bfloat16"),
    ):
        fit = partial(model.fit, *CASES["cifar10"]().draw(0))
        update, *batch = first_call(DataParallel, "__call__", fit)
    tensors = [tf.constant(part) for part in batch]

    def updates() -> tf.Tensor:
        for variable in variables:  # The exporter overlooks one that is used only by its handle.
            variable.read_value()
        return tf.concat([update._run(*tensors) for _ in range(STEPS)], 0)

    return updates


def member_gradients(model: Any, case: str) -> Function:
    """The loss and gradients on one batch, for the members whose updates never go through XLA."""
    fit = partial(model.fit, *CASES[case]().draw(0))
    training, *_ = first_call(member_training.MemberTraining, "run", fit)
    network, batch = training.learner.model, training.data.train[: training.batch_size]
    inputs, y = training.data.inputs.take(batch, training.rng), tf.constant(training.data.y[batch])
    inputs = tf.constant(inputs.toarray() if hasattr(inputs, "toarray") else inputs)

    def gradients() -> Any:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(training.objective.losses(y, network(inputs, training=True)))
        each = map(tf.convert_to_tensor, tape.gradient(loss, network.trainable_weights))
        return loss, tf.stack([tf.norm(gradient) for gradient in each])

    return gradients


def starting_with(family: str, kind: str) -> RMDLClassifier:
    """An ensemble whose first member is of that family."""
    name, config = "rnn" if family in ("gru", "lstm") else family, PRESETS["default"]
    config = replace(config, families={kind: {name: config.families[kind][name]}}, encoder="none")
    for random_state in count():
        seed = int(np.random.default_rng(random_state).integers(2**31))
        if draw_member(config, InputShape(kind, (32, 32, 3), 2), seed, 0)[0].family == family:
            break
    return RMDLClassifier(preset=config, random_state=random_state)


def text_encoder() -> Function:
    tokens = tf.constant(np.random.default_rng(0).integers(30_000, size=(4, 256), dtype=np.int32))
    return partial(load_text_network(fetch_encoder(MINILM)), tokens)


def image_encoder() -> Function:
    images = tf.random.stateless_normal((2, 224, 224, 3), (0, 0))
    return partial(summarising_network(fetch_encoder(DINOV2), (16, 16)), images)


PROGRAMS: dict[str, Callable[[], Function]] = {
    "wgan_mtd": partial(many_small, WGANMTD(random_state=0)),
    "wgan_mtd_paper": partial(many_small, WGANMTD(preset="paper", random_state=0)),
    "filtered_wgan": partial(many_small, FilteredWGAN(random_state=0)),
    "filtered_wgan_paper": partial(many_small, FilteredWGAN(preset="paper", random_state=0)),
    "table_dnn": partial(many_small, WGANDNNClassifier(random_state=0), "MLPStep"),
    "image_dnn": partial(one_large, starting_with("dnn", "image")),
    "image_cnn": partial(one_large, starting_with("cnn", "image")),
    "image_gru": partial(member_gradients, starting_with("gru", "image"), "cifar10"),
    "image_lstm": partial(member_gradients, starting_with("lstm", "image"), "cifar10"),
    **{
        f"text_{family}": partial(member_gradients, starting_with(family, "text"), "imdb")
        for family in ("dnn", "cnn", "gru", "lstm")
    },
    "pairs": partial(one_large, PairAugmenter(random_state=0)),
    "dcgan": partial(one_large, DCGANAugmenter(width=1.0, random_state=0)),
    "dcgan_paper": partial(one_large, DCGANAugmenter(preset="paper", random_state=0)),
    "text_encoder": text_encoder,
    "image_encoder": image_encoder,
}

if __name__ == "__main__":
    exporter, folder, *names = sys.argv[1:]
    export = runpy.run_path(exporter)["export"]
    for name in names or PROGRAMS:
        export(name, PROGRAMS[name](), folder)
        print(f"Exported {name}", flush=True)
