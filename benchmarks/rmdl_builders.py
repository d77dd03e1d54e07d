"""A training step of a user's own networks beside the built-in ones, with the same architecture.

The user's are written with plain Keras layers. The two take turns, and each one's best counts.
"""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from common.backend import keras, tf
from common.models.specs import DCGANShape, InputShape, MemberSpec
from common.training.one_large.memory import unfused_layers
from rmdl_aug import Family
from rmdl_aug.augmenters.dcgan_training import DCGANTraining
from rmdl_aug.ensemble.learner import ClassObjective, Learner
from rmdl_aug.presets import DCGAN_PRESETS

layers = keras.layers
IMAGES = np.random.default_rng(0).uniform(-1, 1, (32, 16, 16, 1)).astype(np.float32)
Y = np.arange(32) % 10
ROUNDS, STEPS = 10, 20


def dnn(spec, shape):
    model = keras.Sequential([keras.Input(shape.sample), layers.Flatten()])
    for width in spec.widths:
        model.add(layers.Dense(width, spec.activation))
        model.add(layers.Dropout(spec.dropout))
    model.add(layers.Dense(shape.classes))
    return model


def cnn(spec, shape):
    model = keras.Sequential([keras.Input(shape.sample)])
    for width in spec.widths:
        for layer in (layers.Conv2D(width, 3, padding="same"), layers.MaxPool2D(), layers.ReLU()):
            model.add(layer)
    last = layers.GlobalAveragePooling2D(), layers.Dropout(spec.dropout)
    for layer in (*last, layers.Dense(shape.classes)):
        model.add(layer)
    return model


def generator(shape):
    start = [keras.Input((shape.latent_size + shape.classes,)), layers.Dense(512, use_bias=False)]
    return keras.Sequential(
        [
            *start,
            *(layers.Reshape((4, 4, 32)), layers.BatchNormalization(), layers.ReLU()),
            layers.Conv2DTranspose(16, 5, 2, "same", use_bias=False),
            *(layers.BatchNormalization(), layers.ReLU()),
            layers.Conv2DTranspose(1, 5, 2, "same", activation="tanh"),
        ]
    )


def discriminator(shape):
    return keras.Sequential(
        [
            keras.Input(shape.image),
            *(layers.Conv2D(16, 3, 1, "same"), layers.LeakyReLU(0.2), layers.Dropout(0.05)),
            *(layers.Conv2D(32, 3, 2, "same"), layers.BatchNormalization(), layers.LeakyReLU(0.2)),
            *(layers.Conv2D(48, 3, 2, "same"), layers.BatchNormalization(), layers.LeakyReLU(0.2)),
            *(layers.GlobalAveragePooling2D(), layers.Dense(shape.classes + 1)),
        ]
    )


def gan_loss(on_real, on_generated, y):
    entropy = tf.nn.sparse_softmax_cross_entropy_with_logits
    return entropy(y, on_generated), entropy(y, on_real) + entropy(y * 0 + 10, on_generated)


def compare(name: str, built_in: Callable, own: Callable, parameters: list[int]) -> None:
    assert parameters[0] == parameters[1]
    seconds = np.zeros((ROUNDS, 2))
    for turn, side in np.ndindex(seconds.shape):
        start = time.process_time()
        for number in range(STEPS):
            (built_in, own)[side](number).numpy()
        seconds[turn, side] = time.process_time() - start
    first, second = 1000 * seconds.min(axis=0) / STEPS
    print(f"{name}: built in {first:.2f} ms a step, own {second:.2f} ms, {second / first:.2f}x")


def members(family: str, widths: tuple[int, ...], build: Callable) -> None:
    spec = MemberSpec(family, widths, "relu", 0.1, 0, "adam", 1e-3, 0, False, 0)
    shape, objective = InputShape("image", IMAGES.shape[1:], 10), ClassObjective(np.ones(10))
    built_in = Learner(spec, shape, objective)
    own = Learner(
        replace(spec, family="own"), shape, objective, family=Family((1, 1), (1, 1), build=build)
    )
    with unfused_layers():
        compare(
            family.upper(),
            lambda _: built_in.update(IMAGES, Y),
            lambda _: own.update(IMAGES, Y),
            [one.model.count_params() for one in (built_in, own)],
        )


def dcgan() -> None:
    usual = DCGAN_PRESETS["paper"].changed(batch_size=32)
    own = usual.changed(build_generator=generator, build_discriminator=discriminator, loss=gan_loss)
    shape = DCGANShape(IMAGES.shape[1:], 10, width=0.25)
    both = [DCGANTraining(shape, config, IMAGES, Y, 0) for config in (usual, own)]
    parameters = [sum(model.count_params() for model in one.models) for one in both]
    compare("DCGAN", both[0].step, both[1].step, parameters)


if __name__ == "__main__":
    members("dnn", (256, 256), dnn)
    members("cnn", (32, 64), cnn)
    dcgan()
