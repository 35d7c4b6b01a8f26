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
    """`(x - center) / scale`, where each is one row or one column of numbers, or None."""

    center: Array | None = None
    scale: Array | None = None
    summed: bool = False
    """Whether the last column is replaced by the sum of all columns."""

    @classmethod
    def of_columns(cls, center: Array | None, scale: Array | None) -> "Standardizer":
        """From vectors with a number for each column."""
        return cls(_index(center, np.newaxis), _index(scale, np.newaxis))

    def of_each_column(self) -> tuple[Array | None, Array | None]:
        """The vectors that `of_columns` takes."""
        return _index(self.center, 0), _index(self.scale, 0)

    def transposed(self) -> "Standardizer":
        """The view of the transposed matrix, for one made by `of_columns`."""
        as_column = (0, slice(None), np.newaxis)
        return Standardizer(_index(self.center, as_column), _index(self.scale, as_column))

    def blocks(self, piece: LocalSource, start: int) -> Iterator[tuple[slice, Array]]:
        """The blocks of a piece whose first row is row `start` of the matrix."""
        dtype = np.result_type(
            piece.dtype, *(v for v in (self.center, self.scale) if v is not None)
        )
        for rows, block in piece.blocks(rows_of(self.center, start, None), dtype):
            yield rows, self._finish(block, start + rows.start)

    def of_head(self, head: Array) -> Array:
        """The view of a matrix's first rows, in new memory."""
        return self._finish(ArraySource(head).copy(rows_of(self.center, 0, len(head))), 0)

    def copy(self, source: LocalSource, by_column: bool) -> Array:
        """The view of all rows, in new memory of the given order, in one step."""
        return self._finish(source.copy(self.center, by_column), 0)

    def whole(self, source: Source) -> Output:
        """The view of all rows, in new memory."""
        return source.fill(self._write, source.shape[1], source.dtype)

    def times(
        self, source: Source, weights: Array, head: Array | None = None, reuse: bool = False
    ) -> Output:
        """The view of all rows times `weights`, with `head` added to the first rows."""
        count, width = source.shape
        if 3 * count < width and source.size > BLOCK_ELEMENTS and not source.is_lazy:
            return ArraySource(self.transposed()._inner_products(source.transposed(), weights))
        view = self
        if self.scale is not None and len(self.scale) == 1:
            # Dividing the weights is the same and cheaper, unless it overflows.
            divided = weights / self.scale.T
            if np.isfinite(divided).all():
                view, weights = Standardizer(self.center), divided
        if weights.size < BLOCK_ELEMENTS:  # OpenBLAS's small kernels prefer operands of one order.
            weights = np.asarray(weights, order="F" if source.by_column else "C")
        if source.is_lazy:  # The caller may change these before the product is computed.
            view, weights = deepcopy((view, weights))

        write = partial(view._write_product, weights)
        out = source.fill(write, weights.shape[1], np.result_type(source.dtype, weights), reuse)
        return out if head is None else out.with_first_rows(len(head), partial(_add, head))

    def _write(self, piece: LocalSource, start: int, out: Array) -> None:
        for rows, block in self.blocks(piece, start):
            out[rows] = block

    def _write_product(self, weights: Array, piece: LocalSource, start: int, out: Array) -> None:
        for rows, block in self.blocks(piece, start):
            multiply(block, weights, out[rows])

    def _inner_products(self, source: Source, weights: Array) -> Array:
        """The transposed view times `weights`, so that wide data reads its long weights once."""

        def summarise(piece: LocalSource, start: int) -> Array:
            products = (
                multiply(block.T, weights[start:][rows])
                for rows, block in self.blocks(piece, start)
            )
            return reduce(iadd, products)

        return source.fold(summarise, iadd)

    def _finish(self, block: Array, start: int) -> Array:
        scale = rows_of(self.scale, start, start + len(block))
        if scale is not None:
            broadcast(np.divide, block, scale, block)
        if self.summed:
            block[:, -1] = column_sums(block.T)
        return block


def _add(head: Array, rows: Array) -> None:
    rows += head


def _index(factor: Array | None, key: Any) -> Array | None:
    return None if factor is None else factor[key]
