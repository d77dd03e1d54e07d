"""Processes that take work off the main one, which is the only one to run TensorFlow.

A job is done by whoever is free first, and always on one BLAS thread, so its result does not
depend on the number of cores. Nothing waits for a worker to start, or fails because one has died.
"""

import gc
import importlib
import signal
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, Generic, TypeVar

import joblib
import sklearn
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import ThreadpoolController

from common.data.inspection import unchecked
from common.progress import Progress, tracked

Result = TypeVar("Result")

# Each takes 200 MB, and more would only wait for the main process.
_MOST_WORKERS = 7


class _Pool:
    """Jobs queue for threads, where they can still be taken back, and go on to the processes."""

    def __init__(self, size: int, preloaded: str) -> None:
        # The timeout ends the workers of a program that was killed.
        self._processes = ProcessPoolExecutor(
            size, timeout=60, initializer=_prepare_worker, initargs=(preloaded,)
        )
        started = self._processes.submit(bool)
        # Two for each, so that a worker's next job is waiting when it finishes one.
        self._threads = ThreadPoolExecutor(2 * size, initializer=started.exception)

    def submit(self, *call: Any) -> Future:
        return self._threads.submit(lambda: self._processes.submit(*call).result())

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._processes.shutdown(kill_workers=True)


_pool: ContextVar[_Pool | None] = ContextVar("workers", default=None)


@contextmanager
def use_workers(preloaded: str, *, wanted: bool = True) -> Iterator[None]:
    """Inside the block, jobs may use the other cores. `preloaded` names a module that they need.

    As everywhere in joblib, the variable LOKY_MAX_CPU_COUNT limits the cores.
    """
    with warnings.catch_warnings(action="ignore"):  # Where processes cannot be started.
        size = min(joblib.effective_n_jobs(-1), joblib.cpu_count(), _MOST_WORKERS + 1) - 1
    if not wanted or not size or _pool.get():
        yield
        return
    token = _pool.set(pool := _Pool(size, preloaded))
    try:
        yield
    finally:
        _pool.reset(token)
        pool.close()


class Job(Generic[Result]):
    """A call that is made `quietly`. If it is `portable`, a worker may start on it at once."""

    def __init__(self, call: Callable[[], Result], *, portable: bool = True) -> None:
        self._call, self.portable = quietly()(call), portable
        self._outcome: Future[Result] | None = None
        pool = _pool.get() if portable else None
        self._sent = pool.submit(_in_worker, call, sklearn.get_config()) if pool else None

    def do_unless_taken(self) -> None:
        """Do it here and now, unless a worker has it. An error waits for `result`."""
        if self._outcome is None and (self._sent is None or self._sent.cancel()):
            self._outcome = Future()
            try:
                self._outcome.set_result(self._call())
            except Exception as error:
                self._outcome.set_exception(error)

    def result(self) -> Result:
        self.do_unless_taken()
        if self._outcome is not None:
            return self._outcome.result()
        with suppress(Exception):
            return self._sent.result()  # type: ignore[union-attr]
        # The fault may have been the worker's, such as a lack of memory.
        return self._call()


def share_out(jobs: Sequence[Job], task: str, progress: Progress) -> None:
    """Do the jobs that no worker has taken, beginning with those that none can."""
    for job in tracked(sorted(jobs, key=lambda job: job.portable), task, progress):
        job.do_unless_taken()


def _prepare_worker(preloaded: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process ends it, without a traceback.
    gc.disable()  # Imports leave no garbage, and the search for it slows them by a fifth.
    importlib.import_module(preloaded)
    gc.freeze()
    gc.enable()


def _in_worker(call: Callable[[], Result], sklearn_config: dict[str, Any]) -> Result:
    with sklearn.config_context(**sklearn_config), quietly():
        return call()


_thread_pools = cache(ThreadpoolController)


@contextmanager
def quietly() -> Iterator[None]:
    """For fits and predictions on the training data's own samples."""
    # Hundreds of fits on a few rows would repeat the same warnings hundreds of times.
    # Their matrices are so small that BLAS threads only wait for each other.
    with warnings.catch_warnings(action="ignore"), _thread_pools().limit(limits=1), unchecked():
        yield
