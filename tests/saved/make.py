"""Adds a small saved model for each kind that has none here: `python -m tests.saved.make`.

Existing files are never rewritten, since they stand for what users saved with earlier releases.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent
_STEPS = np.arange(24)
LABELS = pd.Series(["ill", "well"] * 12, name="state")
TABLE = pd.DataFrame(
    {
        "id": _STEPS + 100,
        "dose": np.sin(_STEPS) + _STEPS % 2,
        "part": 40 + 9 * np.cos(_STEPS),
        "rest": 60 - 9 * np.cos(_STEPS),
        "site": pd.Categorical(["a", "b", "c"] * 8),
    }
)
IMAGES = np.sin(np.arange(24 * 64).reshape(24, 8, 8) ** 2) + (_STEPS % 2)[:, None, None]
TEXTS = [f"{'sore' if n % 2 else 'calm'} day {'abb'[n % 3]} {'xyzw'[n % 4]} {n}" for n in _STEPS]
INPUTS = {
    "rmdl_images": IMAGES,
    "blend_images": IMAGES,
    "blend_texts": TEXTS,
    "dcgan": IMAGES,
    "pairs": IMAGES,
    "rmdl_texts": TEXTS,
    "word_vectors": TEXTS,
}


def output_of(name, model):
    if hasattr(model, "predict_proba"):
        return model.predict_proba(INPUTS.get(name, TABLE)).tolist()
    new = model.sample(4)[0]
    if isinstance(new, pd.DataFrame):
        new = model.encoder_.transform(new)
    return new if isinstance(new, list) else new.round(6).tolist()


def main():
    import common
    import cross_paper
    import hcc_wgan_dnn
    import rmdl_aug
    import wgan_mtd
    from rmdl_aug.presets import PRESETS

    narrow = {
        kind: {name: replace(family, width=(8, 8)) for name, family in families.items()}
        for kind, families in PRESETS["default"].families.items()
    }
    PRESETS["default"] = replace(PRESETS["default"], families=narrow)
    models = {
        "noise": common.NoiseAugmenter(),
        "smote": common.SMOTEAugmenter(),
        "gaussian": common.GaussianAugmenter(),
        "auto": cross_paper.AutoAugmenter(),
        "mtd": wgan_mtd.MTD(),
        "wgan": wgan_mtd.WGAN(),
        "wgan_mtd": wgan_mtd.WGANMTD(),
        "wgan_dnn": hcc_wgan_dnn.WGANDNNClassifier(intensities=True),
        "rmdl_table": rmdl_aug.RMDLClassifier(n_members=1),
        "rmdl_images": rmdl_aug.RMDLClassifier(voting="majority", drop_failed=False, epochs=1),
        "rmdl_texts": rmdl_aug.RMDLClassifier(voting="majority", drop_failed=False, epochs=1),
        "dcgan": rmdl_aug.DCGANAugmenter(iterations=40, width=0.1),
        "pairs": rmdl_aug.PairAugmenter(iterations=5),
        "word_vectors": rmdl_aug.WordVectorAugmenter(rate=0.5),
    }
    comparisons = {
        "blend_table": {"augmenters": ["auto"]},
        "blend_texts": {"augmenters": []},
        "blend_images": {"augmenters": [], "classifiers": ["svm_rbf", "lda"]},
    }
    for name in [*models, *comparisons]:
        if not (FOLDER / f"{name}.smallsample").exists():
            X = INPUTS.get(name, TABLE)
            if name in models:
                model = models[name].set_params(random_state=0).fit(X, LABELS)
            else:
                options = comparisons[name] | {"folds": 2, "repeats": 1, "random_state": 0}
                model = cross_paper.compare(X, LABELS, **options).best_estimator_
            model.save(FOLDER / f"{name}.smallsample")
            (FOLDER / f"{name}.json").write_text(json.dumps(output_of(name, model)) + "\n")


if __name__ == "__main__":
    main()
