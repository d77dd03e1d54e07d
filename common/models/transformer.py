"""One transformer block, and the two networks made of it: BERT for texts, DINOv2 for images.

`initializer="zeros"` saves drawing weights that pretrained ones are about to replace.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

# Not from `common.backend`, which may itself be halfway through importing Keras.
import keras

from common.models.transformer_spec import TransformerSpec

layers, ops = keras.layers, keras.ops
_HIDDEN = -1e9  # Added to an attention score, it leaves the token no weight after the softmax.


@keras.saving.register_keras_serializable("smallsample")
class TransformerBlock(keras.layers.Layer):
    """Self-attention, then a feed-forward network, each with a residual connection.

    DINOv2 normalises before each of the two (`norm_first`), and BERT after.
    """

    def __init__(
        self, spec: dict[str, Any], norm_first: bool, initializer: str, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.spec, self.norm_first, self.initializer = (
            TransformerSpec(**spec),
            norm_first,
            initializer,
        )
        width, epsilon = self.spec.width, self.spec.epsilon
        self.query_key_value = layers.Dense(3 * width, kernel_initializer=initializer)
        self.attention_output = layers.Dense(width, kernel_initializer=initializer)
        self.attention_norm = layers.LayerNormalization(epsilon=epsilon)
        self.expand = layers.Dense(self.spec.feed_forward_width, kernel_initializer=initializer)
        self.contract = layers.Dense(width, kernel_initializer=initializer)
        self.feed_forward_norm = layers.LayerNormalization(epsilon=epsilon)

    def build(self, states_shape: tuple[int, ...]) -> None:
        for layer in (
            self.query_key_value,
            self.attention_output,
            self.attention_norm,
            self.expand,
            self.feed_forward_norm,
        ):
            layer.build(states_shape)
        self.contract.build((*states_shape[:-1], self.spec.feed_forward_width))

    def call(self, states: Any, present: Any = None) -> Any:
        """`present` is 0 for padding, to which no token attends, and 1 elsewhere."""
        if self.norm_first:
            states += self._attend(self.attention_norm(states), present)
            return states + self._feed_forward(self.feed_forward_norm(states))
        states = self.attention_norm(states + self._attend(states, present))
        return self.feed_forward_norm(states + self._feed_forward(states))

    def compute_output_shape(self, states_shape: tuple[int, ...]) -> tuple[int, ...]:
        return states_shape

    def get_config(self) -> dict[str, Any]:
        own = {"norm_first": self.norm_first, "initializer": self.initializer}
        return {**super().get_config(), "spec": asdict(self.spec), **own}

    def _attend(self, states: Any, present: Any) -> Any:
        length, head_width = ops.shape(states)[1], self.spec.width // self.spec.heads
        query, key, value = (
            ops.transpose(
                ops.reshape(part, (-1, length, self.spec.heads, head_width)), (0, 2, 1, 3)
            )
            for part in ops.split(self.query_key_value(states), 3, axis=-1)
        )
        scores = ops.einsum("bhqd,bhkd->bhqk", query * head_width**-0.5, key)
        if present is not None:
            scores += _HIDDEN * (1 - present[:, None, None, :])
        mixed = ops.transpose(ops.matmul(ops.softmax(scores), value), (0, 2, 1, 3))
        return self.attention_output(ops.reshape(mixed, (-1, length, self.spec.width)))

    def _feed_forward(self, states: Any) -> Any:
        return self.contract(ops.gelu(self.expand(states), approximate=False))


@keras.saving.register_keras_serializable("smallsample")
class ClassTokenAndPositions(keras.layers.Layer):
    """Puts a learned token before the patches, and adds a learned vector for each position."""

    def build(self, shape: tuple[int, ...]) -> None:
        # The class token's own position vector is part of it.
        self.table = self.add_weight((1 + shape[1], shape[2]), "random_normal", name="table")

    def call(self, patches: Any) -> Any:
        return ops.pad(patches, ((0, 0), (1, 0), (0, 0))) + self.table


def build_text_transformer(
    spec: TransformerSpec, vocabulary: int, most_tokens: int, initializer: str = "glorot_uniform"
) -> Any:
    """Maps rows of token numbers, padded on the right with -1, to their tokens' mean state."""
    tokens = keras.Input((None,), dtype="int32", name="tokens")
    present = ops.cast(ops.greater_equal(tokens, 0), "float32")
    positions = ops.cumsum(ops.ones_like(tokens), axis=1) - 1
    words = layers.Embedding(vocabulary, spec.width, initializer, name="words")
    places = layers.Embedding(most_tokens, spec.width, initializer, name="places")
    norm = layers.LayerNormalization(epsilon=spec.epsilon, name="norm")
    states = norm(words(ops.maximum(tokens, 0)) + places(positions))
    for index in range(spec.depth):
        block = TransformerBlock(asdict(spec), False, initializer, name=f"block_{index}")
        states = block(states, present=present)
    total = ops.sum(states * ops.expand_dims(present, 2), axis=1)
    return keras.Model(tokens, total / ops.sum(present, axis=1, keepdims=True))


def build_vision_transformer(
    spec: TransformerSpec,
    patch: int,
    grid: tuple[int, int],
    output_blocks: Sequence[int] = (-1,),
    initializer: str = "glorot_uniform",
) -> Any:
    """Maps images of `grid` patches to normalised states, by sample, output block, token and unit.

    The class token comes first.
    """
    images = keras.Input((grid[0] * patch, grid[1] * patch, 3), name="images")
    # Not a convolution: with so large a kernel, oneDNN takes over a second for a batch of one.
    strips = layers.Reshape((grid[0], patch, grid[1], 3 * patch))(images)
    patches = layers.Reshape((grid[0] * grid[1], -1))(layers.Permute((1, 3, 2, 4))(strips))
    states = layers.Dense(spec.width, kernel_initializer=initializer, name="patches")(patches)
    states, after_block = ClassTokenAndPositions(name="places")(states), []
    for index in range(spec.depth):
        states = TransformerBlock(asdict(spec), True, initializer, name=f"block_{index}")(states)
        after_block.append(states)
    chosen = ops.stack([after_block[index] for index in output_blocks], axis=1)
    return keras.Model(images, layers.LayerNormalization(epsilon=spec.epsilon, name="norm")(chosen))
