"""Threads, progress and interruption."""

import io
import itertools
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import dask.array as da
import pytest
from samples import sample_matrix
from threadpoolctl import threadpool_info, threadpool_limits

from rsvd_compat import cor, prcomp, princomp, scale, svd
from rsvd_compat._numerics.sources import base as blocks
from rsvd_compat._numerics.sources import progress, threads
from rsvd_compat.testing import assert_matches_r

TALL = sample_matrix("plain", 60_000, 10)


def blas_threads():
    return [
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    ]


needs_visible_blas = pytest.mark.skipif(
    not blas_threads(), reason="threadpoolctl cannot set this BLAS's threads, as with Accelerate"
)


def test_calls_at_once_agree_with_calls_in_turn():
    inputs = [
        TALL,
        TALL[:50],
        sample_matrix("ill-conditioned", 60_000, 10),
        sample_matrix("plain", 90, 60),
    ]
    calls = [(function, x) for x in inputs for function in (prcomp, svd, scale, cor, princomp)]
    calls += [(svd, TALL.T), (prcomp, TALL.T)]
    before = blas_threads()
    in_turn = [function(x) for function, x in calls]
    with ThreadPoolExecutor(6) as pool:
        at_once = list(pool.map(lambda call: call[0](call[1]), calls))
    for ours, expected in zip(at_once, in_turn, strict=True):
        assert_matches_r(ours, expected, rtol=1e-12)
    assert blas_threads() == before


@needs_visible_blas
def test_blas_is_held_and_restored_whichever_thread_leaves_last():
    before = blas_threads()
    hold = threads.single_threaded_blas()
    with ThreadPoolExecutor(1) as other:
        with threads.single_threaded_blas():
            other.submit(hold.__enter__).result()
        assert set(other.submit(blas_threads).result()) == {1}
        other.submit(hold.__exit__, None, None, None).result()
        assert blas_threads() == before
        # Nor is a user's own limit ignored afterwards.
        with threadpool_limits(1):
            assert set(blas_threads()) == {1}


@needs_visible_blas
def test_the_number_of_threads_does_not_change_a_bit():
    with threadpool_limits(1):
        assert threads.worker_count() == 1
        alone = prcomp(TALL, scale=True)
    assert_matches_r(prcomp(TALL, scale=True), alone, rtol=0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_a_forked_child_starts_its_own_threads():
    expected = prcomp(TALL)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_matches_r(pool.apply_async(prcomp, [TALL]).get(timeout=60), expected, rtol=0)


def test_an_interrupt_at_any_step_leaves_blas_as_it_was():
    def interrupted_at(step):
        calls = itertools.count()

        def profile(frame, event, _):
            # Python delivers a signal as a function starts, or as one written in C returns.
            is_ours = frame.f_code.co_filename.endswith(("threads.py", "threadpoolctl.py"))
            if is_ours and event in ("call", "c_return") and next(calls) == step:
                raise KeyboardInterrupt

        try:
            sys.setprofile(profile)
            with threads.single_threaded_blas():
                pass
        except KeyboardInterrupt:
            return True
        finally:
            sys.setprofile(None)
        return False

    threads.worker_count()  # Finds the libraries.
    with threadpool_limits(2):
        libraries = threads._blas_libraries(False) + threads._blas_libraries(True)
        before = [blas.num_threads for blas in libraries]
        step = 0
        while interrupted_at(step):
            assert [blas.num_threads for blas in libraries] == before, step
            assert not threads._holders, step
            step += 1
    assert step > 5


@pytest.mark.parametrize(
    "before", ["", "rc.prcomp", "rc.prcomp(x)"], ids=["cold", "loaded", "used"]
)
def test_a_thread_that_outlives_the_main_script(before):
    script = f"""
import threading
import numpy as np
import rsvd_compat as rc

def later():
    threading.main_thread().join()
    print(round(rc.prcomp(x).sdev[0], 1))

x = np.random.default_rng(0).normal(size=(200_000, 3)) * [7, 2, 1]
{before}
threading.Thread(target=later).start()
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (run.stdout, run.stderr) == ("7.0\n", "")


@pytest.mark.parametrize(
    ("omp", "veclib", "expected"),
    [("1", "", 1), ("3,2", "", 3), ("4", "2", 2), ("", "", 8), ("0", "many", 8), ("99", "", 8)],
)
def test_the_environment_limits_threads_where_no_blas_is_found(monkeypatch, omp, veclib, expected):
    monkeypatch.setattr(threads, "_blas_libraries", lambda per_thread: [])
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", omp)
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", veclib)
    assert threads.worker_count() == expected


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("x", [TALL, da.from_array(TALL, 20_000)], ids=["array", "dask"])
@pytest.mark.parametrize(
    ("stream", "delay", "shown"),
    [(Terminal, 0, True), (io.StringIO, 0, False), (Terminal, 1e6, False)],
    ids=["long on a terminal", "long in a log", "short"],
)
def test_progress(monkeypatch, x, stream, delay, shown):
    monkeypatch.setattr(progress, "DELAY_SECONDS", delay)
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr("tqdm.tqdm.monitor_interval", 0)
    prcomp(x)
    assert ("%|" in sys.stderr.getvalue()) is shown
    assert shown or not sys.stderr.getvalue()


def test_an_interrupt_stops_the_pass_and_restores_blas(monkeypatch):
    monkeypatch.setattr(blocks, "_PIECE_ELEMENTS", 1000)
    started = []

    def interrupt(a, b):
        raise KeyboardInterrupt

    before = blas_threads()
    with pytest.raises(KeyboardInterrupt):
        blocks.ArraySource(TALL).fold(lambda piece, start: started.append(start), interrupt)
    assert 2 <= len(started) <= 2 + 2 * threads.worker_count()
    assert blas_threads() == before
