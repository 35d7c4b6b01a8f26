"""The signs that `dgesdd` gives to the singular vectors that its first steps hold.

`dbdsdc` halves the bidiagonal until the blocks are small, solves those, and merges them. A merge
leaves alone a vector that has converged before its middle row. Any other is recomputed with a
negative entry in that row. So a vector's sign is that of one reflection: the one at the last such
row. A vector that converges within the first block has its sign from that whole block.
"""

import numpy as np

from ...arrays import EPS, REAL, Array, Reals
from ..bdsdc import LEAF_SIZE, Bidiagonal
from ..gesdd import takes_qr_first
from ..sign_risk import with_risk_in_leaves
from .products import Products
from .reflections import Reflections, in_qr_basis, reflect_by_turns
from .rounding import sensitivity
from .steps import Steps

LEAST_STEPS = LEAF_SIZE + 2
"""Enough for the first block, even if it is lower bidiagonal."""

# An error in a step's vectors, margin included, that may change which vectors have converged there.
_UNSETTLED = 0.1
# Stands for the steps not taken. It is just too large for `dbdsdc` to split the matrix there.
_FILLER = 2 * EPS


class LapackSigns:
    """The first `count` short vectors, which have converged in `steps`, as `dgesdd` has them.

    `shape` is that of the data. `products` are with the data, or with the triangle of its QR.
    """

    def __init__(
        self, products: Products, steps: Steps, count: int, shape: tuple[int, int]
    ) -> None:
        self._products, self._steps = products, steps
        self._size, self._length = sorted(shape)
        self._takes_qr = takes_qr_first(self._length, self._size, REAL)
        self._is_wide = shape[0] < shape[1]
        self._is_lower = self._is_wide and not self._takes_qr
        self._zeros = int(np.flatnonzero(steps.entries)[0])
        """The bidiagonal starts with a zero for each empty column and row in front of the data."""
        self._ends = ends = self._block_ends(self._size)
        b = steps.bidiagonal() / steps.largest
        self._rounding = sensitivity(b, self._zeros, self._length)

        last_merge = max([ends[0], *(end for end in ends if end < len(steps))])
        b, rotation = self._reflect(b, min(last_merge + 2, len(steps)))
        order = next((end for end in ends if end > max(len(steps), count)), self._size)
        rows, columns = (_padded(side.signs, order + 1, 1) for side in (self._rows, self._columns))
        d = _padded(b.diagonal(), order, _FILLER) * rows[:-1] * columns[:-1]
        e = _padded(b.diagonal(1), order, _FILLER) * rows[:-1] * columns[1:]
        self._block = block = Bidiagonal(d, e, self._is_lower, vectors=True)

        # A vector's level is the number of merges that recomputed it. It has exact zeros from the
        # middle row of the next.
        last_entries = order - 1 - (block.right(count)[::-1] != 0).argmax(axis=0)
        self._levels = np.searchsorted(ends, last_entries)
        if rotation is None:  # If R's bidiagonal is a lower one, `b` is its transpose.
            vectors = block.left(count) if self._is_lower else block.right(count)
            self._weights = (vectors.T * columns[:-1])[:, : len(b)]
        else:
            self._weights = (block.left(count).T * rows[:-1])[:, : len(b)].dot(rotation.T)
        self.short_vectors: Reals = self._weights.dot(steps.right[: self._weights.shape[1]])

    def at_risk(self, least_rank: int, null_weight: float) -> Array:
        """Which may have another sign in R. The start has this much of a known null vector."""
        is_solved = self._block.converged
        if self._may_split(null_weight) or self._has_minus_zero_pivot() or not is_solved:
            return np.ones(len(self._levels), bool)
        ends = np.array(self._ends)
        is_unsettled = np.append(self._rounding.errors > _UNSETTLED, np.zeros(self._size, bool))

        # Level 0 has its signs from all of the first block, and any other from one reflection.
        either = self._rows.is_doubtful | self._columns.is_doubtful
        in_first_block = (either | is_unsettled[: len(either)])[: ends[0] + 1].any()
        deciding = np.append(either if self._is_lower else self._rows.is_doubtful, True)
        at_level = np.append(in_first_block, deciding.take(ends[:-1], mode="clip"))

        # A lower rank would move the end of a block, which bears on the levels on both its sides.
        shortest = self._block_ends(min(self._zeros // 2 + max(least_rank, 1), self._size))
        moves = ends[:-1] != shortest[:-1] if len(shortest) == len(ends) else ends[:-1] > 0
        at_level |= np.append(moves, False) | np.append(False, moves)

        # A vector that is still converging in unsettled steps may pass its block's end in R.
        is_converging = np.abs(self._weights[:, is_unsettled.argmax() :]).max(axis=1) > _FILLER
        risk: Array = at_level[self._levels] | (is_unsettled[ends[self._levels]] & is_converging)
        return with_risk_in_leaves(self._block, risk, self._length)

    def _may_split(self, null_weight: float) -> bool:
        """Repeated values, blocks and a low rank split R's bidiagonal, at a row that is unknown."""
        rounding = self._rounding
        # A first column that is all but null is only one null vector.
        has_low_rank = 1.1 * null_weight + EPS < rounding.null_weight < 1 - 1 / self._size
        return self._steps.has_ended or rounding.has_hidden_value or has_low_rank

    def _has_minus_zero_pivot(self) -> bool:
        """A QR deals with the first value itself, unless the whole column is zero."""
        is_zero = self._zeros or (self._steps.left[0][0] == 0 and not self._takes_qr)
        return bool(is_zero) and self._products.starts_with_minus_zero()

    def _block_ends(self, order: int) -> list[int]:
        """Where each leftmost block ends, the first one first. Empty rows are split off."""
        start = self._zeros // 2
        sizes = [order - start]
        while sizes[0] > LEAF_SIZE:
            sizes.insert(0, sizes[0] // 2)
        return [start + size for size in sizes]

    def _reflect(self, b: Reals, count: int) -> tuple[Reals, Reals | None]:
        """Find the first `count` reflections on either side of R's bidiagonal.

        Returns that bidiagonal without its signs, and after an LQ the short vectors' rotation.
        """
        products, steps = self._products, self._steps
        length, size = products.shape
        errors, units = self._rounding.errors[:count], self._zeros // 2 + 1
        short = steps.right[:, :count].T
        long = np.array([u[:count] for u in steps.left[:count]]).T
        self._columns = Reflections(short[:, :count], errors, size, units)
        if not self._takes_qr:
            is_unit = np.count_nonzero(steps.left[units - 1]) == 1
            self._rows = Reflections(long, errors, length, units - 1 + is_unit)
            reflect_by_turns(self._rows, self._columns)
            return b, None

        of_q, is_doubtful = np.zeros(count), np.zeros(count, bool)
        if length == self._length:  # The products are not with the triangle already.
            inner_products = short.dot(b[:count].T) * steps.largest
            head, gram = products.first_columns(count)
            long, of_q, is_doubtful = in_qr_basis(head, gram, long, inner_products, length)
        self._rows = after_qr = Reflections(long, np.maximum(errors, of_q), size, units)
        rotation = None
        if self._is_wide:
            # After an LQ, R starts from the first long vector. If we did, the many long null
            # vectors would grow. But its steps are ours, with the short vectors rotated.
            rotation, b = np.linalg.qr(b.T)
            rotation, b = rotation * np.where(b.diagonal() < 0, -1, 1), np.abs(b)
            top = short.dot(rotation[:, :count])
            self._rows, self._columns = Reflections(top, errors, size, units - 1), after_qr
        reflect_by_turns(self._rows, self._columns)
        after_qr.is_doubtful |= is_doubtful
        return b, rotation


def _padded(values: Reals, length: int, filler: float) -> Reals:
    return np.append(values, np.full(length - len(values), filler))
