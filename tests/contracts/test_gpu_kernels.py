"""Every traced graph can be placed on a GPU, by TensorFlow's kernel registry. Needs no GPU."""

from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from tensorflow.python.framework import func_graph, kernels

from common.backend import tf
from common.models.specs import InputShape, WGANShape
from common.training.many_small import mlp, wgan
from common.training.many_small.programs import stacked
from common.training.many_small.settings import MLPJob, MLPSchedule, WGANJob, WGANSchedule
from rmdl_aug import DCGANAugmenter, PairAugmenter
from tests.rmdl_aug.test_members import RATES, SPEC, TEXT, learner_for

# TensorFlow replaces these before it places a graph.
LOWERED = {"Placeholder", "PartitionedCall", "StatefulPartitionedCall"}


@contextmanager
def traced_operations():
    """Of every function traced inside the block, loop bodies and gradients included."""
    graphs, operations, start = [], [], func_graph.FuncGraph.__init__

    def noted(graph, *arguments, **options):
        start(graph, *arguments, **options)
        graphs.append(graph)

    with patch.object(func_graph.FuncGraph, "__init__", noted):
        yield operations
    # Keras traces layers in a scratch graph just to learn their shapes.
    real = [graph for graph in graphs if "scratch_graph" not in graph.name]
    operations += [operation for graph in real for operation in graph.get_operations()]
    assert operations


def has_kernel(operation, devices):
    def allows(constraint):
        used = operation.node_def.attr[constraint.name]
        return set(used.list.type or [used.type]) - {0} <= set(constraint.allowed_values.list.type)

    return any(
        kernel.device_type in devices and all(map(allows, kernel.constraint))
        for kernel in kernels.get_registered_kernels_for_op(operation.type).kernel
    )


def without_a_kernel(operations, devices=("GPU", "DEFAULT")):
    return {each.type for each in operations if not has_kernel(each, devices)} - LOWERED


def test_the_check_finds_an_update_that_has_no_gpu_kernel():
    table = tf.Variable(tf.ones((3, 2))).handle
    options = {"lr": 0.1, "rho": 0.9, "momentum": 0.0, "epsilon": 0.1, "indices": [0]}

    @tf.function(autograph=False)
    def update(gradient):
        tf.raw_ops.ResourceSparseApplyRMSProp(
            var=table, ms=table, mom=table, grad=gradient, **options
        )

    with traced_operations() as operations:
        update.get_concrete_function(tf.TensorSpec([1, 2]))
    assert without_a_kernel(operations) == {"ResourceSparseApplyRMSProp"}


@pytest.mark.parametrize(
    ("family", "optimizer", "shape"),
    [
        *(("dnn", optimizer, TEXT) for optimizer in RATES),
        *((family, "adam", TEXT) for family in ("cnn", "gru")),
        *(
            (family, "adam", InputShape("image", (50, 50, 3), 3))
            for family in ("dnn", "cnn", "lstm")
        ),
        ("cnn", "adam", InputShape("clip", (5, 70, 70, 1), 3)),
    ],
)
def test_members_train_and_predict(family, optimizer, shape):
    spec = replace(SPEC, family=family, optimizer=optimizer, widths=(4,), refined=True)
    with traced_operations() as operations:
        learner_for(replace(spec, dropout=0.1, input_dropout=0.1, weight_decay=0.1), shape)
    assert without_a_kernel(operations) == set()


@pytest.mark.parametrize(
    "augmenter",
    [
        DCGANAugmenter(iterations=1, width=0.1),
        DCGANAugmenter(iterations=1, width=0.1, preset="paper"),
        PairAugmenter(iterations=1),
    ],
)
def test_image_augmenters(augmenter):
    images = np.random.default_rng(0).uniform(size=(6, 10, 10, 1))
    with traced_operations() as operations:
        augmenter.fit(images, [0, 1] * 3)
    assert without_a_kernel(operations) == set()


def test_the_stacked_programs_of_small_models_compile_for_a_gpu():
    tf.function(tf.abs, jit_compile=True)(tf.ones(1))  # XLA registers its kernels on first use.
    rows, shape = np.zeros((70, 3)), WGANShape(3, 2, 4, 4, "membership", column_noise=True)
    schedule = WGANSchedule(1, 2, 0.1, clip=0.1, penalty=1.0)
    for run in (
        wgan.start_run(WGANJob(rows, shape, schedule, 0, bounds=np.ones((3, 3)))),
        mlp.start_run(MLPJob(rows, np.arange(70) % 2, 2, 3, MLPSchedule(hidden=(5,)), 0)),
    ):
        stack = tf.nest.map_structure(lambda leaf: np.stack([leaf] * 2), (run.state, run.constants))
        with traced_operations() as operations:
            stacked(run.program).get_concrete_function(*stack, tf.constant(1))
        assert without_a_kernel(operations, ["XLA_GPU_JIT"]) == set()
