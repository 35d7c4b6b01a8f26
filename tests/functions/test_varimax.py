"""`varimax` against R's."""

import numpy as np
import polars as pl
import pytest
from inputs import DN, D, M, X, Z
from parity import assert_orthonormal, assert_same_error
from samples import sample_matrix

from rsvd_compat import RDifferenceWarning, RError, datasets, prcomp, princomp, svd, varimax

CARS = datasets.load("mtcars")
LOADINGS = {
    "prcomp(mtcars, scale. = TRUE)$rotation[, 1:2]": lambda: prcomp(CARS, scale=True).rotation[
        :, :2
    ],
    "prcomp(mtcars, scale. = TRUE)$rotation[, 1:5]": lambda: prcomp(CARS, scale=True).rotation[
        :, :5
    ],
    "prcomp(mtcars)$rotation[, 1:3]": lambda: prcomp(CARS).rotation[:, :3],
    "princomp(mtcars, cor = TRUE)$loadings": lambda: princomp(CARS, cor=True).loadings,
}


def assert_same_rotation(result, expected):
    for name in ("loadings", "rotmat"):
        np.testing.assert_allclose(result[name], expected[name], rtol=0, atol=1e-10)
    assert_orthonormal(result.rotmat)


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize("code", LOADINGS)
def test_real_loadings(r, code, normalize):
    result = varimax(LOADINGS[code](), normalize)
    expected = r(f"varimax({code}, normalize)", normalize=normalize)
    assert_same_rotation(result, expected)
    assert result.loadings.rownames == expected["loadings"].rownames
    assert result.loadings.colnames == expected["loadings"].colnames


@pytest.mark.parametrize("eps", [0.1, 1e-5, 1e-9, -1])
@pytest.mark.parametrize("shape", [(6, 2), (30, 6)], ids=str)
def test_stops_at_rs_step(r, shape, eps):
    x = sample_matrix("plain", *shape)
    assert_same_rotation(varimax(x, eps=eps), r("varimax(x, eps = eps)", x=x, eps=eps))


@pytest.mark.parametrize("normalize", [True, False])
def test_holders_and_units_change_nothing(normalize):
    expected = varimax(X, normalize).rotmat
    for x in (D, pl.from_pandas(D), X.astype(int).tolist(), X * 1e200, X * 1e-200):
        np.testing.assert_allclose(varimax(x, normalize).rotmat, expected, atol=1e-12)


def test_one_column_is_not_rotated(r):
    with pytest.warns(RDifferenceWarning, match="R returns 'x' itself"):
        result = varimax(M[:, :1])
    np.testing.assert_array_equal(result.loadings, r("varimax(x)", x=M[:, :1]))
    assert result.rotmat.tolist() == [[1]]


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (DN.to_numpy(), "column 1, first at row 1"),
        (X * [[1], [0], [1], [1], [1]], "row 1 is all zero"),
        (X[0], "must be a matrix"),
    ],
    ids=["missing", "zero row", "vector"],
)
def test_rs_errors(r, x, cause):
    assert_same_error(lambda: varimax(x), r.error("varimax(x)", x=x), cause)


@pytest.mark.parametrize(("x", "words"), [(svd(X), "such as fit.rotation"), (Z, "is complex")])
def test_other_bad_input(x, words):
    with pytest.raises(RError, match=words):
        varimax(x)
