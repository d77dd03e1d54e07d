import numpy as np
import pytest
from sklearn.datasets import load_digits


@pytest.fixture(scope="session")
def digits():
    return load_digits().images, load_digits().target


@pytest.fixture(scope="session")
def reviews():
    """Short texts whose class shows in two of their words."""
    rng = np.random.default_rng(0)
    cues = {"pos": ["good", "great", "schön", "好"], "neg": ["bad", "awful", "плохо", "dull"]}
    labels = ["pos", "neg"] * 60
    texts = [
        " ".join(
            rng.permutation(
                [
                    *rng.choice(cues[label], 2),
                    *(f"w{chr(97 + n % 26)}" for n in rng.integers(30, size=rng.integers(1, 9))),
                ]
            )
        )
        for label in labels
    ]
    return texts, labels
