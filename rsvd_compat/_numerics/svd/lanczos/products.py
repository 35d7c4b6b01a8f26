"""All that the steps and their signs ask of the data: products, and its first few columns."""

from operator import iadd
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Reals, is_negative_zero
from ...checks import check_finite
from ...scaling import SAFE_VALUES, binary_scale, within
from ...sources.base import ArraySource, LocalSource, Source
from ...sources.local import SparseSource
from ...sources.standardizer import Standardizer
from .columns import Columns
from .multiply import Operator, operator_of, tall
from .tiles import StandardisedTiles

# Counts are joined up within 2 passes, and a random graph within 10. What takes longer is a band.
_MAX_SPREAD = 12


class Trial(NamedTuple):
    """A pseudo-random vector, `a` times it, and `a.T` times that."""

    start: Reals
    long: Reals
    short: Reals


class Products:
    """`a`: the standardised data or its transpose, whichever is tall, divided by `unit`."""

    def __init__(self, source: Source, columns: Columns | None, rng: np.random.Generator) -> None:
        self.is_transposed = source.shape[0] < source.shape[1]
        self.scale = None if columns is None else columns.scale
        self._source, self._standardizer = tall(source, columns)
        self.shape, self.unit = self._source.shape, 1.0
        self._operator = operator_of(source, columns)
        start, zeros = rng.random(self.shape[1]) - 0.5, np.zeros(self.shape[0])
        long, short = self.pair(start, zeros)
        if not (within(SAFE_VALUES, np.abs(long).max()) and np.isfinite(short).all()):
            check_finite(source)
            self.unit = float(binary_scale(self._largest_value()))
            self._operator = Operator(
                StandardisedTiles(self._source, self._standardizer, self.unit)
            )
            long, short = self.pair(start, zeros)
        self.trial = Trial(start, long, short)

    def pair(self, v: Reals, previous: Reals) -> tuple[Reals, Reals]:
        """`w = a @ v - previous`, and `a.T @ w`."""
        return self._operator.pair(v, previous)

    def first_columns(self, count: int) -> tuple[Reals, Reals]:
        """Of that many columns of `a`: the top square, and the cross-product of the other rows."""
        (source, narrow), unit = self._narrowed(count), self.unit

        def cross_product(piece: LocalSource, start: int) -> Reals:
            total = np.zeros((count, count))
            for _, block in narrow.blocks(piece, start):
                block = block[:, :count] / unit
                total += block.T.dot(block)
            return total

        head, rest = source.fold_after(count, cross_product, iadd)
        return narrow.of_head(head)[:, :count] / unit, rest

    def starts_with_minus_zero(self) -> bool:
        """Whether the first value is -0.0, which is negative to LAPACK and is lost in a product."""
        source, narrow = self._narrowed(1)
        return bool(is_negative_zero(narrow.first_row(source))[0])

    def first_block_size(self) -> int:
        """The shorter side of the block that the first column with values is in, before centring.

        Two columns are in one block if a row has a value in both, or through a chain of such.
        """
        source, (length, size) = self._source, self.shape
        is_empty = self.trial.short == 0
        is_reached: Array = np.arange(size) == is_empty.argmin()
        if isinstance(source, ArraySource) and source.array[:, is_reached].all():
            return size
        stored, zeros = operator_of(source, None), np.zeros(length)
        for _ in range(_MAX_SPREAD):
            long, short = stored.pair(self.trial.start * is_reached / self.unit, zeros)
            if (is_reached | is_empty | (short != 0)).all():
                return size
            if not short[~is_reached].any():
                break
            is_reached |= short != 0
        return int(min(np.count_nonzero(long), is_reached.sum()))

    def _narrowed(self, count: int) -> tuple[Source, Standardizer]:
        """The first `count` columns if they can be read alone, and otherwise all."""
        source = self._source
        if isinstance(source, SparseSource):
            source = SparseSource(source.matrix[:, :count])
        elif isinstance(source, ArraySource):
            source = ArraySource(source.array[:, :count])
        center, scale = (
            f if f is None else f[:, : source.shape[1]] for f in self._standardizer[:2]
        )
        return source, Standardizer(center, scale)

    def _largest_value(self) -> float:
        tiles = StandardisedTiles(self._source, self._standardizer)
        largest = tiles.fold(lambda piece: max(np.abs(t.values).max() for t in piece), max)
        if not np.isfinite(largest):  # Centring or scaling overflowed.
            whole = self._standardizer.whole(self._source)
            check_finite(whole.transposed() if self.is_transposed else whole)
        return float(largest)
