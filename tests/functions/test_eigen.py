"""`eigen` against R."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from inputs import DF, X, frozen
from marks import needs_reference_arithmetic
from scipy import linalg

from rsvd_compat import RDifferenceWarning, RError, cor, cov, datasets, eigen
from rsvd_compat._numerics.eigen import solvers
from rsvd_compat.testing import assert_matches_r


def square(order, seed=0, imaginary=False):
    real, other = np.random.default_rng(seed).integers(-(2**20), 2**20, (2, order, order)) / 2**19
    return frozen(real + 1j * other if imaginary else real)


def hermitian(*arguments, **options):
    a = square(*arguments, **options)
    return frozen(a + a.conj().T)


CASES = {
    "number": 2.0,
    "complex number": 1j,
    "symmetric": [[1, 2], [2, 3]],
    "negative values": np.diag([1.0, -5, 3]),
    "identity": np.eye(3),
    "zero": np.zeros((3, 3)),
    "logical": np.eye(2, dtype=bool),
    "general": [[1, 3], [2, 4]],
    "rotation": [[0, -1], [1, 0]],
    "real and complex values": [[0, -1, 0], [1, 0, 0], [0, 0, 3]],
    "defective": [[1, 1], [0, 1]],
    "hermitian": [[2, -1j], [1j, 2]],
    "hermitian 6": hermitian(6, imaginary=True),
    "general 4": square(4),
    "complex 7": square(7, imaginary=True),
    "frame": pd.DataFrame(X.T @ X, columns=list("abc")),
}


@pytest.mark.parametrize("only_values", [False, True], ids=["vectors", "only values"])
@pytest.mark.parametrize("x", CASES.values(), ids=CASES)
def test_result_and_printout(r, x, only_values):
    x = x if hasattr(x, "shape") else np.array(x)
    ours, theirs = eigen(x, only_values=only_values), r("eigen(x, , v)", x=x, v=only_values)
    assert_matches_r(ours, theirs)
    assert [field.dtype for field in dict(ours).values()] == [
        np.asarray(field).dtype for field in dict(theirs).values()
    ]
    assert str(ours) == r.printed("eigen(x, , v)", x=x, v=only_values)


@pytest.mark.parametrize(
    ("x", "symmetric"),
    [
        pytest.param([[1, 100], [2, 3]], True, id="lower triangle"),
        pytest.param(np.diag([1.0, -5, 3]), False, id="by modulus"),
        pytest.param([[1, -1e-15], [1e-15, 1]], False, id="imaginary part is rounding"),
        pytest.param([[1, -1e-14], [1e-14, 1]], False, id="imaginary part is not"),
    ],
)
def test_symmetric_argument(r, x, symmetric):
    ours, theirs = eigen(x, symmetric), r("eigen(x, s)", x=np.array(x), s=symmetric)
    assert_matches_r(ours, theirs)
    assert ours.values.dtype == theirs.values.dtype


def disturbed(order, changes):
    a = np.ones((order, order)) - 50 * np.eye(order)
    for place, value in changes.items():
        a[place] = value
    return a


NEARLY_SYMMETRIC = {
    "within tolerance": disturbed(2, {(0, 1): 1 + 1e-14}),
    "beyond tolerance": disturbed(2, {(0, 1): 1 + 3e-14}),
    "noise in place of zero": disturbed(2, {(0, 1): 1e-17, (1, 0): -1e-17, (0, 0): 1}),
    "inner row averaged out": disturbed(6, {(2, 3): 1 + 1e-12, (2, 1): 1e3, (1, 2): 1e3 + 1e-13}),
    "outer row is not": disturbed(6, {(0, 5): 1 + 1e-12, (2, 1): 1e3, (1, 2): 1e3 + 1e-13}),
    "small but above tolerance": np.array([[-4, 3], [2, 1]]) * 1e-14,
}


@pytest.mark.parametrize("x", NEARLY_SYMMETRIC.values(), ids=NEARLY_SYMMETRIC)
def test_symmetry_is_judged_as_in_r(r, x):
    """The order of the values shows the verdict, since the largest in modulus is negative."""
    assert_matches_r(eigen(x, only_values=True).values, r("eigen(x)$values", x=x))


def test_tiny_asymmetric_matrix_is_not_taken_for_symmetric(r):
    x = np.array([[1, 3], [2, 4]]) * 1e-15
    with pytest.warns(RDifferenceWarning, match="symmetric=True"):
        assert_matches_r(eigen(x), r("eigen(x, symmetric = FALSE)", x=x))


@needs_reference_arithmetic
@pytest.mark.parametrize(("order", "count"), [(3, 30), (5, 15), (12, 3), (32, 1), (33, 1)])
def test_every_sign_of_small_symmetric_matrices(r, order, count):
    for seed in range(count):
        x = hermitian(order, seed)
        assert_matches_r(eigen(x), r("eigen(x)", x=x))


@needs_reference_arithmetic
@pytest.mark.parametrize("function", [cov, cor])
@pytest.mark.parametrize("name", ["iris", "USArrests", "mtcars"])
def test_every_sign_after_cov_and_cor(r, function, name):
    x = datasets.load(name).select_dtypes("number")
    assert_matches_r(eigen(function(x)), r(f"eigen({function.__name__}(x))", x=x))


def test_larger_symmetric_matrix_has_the_signs_that_r_determines(r):
    x = hermitian(130)
    settled = r(
        """
        set.seed(1)
        vectors <- eigen(x)$vectors
        agree <- replicate(100, {
          nudged <- x * (1 + sample(-1:1, length(x), TRUE) * 2^-52)
          colSums(vectors * eigen(nudged, symmetric = TRUE)$vectors) > 0
        })
        which(rowMeans(agree) > 0.8)
        """,
        x=x,
    )
    assert len(settled) > 90
    ours = eigen(x)
    assert_matches_r(ours.values, r("eigen(x)$values", x=x))
    assert_matches_r(ours.vectors[:4, settled - 1], r("eigen(x)$vectors[1:4, k]", x=x, k=settled))


STRUCTURED = {
    "hermitian": hermitian(40, imaginary=True),
    "diagonal with ties": np.diag(np.arange(40.0) % 7),
    "two by two blocks": np.kron(np.diag(np.arange(20) + 1.5), [[7, 1], [1, 7]]),
    "second differences": linalg.toeplitz([2, -1, *[0] * 38]),
}


@pytest.mark.parametrize(
    "x",
    [
        pytest.param(x, id=name, marks=[needs_reference_arithmetic] * (name != "hermitian"))
        for name, x in STRUCTURED.items()
    ],
)
def test_larger_matrices_with_every_sign(r, x):
    for exact_signs in True, False:
        vectors = eigen(x, exact_signs=exact_signs).vectors
        assert_matches_r(vectors[:6], r("eigen(x)$vectors[1:6, ]", x=x))


HARD = {
    "ones": np.ones((32, 32)),
    "rank one": np.outer(np.arange(50.0), np.arange(50.0)),
    "persymmetric": linalg.toeplitz(0.5 ** np.arange(50)),
    "graded": hermitian(9) * np.outer(1e-30 ** np.arange(9), 1e-30 ** np.arange(9)),
    "hilbert": linalg.hilbert(40),
    "general": square(70),
    "complex": square(9, imaginary=True),
    "hermitian": hermitian(40, imaginary=True),
}


@pytest.mark.parametrize("factor", [1, 1e300, 1e-300, 1e-69])
@pytest.mark.parametrize("x", HARD.values(), ids=HARD)
@pytest.mark.parametrize("exact_signs", [True, False])
def test_vectors_solve_the_equation(x, factor, exact_signs):
    symmetric = np.array_equal(x, x.conj().T)
    result = eigen(x * factor, symmetric, exact_signs=exact_signs)
    vectors, values = result.vectors, result.values / factor
    np.testing.assert_allclose(x @ vectors, vectors * values, atol=1e-12 * np.abs(values).max())
    products = vectors.conj().T @ vectors
    np.testing.assert_allclose(products.diagonal(), 1, atol=1e-12)
    assert not symmetric or np.abs(products - np.eye(len(x))).max() < 1e-12


REFUSED = {
    "vector": (np.arange(4.0), "4 x 1"),
    "oblong": (X, "5 x 3"),
    "no rows": (np.empty((0, 2)), "0 x 2"),
    "empty": (np.empty((0, 0)), "nothing"),
    "missing above the diagonal": (np.array([[1, np.nan], [2, 3]]), "column 1, first at row 0"),
    "infinite": (np.array([[1, 2], [np.inf, 3]]), "Inf in column 0"),
    "text": (DF.iloc[:, :5], "column 'g'"),
}


@pytest.mark.parametrize(("x", "cause"), REFUSED.values(), ids=REFUSED)
def test_errors(r, x, cause):
    with pytest.raises(RError, match=cause) as error:
        eigen(x, symmetric=True)
    assert str(error.value).startswith(r.error("eigen(x, symmetric = TRUE)", x=x))


@pytest.mark.parametrize("name", ["symmetric", "only_values"])
def test_flags_are_checked(name):
    with pytest.raises(RError, match=f"invalid '{name.replace('_', '.')}' argument"):
        eigen(np.eye(2), **{name: np.nan})


@pytest.mark.parametrize("order", [1, 3, 40])
@pytest.mark.parametrize("make", [square, hermitian])
def test_input_is_untouched_and_unshared(make, order):
    x = make(order).copy("F")
    result = eigen(x)
    assert np.array_equal(x, make(order))
    assert not any(np.shares_memory(x, field) for field in dict(result).values())


def test_dask_frame_of_unknown_length():
    x = hermitian(4)
    assert_matches_r(eigen(dd.from_pandas(pd.DataFrame(x), 2)), eigen(x))


@pytest.mark.parametrize("order", [4, 7])
def test_general_matrices_have_the_signs_that_r_determines(r, order):
    for seed in range(8):
        x = square(order, seed)
        settled = r(
            """
            set.seed(1)
            vectors <- eigen(x)$vectors
            agree <- replicate(1000, {
              nudged <- x * (1 + sample(-1:1, length(x), TRUE) * 2^-52)
              Re(colSums(Conj(vectors) * eigen(nudged, FALSE)$vectors)) > 0.5
            })
            rowSums(!agree) == 0
            """,
            x=x,
        )
        assert settled.any()
        assert_matches_r(eigen(x).vectors[:, settled], r("eigen(x)$vectors", x=x)[:, settled])


@pytest.mark.parametrize("name", ["rotation", "real and complex values", "defective", "general 4"])
def test_general_matrices_on_a_lapack_with_old_rotations(r, monkeypatch, name):
    monkeypatch.setattr(solvers, "has_old_rotations", lambda: True)
    x = np.array(CASES[name])
    assert_matches_r(eigen(x), r("eigen(x)", x=x))


@pytest.mark.parametrize("order", [2, 3, 6, 25])
@pytest.mark.parametrize("factor", [1, 2.0**-900])
def test_hermitian_matrices_on_a_lapack_with_old_rotations(r, monkeypatch, order, factor):
    def negating(name, *arguments):
        info = lapack(name, *arguments)
        arguments[-2][:, ::2] *= -1
        return info

    lapack = solvers.lapack
    monkeypatch.setattr(solvers, "lapack", negating)
    monkeypatch.setattr(solvers, "has_old_rotations", lambda: True)
    a, b = (hermitian(order, seed, imaginary=True) for seed in range(2))
    for x in a * factor, b * factor, linalg.block_diag(a, b) * factor:
        assert_matches_r(eigen(x).vectors, r("eigen(x)$vectors", x=x))
