"""Processes that take work off the main one, which is the only one to run TensorFlow.

A job is done by whoever is free first, and always on one BLAS thread, so its result does not
depend on the number of cores. Nothing waits for a worker to start, or fails because one has died.
"""

import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import joblib
import psutil
import sklearn
from joblib.externals import loky

from common.blas import one_blas_thread
from common.data.inspection import unchecked
from common.progress import Progress, tracked

# Each takes 200 MB, and more would only wait for the main process.
_MOST_WORKERS = 7


class _Pool:
    """Jobs queue for threads, where they can still be taken back, and go on to the processes."""

    def __init__(self, size: int, preloaded: str, forked: bool) -> None:
        others = set(multiprocessing.active_children())
        arguments = preloaded, os.getpid()
        self._processes: Any
        if forked:
            # Not joblib's, which may replace a worker later, when TensorFlow's threads are running.
            importlib.import_module(preloaded)
            fork = multiprocessing.get_context("fork")
            self._processes = ProcessPoolExecutor(size, fork, _prepare_worker, arguments)
        else:
            self._processes = loky.ProcessPoolExecutor(
                size, initializer=_prepare_worker, initargs=arguments
            )
        started = self._processes.submit(bool)
        self._forks = set(multiprocessing.active_children()) - others if forked else set()
        # Two for each, so that a worker's next job is waiting when it finishes one.
        self._threads = ThreadPoolExecutor(2 * size, initializer=started.exception)

    def submit(self, *call: Any) -> Future:
        return self._threads.submit(lambda: self._processes.submit(*call).result())

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._forks:
            worker.kill()
        self._processes.shutdown(**({} if self._forks else {"kill_workers": True}))


_pool: ContextVar[_Pool | None] = ContextVar("workers", default=None)


@contextmanager
def use_workers(preloaded: str, *, wanted: bool = True, command: bool = False) -> Iterator[None]:
    """Inside the block, jobs may use the other cores. `preloaded` names a module that they need.

    As everywhere in joblib, the variable LOKY_MAX_CPU_COUNT limits the cores. A `command` has its
    process to itself, so on Linux it forks its workers, which spares each three seconds of imports.
    """
    with ExitStack() as stack:
        # Both joblib and Python warn where processes cannot be started, or threads may be running.
        with warnings.catch_warnings(action="ignore"), suppress(OSError, NotImplementedError):
            size = min(joblib.effective_n_jobs(-1), joblib.cpu_count(), _MOST_WORKERS + 1) - 1
            if wanted and size and not _pool.get():
                alone = threading.active_count() == 1 and "tensorflow" not in sys.modules
                pool = _Pool(size, preloaded, command and alone and sys.platform == "linux")
                stack.callback(pool.close)
                stack.callback(_pool.reset, _pool.set(pool))
        yield


class Job[Result]:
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


def _prepare_worker(preloaded: str, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process ends it, without a traceback.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    gc.disable()  # Imports leave no garbage, and the search for it slows them by a fifth.
    importlib.import_module(preloaded)
    gc.freeze()
    gc.enable()


def _end_with(parent: int) -> None:
    """A main process that is killed cannot end its workers."""
    with suppress(psutil.Error):
        while psutil.Process(parent).status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)


def _in_worker[Result](call: Callable[[], Result], sklearn_config: dict[str, Any]) -> Result:
    with sklearn.config_context(**sklearn_config), quietly():
        return call()


@contextmanager
def quietly() -> Iterator[None]:
    """For fits and predictions on the training data's own samples."""
    # Hundreds of fits on a few rows would repeat the same warnings hundreds of times.
    with warnings.catch_warnings(action="ignore"), one_blas_thread(), unchecked():
        yield
