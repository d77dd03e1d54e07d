from collections import Counter
from dataclasses import replace

import keras
import numpy as np
import pytest
import tensorflow as tf
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import normalize

from common.features.batches import Tokens
from common.models.rmdl_members import build_member
from common.models.specs import InputShape, MemberSpec
from common.models.tensors import as_tensor
from common.training.one_large import loop
from common.training.one_large.optimizers import keras_optimizer
from common.training.strategy import on_gpu
from rmdl_aug.ensemble import learner as learner_module
from rmdl_aug.ensemble import voting
from rmdl_aug.ensemble.families import draw_member
from rmdl_aug.ensemble.learner import ClassObjective, Learner
from rmdl_aug.presets import PRESETS
from tests import placement

TEXT = InputShape("text", (50, 20, 6), 3)
SPEC = MemberSpec("dnn", (64,), "relu", 0, 0, "adam", 0.01, 0, False, 0)
RATES = PRESETS["paper"].rates | PRESETS["default"].rates


def learner_for(spec, shape):
    objective = ClassObjective(np.ones(shape.classes))
    return Learner(spec, shape, objective)


def batch_for(shape, family, count=4):
    rng = np.random.default_rng(0)
    if shape.kind != "text":
        return rng.normal(size=(count, *shape.sample)).astype(np.float32)
    if family == "dnn":
        return sparse.random_array(
            (count, shape.sample[0]), density=0.2, dtype=np.float32, rng=rng
        ).tocsr()
    return rng.integers(1, shape.sample[1], size=(count, 3), dtype=np.int32)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    "shape",
    [
        *(
            InputShape("image", sample, 3)
            for sample in [(1, 1, 1), (8, 8, 1), (50, 70, 3), (256, 256, 3)]
        ),
        InputShape("clip", (5, 12, 20, 1), 3),
        InputShape("table", (1,), 3),
        TEXT,
    ],
    ids=lambda shape: f"{shape.kind}{shape.sample}",
)
def test_every_draw_builds_and_runs(preset, shape):
    for index in range(3):
        spec, _ = draw_member(PRESETS[preset], shape, sum(shape.sample), index)
        model = build_member(spec, shape)
        assert model(as_tensor(batch_for(shape, spec.family, 2))).shape == (2, 3)
        assert model.count_params() < 5e6


def test_families_take_turns_and_the_paper_draws_its_optimisers():
    specs = [draw_member(PRESETS["paper"], TEXT, 0, index)[0] for index in range(30)]
    assert [spec.family for spec in specs[:2]] == ["dnn", "cnn"]
    counts = Counter(spec.family for spec in specs)
    assert counts["dnn"] == counts["cnn"] == counts["gru"] + counts["lstm"] == 10
    assert counts["gru"] and counts["lstm"] and len({spec.widths for spec in specs}) == 30
    assert {spec.optimizer for spec in specs} == {"adagrad", "adadelta"}


def test_the_default_cnns_vary_in_depth_and_width():
    shape = InputShape("image", (32, 32, 3), 10)
    drawn = [draw_member(PRESETS["default"], shape, 0, at)[0].widths for at in range(1, 30, 3)]
    assert len(set(drawn)) == 10 and {len(widths) for widths in drawn} == {3, 4, 5}


def test_a_deep_sigmoid_dnn_learns_under_heavy_dropout(digits):
    terms, y = sparse.csr_array(normalize(digits[0].reshape(-1, 64)), dtype=np.float32), digits[1]
    spec = MemberSpec("dnn", (64,) * 4, "sigmoid", 0.5, 0, "adagrad", 0.01, 0, False, 0, True)
    learner = learner_for(spec, InputShape("text", (64,), 10))
    for batch in np.random.default_rng(0).integers(1200, size=(300, 32)):
        learner.update(terms[batch], y[batch])
    assert np.mean(learner.forward(terms[1200:]).numpy().argmax(axis=1) == y[1200:]) > 0.7


@pytest.mark.parametrize("optimizer", RATES)
def test_every_optimiser_learns_digits(digits, optimizer):
    pixels, y = digits[0].reshape(-1, 64).astype(np.float32) / 16, digits[1]
    spec = replace(SPEC, optimizer=optimizer, learning_rate=RATES[optimizer])
    for kind, inputs in (("table", pixels), ("text", sparse.csr_array(pixels))):
        learner = learner_for(spec, InputShape(kind, (64,), 10))
        for batch in np.random.default_rng(0).integers(1200, size=(300, 32)):
            learner.update(inputs[batch], y[batch])
        assert np.mean(learner.forward(inputs[1200:]).numpy().argmax(axis=1) == y[1200:]) > 0.85


def test_the_sparse_update_equals_keras_on_dense_input():
    spec, terms, y = (
        replace(SPEC, optimizer="adagrad"),
        batch_for(TEXT, "dnn"),
        np.array([0, 1, 2, 0]),
    )
    learner, dense = learner_for(spec, TEXT), build_member(spec, TEXT)
    dense.compile(
        keras_optimizer("adagrad", 0.01), keras.losses.SparseCategoricalCrossentropy(True)
    )
    expected = dense.train_on_batch(terms.toarray(), y)
    assert learner.update(terms, y).numpy()[0] == pytest.approx(expected, abs=1e-6)
    # The two add their epsilon in different places, which shows only for tiny gradients.
    moved = [
        model.get_weights()[0] - build_member(spec, TEXT).get_weights()[0]
        for model in (learner.model, dense)
    ]
    np.testing.assert_array_equal(*np.sign(moved))


@pytest.mark.parametrize("family", ["cnn", "gru", "lstm"])
def test_padding_does_not_change_a_texts_output(family):
    model = build_member(replace(SPEC, family=family, widths=(4, 4, 4)), TEXT)
    tokens = batch_for(TEXT, family)
    np.testing.assert_allclose(model(np.pad(tokens, ((0, 0), (0, 9)))), model(tokens), atol=1e-6)


def test_rows_of_a_table_follow_rmsprop():
    terms, y = batch_for(TEXT, "dnn"), np.array([0, 1, 2, 0])
    learner, model = learner_for(SPEC, TEXT), build_member(SPEC, TEXT)
    table, squares = model.weights[0], 0
    for _ in range(3):
        model.set_weights(learner.model.get_weights())
        with tf.GradientTape() as tape:
            loss = keras.losses.SparseCategoricalCrossentropy(True)(y, model(terms.toarray()))
        gradient = tape.gradient(loss, table).numpy()
        squares = 0.99 * squares + 0.01 * gradient**2
        learner.update(terms, y)
        expected = table.numpy() - 0.01 * gradient / np.sqrt(squares + 1e-12)
        np.testing.assert_allclose(learner.model.get_weights()[0], expected, atol=1e-4)


def test_the_gpu_settings_train_on_a_cpu(monkeypatch):
    monkeypatch.setattr(learner_module, "convolution_precision", lambda: "mixed_bfloat16")
    monkeypatch.setattr(loop, "compiles_large_model", lambda fixed_shapes: fixed_shapes)
    shape = InputShape("image", (8, 8, 1), 3)
    learner = learner_for(
        replace(SPEC, family="cnn", widths=(8,), refined=True, dropout=0.1), shape
    )
    assert learner.model.layers[1].compute_dtype == "bfloat16"
    losses = [learner.update(batch_for(shape, "cnn"), np.array([0, 1, 2, 0]))[0] for _ in range(40)]
    assert losses[-1] < 0.6 * losses[0]


def test_batches_are_full_and_cover_every_text_with_little_padding():
    lengths = np.random.default_rng(0).integers(1, 100, 129)
    inputs = Tokens(np.ones((129, 100)), lengths)
    stream = inputs.training_batches(np.arange(129), 8, np.random.default_rng(0))
    batches = np.array([next(stream) for _ in range(32)])
    assert set(batches.ravel()) == set(range(129))
    assert sum(inputs.take(batch).size for batch in batches) < 1.15 * lengths[batches].sum()


def test_a_plurality_wins_and_probability_breaks_ties():
    logits = np.log([[[0.4, 0.3, 0.3]], [[0.4, 0.3, 0.3]], [[0.01, 0.01, 0.98]]])
    assert voting.majority_vote(logits, np.ones(3)).argmax() == 0
    assert voting.majority_vote(logits, np.array([0, 1, 1])).argmax() == 2


def test_weak_members_get_no_vote_and_equals_share_it():
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=200)
    logits = np.array(
        [skill * np.eye(4)[y] + rng.normal(size=(200, 4)) for skill in (2, 2, 0, 0, 0)]
    )
    weights = voting.soft_weights(logits, y)
    assert weights[:2].min() > 0.5 and weights[2:].max() < 0.05


@pytest.mark.parametrize("family", ["wgan_mtd", "pairs"])
def test_the_gpu_check_sees_where_both_loops_run(family):
    model, data = placement.FAMILIES[family]
    with placement.devices_used() as kinds:
        clone(model).fit(*data)
    assert kinds == {"GPU" if on_gpu() else "CPU"}


def test_the_gpu_check_sees_stacked_models(monkeypatch):
    monkeypatch.setattr(placement.programs, "stacks_models", lambda strategy: True)
    model, data = placement.FAMILIES["wgan_mtd"]
    with placement.devices_used() as kinds:
        clone(model).set_params(iterations=5).fit(*data)
    assert kinds == {"GPU" if on_gpu() else "CPU"}
