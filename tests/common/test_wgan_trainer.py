import json
from dataclasses import replace
from functools import partial

import keras
import numpy as np
import pytest
import tensorflow as tf
from scipy import stats

from common import TrainingError
from common.models.specs import WGANShape
from common.training.checkpoints import Checkpoint
from common.training.many_small import noise, wgan_step
from common.training.many_small.settings import WGANJob, WGANParts, WGANSchedule
from common.training.many_small.wgan import as_trained, start_run, train_wgans
from tests import helpers

SHAPE = WGANShape(5, 3, 8, 8, "sigmoid")
SCHEDULE = WGANSchedule(4, 3, 1e-3, clip=0.3, batch_size=16, iterations_per_check=2)


def job(seed=0, rows=7, shape=SHAPE, **schedule):
    values = np.random.default_rng(seed).uniform(size=(rows, shape.width))
    bounds = np.outer([-1, 0.4, 3], np.ones(shape.width)) if shape.output == "membership" else None
    return WGANJob(values, shape, replace(SCHEDULE, **schedule), seed, bounds)


def assert_same_weights(first, second, tolerance=0.0):
    for one, other in zip(first, second, strict=True):
        np.testing.assert_allclose(one, other, atol=tolerance, rtol=0)


def plain_eager_loop(job):
    """The textbook algorithm on Keras models and optimisers; only the noise is shared."""
    run, schedule = start_run(job), job.schedule
    generator, critic = as_trained(job, run).to_keras()
    adam = partial(keras.optimizers.Adam, beta_1=schedule.betas[0], beta_2=schedule.betas[1])
    optimizer = {"rmsprop": keras.optimizers.RMSprop, "adam": adam}[schedule.optimizer]
    for_generator, for_critic = (optimizer(schedule.learning_rate) for _ in "gc")
    rows = job.rows.astype(np.float32)
    batch = min(len(rows), schedule.batch_size)

    def keys(iteration, use, update):
        key = tf.constant(run.constants["key"])
        return noise.split(noise.fold(noise.fold(noise.fold(key, iteration), use), update), batch)

    def generate(row_keys):
        return generator(noise.normal(noise.split(row_keys, job.shape.noise_width)))

    def penalty(real, fake, row_keys):
        between = fake + noise.uniform(row_keys)[:, None] * (real - fake)
        with tf.GradientTape() as tape:
            tape.watch(between)
            scores = critic(between)
        return tf.reduce_mean((tf.norm(tape.gradient(scores, between), axis=1) - 1) ** 2)

    for iteration in range(schedule.iterations):
        for update in range(schedule.critic_updates):
            fake, real = generate(keys(iteration, wgan_step.CRITIC_NOISE, update)), rows
            if len(rows) > batch:
                real = rows[noise.below(keys(iteration, wgan_step.REAL_ROWS, update), len(rows))]
            for on_real, on_fake in [(1, 0), (0, 1)] if schedule.split_updates else [(1, 1)]:
                with tf.GradientTape() as tape:
                    loss = on_fake * tf.reduce_mean(critic(fake)) - on_real * tf.reduce_mean(
                        critic(real)
                    )
                    if schedule.penalty:
                        mixing = keys(iteration, wgan_step.MIXING, update)
                        loss += schedule.penalty * penalty(real, fake, mixing)
                for_critic.apply(
                    tape.gradient(loss, critic.trainable_weights), critic.trainable_weights
                )
                for weight in critic.trainable_weights if schedule.clip else []:
                    weight.assign(np.clip(weight, -schedule.clip, schedule.clip))
        with tf.GradientTape() as tape:
            loss = -tf.reduce_mean(critic(generate(keys(iteration, wgan_step.GENERATOR_NOISE, 0))))
        for_generator.apply(
            tape.gradient(loss, generator.trainable_weights), generator.trainable_weights
        )
    return generator, critic, int(for_generator.iterations), int(for_critic.iterations)


@pytest.mark.parametrize(
    "case",
    [
        job(),
        job(split_updates=True, shape=replace(SHAPE, output="membership")),
        job(clip=None, penalty=10.0, optimizer="adam", shape=replace(SHAPE, output="linear")),
        job(rows=40, shape=replace(SHAPE, output="membership", column_noise=True)),
    ],
    ids=["joint", "split", "penalty and adam", "drawn batches"],
)
def test_the_compiled_loop_matches_a_plain_eager_loop(case):
    (trained,) = train_wgans([case])
    generator, critic, *_ = plain_eager_loop(case)
    assert_same_weights(trained.generator_weights, generator.trainable_weights, 2e-5)
    assert_same_weights(trained.critic_weights, critic.trainable_weights, 2e-5)
    untrained = start_run(case).state["generator"][0]
    assert np.abs(trained.generator_weights[0] - untrained).max() > 1e-3


def test_each_update_leaves_the_other_network_unchanged():
    run = start_run(job())
    state, constants = tf.nest.map_structure(tf.constant, (run.state, run.constants))
    step = run.program
    for train, moved, still in (
        (step.train_critic, "critic", "generator"),
        (step.train_generator, "generator", "critic"),
    ):
        after, _ = train(state, constants, constants["key"])
        assert_same_weights(after[still], state[still])
        assert not np.array_equal(after[moved][0], state[moved][0])


def test_noise_is_normal_and_never_repeats():
    keys = noise.split(noise.split(tf.constant(7, tf.uint32), 4000), 15)
    draws = noise.normal(keys).numpy()
    assert stats.kstest(draws.ravel(), "norm").pvalue > 0.01
    assert np.abs(np.corrcoef(draws.T) - np.eye(15)).max() < 0.07
    assert len(np.unique(draws, axis=0)) == 4000


SEVERAL = """
    import json
    from common.training.strategy import current_strategy
    replicas = current_strategy().num_replicas_in_sync
    from tests.common.test_wgan_trainer import several_jobs, train_wgans
    weights = [gan.generator_weights[0].tolist() for gan in train_wgans(several_jobs())]
    print(json.dumps([replicas, weights]))
"""


def own_generator(latent, n_columns):
    layers = keras.layers
    hidden = [layers.Dense(6, use_bias=False), layers.BatchNormalization(), layers.Dropout(0.2)]
    return keras.Sequential([keras.Input((latent,)), *hidden, layers.Dense(n_columns)])


def several_jobs():
    parts = WGANParts(
        build_generator=own_generator, generator_loss=lambda fake: keras.ops.mean((fake - 1) ** 2)
    )
    ours = [job(0), job(1, rows=3), job(2, rows=12), job(3, iterations=2), job(4), job(5, rows=40)]
    return [*ours, *(replace(job(seed), parts=parts) for seed in range(3))]


@pytest.mark.parametrize(
    "where", ["two devices", pytest.param("two workers", marks=pytest.mark.slow)]
)
def test_models_stacked_over_replicas_equal_each_model_alone(where):
    alone = [train_wgans([one])[0].generator_weights[0] for one in several_jobs()]
    if where == "two devices":
        outputs = [helpers.run(SEVERAL, devices=2)]
    else:
        outputs = helpers.run_two_workers(SEVERAL)
    for output in outputs:
        replicas, weights = json.loads(output)
        assert replicas == 2
        assert_same_weights(weights, alone, 2e-5)


def test_an_interrupted_run_resumes_to_the_same_result(tmp_path, monkeypatch):
    monkeypatch.setattr(Checkpoint, "SECONDS_BETWEEN_WRITES", 0)
    jobs, seen = [job(0, iterations=8), job(1, iterations=8)], []

    def interrupt(task, done, total):
        if done == total // 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_wgans(jobs, progress=interrupt, checkpoint_dir=tmp_path)
    resumed = train_wgans(jobs, progress=lambda *now: seen.append(now[1]), checkpoint_dir=tmp_path)
    assert seen == [8, 12, 16]
    for one, other in zip(resumed, train_wgans(jobs), strict=True):
        assert_same_weights(one.generator_weights, other.generator_weights)
    other_data = [job(2, iterations=8), jobs[1]]
    train_wgans(other_data, progress=lambda *now: seen.append(now[1]), checkpoint_dir=tmp_path)
    assert seen[3] == 0


def test_a_loss_that_is_not_a_number_is_an_error():
    with pytest.raises(TrainingError, match="stopped being a number"):
        train_wgans([job(learning_rate=1e38)])


def test_the_keras_models_load_in_safe_mode(tmp_path):
    (gan,) = train_wgans(
        [job(rows=40, shape=replace(SHAPE, output="membership", column_noise=True))]
    )
    gan.to_keras()[0].save(tmp_path / "generator.keras")
    latent = np.random.default_rng(0).normal(size=(6, gan.shape.noise_width))
    loaded = keras.saving.load_model(tmp_path / "generator.keras")
    np.testing.assert_allclose(loaded(latent), gan.generate(latent), atol=1e-6)
