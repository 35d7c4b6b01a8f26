"""The numbers of a pandas or polars frame: as one array if that is cheap, or else by column."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .._numerics.arrays import Array
from .._numerics.sources.base import BLOCK_ELEMENTS, ArraySource, LocalSource
from .._numerics.sources.local import ColumnsSource
from .cells import NUMERIC_KINDS, NotNumericError, pandas_numbers, polars_numbers


def pandas_source(frame: Any) -> LocalSource:
    dtypes = set(frame.dtypes.to_numpy().tolist())
    is_plain = all(isinstance(dtype, np.dtype) and dtype.kind in NUMERIC_KINDS for dtype in dtypes)
    if is_plain and (not _is_long(frame.shape) or _is_one_array(frame)):
        mixed = np.result_type(np.float64, *dtypes) if len(dtypes) != 1 else None
        return ArraySource(frame.to_numpy(dtype=mixed))
    return ColumnsSource(_columns(pandas_numbers, (column for _, column in frame.items())))


def polars_source(frame: Any) -> LocalSource:
    if not frame.width:
        return ArraySource(np.empty(frame.shape))
    # Below some dozens of columns, one call for each is quicker than one for all.
    is_broad = frame.width > 30 and not _is_long(frame.shape)
    if is_broad and set(frame.dtypes) == {sys.modules["polars"].Float64}:
        values = frame.to_numpy()
        if not np.isnan(values.sum()):  # Otherwise a null must be told from a NaN.
            return ArraySource(values)
    return ColumnsSource(_columns(polars_numbers, frame.iter_columns()))


def _is_long(shape: tuple[int, int]) -> bool:
    """Whether reading a frame column by column is better than copying it into one array."""
    return shape[0] * shape[1] > 4 * BLOCK_ELEMENTS and shape[0] > 4 * shape[1]


def _is_one_array(frame: Any) -> bool:
    """Whether `frame.to_numpy()` is a view."""
    return np.may_share_memory(frame.iloc[:2].to_numpy(), frame.iloc[:2, 0].to_numpy())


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
