import numpy as np
import pandas as pd
import pytest
from inputs import DF, D, M, W, X, Z
from parity import assert_keeps_promise, assert_same_error
from samples import sample_matrix

from rsvd_compat import La_svd, RError, svd
from rsvd_compat.testing import assert_matches_r

COUNTS = [
    *[(0, 0), (0, None), (None, 0), (1, 1), (4, None), (5, 5), (6, 6), (0, 4), (np.inf, np.inf)],
    *[(0.5, None), (1.9, 2.9), (3.5, None), (True, False)],
]


@pytest.mark.parametrize(("nu", "nv"), COUNTS)
@pytest.mark.parametrize("x", [X, W, Z, Z.T], ids=["tall", "wide", "complex", "complex wide"])
def test_vector_counts(r, x, nu, nv):
    counts = {"nu": 3 if nu is None else nu, "nv": 3 if nv is None else nv}
    ours, expected = svd(x, nu, nv), r("svd(x, nu, nv)", x=x, **counts)
    assert ours.keys() == expected.keys()
    assert_matches_r(ours, expected, rtol=1e-10)
    assert_matches_r(La_svd(x, nu, nv), r("La.svd(x, nu, nv)", x=x, **counts), rtol=1e-10)


@pytest.mark.parametrize("shape", [(12, 3), (3, 12), (8, 7), (7, 8)])
@pytest.mark.parametrize("kind", ["plain", "complex"])
def test_vectors_beyond_the_components_are_r_too(r, kind, shape):
    x = sample_matrix(kind, *shape)
    ours, expected = svd(x, *shape), r("svd(x, nrow(x), ncol(x))", x=x)
    np.testing.assert_allclose(ours.u, expected.u, rtol=0, atol=1e-12)
    np.testing.assert_allclose(ours.v, expected.v, rtol=0, atol=1e-12)


@pytest.mark.parametrize("shape", [(40, 40), (90, 30), (30, 90), (30_000, 4), (4, 30_000)])
def test_counts_that_truncate_to_zero(shape):
    x = sample_matrix("plain", *shape)
    for nv, kept in [(0.5, 0), (1, 1)]:
        s = svd(x, 0.5, nv)
        assert (s.u.shape, s.v.shape) == ((shape[0], 0), (shape[1], kept))


INPUTS = {
    "scalar": 3,
    "negative scalar": -3,
    "zero": 0,
    "complex scalar": 3 + 4j,
    "vector": [1, 2, 3],
    "named matrix": M,
    "frame": D,
    "three dimensions": np.arange(1, 25).reshape((2, 3, 4)),
    "logical": np.array([[True, True], [False, True]]),
    "zeros": np.zeros((2, 2)),
    "identity": np.eye(3),
    "mixed frame": pd.DataFrame({"a": [1, 2, 3], "l": [True, False, True]}),
    "complex frame": pd.DataFrame({"a": [1, 2, 3], "z": [1j, 2, 3]}),
    "real as complex": X + 0j,
    "huge": X * 1e300,
    "tiny": X * 1e-300,
}


@pytest.mark.parametrize("x", INPUTS.values(), ids=INPUTS)
def test_inputs(r, x):
    ours = svd(x)
    assert_keeps_promise(ours, r("svd(x)", x=x))
    assert {type(value) for value in dict(ours).values()} == {np.ndarray}


@pytest.mark.parametrize(
    ("x", "nu", "nv"),
    [
        ([[1, 2, 3], [2, 5, 7]], 2, 2),
        (3 + 4j, 1, 1),
        (np.diag([3, 2]), 2, 2),
        (X, 0.5, 0),
        (X * 1e-300, 0, 1),
    ],
    ids=["example", "complex", "whole numbers", "no columns", "tiny"],
)
def test_printing(r, x, nu, nv):
    assert str(svd(x, nu, nv)) == r.printed("svd(x, nu, nv)", x=np.asarray(x), nu=nu, nv=nv)
    assert repr(La_svd(x, nu, nv)) == r.printed("La.svd(x, nu, nv)", x=np.asarray(x), nu=nu, nv=nv)


BAD = {
    "NaN": (np.array([[1, 2], [3, np.nan]]), "NaN in column 1, first at row 1"),
    "infinity": ([1, -np.inf], "-Inf in column 0, first at row 1"),
    "complex infinity": ([1, complex(1, np.inf)], "Inf in column 0"),
    "None": ([None, True], "NA in column 0, first at row 0"),
    "named": (D.set_axis(list("vwxyz")).mask(X == 8), "column 'b', first at row 3 ('y')"),
    "text": (np.array([["1", "2"], ["3", "4"]]), "text ('1')"),
    "factor": (DF[["a", "g"]], "column 'g' of 'x' has categories"),
    "dates": (DF[["a", "dt"]], "column 'dt' of 'x' has dates"),
    "empty": (np.array([]), "0 x 1"),
    "no rows": (np.zeros((0, 3)), "0 x 3"),
    "no columns": (np.zeros((3, 0)), "3 x 0"),
    "frame with no rows": (D[:0], "0 x 3"),
    "frame with no columns": (D[[]], "5 x 0"),
    "nothing": (None, "'x' is None"),
}


@pytest.mark.parametrize(("x", "detail"), BAD.values(), ids=BAD)
def test_bad_input(r, x, detail):
    assert_same_error(lambda: svd(x), r.error("svd(x)", x=x), detail)


def test_other_errors(r):
    assert_same_error(lambda: svd(X, nv=-0.5), r.error("svd(x, nv = -0.5)", x=X), "'nv'")
    assert_same_error(lambda: svd(X, LINPACK=True), r.error("svd(x, LINPACK = TRUE)", x=X))
    assert_same_error(lambda: La_svd([["a"]]), r.error("La.svd(matrix('a'))"))


@pytest.mark.parametrize("nu", [np.nan, "2", [1, 2], 1j], ids=repr)
def test_a_bad_count_is_named(nu):
    with pytest.raises(RError, match="invalid 'nu' argument"):
        svd(X, nu)


def test_unpacking_raises_with_a_hint():
    with pytest.raises(TypeError, match=r"result\.d, result\.u, result\.v"):
        _, _, _ = svd(X)


def test_overflowing_values_are_infinite_as_in_r(r):
    assert svd(np.full((2, 2), 1.7e308)).d[0] == r("svd(matrix(1.7e308, 2, 2))$d")[0] == np.inf
