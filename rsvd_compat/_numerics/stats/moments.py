"""Column means and the centred cross-product, in one pass."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Reals
from ..lapack.blas import add_gram, column_sums
from ..sources.base import LocalSource, Source
from ..sources.standardizer import Standardizer

_SAMPLE_ROWS = 31
"""Before a column is squared, the median of this many of its values is subtracted from it.

Missing the mean by m adds n * m**2 to the sum of squares, and rounding errors grow with that sum.
For normal data it adds pi / (2 * 31), or 5%. For any data, 16 of the 31 values are at least m from
the mean, so the sum was 16 * m**2 or more, and grows by a factor of 1 + n / 16 at most.
"""


@dataclass
class Moments:
    """What the mean and the cross-product of some rows are made from.

    Rows are summed less a `shift` that is one of each column's own values. Then an offset costs
    no digits, whole numbers sum exactly, and a constant column leaves exactly zero.
    """

    count: int
    shift: Array
    sums: Array
    upper: Array
    """The upper triangle of the cross-product about the mean."""
    squares: Reals
    """The diagonal before anything was cancelled from it: rounding errors are relative to this."""

    @property
    def mean(self) -> Array:
        mean: Array = self.shift + self.sums / self.count
        return mean

    def mean_with(self, rows: Array) -> Array:
        """The mean of these rows and some more."""
        sums = self.sums + (rows - self.shift).sum(axis=0)
        mean: Array = self.shift + sums / (self.count + len(rows))
        return mean

    def mean_less(self, origin: Array | float) -> Array:
        """`mean - origin`, without first rounding the mean."""
        distance: Array = (self.shift - origin) + self.sums / self.count
        return distance


def choose_shift(x: Array) -> Array:
    """One row that holds a middling value of each column of `x`, or 0 where it has no such."""
    ordered = np.sort(x[:: (len(x) - 1) // _SAMPLE_ROWS + 1], axis=0)
    if np.isfinite(ordered[-1]).all():  # NaN sorts last.
        return ordered[None, len(ordered) // 2]
    values = ordered[np.count_nonzero(ordered == ordered, axis=0) // 2, np.arange(x.shape[1])]
    unseen = np.isnan(values)
    values[unseen] = np.fmax.reduce(x[:, unseen], axis=0)
    return np.where(np.isfinite(values), values, 0.0)[None, :]


def piece_moments(piece: LocalSource, start: int, view: Standardizer | None = None) -> Moments:
    """The moments of one piece, or of its standardised values, which need no shift."""
    count, width = piece.shape
    shift = np.zeros((1, width), piece.dtype)
    if view is None and count:
        shift = choose_shift(piece.rows(0, min(count, _SAMPLE_ROWS)).copy())
    sums = np.zeros(width, piece.dtype)
    upper = np.zeros((width, width), piece.dtype, order="F")
    for _, block in (view or Standardizer(shift)).blocks(piece, start):
        sums += column_sums(block)
        add_gram(upper, block)
    squares = upper.diagonal().real.copy()
    add_gram(upper, sums[None, :], -1.0 / max(count, 1))
    return Moments(count, shift[0], sums, upper, squares)


def merge_moments(a: Moments, b: Moments) -> Moments:
    """The moments of two sets of rows together (Chan, Golub and LeVeque's update)."""
    count = a.count + b.count
    gap = b.mean_less(a.shift) - a.sums / a.count
    weight = a.count * b.count / count
    upper = np.add(a.upper, b.upper, order="F")
    add_gram(upper, gap[None, :], weight)
    sums = a.sums + b.sums + b.count * (b.shift - a.shift)
    return Moments(count, a.shift, sums, upper, a.squares + b.squares + weight * np.abs(gap) ** 2)


def cross_moments(source: Source) -> Moments:
    """The moments of all rows. Non-finite input, overflow and underflow show on the diagonal."""
    with np.errstate(all="ignore"):
        return source.fold(piece_moments, merge_moments)


def gram(source: Source) -> Array:
    """The upper triangle of the cross-product about zero."""

    def of_piece(piece: LocalSource, _: int) -> Array:
        upper = np.zeros((piece.shape[1],) * 2, piece.dtype, order="F")
        for _rows, block in piece.blocks():
            add_gram(upper, block)
        return upper

    return np.asfortranarray(source.fold(of_piece, lambda a, b: a + b))
