from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

SMALL = """
repeats, sizes, iterations, epochs = 2, [20, 50], 10, 1
augmenters, classifiers = ["noise", "auto"], ["svm_poly", "lda"]
"""


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb")), ids=lambda path: path.stem
)
def test_a_notebook_runs_and_draws(path, tmp_path):
    notebook = nbformat.read(path, 4)
    (parameters,) = (cell for cell in notebook.cells if cell.metadata.get("tags") == ["parameters"])
    parameters.source += SMALL
    NotebookClient(notebook, timeout=300).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 2
