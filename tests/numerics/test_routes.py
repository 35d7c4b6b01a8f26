"""Every route gives the same answer, and it is R's."""

import numpy as np
import pytest
from by_route import FULL_ROUTES, by_route
from parity import assert_keeps_promise, assert_orthonormal
from samples import KINDS, sample_matrix

from rsvd_compat import RDifferenceWarning, prcomp, svd
from rsvd_compat._numerics.sources.base import ArraySource
from rsvd_compat._numerics.svd.decompose import decompose
from rsvd_compat._numerics.svd.routes import Route, choose_route
from rsvd_compat.testing import assert_matches_r

CALLS = {
    "svd(x)": {},
    "prcomp(x)": {"center": True},
    "prcomp(x, scale. = TRUE)": {"center": True, "scale": True},
    "prcomp(x, center = FALSE, scale. = TRUE, rank. = 2)": {"scale": True, "rank": 2},
}


def route_of(x, center=False, scale=False):
    return decompose(ArraySource(x), center, scale, nv=1, exact_signs=False).route


@pytest.mark.parametrize("code", CALLS)
@pytest.mark.parametrize("shape", [(70, 6), (6, 70)], ids=["tall", "wide"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_route_gives_r_answer(r, kind, shape, code):
    x = sample_matrix(kind, *shape)
    expected = r(code, x=x)
    if kind == "complex" and "prcomp" in code:  # R's complex fits forget what they applied.
        expected.center = expected.scale = None
    for route in FULL_ROUTES[kind == "complex" :]:
        ours, taken = by_route(route, ArraySource(x), **CALLS[code])
        assert taken is route or (route, taken) == (Route.CHOLESKY_QR, Route.BLOCKWISE_QR)
        assert_keeps_promise({name: ours[name] for name in dict(expected)}, expected)


@pytest.mark.parametrize(
    ("shape", "dtype", "vectors", "route"),
    [
        ((50, 4), float, 4, Route.REPLAY),
        ((50, 4), float, 0, Route.GESDD),
        ((50, 4), complex, 4, Route.GESDD),
        ((300, 25), float, 1, Route.REPLAY),
        ((300, 26), float, 1, Route.GESDD),
        ((9_999, 10), float, 10, Route.REPLAY),
        ((10_000, 10), float, 10, Route.CHOLESKY_QR),
        ((10, 10_000), complex, 10, Route.CHOLESKY_QR),
        ((10_000, 10), float, 11, Route.REPLAY),
    ],
)
def test_the_route_follows_from_shape_and_type(shape, dtype, vectors, route):
    source = ArraySource(np.broadcast_to(dtype(0), shape))
    assert choose_route(source, vectors, exact_signs=True) is route
    assert choose_route(source, vectors, exact_signs=False) is not Route.REPLAY


def test_what_would_be_replayed_in_the_end_is_replayed_at_once():
    wide = ArraySource(np.broadcast_to(0.0, (12, 20_000)))
    assert choose_route(wide, 12, True, centred=True) is Route.REPLAY
    assert choose_route(wide, 12, False, centred=True) is Route.CHOLESKY_QR
    assert choose_route(wide.transposed(), 12, True, centred=True) is Route.CHOLESKY_QR


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("order", ["C", "F"])
def test_large_tall_data(r, kind, order):
    x = np.asarray(sample_matrix(kind, 60_000, 10), order=order)
    if kind == "offset":  # R's own mean of so many such values is off in its last place.
        x = np.round(x * 16) / 16
    fit, s = prcomp(x, scale=True, exact_signs=False), svd(x, exact_signs=False)
    assert_orthonormal(s.u)
    expected = r("p <- prcomp(x, scale. = TRUE); p$x <- p$x[1:12, ]; p[c(1, 2, 5)]", x=x)
    assert_keeps_promise({"sdev": fit.sdev, "rotation": fit.rotation, "x": fit.x[:12]}, expected)
    assert_keeps_promise({"d": s.d, "v": s.v}, r("svd(x, nu = 0)", x=x))
    np.testing.assert_allclose((s.u * s.d) @ s.v.conj().T, x, rtol=0, atol=1e-13 * s.d[0])


@pytest.mark.parametrize(
    ("kind", "one_pass"),
    [
        ("plain", True),
        ("offset", True),
        ("badly scaled", True),
        ("complex", True),
        ("ill-conditioned", False),
        ("collinear", False),
    ],
)
def test_only_ill_conditioning_costs_a_second_pass(kind, one_pass):
    taken = route_of(sample_matrix(kind, 20_000, 8), center=True)
    assert taken is (Route.CHOLESKY_QR if one_pass else Route.BLOCKWISE_QR)


def test_centred_wide_data_takes_one_pass():
    assert route_of(sample_matrix("plain", 20, 8000) + 8, True, True) is Route.CHOLESKY_QR


@pytest.mark.parametrize("noise", [0.3, 0.03, 0.012, 3e-3, 1.6e-3, 1e-3, 1e-8])
@pytest.mark.parametrize("levels", [False, True], ids=["continuous", "few values"])
def test_accuracy_holds_up_to_and_past_each_check(r, noise, levels):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((30_000, 1)) + noise * rng.standard_normal((30_000, 5))
    if levels:
        x = rng.choice([0.1, 0.7, 2.3], (30_000, 1)) + 2.1 * noise * (rng.random(x.shape) < 0.5)
    s = svd(x, exact_signs=False)
    assert_orthonormal(s.u)
    assert_keeps_promise({"d": s.d, "v": s.v}, r("svd(x, nu = 0)", x=x))


@pytest.mark.parametrize("growth", [50, 300, 900])
def test_small_values_of_repeated_rows_keep_the_promise(r, growth):
    """Here roundings add up, and at the largest growth a cross-product would break the promise."""
    for size in np.linspace(1, 2, 12):
        rows = size * np.array([[a, a + b * 2 / growth] for a in (-1, 1) for b in (-1, 1)])
        x = np.tile(rows, (2**14, 1))
        ours = svd(x, 0, 0, exact_signs=False)
        assert_keeps_promise({"d": ours.d}, r("list(d = 2^7 * svd(x)$d)", x=rows))
    assert route_of(x) is (Route.CHOLESKY_QR if growth < 100 else Route.BLOCKWISE_QR)


def test_sorted_data_with_outlying_first_rows(r):
    x = sample_matrix("plain", 50_000, 3) + np.linspace(0, 1e3, 50_000)[:, None] * [1, 0, 0]
    x[:40, 1] += 1e7
    assert_keeps_promise(prcomp(x, retx=False), r("prcomp(x, retx = FALSE)", x=x))


@pytest.mark.parametrize("transpose", [False, True], ids=["tall", "wide"])
@pytest.mark.parametrize("rank", [0, 1, 3])
@pytest.mark.parametrize("exact_signs", [False, True])
def test_null_vectors_are_orthonormal_too(rank, transpose, exact_signs):
    x = (
        np.tile(sample_matrix("plain", 20_000, 3)[:, :rank], 6)[:, :6]
        if rank
        else np.zeros((20_000, 6))
    )
    x = x.T if transpose else x
    s = svd(x, exact_signs=exact_signs)
    assert_orthonormal(s.u)
    assert_orthonormal(s.v)
    np.testing.assert_allclose((s.u * s.d) @ s.v.T, x, rtol=0, atol=1e-12)


@pytest.mark.parametrize("constant", [[0], [0, 3], [3], [2, 4], [5, 6]], ids=str)
def test_constant_columns_keep_r_signs(r, constant):
    x = sample_matrix("plain", 20_000, 7)
    x[:, constant] = 4
    assert_keeps_promise(prcomp(x, retx=False), r("prcomp(x, retx = FALSE)", x=x))


def test_a_column_that_needs_no_reflection(r):
    x = sample_matrix("plain", 20_000, 7)
    x[1:, 0] = 0
    assert_keeps_promise(svd(x, nu=0), r("svd(x, nu = 0)", x=x))


def test_a_designed_experiment(r):
    levels = np.stack(np.meshgrid(*[[0.0, -1, 1]] * 3, indexing="ij"), axis=-1).reshape(-1, 3)
    x = np.tile(levels * [3, 2, 1], (1300, 1))
    assert_keeps_promise(prcomp(x, retx=False), r("prcomp(x, retx = FALSE)", x=x))


def sparse_counts(seed):
    rng = np.random.default_rng(seed)
    return (rng.random((12_000, 10)) < 0.003) * rng.integers(1, 5, (12_000, 10)).astype(float)


@pytest.mark.parametrize("seed", range(4))
def test_columns_with_no_row_in_common(r, seed):
    x = sparse_counts(seed)
    assert_keeps_promise(svd(x, nu=0), r("svd(x, nu = 0)", x=x))


@pytest.mark.parametrize("route", [Route.CHOLESKY_QR, Route.BLOCKWISE_QR, Route.REPLAY])
def test_long_vectors_of_repeated_rows_are_orthonormal(route):
    def left(x):
        return decompose(ArraySource(x), nu=2, nv=0, route=route).left(2)

    rng = np.random.default_rng(1)
    for spread in np.geomspace(0.005, 0.2, 16):
        rows = np.round(rng.standard_normal((4, 1)) + spread * rng.standard_normal((4, 2)), 3)
        assert_sums_to_identity(left(np.tile(rows, (250_000, 1))))
        assert_sums_to_identity(left(np.repeat(rows, 250_000, axis=0)))


def assert_sums_to_identity(u):
    """By NumPy's pairwise sums, since on repeated values those of BLAS lose too much."""
    products = [[(a * b).sum() for a in u.T] for b in u.T]
    np.testing.assert_allclose(products, np.eye(u.shape[1]), rtol=0, atol=1e-12)


@pytest.mark.parametrize("shape", [(20_000, 6), (6, 20_000), (40, 30)])
@pytest.mark.parametrize("power", [-1000, -540, 540, 1000])
def test_extreme_magnitudes_change_only_the_unit(shape, power):
    x = sample_matrix("plain", *shape)
    usual, extreme = svd(x), svd(np.ldexp(x, power))
    extreme.d = np.ldexp(extreme.d, -power)
    assert_matches_r(extreme, usual, rtol=1e-10)
    with pytest.warns(RDifferenceWarning, match="overflow or underflow"):
        fit = prcomp(np.ldexp(x, power), scale=True)
    fit.center, fit.scale = np.ldexp(fit.center, -power), np.ldexp(fit.scale, -power)
    assert_matches_r(fit, prcomp(x, scale=True), rtol=1e-10)


@pytest.mark.parametrize("shape", [(300, 4), (20_000, 6), (60_000, 6), (100, 3000)], ids=str)
@pytest.mark.parametrize("kind", ["plain", "complex"])
def test_scales_of_columns_whose_norms_overflow(kind, shape):
    x, unit = sample_matrix(kind, *shape), 2.0**1019
    with pytest.warns(RDifferenceWarning, match="overflow or underflow"):
        fit = prcomp(x * unit, scale=True, exact_signs=False)
    usual = prcomp(x, scale=True, exact_signs=False)
    assert_matches_r(fit.scale / unit, usual.scale, rtol=1e-12)
    assert_keeps_promise({"sdev": fit.sdev}, {"sdev": usual.sdev})


@pytest.mark.parametrize("shape", [(20_000, 6), (6, 20_000)], ids=["tall", "wide"])
def test_given_centre_and_scale_on_large_data(r, shape):
    x = sample_matrix("plain", *shape)
    center, scale = np.linspace(-1, 1, shape[1]), np.linspace(-2, 3.1, shape[1])
    fit = prcomp(x, center=center, scale=scale)
    code = "p <- prcomp(x, center = m, scale. = s); list(p$sdev, p$rotation[1:6, ], p$x[1:6, ])"
    expected = r(code, x=x, m=center, s=scale)
    for ours, theirs in zip([fit.sdev, fit.rotation[:6], fit.x[:6]], expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-10 * np.abs(theirs).max())


def test_more_vectors_than_components_needs_no_square_matrix():
    s = svd(sample_matrix("plain", 200_000, 3), nu=5)
    assert s.u.shape == (200_000, 5)
    assert_orthonormal(s.u)
