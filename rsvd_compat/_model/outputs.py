"""Results that have a row for each row of the input."""

from cmath import isnan
from typing import Any

from .._numerics.arrays import Array
from .coerce import Matrix
from .labels import Labels
from .missing import NA
from .named import named


def with_row_names(values: Any, matrix: Matrix, colnames: Labels | None) -> Any:
    """`values` with the input's row names and these column names. Lazy values stay lazy."""
    if matrix.holder is not None:
        return matrix.holder.wrap(values, matrix.rownames, colnames)
    return named(values, matrix.rownames, colnames)


def missing_cells(values: Array, matrix: Matrix) -> Array | None:
    """If `values` has NaN, the input's cells whose NaN stands for NA."""
    if matrix.holder is None or not isnan(values.sum()):
        return None
    cells = matrix.holder.na_cells()
    return None if cells is None else cells.reshape(matrix.shape)


def mark_missing(values: Array, where: Any) -> None:
    if where is not None:
        values[where] = NA
