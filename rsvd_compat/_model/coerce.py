"""R's `as.matrix`: any holder of numbers, as a source of blocks with row and column names."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._numerics.arrays import Array
from .._numerics.sources.base import ArraySource, LocalSource, Source
from .._numerics.sources.local import SparseSource
from .cells import NotNumericError, array_numbers, pandas_numbers, polars_numbers
from .errors import RError
from .frames import pandas_source, polars_source
from .holders import familiar, is_a, is_frame
from .labels import Labels
from .named import NamedArray


@dataclass(slots=True)
class Matrix:
    """An argument as R would see it. The numbers may still be in the caller's memory."""

    source: Source
    rownames: Labels | None = None
    colnames: Labels | None = None
    is_vector: bool = False
    holder: Any = None
    """The pandas object or Dask frame that the numbers came from."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape

    @property
    def is_complex(self) -> bool:
        return self.source.dtype.kind == "c"

    def dense(self) -> Array:
        """All the numbers as float64 or complex128. Never write to them."""
        return self.source.dense()


def as_matrix(
    x: object, argument: str = "x", not_numeric: str = "'x' must be numeric or complex"
) -> Matrix:
    """`x` as a matrix. `not_numeric` is what R says in this place if it holds other things."""
    if x is None:
        raise RError(f"'data' must be of a vector type, was 'NULL': '{argument}' is None")
    x = familiar(x)
    try:
        return _convert(x)
    except NotNumericError as error:
        raise RError(f"{not_numeric}: {_explain(error, x, argument)}") from None


def as_real_matrix(x: object, argument: str, not_numeric: str) -> Matrix:
    """As `as_matrix`, for functions that take no complex numbers."""
    matrix = as_matrix(x, argument, not_numeric)
    if matrix.is_complex:
        raise RError(f"{not_numeric}: '{argument}' is complex")
    return matrix


def column_names(x: Any) -> Labels | None:
    """The column names that `as_matrix` would give, without looking at any value."""
    if isinstance(x, NamedArray):
        return x.colnames
    columns = getattr(x, "columns", None)
    return None if columns is None else Labels(columns)


def name_column(names: Labels | None, position: int) -> str:
    """A column as an error message refers to it."""
    return f"column {position}" if names is None else f"column {names[position]!r}"


def name_columns(names: Labels | None, positions: list[int]) -> str:
    """Several columns, or the first few of many."""
    listed = [name_column(names, position) for position in positions[:5]]
    others = len(positions) - len(listed)
    return ", ".join(listed) + (f" and {others:,} more" if others else "")


def _explain(error: NotNumericError, x: object, argument: str) -> str:
    if error.column < 0:
        return f"'{argument}' is {error.found}"
    names = column_names(x)
    row = "" if error.row is None else f" at row {error.row}"
    fault = f"{name_column(names, error.column)} of '{argument}' has {error.found}{row}"
    others = error.other_columns and f", and so with {name_columns(names, error.other_columns)}"
    return f"{fault}; drop it or convert it to numbers{others or ''}"


def _convert(x: Any) -> Matrix:
    if isinstance(x, np.ndarray):
        return _from_array(x)
    if is_a(x, "pandas", "DataFrame"):
        names = row_names(x.index), Labels(x.columns)
        return Matrix(pandas_source(x), *names, holder=x)
    if is_a(x, "pandas", "Series"):
        return Matrix(_one_column(pandas_numbers(x)), row_names(x.index), is_vector=True, holder=x)
    if is_a(x, "polars", "DataFrame"):
        return Matrix(polars_source(x), None, Labels(x.columns))
    if is_a(x, "polars", "Series"):
        return Matrix(_one_column(polars_numbers(x)), is_vector=True)
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(x):
        return Matrix(SparseSource(x if x.ndim == 2 else x.reshape((-1, 1))), is_vector=x.ndim != 2)
    if is_a(x, "dask.array", "Array") or is_a(x, "dask.dataframe", "Series") or is_frame(x):
        return _from_dask(x)
    return _from_array(_nested(x))


def _from_dask(x: Any) -> Matrix:
    from .._numerics.sources.dask import LazyArraySource, LazySource

    if is_a(x, "dask.array", "Array"):
        array_numbers(np.empty(0, x.dtype))
        matrix = x if x.ndim == 2 else x.T.reshape(-1)[:, None]
        return Matrix(LazyArraySource(matrix, _read_chunk), is_vector=x.ndim != 2)
    frame = x if is_frame(x) else x.to_frame()
    empty = _convert(frame._meta)
    source = LazySource(frame.to_delayed(), None, empty.shape[1], empty.source.dtype, _read_chunk)
    if frame is x:
        return Matrix(source, None, empty.colnames, holder=frame)
    return Matrix(source, is_vector=True, holder=frame)


def _read_chunk(chunk: Any) -> LocalSource:
    try:
        return _convert(chunk).source.gathered()
    except NotNumericError as error:  # Its row within the chunk would mislead.
        found = NotNumericError(error.found, None, error.column)
        raise RError(f"'x' must be numeric or complex: {_explain(found, chunk, 'x')}") from None


def _nested(x: Any) -> Array:
    """Nested lists, a scalar, or anything else that NumPy can read."""
    try:
        masked = isinstance(x, list | tuple) and any(map(np.ma.isMaskedArray, x))
        array = np.ma.array(x) if masked else np.asarray(x)
    except ValueError:
        raise NotNumericError("ragged: its rows differ in length", column=-1) from None
    if array.dtype.kind in "US":  # NumPy has turned the numbers beside the text into text too.
        array = np.array(x, dtype=object)
    if array.ndim == 0:
        try:
            return array_numbers(array.reshape(1))
        except NotNumericError as error:
            raise NotNumericError(f"{error.found}, not a matrix or data frame", column=-1) from None
    return array


def _from_array(x: Array) -> Matrix:
    in_memory = not isinstance(x, np.memmap)
    if x.ndim == 2:
        names = (x.rownames, x.colnames) if isinstance(x, NamedArray) else (None, None)
        return Matrix(ArraySource(array_numbers(x), in_memory), *names)
    column = array_numbers(x.reshape(-1, order="F"))[:, None]
    rownames = x.names if isinstance(x, NamedArray) else None
    return Matrix(ArraySource(column, in_memory), rownames, is_vector=True)


def _one_column(values: Array) -> ArraySource:
    return ArraySource(values[:, None])


def row_names(index: Any) -> Labels | None:
    """A pandas index as row names. The default one is R's automatic row names, which are none."""
    automatic = is_a(index, "pandas", "RangeIndex") and index.start == 0 and index.step == 1
    return None if automatic or not len(index) else Labels(index)
