"""What can be wrong with the numbers in a matrix, and where."""

from typing import Any

import numpy as np

from .arrays import Array
from .sources.base import Source


class EmptyError(ValueError):
    """The matrix has no rows or no columns."""


class NotFiniteError(ValueError):
    """The first column that has a NaN or an infinity, and the first row where it does."""

    def __init__(self, row: int, column: int, value: complex, is_empty: bool = False) -> None:
        super().__init__(row, column, value, is_empty)
        self.row, self.column, self.value, self.is_empty = row, column, value, is_empty


class ZeroScaleError(ValueError):
    """The columns that would be divided by zero; or, if `is_empty`, those that have no values."""

    def __init__(self, columns: list[int], is_empty: bool) -> None:
        super().__init__(columns, is_empty)
        self.columns, self.is_empty = columns, is_empty


_Search = tuple[int, NotFiniteError | None, Any]
"""How many rows were searched, what was found, and which columns have had only NaN."""


def check_finite(source: Source) -> None:
    """Raise NotFiniteError if there is cause. This is a whole pass, for when there is suspicion."""
    _, found, empty = source.fold_blocks(_search, _first)
    if found:
        found.is_empty = bool(empty[found.column])
        raise found


def check_scale(scale: Array | None, means: Array | None = None) -> None:
    if scale is not None and np.count_nonzero(scale) < len(scale):
        empty = [] if means is None else np.flatnonzero(np.isnan(means) & (scale == 0)).tolist()
        raise ZeroScaleError(empty or np.flatnonzero(scale == 0).tolist(), bool(empty))


def _search(block: Array) -> _Search:
    finite = np.isfinite(block)
    if finite.all():
        return len(block), None, np.isnan(block[:1]).all(axis=0)
    column = int(finite.all(axis=0).argmin())
    row = int(finite[:, column].argmin())
    return (
        len(block),
        NotFiniteError(row, column, block[row, column].item()),
        np.isnan(block).all(axis=0),
    )


def _first(a: _Search, b: _Search) -> _Search:
    (rows, earlier, empty), (more_rows, later, still_empty) = a, b
    if later and (not earlier or later.column < earlier.column):
        earlier = NotFiniteError(rows + later.row, later.column, later.value)
    return rows + more_rows, earlier, empty & still_empty
