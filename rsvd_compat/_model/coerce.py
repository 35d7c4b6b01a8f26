"""R's `as.matrix`: any holder of numbers, as a source of blocks with row and column names."""

from .errors import RError
from .inputs import Matrix, holder_of
from .inputs.base import NOT_NUMERIC
from .inputs.pandas import row_names
from .labels import Labels, name_column, name_columns

__all__ = [
    "Matrix",
    "as_matrix",
    "as_real_matrix",
    "column_names",
    "name_column",
    "name_columns",
    "row_names",
]


def as_matrix(x: object, argument: str = "x", not_numeric: str = NOT_NUMERIC) -> Matrix:
    """`x` as a matrix. `not_numeric` is what R says in this place if it holds other things."""
    if x is None:
        raise RError(f"'data' must be of a vector type, was 'NULL': '{argument}' is None")
    return holder_of(x).as_matrix(argument, not_numeric)


def as_real_matrix(x: object, argument: str, not_numeric: str) -> Matrix:
    """As `as_matrix`, for functions that take no complex numbers."""
    matrix = as_matrix(x, argument, not_numeric)
    if matrix.is_complex:
        raise RError(f"{not_numeric}: '{argument}' is complex")
    return matrix


def column_names(x: object) -> Labels | None:
    """The column names that `as_matrix` would give, without looking at any value."""
    return holder_of(x).colnames()
