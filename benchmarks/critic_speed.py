"""One critic update at paper 2's sizes with four classes, three ways, in the same run."""

from dataclasses import replace

import numpy as np

from benchmarks.harness import median_seconds
from common.backend import keras, tf
from common.training.many_small.settings import WGANJob
from common.training.many_small.wgan import as_trained, start_run, train_wgans
from hcc_wgan_dnn.presets import WGAN_PRESETS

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


def main() -> None:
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
