"""pandas frames and series. In them NaN stands for R's NA."""

import sys
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._numerics.arrays import Array
from ..._numerics.sources.base import ArraySource, LocalSource
from ..._numerics.sources.local import ColumnsSource, suits_columns
from ..cells import KIND_NAMES, NUMERIC_KINDS, NotNumericError, array_numbers, has_only_logicals
from ..labels import Labels
from ..missing import NA
from ..named import named
from .base import Column, Frame, Matrix, holds


@holds("pandas", "DataFrame")
class PandasFrame(Frame):
    def matrix(self) -> Matrix:
        return Matrix(self._source(), row_names(self.data.index), self.colnames())

    def _source(self) -> LocalSource:
        frame, dtypes = self.data, self._dtypes
        if _are_numpy(dtypes, NUMERIC_KINDS) and (
            not suits_columns(frame.shape) or _is_one_array(frame)
        ):
            mixed = np.result_type(np.float64, *dtypes) if len(dtypes) != 1 else None
            return ArraySource(frame.to_numpy(dtype=mixed))
        return ColumnsSource(self.numbers_by_column(PandasSeries(c) for _, c in frame.items()))

    @cached_property
    def _dtypes(self) -> set[Any]:
        return set(self.data.dtypes.to_numpy().tolist())

    def is_plain(self) -> bool:
        return _are_numpy(self._dtypes, "iuf")

    def column(self, position: int) -> Column:
        return PandasSeries(self.data.iloc[:, position])

    def take_columns(self, positions: list[int]) -> "PandasFrame":
        return PandasFrame(self.data.take(positions, axis=1))

    def slice_columns(self, start: int, stop: int) -> "PandasFrame":
        return PandasFrame(self.data.iloc[:, start:stop])

    def index(self) -> Any:
        return self.data.index

    def na_cells(self) -> NDArray[Any]:
        return np.asarray(self.data.isna())


@holds("pandas", "Series")
class PandasSeries(Column):
    def numbers(self) -> Array:
        column, dtype = self.data, self.data.dtype
        if isinstance(dtype, np.dtype):
            return array_numbers(column.to_numpy())
        if dtype.name.startswith(("category", "dictionary")):
            raise NotNumericError("categories (a factor)")
        if dtype.kind in KIND_NAMES:
            raise NotNumericError(KIND_NAMES[dtype.kind])
        if dtype.kind not in NUMERIC_KINDS:
            return array_numbers(column.to_numpy(dtype=object, na_value=None))
        if column.hasnans:
            return array_numbers(column.to_numpy(dtype=np.float64, na_value=NA))
        return array_numbers(column.to_numpy())

    def rownames(self) -> Labels | None:
        return row_names(self.data.index)

    def missing(self) -> NDArray[Any]:
        return np.asarray(self.data.isna())

    na_cells = missing

    def is_logical(self) -> bool:
        return has_only_logicals(self)

    def record(self) -> tuple[Mapping[Any, Any], object] | None:
        cells = [NA if type(c) is float and c != c else c for c in self.data.tolist()]
        record = dict(zip(self.data.index.tolist(), cells, strict=True))
        return (record, self.data.name) if len(record) == len(cells) else None

    def elements(self) -> Any:
        # Not a series: put back in a frame, that would be aligned to its old order.
        names = self.rownames()
        return self.data.to_numpy() if names is None else named(self.data.to_numpy(), names)


@holds("pandas", "Index")
@holds("pandas.api.extensions", "ExtensionArray")
def _as_series(values: Any) -> PandasSeries:
    return PandasSeries(sys.modules["pandas"].Series(values))


def row_names(index: Any) -> Labels | None:
    """A pandas index as row names. The default one is R's automatic row names, which are none."""
    automatic = (
        isinstance(index, sys.modules["pandas"].RangeIndex) and index.start == 0 and index.step == 1
    )
    return None if automatic or not len(index) else Labels(index)


def _are_numpy(dtypes: set[Any], kinds: str) -> bool:
    return all(isinstance(dtype, np.dtype) and dtype.kind in kinds for dtype in dtypes)


def _is_one_array(frame: Any) -> bool:
    """Whether `frame.to_numpy()` is a view."""
    return np.may_share_memory(frame.iloc[:2].to_numpy(), frame.iloc[:2, 0].to_numpy())
