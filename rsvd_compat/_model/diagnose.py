"""Saying what the numerics found wrong in R's words, with the names of the place."""

from types import TracebackType

import numpy as np

from .._numerics.checks import EmptyError, NotFiniteError, ZeroScaleError
from .._numerics.sources.memory import TooLargeError
from .coerce import Matrix, name_column, name_columns
from .errors import RError
from .missing import is_na

NOT_FINITE = "infinite or missing values in 'x'"


class RMemoryError(RError, MemoryError):
    """A request that cannot fit in memory, refused before anything was allocated."""


class r_errors:
    """A context for numerics on `matrix`: their errors become R's, and NumPy's warnings are off.

    Like R, the numerics let NaN and infinity pass through arithmetic and look at the result.
    """

    def __init__(self, matrix: Matrix, not_finite: str = NOT_FINITE, way_out: str = "") -> None:
        self._matrix, self._not_finite, self._way_out = matrix, not_finite, way_out
        self._quiet = np.errstate(all="ignore")

    def __enter__(self) -> None:
        self._quiet.__enter__()

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._quiet.__exit__(kind, error, trace)
        if isinstance(error, EmptyError):
            raise RError(
                "a dimension is zero: 'x' is {} x {}".format(*self._matrix.shape)
            ) from None
        if isinstance(error, NotFiniteError):
            raise RError(f"{self._not_finite}: {self._place(error)}") from None
        if isinstance(error, ZeroScaleError):
            cause = "there are no values in" if error.is_empty else "the scale is zero for"
            raise RError(
                "cannot rescale a constant/zero column to unit variance: "
                f"{cause} {name_columns(self._matrix.colnames, error.columns)}"
            ) from None
        if isinstance(error, TooLargeError):
            raise RMemoryError(
                f"cannot allocate vector of size {error.size / 2**30:.1f} Gb: {error.reason}"
            ) from None

    def _place(self, error: NotFiniteError) -> str:
        rownames, column = self._matrix.rownames, name_column(self._matrix.colnames, error.column)
        if error.is_empty and self._matrix.shape[0] > 1:
            return f"there are no values in {column}; drop it"
        missing = bool(np.isnan(error.value))
        what = "NA" if is_na(error.value) else "NaN" if missing else "Inf"
        if error.value == -np.inf:
            what = "-Inf"
        row = f"row {error.row}" + ("" if rownames is None else f" ({rownames[error.row]!r})")
        way_out = f"; {self._way_out}" if missing and self._way_out else ""
        return f"{what} in {column}, first at {row}{way_out}"
