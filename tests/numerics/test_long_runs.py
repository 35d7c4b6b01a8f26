"""Threads, progress and interruption."""

import io
import multiprocessing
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
