"""What shifts and flips, blends and the DCGAN each add to a narrow CNN member.

Arguments name the runs, as `mnist:50:0` for 50 images a class and seed 0; with none, all are run.
Every condition has the same split, first weights and budget of updates.
"""

import sys
from functools import partial

import joblib
import pandas as pd
from sklearn.base import clone

from benchmarks.harness import RESULTS, resumable
from common.io.named_datasets import CORPORA
from rmdl_aug import RMDLClassifier
from rmdl_aug.augmenters import augmenters_for
from rmdl_aug.holdout import train_and_test
from rmdl_aug.presets import PRESETS

FOLDER = RESULTS / "image_augmentation"
GAN_STEPS = 1000
EPOCHS = {50: 42, 500: 11}
RUNS = [f"{n}:{size}:{seed}" for seed in range(3) for size in EPOCHS for n in ("mnist", "cifar10")]
NARROW_CNN = PRESETS["default"].changed(
    families={"image": {"dnn": None, "rnn": None, "cnn": {"depth": (3, 3), "width": (16, 16)}}}
)


@joblib.Memory(FOLDER / "images", verbose=0).cache
def resampled(augmenter, X, y):
    return augmenter.fit_resample(X, y)


def once(augmenter):
    """Trained once for all the conditions of a run."""

    def fit_resample(self, X, y):
        return resampled(clone(augmenter), X, y)

    return type(type(augmenter).__name__, (), {"fit_resample": fit_resample})()


def measure(name: str, per_class: int, seed: int) -> pd.DataFrame:
    samples = CORPORA[name]()
    train, test = map(samples.part, train_and_test(samples, train_size=10 * per_class, seed=seed))
    pairs, gan = (
        once(augmenter.set_params(random_state=seed))
        for augmenter in augmenters_for(train[0], iterations=GAN_STEPS)
    )
    still, always = {"shifts": False, "flips": False}, {"choose_amount": False}
    conditions = {
        "none": (None, still),
        "geometric": (None, {}),
        "dcgan": (gan, still | always),
        "pairs": (pairs, still | always),
        "geometric+dcgan": (gan, always),
        "geometric+pairs": (pairs, always),
        "geometric+both": ([pairs, gan], always),
        "default": ([pairs, gan], {}),
    }
    record = {"data": name, "per_class": per_class, "seed": seed}
    for condition, (augmenter, options) in conditions.items():
        model = RMDLClassifier(
            preset=NARROW_CNN,
            n_members=1,
            encoder="none",
            epochs=EPOCHS[per_class],
            checkpoint_dir=FOLDER / "members",
            random_state=seed,
            **options,
        )
        record[condition] = 100 * model.fit(*train, augmenter=augmenter).score(*test)
    chosen = next(trial for trial in model.amount_trials_ if trial["chosen"])
    return pd.DataFrame([record | {"chosen": f"{chosen['share']:.0%} {chosen['source']}"}])


def main() -> None:
    results = []
    for run in sys.argv[1:] or RUNS:
        name, per_class, seed = run.split(":")
        work = partial(measure, name, int(per_class), int(seed))
        results.append(resumable(f"image_augmentation/{name}_{per_class}_{seed}", work))
        print(results[-1].round(2).to_string(index=False), flush=True)
    scores = pd.concat(results).drop(columns=["seed", "chosen", "seconds", "peak_gb"])
    print(scores.groupby(["data", "per_class"]).mean().round(2).to_string())


if __name__ == "__main__":
    main()
