"""One critic update at paper 2's sizes with four classes, three ways, in the same run.

`--builders` instead compares our networks with the same ones given as a user's builders.
"""

import sys
import time
import warnings
from dataclasses import replace

import numpy as np
from sklearn.datasets import load_wine

from benchmarks.harness import median_seconds
from common.backend import keras, tf
from common.training.many_small.settings import WGANJob
from common.training.many_small.wgan import as_trained, start_run, train_wgans
from hcc_wgan_dnn import FilteredWGAN
from hcc_wgan_dnn.presets import WGAN_PRESETS
from wgan_mtd import WGANMTD

CLASS_ROWS = (11, 13, 14, 9)  # The paper's training set.
CONFIG = WGAN_PRESETS["paper"]
CLIP, RATE = CONFIG.schedule.clip, CONFIG.schedule.learning_rate


def jobs(iterations: int) -> list[WGANJob]:
    rng, schedule = np.random.default_rng(0), replace(CONFIG.schedule, iterations=iterations)
    return [
        WGANJob(rng.uniform(size=(rows, 42)), CONFIG.shape(42), schedule, 0) for rows in CLASS_ROWS
    ]


def one_call_per_update(job: WGANJob):
    generator, critic = as_trained(job, start_run(job)).to_keras()
    optimizer, real = keras.optimizers.RMSprop(RATE), tf.constant(job.rows, tf.float32)

    @tf.function
    def update():
        fake = generator(tf.random.normal((len(job.rows), job.shape.latent)))
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(critic(fake)) - tf.reduce_mean(critic(real))
        optimizer.apply(tape.gradient(loss, critic.trainable_weights), critic.trainable_weights)
        for weight in critic.trainable_weights:
            weight.assign(tf.clip_by_value(weight, -CLIP, CLIP))

    return update


def train_on_batch(job: WGANJob):
    generator, critic = as_trained(job, start_run(job)).to_keras()
    critic.compile(keras.optimizers.RMSprop(RATE), lambda sign, score: keras.ops.mean(sign * score))
    rng, signs = np.random.default_rng(0), np.repeat([-1.0, 1.0], len(job.rows))[:, None]

    def update():
        fake = generator.predict_on_batch(rng.normal(size=(len(job.rows), job.shape.latent)))
        critic.train_on_batch(np.concatenate([job.rows, fake]), signs)
        critic.set_weights([np.clip(weight, -CLIP, CLIP) for weight in critic.get_weights()])

    return update


def dense(inputs: int, units: int, outputs: int) -> keras.Model:
    layers = [keras.layers.Dense(units, "relu"), keras.layers.Dense(outputs)]
    return keras.Sequential([keras.Input((inputs,)), *layers])


def builders() -> None:
    """CPU seconds for a warm fit and 100 rows, taken in turns."""
    X, y = (part[::9] for part in load_wine(return_X_y=True))
    for name, kind, config in (
        ("paper 1, default", WGANMTD, WGANMTD.presets["default"]),
        ("paper 1, 2,000 iterations", WGANMTD, WGANMTD(iterations=2000).config()),
        ("paper 2, default", FilteredWGAN, WGAN_PRESETS["default"]),
        ("paper 2, 1,000 paper iterations", FilteredWGAN, CONFIG.changed(iterations=1000)),
    ):
        ours = config.changed(generator_units=32, critic_units=64)
        own = ours.changed(
            build_generator=lambda latent, width: dense(latent, 32, width),
            build_critic=lambda width: dense(width, 64, 1),
        )
        seconds = np.zeros((9, 2))
        for seed, column in np.ndindex(seconds.shape):
            start = time.process_time()
            kind(preset=(ours, own)[column], random_state=seed).fit_resample(X, y)
            seconds[seed, column] = time.process_time() - start
        usual, extra = np.median(seconds[2:, 0]), np.median(seconds[2:, 1] / seconds[2:, 0]) - 1
        print(f"{name}: {usual:.2f} s, and {extra:+.0%} with builders")


def main() -> None:
    if "--builders" in sys.argv:
        with warnings.catch_warnings(action="ignore"):  # So short a training is poor.
            builders()
        return
    iterations = 1000
    updates = iterations * CONFIG.schedule.critic_updates * len(CLASS_ROWS)
    # Our time includes the generator updates and all the trainer's bookkeeping.
    ours = median_seconds(lambda _: train_wgans(jobs(iterations)), 3) / updates
    print(f"compiled loop: {ours * 1e6:.1f} microseconds an update")
    for build, rounds in ((one_call_per_update, 500), (train_on_batch, 50)):
        steps = [build(job) for job in jobs(1)] * rounds
        seconds = median_seconds(lambda _, steps=steps: [step() for step in steps], 3) / len(steps)
        print(f"{build.__name__}: {seconds * 1e6:.0f} microseconds, {seconds / ours:.0f}x")


if __name__ == "__main__":
    main()
