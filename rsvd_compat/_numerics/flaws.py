"""What can be wrong with the numbers in a matrix, and where."""

import numpy as np

from .arrays import Array
from .blocks import Source


class EmptyError(ValueError):
    """The matrix has no rows or no columns."""


class NotFiniteError(ValueError):
    """The first column that has a NaN or an infinity, and the first row where it does."""

    def __init__(self, row: int, column: int, value: complex) -> None:
        super().__init__(row, column, value)
        self.row, self.column, self.value = row, column, value


class ZeroScaleError(ValueError):
    """The columns that would be divided by zero."""

    def __init__(self, columns: list[int]) -> None:
        super().__init__(columns)
        self.columns = columns


_Search = tuple[int, NotFiniteError | None]
"""How many rows were searched, and what was found."""


def check_finite(source: Source) -> None:
    """Raise NotFiniteError if there is cause. This is a whole pass, for when there is suspicion."""
    found = source.fold_blocks(_search, _first)[1]
    if found:
        raise found


def check_scale(scale: Array | None) -> None:
    if scale is not None and np.count_nonzero(scale) < len(scale):
        raise ZeroScaleError(np.flatnonzero(scale == 0).tolist())


def _search(block: Array) -> _Search:
    finite = np.isfinite(block)
    if finite.all():
        return len(block), None
    column = int(finite.all(axis=0).argmin())
    row = int(finite[:, column].argmin())
    return len(block), NotFiniteError(row, column, block[row, column].item())


def _first(a: _Search, b: _Search) -> _Search:
    (rows, earlier), (more_rows, later) = a, b
    if later and (not earlier or later.column < earlier.column):
        earlier = NotFiniteError(rows + later.row, later.column, later.value)
    return rows + more_rows, earlier
