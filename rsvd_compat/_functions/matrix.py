"""R's `matrix`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model.arguments import describe, flag, number
from .._model.coerce import as_matrix
from .._model.errors import RError, warn
from .._model.inputs import is_frame
from .._model.missing import NA
from .._model.named import NamedArray, named


def matrix(
    data: object = NA,
    nrow: int | None = None,
    ncol: int | None = None,
    byrow: bool = False,
    dimnames: Sequence[Iterable[object] | None] | None = None,
) -> NamedArray:
    """A matrix filled column by column, recycling `data` as R does.

    Parameters
    ----------
    data : number, vector or matrix
        The values; a matrix is read column by column. The result holds doubles or complex
        numbers even if these are integers, so that assigning a fraction to it does not truncate.
    nrow, ncol : int, optional
        One that is left out is as large as `data` needs. With neither, there is one column.
    byrow : bool
        Whether to fill row by row instead.
    dimnames : (row names, column names), optional
        Either may be None.

    Returns
    -------
    NamedArray

    Examples
    --------
    >>> matrix(range(1, 7), nrow=2)
         [,1] [,2] [,3]
    [1,]    1    3    5
    [2,]    2    4    6
    """
    values, byrow = _values(data), flag(byrow, "byrow")
    rows, columns = _shape(len(values), _extent(nrow, "nrow"), _extent(ncol, "ncol"))
    _warn_unless_fitting(len(values), rows, columns)
    if not len(values):
        values = np.array([NA])
    flat = np.empty(rows * columns, values.dtype)
    repeats, rest = divmod(len(flat), len(values))
    flat[: len(flat) - rest].reshape(repeats, len(values))[:] = values
    flat[len(flat) - rest :] = values[:rest]
    return named(flat.reshape((rows, columns), order="C" if byrow else "F"), *_names(dimnames))


def _values(data: object) -> NDArray[Any]:
    if is_frame(data):
        raise RError("'data' must be of a vector type: for a data frame, use its .to_numpy()")
    if isinstance(data, range):
        data = np.arange(data.start, data.stop, data.step, dtype=np.float64)
    return as_matrix(data, "data", "'data' must be numeric or complex").dense().ravel(order="F")


def _extent(value: object, name: str) -> int | None:
    if value is None:
        return None
    if isinstance(value, str):
        raise RError(f"non-numeric matrix extent: '{name}' is {describe(value)}")
    extent = np.inf if isinstance(value, float) and np.isnan(value) else number(value, name)
    if not -1 < extent < 2**31:
        raise RError(f"invalid '{name}' value ({'< 0' if extent < 0 else 'too large or NA'})")
    return int(extent)


def _shape(length: int, rows: int | None, columns: int | None) -> tuple[int, int]:
    def enough_for(other: int) -> int:
        if length and not other:
            raise RError("data is too long: the matrix has no room for any value")
        return -(-length // max(other, 1))

    if rows is None:
        return (length, 1) if columns is None else (enough_for(columns), columns)
    return rows, enough_for(rows) if columns is None else columns


def _warn_unless_fitting(length: int, rows: int, columns: int) -> None:
    if length < 2:
        return
    if rows * columns == 0:
        warn("non-empty data for zero-extent matrix")
    elif rows * columns % length:
        for extent, what in (rows, "rows"), (columns, "columns"):
            if length % extent and extent % length:
                warn(
                    f"data length [{length}] is not a sub-multiple or multiple "
                    f"of the number of {what} [{extent}]"
                )
                return
        warn(f"data length differs from size of matrix: [{length} != {rows} x {columns}]")


def _names(dimnames: object) -> list[Any]:
    if dimnames is None:
        return []
    if not isinstance(dimnames, list | tuple) or not all(
        names is None or (isinstance(names, Iterable) and not isinstance(names, str))
        for names in dimnames
    ):
        raise RError("'dimnames' must be a list: (row names, column names), each a list or None")
    if len(dimnames) > 2:
        raise RError(f"length of 'dimnames' [{len(dimnames)}] must match that of 'dims' [2]")
    # Copied, since labels hold on to an array that the caller may go on to change.
    return [None if names is None else list(names) or None for names in [*dimnames, None, None][:2]]
