"""The first k components by Lanczos steps are R's, signs included."""

import io
import sys
import tracemalloc

import dask.array as da
import dask.dataframe as dd
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xarray as xr
from model.test_every_holder import CSR, HOLDERS, folder, in_hdf5, in_zarr  # noqa: F401
from parity import assert_orthonormal
from threadpoolctl import threadpool_info, threadpool_limits

import rsvd_compat as rc
from rsvd_compat import RError, RSignWarning, prcomp, svd
from rsvd_compat._model.coerce import as_matrix
from rsvd_compat._numerics.sources import memory, progress, stored
from rsvd_compat._numerics.sources.base import ArraySource
from rsvd_compat._numerics.svd import routes
from rsvd_compat._numerics.svd.decompose import decompose
from rsvd_compat._numerics.svd.lanczos import multiply, tiles
from rsvd_compat._numerics.svd.routes import Route, choose_route
from rsvd_compat.testing import assert_matches_r, compare

K = 6
# dgesdd reduces each of these in another way: after a QR, directly, by rows, and after an LQ.
SHAPES = {"tall": (500, 210), "square": (230, 210), "barely wide": (210, 260), "wide": (210, 900)}
CALLS = {"x": (False, False), "scale(x, TRUE, FALSE)": (True, False), "scale(x)": (True, True)}


def factors(n, p, seed=0):
    """Noise and eight factors, in sixteenths, so that every machine has the same bits."""
    rng = np.random.default_rng([seed, n, p])
    left, right = rng.integers(-9, 10, (n, 8)) * np.arange(2, 10), rng.integers(-9, 10, (8, p))
    return (left @ right // 40 + rng.integers(-40, 41, (n, p)) + rng.integers(60, size=p)) / 16


def in_r(r, x, code="x"):
    """R's first values, and enough entries of their vectors to tell a sign."""
    first = f"list(d = s$d[1:{K}], u = s$u[c(1:2, nrow(x)), ], v = s$v[c(1:2, ncol(x)), ])"
    return r(f"s <- svd({code}, {K}, {K}); {first}", x=x)


def check(s, expected):
    d = np.asarray(expected["d"])
    np.testing.assert_allclose(s.d, d, rtol=1e-10, atol=1e-12 * d[0])
    for ours, theirs in (s.left(K), expected["u"]), (s.right(K), expected["v"]):
        assert_orthonormal(ours)
        np.testing.assert_allclose(np.asarray(ours)[[0, 1, -1]], theirs, rtol=0, atol=1e-10)


def truncated(x, center=False, scale=False, route=Route.LANCZOS):
    with np.errstate(all="ignore"):
        return decompose(
            as_matrix(x).source, center, scale, nu=K, nv=K, truncated=True, route=route
        )


@pytest.fixture(autouse=True)
def as_if_large(monkeypatch):
    """Small matrices are cut into tiles, and take Lanczos steps wherever they can."""
    monkeypatch.setattr(tiles, "_TILE_ENTRIES", 25_000)
    monkeypatch.setattr(routes, "_MAX_SQUARE", 0)


@pytest.mark.parametrize("code", CALLS)
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_every_route_gives_the_first_of_r(r, shape, code):
    x = factors(*shape)
    expected = in_r(r, x, code)
    for route in [Route.LANCZOS, Route.GESDD] + [Route.CHOLESKY_QR] * (max(shape) > 400):
        s = truncated(x, *CALLS[code], route)
        check(s, expected)
        assert s.at_risk is None


@pytest.mark.parametrize("code", CALLS)
@pytest.mark.parametrize("shape", [(330, 300), (300, 360)], ids=str)
def test_an_ordinary_call_for_few_vectors_takes_them_from_the_steps(r, monkeypatch, shape, code):
    monkeypatch.setattr(routes, "_lanczos_time", lambda *_: 0)
    x = factors(*shape)
    s = decompose(ArraySource(x), *CALLS[code], nu=K, nv=K)
    assert s.route is Route.LANCZOS
    check(s, {**in_r(r, x, code), "d": r(f"svd({code}, 0, 0)$d", x=x)})


def test_but_not_if_the_values_show_a_low_rank(monkeypatch):
    monkeypatch.setattr(routes, "_lanczos_time", lambda *_: 0)
    x = factors(330, 300)
    x[:, -3:] = x[:, 1:4] + x[:, 4:7]
    assert truncated(x).at_risk is None
    assert decompose(ArraySource(x), nv=K).route is Route.GESDD


def test_nor_if_the_steps_would_take_longer(monkeypatch):
    monkeypatch.setattr(routes, "_lanczos_time", lambda *_: 0)
    noise = np.random.default_rng(0).normal(size=SHAPES["square"])
    assert truncated(noise).at_risk is None
    assert decompose(ArraySource(noise), nv=K).route is Route.GESDD


def twice_over(x):
    """Each entry stored as two halves, in no order."""
    halves = scipy.sparse.csr_array(np.hstack([x, x]) / 2)
    return scipy.sparse.csr_array(
        (halves.data, halves.indices % x.shape[1], halves.indptr), x.shape
    )


LAYOUTS = {
    "column-major": np.asfortranarray,
    "int8": lambda x: x.astype("i1"),
    "int8, column-major": lambda x: x.astype("i1", "F"),
    "float32": lambda x: x.astype("f4"),
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "csr": scipy.sparse.csr_array,
    "csc of int8": lambda x: scipy.sparse.csc_matrix(x.astype("i1")),
    "coo": scipy.sparse.coo_matrix,
    "repeated entries": twice_over,
}


def counts(n, p):
    return np.maximum(np.round(factors(n, p) * 8) - 20, 0).clip(max=127)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("shape", ["tall", "wide"])
def test_layouts(r, shape, layout):
    x = counts(*SHAPES[shape])
    held = layout(x)
    for code, options in CALLS.items():
        check(truncated(held, *options), in_r(r, x, code))
    np.testing.assert_array_equal(held.toarray() if scipy.sparse.issparse(held) else held, x)


# Tiny chunks would make each step slow.
IN_LARGER_CHUNKS = {
    "dask array": lambda d, _: da.from_array(d.to_numpy(), (140, 70)),
    "dask array, sparse": lambda d, _: da.from_array(d.to_numpy(), (140, -1)).map_blocks(CSR),
    "xarray, dask": lambda d, _: xr.DataArray(d).chunk(140),
    "h5py, compressed": lambda d, at: in_hdf5(d, at, chunks=(90, 70), compression="gzip"),
    "zarr": lambda d, _: in_zarr(d.to_numpy(), (140, 130)),
}
STREAMED = ["dask array", "dask array, sparse", "h5py", "anndata, backed csr"]


@pytest.mark.parametrize(
    ("name", "shape"),
    [(name, (260, 130)) for name in HOLDERS] + [(name, (130, 260)) for name in STREAMED],
    ids=str,
)
def test_every_holder(r, monkeypatch, name, shape, folder):  # noqa: F811
    monkeypatch.setattr(stored, "SLAB_BYTES", 100_000)
    x = counts(*shape)
    x[0] += 1  # No column is constant.
    held = (HOLDERS | IN_LARGER_CHUNKS)[name](
        pd.DataFrame(x, *([f"{i:03}" for i in range(side)] for side in shape)), folder
    )
    s = truncated(held, True, True, route=None)
    assert (s.route is Route.LANCZOS) == (name != "dask frame")
    check(s, in_r(r, x, "scale(x)"))


def test_rows_in_no_fixed_order_take_the_cross_product(r):
    x = counts(260, 130)
    frame = dd.from_pandas(pd.DataFrame(x).rename(columns=str), 3).shuffle("0")
    fit = prcomp(frame, rank=K, truncated=True, exact_signs=False)
    expected = np.asarray(in_r(r, x, "scale(x, TRUE, FALSE)")["d"])
    np.testing.assert_allclose(fit.sdev * 259**0.5, expected, rtol=1e-10)
    np.testing.assert_allclose(fit.x.compute().std(), fit.sdev, rtol=1e-10)


def changed(index, value):
    def make(n, p):
        x = factors(n, p)
        x[index] = value
        return x

    return make


def blocks(n, p):
    """The first block has the smaller values, and is too flat to have full rank."""
    x = factors(n, p)
    x[: n // 4] /= 4
    x[: n // 4, 3 * p // 4 :] = x[n // 4 :, : 3 * p // 4] = 0
    return x


def of_rank(rank):
    return lambda n, p: np.round(factors(n, rank)) @ np.round(factors(rank, p))


AWKWARD = {
    "empty first columns": changed(np.s_[:, :3], 0),
    "empty first rows": changed(np.s_[:2], 0),
    "constant first column": changed(np.s_[:, 0], 0.1),
    "minus zero first": changed((0, 0), -0.0),
    "first row of minus zeros": changed(0, -0.0),
    "first column of minus zeros": changed(np.s_[:, 0], -0.0),
    "blocks": blocks,
    "repeated values": lambda n, p: np.kron(np.eye(2), factors(n // 2, p // 2)),
    "repeated columns": lambda n, p: np.repeat(factors(n, p // 2), 2, axis=1),
    "dummies": lambda n, p: np.eye(5)[(factors(n, p // 5) * 16).astype(int) % 5].reshape(n, -1),
    "identity": np.eye,
    "rank 3": of_rank(3),
    "rank 50": of_rank(50),
    "large offsets": lambda n, p: factors(n, p) + 2.0**30 * (np.arange(p) % 3),
    "zero": lambda n, p: np.zeros((n, p)),
}


@pytest.mark.parametrize("code", list(CALLS)[:2])
@pytest.mark.parametrize("shape", ["tall", "square", "wide"])
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_data_gives_the_largest_and_names_every_flip(r, kind, shape, code):
    x = AWKWARD[kind](*SHAPES[shape])
    center = CALLS[code][0]
    if kind == "large offsets":  # With a mean of few bits, R's centring is exact too.
        x[-1] -= (x - x[0]).sum(axis=0)
    d, v = map(np.asarray, r(f"s <- svd({code}, 0, {K}); list(s$d[1:{K + 1}], s$v[1:9, ])", x=x))
    gaps = -np.diff(d, prepend=np.inf)
    is_apart = np.minimum(gaps[:-1], gaps[1:]) > 1e-5 * d[0]
    centred = x - x[0] - (x - x[0]).mean(axis=0) if center else x
    for held in [x, scipy.sparse.csr_array(x)][: 1 if "minus" in kind else 2]:
        s = truncated(held, center)
        left, right = s.left(K), s.right(K)
        np.testing.assert_allclose(s.d, d[:K], rtol=1e-10, atol=1e-12 * d[0])
        assert_orthonormal(left)
        assert_orthonormal(right)
        np.testing.assert_allclose(centred @ right, left * s.d, rtol=0, atol=1e-12 * d[0])
        np.testing.assert_allclose(centred.T @ left, right * s.d, rtol=0, atol=1e-12 * d[0])
        sure = is_apart if s.at_risk is None else is_apart & ~s.at_risk
        np.testing.assert_allclose(right[:9, sure], v[:, sure], rtol=0, atol=1e-10)


@pytest.mark.parametrize("index", [np.s_[0, 0], np.s_[:4, :4], np.s_[:, 0]], ids=str)
def test_zeros_in_front_need_no_warning(r, index):
    x = changed(index, 0)(250, 215)
    s = truncated(x)
    assert s.at_risk is None
    check(s, in_r(r, x))


@pytest.mark.parametrize("seed", range(4))
def test_empty_rows_and_columns_in_front_do_not_count_as_steps(r, seed):
    x = np.pad(factors(230, 200, seed) + 50, [(14, 0), (14, 0)])
    s = svd(x, 0, 1, truncated=True)
    np.testing.assert_allclose(s.v[-3:, 0], r("tail(svd(x, 0, 1)$v[, 1], 3)", x=x), rtol=1e-10)


def test_a_second_copy_of_a_value_is_found():
    x = np.diag(np.r_[9.0, np.linspace(5, 1, 198), 9.0])
    np.testing.assert_allclose(svd(x, 2, truncated=True, exact_signs=False).d, [9, 9], rtol=1e-14)


def test_blocks_get_a_warning():
    x = blocks(*SHAPES["square"])
    with pytest.warns(RSignWarning) as caught:
        fit = prcomp(x, rank=3, truncated=True)
    assert caught[0].message.components == [0, 1, 2]
    assert_matches_r(prcomp(x, rank=3, truncated=True, exact_signs=False), fit, rtol=0)


@pytest.mark.parametrize("unit", [2.0**-700, 2.0**700])
@pytest.mark.parametrize("hold", [np.array, scipy.sparse.csr_array])
def test_extreme_values(r, hold, unit):
    x = counts(*SHAPES["tall"])
    for code, (center, scale) in CALLS.items():
        expected = in_r(r, x, code)
        expected["d"] = expected["d"] * (1 if scale else unit)
        check(truncated(hold(x * unit), center, scale), expected)


@pytest.mark.parametrize("hold", [np.array, scipy.sparse.csc_array])
@pytest.mark.parametrize("shape", ["tall", "wide"])
def test_errors_name_the_place(shape, hold):
    x = counts(*SHAPES[shape])
    x[:, 7] = 0.1
    with pytest.raises(RError, match=r"cannot rescale a constant.*column 7"):
        prcomp(hold(x), scale=True, rank=2, truncated=True)
    for value, text in (np.inf, "Inf"), (np.nan, "NaN"):
        x[120, 3] = value
        for call in (
            lambda x: svd(x, 2, truncated=True),
            lambda x: prcomp(x, rank=2, truncated=True),
        ):
            with pytest.raises(RError, match=f"{text} in column 3, first at row 120"):
                call(hold(x))


@pytest.mark.parametrize("shape", ["tall", "wide"])
def test_a_given_centre_and_scale(r, shape):
    x = counts(*SHAPES[shape])
    expected = in_r(r, x, "scale(x, x[1, ] + 1, x[2, ] - 0.5)")
    for held in x, scipy.sparse.csr_array(x):
        s = truncated(held, x[0] + 1, x[1] - 0.5)
        check(s, expected)
        assert s.norm == pytest.approx(np.linalg.norm((x - x[0] - 1) / (x[1] - 0.5)), rel=1e-12)


def test_what_is_made_from_a_fit_is_as_from_the_full_one(tmp_path):
    x = pd.DataFrame(factors(*SHAPES["tall"])).rename(columns=str)
    cut, full = (prcomp(x, scale=True, rank=K, truncated=t) for t in (True, False))
    assert cut.totalvar == pytest.approx(210, rel=1e-12)
    rc.save_rds(cut, tmp_path / "fit.rds")
    for fit in cut, rc.read_rds(tmp_path / "fit.rds"):
        assert compare(fit, full, rtol=1e-10)
        for make in (
            lambda fit: rc.summary(fit).importance[:, :K],
            lambda fit: rc.predict(fit, x[:9]),
            lambda fit: np.asarray(rc.variance_explained(fit))[:K],
            lambda fit: rc.reconstruct(fit, 3),
            lambda fit: rc.reconstruction_error(fit, K),
            lambda fit: rc.tidy(fit, "d").head(K),
        ):
            np.testing.assert_allclose(make(fit), make(full), rtol=0, atol=1e-9)
    plt.switch_backend("agg")
    assert rc.score_plot(cut).get_xlabel() == rc.score_plot(full).get_xlabel()
    plt.close("all")
    cut.rotation[:, 1] *= -1
    assert not compare(cut, full, rtol=1e-10)


@pytest.mark.parametrize(
    ("shape", "dtype", "k", "route"),
    [
        ((4000, 4000), float, 10, Route.LANCZOS),
        ((2500, 100_000), np.int8, 10, Route.LANCZOS),
        ((10**6, 200), float, 10, Route.CHOLESKY_QR),
        ((4000, 4000), float, 1000, Route.GESDD),
        ((4000, 4000), complex, 10, Route.GESDD),
        ((50, 4), float, 2, Route.REPLAY),
    ],
)
def test_the_cheapest_route_is_chosen(monkeypatch, shape, dtype, k, route):
    monkeypatch.undo()
    source = ArraySource(np.broadcast_to(dtype(0), shape))
    assert choose_route(source, k, True, truncated=True) is route


@pytest.mark.parametrize("shape", [(900, 140), (140, 900)], ids=["tall", "wide"])
def test_steps_on_the_triangle_give_scores_and_the_total(r, shape):
    x = factors(*shape)
    s, expected = truncated(x, True, route=Route.CHOLESKY_QR), in_r(r, x, "scale(x, TRUE, FALSE)")
    scores = s.scores(s.right(K))[[0, 1, -1]]
    np.testing.assert_allclose(scores, np.multiply(expected["u"], s.d), rtol=0, atol=1e-9)
    assert s.norm == pytest.approx(np.linalg.norm(x - x.mean(axis=0)), rel=1e-12)


@pytest.mark.parametrize("hold", [np.array, np.asfortranarray, scipy.sparse.csr_array])
def test_neither_threads_nor_chance_change_a_bit(hold):
    x = hold(factors(*SHAPES["tall"]))
    with threadpool_limits(1):
        alone = prcomp(x, rank=K, truncated=True)
    assert_matches_r(prcomp(x, rank=K, truncated=True), alone, rtol=0)


@pytest.mark.parametrize("hold", [np.array, scipy.sparse.csr_array, scipy.sparse.csc_array])
def test_no_copy_is_made_in_doubles(hold):
    x = hold(np.tile(counts(1500, 400).astype("i1"), (2, 8)) * (np.arange(3200) % 17 == 0))
    tracemalloc.start()
    prcomp(x, rank=2, truncated=True, exact_signs=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 3000 * 3200 / 4


def test_steps_that_do_not_fit_are_refused(monkeypatch):
    monkeypatch.setattr(memory, "fits_in_memory", lambda size: size < 50_000)
    with pytest.raises(RError, match=r"cannot allocate.*Lanczos vectors"):
        svd(factors(*SHAPES["tall"]), 2, truncated=True)


def test_progress_counts_steps(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr("tqdm.tqdm.monitor_interval", 0)
    svd(factors(*SHAPES["square"]), 2, truncated=True)
    assert " steps" in terminal.getvalue()


def test_an_interrupt_stops_the_steps_and_restores_blas(monkeypatch):
    both, calls, before = multiply._both, [], threadpool_info()

    def interrupted(*arguments):
        calls.append(None)
        if len(calls) == 20:
            raise KeyboardInterrupt
        return both(*arguments)

    monkeypatch.setattr(multiply, "_both", interrupted)
    with pytest.raises(KeyboardInterrupt):
        svd(factors(*SHAPES["tall"]), 2, truncated=True)
    assert len(calls) < 26
    assert threadpool_info() == before


def test_what_is_too_large_in_full_names_the_way_out():
    rng = np.random.default_rng(0)
    n = 200_000
    entries = (rng.pareto(1, n), rng.integers(n, size=(2, n)))
    x = scipy.sparse.csr_array(entries, (n, n))
    with pytest.raises(RError, match=r"cannot allocate.*truncated=True"):
        prcomp(x, rank=2)
    s = svd(x.tocsc(), 2, truncated=True, exact_signs=False)
    np.testing.assert_allclose(x @ s.v, s.u * s.d, rtol=0, atol=1e-12 * s.d[0])
    assert s.d[0] >= x.max()
