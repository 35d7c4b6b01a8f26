"""Dask arrays and frames as sources. A chunk of rows is a local source to the task that holds it.

Every pass computes the collection anew, and after a merge or any other shuffle a frame's rows then
come in another order. So a frame's outputs are made in the task that has the rows and their index.
"""

import sys
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import accumulate
from typing import Any, Generic
from uuid import uuid4

import dask
import dask.array
import numpy as np
from dask.callbacks import Callback

from ..arrays import Array
from .base import ArraySource, LocalSource, Merge, Output, Source, Summariser, Summary, Writer
from .memory import GATHER_LIMIT, TooLargeError
from .progress import progress
from .threads import single_threaded_blas

UNKNOWN = sys.maxsize
"""The number of rows until a pass has counted them: as tall as can be."""

# Summaries are merged in a tree, this many to a task. A task holds all its inputs at once, and
# eight makes the merging tasks a seventh as many as the chunks.
_FAN_IN = 8
_dask: Any = dask  # Its annotations are incomplete.

Reader = Callable[[Any], LocalSource]
"""Makes a source of one computed chunk."""


class DaskSource(Output):
    """A collection in chunks of whole rows. `lengths` are theirs, or None until counted."""

    is_lazy = True
    _local: ArraySource | None = None
    """The rows, once gathered. Later folds read them, so that they see the same order."""

    def __init__(
        self, collection: Any, dtype: np.dtype[Any], read: Reader, lengths: list[int] | None
    ) -> None:
        self.array, self.dtype, self._read, self._lengths = collection, dtype, read, lengths
        self.shape = (UNKNOWN if lengths is None else sum(lengths), self._width())

    @abstractmethod
    def _width(self) -> int: ...

    @abstractmethod
    def _chunks(self, optimize: bool = True) -> list[Any]:
        """The chunks as delayed objects."""

    def count_rows(self) -> None:
        if self._lengths is None:
            self.fold(lambda piece, start: 0, max)

    def gathered(self) -> LocalSource:
        if self._local is None:
            _gather([self])
        assert self._local is not None
        return self._local

    def pair_with(self, other: Source) -> None:
        if isinstance(other, DaskSource):
            _gather([self, other])

    def transposed(self) -> Source:
        return self.gathered().transposed()

    def like_outputs(self, array: Any) -> Any:
        if _dask.is_dask_collection(array):
            return array
        return _dask.array.from_array(array, (tuple(self._lengths or [len(array)]), -1))

    def with_first_rows(self, count: int, change: Callable[[Array], None]) -> Output:
        whole = self.like_outputs(self.array)
        first = whole[:count].rechunk(-1).map_blocks(partial(_changed, change), meta=whole._meta)
        joined = _dask.array.concatenate([first, whole[count:]]).rechunk(whole.chunks)
        return DaskArraySource(joined, self.dtype, ArraySource)

    def fold_after(
        self, head: int, summarise: Summariser[Summary], merge: Merge[Summary]
    ) -> tuple[Array, Summary]:
        if self._local is not None:
            return self._local.fold_after(head, summarise, merge)
        fold = _Fold(head, summarise, merge)
        level = leaves = self._map(fold.of_chunk, "summarise")
        join = _dask.delayed(fold.join, name="merge", pure=False)
        while len(level) > 1:
            level = [join(*level[i : i + _FAN_IN]) for i in range(0, len(level), _FAN_IN)]
        whole: _Part[Summary] = _compute(level[0], leaves)
        self._lengths, self.shape = whole.lengths, (sum(whole.lengths), self.shape[1])
        if not whole.rest:
            return whole.head, summarise(ArraySource(whole.head[:0]), 0)
        return whole.head, whole.rest[0]

    def _starts(self, count: int) -> list[int]:
        """Each chunk's first row. Work that needs them comes only after the rows are counted."""
        if self._lengths is None or len(self._lengths) != count:
            return [0] * count
        return [0, *accumulate(self._lengths)]

    def _map(
        self, work: Callable[[LocalSource, int], Any], name: str, optimize: bool = True
    ) -> list[Any]:
        chunks, prefix = self._chunks(optimize), f"{name}-{uuid4().hex}"
        starts = self._starts(len(chunks))
        task = _dask.delayed(partial(_on_chunk, work, self._read), name=prefix)
        return [task(chunk, starts[i], dask_key_name=(prefix, i)) for i, chunk in enumerate(chunks)]


class DaskArraySource(DaskSource):
    """A Dask matrix with any chunks."""

    def __init__(self, matrix: Any, dtype: np.dtype[Any], read: Reader) -> None:
        if np.isnan(matrix.shape[1]):
            matrix = matrix.copy().compute_chunk_sizes()
        self._as_given = matrix
        known = not np.isnan(matrix.shape[0])
        if matrix.numblocks[1] > 1:
            # Joining chunks side by side may make them huge, so then Dask cuts the rows anew.
            huge = (
                known and max(matrix.chunks[0]) * matrix.shape[1] * matrix.itemsize > GATHER_LIMIT
            )
            matrix = matrix.rechunk({0: "auto", 1: -1} if huge else {1: -1})
        super().__init__(matrix, dtype, read, list(matrix.chunks[0]) if known else None)

    def _width(self) -> int:
        return int(self.array.shape[1])

    def _chunks(self, optimize: bool = True) -> list[Any]:
        return list(self.array.to_delayed(optimize_graph=optimize).ravel())

    def transposed(self) -> Source:
        return DaskArraySource(self._as_given.T, self.dtype, self._read)

    def fill(self, write: Writer, width: int, dtype: np.dtype[Any], reuse: bool = False) -> Output:
        work = partial(_on_chunk, partial(_filled, write, width, dtype), self._read)
        out = self.array.map_blocks(
            _on_block,
            work=work,
            starts=np.array(self._starts(self.array.numblocks[0])),
            chunks=(tuple(self._lengths or self.array.chunks[0]), (width,)),
            meta=np.empty((0, 0), dtype),
        )
        return DaskArraySource(out, dtype, ArraySource)


class DaskFrameSource(DaskSource):
    """A Dask frame. Its outputs are frames with its index, partition for partition."""

    has_fixed_order = False

    def _width(self) -> int:
        return len(self.array.columns)

    def _chunks(self, optimize: bool = True) -> list[Any]:
        return _partitions(self.array, optimize)

    def like_outputs(self, array: Any) -> Any:
        if not hasattr(array, "map_partitions"):
            return super().like_outputs(array)
        parts, width, dtype = _partitions(array), len(array.columns), np.result_type(*array.dtypes)
        lengths: list[Any] = [np.nan] * len(parts) if self._lengths is None else self._lengths
        blocks = [
            _dask.array.from_delayed(part.to_numpy(pure=False), (length, width), dtype)
            for part, length in zip(parts, lengths, strict=True)
        ]
        return _dask.array.concatenate(blocks)

    def fill(self, write: Writer, width: int, dtype: np.dtype[Any], reuse: bool = False) -> Output:
        work = partial(_on_chunk, partial(_filled, write, width, dtype), self._read)
        empty = self.array._meta
        out = self.array.map_partitions(
            partial(_on_partition, work, list(empty.columns)),
            meta=type(empty)(np.empty((0, width), dtype), empty.index),
            enforce_metadata=False,
        )
        return DaskFrameSource(out, dtype, self._read, self._lengths)


def _gather(sources: Sequence[DaskSource]) -> None:
    """Bring these into memory in one computation, so that rows that they share stay paired."""
    for source in sources:
        source.count_rows()
        if (size := source.size * source.dtype.itemsize) > GATHER_LIMIT:
            raise TooLargeError(
                size,
                f"this {source.shape[0]:,} x {source.shape[1]:,} Dask collection would be needed "
                "whole; if it fits in memory, call .compute() first. Block by block, a "
                "decomposition needs one side (in a frame, the rows) twice the other and no more "
                "vectors than the shorter, and cov and cor need their default arguments",
            )
    # The optimizer would give each collection a shuffle of its own, with only its columns.
    optimize = len(sources) == 1
    tasks = [source._map(lambda chunk, _: chunk.dense(), "gather", optimize) for source in sources]
    for source, chunks in zip(sources, _dask.compute(*tasks), strict=True):
        source._local = ArraySource(np.concatenate(chunks))


@dataclass
class _Part(Generic[Summary]):
    """What a fold knows of some consecutive chunks."""

    start: int
    """The position of their first row."""
    lengths: list[int]
    head: Array
    """Their first rows, as they are."""
    rest: list[Summary]
    """The summary of their other rows; empty if there are none."""


@dataclass
class _Fold(Generic[Summary]):
    """The tasks of `fold_after`.

    A task cannot know that the chunks before its own are long enough to supply the matrix's first
    `head` rows. So every chunk keeps its own first rows, and merging summarises those not needed.
    """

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
        needed = self.head - len(a.head)
        surplus = []
        if len(b.head) > needed:
            surplus.append(self.summarise(ArraySource(b.head[needed:]), b.start + needed))
        head = np.concatenate([a.head, b.head[:needed]])
        return _Part(a.start, a.lengths + b.lengths, head, self._merged(*a.rest, *surplus, *b.rest))

    def _merged(self, *summaries: Summary) -> list[Summary]:
        return [reduce(self.merge, summaries)] if summaries else []


def _partitions(frame: Any, optimize: bool = True) -> list[Any]:
    # The optimizer joins small Parquet files only below another operation. With one here, a frame
    # is cut where its outputs are.
    aligned = frame.map_partitions(
        partial(_in_order, list(frame.columns)), meta=frame._meta, enforce_metadata=False
    )
    return aligned.to_delayed(optimize_graph=optimize)  # type: ignore[no-any-return]


def _in_order(columns: list[Any], partition: Any) -> Any:
    """Files may list the same columns in different orders, and `compute` matches them by name."""
    found = list(partition.columns)
    return partition[columns] if found != columns and set(found) >= set(columns) else partition


def _on_chunk(work: Callable[[LocalSource, int], Any], read: Reader, chunk: Any, start: int) -> Any:
    # Dask already runs a task on each core. Also, on one thread a product rounds the same way in
    # every pass, and the correction that makes left vectors orthonormal is only valid if it does.
    with np.errstate(all="ignore"), single_threaded_blas():
        return work(read(chunk), start)


def _on_block(block: Any, work: Callable[[Any, int], Array], starts: Array, block_id: Any) -> Array:
    return work(block, int(starts[block_id[0]]))


def _on_partition(work: Callable[[Any, int], Array], columns: list[Any], partition: Any) -> Any:
    return type(partition)(work(_in_order(columns, partition), 0), partition.index, copy=False)


def _filled(
    write: Writer, width: int, dtype: np.dtype[Any], chunk: LocalSource, start: int
) -> Array:
    out = np.empty((chunk.shape[0], width), dtype, order="F" if chunk.by_column else "C")
    for at, piece in chunk.pieces(0):
        write(piece, start + at, out[at : at + piece.shape[0]])
    return out


def _changed(change: Callable[[Array], None], rows: Array) -> Array:
    rows = rows.copy()  # Other tasks may read the chunk.
    change(rows)
    return rows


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
