"""Running block work on several threads.

NumPy's elementwise work uses one core, and BLAS threads gain little on a block that fits the
cache. So each of our threads takes whole blocks, with BLAS held at one thread meanwhile.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

# Beyond this the threads mostly wait for the GIL and for memory.
_MAX_WORKERS = 16

# Most BLAS libraries have one thread count for the whole process. The first caller in lowers it,
# and the last one out restores it.
_lock = threading.Lock()
_holders = 0
_usual_workers = 1
_lowered: list[tuple[Any, int]] = []


@cache
def _blas_libraries(per_thread: bool) -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return [
        blas
        for blas in ThreadpoolController().select(user_api="blas").lib_controllers
        if per_thread
        == (blas.internal_api == "mkl" or blas.info().get("threading_layer") == "openmp")
    ]


def _allowed_workers() -> int:
    counts = [blas.num_threads for blas in _blas_libraries(False) + _blas_libraries(True)]
    return min(min(counts, default=os.cpu_count() or 1), _MAX_WORKERS)


def worker_count() -> int:
    """As many threads as the user allows BLAS, through OMP_NUM_THREADS or threadpoolctl."""
    with _lock:
        return _usual_workers if _holders else _allowed_workers()


def _set_counts(counts: list[tuple[Any, int]]) -> list[tuple[Any, int]]:
    """Set the libraries' thread counts, and give what undoes that."""
    undo = []
    for blas, count in counts:
        before = blas.num_threads
        blas.set_num_threads(count)
        if blas.num_threads != before:
            undo.append((blas, before))
        # From 3.8, threadpoolctl would now ignore every other thread, the last one out included.
        if hasattr(blas, "clear_controlling_thread"):
            blas.clear_controlling_thread()
    return undo


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS at one thread. Safe to nest and to enter from several threads."""
    global _holders, _lowered, _usual_workers
    with _lock:
        if not _holders:
            _usual_workers = _allowed_workers()
            _lowered = _set_counts([(blas, 1) for blas in _blas_libraries(False)])
        own = _set_counts([(blas, 1) for blas in _blas_libraries(True)])
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            _set_counts(own if _holders else own + _lowered)


def blas_threads_for(shape: tuple[int, int]) -> AbstractContextManager[None]:
    """A context for passes over a matrix, with LAPACK on its triangle between them.

    Once woken, BLAS's threads spin against ours for a tenth of a second. That is worth it only if
    the triangle is large, or much of the work.
    """
    short, long = sorted(shape)
    worth_it = short >= 750 or (short >= 200 and long < 10 * short)
    return nullcontext() if worth_it else single_threaded_blas()


@cache
def _pool(workers: int) -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(workers, "rsvd_compat")


def _after_fork() -> None:
    """A child process has none of its parent's threads, nor can they release the lock."""
    global _lock
    _lock = threading.Lock()
    _pool.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int = 0
) -> Iterator[Result]:
    """`map` on threads, in order. Few items are in flight, so memory is flat and Ctrl-C prompt.

    The threads are shared, so `function` must not call this in its turn.
    """
    workers = workers or worker_count()
    floating_point_rules = np.geterr()

    def run(item: Item) -> Result:
        with np.errstate(**floating_point_rules), single_threaded_blas():
            return function(item)

    pending: deque[Future[Result]] = deque()
    with single_threaded_blas():
        try:
            for item in items:
                pending.append(_pool(workers).submit(run, item))
                if len(pending) >= 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for running in [future for future in pending if not future.cancel()]:
                running.exception()  # Waits for it.
