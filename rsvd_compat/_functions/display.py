"""R's `round` and `print`, for numbers, arrays, frames and results alike."""

import copy
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from .._model.arguments import Default, describe, number
from .._model.coerce import as_matrix
from .._model.errors import RError
from .._model.inputs import Matrix, in_memory
from .._model.labels import Labels
from .._model.missing import NA
from .._model.named import NamedArray, named
from .._model.numbers import format_numbers, round_array
from .._model.outputs import with_row_names
from .._model.printing import (
    DIGITS,
    MAX_PRINT,
    format_list,
    format_matrix,
    format_value,
    format_vector,
    is_lazy,
    omission,
)
from .._model.rlist import RList
from .._model.text import escape
from .._numerics.sources.base import LocalSource

Same = TypeVar("Same", bound=NDArray[Any] | RList)

_NOT_NUMERIC = "non-numeric argument to mathematical function"
_SEVEN: Any = Default(DIGITS)
_MOST_DIGITS = 22  # R's own limit
_BEYOND_DOUBLES = 400  # Every double lies between 1e-324 and 1e309.


@overload
def r_round(x: Same, digits: float = 0) -> Same: ...
@overload
def r_round(x: object, digits: float = 0) -> Any: ...
def r_round(x: Any, digits: float = 0) -> Any:
    """R's `round`, which differs from Python's and NumPy's where a value is nearly a tie.

    Parameters
    ----------
    x : number, array, data frame or result
        In a result, such as a fit, every array of real or complex numbers is rounded.
    digits : int
        Decimal places. A negative number rounds to tens, hundreds and so on.

    Returns
    -------
    object
        A copy with the same names: a number, a result, a pandas object for any data frame or
        series, and otherwise an array. A lazy matrix or frame stays lazy.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> r_round(prcomp(datasets.load("USArrests"), scale=True).sdev, 2)
    array([1.57, 0.99, 0.6 , 0.42])
    >>> r_round([0.15, 0.25, 0.35], 1)
    array([0.1, 0.2, 0.3])
    """
    places = min(max(number(digits, "digits"), -_BEYOND_DOUBLES), _BEYOND_DOUBLES)
    return _round(x, math.floor(places + 0.5))


def _round(x: Any, digits: int) -> Any:
    if isinstance(x, RList):
        result = copy.copy(x)
        for name, value in dict(x).items():
            if is_lazy(value) or (isinstance(value, np.ndarray) and value.dtype.kind in "fc"):
                result[name] = _round(value, digits)
        return result
    if is_lazy(x) and x.ndim == 2:
        matrix = as_matrix(x, not_numeric=_NOT_NUMERIC)
        return with_row_names(_round_blocks(matrix, digits), matrix, matrix.colnames)
    x = in_memory(x)
    if hasattr(x, "iloc"):
        return _round_pandas(x, digits)
    if isinstance(x, int):
        return round(x, digits)
    values = _as_array(x, "biufc", _NOT_NUMERIC)
    if isinstance(values, NamedArray):
        return round(values, digits)
    rounded = round_array(np.asarray(values), digits)
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.array(rounded, mask=values.mask, copy=True)
    return rounded.item() if np.isscalar(x) else rounded


def _round_blocks(matrix: Matrix, digits: int) -> Any:
    def write(piece: LocalSource, start: int, out: NDArray[Any]) -> None:
        out[:] = round_array(piece.dense(), digits)

    return matrix.source.fill(write, matrix.shape[1], matrix.source.dtype).array


def _round_pandas(x: Any, digits: int) -> Any:
    if x.ndim == 2:
        matrix = as_matrix(x, not_numeric=_NOT_NUMERIC)
        if x.empty or any(dtype.kind != "f" for dtype in x.dtypes):  # Integers must stay exact.
            return x.apply(_round_pandas, args=(digits,))
        return type(x)(_round_blocks(matrix, digits), x.index, x.columns, copy=False)
    if x.dtype.kind in "biu" and digits >= 0:
        return x.copy()
    values = as_matrix(x, not_numeric=_NOT_NUMERIC).dense()[:, 0]
    return type(x)(round_array(values, digits), x.index, name=x.name, copy=False)


def r_print(x: object, digits: int = _SEVEN) -> None:
    """Print `x` with the text of R's `print(x, digits)`.

    Parameters
    ----------
    x : number, text, array, data frame, result, or a dict of these
    digits : int
        Significant digits, from 1 to 22. As in R, a summary of `prcomp` has 4 by default, and for
        loadings it means decimal places, 3 by default.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> r_print(prcomp(datasets.load("USArrests"), scale=True).sdev, digits=3)
    [1] 1.575 0.995 0.597 0.416
    """
    count = None
    if digits is not _SEVEN:
        least = 0 if getattr(x, "_r_class", None) == ("loadings",) else 1
        if not least <= number(digits, "digits") < _MOST_DIGITS + 1:
            raise RError(
                f"invalid printing digits {describe(digits)}: "
                f"'digits' must be from {least} to {_MOST_DIGITS}"
            )
        count = int(number(digits, "digits"))
    value = _printable(x)
    print(format_list(value, count) if isinstance(value, dict) else format_value(value, count))


def _printable(x: Any) -> Any:
    """`x` as something that `format_value` knows, or a dict of such things."""
    if x is None or isinstance(x, RList) or is_lazy(x):
        return x
    x = in_memory(x)
    if isinstance(x, Mapping):
        return {str(name): _printable(value) for name, value in x.items()}
    if hasattr(x, "iloc") and x.ndim == 2:
        return _DataFrame(x)
    if hasattr(x, "iloc") and x.dtype.kind in "biuO" and x.dtype != "category" and not x.hasnans:
        names = as_matrix(x.to_frame().iloc[:, :0]).rownames  # Integers and text keep their type.
        x = named(x.tolist(), names)
    return _as_array(x, "biufcU", "'x' must be numbers, text, a data frame or a result")


class _DataFrame:
    """A pandas frame with the print method of R's data frames."""

    _r_class = ("data.frame",)

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def _format(self, digits: int | None) -> str:
        n, p = self._frame.shape
        if not p:
            return f"data frame with 0 columns and {n} row{'s' * (n != 1)}"
        colnames = Labels(self._frame.columns)
        if not n:
            names = format_vector(list(colnames), None, DIGITS, write_text=escape)
            return f"{names}\n<0 rows> (or 0-length row.names)"
        # Unlike a matrix's, the rows that are left out have no say in the format.
        frame = self._frame.iloc[: max(MAX_PRINT // p, 1)]
        cells = np.array([_cells(column, digits or DIGITS) for _, column in frame.items()]).T
        rownames = as_matrix(frame.iloc[:, :0]).rownames or Labels(range(1, len(frame) + 1))
        text = format_matrix(cells, rownames, colnames, right=True)
        return text if len(frame) == n else f"{text}\n{omission(f'{n - len(frame)} rows')}"


def _cells(column: Any, digits: int) -> list[str]:
    if column.dtype.kind not in "biufc":
        return list(Labels(column.array))
    dtype = getattr(column.dtype, "numpy_dtype", column.dtype)
    values = np.ma.array(column.to_numpy(dtype, na_value=0), mask=column.isna().to_numpy())
    return format_numbers(values, digits)


def _as_array(x: Any, kinds: str, complaint: str) -> NDArray[Any]:
    """`x` in its own type and shape if that is one of NumPy's `kinds`, or else as R's doubles."""
    if np.isscalar(x) or isinstance(x, np.ndarray | Sequence):
        with suppress(ValueError):  # It is ragged, which `as_matrix` explains.
            if (values := np.asanyarray(x)).dtype.kind in kinds:
                return values
    matrix = as_matrix(x, not_numeric=complaint)
    values, dimnames = matrix.dense(), [matrix.rownames, matrix.colnames]
    if hasattr(x, "iloc"):  # To pandas, NaN means NA.
        values = np.where(np.isnan(values), NA, values)
    if matrix.is_vector:
        values, dimnames = values[:, 0], dimnames[:1]
    return named(values, *dimnames) if any(dimnames) else values
