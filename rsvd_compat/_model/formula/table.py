"""The `data` of a formula: a pandas or polars frame, or a mapping of columns, read alike."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._numerics.arrays import Array
from ..._numerics.sources.base import ArraySource
from ..arguments import describe
from ..cells import NotNumericError
from ..errors import RError
from ..inputs.base import Column, Frame, Holder, holder_of
from ..inputs.numpy import NumpyArray
from ..inputs.pandas import row_names
from ..labels import Labels
from .elementwise import Value
from .tree import Place

NOT_NUMERIC = "PCA applies only to numerical variables"


class Table:
    """Columns by position. What it returns may be the caller's memory: never write to it."""

    def __init__(self, data: Any, is_new: bool = False) -> None:
        """`is_new` is for the data of `predict`, which may also be records or a named matrix."""
        holder = holder_of(data)
        self._is_new = is_new
        self._frame = holder if isinstance(holder, Frame) else None
        self.pandas_index = self._frame and self._frame.index()
        self.rownames: Labels | None = None
        self._matrix: Holder | None = None
        if self._frame:
            self.names, self.count = list(self._frame.colnames()), len(self._frame.data)
        elif is_new and (names := holder.colnames()) and not holder.is_frame:
            self._matrix, rows = holder, holder.take_columns([]).as_matrix("newdata", NOT_NUMERIC)
            self.names, self.count, self.rownames = list(names), rows.shape[0], rows.rownames
        elif data is None or isinstance(data, Mapping):
            self.names = list(Labels(data or ()))
            self._columns = [_as_column(*each) for each in (data or {}).items()]
            self.count = _common_length([column.data for column in self._columns])
        elif isinstance(holder, NumpyArray):
            raise RError(
                "'data' must be a data.frame, not a matrix or an array: "
                "wrap it in pandas.DataFrame, or call this without a formula"
            )
        else:
            raise RError(
                "'data' must be a data.frame: a pandas or polars DataFrame (compute a Dask one), "
                f"or a dict of columns, not {describe(holder.data)}"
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
        if self.pandas_index is not None and row_names(self.pandas_index) is not None:
            return self.pandas_index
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
        numbers = column.numbers()
        if numbers.dtype.kind == "c":
            raise NotNumericError("complex numbers")
        colnames = column.colnames() if numbers.ndim == 2 else None
        doubles = numbers.astype(np.float64, copy=False)
        return Value(doubles, column.is_logical(), tuple(colnames) if colnames else None)

    def block(self, start: int, stop: int) -> Array | None:
        """Neighbouring numeric columns as one array, if the frame can give them so."""
        frame = self._frame
        if frame is None or stop - start < 2:
            return None
        if stop - start < len(self.names):
            frame = frame.slice_columns(start, stop)
        source = frame.matrix().source if frame.is_plain() else None
        return source.array if isinstance(source, ArraySource) else None

    def missing(self, position: int) -> NDArray[np.bool_]:
        """The rows where a column of any type is missing."""
        missing = self._column(position).missing()
        return np.asarray(missing.any(axis=1)) if missing.ndim == 2 else missing

    def _column(self, position: int) -> Column:
        if self._frame:
            return self._frame.column(position)
        if self._matrix:
            return NumpyArray(self._matrix.take_columns([position]).matrix().dense()[:, 0])
        return self._columns[position]


def _as_column(name: object, column: Any) -> Column:
    holder = holder_of(column)
    if isinstance(holder, Column) and not isinstance(holder, NumpyArray):
        return holder
    try:
        array = np.asanyarray(column)
    except ValueError:
        array = np.empty(())
    if array.ndim not in (1, 2):
        raise RError(f"invalid type for variable '{name}': it must be a vector or a matrix")
    # NumPy turns the numbers in a list into text if there is text beside them.
    return NumpyArray(np.asanyarray(column, dtype=object) if array.dtype.kind in "US" else array)


def _common_length(columns: Sequence[Any]) -> int:
    lengths = list(dict.fromkeys(map(len, columns)))
    if len(lengths) > 1:
        raise RError(f"arguments imply differing number of rows: {', '.join(map(str, lengths))}")
    return lengths[0] if lengths else 0
