"""Opening the model that a command is given."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from common.errors import InputError
from common.io.output.run_folder import MODEL_FILE

if TYPE_CHECKING:
    from common.data.input_spec import InputSpec

ModelArgument = Annotated[Path, typer.Argument(help="A model file, or the folder of its run.")]
_LACKING = {"predict": "does not predict", "to_keras": "has no Keras model"}


class SavedModel:
    """Its input is known before it is loaded, so bad samples are refused before slow imports."""

    def __init__(self, path: Path) -> None:
        self.file = path / MODEL_FILE if path.is_dir() else path

    def input_spec(self) -> InputSpec:
        from common.data.input_spec import InputSpec
        from common.saving.archive import load_attribute

        spec = load_attribute(self.file, "input_spec_", InputSpec)
        if spec is None:
            raise InputError(f"{self.file}: does not hold a fitted model")
        return spec

    def load(self, method: str = "predict") -> Any:
        """The model, which must have `method`."""
        from common.saving.archive import load

        fitted = load(self.file)
        if not hasattr(fitted, method):
            kind = type(fitted).__name__
            raise InputError(f"{self.file}: holds a {kind}, which {_LACKING[method]}")
        return fitted
