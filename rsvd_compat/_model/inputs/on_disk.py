"""Arrays that stay in a file: h5py's and zarr's, and the sparse ones of a backed AnnData."""

from functools import partial
from typing import Any

import numpy as np
import scipy

from ..._numerics.sources.stored import SLAB_BYTES, Store, StoredSource
from ..cells import KIND_NAMES, NUMERIC_KINDS, NotNumericError
from .base import Holder, Matrix, holder_of, holds


@holds("h5py", "Dataset")
@holds("zarr", "Array")
def _of_array(array: Any) -> Holder:
    if array.ndim < 2:  # A vector, or a table of records.
        return holder_of(np.asarray(array))
    return StoredArray(array, array.chunks)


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
        return Matrix(StoredSource(self._store(), self._columns))

    def _store(self) -> Store:
        x = self.data
        return Store(partial(_read, x), x.shape, x.dtype, self._chunks or (1, 1), x.dtype.itemsize)

    def take_columns(self, positions: list[int]) -> Holder:
        return type(self)(self.data, self._chunks, positions)

    def in_memory(self) -> Any:
        return np.asarray(self.data)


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


def _read(array: Any, rows: slice, columns: slice) -> Any:
    return np.asarray(array[rows, columns])


def _read_sparse(dataset: Any, step: int, lines: slice, within: slice) -> Any:
    """Part of some compressed rows or columns, as rows, from reading `step` of them at a time."""
    parts = []
    for start in range(lines.start, max(lines.stop, lines.start + 1), step):
        some = slice(start, min(start + step, lines.stop))
        part = dataset[:, some].T if dataset.format == "csc" else dataset[some]
        parts.append(part if within == slice(0, part.shape[1]) else part[:, within])
    return parts[0] if len(parts) == 1 else scipy.sparse.vstack(parts, "csr")
