"""How a matrix is read.

A *pass* cuts the rows into *pieces*, which threads or Dask tasks work on side by side. A piece is
copied out one *block* at a time, into a buffer that stays in the cache.

The arithmetic elsewhere is written once, as what to do with a piece and how to merge two answers.
A `Source` decides only where pieces come from and who runs them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from ..arrays import Array, working_dtype
from ..elementwise import subtract
from .memory import allocate
from .progress import progress
from .threads import BLAS_WIDTH, parallel_map, worker_count

Summary = TypeVar("Summary")
Merge = Callable[[Summary, Summary], Summary]

Summariser = Callable[["LocalSource", int], Summary]
"""Takes a piece and the position of its first row."""

Writer = Callable[["LocalSource", int, Array], None]
"""Takes a piece, the position of its first row, and the rows of the output to fill."""

# The timings are of the cross-product of 524,288 x 32 numbers, on two cores.

BLOCK_ELEMENTS = 2**18
"""2 MB of doubles. A quarter of this, or four times as much, took 1.4 and 1.7 times as long."""

# 32 MB: however wide the rows, a block is not made taller for BLAS's sake beyond this.
_MAX_BLOCK_ELEMENTS = 2**22
# From 2**19 to 2**23 the time is level. At 2**17, handing out the pieces adds a third.
_PIECE_ELEMENTS = 2**21
# Threads break even at this size: they lose a quarter at half of it.
_THREADED_ELEMENTS = 2**19
# All threads' buffers together, which keeps a pass to tens of megabytes on any number of cores.
WORKER_BYTES = 40 * 2**20
_CACHE_LINE_DOUBLES = 8


class Source(ABC):
    """A matrix that the numerics read as float64 or complex128, and never write."""

    shape: tuple[int, int]
    dtype: np.dtype[Any]
    in_memory = False
    """Whether the whole matrix is known to fit, because it is there already."""
    by_column = True
    """The order in which a block is quickest to fill."""
    is_lazy = False
    """Whether outputs are left to be computed, and the number of rows may be unknown."""
    has_fixed_order = True
    """False if each pass may see the rows in another order, as after a shuffle in Dask. Nothing
    that has an entry for each row may then be carried from one pass to the next."""

    @abstractmethod
    def transposed(self) -> "Source": ...

    @abstractmethod
    def gathered(self) -> "LocalSource":
        """The same matrix where this process can read all of it."""

    @abstractmethod
    def fold_after(
        self, head: int, summarise: Summariser[Summary], merge: Merge[Summary]
    ) -> tuple[Array, Summary]:
        """In one pass: the first `head` rows as they are, and the merged summaries of the rest."""

    @abstractmethod
    def fill(
        self, write: Writer, width: int, dtype: np.dtype[Any], reuse: bool = False
    ) -> "Output":
        """A matrix of `width` columns with a row for each of these, written piece by piece.

        With `reuse`, this source must be an output of that width, and may be overwritten.
        """

    def fold(self, summarise: Summariser[Summary], merge: Merge[Summary]) -> Summary:
        """The summaries of all pieces, merged in order."""
        return self.fold_after(0, summarise, merge)[1]

    def fold_blocks(self, summarise: Callable[[Array], Summary], merge: Merge[Summary]) -> Summary:
        """The summaries of all blocks, merged in order. A block may be overwritten."""
        return self.fold(
            lambda piece, _: reduce(merge, (summarise(block) for _, block in piece.blocks())), merge
        )

    def count_rows(self) -> None:  # noqa: B027
        """Make `shape` exact, with a pass if need be."""

    def pair_with(self, other: "Source") -> None:  # noqa: B027
        """Keep these rows beside those of `other`, which may come out of the same shuffle."""

    def like_outputs(self, array: Any) -> Any:
        """A result with a row for each of these, as a Dask array if this source is lazy."""
        return array

    def dense(self) -> Array:
        """The whole matrix. It may be the caller's own memory."""
        return self.gathered().copy()

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]


class Output(Source):
    """A source that is one object: a NumPy array, or a Dask array or frame yet to be computed."""

    array: Any

    @abstractmethod
    def with_first_rows(self, count: int, change: Callable[[Array], None]) -> "Output":
        """This output after `change` has rewritten its first `count` rows in place."""


class LocalSource(Source):
    """A matrix that this process can read any rows of."""

    min_block_rows = 512
    """Each block updates a width-by-width sum. At width 2,000, 128 rows took 1.3 times as long."""

    @abstractmethod
    def rows(self, start: int, stop: int) -> "LocalSource": ...

    @abstractmethod
    def read(self, out: Array, shift: Array | None = None) -> None:
        """Write the values to `out`, less `shift`: one row or one column of numbers."""

    def gathered(self) -> "LocalSource":
        return self

    def copy(self, shift: Array | None = None, by_column: bool | None = None) -> Array:
        """The whole matrix less `shift`, in new memory."""
        order = self.by_column if by_column is None else by_column
        out = allocate(self.shape, self.dtype, "a dense copy of the data", order)
        self.read(out, shift)
        return out

    def blocks(
        self, shift: Array | None = None, dtype: np.dtype[Any] | None = None
    ) -> Iterator[tuple[slice, Array]]:
        """Each block's rows and its values less `shift`, in a buffer that the next one reuses."""
        count, width = self.shape
        step = even_step(count, self._block_rows())
        buffer = np.empty(step * width, self.dtype if dtype is None else dtype)
        for start in range(0, max(count, 1), step):
            stop = min(start + step, count)
            shape = (stop - start, width)
            block = buffer[: shape[0] * width].reshape(shape, order="F" if self.by_column else "C")
            self.rows(start, stop).read(block, rows_of(shift, start, stop))
            yield slice(start, stop), block

    def pieces(self, start: int, step: int | None = None) -> Iterator[tuple[int, "LocalSource"]]:
        """The rows from `start` on, at most `step` at a time, each piece with its position."""
        step = step or self._piece_rows()
        for first in range(start, self.shape[0], step):
            yield first, self.rows(first, min(first + step, self.shape[0]))

    def fold_after(
        self, head: int, summarise: Summariser[Summary], merge: Merge[Summary]
    ) -> tuple[Array, Summary]:
        with closing(self._run(summarise, head)) as summaries:
            return self.rows(0, head).copy(), reduce(merge, summaries)

    def fill(self, write: Writer, width: int, dtype: np.dtype[Any], reuse: bool = False) -> Output:
        shape = (self.shape[0], width)
        out = self.dense() if reuse else allocate(shape, dtype, "the result", self.by_column)
        for _ in self._run(lambda piece, at: write(piece, at, out[at : at + piece.shape[0]]), 0):
            pass
        return ArraySource(out)

    def _needs_columns(self) -> bool:
        """Whether blocks should be column-major even if the data is not.

        NumPy starts a loop for each row, which is slow if rows are short. And BLAS can take a
        row-major complex block's cross-product only after a conjugated copy.
        """
        return self.shape[1] <= _CACHE_LINE_DOUBLES or self.dtype.kind == "c"

    def _block_rows(self) -> int:
        width = max(self.shape[1], 1)
        enough_for_blas = min(self.min_block_rows, _MAX_BLOCK_ELEMENTS // width)
        return max(BLOCK_ELEMENTS // width, enough_for_blas, 1)

    def _piece_rows(self) -> int:
        """At least six times the width, so that a piece's square summary is small beside it."""
        width = max(self.shape[1], 1)
        return max(_PIECE_ELEMENTS // width, 6 * width)

    def _bytes_per_worker(self) -> int:
        """What a thread holds while it works on a piece: one block and one summary."""
        return (self._block_rows() + min(self.shape)) * self.shape[1] * self.dtype.itemsize

    def _run(self, work: Summariser[Summary], start: int) -> Generator[Summary, None, None]:
        """`work`'s answer for each piece from row `start` on, in order."""
        count, width = self.shape[0] - start, self.shape[1]
        if count * width < _THREADED_ELEMENTS:
            yield work(self.rows(start, self.shape[0]), start)
            return
        # The cut depends on the shape alone, so the sums do not depend on the number of threads.
        # The number of pieces is a multiple of four, so that two or four threads finish together.
        step = -(-even_step(count, 4 * self._piece_rows()) // 4)
        workers = min(worker_count(), WORKER_BYTES // self._bytes_per_worker())
        # On large products BLAS's own threads do better than too few of ours.
        leave_to_blas = workers < 2 or (width >= BLAS_WIDTH and workers < worker_count())
        run = map if leave_to_blas else partial(parallel_map, workers=workers)
        with progress(count, " rows") as advance:
            for rows, result in run(
                lambda item: (item[1].shape[0], work(item[1], item[0])), self.pieces(start, step)
            ):
                advance(rows)
                yield result


class ArraySource(LocalSource, Output):
    """An array or memory map of any numeric type, order and stride."""

    def __init__(self, array: Array, in_memory: bool = True) -> None:
        self.array, self.in_memory = array, in_memory
        self.shape = array.shape
        self.dtype = working_dtype(array.dtype)
        self.by_column = self._needs_columns() or abs(array.strides[0]) < abs(array.strides[1])

    def rows(self, start: int, stop: int) -> "ArraySource":
        return ArraySource(self.array[start:stop], self.in_memory)

    def transposed(self) -> "ArraySource":
        return ArraySource(self.array.T, self.in_memory)

    def read(self, out: Array, shift: Array | None = None) -> None:
        subtract(self.array, shift, out)

    def dense(self) -> Array:
        return self.array if self.array.dtype == self.dtype else self.copy()

    def with_first_rows(self, count: int, change: Callable[[Array], None]) -> "ArraySource":
        change(self.array[:count])
        return self


def even_step(count: int, longest: int) -> int:
    """The length of equal runs that cover `count` and are no longer than `longest`."""
    return max(-(-count // max(-(-count // longest), 1)), 1)


def rows_of(factor: Array | None, start: int, stop: int | None) -> Array | None:
    """The part of a row or column of numbers that applies to some of a matrix's rows."""
    return factor if factor is None or len(factor) == 1 else factor[start:stop]
