"""The `export` command: any saved predictor or generator as one `.keras` file."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from common import cli
from common.cli.saved_model import ModelArgument, SavedModel
from common.errors import InputError, errors_prefixed_with
from common.files import atomic, check_outputs

_MOST_NAMES = 12


@cli.reports_errors
def export(
    model: ModelArgument,
    out: Annotated[Path, typer.Option(help="A .keras file.")] = Path("out/model.keras"),
    samples: Annotated[
        Path | None,
        typer.Option(
            help="Samples to check it on. A blend with trees also needs them to learn from."
        ),
    ] = None,
) -> None:
    """Write one Keras model that takes raw input, with the preprocessing inside."""
    from common.io.new_samples import read_new

    saved = SavedModel(model)
    if out.suffix != ".keras":
        raise InputError(f"{out}: the name must end in .keras")
    check_outputs([out], [saved.file, samples])
    fitted = saved.load("to_keras")
    if samples and not hasattr(fitted, "predict"):
        raise InputError(f"{saved.file}: holds a generator, which takes no --samples")
    X = read_new(samples, fitted.input_spec_).X if samples else None
    with errors_prefixed_with(saved.file):
        learns = "X" in inspect.signature(fitted.to_keras).parameters
        network = fitted.to_keras(X) if learns else fitted.to_keras()
        lines = _usage(fitted) + ([_agreement(fitted, network, X)] if samples else [])
    with atomic(out) as temporary:
        network.save(temporary)
    cli.say(f"Wrote {out}. Open it with keras.saving.load_model, after `import common`.")
    for line in lines:
        cli.say(line)


def _usage(fitted: Any) -> list[str]:
    spec, classes = fitted.input_spec_, _listed(getattr(fitted, "classes_", []))
    if not hasattr(fitted, "predict"):
        return [f"It takes [standard normal noise, class], with these classes from 0: {classes}."]
    if spec.modality == "text":
        takes = "strings"
    elif spec.modality != "table":
        takes = f"pixels of shape {spec.shape}, on the scale of the training ones"
    elif spec.matrix_columns:
        takes = f"a matrix, with NaN for gaps, of the columns {_listed(spec.matrix_columns)}"
    else:
        takes = f"a dict with a vector for each of the columns {_listed(spec.feature_columns)}"
    gives = f"the probabilities of {classes}" if classes else "the predicted number"
    return [f"It takes {takes}.", f"It gives {gives}."]


def _agreement(fitted: Any, network: Any, X: Any) -> str:
    from common.export.predictors import keras_input

    given = network.predict(keras_input(network, fitted.input_spec_, X), verbose=0)
    if not hasattr(fitted, "predict_proba"):
        return f"It differs from the model by at most {abs(given - fitted.predict(X)).max():.2g}."
    own = fitted.predict_proba(X)
    agreed = (given.argmax(axis=1) == own.argmax(axis=1)).sum()
    return (
        f"It and the model favour the same class for {agreed} of the {len(own)} samples, and their"
        f" probabilities differ by at most {abs(given - own).max():.2g}."
    )


def _listed(names: Any) -> str:
    names = [str(name) for name in names]
    if len(names) > _MOST_NAMES:
        return f"{', '.join(names[:3])} ... {names[-1]} ({len(names)} in all)"
    return ", ".join(names)
