"""Whether the paper preset's networks learn, and what varying the default's CNNs costs.

Arguments name the parts: `dnn`, `dcgan` and `cnn`. With none, all are run.
"""

import sys

import numpy as np
from sklearn.datasets import load_digits
from sklearn.svm import SVC

from benchmarks.harness import RESULTS
from common.data.inspection import unchecked
from common.io.named_datasets import CORPORA
from rmdl_aug import DCGANAugmenter, RMDLClassifier
from rmdl_aug.holdout import train_and_test
from rmdl_aug.presets import PRESETS

CHECKPOINTS = RESULTS / "rmdl_presets"


def first_member(name: str, preset, seeds: range, tested: int, **options) -> None:
    """From 1,000 samples, drawn anew for each seed."""
    samples, scores = CORPORA[name](), []
    for seed in seeds:
        train, test = train_and_test(samples, train_size=1000, seed=seed)
        test = np.random.default_rng(seed).permutation(test)[:tested]
        model = RMDLClassifier(n_members=1, preset=preset, random_state=seed, **options)
        scores.append(100 * model.fit(*samples.part(train)).score(*samples.part(test)))
        print(f"{name}, seed {seed}: {scores[-1]:.1f}% by {model.members_[0].spec}", flush=True)
    print(f"{name}: mean {np.mean(scores):.1f}%, lowest {min(scores):.1f}%")


def dnn() -> None:
    first_member("imdb", "paper", range(10), 5000)


def cnn() -> None:
    varied = PRESETS["default"].changed(families={"image": {"dnn": None, "rnn": None}})
    fixed = varied.changed(families={"image": {"cnn": {"depth": (3, 3), "width": (40, 40)}}})
    for preset in (fixed, varied):
        first_member("cifar10", preset, range(4), 2000, epochs=10, encoder="none")


def dcgan() -> None:
    digits, order = load_digits(), np.random.default_rng(0).permutation(1797)
    X, y = digits.images[order], digits.target[order]
    gan = DCGANAugmenter(
        preset="paper", iterations=1500, checkpoint_dir=CHECKPOINTS, random_state=0
    ).fit(X[:500], y[:500])
    for source, (images, labels) in {
        "generated": gan.sample(1000),
        "real": (X[:500], y[:500]),
    }.items():
        svm = SVC().fit(images.reshape(-1, 64), labels)
        print(f"SVM on {source} images: {svm.score(X[500:].reshape(-1, 64), y[500:]):.1%}")


if __name__ == "__main__":
    with unchecked():
        for part in sys.argv[1:] or ("dnn", "dcgan", "cnn"):
            {"dnn": dnn, "dcgan": dcgan, "cnn": cnn}[part]()
