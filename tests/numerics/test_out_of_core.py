"""Memory maps and sparse matrices are read in blocks, and requests that cannot fit are refused."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from parity import assert_keeps_promise, assert_orthonormal
from samples import sample_matrix

from rsvd_compat import RError, prcomp, predict, svd
from rsvd_compat._numerics.sources import base as blocks
from rsvd_compat._numerics.sources import local as sources
from rsvd_compat._numerics.svd import decompose, routes
from rsvd_compat.testing import assert_matches_r


@pytest.fixture
def never_whole(monkeypatch):
    """Treat even small data as too large to copy, and fail on an attempt."""
    monkeypatch.setattr(routes, "GATHER_LIMIT", 0)
    monkeypatch.setattr(decompose, "decompose_in_memory", lambda *_: pytest.fail("made dense"))
    monkeypatch.setattr(blocks, "_THREADED_ELEMENTS", 0)
    monkeypatch.setattr(blocks, "_PIECE_ELEMENTS", 0)
    monkeypatch.setattr(sources, "_SLAB_ENTRIES", 100)


def thinned(n, p):
    x = np.round(sample_matrix("plain", n, p) * 9)
    x[np.random.default_rng(0).random((n, p)) < 0.5] = 0
    x[0] += 50
    return x


def check(r, held, x):
    fit = prcomp(held, scale=True, exact_signs=False)
    assert_keeps_promise(fit, r("prcomp(x, scale. = TRUE)", x=x))
    assert_keeps_promise(svd(held, exact_signs=False), r("svd(x)", x=x))
    np.testing.assert_allclose(predict(fit, held), fit.x, rtol=0, atol=1e-12)


SHAPES = {"tall": (150, 5), "wide": (5, 150), "barely tall": (22, 12)}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize(("dtype", "order"), [("f8", "C"), ("f4", "F"), (">i2", "C"), ("i1", "F")])
def test_memory_map(r, tmp_path, never_whole, dtype, order, shape):
    x = thinned(*shape)
    np.save(tmp_path / "x.npy", np.asarray(x, dtype, order))
    check(r, np.load(tmp_path / "x.npy", mmap_mode="r"), x)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize(
    ("layout", "dtype"), [("csr", "f8"), ("csc", "f8"), ("coo", "f8"), ("csc", "i4")]
)
def test_sparse(r, never_whole, layout, dtype, shape):
    x = thinned(*shape)
    check(r, scipy.sparse.coo_array(x.astype(dtype)).asformat(layout), x)


def test_repeated_sparse_entries_add_up_and_stay_as_they_were(never_whole):
    single = scipy.sparse.coo_array(thinned(150, 5))
    twice = scipy.sparse.coo_array(
        (np.tile(single.data / 2, 2), (np.tile(single.row, 2), np.tile(single.col, 2)))
    )
    assert_matches_r(svd(twice), svd(single))
    assert twice.nnz == 2 * single.nnz


@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize("shape", [(400_000, 50), (50, 400_000)], ids=["tall", "wide"])
def test_sparse_data_is_not_made_dense(shape, layout):
    rng = np.random.default_rng(0)
    entries = (
        rng.random(200_000),
        (rng.integers(shape[0], size=200_000), rng.integers(shape[1], size=200_000)),
    )
    x = scipy.sparse.coo_array(entries, shape).asformat(layout)
    tracemalloc.start()
    fit = prcomp(x, rank=2, exact_signs=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * shape[0] * shape[1] / 2
    assert_orthonormal(fit.rotation)


def test_errors_name_the_place(never_whole):
    x = thinned(150, 5)
    x[120, 3] = np.inf
    with pytest.raises(RError, match="Inf in column 3, first at row 120"):
        prcomp(scipy.sparse.csc_array(x))
    with pytest.raises(RError, match="Inf in column 120, first at row 3"):
        svd(scipy.sparse.csc_array(x.T))


@pytest.mark.parametrize(
    "call",
    [
        lambda: svd(np.broadcast_to(1.0, (10**6, 2)), nu=10**6),
        lambda: svd(np.broadcast_to(1.0, (2, 10**6)), nv=np.inf),
        lambda: prcomp(scipy.sparse.csr_array((10**6, 10**6)), rank=2),
        lambda: prcomp(np.broadcast_to(1.0, (10**11, 10))),
    ],
    ids=["nu", "nv", "square", "scores"],
)
def test_what_cannot_fit_is_refused_at_once(call):
    with pytest.raises(RError, match=r"cannot allocate vector of size \d+\.\d Gb: .* x ") as raised:
        call()
    assert isinstance(raised.value, MemoryError)
