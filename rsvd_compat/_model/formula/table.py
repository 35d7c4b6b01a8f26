"""The `data` of a formula: a pandas or polars frame, or a mapping of columns, read alike."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._numerics.arrays import Array
from ..._numerics.sources.base import ArraySource
from ..arguments import describe
from ..cells import NotNumericError, array_numbers, pandas_numbers, polars_numbers
from ..coerce import as_matrix, column_names, row_names
from ..errors import RError
from ..holders import familiar, is_a
from ..labels import Labels
from ..named import NamedArray
from .elementwise import Value
from .tree import Place

NOT_NUMERIC = "PCA applies only to numerical variables"


class Table:
    """Columns by position. What it returns may be the caller's memory: never write to it."""

    def __init__(self, data: Any, is_new: bool = False) -> None:
        """`is_new` is for the data of `predict`, which may also be a matrix with column names."""
        data = familiar(data)
        self.is_pandas = is_a(data, "pandas", "DataFrame")
        self._is_frame = self.is_pandas or is_a(data, "polars", "DataFrame")
        self._data, self._is_new = data, is_new
        if self._is_frame:
            self.names, self.count = list(column_names(data) or ()), len(data)
        elif is_new and isinstance(data, NamedArray) and data.colnames:
            self.names, self.count, self._data = list(data.colnames), len(data), np.asarray(data).T
        elif data is None or isinstance(data, Mapping):
            self.names = list(Labels(data or ()))
            self._data = [_as_array(*each) for each in (data or {}).items()]
            self.count = _common_length(self._data)
        elif isinstance(data, np.ndarray):
            raise RError(
                "'data' must be a data.frame, not a matrix or an array: "
                "wrap it in pandas.DataFrame, or call this without a formula"
            )
        else:
            raise RError(
                "'data' must be a data.frame: a pandas or polars DataFrame (compute a Dask one), "
                f"or a dict of columns, not {describe(data)}"
            )

    @cached_property
    def positions(self) -> dict[str, int]:
        """Of duplicate names, a fit takes the first as in R. In new data they match nothing."""
        positions = dict(zip(reversed(self.names), reversed(range(len(self.names))), strict=True))
        if self._is_new and len(positions) < len(self.names):
            return {name: positions[name] for name, n in Counter(self.names).items() if n == 1}
        return positions

    @cached_property
    def index(self) -> Any:
        """A model frame always has row names: automatic ones are 1 to n."""
        if self.is_pandas and row_names(self._data.index) is not None:
            return self._data.index
        return range(1, self.count + 1)

    def dot(self, place: Place) -> list[str]:
        """The names that '.' stands for."""
        if not self.names:
            raise place.error("'.' in formula and no 'data' argument, or one with no columns")
        if len(self.positions) < len(self.names):
            name = Counter(self.names).most_common(1)[0][0]
            raise place.error(f"duplicated name '{name}' in data frame using '.'")
        if "" in self.positions:
            raise place.error(
                f"attempt to use zero-length variable name: column {self.positions['']} has none"
            )
        return self.names

    def value(self, position: int) -> Value:
        """A column as doubles. Raises NotNumericError."""
        column = self._column(position)
        numbers = _numbers(column)
        if numbers.dtype.kind == "c":
            raise NotNumericError("complex numbers")
        colnames = column_names(column) if numbers.ndim == 2 else None
        doubles = numbers.astype(np.float64, copy=False)
        return Value(doubles, _is_logical(column, doubles), tuple(colnames) if colnames else None)

    def block(self, start: int, stop: int) -> Array | None:
        """Neighbouring numeric columns as one array, if the frame can give them so."""
        if stop - start < 2:
            return None
        if not self._is_frame:
            is_matrix = isinstance(self._data, np.ndarray) and self._data.dtype.kind in "iuf"
            return self._data[start:stop].T if is_matrix else None
        frame = self._data
        if stop - start < len(self.names):
            frame = (frame.iloc if self.is_pandas else frame)[:, start:stop]
        if self.is_pandas:
            dtypes = set(frame.dtypes.to_numpy().tolist())
            plain = all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes)
        else:
            plain = all(dtype.is_numeric() for dtype in set(frame.dtypes))
        source = as_matrix(frame).source if plain else None
        return source.array if isinstance(source, ArraySource) else None

    def missing(self, position: int) -> NDArray[np.bool_]:
        """The rows where a column of any type is missing."""
        column = self._column(position)
        if is_a(column, "polars", "Series"):
            cells = (column.fill_nan(None) if column.dtype.is_float() else column).is_null()
        else:
            import pandas as pd

            cells = pd.isna(column) | np.ma.getmask(column)
        missing = np.asarray(cells)
        return np.asarray(missing.any(axis=1)) if missing.ndim == 2 else missing

    def _column(self, position: int) -> Any:
        if self.is_pandas:
            return self._data.iloc[:, position]
        return self._data.to_series(position) if self._is_frame else self._data[position]


def _as_array(name: object, column: Any) -> Any:
    if is_a(column, "pandas", "Series") or is_a(column, "polars", "Series"):
        return column
    if is_a(column, "pandas.api.extensions", "ExtensionArray") or is_a(column, "pandas", "Index"):
        return sys.modules["pandas"].Series(column)
    try:
        array = np.asanyarray(column)
    except ValueError:
        array = np.empty(())
    if array.ndim not in (1, 2):
        raise RError(f"invalid type for variable '{name}': it must be a vector or a matrix")
    # NumPy turns the numbers in a list into text if there is text beside them.
    return np.asanyarray(column, dtype=object) if array.dtype.kind in "US" else array


def _common_length(columns: Sequence[Any]) -> int:
    lengths = list(dict.fromkeys(map(len, columns)))
    if len(lengths) > 1:
        raise RError(f"arguments imply differing number of rows: {', '.join(map(str, lengths))}")
    return lengths[0] if lengths else 0


def _numbers(column: Any) -> Array:
    if isinstance(column, np.ndarray):
        return array_numbers(column)
    return (pandas_numbers if is_a(column, "pandas", "Series") else polars_numbers)(column)


def _is_logical(column: Any, numbers: Array) -> bool:
    kind = getattr(column.dtype, "kind", None)
    if kind != "O":
        return kind == "b" or str(column.dtype) == "Boolean"
    # pandas holds True and False as objects once one is missing.
    present = np.ravel(column)[~np.isnan(numbers.ravel())].tolist()
    return bool(present) and all(isinstance(cell, bool | np.bool_) for cell in present)
