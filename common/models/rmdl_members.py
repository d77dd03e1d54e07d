"""The Keras models of a random ensemble. Each ends in logits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from common.backend import keras
from common.errors import require_choice
from common.models.initializers import glorot, layer_seeds
from common.models.layers import Lookup, ReplicaDropout, TokenAverage, batch_norm
from common.models.specs import InputShape, MemberSpec

layers = keras.layers

# Larger pictures are averaged down to these sides first, so that every family stays affordable.
_LONGEST_SIDE = {"dnn": 32, "cnn": 128, "gru": 48, "lstm": 48}
_MOST_DNN_FRAMES = 8


def build_array_member(
    family: str, input_shape: tuple[int, ...], n_outputs: int, **options: Any
) -> keras.Model:
    """An RMDL member for rows, images or clips. Its last layer is linear.

    Parameters
    ----------
    family : {"dnn", "cnn", "gru", "lstm"}
        Rows take only a DNN. A recurrent network reads an image by rows and a clip by frames.
    input_shape : tuple of int
        Of one sample, channels last.
    n_outputs : int
    widths : sequence of int, default (64, 64)
        Of each layer, or block of an image CNN, or branch of a text CNN.
    activation : str, default "relu"
        Of a DNN's layers.
    dropout, input_dropout : float, default 0
    refined : bool, default True
        Adds batch norm and a residual layer to CNN blocks, and a linear shortcut to a text DNN.
    centred : bool, default True
        Moves a DNN's sigmoids to pass through zero, which lets deep ones learn.
    precision : str, default "float32"
        The Keras dtype policy of the convolution blocks.
    seed : int, optional
    """
    require_choice("family", family, _LONGEST_SIDE if len(input_shape) > 1 else ["dnn"])
    builder, inputs = _Builder(family, n_outputs, **options), keras.Input(input_shape)
    return keras.Model(inputs, builder.logits(builder.array_network(inputs)), name=family)


def build_text_member(
    family: str,
    vocabulary_size: int,
    n_outputs: int,
    *,
    embeddings: np.ndarray | int = 50,
    **options: Any,
) -> keras.Model:
    """An RMDL member for texts. Its last layer is linear.

    Parameters
    ----------
    family : {"dnn", "cnn", "gru", "lstm"}
        A DNN reads term weights such as TF-IDF, sparse or dense. The others read token numbers,
        padded on the right with 0.
    vocabulary_size : int
        The number of terms, or of tokens with the padding token.
    n_outputs : int
    embeddings : array of shape (vocabulary_size, width), or int
        The tokens' starting vectors, or the width of random ones.
    **options
        As for `build_array_member`.
    """
    require_choice("family", family, _LONGEST_SIDE)
    builder = _Builder(family, n_outputs, **options)
    if family == "dnn":
        terms = keras.Input((vocabulary_size,), sparse=True)
        return keras.Model(terms, builder.term_dnn(terms), name=family)
    tokens = keras.Input((None,), dtype="int32")
    pooled = builder.token_network(tokens, vocabulary_size, embeddings)
    return keras.Model(tokens, builder.logits(pooled), name=family)


def build_member(
    spec: MemberSpec,
    shape: InputShape,
    *,
    embeddings: np.ndarray | None = None,
    precision: str = "float32",
) -> keras.Model:
    """The member that `spec` describes."""
    names = "widths", "activation", "dropout", "input_dropout", "refined", "centred", "seed"
    options = {name: getattr(spec, name) for name in names}
    options["precision"] = precision
    if shape.kind != "text":
        return build_array_member(spec.family, shape.sample, shape.classes, **options)
    if spec.family == "dnn":
        return build_text_member("dnn", shape.sample[0], shape.classes, **options)
    _, n_tokens, embedding_width = shape.sample
    options["embeddings"] = embedding_width if embeddings is None else embeddings
    return build_text_member(spec.family, n_tokens, shape.classes, **options)


@dataclass
class _Builder:
    family: str
    n_outputs: int
    widths: Sequence[int] = (64, 64)
    activation: str = "relu"
    dropout: float = 0.0
    input_dropout: float = 0.0
    refined: bool = True
    centred: bool = True
    precision: str = "float32"
    seed: int | None = None

    def __post_init__(self) -> None:
        self.seeds = layer_seeds(self.seed)

    def term_dnn(self, terms: Any) -> Any:
        count = terms.shape[1]
        terms = self.dropped(terms, self.input_dropout)
        first = Lookup(count, self.widths[0], 0.01, next(self.seeds))(terms)
        hidden = self.dropped(
            self.rescaled(layers.Activation(self.activation)(first)), self.dropout
        )
        logits = self.logits(self.dense_layers(hidden, self.widths[1:]))
        if self.refined:
            logits += Lookup(count, self.n_outputs, 0.001, next(self.seeds))(terms)
        return logits

    def token_network(self, tokens: Any, n_tokens: int, embeddings: Any) -> Any:
        width = np.shape(embeddings)[1] if np.ndim(embeddings) else embeddings
        lookup = Lookup(n_tokens, width, 0.05, next(self.seeds))
        if np.ndim(embeddings):
            lookup.table.assign(embeddings)
        words = self.dropped(lookup(tokens), self.input_dropout)
        if self.family == "cnn":
            branches = [
                layers.Conv1D(width, span, padding="same", activation="relu", **glorot(self.seeds))(
                    words
                )
                for span, width in enumerate(self.widths, start=1)
            ]
        else:
            # Padding comes last, so it cannot reach a text's own states and needs no mask.
            branches = [self.recurrent_layers(words, sequences=True)]
        pooled = [TokenAverage()(branch, tokens) for branch in branches]
        return self.dropped(keras.ops.concatenate(pooled, axis=-1), self.dropout)

    def array_network(self, values: Any) -> Any:
        if len(values.shape) > 2:
            values = self.shrunk(values)
        if self.family == "dnn":
            flat = self.dropped(layers.Flatten()(values), self.input_dropout)
            return self.dense_layers(flat, self.widths)
        if self.family == "cnn":
            return self.dropped(self.convolution_blocks(values), self.dropout)
        # One step for each row of an image, or each frame of a clip.
        steps = layers.Reshape((values.shape[1], math.prod(values.shape[2:])))(values)
        return self.dropped(self.recurrent_layers(steps, sequences=False), self.dropout)

    def shrunk(self, values: Any) -> Any:
        *frames, height, width = values.shape[1:-1]
        longest = _LONGEST_SIDE[self.family] // (2 if frames else 1)
        most_frames = _MOST_DNN_FRAMES if self.family == "dnn" else math.inf
        pool = [max(math.ceil(count / most_frames), 1) for count in frames]
        pool += [math.ceil(side / longest) for side in (height, width)]
        if max(pool) == 1:
            return values
        return getattr(layers, f"AveragePooling{len(pool)}D")(pool, padding="same")(values)

    def dense_layers(self, values: Any, widths: Sequence[int]) -> Any:
        # Under Glorot's, each ReLU layer halves the signal, and Adadelta cannot start a deep DNN.
        halves = self.activation == "relu" and not self.refined
        initializer = keras.initializers.HeUniform if halves else keras.initializers.GlorotUniform
        for width in widths:
            values = layers.Dense(
                width, self.activation, kernel_initializer=initializer(seed=next(self.seeds))
            )(values)
            values = self.dropped(self.rescaled(values), self.dropout)
        return values

    def rescaled(self, values: Any) -> Any:
        """A sigmoid's output, moved to pass through zero with a slope of one.

        The next layer could absorb this, so the network can express the same functions. Without it,
        dropout on outputs that are all near a half drowns the inputs' signal in noise.
        """
        moved = self.centred and self.activation == "sigmoid"
        return layers.Rescaling(4, -2)(values) if moved else values

    def convolution_blocks(self, values: Any) -> Any:
        rank, precision = len(values.shape) - 2, {"dtype": self.precision}

        def convolved(inputs: Any, width: int, strides: int = 1) -> Any:
            kind, bias = getattr(layers, f"Conv{rank}D"), not self.refined
            return kind(
                width, 3, strides, "same", use_bias=bias, **glorot(self.seeds), **precision
            )(inputs)

        def activated(inputs: Any) -> Any:
            if self.refined:
                inputs = batch_norm(**precision)(inputs)
            return layers.Activation("relu", **precision)(inputs)

        for width in self.widths:
            values = convolved(values, width, strides=2 if max(values.shape[1:-1]) > 48 else 1)
            # Pooling comes first, so that the layers after it have a quarter of the work.
            pool = [2 if side > 4 else 1 for side in values.shape[1:-1]]
            if max(pool) > 1:
                pooling = getattr(layers, f"MaxPooling{rank}D")
                values = pooling(pool, padding="same", **precision)(values)
            values = activated(values)
            if self.refined:
                values = layers.Add(**precision)([values, activated(convolved(values, width))])
        return getattr(layers, f"GlobalAveragePooling{rank}D")()(values)

    def recurrent_layers(self, steps: Any, *, sequences: bool) -> Any:
        kind = layers.GRU if self.family == "gru" else layers.LSTM
        for depth, width in enumerate(self.widths, start=1):
            steps = kind(
                width,
                return_sequences=sequences or depth < len(self.widths),
                recurrent_initializer=keras.initializers.Orthogonal(seed=next(self.seeds)),
                seed=next(self.seeds),
                **glorot(self.seeds),
            )(steps)
        return steps

    def logits(self, values: Any) -> Any:
        return layers.Dense(self.n_outputs, **glorot(self.seeds))(values)

    def dropped(self, values: Any, rate: float) -> Any:
        return ReplicaDropout(rate, seed=next(self.seeds))(values) if rate else values
