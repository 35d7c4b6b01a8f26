"""R's `scale`."""

from typing import Any

import numpy as np

from .._model.coerce import Matrix, as_matrix, name_column
from .._model.diagnose import r_errors
from .._model.errors import RDifferenceWarning, RError, warn
from .._model.labels import Labels
from .._model.named import NamedArray, named
from .._model.outputs import mark_missing, missing_cells
from .._numerics.arrays import Array
from .._numerics.reference.standardise import R_EXACT_COUNT
from .._numerics.scaling import R_SQUARABLE, are_safe_squares
from .._numerics.sources.standardizer import Standardizer
from .._numerics.stats.columns import Statistic, column_statistics


def scale(x: object, center: object = True, scale: object = True) -> NamedArray:
    """Centre and scale the columns of a matrix, skipping missing values.

    Parameters
    ----------
    x : matrix, data frame or vector
    center : bool or vector
        True subtracts each column's mean. A vector is matched to the columns by position.
    scale : bool or vector
        True divides by each column's root mean square after centring, with divisor `n - 1`. That
        is the standard deviation only if `center` is True.

    Returns
    -------
    NamedArray
        What was applied is in `.scaled_center` and `.scaled_scale`.

    Examples
    --------
    >>> scale([[1, 10], [2, 30], [3, 50]]).scaled_scale
    [1]  1 20
    """
    matrix = as_matrix(x).with_fixed_rows()
    centering, scaling = (
        ColumnArgument(center, "center", matrix),
        ColumnArgument(scale, "scale", matrix),
    )
    with r_errors(matrix):
        means, spreads = column_statistics(matrix.source, centering.value, scaling.value)
        values = np.asarray(Standardizer.of_columns(means, spreads).whole(matrix.source).array)
        mark_missing(values, missing_cells(values, matrix))
        if scaling.value is True:
            warn_if_r_misjudges(matrix, means if centering.value is True else None, spreads)
    result = named(values, matrix.rownames, matrix.colnames)
    # As in R, an earlier `scale` is remembered until overwritten, and complex values not at all.
    for name, applied in (("center", centering.label(means)), ("scale", scaling.label(spreads))):
        if applied is False or np.iscomplexobj(applied):
            applied = getattr(x, f"scaled_{name}") if isinstance(x, NamedArray) else None
        setattr(result, f"scaled_{name}", None if applied is None else applied.copy())
    return result


class ColumnArgument:
    """A `center` or `scale` argument: True, False, or a number for each column."""

    value: Statistic

    def __init__(self, argument: object, name: str, matrix: Matrix) -> None:
        self._names: Labels | None = matrix.colnames
        if isinstance(argument, bool):
            self.value = argument
            return
        width = matrix.shape[1]
        wrong_length = f"length of '{name}' must equal the number of columns of 'x'"
        if argument is None:
            raise RError(f"{wrong_length}: it is None; give True, False or {width} numbers")
        given = as_matrix(argument, name, f"'{name}' must be True, False or numeric")
        values = given.dense().flatten(order="F")
        if np.asarray(argument).dtype == bool:
            if len(values) != 1:
                raise RError(f"'{name}' must be one True or False, not {len(values)} of them")
            self.value = bool(values[0])
            return
        if len(values) != width:
            raise RError(f"{wrong_length}: it has {len(values)} for {width} columns")
        if given.is_complex:
            warn(f"imaginary parts discarded in coercion: '{name}' is complex")
        self.value = values.real
        self._names = given.rownames if given.is_vector else None

    def label(self, applied: Array | None) -> Any:
        """What was applied as a result holds it: a named vector, or False."""
        return False if applied is None else named(applied, self._names)


def warn_if_r_misjudges(matrix: Matrix, means: Array | None, spreads: Array | None) -> None:
    """Warn if R's arithmetic would not have found these scales."""
    if spreads is None or are_safe_squares(spreads * spreads * matrix.shape[0]):
        return
    count = matrix.shape[0]
    sizes = np.abs(spreads)
    largest = R_SQUARABLE[1] / max(count - 1, 1) ** 0.5
    extreme = np.isfinite(sizes) & (sizes > 0) & ((sizes < R_SQUARABLE[0]) | (sizes > largest))
    if extreme.any():
        warn(
            f"the squares of {name_column(matrix.colnames, int(extreme.argmax()))} overflow or "
            "underflow in R, which scales it wrongly; these are the right values",
            RDifferenceWarning,
        )
    if means is not None and count > R_EXACT_COUNT:
        spare_bits = (count // R_EXACT_COUNT).bit_length()
        inexact = (sizes == 0) & (np.frexp(np.abs(means))[0] * 2.0 ** (53 - spare_bits) % 1 != 0)
        if inexact.any():
            warn(
                f"{name_column(matrix.colnames, int(inexact.argmax()))} is constant and scales to "
                "NaN; at this length R may scale the rounding error of its mean instead",
                RDifferenceWarning,
            )
