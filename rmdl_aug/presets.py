"""The settings of RMDL and of its three augmenters, as published and as we would choose them.

The paper says that depth and width are random but gives no ranges, so those are ours in both.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from common.errors import InputError, require_choice
from common.models.specs import LATENT, DCGANShape, InputShape, MemberSpec
from common.presets import Count, NonNegative, Positive, Settings, Share

Activation = Literal["relu", "sigmoid", "tanh", "elu", "gelu", "leaky_relu", "selu", "silu"]
_BUILT_IN = {"table": ("dnn",), "image": ("dnn", "cnn", "rnn"), "text": ("dnn", "cnn", "rnn")}
_OPTIMIZERS = ("adagrad", "adadelta", "adam", "nadam")


@dataclass(frozen=True)
class Family(Settings):
    """What one family's members are drawn from, for one kind of input, and how they train.

    Attributes
    ----------
    depth, width : (int, int)
        The ranges, ends included, of the number of layers and of each layer's units. For a CNN
        they count a text's branches, or the blocks for a picture of 32 pixels, which widen
        fourfold from the first to the last.
    dropout : float
    epochs : int
        The most, on up to 5,000 samples. More samples get fewer, by the square root.
    input_dropout, weight_decay, label_smoothing : float
    rate_factor : float
        Multiplies the optimiser's learning rate.
    balance : float
        A sample's weight is its class's size to the power of minus this.
    finishing : float
        After stopping, train this much longer on all samples while the rate falls to zero.
    patience : int
        Training stops after this many checks with no gain on the validation samples.
    featurizer : {"token_ids", "tfidf"}, optional
        For texts; token numbers if left out. Tables and images have only one.
    build : callable, optional
        For a family of your own: `build(spec, shape)` returns a Keras model that ends in logits.
        `spec` is the member's draw, with `widths`, `activation`, `dropout` and `seed`; `shape` has
        `sample` and `classes`. For texts, `sample` holds the number of terms or of known tokens.
    """

    depth: tuple[Count, Count]
    width: tuple[Count, Count]
    dropout: Share = 0.0
    epochs: Count = 30
    input_dropout: Share = 0.0
    weight_decay: NonNegative = 0.0
    rate_factor: Positive = 1.0
    label_smoothing: Share = 0.0
    balance: NonNegative = 0.0
    finishing: NonNegative = 0.0
    patience: Count = 4
    featurizer: Literal["token_ids", "tfidf"] | None = None
    build: Callable[[MemberSpec, InputShape], Any] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, (least, most) in {"depth": self.depth, "width": self.width}.items():
            if least > most:
                raise InputError(f"{name} must give its lower end first, not {least} and {most}")


@dataclass(frozen=True)
class RMDLConfig(Settings):
    """The settings of `RMDLClassifier` and `RMDLRegressor`.

    Attributes
    ----------
    families : mapping
        By kind of input (`table`, `text` or `image`, which clips use too), then by name, each
        `Family`. They take turns. Any name but `dnn`, `cnn` and `rnn` needs a `build`.
    rates : mapping
        The optimisers that can be drawn, of `adagrad`, `adadelta`, `adam` and `nadam`, each with
        its learning rate.
    activations : tuple of str
        Those that a DNN can draw.
    refined : bool
        Adds a linear shortcut to a text DNN, and batch norm and a residual layer to CNN blocks.
    bigrams : bool
        Whether pairs of words are TF-IDF terms too.
    most_tokens : int
        Of each text, for the families that read token numbers.
    averaging : bool
        Whether members of tables and images keep a moving average of their weights.
    voting, drop_failed, shifts, flips, choose_amount, encoder, epochs, early_stopping
        As the estimators' options. None is the default for the data.
    batch_size : int, optional
        Left out it is 32, or 64 for more than 2,000 samples.
    loss : callable, optional
        `loss(y, outputs)` returns each sample's loss, in place of cross-entropy or squared error.
        `y` is one-hot, or a column of standardised numbers, as Keras's losses take it.
    """

    families: Mapping[str, Mapping[str, Family]]
    rates: Mapping[str, Positive]
    activations: tuple[Activation, ...]
    refined: bool
    voting: Literal["weighted", "majority"]
    drop_failed: bool
    shifts: bool
    flips: bool | None
    bigrams: bool
    most_tokens: Count
    averaging: bool
    choose_amount: bool
    encoder: str | None
    epochs: Count | None = None
    early_stopping: bool = True
    batch_size: Count | None = None
    loss: Callable[[Any, Any], Any] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("rates", "activations"):
            if not getattr(self, name):
                raise InputError(f"{name} must not be empty")
        for optimizer in self.rates:
            require_choice("an optimiser in rates", optimizer, _OPTIMIZERS)
        for kind, families in self.families.items():
            require_choice("a kind of input in families", kind, _BUILT_IN)
            for name, family in families.items():
                if name not in _BUILT_IN[kind] and family.build is None:
                    raise InputError(f"families.{kind}.{name} is not built in, so it needs a build")
                reads_terms = family.featurizer == "tfidf"
                if (family.featurizer and kind != "text") or (
                    kind == "text" and not family.build and reads_terms != (name == "dnn")
                ):
                    raise InputError(f"families.{kind}.{name} cannot read that featurizer")


_on_arrays = partial(Family, weight_decay=0.1, label_smoothing=0.1, finishing=0.4)
_on_texts = partial(Family, balance=0.5, patience=2)
_on_tokens = partial(_on_texts, input_dropout=0.2, rate_factor=2, finishing=0.5)

PRESETS = {
    "paper": RMDLConfig(
        families={
            "table": {"dnn": Family((1, 4), (128, 512), 0.05, 40)},
            "image": {
                "dnn": Family((1, 4), (128, 512), 0.05, 30),
                "cnn": Family((3, 4), (32, 64), 0.05, 30),
                "rnn": Family((1, 3), (32, 127), 0.05, 30),
            },
            "text": {
                "dnn": Family((1, 4), (128, 512), 0.5, 20, featurizer="tfidf"),
                "cnn": Family((3, 5), (32, 96), 0.5, 15),
                "rnn": Family((1, 2), (32, 127), 0.5, 15),
            },
        },
        rates={"adagrad": 0.01, "adadelta": 1.0},
        activations=("relu", "sigmoid"),
        refined=False,
        voting="majority",
        drop_failed=True,
        shifts=False,
        flips=False,
        bigrams=False,
        most_tokens=500,
        averaging=False,
        choose_amount=False,
        encoder="none",
    ),
    "default": RMDLConfig(
        families={
            "table": {"dnn": _on_arrays((1, 3), (64, 256), 0.3, 40, input_dropout=0.1)},
            "image": {
                "dnn": _on_arrays((2, 3), (256, 512), 0.1, 20, rate_factor=0.5),
                "cnn": _on_arrays((3, 5), (28, 56), 0.1, 36, weight_decay=0.3, rate_factor=2),
                "rnn": _on_arrays((1, 2), (64, 127), 0.1, 15, rate_factor=2),
            },
            "text": {
                "dnn": _on_texts((1, 1), (128, 256), 0.5, 20, finishing=2, featurizer="tfidf"),
                "cnn": _on_tokens((2, 3), (64, 96), 0.3, 12),
                "rnn": _on_tokens((1, 1), (48, 96), 0.3, 12),
            },
        },
        rates={"adam": 2e-3, "nadam": 2e-3},
        activations=("relu",),
        refined=True,
        voting="weighted",
        drop_failed=True,
        shifts=True,
        flips=None,
        bigrams=True,
        most_tokens=400,
        averaging=True,
        choose_amount=True,
        encoder=None,
    ),
}


@dataclass(frozen=True)
class WordVectorConfig(Settings):
    """The settings of `WordVectorAugmenter`.

    Attributes
    ----------
    rate : float or None
        The share of words replaced; None replaces one in each sentence.
    careful : bool
        Whether negations, numbers and words that carry the label stay, and opposites are avoided.
    """

    rate: Share | None
    careful: bool


WORD_PRESETS = {
    "paper": WordVectorConfig(None, careful=False),
    "default": WordVectorConfig(0.1, careful=True),
}


@dataclass(frozen=True)
class PairConfig(Settings):
    """The settings of `PairAugmenter`, the paper's augmentation network.

    Attributes
    ----------
    with_members : bool
        Whether, given to an ensemble, it trains with the members: each has a network of its own,
        which blends half of every batch and learns from that member's loss.
    evenness : float
        The weight of a penalty that keeps both images in the blend.
    filters : tuple of int
        Of each hidden convolution.
    iterations, batch_size, learning_rate
        For training it alone, with a small CNN and Adam.
    """

    with_members: bool
    evenness: NonNegative
    filters: tuple[Count, ...] = (16, 16)
    iterations: Count = 600
    batch_size: Count = 64
    learning_rate: Positive = 2e-3


PAIR_PRESETS = {
    "paper": PairConfig(with_members=True, evenness=0.0),
    "default": PairConfig(with_members=False, evenness=4.0),
}

# The paper's 0.01 is Adagrad's rate; Adadelta learns nothing at it.
DCGAN_RATES = {"adagrad": 0.01, "adadelta": 1.0, "adam": 1e-3}


@dataclass(frozen=True)
class DCGANConfig(Settings):
    """The settings of `DCGANAugmenter`.

    Attributes
    ----------
    optimizer : {"adam", "adagrad", "adadelta"}
    decay_steps : int or None
        The rate falls tenfold over this many steps (Eq. 25); None keeps it.
    batch_size : int
    kernel : int
        The side of the generator's transposed convolutions.
    within_class : bool
        Whether an image is judged only between its own class and "generated". Judged among all
        k + 1, the generator gains by drawing only the most typical images.
    augments : bool
        Whether real and generated images are shifted, differentiably, before they are judged.
    anchoring : float
        The weight on redrawing real images from latent points made of their principal components.
    averaging : bool
        Whether images come from a moving average of the generator's weights.
    vets : bool
        Whether the discriminator chooses the better of two images for each one asked for.
    iterations : int or None
    width : float or None
        The share of the paper's channels. For this and `iterations`, None decides by device.
    latent_size : int
    learning_rate : float, optional
        Left out, it suits the optimiser.
    build_generator : callable, optional
        Given a `shape`, returns a Keras model from `shape.latent_size + shape.classes` values,
        noise and then the class, to an image of `shape.image` between -1 and 1.
    build_discriminator : callable, optional
        Given the same, returns a Keras model from such an image to `shape.classes + 1`
        logits, the last for "generated".
    loss : callable, optional
        `loss(on_real, on_generated, y)` takes the discriminator's logits and the class numbers,
        and returns two losses for each image: the generator's and the discriminator's.
    """

    optimizer: Literal["adam", "adagrad", "adadelta"]
    decay_steps: Count | None
    batch_size: Count
    kernel: Count
    within_class: bool
    augments: bool
    anchoring: NonNegative
    averaging: bool
    vets: bool
    iterations: Count | None
    width: Positive | None
    latent_size: Count = LATENT
    learning_rate: Positive | None = None
    build_generator: Callable[[DCGANShape], Any] | None = None
    build_discriminator: Callable[[DCGANShape], Any] | None = None
    loss: Callable[[Any, Any, Any], Any] | None = None

    def rate_at(self, step: int) -> float:
        decay = 0.1 ** (step / self.decay_steps) if self.decay_steps else 1
        return (self.learning_rate or DCGAN_RATES[self.optimizer]) * decay


DCGAN_PRESETS = {
    "paper": DCGANConfig(
        optimizer="adagrad",
        decay_steps=20_000,
        batch_size=128,
        kernel=5,
        within_class=False,
        augments=False,
        anchoring=0.0,
        averaging=False,
        vets=False,
        iterations=140_000,
        width=1.0,
    ),
    "default": DCGANConfig(
        optimizer="adam",
        decay_steps=None,
        batch_size=64,
        kernel=4,
        within_class=True,
        augments=True,
        anchoring=60.0,
        averaging=True,
        vets=True,
        iterations=None,
        width=None,
    ),
}


@dataclass(frozen=True)
class Recipe(Settings):
    """Every setting of a command's run; each field is one table of its `--config` file."""

    ensemble: RMDLConfig
    dcgan: DCGANConfig
    pairs: PairConfig
    words: WordVectorConfig


RECIPES = {
    name: Recipe(PRESETS[name], DCGAN_PRESETS[name], PAIR_PRESETS[name], WORD_PRESETS[name])
    for name in PRESETS
}
