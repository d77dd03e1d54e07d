"""Drawing members. The first three of thirty are the three that an ensemble of three would draw."""

import math

import numpy as np

from common.errors import InputError
from common.models.specs import InputShape, MemberSpec
from rmdl_aug.presets import Family, RMDLConfig

_WIDEST_BLOCK = 256


def families_for(config: RMDLConfig, shape: InputShape) -> dict[str, Family]:
    kind = "image" if shape.kind == "clip" else shape.kind
    if not config.families.get(kind):
        raise InputError(f"the preset's families hold none for {kind}s")
    return dict(config.families[kind])


def draw_member(
    config: RMDLConfig, shape: InputShape, seed: int, index: int
) -> tuple[MemberSpec, Family]:
    """The families take turns."""
    families, rng = families_for(config, shape), np.random.default_rng([seed, index])
    name = list(families)[index % len(families)]
    family = families[name]
    depth = int(rng.integers(*family.depth, endpoint=True))
    widths = rng.integers(*family.width, size=depth, endpoint=True)
    if name == "cnn" and shape.kind != "text":
        widths = _block_widths(widths, max(shape.sample[:-1]))
    optimizer = str(rng.choice(list(config.rates)))
    spec = MemberSpec(
        family=str(rng.choice(["gru", "lstm"])) if name == "rnn" and not family.build else name,
        widths=tuple(widths.tolist()),
        activation={"cnn": "relu", "rnn": "tanh"}.get(name) or str(rng.choice(config.activations)),
        dropout=family.dropout,
        input_dropout=family.input_dropout,
        optimizer=optimizer,
        learning_rate=config.rates[optimizer] * family.rate_factor,
        weight_decay=family.weight_decay,
        refined=config.refined,
        seed=int(rng.integers(2**30)),
        centred=True,
    )
    return spec, family


def _block_widths(drawn: np.ndarray, side: int) -> np.ndarray:
    """Each block's own draw, grown towards the last block, in multiples of 8 for vector units.

    The draws are for 32 pixels. A larger picture gets one more block, and a smaller one fewer.
    """
    extra = min(round(math.log2(side / 32)), 1)
    drawn = np.resize(drawn, max(len(drawn) + extra, 2))
    # The width doubles as often as the picture can be halved, so depth costs little more work.
    growth = np.geomspace(1, 2 ** max(2 + extra, 1), len(drawn))
    return np.minimum(8 * np.rint(drawn * growth / 8).clip(1), _WIDEST_BLOCK).astype(int)
