"""Run by `pytest --gpu` alone. Without a GPU these fail."""

import pytest
from sklearn.base import clone

from common.training.strategy import on_gpu
from tests.placement import FAMILIES, devices_used


@pytest.mark.parametrize("family", FAMILIES)
def test_it_trains_on_the_gpu(family):
    assert on_gpu(), "TensorFlow sees no GPU; is the gpu extra installed?"
    model, (X, y) = FAMILIES[family]
    with devices_used() as kinds:
        model = clone(model).fit(X, y)
    assert kinds == {"GPU"}
    if hasattr(model, "score"):
        assert model.score(X, y) > 0.8
    else:
        assert model.quality_warnings() == []
