"""Pearson's covariances when each pair of columns uses the rows where neither is NaN.

Products with the 0/1 matrix of present values give every pair's count, sums and squares at BLAS
speed. Their differences can cancel, so the few pairs where they do are computed again one by one.
"""

import numpy as np

from ..arrays import REAL, Array, Reals
from ..lapack.blas import add_gram, multiply
from ..scaling import SAFE_SUMS, SAFE_VALUES, binary_scale, within
from .covariance import Covariance
from .pairs import measure_pairs, of_centred_rows
from .pearson import mirrored, shifted_sums

_MAX_CANCELLATION = 1e3
"""A variance is trusted if the squares that it was cancelled from are at most this much larger.

Its relative error is then at most `1e3 * GRAM_ROUNDOFFS * EPS`, or 2e-11.
"""


def pairwise_pearson(x: Reals, y: Reals | None) -> Covariance:
    """Covariances over each pair's complete rows; exactly zero for a column constant on them."""
    count, cross, x_sums, x_squares, *of_y = shifted_sums(x, y, _within if y is None else _between)
    if y is None:
        count, cross, y_sums = mirrored(count), mirrored(cross), x_sums.T
        x_variance, x_sound = _variance(x, count, x_sums, x_squares)
        y_variance, y_sound = x_variance.T, x_sound.T
    else:
        y_sums, y_squares = of_y
        x_variance, x_sound = _variance(x, count, x_sums, x_squares)
        y_variance, y_sound = (a.T for a in _variance(y, count.T, y_sums.T, y_squares.T))
    cross -= x_sums * y_sums / count
    cross /= count - 1
    result = Covariance(cross, x_variance, y_variance, count)
    doubtful = ~(x_sound & y_sound) & (count > 1)
    measure_pairs(result, doubtful, _row_by_row, x.T, None if y is None else y.T)
    return result


def _within(x: Reals) -> list[Reals]:
    ones = _take_out_nan(x)
    count, cross = (np.zeros((x.shape[1],) * 2, order="F") for _ in range(2))
    add_gram(count, ones)
    add_gram(cross, x)
    return [count, cross, multiply(x.T, ones), multiply(np.square(x, out=x).T, ones)]


def _between(x: Reals, y: Reals) -> list[Reals]:
    x_ones, y_ones = _take_out_nan(x), _take_out_nan(y)
    factors = [(x_ones, y_ones), (x, y), (x, y_ones), (x * x, y_ones), (x_ones, y), (x_ones, y * y)]
    return [multiply(a.T, b) for a, b in factors]


def _take_out_nan(block: Reals) -> Reals:
    """Set NaN to zero, and return the 0/1 matrix of the other entries."""
    present: Array = block == block
    # Clearing the bits is several times quicker than assigning through a mask.
    bits = block.view(np.int64)
    bits *= present
    return present.astype(REAL)


def _variance(x: Reals, count: Reals, sums: Reals, squares: Reals) -> tuple[Reals, Array]:
    """A row of variances for each column of `x`, and which of them can be trusted."""
    centred = squares - sums * sums / count
    sound = (centred * _MAX_CANCELLATION > squares) & within(SAFE_SUMS, centred)
    # Squares that sum to zero prove a constant, unless they may have underflowed.
    zero = (squares == 0) & (count > 1)
    for column in np.flatnonzero(zero.any(axis=1)):
        if not within((0, SAFE_VALUES[0]), np.abs(x[:, column])).any():
            sound[column] |= zero[column]
    return centred / (count - 1), sound


def _row_by_row(x: Reals, y: Reals) -> Covariance:
    absent = np.isnan(x) | np.isnan(y)
    count = x.shape[1] - np.count_nonzero(absent, axis=1)
    (x, x_unit), (y, y_unit) = _centred(x, absent, count), _centred(y, absent, count)
    return of_centred_rows(x, y, count, x_unit, y_unit)


def _centred(x: Reals, absent: Array, count: Array) -> tuple[Reals, Reals]:
    """Each row less its mean and zero where absent, in units near its largest value."""
    first = x[np.arange(len(x)), absent.argmin(axis=1)][:, None]
    x = np.where(absent, first, x)
    unit = binary_scale(np.abs(x).max(axis=1, keepdims=True))
    x /= unit
    x -= first / unit
    x -= x.sum(axis=1, keepdims=True) / count[:, None]
    x *= ~absent
    return x, unit[:, 0]
