"""Results that have a row for each row of the input."""

import sys
from typing import Any

import numpy as np

from .._numerics.arrays import Array
from .coerce import Matrix
from .holders import is_a
from .labels import Labels
from .missing import NA
from .named import named


def with_row_names(values: Any, matrix: Matrix, colnames: Labels | None) -> Any:
    """`values` with the input's row names and these column names. Lazy values stay lazy."""
    if is_a(matrix.holder, "dask.dataframe", "DataFrame"):
        columns = list(colnames or range(values.shape[1]))
        return sys.modules["dask.dataframe"].from_dask_array(values, columns, matrix.holder.index)
    if matrix.source.is_lazy:
        return values
    return named(values, matrix.rownames, colnames)


def missing_cells(values: Array, matrix: Matrix) -> Array | None:
    """If `values` has NaN and the input is pandas's, where NaN means NA: the input's NA cells."""
    if matrix.holder is None or not isinstance(values, np.ndarray) or not np.isnan(values.sum()):
        return None
    return np.asarray(matrix.holder.isna()).reshape(matrix.shape)


def mark_missing(values: Array, where: Any) -> None:
    if where is not None:
        values[where] = NA
