"""Matrix products in SciPy's BLAS, on arrays of either order and without copying them.

NumPy's wheels bring a second BLAS whose threads would compete with SciPy's, so hot paths use
these in place of `@`.
"""

import numpy as np

from ..arrays import Array
from .bindings import call, is_column_major, typed

# Below this many multiplications no BLAS starts threads, and NumPy's call is the cheaper.
_SMALL_PRODUCT = 100_000
_LONG_BLOCK = 2048
_ONES = np.ones(4096)


def _operand(a: Array) -> tuple[str, Array]:
    if is_column_major(a):
        return "N", a
    return ("T", a.T) if is_column_major(a.T) else ("N", np.array(a, order="F"))


def multiply(a: Array, b: Array, out: Array | None = None) -> Array:
    """`a @ b`, written to `out` if that is given."""
    if a.size * b.shape[1] < _SMALL_PRODUCT:
        return np.matmul(a, b, out=out)
    if out is None:
        out = np.empty((len(a), b.shape[1]), np.result_type(a, b), order="F")
    if a.shape[1] != len(b) or out.shape != (len(a), b.shape[1]):
        raise ValueError(f"cannot multiply {a.shape} by {b.shape} into {out.shape}")
    a, b, product = (a, b, out) if is_column_major(out) else (b.T, a.T, out.T)
    flip_a, left = _operand(a.astype(out.dtype, copy=False))
    flip_b, right = _operand(b.astype(out.dtype, copy=False))
    call(typed(out, "gemm"), flip_a, flip_b, *product.shape, len(b), 1.0, left, right, 0.0, product)
    return out


def column_sums(a: Array) -> Array:
    """`a.sum(axis=0)`, at one speed whatever the order and the width."""
    if max(a.size, len(a)) <= len(_ONES):
        return _ONES[: len(a)].dot(a)  # type: ignore[no-any-return]
    ones = np.ones(len(a), a.dtype)
    flip, matrix = _operand(a.T)
    sums = np.zeros(a.shape[1], a.dtype)
    call(typed(a, "gemv"), flip, *matrix.shape, 1.0, matrix, ones, 1, 0.0, sums, 1)
    return sums


def add_gram(total: Array, a: Array, weight: float = 1.0) -> None:
    """Add `weight * adjoint(a) @ a` to the upper triangle of the column-major `total`."""
    rows, columns = a.shape
    if total.shape != (columns, columns):
        raise ValueError(f"cannot add the Gram matrix of {a.shape} to {total.shape}")
    flip, matrix = _operand(a)
    if flip == "T":
        matrix = matrix.conj()
    form = "C" if flip == "N" else "N"
    # BLAS adds to its output every few hundred rows. On repeated values those roundings all lean
    # one way, so a long block is summed apart and the chain of additions stays short.
    part = np.zeros_like(total) if rows > _LONG_BLOCK else total
    call(typed(a, "syrk", "herk"), "U", form, columns, rows, weight, matrix, 1.0, part)
    if part is not total:
        total += part


def solve_upper(triangle: Array, b: Array, adjoint: bool = False) -> Array:
    """The solution of `triangle @ x = b`, or of the system with its conjugate transpose."""
    if triangle.shape != (len(b), len(b)):
        raise ValueError(f"cannot solve {triangle.shape} against {b.shape}")
    x = np.array(b, triangle.dtype, order="F")
    form = "C" if adjoint else "N"
    call(typed(x, "trsm"), "L", "U", form, "N", *x.shape, 1.0, np.asfortranarray(triangle), x)
    return x
