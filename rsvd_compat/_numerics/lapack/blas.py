"""Matrix products in SciPy's BLAS, on arrays of either order and without copying them.

NumPy's wheels bring a second BLAS whose threads would compete with SciPy's, so hot paths use
these in place of `@`.
"""

import numpy as np

from ..arrays import Array
from .bindings import call, is_column_major, typed

_SMALL_PRODUCT = 100_000
"""Below this many multiplications no BLAS starts threads, and NumPy's call is the cheaper."""

_RUN = 1024
"""The most rows that BLAS is given to sum at once."""

GRAM_ROUNDOFFS = _RUN // 6
"""The most roundoffs in an entry from `add_gram`; about 10 is usual.

MKL and the reference BLAS sum m terms in order. On repeated values the roundings all lean one way,
and were measured at up to m / 6 roundoffs.
"""

_NARROW = 48
"""Up to this many columns, one call for all runs is quicker: by 15% at 32, and not at all at 64."""

_ONES = np.ones(_RUN)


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


def _runs(a: Array) -> tuple[Array, Array]:
    """Views of `a` as a stack of whole runs of rows, and of the rows that are left."""
    count = len(a) // _RUN
    return a[: count * _RUN].reshape(count, _RUN, a.shape[1]), a[count * _RUN :]


def column_sums(a: Array) -> Array:
    """`a.sum(axis=0)`, at one speed and one accuracy whatever the order and the width."""
    if len(a) > _RUN:
        runs, rest = _runs(a)
        is_small = runs[0].size < _SMALL_PRODUCT
        of_runs = _ONES @ runs if is_small else np.array([column_sums(run) for run in runs])
        return of_runs.sum(axis=0) + column_sums(rest)  # type: ignore[no-any-return]
    if a.size < _SMALL_PRODUCT:
        return _ONES[: len(a)] @ a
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
    if rows <= _RUN:
        _syrk(total, a, weight, 1.0)
        return
    runs, rest = _runs(a)
    part = np.zeros_like(total)
    if columns <= _NARROW:
        total += weight * np.triu((runs.conj().swapaxes(1, 2) @ runs).sum(axis=0))
    for run in [rest] if columns <= _NARROW else [*runs, rest]:
        _syrk(part, run, weight, 0.0)
        total += part


def _syrk(out: Array, a: Array, weight: float, kept: float) -> None:
    """`out = kept * out + weight * adjoint(a) @ a`, in the upper triangle."""
    flip, matrix = _operand(a)
    form, matrix = ("C", matrix) if flip == "N" else ("N", matrix.conj())
    call(typed(a, "syrk", "herk"), "U", form, *a.shape[::-1], weight, matrix, kept, out)


def solve_upper(triangle: Array, b: Array, adjoint: bool = False) -> Array:
    """The solution of `triangle @ x = b`, or of the system with its conjugate transpose."""
    if triangle.shape != (len(b), len(b)):
        raise ValueError(f"cannot solve {triangle.shape} against {b.shape}")
    x = np.array(b, triangle.dtype, order="F")
    form = "C" if adjoint else "N"
    call(typed(x, "trsm"), "L", "U", form, "N", *x.shape, 1.0, np.asfortranarray(triangle), x)
    return x
