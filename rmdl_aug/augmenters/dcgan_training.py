"""Training the DCGAN, data-parallel. A step's randomness depends on the seed and its number."""

from collections.abc import Callable

import numpy as np

from common.backend import tf
from common.errors import InputError
from common.models.builders import per_sample
from common.models.dcgan import build_dcgan
from common.models.specs import DCGANShape
from common.training.checkpoints import Checkpoint
from common.training.one_large.loop import DataParallel, Loop
from common.training.one_large.optimizers import keras_optimizer
from common.training.strategy import current_strategy
from rmdl_aug.augmenters.dcgan_latents import Latents, anchors_of
from rmdl_aug.presets import DCGANConfig


def shifted(images: tf.Tensor, offsets: tf.Tensor) -> tf.Tensor:
    """Each image moved by its (rows, columns), its edges repeated. Gradients pass through."""
    for axis in (1, 2):
        side = images.shape[axis]
        sources = tf.clip_by_value(tf.range(side) + offsets[:, axis - 1 : axis], 0, side - 1)
        images = tf.gather(images, sources, axis=axis, batch_dims=1)
    return images


class DCGANTraining:
    def __init__(
        self,
        shape: DCGANShape,
        config: DCGANConfig,
        images: np.ndarray,
        y: np.ndarray,
        seed: int,
    ) -> None:
        self.shape, self.config, self.seed = shape, config, seed
        self.images, self.y = images, y
        self.anchors, self.latents = None, Latents.plain(shape.classes, shape.latent_size)
        if config.anchoring:
            self.anchors = anchors_of(images, seed, shape.latent_size)
            self.latents = Latents.around(self.anchors, y)
        with current_strategy().scope():
            self.models = build_dcgan(
                shape, seed, config.build_generator, config.build_discriminator
            )
            self.generator, self.discriminator = self.models
            name = "gan_adam" if config.optimizer == "adam" else config.optimizer
            self.optimizers = [keras_optimizer(name, config.rate_at(0)) for _ in self.models]
            for optimizer, model in zip(self.optimizers, self.models, strict=True):
                optimizer.build(model.trainable_weights)
        specs = [
            tf.TensorSpec([None, *shape.image]),
            tf.TensorSpec([None], tf.int64),
            tf.TensorSpec([None, shape.latent_size + shape.classes]),
            tf.TensorSpec([None, 2, 2], tf.int32),
        ]
        self.update = DataParallel(self._update, specs, fixed_shapes=True)

    def loop(self, progress: Callable[[int], None], checkpoint: Checkpoint) -> Loop:
        names, averaging = ("generator_loss", "discriminator_loss"), 0.02 * self.config.averaging
        return Loop(self.models, progress, names, averaging, checkpoint, self.optimizers)

    def _update(
        self, real: tf.Tensor, y: tf.Tensor, noise: tf.Tensor, offsets: tf.Tensor
    ) -> tf.Tensor:
        """One forward pass serves both networks' updates."""

        def judged(images: tf.Tensor, which: int) -> tf.Tensor:
            moved = shifted(images, offsets[:, which]) if self.config.augments else images
            return self.discriminator(moved, training=True)

        with tf.GradientTape(persistent=True) as tape:
            fake = self.generator(noise, training=True)
            each = self._losses(judged(real, 0), judged(fake, 1), y)
            replicas = tf.distribute.get_replica_context().num_replicas_in_sync
            losses = [
                (tf.reduce_mean(own) + sum(model.losses)) / replicas
                for own, model in zip(each, self.models, strict=True)
            ]
            if self.config.anchoring:
                # Every second image is drawn from a real one's latent point.
                missed = tf.reduce_mean((fake[::2] - real[::2]) ** 2)
                losses[0] += self.config.anchoring * missed / replicas
        gradients = [
            tape.gradient(own, model.trainable_weights)
            for own, model in zip(losses, self.models, strict=True)
        ]
        for optimizer, own, model in zip(self.optimizers, gradients, self.models, strict=True):
            optimizer.apply(own, model.trainable_weights)
        return tf.stack(losses)[None]

    def _losses(self, on_real: tf.Tensor, on_fake: tf.Tensor, y: tf.Tensor) -> list[tf.Tensor]:
        """The generator's and the discriminator's, for each image."""
        if self.config.loss:
            both = self.config.loss(on_real, on_fake, y)
            if not isinstance(both, list | tuple) or len(both) != len(self.models):
                raise InputError("the loss must give the generator's and the discriminator's")
            return [per_sample("the loss", own) for own in both]
        entropy, classes = tf.nn.softmax_cross_entropy_with_logits, self.shape.classes
        own, generated = (
            tf.one_hot(y, classes + 1),
            tf.one_hot(y * 0 + classes, classes + 1),
        )
        if not self.config.within_class:
            return [entropy(own, on_fake), entropy(own, on_real) + entropy(generated, on_fake)]
        real, fake = (tf.reduce_sum(logits * (own - generated), 1) for logits in (on_real, on_fake))
        misread = entropy(own[:, :-1], on_real[:, :-1])
        return [tf.nn.softplus(-fake), tf.nn.softplus(-real) + tf.nn.softplus(fake) + misread]

    def step(self, number: int) -> tf.Tensor:
        images, y = self.images, self.y
        rng, replicas = np.random.default_rng([self.seed, number]), self.update.replicas
        share = 2 * max(self.config.batch_size // (2 * replicas), 1)
        batch = rng.integers(len(images), size=replicas * share)
        max_shift = min(self.shape.image[:2]) // 10
        offsets = rng.integers(-max_shift, max_shift + 1, (len(batch), 2, 2), dtype=np.int32)
        for optimizer in self.optimizers if self.config.decay_steps else []:
            optimizer.learning_rate.assign(self.config.rate_at(number))
        noise = self.latents.draw(y[batch], rng)
        if self.anchors is not None:
            noise[::2, : self.shape.latent_size] = self.anchors[batch[::2]]
        return self.update(images[batch], y[batch], noise, offsets)
