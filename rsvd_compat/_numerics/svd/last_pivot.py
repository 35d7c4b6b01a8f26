"""The rounding error that the reference leaves in the last pivot of a singular triangle.

If the last column depends on the others, as the last row of centred wide data does, its pivot is
rounding error. Bidiagonalisation amplifies that pivot until its size decides signs. Reference BLAS
sums in one long chain, and leaves several times the error that we do. If the terms of those sums
differ from each other, the error is a sum of independent roundings, so its size can be worked out.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import EPS, Array, Reals
from ..lapack.blas import solve_upper
from ..scaling import binary_scale

_DEPENDENT = 1e-11
"""A pivot below this share of its column may be rounding error: that of 10**10 terms is less."""

_ROUNDING = 0.18 * EPS**2
"""The variance of one rounding, over the value squared.

An error uniform within half a last place has variance (EPS / m)**2 / 12 for a mantissa m in
[1/2, 1). With Benford's density 1 / (m ln 2), the mean of 1 / m**2 is 1.5 / ln 2.
"""

_MODEL_ERROR = 1.2
"""Room for a bias in `error`, which was at most 9% over seven families of data."""

_STANDARD_DEVIATIONS = 4
"""The width of the limits. A normal variable is outside them once in 16,000 draws."""

_MOST_REPETITION = 3.0
"""k equal terms round alike, which multiplies the error by up to sqrt(k). Past this factor, which
is nine copies of each value, no limits are given, and so the signs count as at risk."""


class LastPivot(NamedTuple):
    """The last pivot as we found it, and the error that the reference would add."""

    found: float
    error: float
    freedom: float
    """The degrees of freedom of `error**2`, taken as chi-squared (Satterthwaite, 1946)."""

    @property
    def likely(self) -> float:
        return float(np.copysign(np.hypot(self.found, self.error), self.found))

    def limits(self, first_column: Array, found_is_exact: bool) -> tuple[float, float] | None:
        """The least and the most that the reference's pivot may be; None if there is no telling.

        The first reflection mixes the data's `first_column` into every other. So if its values
        differ from each other, so do the terms of every sum, whatever the other columns hold.
        """
        # Values that agree to 36 bits round alike in a sum of 2**17 of them. Zeros do not round.
        values = np.abs(first_column[first_column != 0]).view(np.int64) >> 16
        counts = np.unique(values, return_counts=True)[1]
        repetition = np.sqrt(counts @ counts / max(len(values), 1))
        if not 0 < repetition < _MOST_REPETITION:
            return None
        # The log of the root of a chi-squared has a standard deviation of 1 / sqrt(2 freedom).
        spread = _MODEL_ERROR * np.exp(_STANDARD_DEVIATIONS / np.sqrt(2 * self.freedom))
        least_error = self.error * np.sqrt(len(values) / len(first_column)) / spread
        # Our own QR may have left up to twice the reference's error in what it found.
        least_found = max(abs(self.found) - (0 if found_is_exact else 2 * self.error), 0.0)
        most_error = self.error * repetition * spread
        return float(np.hypot(least_found, least_error)), float(np.hypot(self.found, most_error))


def estimate_last_pivot(triangle: Array, rows: int) -> LastPivot | None:
    """For the R of a matrix with `rows` rows; None unless its last column alone is dependent."""
    largest = np.abs(triangle[:, -1]).max()
    pivots = np.abs(triangle.diagonal())
    if len(pivots) < 2 or not pivots[-1] < _DEPENDENT * largest:
        return None
    if not (pivots[:-1] > _DEPENDENT * np.abs(triangle[:, :-1]).max(axis=0)).all():
        return None
    # Each column's errors reach the last pivot in proportion to its part in the dependence.
    parts = np.append(np.abs(solve_upper(triangle[:-1, :-1], triangle[:-1, -1:])), 1.0)
    unit = binary_scale(largest)
    entries = np.abs(triangle) / unit
    squares = entries**2
    # Reflection i sums its column's squares, and that column's products with each later column j.
    additions = rows * (2 if triangle.dtype.kind == "c" else 1)
    of_sums = additions * np.triu(_chain_variance(entries), 1)
    norms = squares.diagonal()[:-1]
    np.fill_diagonal(of_sums, np.append(additions * _chain_variance(norms) / norms, 0.0))
    by_reflection = (of_sums * parts**2).sum(axis=1)
    # It also rounds every entry that is left of column j. So many errors hardly vary in their sum.
    of_entries = _ROUNDING * (squares.sum(axis=0) - squares.cumsum(axis=0)).sum(axis=0) @ parts**2
    variance = by_reflection.sum() + of_entries
    error = float(unit * np.sqrt(variance))
    if not 0 < error < _DEPENDENT * largest:
        return None
    freedom = 1 / (np.square(by_reflection / variance).sum() + 1 / rows)
    return LastPivot(float(triangle[-1, -1].real), error, float(freedom))


def _chain_variance(total: Reals) -> Reals:
    """The variance that each addition adds, on average, to a sum that climbs evenly to `total`.

    It is `spacing**2 / 12` in the top binade. Each lower one has half the terms and a quarter of
    the variance, which averages to 1/7 of that.
    """
    mantissa, exponent = np.frexp(total)
    share_in_top_binade = 1 - 0.5 / np.maximum(mantissa, 0.5)
    spacing = np.where(total > 0, np.ldexp(EPS, exponent), 0.0)
    variance: Reals = spacing**2 / 12 * (share_in_top_binade + (1 - share_in_top_binade) / 7)
    return variance
