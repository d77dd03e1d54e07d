"""What describes one member of a random ensemble. Importing this does not import TensorFlow."""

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
    """`dnn`, `cnn`, `gru` or `lstm`."""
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

    def __str__(self) -> str:
        return (
            f"{self.family.upper()} {'-'.join(map(str, self.widths))}, {self.activation},"
            f" dropout {self.dropout:g}, {self.optimizer} at {self.learning_rate:g}"
        )
