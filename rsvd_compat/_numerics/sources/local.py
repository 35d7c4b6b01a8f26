"""Matrices that are not one array: separate columns, and SciPy's sparse formats."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..arrays import COMPLEX, REAL, Array, working_dtype
from ..elementwise import subtract
from .base import BLOCK_ELEMENTS, ArraySource, LocalSource

# Taking rows from a CSC or COO matrix searches all its entries. So one search takes the rows of
# several pieces: about this many entries, which is 12 MB as CSR.
_SLAB_ENTRIES = 2**20


def suits_columns(shape: tuple[int, int]) -> bool:
    """Whether a frame is better read column by column than copied into one array.

    Copying a few blocks costs little. Wide data is read transposed, which needs the copy anyway.
    """
    return shape[0] * shape[1] > 4 * BLOCK_ELEMENTS and shape[0] > 4 * shape[1]


class ColumnsSource(LocalSource):
    """Columns held one by one, as most data frames hold them."""

    in_memory = True
    min_block_rows = 8192
    """A block costs a slice and a copy for each column, so each copy is made 64 kB long."""

    def __init__(self, columns: Sequence[Array], span: range | None = None) -> None:
        self._columns = columns
        self._span = range(len(columns[0])) if span is None else span
        self.shape = (len(self._span), len(columns))
        self.dtype = COMPLEX if any(column.dtype.kind == "c" for column in columns) else REAL

    def rows(self, start: int, stop: int) -> "ColumnsSource":
        return ColumnsSource(self._columns, self._span[start:stop])

    def transposed(self) -> ArraySource:
        return ArraySource(self.copy().T)

    def read(self, out: Array, shift: Array | None = None) -> None:
        span = slice(self._span.start, self._span.stop)
        parts = [column[span, np.newaxis] for column in self._columns]
        np.concatenate(parts, axis=1, out=out, casting="unsafe")
        if shift is not None:
            subtract(out, shift, out)


class SparseSource(LocalSource):
    """A SciPy sparse matrix, made dense one block at a time."""

    by_column = False

    def __init__(self, matrix: Any) -> None:
        # The other formats cannot give up a range of rows or columns.
        self.matrix = matrix if matrix.format in ("csr", "csc", "coo") else matrix.tocsr()
        self.shape = matrix.shape
        self.dtype = working_dtype(matrix.dtype)

    def rows(self, start: int, stop: int) -> "SparseSource":
        matrix = self.matrix
        if (start, stop) == (0, self.shape[0]):
            return self
        if matrix.format != "coo":
            return SparseSource(matrix[start:stop].tocsr())
        inside = np.flatnonzero((matrix.row >= start) & (matrix.row < stop))
        entries = (matrix.data[inside], (matrix.row[inside] - start, matrix.col[inside]))
        return SparseSource(type(matrix)(entries, shape=(stop - start, self.shape[1])).tocsr())

    def pieces(self, start: int, step: int | None = None) -> Iterator[tuple[int, LocalSource]]:
        step = step or self._piece_rows()
        if self.matrix.format == "csr":
            yield from super().pieces(start, step)
            return
        slab_rows = _SLAB_ENTRIES * self.shape[0] // max(self.matrix.nnz, 1)
        for first, slab in super().pieces(start, step * max(slab_rows // step, 1)):
            for offset, piece in LocalSource.pieces(slab, 0, step):
                yield first + offset, piece

    def transposed(self) -> "SparseSource":
        return SparseSource(self.matrix.T)

    def read(self, out: Array, shift: Array | None = None) -> None:
        if self.matrix.dtype == out.dtype and out.flags.forc:
            self.matrix.toarray(out=out)
            values = out
        else:
            values = self.matrix.toarray()
        if shift is not None or values is not out:
            subtract(values, shift, out)
