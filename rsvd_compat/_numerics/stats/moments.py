"""Column means and the centred cross-product, in one pass."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Reals
from ..lapack.blas import add_gram, column_sums
from ..sources.base import LocalSource, Source
from ..sources.standardizer import Standardizer

_SAMPLE_ROWS = 31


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
    bulk: Reals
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


def piece_moments(piece: LocalSource, start: int, view: Standardizer | None = None) -> Moments:
    """The moments of one piece, or of a view of it that has no offset left."""
    count, width = piece.shape
    shift = np.zeros(width, piece.dtype)
    if view is None and count:
        sample = piece.rows(0, min(count, _SAMPLE_ROWS)).copy()
        shift = np.sort(sample, axis=0)[len(sample) // 2]
    sums = np.zeros(width, piece.dtype)
    upper = np.zeros((width, width), piece.dtype, order="F")
    for _, block in (view or Standardizer(shift[None, :])).blocks(piece, start):
        sums += column_sums(block)
        add_gram(upper, block)
    bulk = upper.diagonal().real.copy()
    add_gram(upper, sums[None, :], -1.0 / max(count, 1))
    return Moments(count, shift, sums, upper, bulk)


def merge_moments(a: Moments, b: Moments) -> Moments:
    """The moments of two sets of rows together (Chan, Golub and LeVeque's update)."""
    count = a.count + b.count
    gap = b.mean_less(a.shift) - a.sums / a.count
    weight = a.count * b.count / count
    upper = np.add(a.upper, b.upper, order="F")
    add_gram(upper, gap[None, :], weight)
    sums = a.sums + b.sums + b.count * (b.shift - a.shift)
    return Moments(count, a.shift, sums, upper, a.bulk + b.bulk + weight * np.abs(gap) ** 2)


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
