"""R's `as.matrix`: any holder of numbers, as a source of blocks with row and column names."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._numerics.arrays import Array
from .._numerics.blocks import BLOCK_ELEMENTS, ArraySource, LocalSource, Source
from .._numerics.sources import ColumnsSource, SparseSource
from .cells import NUMERIC_KINDS, NotNumericError, array_numbers, pandas_numbers, polars_numbers
from .errors import RError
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
    is_frame: bool = False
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
        return _labels(x.colnames) if x.ndim == 2 else None
    return _labels(getattr(x, "columns", None))


def name_column(names: Labels | None, position: int) -> str:
    """A column as an error message refers to it."""
    return f"column {position}" if names is None else f"column {names[position]!r}"


def name_columns(names: Labels | None, positions: list[int]) -> str:
    """Several columns, or the first few of many."""
    listed = [name_column(names, position) for position in positions[:5]]
    others = len(positions) - len(listed)
    return ", ".join(listed) + (f" and {others:,} more" if others else "")


def _labels(names: Any) -> Labels | None:
    return names if names is None or isinstance(names, Labels) else Labels(names)


def _explain(error: NotNumericError, x: object, argument: str) -> str:
    if error.column < 0:
        return f"'{argument}' is {error.found}"
    names = column_names(x)
    place = name_column(names, error.column)
    others = (
        f", and so with {name_columns(names, error.other_columns)}" if error.other_columns else ""
    )
    row = "" if error.row is None else f" at row {error.row}"
    return (
        f"{place} of '{argument}' has {error.found}{row}; drop it or convert it to numbers{others}"
    )


def _convert(x: Any) -> Matrix:
    if isinstance(x, np.ndarray):
        return _from_array(x)
    if is_a(x, "pandas", "DataFrame"):
        return Matrix(_pandas_source(x), row_names(x.index), Labels(x.columns), False, True, x)
    if is_a(x, "pandas", "Series"):
        return Matrix(_one_column(pandas_numbers(x)), row_names(x.index), None, True, False, x)
    if is_a(x, "polars", "DataFrame"):
        return Matrix(_polars_source(x), None, Labels(x.columns), is_frame=True)
    if is_a(x, "polars", "Series"):
        return Matrix(_one_column(polars_numbers(x)), is_vector=True)
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(x):
        return Matrix(SparseSource(x if x.ndim == 2 else x.reshape((-1, 1))), is_vector=x.ndim != 2)
    if is_a(x, "dask.array", "Array") or is_a(x, "dask.dataframe", "Series") or is_frame(x):
        return _from_dask(x)
    return _from_array(_nested(x))


def _from_dask(x: Any) -> Matrix:
    from .._numerics.lazy import LazyArraySource, LazyFrameSource

    if is_a(x, "dask.array", "Array"):
        array_numbers(np.empty(0, x.dtype))
        matrix = x if x.ndim == 2 else x.T.reshape(-1)[:, None]
        return Matrix(LazyArraySource(matrix, _read_chunk), is_vector=x.ndim != 2)
    frame = x if is_frame(x) else x.to_frame()
    empty = _convert(frame._meta)
    source = LazyFrameSource(frame, empty.source.dtype, _read_chunk)
    return Matrix(
        source, None, empty.colnames if frame is x else None, frame is not x, frame is x, frame
    )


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
    has_names = isinstance(x, NamedArray)
    in_memory = not isinstance(x, np.memmap)
    if x.ndim == 2:
        rownames, colnames = (x.rownames, x.colnames) if has_names else (None, None)  # type: ignore[attr-defined]
        return Matrix(
            ArraySource(array_numbers(x), in_memory), _labels(rownames), _labels(colnames)
        )
    names = x.names if has_names and x.ndim == 1 else None  # type: ignore[attr-defined]
    column = array_numbers(x.reshape(-1, order="F"))[:, None]
    return Matrix(ArraySource(column, in_memory), _labels(names), is_vector=True)


def _one_column(values: Array) -> ArraySource:
    return ArraySource(values[:, None])


def _columns(to_numbers: Callable[[Any], Array], columns: Iterable[Any]) -> list[Array]:
    converted: list[Array] = []
    faults: list[NotNumericError] = []
    for position, column in enumerate(columns):
        try:
            converted.append(to_numbers(column))
        except NotNumericError as error:
            faults.append(NotNumericError(error.found, error.row, position))
    if faults:
        faults[0].other_columns = [fault.column for fault in faults[1:]]
        raise faults[0]
    return converted


def row_names(index: Any) -> Labels | None:
    """A pandas index as row names. The default one is R's automatic row names, which are none."""
    automatic = is_a(index, "pandas", "RangeIndex") and index.start == 0 and index.step == 1
    return None if automatic or not len(index) else Labels(index)


def _is_long(shape: tuple[int, int]) -> bool:
    """Whether reading a frame column by column is better than copying it into one array."""
    return shape[0] * shape[1] > 4 * BLOCK_ELEMENTS and shape[0] > 4 * shape[1]


def _pandas_source(frame: Any) -> LocalSource:
    dtypes = set(frame.dtypes.to_numpy().tolist())
    is_plain = all(isinstance(dtype, np.dtype) and dtype.kind in NUMERIC_KINDS for dtype in dtypes)
    if is_plain and (not _is_long(frame.shape) or _is_one_array(frame)):
        mixed = np.result_type(np.float64, *dtypes) if len(dtypes) != 1 else None
        return ArraySource(frame.to_numpy(dtype=mixed))
    return ColumnsSource(_columns(pandas_numbers, (column for _, column in frame.items())))


def _is_one_array(frame: Any) -> bool:
    """Whether `frame.to_numpy()` is a view."""
    return np.may_share_memory(frame.iloc[:2].to_numpy(), frame.iloc[:2, 0].to_numpy())


def _polars_source(frame: Any) -> LocalSource:
    if not frame.width:
        return ArraySource(np.empty(frame.shape))
    # Below some dozens of columns, one call for each is quicker than one for all.
    is_broad = frame.width > 30 and not _is_long(frame.shape)
    if is_broad and set(frame.dtypes) == {sys.modules["polars"].Float64}:
        values = frame.to_numpy()
        if not np.isnan(values.sum()):  # Otherwise a null must be told from a NaN.
            return ArraySource(values)
    return ColumnsSource(_columns(polars_numbers, frame.iter_columns()))
