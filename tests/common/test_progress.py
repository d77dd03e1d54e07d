from typing import TYPE_CHECKING

from common.progress import reporting, silent

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def test_a_method_may_be_annotated_with_names_that_are_never_imported():
    def fit(X: ArrayLike, progress=None):
        return X, progress

    assert reporting(fit, silent)([1]) == ([1], silent)
