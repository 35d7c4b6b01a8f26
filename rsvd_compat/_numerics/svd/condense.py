"""A tall matrix as a short one with the same Householder triangle, signs included.

Householder QR takes its signs from the first p rows, and sees the other rows only through their
cross-product. So those rows can be replaced by any few rows with the same cross-product: here a
Cholesky factor, which is fast, or a blockwise QR, which is accurate however ill-conditioned.
"""

from functools import partial

import numpy as np

from ..arrays import Array, Reals, are_safe_squares, column_norms
from ..lapack.bindings import lapack, typed
from ..lapack.blas import solve_upper
from ..sources.base import LocalSource, Source
from ..sources.standardizer import Standardizer
from ..stats.moments import Moments
from .gesdd import HouseholderQR


def rows_by_cholesky(moments: Moments, center: Array | float) -> Array | None:
    """Rows that stand for those in `moments`, less `center`; None if Cholesky cannot give them."""
    if not are_safe_squares(moments.squares):
        return None
    factor = moments.upper
    if lapack(typed(factor, "potrf"), "U", len(factor), factor):
        return None
    # The mean stays out of the cross-product, so an offset does not harm its conditioning.
    return stack(factor, np.sqrt(moments.count) * moments.mean_less(center)[None, :])


def rows_by_qr(source: Source, view: Standardizer) -> Array:
    """Rows that stand for all but the first p rows of the view, from one more pass."""
    return source.fold_after(source.shape[1], partial(_piece_triangle, view), _joint_triangle)[1]


def _piece_triangle(view: Standardizer, piece: LocalSource, start: int) -> Array:
    triangle = np.empty((0, piece.shape[1]), piece.dtype)
    for _, block in view.blocks(piece, start):
        triangle = _joint_triangle(triangle, block)
    return triangle


def _joint_triangle(a: Array, b: Array) -> Array:
    return HouseholderQR(stack(a, b)).triangle()


def stack(upper: Array, lower: Array) -> Array:
    """One matrix above another, column-major."""
    out = np.empty((len(upper) + len(lower), upper.shape[1]), lower.dtype, order="F")
    return np.concatenate([upper, lower], out=out)


def error_growth(triangle: Array, sizes: Reals) -> float:
    """An estimate of the norm of `diag(sizes) @ inv(triangle)`, by power iteration.

    If a cross-product's entry (i, j) is wrong by a roundoff of `sizes[i] * sizes[j]`, the relative
    error in its singular values is at most about a roundoff times the square of this.
    """
    normalised = triangle / sizes
    vector = np.sin(np.arange(1.0, len(sizes) + 1) ** 2)[:, None]  # Fixed, and like no real data.
    for _ in range(4):
        vector = vector / column_norms(vector)
        vector = solve_upper(normalised, solve_upper(normalised, vector, adjoint=True))
    growth = float(np.sqrt(column_norms(vector)[0]))
    return growth if np.isfinite(growth) else np.inf
