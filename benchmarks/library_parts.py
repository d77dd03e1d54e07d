"""The parts that we wrote although a library has them, beside the library's, in CPU time."""

import time
from functools import partial

import numpy as np
from sklearn.neighbors import NearestNeighbors

from benchmarks.harness import data_folder
from common.backend import keras, tf
from common.io.word_vectors import load_vectors
from common.models import build_array_member
from common.training.one_large.optimizers import FusedAdam
from rmdl_aug.augmenters.neighbours import nearest, unit_rows

QUERIES, NEIGHBOURS, STEPS = 2000, 11, 300


def show(part: str, ways: dict, repeats: int = 2) -> None:
    seconds = dict.fromkeys(ways, np.inf)
    for name, work in list(ways.items()) * repeats:
        start = time.process_time()
        work()
        seconds[name] = min(seconds[name], time.process_time() - start)
    for name, own in seconds.items():
        print(f"{part}, {name}: {own:.2f} s, {own / seconds['ours']:.2f}x", flush=True)


def train(kind: type, family: str, widths: tuple[int, ...]) -> None:
    """A member on 8x8 images, with tracing, as every member of an ensemble pays for it."""
    model = build_array_member(family, (8, 8, 1), 10, widths=widths, seed=0)
    optimizer, weights = kind(2e-3, weight_decay=0.1), model.trainable_weights
    optimizer.build(weights)
    images, y = tf.random.normal((32, 8, 8, 1)), tf.range(32) % 10

    @tf.function(autograph=False)
    def step() -> None:
        with tf.GradientTape() as tape:
            loss = tf.nn.sparse_softmax_cross_entropy_with_logits(y, model(images, training=True))
        optimizer.apply(tape.gradient(loss, weights), weights)

    for _ in range(STEPS):
        step()


def main() -> None:
    path = data_folder() / "vectors/glove.6B.50d.top50k.txt.gz"
    rows = unit_rows(load_vectors(path).vectors)
    # Between unit vectors, Euclidean distance ranks as the cosine does, and has a faster search.
    search = NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="brute")
    searches = {
        "ours": lambda: nearest(rows[:QUERIES], rows, NEIGHBOURS),
        "scikit-learn": lambda: search.fit(rows).kneighbors(rows[:QUERIES]),
    }
    show("neighbours", searches)

    for member in (("dnn", (384, 384)), ("cnn", (40, 80))):
        kinds = {"ours": FusedAdam, "Keras": keras.optimizers.Adam}
        show(
            f"Adam, {member[0]}",
            {name: partial(train, kind, *member) for name, kind in kinds.items()},
        )


if __name__ == "__main__":
    main()
