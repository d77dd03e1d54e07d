import os
import subprocess
import sys
import time

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from common import GaussianAugmenter
from common.estimators.mlp import NetworkClassifier
from common.evaluation.adapters import is_portable
from common.evaluation.workers import Job, use_workers
from cross_paper import compare
from wgan_mtd import WGANMTD


def done_elsewhere(call):
    job = Job(call)
    while not job._sent.done():
        time.sleep(0.02)
    return job.result()


def test_workers_change_no_result_and_their_faults_cost_nothing(wine, monkeypatch):
    def compared():
        options = {"classifiers": ["tree", "logistic"], "repeats": 1, "random_state": 0}
        result = compare(*wine, augmenters=["noise", "auto"], **options)
        return result.table, result.best_estimator_.predict_proba(wine[0])

    alone, main = compared(), os.getpid()
    monkeypatch.setattr("joblib.effective_n_jobs", lambda _: 2)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    with use_workers("cross_paper._compare"):
        assert done_elsewhere(os.getpid) != main
        # So that the worker gets every job.
        with monkeypatch.context() as patch:
            patch.setattr("concurrent.futures.Future.cancel", lambda _: False)
            shared = compared()
        assert shared[0].equals(alone[0]) and np.array_equal(shared[1], alone[1])
        with pytest.raises(ZeroDivisionError):
            done_elsewhere(lambda: 1 / 0)
        assert done_elsewhere(lambda: os.getpid() == main or os._exit(1)) is True
        assert done_elsewhere(os.getpid) == main


def test_one_core_starts_no_worker(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    with use_workers("common"):
        assert Job(os.getpid)._sent is None


def test_users_own_code_and_networks_stay_in_the_main_process():
    class Own(SVC):
        pass

    portable = [SVC(), make_pipeline(StandardScaler(), SVC()), SMOTE(), GaussianAugmenter()]
    assert all(map(is_portable, portable))
    assert not any(
        is_portable(method)
        for method in (
            Own(),
            make_pipeline(FunctionTransformer(lambda X: X), SVC()),
            GridSearchCV(make_pipeline(SVC()), {"svc": [Own()]}),
            WGANMTD(),
            NetworkClassifier(),
        )
    )


@pytest.mark.parametrize("command", [False, True])
def test_a_script_needs_no_main_guard_and_its_workers_end_if_it_is_killed(command, tmp_path):
    (tmp_path / "script.py").write_text(
        "import os, joblib\n"
        "joblib.cpu_count = joblib.effective_n_jobs = lambda *_: 2\n"
        "from common.evaluation.workers import Job, use_workers\n"
        f"with use_workers('common', command={command}):\n"
        "    print(Job(os.getpid)._sent.result(), flush=True)\n"
        "    os._exit(0)\n"
    )
    # The output ends only once every process that could write to it has.
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, timeout=90)
    assert done.stdout.strip().isdigit(), done.stderr
