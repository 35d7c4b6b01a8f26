import os
import signal
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from parity import assert_keeps_promise, assert_orthonormal
from samples import KINDS, sample_matrix

from rsvd_compat import RError, RSignWarning, prcomp, predict, svd
from rsvd_compat._model.named import named
from rsvd_compat.testing import assert_matches_r

X = sample_matrix("plain", 90, 6) + 20
FRAME = pd.DataFrame(X, columns=list("abcdef"), index=[f"r{i:02}" for i in range(90)])


def computed(result):
    for name in result.keys():  # noqa: SIM118 - results cannot be iterated
        if dask.is_dask_collection(result[name]):
            result[name] = result[name].compute()
    return result


def assert_fit_is_r(r, fit, x, code="prcomp(x, scale. = TRUE)"):
    assert dask.is_dask_collection(fit.x)
    expected = r(code, x=x)
    scores = fit.x.compute()
    is_frame = isinstance(scores, pd.DataFrame)
    fit.x = named(scores, *(scores.axes if is_frame else [None, fit.rotation.colnames]))
    if np.iscomplexobj(x):  # R's complex fits forget these.
        fit.center = fit.scale = False
    assert_keeps_promise(fit, expected)


CHUNKS = {
    "even": (30, 6),
    "one": (90, 6),
    "uneven": ((50, 1, 39), 6),
    "by column": (90, 2),
    "by both": (7, 4),
    "short first chunks": ((2, 1, 5, 82), 6),
    "empty chunks": ((0, 3, 0, 0, 87, 0), (2, 0, 4)),
    "single rows": (1, 6),
}


@pytest.mark.parametrize("chunks", CHUNKS.values(), ids=CHUNKS)
def test_any_chunks(r, chunks):
    x = da.from_array(X, chunks)
    assert_fit_is_r(r, prcomp(x, scale=True), X)
    s = svd(x)
    assert isinstance(s.u, da.Array)
    assert_keeps_promise(computed(s), r("svd(x)", x=X))
    np.testing.assert_allclose(predict(prcomp(X), x).compute(), prcomp(X).x, rtol=0, atol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(70, 6), (6, 70), (8, 6)], ids=["tall", "wide", "near square"])
def test_accuracy(r, kind, shape):
    x = sample_matrix(kind, *shape)
    lazy = da.from_array(x, 4 if shape[0] < 10 else (16, 6))
    # Centring makes wide data singular, and complex data cannot be replayed.
    is_at_risk = kind == "complex" and shape[0] < shape[1]
    with pytest.warns(RSignWarning) if is_at_risk else nullcontext():
        fit = prcomp(lazy, scale=True)
    assert_fit_is_r(r, fit, x)
    assert_keeps_promise(computed(svd(lazy)), r("svd(x)", x=x))


def test_frames_keep_their_names(r):
    frame = dd.from_pandas(FRAME, npartitions=7)
    fit = prcomp(frame, scale=True)
    pd.testing.assert_frame_equal(
        predict(fit, frame[list("fedcba")].assign(s="t")).compute(), fit.x.compute()
    )
    assert_fit_is_r(r, fit, FRAME)
    assert_keeps_promise(computed(svd(frame)), r("svd(x)", x=X))


@pytest.mark.parametrize("rows", [3, 8, 40], ids=["wide", "near square", "tall"])
def test_unknown_lengths(r, rows):
    frame = dd.from_pandas(FRAME, npartitions=9)
    threshold = np.sort(X[:, 0])[-rows]
    kept = X[X[:, 0] >= threshold]
    array = da.from_array(X, (10, 6))
    for x in (frame[frame.a >= threshold], array[array[:, 0] >= threshold]):
        assert_keeps_promise(computed(svd(x)), r("svd(x)", x=kept))
        np.testing.assert_allclose(prcomp(x).x.compute(), prcomp(kept).x, rtol=0, atol=1e-12)


def test_lazy_vectors_of_ill_conditioned_data_are_orthonormal():
    x = sample_matrix("offset", 80_000, 20)
    assert_orthonormal(svd(da.from_array(x, (66_357, 20))).u.compute())


def counted_frame(x, reads):
    def load(start):
        reads[start] += 1
        return pd.DataFrame(x[start : start + 4])

    return dd.from_map(load, range(0, len(x), 4), meta=pd.DataFrame(x[:0]), enforce_metadata=False)


@pytest.mark.parametrize(("kind", "passes"), [("plain", 1), ("offset", 1), ("ill-conditioned", 2)])
def test_how_often_the_fit_reads(kind, passes):
    reads = Counter()
    fit = prcomp(counted_frame(sample_matrix(kind, 80, 6), reads), scale=True)
    assert "Standard deviations" in str(fit)
    assert len(reads) == 20
    assert set(reads.values()) == {passes}


def test_printing_computes_nothing():
    reads = Counter()
    s = svd(counted_frame(X - 20, reads))
    assert "dask.array" in str(s)
    assert set(reads.values()) == {1}


def test_lazy_scores_do_not_follow_later_changes_to_the_fit():
    fit = prcomp(da.from_array(X, 30))
    fit.rotation *= -1
    fit.center *= 0
    np.testing.assert_allclose(fit.x.compute(), prcomp(X).x, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda d: d.assign(c=d.c.mask(d.index == 57)),
        lambda d: d.assign(c=d.c.mask(d.index == 2, -np.inf), d=np.inf),
        lambda d: d.assign(e=0.1),
        lambda d: d.assign(e=0.1, c=d.c.mask(d.index == 57)),
        lambda d: d.assign(e=pd.Categorical(d.e)),
        lambda d: d[:0],
    ],
    ids=["missing", "infinite", "constant", "both", "factor", "empty"],
)
def test_errors_are_those_in_memory(spoil):
    frame = spoil(FRAME.reset_index(drop=True))
    with pytest.raises(RError) as in_memory:
        prcomp(frame, scale=True)
    with pytest.raises(RError) as lazy:
        prcomp(dd.from_pandas(frame, npartitions=7), scale=True)
    assert str(lazy.value) == str(in_memory.value)


def test_text_is_named():
    with pytest.raises(RError, match="column 'id' of 'x' has text"):
        prcomp(dd.from_pandas(FRAME.assign(id="a"), npartitions=2))


def test_a_shape_that_has_no_blockwise_route_is_refused_unread():
    unread = da.zeros((6000, 5000), chunks=1000).map_blocks(lambda _: 1 / 0, meta=np.empty((0, 0)))
    with pytest.raises(RError, match="6,000 x 5,000 Dask collection"):
        prcomp(unread)
    with pytest.raises(RError, match=r"7450\.6 Gb"):
        svd(da.zeros((10**6, 3)), nu=10**6)


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(
        n_workers=2, scheduler_kwargs={"dashboard": False}, threads_per_worker=1, **options
    ) as local:
        yield local


@pytest.fixture
def client(cluster):
    with Client(cluster) as connected:
        yield connected


def test_cluster(r, client, tmp_path):
    dd.from_pandas(FRAME, npartitions=5).to_parquet(tmp_path)
    assert_fit_is_r(r, prcomp(dd.read_parquet(tmp_path), scale=True), FRAME)
    with pytest.raises(RError, match="column 'id' of 'x' has text"):
        prcomp(dd.from_pandas(FRAME.assign(id="a"), npartitions=2))


def test_a_failing_chunk_spares_the_user_other_work(client):
    def fail_once(block, block_id=None):
        if block_id == (3, 0):
            raise OSError("unreadable")
        return block

    other_work = client.submit(sum, [1, 2])
    with pytest.raises(OSError, match="unreadable"):
        prcomp(da.from_array(X, (1, 6)).map_blocks(fail_once, meta=np.empty((0, 0))))
    assert_matches_r(prcomp(da.from_array(X, (30, 6))).sdev, prcomp(X).sdev)
    assert other_work.result(timeout=30) == 3


def test_a_worker_killed_during_the_fit_changes_nothing(client, tmp_path):
    marker = str(tmp_path / "killed")

    def die_once(block, block_id=None):
        if block_id == (11, 0) and not Path(marker).exists():
            Path(marker).write_text(str(os.getpid()))
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return block

    x = da.from_array(X, (5, 6))
    workers = set(client.run(os.getpid).values())
    expected = computed(prcomp(x, scale=True))
    fit = prcomp(x.map_blocks(die_once, meta=np.empty((0, 0))), scale=True)
    assert int(Path(marker).read_text()) in workers
    assert_matches_r(computed(fit), expected, rtol=0)
