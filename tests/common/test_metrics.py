import numpy as np
import pytest

from common import InputError
from common.evaluation import metrics

PAPER = np.array([[7, 0, 0, 0], [0, 5, 2, 1], [2, 0, 7, 1], [0, 3, 0, 3]])
STAGES = ["healthy", "I", "II", "III"]


def test_the_published_confusion_matrix():
    assert metrics.scores(PAPER) == pytest.approx(
        {"accuracy": 70.97, "f_measure": 70.07, "g_mean": 68.39}, abs=0.005
    )
    merged, names = metrics.merge_classes(PAPER, STAGES, {"early": ["I", "II"]})
    assert names == ["healthy", "early", "III"]
    assert metrics.recalls(merged)[1] == pytest.approx(77.78, abs=0.005)


def test_rows_are_the_true_classes():
    assert metrics.confusion(np.array([0, 0, 1]), np.array([1, 1, 1]), 2).tolist() == [
        [0, 2],
        [0, 1],
    ]


def test_a_class_never_predicted_or_never_tested():
    scores = metrics.scores(np.array([[2, 0, 0], [2, 0, 0], [0, 0, 0]]))
    assert scores == pytest.approx({"accuracy": 50, "f_measure": 100 / 3, "g_mean": 0})


@pytest.mark.parametrize(
    "merges", [{"early": ["I", "IV"]}, {"a": ["I"], "b": ["I"]}, {"III": ["I", "II"]}]
)
def test_bad_merges(merges):
    with pytest.raises(InputError):
        metrics.merge_classes(PAPER, STAGES, merges)
