"""Turning a column of any type into numbers. Text is never parsed."""

import re
import sys
from numbers import Number
from typing import Any

import numpy as np

from .._numerics.arrays import Array
from .arguments import describe
from .missing import NA

NUMERIC_KINDS = "biufc"
_NUMERAL = re.compile(r"\s*[-+]?[\d.]+([eE][-+]?\d+)?\s*")
_KIND_NAMES = {"M": "dates", "m": "time differences", "V": "records"}


class NotNumericError(Exception):
    """What was found where a number should be. `row` is None if the whole type is at fault."""

    def __init__(self, found: str, row: int | None = None, column: int = 0) -> None:
        super().__init__(found, row, column)
        self.found, self.row, self.column = found, row, column
        self.other_columns: list[int] = []


def array_numbers(values: Array) -> Array:
    """A NumPy vector or matrix with a numeric dtype, copied only if it had none."""
    if isinstance(values, np.ma.MaskedArray):
        mask = np.ma.getmask(values)
        if not mask.any():
            return array_numbers(values.data)
        return np.where(mask, np.float64(NA), array_numbers(values.filled(0)))
    if values.dtype.kind in NUMERIC_KINDS:
        return np.asarray(values)
    if values.dtype.kind in _KIND_NAMES:
        raise NotNumericError(_KIND_NAMES[values.dtype.kind])
    return _object_numbers(np.asarray(values, dtype=object))


def _object_numbers(cells: Array) -> Array:
    flat = cells.ravel(order="F").tolist()
    pandas = sys.modules.get("pandas")
    absent = {type(None), type(np.ma.masked), *([type(pandas.NA)] if pandas else [])}
    types = set(map(type, flat))
    strangers = {
        kind
        for kind in types - absent
        if not issubclass(kind, Number | np.bool_) or issubclass(kind, np.timedelta64)
    }
    if strangers:
        # One stray cell makes a reader leave the whole column as text, so point at that cell.
        positions = [i for i, cell in enumerate(flat) if type(cell) in strangers]
        position = next(
            (i for i in positions if not _NUMERAL.fullmatch(str(flat[i]))), positions[0]
        )
        column, row = divmod(position, len(cells))
        cell = flat[position]
        raise NotNumericError(
            f"text ({describe(cell)})" if isinstance(cell, str) else describe(cell), row, column
        )
    if types & absent:
        flat = [NA if type(cell) in absent else cell for cell in flat]
    is_complex = any(issubclass(kind, complex | np.complexfloating) for kind in types)
    try:
        numbers = np.array(flat, np.complex128 if is_complex else np.float64)
    except OverflowError:
        column, row = divmod(max(range(len(flat)), key=lambda i: abs(flat[i])), len(cells))
        raise NotNumericError("a number too large for a double", row, column) from None
    return numbers.reshape(cells.shape, order="F")


def pandas_numbers(column: Any) -> Array:
    """A pandas series as a numeric vector."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return array_numbers(column.to_numpy())
    if dtype.name.startswith(("category", "dictionary")):
        raise NotNumericError("categories (a factor)")
    if dtype.kind in _KIND_NAMES:
        raise NotNumericError(_KIND_NAMES[dtype.kind])
    if dtype.kind not in NUMERIC_KINDS:
        return array_numbers(column.to_numpy(dtype=object, na_value=None))
    if column.hasnans:
        return array_numbers(column.to_numpy(dtype=np.float64, na_value=NA))
    return array_numbers(column.to_numpy())


def polars_numbers(column: Any) -> Array:
    """A polars series as a numeric vector."""
    polars = sys.modules["polars"]
    dtype = column.dtype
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
