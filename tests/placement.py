"""Training one model of each family, and watching which devices do the work."""

from contextlib import contextmanager
from unittest.mock import patch

from sklearn.datasets import load_digits, load_wine

from common.backend import tf
from common.training.many_small import programs
from common.training.one_large import loop as one_large
from hcc_wgan_dnn import WGANDNNClassifier
from rmdl_aug import DCGANAugmenter, PairAugmenter, RMDLClassifier
from wgan_mtd import WGANMTD

_WINE = load_wine(return_X_y=True)
_DIGITS = load_digits().images[:200], load_digits().target[:200]
_TEXTS = [f"{'sore' if n % 2 else 'calm'} day {n}" for n in range(60)], [0, 1] * 30
FAMILIES = {
    "wgan_mtd": (WGANMTD(random_state=0), _WINE),
    "wgan_dnn": (WGANDNNClassifier(random_state=0), _WINE),
    "rmdl_images": (RMDLClassifier(epochs=10, random_state=0), _DIGITS),
    "rmdl_texts": (RMDLClassifier(epochs=10, random_state=0), _TEXTS),
    "dcgan": (DCGANAugmenter(iterations=300, random_state=0), _DIGITS),
    "pairs": (PairAugmenter(iterations=20, random_state=0), _DIGITS),
}


@contextmanager
def devices_used():
    """The kinds of device that hold the results of both training loops."""
    kinds, step = set(), one_large.DataParallel.__call__
    spread, run_alone = programs._spread, programs.Compiled.__call__

    def alone(*call):
        kinds.add("CPU")  # Its session has no other device.
        return run_alone(*call)

    def noted(result):
        floats = [leaf for leaf in tf.nest.flatten(result) if leaf.dtype.is_floating]
        kinds.update(tf.DeviceSpec.from_string(leaf.backing_device).device_type for leaf in floats)
        return result

    with (
        patch.object(programs.Compiled, "__call__", alone),
        patch.object(programs, "_spread", lambda *key: lambda *own: noted(spread(*key)(*own))),
        patch.object(one_large.DataParallel, "__call__", lambda *batch: noted(step(*batch))),
    ):
        yield kinds
