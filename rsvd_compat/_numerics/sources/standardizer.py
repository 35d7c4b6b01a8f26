"""A source's values centred and scaled, block by block, with no copy of the whole."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial, reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..elementwise import broadcast
from ..lapack.blas import column_sums, multiply
from .base import BLOCK_ELEMENTS, ArraySource, LocalSource, Output, Source, rows_of


class Standardizer(NamedTuple):
    """Turns `x` into `(x - center) / scale`.

    Each of the two is None, or a 1 x p matrix; or n x 1, for data that is read transposed.
    """

    center: Array | None = None
    scale: Array | None = None
    summed: bool = False
    """Whether the last column is then replaced by the sum of all columns."""

    @classmethod
    def of_columns(cls, center: Array | None, scale: Array | None) -> "Standardizer":
        """From vectors with a number for each column."""
        return cls(_index(center, np.newaxis), _index(scale, np.newaxis))

    def of_each_column(self) -> tuple[Array | None, Array | None]:
        """The vectors that `of_columns` takes."""
        return _index(self.center, 0), _index(self.scale, 0)

    def transposed(self) -> "Standardizer":
        """The same for the transposed data. This one must come from `of_columns`."""
        as_column = (0, slice(None), np.newaxis)
        return Standardizer(_index(self.center, as_column), _index(self.scale, as_column))

    def blocks(self, piece: LocalSource, start: int) -> Iterator[tuple[slice, Array]]:
        """The standardised blocks of a piece whose first row is row `start` of the matrix."""
        dtype = np.result_type(
            piece.dtype, *(v for v in (self.center, self.scale) if v is not None)
        )
        for rows, block in piece.blocks(rows_of(self.center, start, None), dtype):
            yield rows, self._finish(block, start + rows.start)

    def of_head(self, head: Array) -> Array:
        """A matrix's first rows standardised, in new memory."""
        return self._finish(ArraySource(head).copy(rows_of(self.center, 0, len(head))), 0)

    def first_row(self, source: Source) -> Array:
        """The first row standardised, wherever the source is held."""
        row, _ = source.fold_after(1, lambda piece, start: 0, max)
        return self.of_head(row)[0]  # type: ignore[no-any-return]

    def copy(self, source: LocalSource, by_column: bool) -> Array:
        """All rows standardised in one step, in new memory of the given order."""
        return self._finish(source.copy(self.center, by_column), 0)

    def whole(self, source: Source) -> Output:
        """All rows standardised piece by piece, in a new output."""
        return source.fill(self._write, source.shape[1], source.dtype)

    def times(self, source: Source, weights: Array, reuse: bool = False) -> Output:
        """The standardised data times `weights`, if not `summed`. `reuse` is as in `fill`."""
        count, width = source.shape
        if not source.is_lazy:
            # A block of wide rows is only a few rows tall, and each would read all of `weights`.
            # At three times as wide as tall, the two ways take about the same time.
            if 3 * count < width and source.size > BLOCK_ELEMENTS:
                return ArraySource(self.transposed()._inner_products(source.transposed(), weights))
            if count == 1:  # Setting up blocks would be most of the work.
                row = source.dense() if self.center is None else source.dense() - self.center
                return ArraySource((row if self.scale is None else row / self.scale).dot(weights))
        steps = self
        if self.scale is not None and len(self.scale) == 1:
            # Dividing the weights instead of the data is cheaper, unless it overflows.
            divided = weights / self.scale.T
            if np.isfinite(divided).all():
                steps, weights = Standardizer(self.center), divided
        if weights.size < BLOCK_ELEMENTS:  # OpenBLAS's small kernels prefer operands of one order.
            weights = np.asarray(weights, order="F" if source.by_column else "C")
        if source.is_lazy:  # The caller may change these before the product is computed.
            steps, weights = deepcopy((steps, weights))
        write = partial(steps._write_product, weights)  # Unlike a closure, this can be pickled.
        return source.fill(write, weights.shape[1], np.result_type(source.dtype, weights), reuse)

    def _write(self, piece: LocalSource, start: int, out: Array) -> None:
        for rows, block in self.blocks(piece, start):
            out[rows] = block

    def _write_product(self, weights: Array, piece: LocalSource, start: int, out: Array) -> None:
        for rows, block in self.blocks(piece, start):
            multiply(block, weights, out[rows])

    def _inner_products(self, source: Source, weights: Array) -> Array:
        """The transpose of the standardised data times `weights`, summed over its blocks."""

        def summarise(piece: LocalSource, start: int) -> Array:
            products = (
                multiply(block.T, weights[start:][rows])
                for rows, block in self.blocks(piece, start)
            )
            return reduce(iadd, products)

        return source.fold(summarise, iadd)

    def _finish(self, block: Array, start: int) -> Array:
        """The steps after centring, in place."""
        scale = rows_of(self.scale, start, start + len(block))
        if scale is not None:
            broadcast(np.divide, block, scale, block)
        if self.summed:
            block[:, -1] = column_sums(block.T)
        return block


def _index(factor: Array | None, key: Any) -> Array | None:
    return None if factor is None else factor[key]
