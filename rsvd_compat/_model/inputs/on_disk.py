"""Arrays that stay in a file: h5py's and zarr's, and the sparse ones of a backed AnnData."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from ..._numerics.sources.base import ArraySource, LocalSource
from ..._numerics.sources.stored import SLAB_BYTES, Store, StoredSource
from ..cells import KIND_NAMES, NUMERIC_KINDS, NotNumericError
from ..errors import RError
from .base import Holder, Matrix, holder_of, holds

# By default h5py and zarr cut a tall matrix into chunks a column or two wide, and are slow to
# interleave those into rows. Reading one strip of chunks at a time was 7 times quicker in h5py and
# 2 times in zarr. It pays while a chunk's row is within a cache line and a call has enough to read.
_STRIP_WIDTH, _STRIP_HEIGHT = 8, 2048


@holds("zarr", "Array")
def _of_zarr(array: Any) -> Holder:
    return StoredArray(array, array.chunks) if array.ndim > 1 else holder_of(np.asarray(array))


@holds("h5py", "Dataset")
def _of_hdf5(array: Any) -> Holder:
    if not array.id.valid:
        raise RError("cannot read an HDF5 dataset whose file is closed: keep it open for the call")
    return Hdf5Array(array, array.chunks) if array.ndim > 1 else holder_of(np.asarray(array))


class StoredArray(Holder):
    """An array that reads the part that is sliced. `chunks` is None if it is stored row by row."""

    def __init__(self, data: Any, chunks: Any = None, columns: list[int] | None = None) -> None:
        self.data, self._chunks, self._columns = data, chunks, columns

    def matrix(self) -> Matrix:
        kind, dimensions = self.data.dtype.kind, len(self.data.shape)
        if dimensions != 2:
            cause = f"an array of {dimensions} dimensions; pass a matrix"
            raise NotNumericError(cause, column=None)
        if kind not in NUMERIC_KINDS:
            raise NotNumericError(f"an array of {KIND_NAMES.get(kind, 'text')}", column=None)
        return Matrix(self._source())

    def _source(self) -> LocalSource:
        return StoredSource(self._store(), self._columns)

    def _store(self) -> Store:
        x, chunks = self.data, self._chunks or (1, 1)
        by_strips = chunks[0] >= _STRIP_HEIGHT and chunks[1] <= min(_STRIP_WIDTH, x.shape[1] - 1)
        read = partial(_read_strips, x, chunks[1]) if by_strips else partial(_read, x)
        return Store(read, x.shape, x.dtype, chunks, x.dtype.itemsize, by_column=by_strips)

    def take_columns(self, positions: list[int]) -> Holder:
        return type(self)(self.data, self._chunks, positions)

    def in_memory(self) -> Any:
        return np.asarray(self.data)


class Hdf5Array(StoredArray):
    """Copying values out of the file takes as long as a fit, so a plain dataset is mapped."""

    def _source(self) -> LocalSource:
        x = self.data
        if self._columns is not None or not _is_mappable(x):
            return super()._source()
        mapped = np.memmap(x.file.filename, x.dtype, "r", x.id.get_offset(), x.shape)
        return ArraySource(np.asarray(mapped), in_memory=False)


@holds("anndata.abc", "CSRDataset", "CSCDataset")
class StoredSparse(StoredArray):
    """Compressed rows or columns. To give a range of the other axis, all must be searched."""

    def _store(self) -> Store:
        x = self.data
        by_column = x.format == "csc"
        lines, length = x.shape[::-1] if by_column else x.shape
        size = sum(x.group[part].nbytes for part in ("data", "indices"))
        step = max(SLAB_BYTES * lines // max(size, 1), 1)
        read = partial(_read_sparse, x, step)
        store = Store(read, (lines, length), x.dtype, (1, length), size / max(lines * length, 1))
        return store.transposed() if by_column else store

    def in_memory(self) -> Any:
        return self.data.to_memory().toarray()


def _is_mappable(dataset: Any) -> bool:
    """Whether the values lie in one run of an ordinary file, as NumPy would lay them out."""
    file = dataset.file
    return bool(
        (file.driver, file.mode) == ("sec2", "r")  # A writer may hold changes in its buffers.
        and dataset.id.get_offset() is not None
        and dataset.id.get_storage_size() == dataset.nbytes > 0
        and dataset.id.get_type() == sys.modules["h5py"].h5t.py_create(dataset.dtype)
        # Since it was opened, the file may have been replaced or the working directory changed.
        and Path(file.filename).exists()
        and os.path.samestat(Path(file.filename).stat(), os.fstat(file.id.get_vfd_handle()))
    )


def _read(array: Any, rows: slice, columns: slice) -> Any:
    return np.asarray(array[rows, columns])


def _read_strips(array: Any, width: int, rows: slice, columns: slice) -> Any:
    out = np.empty((rows.stop - rows.start, columns.stop - columns.start), array.dtype, order="F")
    for start in range(columns.start, columns.stop, width):
        stop = min(start + width, columns.stop)
        out[:, start - columns.start : stop - columns.start] = array[rows, start:stop]
    return out


def _read_sparse(dataset: Any, step: int, lines: slice, within: slice) -> Any:
    """Part of some compressed rows or columns, as rows, from reading `step` of them at a time."""
    parts = []
    for start in range(lines.start, max(lines.stop, lines.start + 1), step):
        some = slice(start, min(start + step, lines.stop))
        part = dataset[:, some].T if dataset.format == "csc" else dataset[some]
        parts.append(part if within == slice(0, part.shape[1]) else part[:, within])
    return parts[0] if len(parts) == 1 else scipy.sparse.vstack(parts, "csr")
