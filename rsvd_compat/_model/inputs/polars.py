"""polars frames and series. In them null stands for R's NA."""

import sys
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._numerics.arrays import Array
from ..._numerics.sources.base import ArraySource, LocalSource
from ..._numerics.sources.local import ColumnsSource, suits_columns
from ..cells import NotNumericError, array_numbers
from ..missing import NA
from .base import Column, Frame, Matrix, holds


@holds("polars", "DataFrame")
class PolarsFrame(Frame):
    def matrix(self) -> Matrix:
        return Matrix(self._source(), None, self.colnames())

    def _source(self) -> LocalSource:
        frame = self.data
        if not frame.width:
            return ArraySource(np.empty(frame.shape))
        # Asking for the types takes many times as long as reading one row.
        if frame.height == 1 and set(map(type, row := frame.row(0))) <= {float, int}:
            return ArraySource(np.array([row], np.float64))
        polars = sys.modules["polars"]
        if not suits_columns(frame.shape) and set(frame.dtypes) <= {polars.Float64, polars.Int64}:
            values = frame.to_numpy()  # Half the time of a call for each column, or less.
            if not np.isnan(values).any():  # Otherwise a null must be told from a NaN.
                return ArraySource(values)
        return ColumnsSource(self.numbers_by_column(map(PolarsSeries, frame.iter_columns())))

    def is_plain(self) -> bool:
        return all(dtype.is_numeric() for dtype in set(self.data.dtypes))

    def column(self, position: int) -> Column:
        return PolarsSeries(self.data.to_series(position))

    def slice_columns(self, start: int, stop: int) -> "PolarsFrame":
        return PolarsFrame(self.data[:, start:stop])

    def in_memory(self) -> Any:
        columns = {c.name: PolarsSeries(c).in_memory() for c in self.data.iter_columns()}
        return import_module("pandas").DataFrame(columns)


@holds("polars", "LazyFrame")
def _collected(frame: Any) -> PolarsFrame:
    return PolarsFrame(frame.collect())


@holds("polars", "Series")
class PolarsSeries(Column):
    def numbers(self) -> Array:
        polars, column, dtype = sys.modules["polars"], self.data, self.data.dtype
        if dtype.is_float() and not column.null_count():
            return array_numbers(column.to_numpy())
        if dtype in (polars.Categorical, polars.Enum):
            raise NotNumericError("categories (a factor)")
        if dtype.is_temporal():
            raise NotNumericError("dates or times")
        if not (dtype.is_numeric() or dtype == polars.Boolean):
            return array_numbers(np.fromiter(column, object, len(column)))
        if column.has_nulls() or dtype.is_decimal() or "128" in str(dtype):
            column = column.cast(polars.Float64).fill_null(NA)
        return array_numbers(column.to_numpy())

    def missing(self) -> NDArray[Any]:
        column = self.data
        return np.asarray((column.fill_nan(None) if column.dtype.is_float() else column).is_null())

    def is_logical(self) -> bool:
        return bool(self.data.dtype == sys.modules["polars"].Boolean)

    def in_memory(self) -> Any:
        # Its own `to_pandas` needs pyarrow.
        polars, pandas, dtype = sys.modules["polars"], import_module("pandas"), self.data.dtype
        series = pandas.Series(self.data.to_numpy(), name=self.data.name, copy=True)
        if dtype == polars.Enum:
            return series.astype(pandas.CategoricalDtype(dtype.categories.to_list(), ordered=True))
        if zone := getattr(dtype, "time_zone", None):
            return series.dt.tz_localize("UTC").dt.tz_convert(zone)
        return series.astype("category") if dtype == polars.Categorical else series
