"""A matrix as tiles of whole rows, each small enough to be multiplied twice while in the cache."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ...arrays import REAL, Array
from ...sources.base import ArraySource, LocalSource, Merge, Source, Summary
from ...sources.local import SparseSource
from ...sources.standardizer import Standardizer
from ...sources.stored import StoredSource
from ...sources.threads import parallel_map, worker_count

# About 3 MB. A third of this is a fifth slower, as threads wait for the GIL between products.
_TILE_ENTRIES = 400_000
# Each tile adds a vector as long as a row to a sum, which must cost little beside the tile.
_MIN_ROWS = 8
# NumPy copies from a column-major array in runs of a tile's height, and short runs are slow.
_MIN_STRIDED_ROWS = 64
_MAX_PIECES = 16


class Tile(NamedTuple):
    """Some rows, as float64. The next tile may reuse their memory."""

    rows: slice
    values: Any
    transpose: Any


Work = Callable[[Iterable[Tile]], Summary]


class Tiles(ABC):
    """A matrix that is read a tile at a time."""

    are_transposed = False
    """Whether the tiles are those of the transpose, since the matrix is stored by columns."""

    @abstractmethod
    def fold(self, work: Work[Summary], merge: Merge[Summary]) -> Summary:
        """Run `work` on consecutive pieces, each a series of tiles, and merge them in order."""


class _InMemory(Tiles):
    def __init__(self, edges: list[int]) -> None:
        # The cut depends on the matrix alone, so the sums do not depend on the number of threads.
        self._rows = [slice(*pair) for pair in pairwise(edges)]
        pieces = np.array_split(np.arange(len(self._rows)), min(len(self._rows), _MAX_PIECES))
        self._pieces = [(i, numbers.tolist()) for i, numbers in enumerate(pieces)]

    @abstractmethod
    def _tiles(self, numbers: list[int]) -> Iterator[Tile]: ...

    def fold(self, work: Work[Summary], merge: Merge[Summary]) -> Summary:
        self._pieces.reverse()  # What the last pass read last is still in the cache.
        waiting, summaries = iter(self._pieces), {}

        def take_pieces(_: object = None) -> None:
            for place, numbers in waiting:
                summaries[place] = work(self._tiles(numbers))

        def helpers() -> Iterator[int]:
            # Waking a thread for each piece would add a fifth to a pass, so each is woken once.
            yield from range(min(worker_count(), len(self._pieces)) - 1)
            take_pieces()

        list(parallel_map(take_pieces, helpers()))
        return reduce(merge, (summaries[place] for place in sorted(summaries)))


class ArrayTiles(_InMemory):
    """An array. Tiles are views where BLAS can read them, and otherwise copies."""

    def __init__(self, source: ArraySource) -> None:
        self._source = source
        count, width = source.shape
        least = _MIN_STRIDED_ROWS if source.by_column else _MIN_ROWS
        self._height = max(_TILE_ENTRIES // width // _MIN_ROWS * _MIN_ROWS, least)
        super().__init__([*range(0, count, self._height), count])

    def _tiles(self, numbers: list[int]) -> Iterator[Tile]:
        source, width = self._source, self._source.shape[1]
        as_stored = _is_row_major(source.array)
        buffer = np.empty(0 if as_stored else self._height * width)
        for rows in map(self._rows.__getitem__, numbers):
            values = stored = source.array[rows]
            if not as_stored:
                order: Any = "F" if source.by_column else "C"
                values = buffer[: values.size].reshape(values.shape, order=order)
                # Short runs of bytes convert twice as fast once they are side by side.
                is_scattered = source.by_column and stored.itemsize == 1
                np.copyto(values, stored.copy("F") if is_scattered else stored, "unsafe")
            yield Tile(rows, values, values.T)


class SparseTiles(_InMemory):
    """A CSR matrix. Tiles share its memory, and other types than float64 are converted by tile."""

    def __init__(self, matrix: Any) -> None:
        count, width = matrix.shape
        # A power of two, so that the threads get equal shares.
        parts = 1 << (matrix.nnz // max(_TILE_ENTRIES, 3 * _MIN_ROWS * width)).bit_length()
        cuts = np.searchsorted(matrix.indptr, np.arange(1, parts) * (matrix.nnz / parts))
        super().__init__(sorted({0, *cuts.tolist(), count}))
        self._views = [_view_of_rows(matrix, rows) for rows in self._rows]

    def _tiles(self, numbers: list[int]) -> Iterator[Tile]:
        for number in numbers:
            rows, values, transpose = self._views[number]
            if values.dtype != REAL:
                values, transpose = copy(values), copy(transpose)
                values.data = transpose.data = values.data.astype(REAL)
            yield Tile(rows, values, transpose)


class StandardisedTiles(Tiles):
    """Any source, standardised and divided by `unit` in dense blocks. Slow, and always safe."""

    def __init__(self, source: Source, standardizer: Standardizer, unit: float = 1.0) -> None:
        self._source, self._standardizer, self._unit = source, standardizer, unit

    def fold(self, work: Work[Summary], merge: Merge[Summary]) -> Summary:
        standardizer, unit = self._standardizer, self._unit

        def tiles(piece: LocalSource, start: int) -> Iterator[Tile]:
            for rows, block in standardizer.blocks(piece, start):
                if unit != 1:
                    block /= unit
                yield Tile(slice(start + rows.start, start + rows.stop), block, block.T)

        return self._source.fold(lambda piece, start: work(tiles(piece, start)), merge)


class StreamedTiles(Tiles):
    """A frame, a file or a Dask array, whose sparse parts are left sparse."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def fold(self, work: Work[Summary], merge: Merge[Summary]) -> Summary:
        return self._source.fold(lambda piece, start: work(_streamed(piece, start)), merge)


def _streamed(piece: LocalSource, start: int) -> Iterator[Tile]:
    for part in piece.slabs() if isinstance(piece, StoredSource) else [piece]:
        if isinstance(part, SparseSource):
            matrix = part.matrix.tocsr().astype(REAL, copy=False)
            yield Tile(slice(start, start + part.shape[0]), matrix, matrix.T)
        else:
            for rows, block in part.blocks():
                yield Tile(slice(start + rows.start, start + rows.stop), block, block.T)
        start += part.shape[0]


def tiles_of(source: Source) -> Tiles:
    """The values as they are stored. A sparse matrix must be CSR or CSC."""
    tiles: Tiles
    if isinstance(source, SparseSource):
        by_column = source.matrix.format == "csc"
        tiles = SparseTiles(source.matrix.T if by_column else source.matrix)
    elif isinstance(source, ArraySource):
        by_column = _is_row_major(source.array.T)
        tiles = ArrayTiles(source.transposed() if by_column else source)
    else:
        return StreamedTiles(source)
    tiles.are_transposed = by_column
    return tiles


def _is_row_major(array: Array) -> bool:
    return array.dtype == REAL and array.flags.c_contiguous and array.flags.aligned


def _view_of_rows(matrix: Any, rows: slice) -> Tile:
    """SciPy's slices and constructors would copy the entries, so they are put in afterwards."""
    from scipy.sparse import csc_array, csr_array

    shape = (rows.stop - rows.start, matrix.shape[1])
    starts = matrix.indptr[rows.start : rows.stop + 1]
    entries = slice(starts[0], starts[-1])
    views: tuple[Any, Any] = csr_array(shape), csc_array(shape[::-1])
    parts = matrix.data[entries], matrix.indices[entries], starts - starts[0]
    for view in views:
        view.data, view.indices, view.indptr = parts
    return Tile(rows, *views)
