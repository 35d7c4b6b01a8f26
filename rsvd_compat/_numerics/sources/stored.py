"""A matrix that stays in a file, such as HDF5's or zarr's, and is read a slab of rows at a time.

Such a file is cut into chunks, and a reader decodes every chunk that a request touches. So slabs
end where chunks do, and a piece keeps the slab that its blocks are being copied from.
"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Array, working_dtype
from .base import WORKER_BYTES, ArraySource, LocalSource, Summariser, Summary, even_step, rows_of
from .local import SparseSource
from .progress import progress

SLAB_BYTES = 2**22
"""Two blocks. From 1 to 8 MB, a fit to an HDF5 file took the same time."""

# Enough for zarr's default chunks of a 2 GB matrix. Taller chunks are decoded more than once.
_MAX_SLAB_BYTES = 2**26


@dataclass(frozen=True)
class Store:
    """How a stored matrix is read."""

    read: Callable[[slice, slice], Any]
    """Gives these rows and columns, as a NumPy or a sparse matrix."""
    shape: tuple[int, int]
    dtype: np.dtype[Any]
    chunks: tuple[int, int]
    """The shape of the parts that can only be decoded whole."""
    cell_bytes: float
    """The memory that `read` returns for each cell, on average."""
    by_column: bool = False
    """Whether `read` returns column-major arrays."""

    def transposed(self) -> "Store":
        return replace(
            self,
            read=partial(_read_transposed, self.read),
            shape=self.shape[::-1],
            chunks=self.chunks[::-1],
            by_column=not self.by_column,
        )

    @property
    def slab_rows(self) -> int:
        """Whole chunks that make about `SLAB_BYTES`, or an equal part of one that is too tall."""
        row_bytes, chunk = max(self.shape[1] * self.cell_bytes, 1), max(self.chunks[0], 1)
        if chunk * row_bytes > _MAX_SLAB_BYTES:
            return even_step(chunk, max(int(_MAX_SLAB_BYTES / row_bytes), 1))
        return chunk * max(int(SLAB_BYTES / row_bytes) // chunk, 1)


class StoredSource(LocalSource):
    """The rows in `span` of a store, and all its columns or those at the positions `columns`."""

    def __init__(
        self,
        store: Store,
        columns: list[int] | None = None,
        span: range | None = None,
        slabs: dict[int, LocalSource] | None = None,
    ) -> None:
        self._store, self._columns, self._slab_rows = store, columns, store.slab_rows
        self._span = range(store.shape[0]) if span is None else span
        self._slabs = slabs  # The last slab read, by its first row. The whole matrix keeps none.
        self.shape = (len(self._span), store.shape[1] if columns is None else len(columns))
        self.dtype = working_dtype(store.dtype)
        self.by_column = store.by_column or self._needs_columns()

    def rows(self, start: int, stop: int) -> "StoredSource":
        slabs = {} if self._slabs is None else self._slabs
        return StoredSource(self._store, self._columns, self._span[start:stop], slabs)

    def pieces(self, start: int, step: int | None = None) -> Iterator[tuple[int, LocalSource]]:
        step = self._slab_rows * max((step or self._piece_rows()) // self._slab_rows, 1)
        for part in _cut(self._span[start:], step):
            yield part.start - self._span.start, StoredSource(self._store, self._columns, part, {})

    def transposed(self) -> LocalSource:
        if self._columns is not None or len(self._span) < self._store.shape[0]:
            return ArraySource(self.copy().T)
        return StoredSource(self._store.transposed())

    def read(self, out: Array, shift: Array | None = None) -> None:
        for part in _cut(self._span, self._slab_rows):
            at = part.start - self._span.start
            self._loaded(part).read(out[at : at + len(part)], rows_of(shift, at, at + len(part)))

    def slabs(self) -> Iterator[LocalSource]:
        """The rows in consecutive parts, each in memory as the store gives it."""
        return map(self._loaded, _cut(self._span, self._slab_rows))

    def _run(self, work: Summariser[Summary], start: int) -> Generator[Summary, None, None]:
        span = self._span[start:]
        is_long = min(len(span), self._slab_rows) >= self._piece_rows()
        if 2 * self._slab_bytes() <= WORKER_BYTES or not is_long:
            yield from super()._run(work, start)
            return
        # There is no room for a slab to each thread, so they work on one slab together.
        with progress(len(span), " rows") as advance:
            for part in _cut(span, self._slab_rows):
                moved = partial(_from_row, part.start - self._span.start, work)
                yield from self._loaded(part)._run(moved, 0)
                advance(len(part))

    def _loaded(self, part: range) -> LocalSource:
        """Rows of the store that lie within one slab."""
        offset = part.start % self._slab_rows
        return self._slab(part.start - offset).rows(offset, offset + len(part))

    def _slab(self, first: int) -> LocalSource:
        slabs = {} if self._slabs is None else self._slabs
        if (slab := slabs.get(first)) is None:
            slabs.clear()
            count, width = self._store.shape
            stop = min(first + self._slab_rows, count)
            values = self._store.read(slice(first, stop), slice(0, width))
            values = values if self._columns is None else values[:, self._columns]
            slab = ArraySource(values) if isinstance(values, np.ndarray) else SparseSource(values)
            slabs[first] = slab
        return slab

    def _slab_bytes(self) -> int:
        return int(self._slab_rows * self._store.shape[1] * self._store.cell_bytes)

    def _bytes_per_worker(self) -> int:
        return super()._bytes_per_worker() + self._slab_bytes()


def _from_row(first: int, work: Summariser[Summary], piece: LocalSource, start: int) -> Summary:
    return work(piece, first + start)


def _cut(span: range, step: int) -> Iterator[range]:
    """`span` in parts that end at multiples of `step`."""
    if span:
        for first in range(span.start - span.start % step, span.stop, step):
            yield range(max(first, span.start), min(first + step, span.stop))


def _read_transposed(read: Callable[[slice, slice], Any], rows: slice, columns: slice) -> Any:
    return read(columns, rows).T
