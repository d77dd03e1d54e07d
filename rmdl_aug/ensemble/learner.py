"""A member's Keras model, what it minimises, and one step of its training."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from common.backend import keras, tf
from common.errors import InputError
from common.estimators.temperature import calibrated
from common.models.builders import built, per_sample
from common.models.pair_mixer import build_pair_mixer
from common.models.rmdl_members import build_member
from common.models.specs import InputShape, MemberSpec
from common.models.tensors import input_spec
from common.training.one_large.loop import DataParallel
from common.training.one_large.optimizers import Optimizer
from common.training.strategy import convolution_precision, current_strategy
from rmdl_aug.augmenters.pairs import blend
from rmdl_aug.presets import Family, PairConfig

Loss = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class ClassObjective:
    """What a member minimises, and how its validation outputs are judged."""

    class_weights: np.ndarray
    smoothing: float = 0.0
    loss: Loss | None = None

    dtype = tf.int64

    @classmethod
    def of(cls, y: np.ndarray, classes: int, family: Family, loss: Loss | None) -> Self:
        counts = np.bincount(y, minlength=classes)
        weights = np.maximum(counts, 1) ** -family.balance
        return cls(weights / np.average(weights, weights=counts), family.label_smoothing, loss)

    def losses(self, y: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        classes = len(self.class_weights)
        targets = tf.one_hot(y, classes) * (1 - self.smoothing) + self.smoothing / classes
        weights = tf.gather(self.class_weights.astype(np.float32), y)
        loss = self.loss or tf.nn.softmax_cross_entropy_with_logits
        return weights * per_sample("the loss", loss(targets, logits))

    def validate(self, y: np.ndarray, logits: np.ndarray) -> tuple[float, float]:
        """The loss that decides when to stop, and the accuracy."""
        return calibrated(logits, y)[1], float(np.mean(logits.argmax(axis=1) == y))


@dataclass(frozen=True)
class NumberObjective:
    """As `ClassObjective`, for a standardised target. R² takes the place of accuracy."""

    loss: Loss | None = None

    dtype = tf.float32

    def losses(self, y: tf.Tensor, outputs: tf.Tensor) -> tf.Tensor:
        loss = self.loss or keras.losses.mean_squared_error
        return per_sample("the loss", loss(y[:, None], outputs))

    def validate(self, y: np.ndarray, outputs: np.ndarray) -> tuple[float, float]:
        loss = float(np.mean((outputs[:, 0] - y) ** 2))
        return loss, 1 - loss


def own_member(family: Family, spec: MemberSpec, shape: InputShape) -> keras.Model:
    """A member of a user's family. Of texts, its builder is told only what its featurizer gives."""
    assert family.build
    takes: tuple[int | None, ...] = shape.sample
    if shape.kind == "text":
        n_terms, n_tokens, _ = shape.sample
        reads_terms = family.featurizer == "tfidf"
        shape = replace(shape, sample=(n_terms if reads_terms else n_tokens,))
        takes = shape.sample if reads_terms else (None,)
    name = f"a member of the family {spec.family!r}"
    model = built(name, partial(family.build, spec, shape), spec.seed, takes, (shape.classes,))
    if takes == (None,) and model.inputs[0].dtype != "int32":
        raise InputError(f'{name} reads token numbers, so its Input needs dtype="int32"')
    return model


class Learner:
    """A member's Keras model with its data-parallel steps.

    With `pairs`, an augmentation network stands in front of the model and learns from its loss.
    `update` then also takes a partner of the same class for each image.
    """

    def __init__(
        self,
        spec: MemberSpec,
        shape: InputShape,
        objective: ClassObjective | NumberObjective,
        embeddings: np.ndarray | None = None,
        family: Family | None = None,
        pairs: PairConfig | None = None,
    ) -> None:
        strategy = current_strategy()
        with strategy.scope():
            if family and family.build:
                model = own_member(family, spec, shape)
            else:
                precision = convolution_precision()
                model = build_member(spec, shape, embeddings=embeddings, precision=precision)
            self.model, self.models = model, [model]
            if pairs:
                self.mixer = build_pair_mixer(
                    shape.sample, filters=pairs.filters, seed=spec.seed + 100
                )
                self.models.append(self.mixer)
            optimizer = Optimizer(
                spec.optimizer, spec.learning_rate, spec.weight_decay, *self.models
            )

        def update(inputs: Any, y: tf.Tensor, partners: Any = None) -> tf.Tensor:
            with tf.GradientTape() as tape:
                penalty = 0.0
                if pairs:
                    inputs, y, unevenness = self._half_blended(inputs, y, partners)
                    penalty = pairs.evenness * unevenness
                losses = objective.losses(y, model(inputs, training=True))
                loss = tf.reduce_mean(losses) + penalty + sum(model.losses)
                loss /= strategy.num_replicas_in_sync
            optimizer.apply(tape, loss)
            return loss[None]

        # Recurrent layers are left to cuDNN on a GPU.
        recurrent = keras.layers.RNN | keras.layers.Bidirectional
        fixed = shape.kind != "text" and not any(isinstance(one, recurrent) for one in model.layers)
        samples, labels = input_spec(model), tf.TensorSpec([None], objective.dtype)
        specs = [samples, labels, samples] if pairs else [samples, labels]
        self.optimizer, self.update = optimizer, DataParallel(update, specs, fixed_shapes=fixed)
        self.forward = DataParallel(lambda inputs: model(inputs), [samples])

    def _half_blended(self, images: Any, y: Any, partners: Any) -> tuple[Any, Any, Any]:
        """Every second image blended, the labels in that order, and how uneven the blends are."""
        stacked = tf.concat([images[::2], partners[::2]], axis=-1)
        shares = self.mixer(stacked)
        unevenness = tf.reduce_mean((tf.reduce_mean(shares, axis=(1, 2, 3)) - 0.5) ** 2)
        images = tf.concat([blend(stacked, shares), images[1::2]], axis=0)
        return images, tf.concat([y[::2], y[1::2]], axis=0), unevenness
