"""The rounding error that reference LAPACK leaves in the last pivot of a singular triangle.

If the last column depends on the others, as the last row of centred wide data does, its pivot is
rounding error. Bidiagonalisation amplifies that pivot until its size decides signs. Reference BLAS
sums in one long chain and leaves several times the error that we or OpenBLAS do. But that error is
a sum of many independent roundings, so its size hardly varies, and we can put it in.
"""

import numpy as np

from ..arrays import EPS, Array, Reals, binary_scale
from ..lapack.blas import solve_upper
from ..reference.householder import can_replay
from .factors import Factors, SignRisk, Solver

# Above this share of its column, a pivot is too large for the error to matter.
_DEPENDENT = 1e-11
# The variance of one rounding, relative to the value rounded.
_ROUNDING = 0.18 * EPS**2
_LIKELY_SIZES = (0.6, 1.6)
# Below this a replay costs no more than finding out whether it is needed.
_CHEAP_WORK = 200_000


def solve_with_residual(solve: Solver, rows: int, triangle: Array) -> Factors:
    """Factor the R of a matrix with `rows` rows, with the reference's last pivot put in."""
    adjusted = with_reference_residual(triangle, rows)
    factors = solve(adjusted)
    # It is only an estimate. But if no likely size changes a sign, there is no call for a replay.
    shape = (rows, len(triangle))
    if (
        adjusted is not triangle
        and rows * triangle.size > _CHEAP_WORK
        and can_replay(shape, triangle.dtype)
    ):
        determined = len(triangle) - 1
        vectors = factors.right(determined)
        for size in _LIKELY_SIZES:
            other = adjusted.copy(order="F")
            other[-1, -1] *= size
            if ((solve(other).right(determined) * vectors).sum(axis=0) < 0.5).any():
                return factors
        factors.risk &= ~SignRisk.BREAKDOWN
    return factors


def with_reference_residual(triangle: Array, rows: int) -> Array:
    """The R of a matrix with `rows` rows, its last pivot as large as the reference's would be."""
    largest = np.abs(triangle[:, -1]).max()
    pivots = np.abs(triangle.diagonal())
    if len(pivots) < 2 or not pivots[-1] < _DEPENDENT * largest:
        return triangle
    if not (pivots[:-1] > _DEPENDENT * np.abs(triangle[:, :-1]).max(axis=0)).all():
        return triangle  # An earlier column is dependent too, and leaves R's own signs to chance.
    # Each column's errors reach the residual in proportion to its part in the dependence.
    parts = np.append(np.abs(solve_upper(triangle[:-1, :-1], triangle[:-1, -1:])), 1.0)
    unit = binary_scale(largest)
    entries = np.abs(triangle) / unit
    squares = entries**2
    # At each reflection: the pivot column's norm, its product with each later column, and the
    # rounding of what is left of that column, less the share that our own arithmetic has made.
    additions = rows * (2 if triangle.dtype.kind == "c" else 1)
    variances = additions * np.triu(_chain_variance(entries), 1)
    norms = squares.diagonal()[:-1]
    np.fill_diagonal(variances, np.append(additions * _chain_variance(norms) / norms, 0.0))
    variances += _ROUNDING * (squares.sum(axis=0) - squares.cumsum(axis=0))
    error = unit * np.sqrt(variances.sum(axis=0) @ parts**2)
    if not error < _DEPENDENT * largest:
        return triangle
    adjusted = triangle.copy(order="F")
    adjusted[-1, -1] = np.copysign(np.hypot(pivots[-1], error), triangle[-1, -1].real)
    return adjusted


def _chain_variance(total: Reals) -> Reals:
    """The variance that each addition adds, on average, to a sum that climbs evenly to `total`."""
    mantissa, exponent = np.frexp(total)
    share_in_top_binade = 1 - 0.5 / np.maximum(mantissa, 0.5)
    spacing = np.where(total > 0, np.ldexp(EPS, exponent), 0.0)
    variance: Reals = spacing**2 / 12 * (share_in_top_binade + (1 - share_in_top_binade) / 7)
    return variance
