"""Linear algebra on matrices so small that BLAS threads would only wait for each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

# Finding the loaded libraries takes longer than many of the fits.
_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _thread_pools().limit(limits=1):
        yield
