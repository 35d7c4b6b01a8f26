"""Dask's arrays, frames and series. Results with a row for each of theirs stay lazy."""

from typing import Any

import numpy as np

from ..._numerics.arrays import working_dtype
from ..._numerics.sources.base import LocalSource
from ..cells import NotNumericError, array_numbers
from ..errors import RError
from ..labels import Labels
from .base import NOT_NUMERIC, Holder, Matrix, holder_of, holds


@holds("dask.array", "Array")
class DaskArray(Holder):
    def matrix(self) -> Matrix:
        from ..._numerics.sources.dask import DaskArraySource

        x = self.data
        array_numbers(np.empty(0, x.dtype))  # Refuses dates and records.
        matrix = x if x.ndim == 2 else x.T.reshape(-1)[:, None]
        source = DaskArraySource(matrix, working_dtype(x.dtype), _read_chunk)
        return Matrix(source, is_vector=x.ndim != 2)

    def in_memory(self) -> Any:
        return holder_of(self.data.compute()).in_memory()

    def wrap(self, values: Any, rownames: Labels | None, colnames: Labels | None) -> Any:
        return values


@holds("dask.dataframe", "Series")
class DaskSeries(Holder):
    def matrix(self) -> Matrix:
        return Matrix(DaskFrame(self.data.to_frame()).matrix().source, is_vector=True)

    def in_memory(self) -> Any:
        return self.data.compute()

    def wrap(self, values: Any, rownames: Labels | None, colnames: Labels | None) -> Any:
        """`values` is a frame with the data's index already."""
        frame = values.copy()
        frame.columns = list(colnames or frame.columns)
        return frame


@holds("dask.dataframe", "DataFrame")
class DaskFrame(DaskSeries):
    is_frame = True

    def matrix(self) -> Matrix:
        from ..._numerics.sources.dask import DaskFrameSource

        dtype = holder_of(self.data._meta).matrix().source.dtype
        return Matrix(DaskFrameSource(self.data, dtype, _read_chunk, None), None, self.colnames())

    def colnames(self) -> Labels:
        return Labels(self.data.columns)

    def take_columns(self, positions: list[int]) -> "DaskFrame":
        # By name, so that Dask reads only these from a file.
        return DaskFrame(self.data[list(self.data.columns[positions])])

    def slice_columns(self, start: int, stop: int) -> "DaskFrame":
        return DaskFrame(self.data.iloc[:, start:stop])


def _read_chunk(chunk: Any) -> LocalSource:
    holder = holder_of(chunk)
    try:
        return holder.matrix().source.gathered()
    except NotNumericError as error:
        error.row = None  # Its row within the chunk would mislead.
        raise RError(f"{NOT_NUMERIC}: {error.explain('x', holder.colnames())}") from None
