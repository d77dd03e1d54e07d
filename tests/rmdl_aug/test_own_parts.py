"""Changed settings, users' own networks and losses, and callbacks."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers

from common import InputError, load
from rmdl_aug import DCGAN_PRESETS, PRESETS, DCGANAugmenter, Family, PairAugmenter, RMDLClassifier
from rmdl_aug.augmenters.pairs import partners


def dense(inputs, *sizes, **last):
    hidden = [layers.Dense(size, "relu") for size in sizes[:-1]]
    start = [keras.Input(inputs), layers.Flatten()]
    return keras.Sequential([*start, *hidden, layers.Dense(sizes[-1], **last)])


def generator(shape):
    model = dense((shape.latent_size + shape.classes,), 16, 64, activation="tanh")
    model.add(layers.Reshape(shape.image))
    return model


def discriminator(shape):
    return dense(shape.image, 16, shape.classes + 1)


def with_family(kind, build, first=True, **options):
    own = {"own": Family((1, 1), (9, 9), build=build, **options)}
    without = dict.fromkeys(["dnn", "cnn", "rnn"] if first else [])
    return PRESETS["paper"].changed(families={kind: without | own})


def bag_of_words(spec, shape):
    tokens = keras.Input((None,), dtype="int32")
    words = layers.Embedding(*shape.sample, 8, mask_zero=True)(tokens)
    return keras.Model(tokens, layers.Dense(shape.classes)(layers.GlobalAveragePooling1D()(words)))


def linear(spec, shape):
    return dense(shape.sample, shape.classes)


@pytest.mark.parametrize(("build", "featurizer"), [(bag_of_words, None), (linear, "tfidf")])
def test_a_family_of_ones_own_learns_repeats_and_is_saved(reviews, tmp_path, build, featurizer):
    preset = with_family("text", build, featurizer=featurizer).changed(
        rates={"adadelta": None, "adagrad": 0.1}
    )
    model, again = (
        RMDLClassifier(n_members=1, preset=preset, epochs=20, random_state=0).fit(*reviews)
        for _ in range(2)
    )
    model.save(tmp_path / "m")
    assert model.score(*reviews) > 0.9
    for other in (again, load(tmp_path / "m")):
        np.testing.assert_allclose(other.member_logits(reviews[0]), model.member_logits(reviews[0]))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda spec, shape: dense(shape.sample, 7), r"'own' must take \(13,\) and give \(3,\)"),
        (lambda spec, shape: keras.Sequential([layers.Dense(3)]), "starts with one keras.Input"),
        (
            lambda spec, shape: keras.Sequential([linear(spec, shape), layers.Lambda(abs)]),
            "no Lambda",
        ),
    ],
)
def test_a_wrong_member_is_refused_before_any_other_trains(wine, build, message):
    model, tasks = RMDLClassifier(preset=with_family("table", build, first=False)), []
    with pytest.raises(InputError, match=message):
        model.fit(*wine, progress=lambda task, *_: tasks.append(task))
    assert not tasks


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"build_generator": discriminator},
            r"the generator must take \(110,\) and give \(8, 8, 1\)",
        ),
        ({"build_discriminator": lambda shape: dense(shape.image, 1)}, r"give \(11,\)"),
        ({"loss": lambda real, fake, y: (real, fake)}, "one number for each sample"),
    ],
)
def test_a_wrong_part_of_the_dcgan_is_refused(digits, changes, message):
    own = {"build_generator": generator, "build_discriminator": discriminator} | changes
    with pytest.raises(InputError, match=message):
        DCGANAugmenter(preset=DCGAN_PRESETS["paper"].changed(**own)).fit(*digits)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"families": {"image": {"cnn": {"depth": (4, 2)}}}}, "lower end first"),
        ({"families": {"table": {"cnn": Family((1, 1), (8, 8))}}}, "needs a build"),
        ({"families": {"text": {"dnn": {"featurizer": None}}}}, "featurizer"),
        ({"rates": {"sgd": 0.1}}, "sgd"),
    ],
)
def test_unusable_settings_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        PRESETS["default"].changed(**changes)


def test_a_dcgan_of_ones_own_resumes_only_while_its_loss_is_the_same(digits, tmp_path):
    def first_step(offset):
        def loss(on_real, on_generated, y):
            real, generated = on_real[:, -1], on_generated[:, -1]
            return generated * 0 + offset, tf.nn.softplus(real) + tf.nn.softplus(-generated)

        own = {"build_generator": generator, "build_discriminator": discriminator, "loss": loss}
        preset, steps = DCGAN_PRESETS["paper"].changed(latent_size=5, **own), []
        gan = DCGANAugmenter(preset=preset, iterations=3, checkpoint_dir=tmp_path, random_state=0)
        gan.fit(digits[0][:50], digits[1][:50], progress=lambda _, done, __: steps.append(done))
        assert gan.history_["generator_loss"].tolist() == [offset]
        assert gan.sample(4)[0].shape == (4, 8, 8)
        return steps[0]

    assert [first_step(offset) for offset in (1.0, 1.0, 2.0)] == [0, 3, 0]


def test_callbacks_watch_and_stop_every_network(digits, tmp_path):
    seen = {}

    class StopAtOnce(keras.callbacks.Callback):
        def on_epoch_end(self, epoch, logs=None):
            seen[self.model.name], self.model.stop_training = logs, True

    own = DCGAN_PRESETS["paper"].changed(
        build_generator=generator, build_discriminator=discriminator
    )
    model = RMDLClassifier(n_members=1, choose_amount=False, random_state=0)
    callbacks = [StopAtOnce(), keras.callbacks.TensorBoard(tmp_path)]
    X, y = digits[0][:100], digits[1][:100]
    model.fit(X, y, augmenter=DCGANAugmenter(preset=own), callbacks=callbacks)
    assert {name: logs["step"] for name, logs in seen.items()} == {
        "DCGAN": 100,
        "Member 1 of 1 (DNN)": 20,
    }
    assert model.members_[0].updates == 20
    assert model.history_["val_loss"].item() == seen["Member 1 of 1 (DNN)"]["val_loss"]
    (events,) = tmp_path.glob("*DCGAN/*")
    assert b"generator_loss" in events.read_bytes() and b"\x89PNG" in events.read_bytes()


def test_the_papers_augmentation_network_learns_from_the_members_loss(digits):
    kernels = []

    def note(epoch, logs):
        kernels.append(watcher.model.networks()["mixer"].get_weights()[0])

    watcher = keras.callbacks.LambdaCallback(on_epoch_end=note)
    X, y = digits[0][:300], digits[1][:300]
    model = RMDLClassifier(n_members=1, preset="paper", epochs=8, random_state=0)
    model.fit(X, y, augmenter=PairAugmenter(preset="paper"), callbacks=[watcher])
    assert len(kernels) == len(model.history_) and not np.allclose(kernels[0], kernels[-1])
    assert model.score(digits[0][300:], digits[1][300:]) > 0.7


def test_a_partner_is_another_image_of_the_class_from_the_pool():
    y, positions = np.array([0, 1, 0, 1, 0, 2, 0]), np.tile(np.arange(7), 50)
    found = partners(positions, np.arange(6), y, np.random.default_rng(0))
    assert [set(found[positions == at]) for at in (0, 1, 5, 6)] == [{2, 4}, {3}, {5}, {0, 2, 4}]
