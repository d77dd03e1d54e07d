"""What `features` times. A case in Python yields steps as (name, our work, a baseline or None).

Inputs are drawn here, and nothing was tuned on them. The cases use only public names, and this
file runs by itself, so that it can time another release too.
"""

import gc
import json
import sys
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd

ROWS = {"small": 60, "large": 6000}
SAMPLES = {"small": 200, "large": 2000}


def table(rows, columns=20):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % 2
    X = rng.normal(size=(rows, columns)) + 0.5 * y[:, None] * rng.normal(size=columns)
    return pd.DataFrame(X.round(4)).add_prefix("x"), y


def texts(count):
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefghij"), (5000, 6))]
    words[1], words[4] = "the", "and"  # So that they count as English.
    y = np.arange(count) % 2
    return [" ".join(words[(n + 3 * own) % 5000] for n in rng.zipf(1.3, 80)) for own in y], y


def images(count):
    y = np.arange(count) % 2
    noise = np.random.default_rng(0).integers(200, size=(count, 16, 16))
    return (noise + 50 * y[:, None, None] * np.eye(16)).astype(np.uint8), y


def numbers(rows):
    X, _ = table(rows)
    return X, (X["x0"] + X["x1"] ** 2 + np.random.default_rng(1).normal(size=rows)).round(3)


def photos(count):
    small, y = images(count)
    return np.stack([small.repeat(14, axis=1).repeat(14, axis=2)] * 3, axis=-1), y


def saving(model, baseline):
    import joblib

    from common import load

    yield "save", partial(model.save, "m"), partial(joblib.dump, baseline, "b")
    yield "load", partial(load, "m"), partial(joblib.load, "b")


def predictor(ours, peer, X, y):
    yield "fit", partial(ours.fit, X, y), partial(peer.fit, X, y)
    yield "predict", partial(ours.predict, X), partial(peer.predict, X)
    yield from saving(ours, peer)


def smote(y, more):
    from imblearn.over_sampling import SMOTE

    return SMOTE(sampling_strategy=dict.fromkeys((0, 1), len(y) // 2 + more))


def reading(size):
    """Baseline: pandas.read_csv."""
    from common import read_table

    X, y = table(ROWS[size])
    X.assign(label=y).to_csv("t.csv", index=False)
    yield "read", partial(read_table, "t.csv", label="label"), partial(pd.read_csv, "t.csv")


def table_augmenter(path, size):
    """Baseline: imbalanced-learn's SMOTE. `wgan_mtd_speed` has the other GANs."""
    from pkgutil import resolve_name

    (X, y), ours = table(ROWS[size]), resolve_name(path)(n_samples=2000, random_state=0)
    yield (
        "fit_resample",
        partial(ours.fit_resample, X, y),
        partial(smote(y, 1000).fit_resample, X, y),
    )


def wgan_dnn(size):
    """Baseline: SMOTE to 2,000 more rows a class, then scikit-learn's MLP of the same layers."""
    from imblearn.pipeline import make_pipeline
    from sklearn.neural_network import MLPClassifier

    from hcc_wgan_dnn import WGANDNNClassifier

    X, y = table(ROWS[size])
    peer = make_pipeline(smote(y, 2000), MLPClassifier((32, 32, 32), random_state=0))
    yield from predictor(WGANDNNClassifier(random_state=0), peer, X, y)


def auto_model(task, size):
    """Baseline: a random forest."""
    from sklearn import ensemble

    import cross_paper

    X, y = (table if task == "Classifier" else numbers)(min(ROWS[size], 600))
    ours = getattr(cross_paper, f"Auto{task}")(random_state=0)
    yield from predictor(ours, getattr(ensemble, f"RandomForest{task}")(), X, y)
    yield "to_keras", ours.to_keras, None


def rmdl(draw, size):
    """Three members for two epochs. Baseline: one linear SVM; `rmdl_speed` has plain Keras."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer
    from sklearn.svm import LinearSVC

    from rmdl_aug import RMDLClassifier

    features = TfidfVectorizer() if draw is texts else FunctionTransformer(flat)
    ours, peer = RMDLClassifier(epochs=2, random_state=0), make_pipeline(features, LinearSVC())
    yield from predictor(ours, peer, *draw(SAMPLES[size]))


def flat(pixels):
    return pixels.reshape(len(pixels), -1) / 255


def paper_3_augmenter(name, size):
    """Images train for 100 steps. `word_vectors` and `dcgan_speed` have the baselines."""
    import rmdl_aug

    for_texts = name == "WordVectorAugmenter"
    X, y = (texts if for_texts else images)(SAMPLES[size])
    ours = getattr(rmdl_aug, name)(**({} if for_texts else {"iterations": 100}))
    yield "fit and sample", lambda: ours.fit(X, y).sample(5 * len(y)), None


def encoder(name, draw, size):
    """Sixteen samples, and new ones at each call, since features are kept. It may download."""
    from pkgutil import resolve_name

    ours, X = resolve_name(name)(), draw(16 * 7)[0]
    batches = (X[start : start + 16] for start in range(0, len(X), 16))
    yield "transform", lambda: ours.fit_transform(next(batches)), None


def comparison(size):
    """SMOTE and four classifiers. Baseline: `cross_val_predict` with and without SMOTE."""
    from imblearn.pipeline import make_pipeline
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.naive_bayes import GaussianNB
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    from cross_paper import compare

    (X, y), results = table(min(ROWS[size], 600)), []
    models = {"svm_poly": SVC(kernel="poly"), "svm_rbf": SVC()}
    models |= {"tree": DecisionTreeClassifier(), "naive_bayes": GaussianNB()}
    training = y[: len(y) * 4 // 5]

    def by_hand():
        for steps in ([], [smote(training, max(len(training) // 2, 50))]):
            for model in [*models.values()] * 3:
                pipeline = make_pipeline(StandardScaler(), *steps, model)
                cross_val_predict(pipeline, X, y, cv=StratifiedKFold(5, shuffle=True))

    def ours():
        results.append(compare(X, y, augmenters=["smote"], classifiers=[*models], repeats=3))

    yield "compare", ours, by_hand
    yield "report", partial(results[0].save_report, "r.html"), None


def memory(size):
    """Rounds of eight kinds of fit. Each has a new width of table, and new architectures."""
    from cross_paper import AutoAugmenter, AutoClassifier, AutoRegressor
    from hcc_wgan_dnn import WGANDNNClassifier
    from rmdl_aug import RMDLClassifier, WordVectorAugmenter
    from wgan_mtd import WGANMTD

    for number in range(WARM_UP_ROUNDS + 25):
        rows, ensemble = table(40, 4 + number), {"n_members": 1, "epochs": 1}
        for kind, options, data in (
            (WGANMTD, {"iterations": 100}, rows),
            (WGANDNNClassifier, {"iterations": 100}, rows),
            (RMDLClassifier, ensemble, texts(40)),
            (RMDLClassifier, ensemble, images(40)),
            (AutoClassifier, {}, rows),
            (AutoRegressor, {}, numbers(30)),
            (AutoAugmenter, {}, rows),
            (WordVectorAugmenter, {}, texts(40)),
        ):
            kind(random_state=number, **options).fit(*data)
        if (fits := 8 * (number + 1 - WARM_UP_ROUNDS)) >= 0 and fits % 40 == 0:
            yield fits


WARM_UP_ROUNDS = 5
IN_PYTHON = {
    "read_table": reading,
    "AutoAugmenter": partial(table_augmenter, "cross_paper:AutoAugmenter"),
    "WGANMTD": partial(table_augmenter, "wgan_mtd:WGANMTD"),
    "FilteredWGAN": partial(table_augmenter, "hcc_wgan_dnn:FilteredWGAN"),
    "WGANDNNClassifier": wgan_dnn,
    **{f"Auto{task}": partial(auto_model, task) for task in ("Classifier", "Regressor")},
    "RMDL_texts": partial(rmdl, texts),
    "RMDL_images": partial(rmdl, images),
    **{
        name: partial(paper_3_augmenter, name)
        for name in ("WordVectorAugmenter", "PairAugmenter", "DCGANAugmenter")
    },
    "TextEmbedder": partial(encoder, "common:TextEmbedder", texts),
    "ImageEmbedder": partial(encoder, "common:ImageEmbedder", photos),
    "compare": comparison,
    "memory": memory,
}

ABSENT = "absent"
"""A label that no table has, to time an input error."""
COMMANDS = {
    "errors": ["cross_paper --help", f"cross_paper compare t.csv --label {ABSENT}"],
    "cross-paper": [
        "cross_paper compare t.csv --label label --out run",
        "cross_paper predict run t.csv",
        "cross_paper evaluate run new.csv --label label",
        "cross_paper export run",
    ],
    "numeric": [
        "cross_paper compare numbers.csv --label label --out run",
        "cross_paper predict run numbers.csv",
    ],
    "wgan-mtd": ["wgan_mtd augment t.csv --label label"],
    "hcc-wgan-dnn": [
        "hcc_wgan_dnn train t.csv --label label --out run",
        "hcc_wgan_dnn predict run t.csv",
    ],
    "rmdl-aug": [
        "rmdl_aug augment texts.csv --label label",
        "rmdl_aug train texts.csv --label label --epochs 2 --out run",
        "rmdl_aug predict run texts.csv",
    ],
    "encoder": [
        "rmdl_aug train few.csv --label label --out run",
        "rmdl_aug predict run few.csv",
    ],
    "wide": [
        "cross_paper compare 20000.csv --label label --out run",
        "cross_paper predict run 20000.csv",
    ],
    "wide-augment": [
        f"wgan_mtd augment {columns}.csv --label label --no-check --out {columns}/more.csv"
        for columns in (2000, 20000)
    ],
}
WITH_ENCODER = {"TextEmbedder", "ImageEmbedder", "encoder"}
OF_ONE_SIZE = {*WITH_ENCODER, "memory", "errors", "wide", "wide-augment"}
NEW = {*OF_ONE_SIZE, "AutoClassifier", "AutoRegressor", "numeric"} - {"errors"}
"""Not timed on another release: 0.1.0 lacks them, or would take very long."""


def write_inputs(name, size, folder):
    rows = min(ROWS[size], 600)
    X, y = table(rows)
    noise = np.random.default_rng(1).normal(size=X.shape)
    tables = {"t": (X, y), "new": ((0.8 * X + 0.6 * noise).round(4), y), "numbers": numbers(rows)}
    for file, count in (("texts", SAMPLES[size]), ("few", 24)):
        words, labels = texts(count)
        tables[file] = pd.DataFrame({"text": words}), labels
    if name.startswith("wide"):
        tables |= {columns: table(60, columns) for columns in (2000, 20000)}
    for file, (X, y) in tables.items():
        X.assign(label=y).to_csv(folder / f"{file}.csv", index=False)


def seconds(work):
    """On the clock, and of CPU."""
    start = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - start[0], time.process_time() - start[1]


def warm(work):
    first = seconds(work)
    return min(seconds(work) for _ in range(5)) if first[0] < 0.3 else first


def records(name, size):
    import psutil

    if name == "memory":
        for fits in memory(size):
            gc.collect()
            yield {"step": f"after {fits} fits", "mb": psutil.Process().memory_info().rss / 1e6}
        return
    for step, ours, baseline in IN_PYTHON[name](size):
        times = [*seconds(ours), *warm(ours), *(warm(baseline) if baseline else ())]
        columns = ("cold", "cpu", "warm", "warm_cpu", "baseline", "baseline_cpu")
        yield {"step": step, **dict(zip(columns, times, strict=False))}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("\n" + json.dumps(list(records(*sys.argv[1:]))))
