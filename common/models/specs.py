"""What describes each network. Importing this does not import TensorFlow."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class InputShape:
    kind: str
    """`text`, `image`, `clip` or `table`."""
    sample: tuple[int, ...]
    """Of one sample, channels last. For text: TF-IDF terms, tokens known, embedding width."""
    classes: int


@dataclass(frozen=True)
class MemberSpec:
    family: str
    """`dnn`, `cnn`, `gru`, `lstm`, or the name of a user's own."""
    widths: tuple[int, ...]
    """Of each layer, or block of an image CNN, or branch of a text CNN."""
    activation: str
    dropout: float
    input_dropout: float
    optimizer: str
    learning_rate: float
    weight_decay: float
    refined: bool
    """Adds a linear shortcut to a text DNN, and batch norm and a residual layer to CNN blocks."""
    seed: int
    centred: bool = False
    """Whether a DNN's sigmoids are moved to pass through zero."""

    def __str__(self) -> str:
        return (
            f"{self.family.upper()} {'-'.join(map(str, self.widths))}, {self.activation},"
            f" dropout {self.dropout:g}, {self.optimizer} at {self.learning_rate:g}"
        )


@dataclass(frozen=True)
class WGANShape:
    width: int
    latent: int
    generator_units: int
    critic_units: int
    output: str
    """The generator's last step: `membership` (tanh, then MTD bounds), `sigmoid` or `linear`."""
    column_noise: bool = False
    """Whether each column also gets noise of its own, at a learned scale."""

    @property
    def noise_width(self) -> int:
        return self.latent + self.column_noise * self.width


LATENT = 100


@dataclass(frozen=True)
class DCGANShape:
    image: tuple[int, ...]
    classes: int
    width: float = 1.0
    """The share of the paper's channels."""
    kernel: int = 5
    latent_size: int = LATENT

    @property
    def depth(self) -> int:
        """Eq. 1, with its lost logarithm."""
        return max(math.ceil(math.log2(max(self.image[:2]))) - 2, 1)

    @property
    def padded(self) -> tuple[int, int]:
        height, width = (-(-side // 2**self.depth) * 2**self.depth for side in self.image[:2])
        return height, width

    def channels(self, published: int) -> int:
        return max(8 * round(published * self.width / 8), 8)
