"""xarray's arrays and AnnData: names around an array that is itself of any kind."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..cells import NotNumericError
from ..labels import Labels
from ..named import named
from .base import Holder, Matrix, holder_of, holds
from .on_disk import StoredArray
from .pandas import row_names


class Labelled(Holder):
    """`inner` holds the numbers, and `dimnames` has the names along each axis."""

    def __init__(self, data: Any, inner: Holder, dimnames: list[Labels | None]) -> None:
        self.data, self._inner, self._dimnames = data, inner, dimnames

    def matrix(self) -> Matrix:
        if len(self._dimnames) > 2:
            cause = f"an array of {len(self._dimnames)} dimensions; use .stack() to make a matrix"
            raise NotNumericError(cause, column=None)
        rownames = self._dimnames[0] if self._dimnames else None
        return replace(self._inner.matrix(), rownames=rownames, colnames=self.colnames())

    def colnames(self) -> Labels | None:
        return self._dimnames[1] if len(self._dimnames) == 2 else None

    def take_columns(self, positions: list[int]) -> Holder:
        rownames, colnames = self._dimnames
        dimnames = [rownames, colnames and colnames.take(positions)]
        return type(self)(self.data, self._inner.take_columns(positions), dimnames)

    def record(self) -> tuple[Mapping[Any, Any], object] | None:
        return holder_of(self.in_memory()).record() if len(self._dimnames) == 1 else None

    def in_memory(self) -> Any:
        values = self._inner.in_memory()
        return named(values, *self._dimnames) if any(self._dimnames) else values

    def wrap(self, values: Any, rownames: Labels | None, colnames: Labels | None) -> Any:
        return self._inner.wrap(values, rownames, colnames)


class ChunkedDataArray(Labelled):
    """A DataArray of Dask chunks. Its lazy results are DataArrays too, so they keep their names."""

    def wrap(self, values: Any, rownames: Labels | None, colnames: Labels | None) -> Any:
        rows = self.data.dims[0]
        columns = "column" if rows != "column" else "column_"
        result = sys.modules["xarray"].DataArray(values, dims=(rows, columns))
        result.name = None  # Or it would be the key of a task.
        result = result.assign_coords(self.data[rows].coords)
        return result if colnames is None else result.assign_coords({columns: list(colnames)})


@holds("xarray", "DataArray")
def _of_data_array(x: Any) -> Holder:
    dimnames = [Labels(x.indexes[dim]) if dim in x.indexes else None for dim in x.dims]
    if dimnames and dimnames[0] is not None:
        dimnames[0] = row_names(x.indexes[x.dims[0]])
    if x.chunks:
        return ChunkedDataArray(x, holder_of(x.data), dimnames)
    # `.data` would load an array that is still in its file, and nothing public says whether it is.
    if x.ndim == 2 and not getattr(x, "_in_memory", True):
        chunks = [x.encoding.get("preferred_chunks", {}).get(dim, 1) for dim in x.dims]
        return Labelled(x, StoredArray(x.variable, tuple(chunks)), dimnames)
    return Labelled(x, holder_of(x.data), dimnames)


@holds("anndata", "AnnData", "Raw")
def _of_anndata(x: Any) -> Holder:
    values = x.X
    inner = _NoMatrix(x) if values is None else holder_of(values)
    return Labelled(x, inner, [Labels(x.obs_names), Labels(x.var_names)])


class _NoMatrix(Holder):
    def matrix(self) -> Matrix:
        raise NotNumericError("an AnnData with no X; pass one of its layers", column=None)

    def take_columns(self, positions: list[int]) -> Holder:
        return self
