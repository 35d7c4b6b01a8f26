"""Every route gives the same answer, and it is R's."""

import numpy as np
import pytest
from parity import assert_keeps_promise, assert_orthonormal
from samples import KINDS, sample_matrix

from rsvd_compat import RDifferenceWarning, prcomp, svd
from rsvd_compat._numerics.reference import householder as replay
from rsvd_compat._numerics.sources import base as blocks
from rsvd_compat._numerics.sources.base import ArraySource
from rsvd_compat._numerics.svd import cholesky_qr as triangle
from rsvd_compat._numerics.svd import routes
from rsvd_compat.testing import assert_matches_r

SMALL_BLOCKS = [
    (routes, "BLOCKED_ELEMENTS", 0),
    (blocks, "BLOCK_ELEMENTS", 64),
    (blocks.LocalSource, "min_block_rows", 1),
]
THREADS = [(blocks, "_THREADED_ELEMENTS", 0), (blocks, "_PIECE_ELEMENTS", 0)]
ROUTES = {
    "Driver": [],
    "Householder": [(routes, "DRIVER_ELEMENTS", 0)],
    "Blocked": SMALL_BLOCKS,
    "Blocked on threads": SMALL_BLOCKS + THREADS,
    "Blocked by QR": [*SMALL_BLOCKS, *THREADS, (triangle, "MAX_GROWTH", 0)],
}
CALLS = {
    "svd(x)": svd,
    "prcomp(x)": prcomp,
    "prcomp(x, scale. = TRUE)": lambda x: prcomp(x, scale=True),
    "prcomp(x, center = FALSE, scale. = TRUE, rank. = 2)": lambda x: prcomp(
        x, True, False, True, rank=2
    ),
}


@pytest.fixture(autouse=True)
def no_replay(monkeypatch):
    """A replay would stand in for the route under test. It has test_replay.py."""
    monkeypatch.setattr(replay, "_MOST_WORK", 0)


def route_of(x, center=False, scale=False):
    factors = routes.decompose(ArraySource(x), center, scale, nu=0, nv=1).factors
    return getattr(factors, "_inner", factors)


@pytest.mark.parametrize("code", CALLS)
@pytest.mark.parametrize("shape", [(70, 6), (6, 70)], ids=["tall", "wide"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_route_gives_r_answer(r, kind, shape, code):
    x = sample_matrix(kind, *shape)
    # R's complex fits forget what they applied, so there is no centre or scale to compare.
    fields = ["d", "u", "v", "sdev", "rotation", "x"] + ["center", "scale"] * (kind != "complex")
    expected = r(code, x=x)
    for name, settings in ROUTES.items():
        with pytest.MonkeyPatch.context() as patch:
            for setting in settings:
                patch.setattr(*setting)
            assert type(route_of(x)).__name__ == name.split()[0]
            ours = CALLS[code](x)
        for field in set(ours.keys()) - set(fields):
            ours[field] = expected[field]
        assert_keeps_promise(ours, expected)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("order", ["C", "F"])
def test_large_tall_data(r, kind, order):
    x = np.asarray(sample_matrix(kind, 60_000, 10), order=order)
    if kind == "offset":  # R's own mean of so many such values is off in its last place.
        x = np.round(x * 16) / 16
    fit, s = prcomp(x, scale=True), svd(x)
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
    factors = route_of(sample_matrix(kind, 20_000, 8), center=True)
    assert (factors._triangle.sizes is not None) is one_pass


def test_centred_wide_data_takes_one_pass():
    assert route_of(sample_matrix("plain", 20, 8000) + 8, True, True)._triangle.sizes is not None


@pytest.mark.parametrize("noise", [0.3, 0.03, 0.012, 1e-3, 1e-8])
@pytest.mark.parametrize("levels", [False, True], ids=["continuous", "few values"])
def test_accuracy_holds_up_to_and_past_each_check(r, noise, levels):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((30_000, 1)) + noise * rng.standard_normal((30_000, 5))
    if levels:
        x = rng.choice([0.1, 0.7, 2.3], (30_000, 1)) + 2.1 * noise * (rng.random(x.shape) < 0.5)
    s = svd(x)
    assert_orthonormal(s.u)
    assert_keeps_promise({"d": s.d, "v": s.v}, r("svd(x, nu = 0)", x=x))


def test_sorted_data_with_outlying_first_rows(r):
    x = sample_matrix("plain", 50_000, 3) + np.linspace(0, 1e3, 50_000)[:, None] * [1, 0, 0]
    x[:40, 1] += 1e7
    assert_keeps_promise(prcomp(x, retx=False), r("prcomp(x, retx = FALSE)", x=x))


@pytest.mark.parametrize("transpose", [False, True], ids=["tall", "wide"])
@pytest.mark.parametrize("rank", [0, 1, 3])
def test_null_vectors_are_orthonormal_too(rank, transpose):
    x = (
        np.tile(sample_matrix("plain", 20_000, 3)[:, :rank], 6)[:, :6]
        if rank
        else np.zeros((20_000, 6))
    )
    x = x.T if transpose else x
    s = svd(x)
    assert_orthonormal(s.u)
    assert_orthonormal(s.v)
    np.testing.assert_allclose((s.u * s.d) @ s.v.T, x, rtol=0, atol=1e-12)


# With the first column constant and another as well, R's own signs follow its rounding.
@pytest.mark.parametrize("constant", [[0], [3], [2, 4], [5, 6]], ids=str)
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
    code = """v <- svd(x, 0)$v; set.seed(1)
    nudged <- function() svd(x * (1 + 2^-52 * sample(-1:1, length(x), TRUE)), 0)$v
    list(v, rowSums(replicate(30, colSums(v * nudged()) < 0)) == 0)"""
    v, firm = map(np.asarray, r(code, x=x))
    assert firm.any()
    np.testing.assert_allclose(svd(x).v[:, firm], v[:, firm], rtol=0, atol=1e-10)


def test_long_vectors_of_repeated_rows_are_orthonormal():
    rng = np.random.default_rng(1)
    for spread in np.geomspace(0.005, 0.2, 16):
        rows = np.round(rng.standard_normal((4, 1)) + spread * rng.standard_normal((4, 2)), 3)
        assert_orthonormal(500 * svd(np.tile(rows, (250_000, 1))).u[:4])
        assert_orthonormal(500 * svd(np.repeat(rows, 250_000, axis=0)).u[::250_000])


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
