"""Dask collections as sources. Each chunk of rows is a local source to the task that holds it."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any, Generic

import dask
import dask.array
import numpy as np
from dask.callbacks import Callback

from ..arrays import Array, working_dtype
from .base import ArraySource, LocalSource, Merge, Output, Source, Summariser, Summary, Writer
from .memory import GATHER_LIMIT, TooLargeError
from .progress import progress
from .threads import single_threaded_blas

UNKNOWN = sys.maxsize
"""The number of rows until a pass has counted them: as tall as can be."""

_FAN_IN = 8
_dask: Any = dask  # Its annotations are incomplete.

Reader = Callable[[Any], LocalSource]


class LazySource(Output):
    """Delayed chunks of whole rows, and how to read one."""

    is_lazy = True

    def __init__(
        self,
        chunks: list[Any],
        lengths: list[int] | None,
        width: int,
        dtype: np.dtype[Any],
        read: Reader,
    ) -> None:
        self._chunks, self._lengths, self._read = chunks, lengths, read
        self.shape = (UNKNOWN if lengths is None else sum(lengths), width)
        self.dtype = dtype

    def count_rows(self) -> None:
        if self._lengths is None:
            self.fold(lambda piece, start: 0, max)

    def gathered(self) -> LocalSource:
        self.count_rows()
        size = self.size * self.dtype.itemsize
        if size > GATHER_LIMIT:
            raise TooLargeError(
                size,
                f"this {self.shape[0]:,} x {self.shape[1]:,} Dask collection would be needed "
                "whole; if it fits in memory, call .compute() first. Block by block, a "
                "decomposition needs one side (in a frame, the rows) twice the other and no more "
                "vectors than the shorter, and cov and cor need their default arguments",
            )
        return ArraySource(self.fold_after(self.shape[0], lambda piece, start: 0, max)[0])

    def transposed(self) -> Source:
        return self.gathered().transposed()

    def like_outputs(self, array: Any) -> Any:
        if _dask.is_dask_collection(array):
            return array
        return _dask.array.from_array(array, (tuple(self._lengths or [len(array)]), -1))

    def fold_after(
        self, head: int, summarise: Summariser[Summary], merge: Merge[Summary]
    ) -> tuple[Array, Summary]:
        fold = _Fold(head, summarise, merge)
        level = leaves = self._map(fold.of_chunk, "summarise")
        join = _dask.delayed(fold.join, name="merge")
        while len(level) > 1:
            level = [join(*level[i : i + _FAN_IN]) for i in range(0, len(level), _FAN_IN)]
        whole: _Part[Summary] = _compute(level[0], leaves)
        self._lengths, self.shape = whole.lengths, (sum(whole.lengths), self.shape[1])
        if not whole.rest:
            return whole.head, summarise(ArraySource(whole.head[:0]), 0)
        return whole.head, whole.rest[0]

    def fill(self, write: Writer, width: int, dtype: np.dtype[Any], reuse: bool = False) -> Output:
        chunks = self._map(partial(_filled, write, width, dtype), "multiply")
        return LazySource(chunks, self._lengths, width, dtype, ArraySource)

    @cached_property
    def array(self) -> Any:
        lengths = [np.nan] * len(self._chunks) if self._lengths is None else self._lengths
        return _dask.array.concatenate(
            [
                _dask.array.from_delayed(chunk, (length, self.shape[1]), self.dtype)
                for chunk, length in zip(self._chunks, lengths, strict=True)
            ]
        )

    def _map(self, work: Callable[[LocalSource, int], Any], name: str) -> list[Any]:
        # Work that needs positions comes only after a pass has counted the rows.
        starts = np.cumsum([0, *(self._lengths or [0] * len(self._chunks))]).tolist()
        task = _dask.delayed(partial(_on_chunk, work, self._read))
        prefix = f"{name}-{task.key.rpartition('-')[2]}"
        return [
            task(chunk, starts[i], dask_key_name=(prefix, i))
            for i, chunk in enumerate(self._chunks)
        ]


class LazyArraySource(LazySource):
    """A Dask matrix with any chunks."""

    def __init__(self, matrix: Any, read: Reader) -> None:
        if np.isnan(matrix.shape[1]):
            matrix = matrix.copy().compute_chunk_sizes()
        self._matrix = matrix
        known = not np.isnan(matrix.shape[0])
        if matrix.numblocks[1] > 1:
            # Joining chunks side by side may make them huge, so then Dask cuts the rows anew.
            huge = (
                known and max(matrix.chunks[0]) * matrix.shape[1] * matrix.itemsize > GATHER_LIMIT
            )
            matrix = matrix.rechunk({0: "auto", 1: -1} if huge else {1: -1})
        chunks = list(matrix.to_delayed().ravel())
        lengths = list(matrix.chunks[0]) if known else None
        super().__init__(chunks, lengths, matrix.shape[1], working_dtype(matrix.dtype), read)

    def transposed(self) -> Source:
        return LazyArraySource(self._matrix.T, self._read)


@dataclass
class _Part(Generic[Summary]):
    """Consecutive chunks: their first rows as they are, and a summary of any others."""

    start: int
    lengths: list[int]
    head: Array
    rest: list[Summary]


@dataclass
class _Fold(Generic[Summary]):
    """Any chunk may prove to hold the matrix's first rows, so each keeps its own until merged."""

    head: int
    summarise: Summariser[Summary]
    merge: Merge[Summary]

    def of_chunk(self, chunk: LocalSource, start: int) -> _Part[Summary]:
        count = chunk.shape[0]
        rest: list[Summary] = []
        for at, piece in chunk.pieces(self.head):
            rest = self._merged(*rest, self.summarise(piece, start + at))
        return _Part(start, [count], chunk.rows(0, min(self.head, count)).copy(), rest)

    def join(self, *parts: _Part[Summary]) -> _Part[Summary]:
        with np.errstate(all="ignore"):
            return reduce(self._pair, parts)

    def _pair(self, a: _Part[Summary], b: _Part[Summary]) -> _Part[Summary]:
        room = self.head - len(a.head)
        between = []
        if len(b.head) > room:
            between.append(self.summarise(ArraySource(b.head[room:]), b.start + room))
        head = np.concatenate([a.head, b.head[:room]])
        return _Part(a.start, a.lengths + b.lengths, head, self._merged(*a.rest, *between, *b.rest))

    def _merged(self, *summaries: Summary) -> list[Summary]:
        return [reduce(self.merge, summaries)] if summaries else []


def _on_chunk(work: Callable[[LocalSource, int], Any], read: Reader, chunk: Any, start: int) -> Any:
    # On one thread a product rounds the same way each time, which orthonormal vectors rely on.
    with np.errstate(all="ignore"), single_threaded_blas():
        return work(read(chunk), start)


def _filled(
    write: Writer, width: int, dtype: np.dtype[Any], chunk: LocalSource, start: int
) -> Array:
    out = np.empty((chunk.shape[0], width), dtype, order="F" if chunk.by_column else "C")
    for at, piece in chunk.pieces(0):
        write(piece, start + at, out[at : at + piece.shape[0]])
    return out


def _compute(result: Any, steps: list[Any]) -> Any:
    """Compute `result` on whichever scheduler the user has set, counting `steps` as progress."""
    client = getattr(_dask.base.get_scheduler(collections=[result]), "__self__", None)
    with progress(len(steps), " chunks") as advance:
        if not hasattr(client, "cancel"):
            keys = {step.key for step in steps}
            counter = Callback(posttask=lambda key, *_: advance(key in keys))  # type: ignore[no-untyped-call]
            with counter:
                return result.compute()
        return _compute_on(client, result, steps, advance)


def _compute_on(client: Any, result: Any, steps: list[Any], advance: Callable[[int], None]) -> Any:
    from distributed import as_completed

    future, *waiting = client.compute([result, *steps])
    finished: Any = as_completed(waiting, loop=client.loop)  # type: ignore[no-untyped-call]
    del waiting  # A future that is held keeps its summary on a worker.
    try:
        for step in finished:
            if step.status == "error":
                step.result()
            advance(1)
        return future.result()
    finally:
        # Releasing stops the work too. `client.cancel` can take the user's other futures with it.
        for held in [future, *finished.futures]:
            held.release()
