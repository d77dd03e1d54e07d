"""`compare` on few photos or texts: its cost, its estimate, and what each augmenter adds.

    python -m benchmarks.encoder_compare CASE [AUGMENTER ...]
    python -m benchmarks.encoder_compare shots  # several simulated shots of each garment

The time includes encoding and the report. The test part's features are those that
`benchmarks.encoders` kept, if it ran first.
"""

import sys
import time

import numpy as np
from PIL import Image, ImageEnhance
from sklearn.metrics import balanced_accuracy_score

from benchmarks.encoder_cases import CASES
from benchmarks.encoders import kept_features
from benchmarks.harness import RESULTS, peak_gigabytes
from common.features.pretrained.running import FEATURE_CACHE
from cross_paper import compare

OBJECTS, SHOTS = 60, 3


def shot_of(photo: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Turned by up to 8 degrees, cropped by 4 to 12% at each side, and lit otherwise."""
    image = Image.fromarray(photo).rotate(rng.uniform(-8, 8), Image.Resampling.BICUBIC)
    size, margins = np.array(image.size), rng.uniform(0.04, 0.12, (2, 2))
    image = image.resize(image.size, box=(*size * margins[0], *size * (1 - margins[1])))
    for change in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = change(image).enhance(rng.uniform(0.7, 1.3))
    return np.asarray(image)


def shots() -> None:
    """Each object's label is arbitrary, so an honest estimate is 50%."""
    rng, objects = np.random.default_rng(0), np.repeat(np.arange(OBJECTS), SHOTS)
    photos = rng.permutation(CASES["clothing"]().pool)[objects]
    X = np.array([shot_of(photo, rng) for photo in photos])
    for groups in (None, "none"):
        result = compare(X, objects % 2, groups=groups, augmenters=[], random_state=0)
        sets = len(np.unique(result.held_out.dataset.groups))
        print(f"groups={groups}: {sets} sets of {OBJECTS} objects, {np.round(result.estimate, 3)}")


def main(name: str, *augmenters: str) -> None:
    case = CASES[name]()
    start = np.array([time.perf_counter(), time.process_time()])
    result = compare(*case.draw(0), augmenters=augmenters or None, random_state=0)
    result.report().write(RESULTS / f"encoder_compare/{name}")
    wall, cpu = [time.perf_counter(), time.process_time()] - start
    print(f"{wall:.0f} seconds, {cpu:.0f} CPU seconds, {peak_gigabytes():.1f} GB")
    print(*result.summary(), result.failures, result.checks.round(2).to_string(), sep="\n")
    print(result.table.round(3).to_string())
    FEATURE_CACHE.update(kept_features(name))
    score = balanced_accuracy_score(case.test_labels, result.best_estimator_.predict(case.test))
    print(f"Estimate {result.estimate}; on the test part {score:.3f}")


if __name__ == "__main__":
    shots() if sys.argv[1:] == ["shots"] else main(*sys.argv[1:])
