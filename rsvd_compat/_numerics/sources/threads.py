"""Running block work on several threads.

NumPy's elementwise work uses one core, and BLAS threads gain little on a block that fits the
cache. So each of our threads takes whole blocks, with BLAS held at one thread meanwhile.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

BLAS_WIDTH = 750
"""The shorter side from which BLAS's own threads pay, however long the other is.

On two cores they were level with ours at this width, and took 0.8 of the time at twice it.
"""

_MAX_WORKERS = 16
"""Each worker holds a block and a summary in memory, and they all share the GIL."""

_Counts = list[tuple[Any, int]]
"""BLAS libraries, each with a number of threads."""

# Most BLAS libraries have one thread count for the whole process. The first caller in lowers it,
# and the last one out restores it. Ctrl-C can strike between any two steps, so a count is noted
# before it is lowered, and forgotten only once it has been restored.
_lock = threading.RLock()
_holders: set[object] = set()
_usual_counts: _Counts = []
_usual_workers = 1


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
    counts = [blas.num_threads for blas in _blas_libraries(per_thread=False)]
    counts += [blas.num_threads for blas in _blas_libraries(per_thread=True)]
    if not counts:  # threadpoolctl cannot see Apple's Accelerate, for one.
        names = "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"
        settings = [os.environ.get(name, "").partition(",")[0].strip() for name in names]
        counts = [int(text) for text in settings if text.isdecimal() and int(text)]
        counts.append(os.cpu_count() or 1)
    return min(*counts, _MAX_WORKERS)


def worker_count() -> int:
    """As many threads as the user allows BLAS, through OMP_NUM_THREADS or threadpoolctl."""
    with _lock:
        return _usual_workers if _holders else _allowed_workers()


def _set_count(blas: Any, count: int) -> None:
    blas.set_num_threads(count)
    # From 3.8, threadpoolctl would now ignore every other thread, the last one out included.
    if hasattr(blas, "clear_controlling_thread"):
        blas.clear_controlling_thread()


def _lower(libraries: list[Any], usual: _Counts) -> None:
    for blas in libraries:
        if (count := blas.num_threads) != 1:
            usual.append((blas, count))
            _set_count(blas, 1)


def _restore(usual: _Counts) -> None:
    while usual:
        _set_count(*usual[-1])
        usual.pop()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS at one thread. Safe to nest, to enter from several threads, and to interrupt."""
    global _usual_workers
    holder = object()
    own_counts: _Counts = []

    def release() -> None:
        with _lock:
            _holders.discard(holder)
            _restore(own_counts)
            if not _holders:
                _restore(_usual_counts)

    try:
        try:
            with _lock:
                if not _holders:
                    _restore(_usual_counts)
                    _usual_workers = _allowed_workers()
                    _lower(_blas_libraries(per_thread=False), _usual_counts)
                _holders.add(holder)
                _lower(_blas_libraries(per_thread=True), own_counts)
            yield
        finally:
            release()
    except BaseException:
        release()  # The first may have been cut short.
        raise


def blas_threads_for(shape: tuple[int, int]) -> AbstractContextManager[None]:
    """A context for passes over a matrix, with LAPACK on its triangle between them.

    Once woken, BLAS's threads spin against ours for a tenth of a second. That is worth it only if
    the triangle is large, or much of the work. At 200 and 400 columns, a fit with BLAS's threads
    took 0.9 to 1.0 of the time with 5 rows to a column, 1.05 with 10, and 1.3 with 40.
    """
    short, long = sorted(shape)
    worth_it = short >= BLAS_WIDTH or (short >= 200 and long < 10 * short)
    return nullcontext() if worth_it else single_threaded_blas()


@cache
def _pool(workers: int) -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(workers, "rsvd_compat")


def _start(job: Callable[[], Result], workers: int) -> "Future[Result]":
    try:
        return _pool(workers).submit(job)
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise
    # The main script has ended, and Python gives a thread that outlives it no pool.
    from concurrent.futures import Future

    done: Future[Result] = Future()
    done.set_result(job())
    return done


def _after_fork() -> None:
    """A child process has none of its parent's threads, nor can they release what they hold."""
    global _lock
    _lock = threading.RLock()
    _holders.clear()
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
                pending.append(_start(partial(run, item), workers))
                if len(pending) >= 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for running in [future for future in pending if not future.cancel()]:
                running.exception()  # Waits for it.
