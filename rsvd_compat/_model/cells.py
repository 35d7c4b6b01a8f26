"""Turning a column of any type into numbers. Text is never parsed."""

import re
import sys
from contextlib import suppress
from numbers import Number
from typing import Any

import numpy as np

from .._numerics.arrays import Array
from .arguments import describe
from .labels import Labels, name_column, name_columns
from .missing import NA

NUMERIC_KINDS = "biufc"
_NUMERAL = re.compile(r"\s*[-+]?[\d.]+([eE][-+]?\d+)?\s*")
KIND_NAMES = {"M": "dates", "m": "time differences", "V": "records"}


class NotNumericError(Exception):
    """What was found where a number should be.

    `row` is None if the column's type is at fault, and `column` is None if the whole object is.
    """

    def __init__(self, found: str, row: int | None = None, column: int | None = 0) -> None:
        super().__init__(found, row, column)
        self.found, self.row, self.column = found, row, column
        self.other_columns: list[int] = []

    def explain(self, argument: str, names: Labels | None) -> str:
        """The fault in words, for the argument that has these column names."""
        if self.column is None:
            return f"'{argument}' is {self.found}"
        row = "" if self.row is None else f" at row {self.row}"
        fault = f"{name_column(names, self.column)} of '{argument}' has {self.found}{row}"
        others = self.other_columns and f", and so with {name_columns(names, self.other_columns)}"
        return f"{fault}; drop it or convert it to numbers{others or ''}"


def array_numbers(values: Array) -> Array:
    """A NumPy vector or matrix with a numeric dtype, copied only if it had none."""
    if isinstance(values, np.ma.MaskedArray):
        mask = np.ma.getmask(values)
        if not mask.any():
            return array_numbers(values.data)
        return np.where(mask, np.float64(NA), array_numbers(values.filled(0)))
    if values.dtype.kind in NUMERIC_KINDS:
        return np.asarray(values)
    if values.dtype.kind in KIND_NAMES:
        raise NotNumericError(KIND_NAMES[values.dtype.kind])
    return _object_numbers(np.asarray(values, dtype=object))


def _object_numbers(cells: Array) -> Array:
    flat = cells.ravel(order="F").tolist()
    types = set(map(type, flat))
    if types <= {float, int}:
        with suppress(OverflowError):
            return cells.astype(np.float64)
    pandas = sys.modules.get("pandas")
    absent = {type(None), type(np.ma.masked), *([type(pandas.NA)] if pandas else [])}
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


def has_only_logicals(column: Any) -> bool:
    """Whether the holder of a NumPy or pandas column has nothing but True, False and NA."""
    if column.data.dtype.kind != "O":
        return bool(column.data.dtype.kind == "b")
    # pandas holds True and False as objects once one is missing.
    present = np.ravel(column.data)[~column.missing().ravel()].tolist()
    return bool(present) and all(isinstance(cell, bool | np.bool_) for cell in present)
