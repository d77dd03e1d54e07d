"""Changed presets, users' own parts and callbacks, in the loop for small models."""

import gc
import weakref
from dataclasses import replace

import keras
import numpy as np
import pytest
import tensorflow as tf
from sklearn.base import clone
from sklearn.datasets import load_iris

import hcc_wgan_dnn
from common import InputError, WGANParts, load
from common.training.many_small import programs
from common.training.many_small.wgan import start_run, train_wgans
from common.training.many_small.wgan_parts import Parts
from hcc_wgan_dnn import WGANDNNClassifier
from tests.common.test_wgan_trainer import SHAPE, assert_same_weights, job
from wgan_mtd import MTD, MTD_PRESETS, PRESETS, WGANMTD

X, y = (part[::10] for part in load_iris(return_X_y=True))
layers, ops = keras.layers, keras.ops


def network(inputs, outputs=1, *middle):
    first = [keras.Input((inputs,)), layers.Dense(8, "relu")]
    return keras.Sequential([*first, *middle, layers.Dense(outputs)])


def with_parts(one, **parts):
    return replace(one, parts=WGANParts(**parts))


def test_our_own_design_given_as_parts_trains_to_the_same_weights():
    own = with_parts(
        job(),
        build_generator=network,
        build_critic=network,
        critic_loss=lambda real, fake: ops.mean(fake) - ops.mean(real),
        generator_loss=lambda fake: -ops.mean(fake),
    )
    ours, theirs = train_wgans([job(), own])
    assert_same_weights(theirs.own_generator.weights, ours.generator_weights, 1e-6)
    assert_same_weights(theirs.own_critic.weights, ours.critic_weights, 2e-5)
    noise = np.random.default_rng(0).normal(size=(4, SHAPE.latent))
    np.testing.assert_allclose(theirs.generate(noise), ours.generate(noise), atol=1e-6)


def test_losses_and_regularisers_decide_the_gradient():
    def shrinking(width):
        last = layers.Dense(1, kernel_regularizer=keras.regularizers.L2(1.0))
        return keras.Sequential([keras.Input((width,)), last])

    one = with_parts(
        job(optimizer="sgd", clip=None, learning_rate=0.1, critic_learning_rate=0.25),
        build_critic=shrinking,
        critic_loss=lambda real, fake: 0 * ops.mean(real - fake),
        generator_loss=lambda fake: 0 * ops.mean(fake),
    )
    run = start_run(one)
    state, constants = tf.nest.map_structure(tf.constant, (run.state, run.constants))
    after, _ = run.program.iteration(state, constants)
    assert_same_weights(after["generator"], state["generator"])
    # Each of three updates takes away 0.25 * 2 of the kernel.
    np.testing.assert_allclose(after["critic"][0], state["critic"][0] / 8, rtol=1e-5)


def test_parts_share_a_program_until_what_they_read_changes():
    units, weight = 4, 1.0
    own = WGANParts(
        build_critic=lambda width: network(width, 1, layers.Dense(units)),
        generator_loss=lambda fake: -weight * ops.mean(fake),
    )
    Parts.of(SHAPE, own)  # The first layers of a kind have no number in their names.
    first = Parts.of(SHAPE, own)
    assert Parts.of(SHAPE, own) == first
    units = 5
    assert Parts.of(SHAPE, own).critic != first.critic
    weight = 2.0
    assert Parts.of(SHAPE, own).generator_loss != first.generator_loss


def test_each_gan_draws_its_weights_with_the_layers_own_initialiser():
    small = keras.initializers.RandomNormal(stddev=1e-3)
    own = {"build_critic": lambda n: network(n, 1, layers.Dense(9, kernel_initializer=small))}
    first, again, other = (
        start_run(with_parts(job(seed), **own)).state["critic"][2] for seed in (0, 0, 1)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert 5e-4 < first.std() < 2e-3


class Unregistered(layers.Layer):
    def call(self, values):
        return values


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"build_generator": lambda latent, n: network(latent, n + 1)}, r"give \(4,\) .* \(5,\)"),
        ({"build_critic": lambda n: network(n + 1)}, r"build_critic must take \(4,\)"),
        ({"build_critic": lambda n: None}, "build_critic must be a Keras model"),
        ({"build_critic": lambda n: network(n, 1, layers.Lambda(lambda x: x))}, "no Lambda"),
        ({"build_critic": lambda n: network(n, 1, Unregistered())}, "register layers"),
        ({"critic_loss": lambda real, fake: fake - real}, "critic_loss must give one number"),
    ],
)
def test_an_unusable_part_gets_one_line_before_training(parts, message):
    model = WGANMTD(preset=PRESETS["default"].changed(**parts))
    with pytest.raises(InputError, match=message) as caught:
        model.fit(X, y, progress=pytest.fail)
    assert "\n" not in str(caught.value)


def test_a_changed_preset_is_saved_and_one_of_another_method_refused(tmp_path):
    config = MTD_PRESETS["default"].changed(distribution="uniform")
    model = clone(MTD(preset=config, random_state=0)).fit(X, y)
    model.save(tmp_path / "model")
    assert load(tmp_path / "model").preset == config and model.distribution_ == "uniform"
    with pytest.raises(InputError, match="preset must be a name or a wgan_mtd.presets.Config"):
        WGANMTD(preset=config).fit(X, y)


def normalised_generator(latent, n_columns):
    return network(latent, n_columns, layers.BatchNormalization(momentum=0.9), layers.Dropout(0.1))


OWN = hcc_wgan_dnn.PRESETS["default"].changed(
    build_generator=normalised_generator, iterations=200, network_iterations=500
)


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    folder, logs = tmp_path_factory.mktemp("board"), []
    record = keras.callbacks.LambdaCallback(on_epoch_end=lambda _, now: logs.append(now))
    callbacks = [record, keras.callbacks.TensorBoard(folder)]
    model = WGANDNNClassifier(preset=OWN, random_state=0).fit(X, y, callbacks=callbacks)
    return model, logs, folder


def test_a_model_with_its_own_generator_learns_and_is_saved_without_code(watched, tmp_path):
    model = watched[0]
    assert model.score(*load_iris(return_X_y=True)) > 0.85
    generator = model.augmenter_.gans_[0].to_keras()[0]
    assert np.any(generator.non_trainable_weights[0].numpy() != 0)  # Batch norm's means.
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(loaded.augmenter_.sample(9)[0], model.augmenter_.sample(9)[0])
    assert loaded.preset.changed(build_generator=normalised_generator) == OWN
    with pytest.raises(InputError, match="give normalised_generator in preset="):
        loaded.fit(X, y)


def test_callbacks_tensorboard_and_history_see_the_same_losses(watched):
    model, logs, folder = watched
    assert [now["step"] for now in logs] == [100, 200, 250, 500]
    history = model.history_.set_index(["network", "step"])
    assert logs[1]["critic_loss/class 2"] == history.loc[("class 2", 200), "critic_loss"]
    assert logs[1]["score"] == pytest.approx(history.xs(200, level="step")["score"].mean())
    assert logs[3]["loss"] == history.loc[("classifier", 500), "loss"]
    (events,) = (folder / "02 classifiers").iterdir()
    shown = [
        float(tf.make_ndarray(value.tensor))
        for event in tf.compat.v1.train.summary_iterator(str(events))
        for value in event.summary.value
        if value.tag == "loss"
    ]
    assert shown == pytest.approx(history.loc["classifier", "loss"].tolist())


def test_keras_early_stopping_ends_training_and_networks_can_be_seen():
    class Look(keras.callbacks.Callback):
        def on_train_end(self, logs):
            self.seen = self.model.networks()

    look, stop = Look(), keras.callbacks.EarlyStopping("critic_loss", min_delta=99, mode="min")
    model = WGANMTD(iterations=900).fit(X, y, callbacks=[stop, look])
    assert model.history_["step"].max() == 200
    assert_same_weights(look.seen["critic/class 1"].get_weights(), model.gans_[1].critic_weights)
    with pytest.raises(InputError, match="only watch and stop"):
        model.fit(X, y, callbacks=[keras.callbacks.ReduceLROnPlateau()])


def test_a_program_that_has_left_the_cache_is_freed():
    def program(state, constants, steps):
        return state + constants, {}

    programs.recent.clear()
    programs.Runner().run([(program, (np.float32(1), np.float32(2)), 1)])
    (compiled,) = map(weakref.ref, programs.recent.values())
    programs.recent.update(dict.fromkeys(range(programs.KEPT_PROGRAMS)))
    gc.collect()
    assert compiled() is None
