"""The checks that stand between Python and routines that check nothing."""

import numpy as np
import pytest

from rsvd_compat._numerics.lapack import bindings as fortran
from rsvd_compat._numerics.lapack import blas


@pytest.mark.parametrize(
    "a",
    [np.eye(3, dtype="f4", order="F"), np.eye(3), np.eye(6, order="F")[::2, ::2]],
    ids=["single precision", "row-major", "strided"],
)
def test_a_matrix_that_fortran_would_misread_is_refused(a):
    with pytest.raises(TypeError, match="argument 3 is not column-major float64"):
        fortran.lapack("dpotrf", "U", 3, a)


def test_a_size_beyond_the_integer_type_is_refused():
    with pytest.raises(OverflowError):
        fortran.lapack("dpotrf", "U", 2**64 + 3, np.eye(3, order="F"))


@pytest.mark.parametrize(
    ("declaration", "size"), [("int *", 4), ("int64_t *", 8), ("int64_t *)", 8)]
)
def test_the_integer_width_comes_from_the_signature(declaration, size):
    assert fortran._parameter(declaration)[0].itemsize == size


def test_an_unknown_type_is_not_guessed():
    with pytest.raises(TypeError, match="unknown type"):
        fortran._parameter("__pyx_t_blas_int *")


@pytest.mark.parametrize("orders", ["CCC", "CFC", "FCF", "FFC", "CCF"])
@pytest.mark.parametrize("unit", [1, 1 + 2j])
def test_products_of_views(orders, unit):
    rng = np.random.default_rng(0)
    shapes = [(300, 30), (30, 40), (300, 40)]
    a, b, out = (
        np.asarray(unit * rng.random(s), order=o)[1:, 1:]
        for s, o in zip(shapes, orders, strict=True)
    )
    np.testing.assert_allclose(blas.multiply(a, b, out), a @ b, rtol=1e-13)
    np.testing.assert_allclose(blas.column_sums(a), a.sum(axis=0), rtol=1e-13)
    total = np.zeros((29, 29), a.dtype, order="F")
    blas.add_gram(total, a)
    np.testing.assert_allclose(total, np.triu(a.conj().T @ a), rtol=1e-13, atol=1e-12)
