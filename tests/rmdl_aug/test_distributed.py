import json
from dataclasses import replace

import numpy as np
import tensorflow as tf

from common import load
from common.models.layers import ReplicaDropout
from common.models.specs import InputShape
from common.training.one_large.loop import DataParallel
from common.training.strategy import current_strategy
from rmdl_aug import PAIR_PRESETS, Family
from rmdl_aug.ensemble.learner import ClassObjective, Learner
from tests import helpers
from tests.rmdl_aug.test_members import SPEC, TEXT, batch_for, learner_for
from tests.rmdl_aug.test_own_parts import linear


def weights_after_two_updates():
    results, spec = [], replace(SPEC, widths=(4,), optimizer="adadelta", learning_rate=1.0)
    for family, shape in (("dnn", TEXT), ("gru", TEXT), ("cnn", InputShape("image", (6, 6, 1), 3))):
        learner = learner_for(
            replace(spec, family=family, refined=family == "cnn"),
            shape,
        )
        for _ in range(2):
            learner.update(batch_for(shape, family, 8), np.arange(8) % 3)
        results += [weight.tolist() for weight in learner.model.get_weights()]
    own = Family((1, 1), (4, 4), build=linear)
    shape, objective = InputShape("image", (6, 6, 1), 3), ClassObjective(np.ones(3))
    learner = Learner(spec, shape, objective, family=own, pairs=PAIR_PRESETS["paper"])
    images = batch_for(shape, "own", 8)
    learner.update(images, np.arange(8) % 3, images[::-1])
    return results + [one.tolist() for model in learner.models for one in model.get_weights()]


def dropout_masks():
    with current_strategy().scope():
        dropout = ReplicaDropout(0.5, seed=0)
    step = DataParallel(lambda ones: dropout(ones, training=True), [tf.TensorSpec([None, 64])])
    return [mask.tolist() for _ in range(2) for mask in step(np.ones((2, 64), np.float32)).numpy()]


def test_two_devices_make_the_same_update_with_different_noise():
    code = """
        import json
        from tests.rmdl_aug.test_distributed import *
        assert current_strategy().num_replicas_in_sync == 2
        print(json.dumps([weights_after_two_updates(), dropout_masks()]))
    """
    weights, masks = json.loads(helpers.run(code, devices=2))
    for two, one in zip(weights, weights_after_two_updates(), strict=True):
        np.testing.assert_allclose(two, one, atol=1e-5)
    assert len({tuple(mask) for mask in masks}) == 4


def test_two_workers_train_one_model_and_only_the_chief_writes_it(digits, tmp_path):
    code = """
        import sys
        from rmdl_aug import RMDLClassifier
        from rmdl_aug.cli import app

        fit = RMDLClassifier.fit
        def fit_and_tell(self, *arguments, **options):
            fit(self, *arguments, **options)
            learned = [w for member in self.members_ for w in member.to_keras().trainable_weights]
            print(sum(float(abs(weight.numpy()).sum()) for weight in learned))
        RMDLClassifier.fit = fit_and_tell
        app(["train", "--members", "2", "--epochs", "3", "--out", "/".join(sys.argv[1:])])
    """
    chief, other = (output.split()[0] for output in helpers.run_two_workers(code, tmp_path))
    assert float(chief) == float(other)
    assert [path.name for path in tmp_path.iterdir()] == ["0"]
    assert load(tmp_path / "0" / "model.smallsample").score(*digits) > 0.9


def test_memory_levels_off_over_many_members():
    code = """
        import resource
        from sklearn.datasets import load_wine
        from rmdl_aug import RMDLClassifier

        peaks = {}
        def record(task, done, total):
            peaks[task] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        model = RMDLClassifier(n_members=20, epochs=1, random_state=0)
        model.fit(*load_wine(return_X_y=True), progress=record)
        print(list(peaks.values())[-1] / list(peaks.values())[7])
    """
    assert float(helpers.run(code)) < 1.05


def test_image_augmenters_trained_on_two_devices_load_on_one(tmp_path):
    code = """
        import json, sys
        from sklearn.datasets import load_digits
        from rmdl_aug import DCGANAugmenter, PairAugmenter

        digits = load_digits()
        for kind in (DCGANAugmenter, PairAugmenter):
            fitted = kind(iterations=8, random_state=0).fit(digits.images[:50], digits.target[:50])
            fitted.save(f"{sys.argv[1]}/{kind.__name__}")
            print(json.dumps(fitted.sample(5)[0].tolist()))
    """
    outputs = helpers.run(code, tmp_path, devices=2).splitlines()
    for name, output in zip(("DCGANAugmenter", "PairAugmenter"), outputs, strict=True):
        np.testing.assert_allclose(
            load(tmp_path / name).sample(5)[0], json.loads(output), atol=1e-3
        )
