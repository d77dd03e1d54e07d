"""Our Keras transformers, filled with the weights of a Hugging Face checkpoint."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from common.backend import tf
from common.errors import InputError
from common.io.encoder_files import WEIGHTS, EncoderFiles
from common.models.transformer import build_text_transformer, build_vision_transformer
from common.models.transformer_spec import TransformerSpec

# Settings that change the computation, and the one value of each that our networks compute.
_SUPPORTED = {"hidden_act": "gelu", "position_embedding_type": "absolute", "use_swiglu_ffn": False}
_ROWS_AT_ONCE = 8192
_CUBIC = -0.75  # PyTorch's bicubic kernel, with which DINOv2 was trained; TensorFlow's has -0.5.


def load_text_network(files: EncoderFiles) -> Any:
    with _checkpoint(files) as weights:
        config = files.config
        spec = _spec(config, config["intermediate_size"])
        sizes = config["vocab_size"], config["max_position_embeddings"]
        model = build_text_transformer(spec, *sizes, initializer="zeros")
        weights.fill(model.get_layer("words").embeddings, "embeddings.word_embeddings.weight")
        # A single text has token type 0 throughout, so that vector joins the positions'.
        first_type = weights["embeddings.token_type_embeddings.weight"][0]
        places = weights["embeddings.position_embeddings.weight"] + first_type
        model.get_layer("places").set_weights([places])
        model.get_layer("norm").set_weights(weights.pair("embeddings.LayerNorm"))
        for index in range(spec.depth):
            block, at = model.get_layer(f"block_{index}"), f"encoder.layer.{index}"
            block.query_key_value.set_weights(weights.attention(f"{at}.attention.self"))
            block.attention_output.set_weights(weights.pair(f"{at}.attention.output.dense"))
            block.attention_norm.set_weights(weights.pair(f"{at}.attention.output.LayerNorm"))
            block.expand.set_weights(weights.pair(f"{at}.intermediate.dense"))
            block.contract.set_weights(weights.pair(f"{at}.output.dense"))
            block.feed_forward_norm.set_weights(weights.pair(f"{at}.output.LayerNorm"))
    return model


def load_vision_network(
    files: EncoderFiles, grid: tuple[int, int], output_blocks: Sequence[int] = (-1,)
) -> Any:
    with _checkpoint(files) as weights:
        config = files.config
        spec = _spec(config, int(config["hidden_size"] * config["mlp_ratio"]))
        model = build_vision_transformer(spec, config["patch_size"], grid, output_blocks, "zeros")
        kernel, bias = weights.pair("embeddings.patch_embeddings.projection")
        by_pixel = kernel.transpose(1, 0, 2, 3).reshape(-1, spec.width)
        model.get_layer("patches").set_weights([by_pixel, bias])
        places = weights["embeddings.position_embeddings"][0]
        class_token = weights["embeddings.cls_token"][0] + places[0]
        model.get_layer("places").set_weights([np.r_[class_token, _resized(places[1:], grid)]])
        model.get_layer("norm").set_weights(weights.pair("layernorm"))
        for index in range(spec.depth):
            block, at = model.get_layer(f"block_{index}"), f"encoder.layer.{index}"
            block.attention_norm.set_weights(weights.pair(f"{at}.norm1"))
            block.query_key_value.set_weights(weights.attention(f"{at}.attention.attention"))
            block.feed_forward_norm.set_weights(weights.pair(f"{at}.norm2"))
            block.expand.set_weights(weights.pair(f"{at}.mlp.fc1"))
            # DINOv2 scales each branch's output, which is the same as scaling its last layer.
            for layer, name, scale in (
                (block.attention_output, "attention.output.dense", "layer_scale1"),
                (block.contract, "mlp.fc2", "layer_scale2"),
            ):
                factors = weights[f"{at}.{scale}.lambda1"]
                layer.set_weights([part * factors for part in weights.pair(f"{at}.{name}")])
    return model


class _Weights:
    def __init__(self, file: Any, architecture: str) -> None:
        self._file = file
        # A checkpoint with a head for some task puts the architecture in front of each name.
        stored = file.keys()
        self._names = {name.removeprefix(f"{architecture}."): name for name in stored}

    def __getitem__(self, name: str) -> np.ndarray:
        return self._file.get_tensor(self._names[name]).astype(np.float32, copy=False)

    def fill(self, table: Any, name: str) -> None:
        """In place, a few rows at a time: `set_weights` holds three more copies of the table."""
        stored, rows = self._file.get_slice(self._names[name]), table.shape[0]
        if stored.get_shape() != list(table.shape):
            raise ValueError(f"{name} has the shape {stored.get_shape()}, not {list(table.shape)}")
        for first in range(0, rows, _ROWS_AT_ONCE):
            end = min(first + _ROWS_AT_ONCE, rows)
            values = stored[first:end].astype(np.float32, copy=False)
            for on_device in tf.distribute.get_strategy().experimental_local_results(table.value):
                tf.raw_ops.ResourceStridedSliceAssign(
                    ref=on_device.handle, begin=[first], end=[end], strides=[1], value=values
                )

    def pair(self, layer: str) -> list[np.ndarray]:
        """A layer's weight, with its axes reversed as Keras has them, and its bias."""
        if f"{layer}.gamma" in self._names:  # The first BERT checkpoints' names.
            return [self[f"{layer}.gamma"], self[f"{layer}.beta"]]
        return [self[f"{layer}.weight"].T, self[f"{layer}.bias"]]

    def attention(self, layer: str) -> list[np.ndarray]:
        pairs = [self.pair(f"{layer}.{part}") for part in ("query", "key", "value")]
        return [np.concatenate(parts, axis=-1) for parts in zip(*pairs, strict=True)]


@contextmanager
def _checkpoint(files: EncoderFiles) -> Iterator[_Weights]:
    config = files.config
    for setting, supported in _SUPPORTED.items():
        if config.get(setting, supported) != supported:
            raise InputError(
                f"the encoder {files.id.name} has {setting}={config[setting]!r}, and only"
                f" {supported!r} can be used"
            )
    try:
        with safe_open(files.folder / WEIGHTS, "numpy") as file:
            yield _Weights(file, config["model_type"])
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise InputError(
            f"{files.folder / WEIGHTS}: is damaged, or does not fit its config.json"
            f" ({type(error).__name__}: {error!s:.100})"
        ) from error


def _spec(config: dict[str, Any], feed_forward_width: int) -> TransformerSpec:
    return TransformerSpec(
        width=config["hidden_size"],
        depth=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        feed_forward_width=feed_forward_width,
        epsilon=config["layer_norm_eps"],
    )


def _resized(places: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """The position vectors of a square of patches, interpolated to `grid`."""
    side = round(len(places) ** 0.5)
    rows, columns = (_bicubic_weights(side, size) for size in grid)
    square = places.reshape(side, side, -1)
    resized = np.einsum("ai,bj,ijw->abw", rows, columns, square, optimize=True)
    return resized.reshape(-1, places.shape[1])


def _bicubic_weights(old: int, new: int) -> np.ndarray:
    centres = (np.arange(new)[:, None] + 0.5) * old / new - 0.5
    neighbours = np.floor(centres).astype(int) + np.arange(-1, 3)
    gap = np.abs(neighbours - centres)
    near = ((_CUBIC + 2) * gap - (_CUBIC + 3)) * gap**2 + 1
    far = _CUBIC * (((gap - 5) * gap + 8) * gap - 4)
    weights = np.zeros((new, old))
    cells = np.arange(new)[:, None], neighbours.clip(0, old - 1)
    np.add.at(weights, cells, np.where(gap <= 1, near, far))
    return weights
