"""One WGAN iteration, written for one model as pure functions of its weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from common.backend import tf
from common.models.specs import WGANShape
from common.training.many_small import noise
from common.training.many_small.loop import repeat
from common.training.many_small.optimizers import Weights, descend, moving_average
from common.training.many_small.programs import Tree
from common.training.many_small.settings import WGANSchedule
from common.training.many_small.wgan_parts import Parts

# What each of an iteration's keys is for.
CRITIC_NOISE, GENERATOR_NOISE, REAL_ROWS, MIXING = range(4)
_ROWS_CHECKED = 256
_DIRECTIONS_CHECKED = 32


@dataclass(frozen=True)
class WGANStep:
    """`state` holds weights, optimiser slots and the iteration count; `constants` holds the rest.

    `constants["rows"]` is padded, and its first `count` rows are real. If they fit in a batch,
    every batch is all of them, with as many generated rows; otherwise batches are drawn at random.
    """

    shape: WGANShape
    schedule: WGANSchedule
    parts: Parts

    def __call__(self, state: Tree, constants: Tree, steps: tf.Tensor) -> tuple[Tree, Tree]:
        state, losses = repeat(
            lambda state: self.iteration(state, constants), state, steps, tf.zeros(2)
        )
        critic_loss, generator_loss = tf.unstack(losses)
        score = self.mismatch(state, constants)
        return state, {"critic_loss": critic_loss, "generator_loss": generator_loss, "score": score}

    def iteration(self, state: Tree, constants: Tree) -> tuple[Tree, tf.Tensor]:
        key, shares = noise.fold(constants["key"], state["iteration"]), constants["shares"]
        state, real = self.train_critic(state, constants, key)
        state, fake_scores = self.train_generator(state, constants, key)
        real_scores = self.parts.critic(state["critic"], state["critic_buffers"], real)[0]
        losses = [
            self.critic_loss(real_scores, fake_scores, shares),
            self.generator_loss(fake_scores, shares),
        ]
        return state | {"iteration": state["iteration"] + 1}, tf.stack(losses)

    def train_critic(self, state: Tree, constants: Tree, key: tf.Tensor) -> tuple[Tree, tf.Tensor]:
        """All of one iteration's critic updates. Also returns the last real batch."""
        updates = self.schedule.critic_updates
        # The generator stands still meanwhile, so one call makes every update's fresh rows.
        fakes, *_ = self.generate(
            state["generator"], state, constants, self.row_keys(key, CRITIC_NOISE, constants)
        )
        real_keys = self.row_keys(key, REAL_ROWS, constants)
        mixing_keys = self.row_keys(key, MIXING, constants) if self.schedule.penalty else None
        # Paper 1 learns from the real rows and then from the generated ones.
        sides = [("real",), ("fake",)] if self.schedule.split_updates else [("real", "fake")]

        def body(update: tf.Tensor, critic: Tree) -> tuple:
            batch = {
                "real": self.real_batch(constants, tf.gather(real_keys, update)),
                "fake": tf.gather(fakes, update),
            }
            if mixing_keys is not None:
                batch["mixing"] = noise.uniform(tf.gather(mixing_keys, update))[:, None]
            for number, learned in enumerate(sides):
                done = (state["iteration"] * updates + update) * len(sides) + number
                dropout_key = key + tf.cast(done, tf.uint32)
                critic = self.update_critic(critic, constants, batch, learned, done, dropout_key)
            return update + 1, critic

        start = {name: state[name] for name in ("critic", "critic_buffers", "critic_slots")}
        _, critic = tf.while_loop(lambda update, _: update < updates, body, (0, start))
        return state | critic, self.real_batch(constants, real_keys[-1])

    def update_critic(
        self,
        state: Tree,
        constants: Tree,
        batch: Tree,
        learned: tuple[str, ...],
        done: tf.Tensor,
        key: tf.Tensor,
    ) -> Tree:
        """One update, from the sides of the batch that are named in `learned`."""
        critic, weights, buffers = self.parts.critic, state["critic"], state["critic_buffers"]
        unlearned = {"real", "fake"}.difference(learned)
        scores = {side: critic(weights, buffers, batch[side])[0] for side in unlearned}
        with tf.GradientTape() as tape:
            tape.watch(weights)
            rows = tf.concat([batch[side] for side in learned], 0)
            outputs, buffers, loss = critic(weights, buffers, rows, key)
            scores |= dict(zip(learned, tf.split(outputs, len(learned)), strict=True))
            loss += self.critic_loss(scores["real"], scores["fake"], constants["shares"])
            if self.schedule.penalty:
                loss += self.gradient_penalty(state, batch, constants["shares"])
        weights, slots = self._descend(
            weights,
            tape.gradient(loss, weights),
            state["critic_slots"],
            constants["rates"][1],
            done,
        )
        if clip := self.schedule.clip:
            weights = [tf.clip_by_value(weight, -clip, clip) for weight in weights]
        weights = critic.constrained(weights)
        return {"critic": weights, "critic_buffers": buffers, "critic_slots": slots}

    def train_generator(
        self, state: Tree, constants: Tree, key: tf.Tensor
    ) -> tuple[Tree, tf.Tensor]:
        """One update against the frozen critic. Also returns its scores of the generated rows."""
        weights, done = state["generator"], state["iteration"]
        with tf.GradientTape() as tape:
            tape.watch(weights)
            keys = self.row_keys(key, GENERATOR_NOISE, constants)[0]
            fake, buffers, loss = self.generate(weights, state, constants, keys)
            scores = self.parts.critic(state["critic"], state["critic_buffers"], fake)[0]
            loss += self.generator_loss(scores, constants["shares"])
        gradients = tape.gradient(loss, weights)
        weights, slots = self._descend(
            weights, gradients, state["generator_slots"], constants["rates"][0], done
        )
        weights = self.parts.generator.constrained(weights)
        return state | {
            "generator": weights,
            "generator_buffers": buffers,
            "generator_slots": slots,
            "average": moving_average(state["average"], weights, self.schedule.averaging, done),
        }, scores

    def critic_loss(self, real: tf.Tensor, fake: tf.Tensor, shares: tf.Tensor) -> tf.Tensor:
        """`shares` is each row's share of a batch's mean; padding has none."""
        if own := self.parts.critic_loss:
            return own.function(real[:, 0], fake[:, 0])
        # As in both papers, real rows carry -1 and generated rows +1.
        return tf.reduce_sum(fake * shares) - tf.reduce_sum(real * shares)

    def generator_loss(self, fake: tf.Tensor, shares: tf.Tensor) -> tf.Tensor:
        if own := self.parts.generator_loss:
            return own.function(fake[:, 0])
        return -tf.reduce_sum(fake * shares)

    def gradient_penalty(self, state: Tree, batch: Tree, shares: tf.Tensor) -> tf.Tensor:
        between = batch["fake"] + batch["mixing"] * (batch["real"] - batch["fake"])
        with tf.GradientTape() as tape:
            tape.watch(between)
            scores = self.parts.critic(state["critic"], state["critic_buffers"], between)[0]
        slopes = tf.sqrt(tf.reduce_sum(tape.gradient(scores, between) ** 2, axis=1) + 1e-12)
        return self.schedule.penalty * tf.reduce_sum(shares[:, 0] * (slopes - 1) ** 2)

    def mismatch(self, state: Tree, constants: Tree) -> tf.Tensor:
        """How far generated rows are from the target rows; 0 is a match and 1 is poor.

        It is the squared gap in mean and deviation, along every column and some fixed random
        directions, relative to the target's variance.
        """
        row_key, direction_key = tf.unstack(noise.split(noise.fold(constants["key"], 2**30), 2))
        keys = noise.split(row_key, _ROWS_CHECKED)
        fake, *_ = self.generate(state["average"], state, constants, keys, training=False)
        directions = noise.normal(
            noise.split(noise.split(direction_key, self.shape.width), _DIRECTIONS_CHECKED)
        )
        directions /= tf.sqrt(tf.reduce_sum(constants["columns"]))
        present = tf.cast(tf.range(constants["rows"].shape[0]) < constants["count"], tf.float32)
        real_mean, real_deviation = _moments(constants["rows"], present, directions)
        fake_mean, fake_deviation = _moments(fake, tf.ones(_ROWS_CHECKED), directions)
        gaps = (real_mean - fake_mean) ** 2 + (real_deviation - fake_deviation) ** 2
        # The columns count for one half, and the directions for the other.
        halves = np.repeat(np.eye(2, dtype="float32"), [self.shape.width, _DIRECTIONS_CHECKED], 0)
        gap, variance = tf.unstack(tf.stack([gaps, real_deviation**2]) @ halves)
        return tf.reduce_mean(gap / (variance + 1e-6))

    def generate(
        self, weights: Weights, state: Tree, constants: Tree, keys: tf.Tensor, training: bool = True
    ) -> tuple[tf.Tensor, Weights, tf.Tensor]:
        """One row for each key, the generator's new buffers, and its regularisers' loss."""
        flat, width = tf.reshape(keys, [-1]), self.shape.noise_width
        # Column noise is used row by row, where the other layout would cost more than it saves.
        if self.shape.column_noise:
            latent = noise.normal(noise.split(flat, width))
        else:
            latent = noise.normal_rows(flat, width)
        dropout_key = flat[0] if training else None
        rows, buffers, loss = self.parts.generator(
            weights, state["generator_buffers"], latent, dropout_key
        )
        return tf.reshape(rows * constants["columns"], [*keys.shape, -1]), buffers, loss

    def row_keys(self, key: tf.Tensor, use: int, constants: Tree) -> tf.Tensor:
        """A key for each row of each critic update."""
        per_update = noise.split(noise.fold(key, use), self.schedule.critic_updates)
        return noise.split(per_update, constants["shares"].shape[0])

    def real_batch(self, constants: Tree, keys: tf.Tensor) -> tf.Tensor:
        if constants["rows"].shape[0] <= self.schedule.batch_size:
            return constants["rows"]
        return tf.gather(constants["rows"], noise.below(keys, constants["count"]))

    def _descend(
        self, weights: Weights, gradients: Weights, slots: Tree, rate: tf.Tensor, done: tf.Tensor
    ) -> tuple[Weights, Tree]:
        optimizer, betas = self.schedule.optimizer, self.schedule.betas
        return descend(optimizer, weights, gradients, slots, rate, done + 1, betas)


def _moments(rows: tf.Tensor, present: tf.Tensor, directions: tf.Tensor) -> tuple[Any, Any]:
    """The mean and deviation along each column, and then along each direction.

    As matrix products, which unlike sums need no compiling.
    """
    views = tf.concat([rows, rows @ directions], 1)
    shares = present[None] / tf.reduce_sum(present)
    mean = shares @ views
    return mean[0], tf.sqrt(shares @ (views - mean) ** 2)[0]
