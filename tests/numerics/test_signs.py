"""R's signs where a plain call of LAPACK does not give them."""

import numpy as np
import pytest
import scipy.linalg
from parity import assert_keeps_promise
from samples import decaying, sample_matrix

from rsvd_compat import RDifferenceWarning, RSignWarning, prcomp, svd
from rsvd_compat._numerics.svd import bdsdc, triangle
from rsvd_compat.testing import assert_matches_r, compare

# On OpenBLAS 0.3.34, SciPy's own SVD of each of these has a component flipped against R.
DEFLATING = {
    "blocked tall": (3000, 50, 1),
    "blocked wide": (50, 3000, 4),
    "QR first": (200, 50, 3),
    "LQ first": (50, 200, 1),
    "upper bidiagonal": (60, 50, 0),
    "lower bidiagonal": (50, 60, 1),
    "three levels": (140, 120, 0),
    "complex blocked": (3000, 50, 1, True),
    "complex QR first": (200, 50, 0, True),
    "complex lower bidiagonal": (50, 60, 3, True),
}


def short_side(x):
    counts = (0, 12) if len(x) >= x.shape[1] else (12, 0)
    return svd(x, *counts, exact_signs=False), "svd(x, {}, {})".format(*counts)


@pytest.mark.parametrize("case", DEFLATING.values(), ids=DEFLATING)
def test_signs_do_not_follow_the_deflation_tolerance(r, case, monkeypatch):
    x = decaying(*case)
    ours, code = short_side(x)
    expected = r(code, x=x)
    assert_keeps_promise(ours, expected)

    # The case has teeth: at a newer LAPACK's tolerance, left unrepaired, it fails.
    unrepaired = bdsdc.excess_tolerance() / 8
    monkeypatch.setattr(bdsdc, "excess_tolerance", lambda: unrepaired)
    assert compare(short_side(x)[0], expected).flipped


@pytest.mark.parametrize(
    "diagonal",
    [[1.0] * 30, [-1.0, 2, 1] * 10, [*range(1, 30), -40.0], [0.0] * 30],
    ids=["identity", "ties", "negative last", "zero"],
)
def test_diagonal_matrices_give_exactly_r_vectors(r, diagonal):
    ours, expected = svd(np.diag(diagonal)), r("svd(diag(x))", x=diagonal)
    for name in ("u", "v"):
        np.testing.assert_array_equal(ours[name], expected[name])


def test_blocks_that_split_off_are_solved_apart(r):
    x = scipy.linalg.block_diag(decaying(30, 30, 0), [[-2.5]], decaying(28, 28, 1) * 1.01)
    assert_keeps_promise(svd(x, 0, 20), r("svd(x, 0, 20)", x=x))


WIDE = {
    "mean 8": lambda noise: noise((64, 3000)) + 8,
    "mean 0": lambda noise: noise((66, 4900)),
    "counts with exact means": lambda noise: np.round(30 * noise((64, 3900)) + 120),
    "few rows": lambda noise: noise((20, 20_000)),
}


# The scores, and which components keep their sign in R when only the rounding changes: by a nudge
# to the input's last bits, or by another order of the columns that have no part in the signs.
WIDE_IN_R = """
scores <- function(x) prcomp(x, scale. = scale)$x[1:8, -nrow(x)]
answer <- scores(x)
set.seed(1)
nudged <- function() scores(x * (1 + 2^-52 * sample(-1:1, length(x), TRUE)))
shuffled <- function() scores(x[, c(1:nrow(x), sample((nrow(x) + 1):ncol(x)))])
flips <- function(other) rowSums(replicate(10, colSums(answer * other()) < 0))
list(answer, flips(nudged) + flips(shuffled) == 0)
"""


def flips_where_r_is_firm(r, name, scale):
    x = WIDE[name](np.random.default_rng(2).standard_normal)
    expected, firm = map(np.asarray, r(WIDE_IN_R, x=x, scale=scale))
    ours = np.asarray(prcomp(x, scale=scale, exact_signs=False).x[:8, :-1])
    signs = np.sign((ours * expected).sum(axis=0))
    np.testing.assert_allclose(ours * signs, expected, rtol=0, atol=1e-10 * np.abs(expected).max())
    assert firm.mean() > 0.8
    return np.flatnonzero(firm & (signs < 0)).tolist()


@pytest.mark.parametrize("scale", [False, True], ids=["centred", "scaled"])
@pytest.mark.parametrize("name", WIDE)
def test_centred_wide_data_without_a_replay(r, name, scale):
    assert flips_where_r_is_firm(r, name, scale) == []


@pytest.mark.parametrize("scale", [False, True], ids=["centred", "scaled"])
@pytest.mark.parametrize("name", WIDE)
def test_centred_wide_data_has_every_sign(r, name, scale):
    x = WIDE[name](np.random.default_rng(1).standard_normal)
    expected = r("prcomp(x, scale. = scale)$x[1:8, -nrow(x)]", x=x, scale=scale)
    ours = prcomp(x, scale=scale).x[:8, :-1]
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-10 * np.abs(expected).max())


def test_wide_signs_need_the_reference_residual(r, monkeypatch):
    monkeypatch.setattr(triangle, "estimate_last_pivot", lambda r, rows: None)
    assert flips_where_r_is_firm(r, "counts with exact means", scale=True)


@pytest.mark.parametrize("columns", [2, 7, 30])
@pytest.mark.parametrize("beyond", [-1, 0])
@pytest.mark.parametrize(
    ("kind", "ratio"), [("plain", 11 / 6), ("complex", 17 / 9), ("complex", 5 / 3)]
)
def test_either_side_of_lapack_thresholds(r, kind, ratio, columns, beyond):
    x = sample_matrix(kind, int(columns * ratio) + beyond, columns)
    for matrix in (x, x.T):
        expected = r("svd(x, 2, 3)", x=matrix)
        for exact_signs in (True, False):
            assert_keeps_promise(svd(matrix, 2, 3, exact_signs=exact_signs), expected)


def test_no_convergence_falls_back_and_warns(r, monkeypatch):
    def give_up(*arguments):
        raise bdsdc.NotConvergedError

    monkeypatch.setattr(bdsdc, "_merge", give_up)
    for shape in [(32, 30), (4000, 30)]:
        x = sample_matrix("plain", *shape)
        with pytest.warns(RDifferenceWarning, match="did not converge"):
            ours = svd(x, 0, 3)
        assert_matches_r(ours, r("svd(x, 0, 3)", x=x), signs="ignore")


def test_no_convergence_with_our_rounding_alone_is_replayed_or_named(r, monkeypatch):
    bdsdc.excess_tolerance()  # It merges too, once.
    merge, failures = bdsdc._merge, []

    def give_up_once(*arguments):
        if failures:
            raise failures.pop()
        return merge(*arguments)

    monkeypatch.setattr(bdsdc, "_merge", give_up_once)
    x = sample_matrix("plain", 4000, 30)
    failures.append(bdsdc.NotConvergedError())
    assert_matches_r(svd(x, 0), r("svd(x, 0)", x=x))
    failures.append(bdsdc.NotConvergedError())
    with pytest.warns(RSignWarning, match="components 0-2,"):
        svd(sample_matrix("plain", 140, 130), 0, 3)
