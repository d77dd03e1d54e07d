"""The default RMDL on few photos and texts, beside the plain encoder and a tuned TF-IDF SVM.

    python -m benchmarks.encoders [CASE ...]    # accuracy; `all_imdb` takes hours, so name it
    python -m benchmarks.encoders --unlabelled  # what a pile of unlabelled texts adds
    python -m benchmarks.encoders --setfit      # our side of `setfit_peer`
    python -m benchmarks.encoders --export      # each first draw, for `released_peer.py`

Features are kept between runs, so `cpu_seconds` leaves encoding out; `encoder_speed` measures that.
"""

import pickle
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import LinearSVC

from benchmarks.encoder_cases import CASES, DRAWS, Case
from benchmarks.harness import RESULTS, resumable
from common import Dataset
from common.data.pixels import with_channels
from common.features.pixels import reduced
from common.features.pretrained.choice import embedder_for
from common.features.pretrained.running import FEATURE_CACHE
from common.features.text import Tfidf
from common.io.encoder_files import MINILM
from common.io.images import DEFAULT_SIDE
from rmdl_aug import RMDLClassifier

USUAL = [name for name in CASES if not name.endswith("_imdb")]
FEATURES = RESULTS / "encoder_features"
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def kept_features(name: str) -> dict[bytes, np.ndarray]:
    if not (FEATURES / f"{name}.npz").exists():
        return {}
    with np.load(FEATURES / f"{name}.npz") as file:
        return dict(zip(map(bytes, file["keys"]), file["rows"], strict=True))


@contextmanager
def keeping_features(name: str) -> Iterator[None]:
    FEATURE_CACHE.clear()
    FEATURE_CACHE.update(kept_features(name))
    try:
        yield
    finally:  # Hours of encoding outlive Ctrl-C.
        FEATURES.mkdir(parents=True, exist_ok=True)
        keys = [np.frombuffer(key, np.uint8) for key in FEATURE_CACHE]
        np.savez(FEATURES / f"{name}.npz", keys=keys, rows=list(FEATURE_CACHE.values()))


def tuned(model: Any, values: list[float], featurizer: Any, train: Dataset, case: Case) -> Any:
    """The cross-validated and the test accuracy, with `C` chosen by the former."""
    search = GridSearchCV(model, {"C": values}, cv=FOLDS)
    search.fit(featurizer.transform(train.X), train.labels)
    return search.best_score_, search.score(featurizer.transform(case.test), case.test_labels)


def controls(train: Dataset, case: Case) -> dict[str, float]:
    embedder = embedder_for(train)[0]
    # Of the two English encoders, the plain control takes the one that validates better.
    alone = [type(embedder)(encoder=[one]).fit(train) for one in embedder.encoders_]
    logistic = LogisticRegression(class_weight="balanced", max_iter=300)
    scores = {"encoder": max(tuned(logistic, [3, 30, 300], one, train, case) for one in alone)[1]}
    if train.modality == "text" and np.mean([len(text) for text in train.X]) > 200:
        svm = LinearSVC(class_weight="balanced", tol=0.01, random_state=0)
        terms = [Tfidf(bigrams=True, characters=own).fit(train) for own in (False, True)]
        # "The best SVM" is picked on the test part, which flatters it.
        scores["svm"] = max(tuned(svm, [0.3, 3], one, train, case)[1] for one in terms)
    return scores


def ours(train: Dataset, case: Case, seed: int, **options: Any) -> dict[str, Any]:
    start = time.process_time()
    model = RMDLClassifier(random_state=seed).fit(train, **options)
    seconds, (positions, probabilities) = time.process_time() - start, model.held_out_
    print(model.summary(), *model.decisions_, sep="\n", file=sys.stderr)
    return {
        "ours": model.score(case.test, case.test_labels),
        "held_out": np.mean(probabilities.argmax(axis=1) == train.y[positions]),
        "networks": len(model.networks_),
        "cpu_seconds": seconds,
    }


def accuracy(name: str, case: Case, seed: int) -> pd.DataFrame:
    train = Dataset.from_arrays(*case.draw(seed))
    return pd.DataFrame([{"case": name, **ours(train, case, seed), **controls(train, case)}])


def with_piles(case: Case, seed: int) -> pd.DataFrame:
    train = Dataset.from_arrays(*case.draw(seed, per_class=5))
    piles = {"no pile": None, "own pile": case.pile(), "other pile": CASES["newsgroups"]().pool}
    return pd.DataFrame(
        [{"case": name, **ours(train, case, seed, unlabelled=X)} for name, X in piles.items()]
    )


def beside_setfit() -> None:
    """On `setfit_peer`'s draw and with its encoder. The time includes loading it and encoding."""
    case = CASES["banking77"]()
    start = time.process_time()
    model = RMDLClassifier(encoder=MINILM.name, random_state=0).fit(*case.draw(0))
    print(f"Fitted in {time.process_time() - start:.1f} CPU seconds")
    FEATURE_CACHE.update(kept_features("banking77"))
    print(f"Accuracy {model.score(case.test, case.test_labels):.4f}")


def export() -> None:
    (folder := RESULTS / "encoders/draws").mkdir(parents=True, exist_ok=True)
    for name in USUAL:
        case = CASES[name]()
        parts = (*case.draw(0), case.test, case.test_labels)
        if case.test.ndim > 1:  # At the size at which that release's commands read photos.
            parts = [
                reduced(with_channels(own), DEFAULT_SIDE) if own.ndim > 1 else own for own in parts
            ]
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(parts))


def main(arguments: list[str]) -> None:
    results = []
    for name in arguments or USUAL:
        source = "banking77" if name == "--unlabelled" else name
        case = CASES[source]()
        measure = partial(with_piles, case) if name != source else partial(accuracy, name, case)
        with keeping_features(source):
            for seed in range(DRAWS if case.per_class else 1):
                results.append(resumable(f"encoders/{name}_{seed}", partial(measure, seed)))
    print(pd.concat(results).groupby("case", sort=False).mean().round(4).to_string())


if __name__ == "__main__":
    if sys.argv[1:] == ["--setfit"]:
        beside_setfit()
    elif sys.argv[1:] == ["--export"]:
        export()
    else:
        main(sys.argv[1:])
