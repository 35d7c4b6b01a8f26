"""NumPy's arrays and memory maps, and whatever NumPy can read: lists, numbers, tensors."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._numerics.arrays import Array
from ..._numerics.sources.base import ArraySource
from ..cells import NotNumericError, array_numbers, has_only_logicals
from ..labels import Labels
from ..named import NamedArray
from .base import Column, Holder, Matrix, holder_of, holds


@holds("numpy", "ndarray")
def _of_array(array: Array) -> Holder:
    if array.dtype.names and array.ndim == 1:
        return holder_of(import_module("pandas").DataFrame(array))
    return NumpyArray(array)


class NumpyArray(Column):
    """As in R, an array that has not two dimensions is one column."""

    def matrix(self) -> Matrix:
        x = self.data
        in_memory = not isinstance(x, np.memmap)
        if x.ndim == 2:
            names = x._dimnames if isinstance(x, NamedArray) else (None, None)
            return Matrix(ArraySource(array_numbers(x), in_memory), names[0], names[1])
        column = array_numbers(x.reshape(-1, order="F"))[:, None]
        return Matrix(ArraySource(column, in_memory), self.rownames(), is_vector=True)

    def rownames(self) -> Labels | None:
        x = self.data
        return x._dimnames[0] if isinstance(x, NamedArray) and x.ndim in (1, 2) else None

    def colnames(self) -> Labels | None:
        return self.data.colnames if isinstance(self.data, NamedArray) else None

    def numbers(self) -> Array:
        return array_numbers(self.data)

    def missing(self) -> NDArray[Any]:
        return np.asarray(import_module("pandas").isna(self.data) | np.ma.getmask(self.data))

    def is_logical(self) -> bool:
        return has_only_logicals(self)

    def record(self) -> tuple[Mapping[Any, Any], object] | None:
        names = self.rownames() if self.data.ndim == 1 else None
        if names is None or names.has_duplicates:
            return None
        return dict(zip(names, self.data.tolist(), strict=True)), None

    def elements(self) -> Any:
        return self.data if self.data.ndim == 1 else self.data.ravel(order="F")


@holds("builtins", "object")
class AnyObject(Holder):
    """Nested lists, a scalar, or an object that can make itself an array. Others are refused."""

    def matrix(self) -> Matrix:
        array = self._array()
        try:
            return NumpyArray(array).matrix()
        except NotNumericError as error:
            if array.ndim:
                raise
            cause = f"{error.found}, not a matrix or data frame; pass {self._alternative()}"
            raise NotNumericError(cause, column=None) from None

    def record(self) -> tuple[Mapping[Any, Any], object] | None:
        x = self.data
        if type(x) is not dict and not isinstance(x, Mapping):
            return None
        is_columns = all(hasattr(v, "__len__") and not isinstance(v, str) for v in x.values())
        return None if is_columns else (x, None)

    def _array(self) -> Array:
        x = self.data
        is_array = hasattr(x, "__array__") or hasattr(x, "__array_interface__")
        # NumPy would drop a table's names, and would walk any container item by item.
        if hasattr(x, "columns") or hasattr(x, "keys") or not (is_array or isinstance(x, Sequence)):
            scalar = np.empty((), object)
            scalar[()] = x
            return scalar
        try:
            masked = isinstance(x, list | tuple) and any(map(np.ma.isMaskedArray, x))
            array = np.ma.array(x) if masked else np.asanyarray(x)
        except ValueError:
            raise NotNumericError("ragged: its rows differ in length", column=None) from None
        # NumPy turns the numbers beside text into text too.
        return np.array(x, dtype=object) if array.dtype.kind in "US" else array

    def _alternative(self) -> str:
        if hasattr(self.data, "columns"):
            return "it as a pandas or polars frame, or as an Arrow table"
        if hasattr(self.data, "keys"):
            return "one of the arrays in it, or a pandas frame of its columns"
        return "a NumPy array, a pandas or polars frame, or a sparse or Dask matrix"
