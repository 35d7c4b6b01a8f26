"""Both products of a step, with centring and scaling but no copy of the data."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial, reduce
from operator import iadd

import numpy as np

from ...arrays import Array, Reals
from ...scaling import SAFE_VALUES, within
from ...sources.base import Source
from ...sources.local import SparseSource
from ...sources.standardizer import Standardizer
from .columns import MAX_CANCELLATION, Columns
from .tiles import StandardisedTiles, Tile, Tiles, tiles_of

_Pair = tuple[list[Reals], Reals]


@dataclass
class Operator:
    """The tall matrix `a = diag(row_weights) @ (tiles - outer(*offset)) @ diag(column_weights)`."""

    tiles: Tiles
    offset: tuple[Reals, Reals] | None = None
    row_weights: Reals | None = None
    column_weights: Reals | float = 1.0

    def pair(self, v: Reals, previous: Reals) -> tuple[Reals, Reals]:
        """`w = a @ v - previous` and `a.T @ w`, in one pass if the data is stored by rows."""
        v = v * self.column_weights
        if self.offset:
            shift = self._weighted(self.offset[0] * self.offset[1].dot(v))
            previous = np.add(previous, shift, out=shift)
        if self.tiles.are_transposed:
            w = self._weighted(self.tiles.fold(partial(_combine_rows, v), iadd)) - previous
            z = np.concatenate(self.tiles.fold(partial(_times, self._weighted(w)), iadd))
        else:
            parts, z = self.tiles.fold(partial(_both, v, self.row_weights, previous), _join)
            w = np.concatenate(parts)
        if self.offset:
            z -= self.offset[1] * self.offset[0].dot(self._weighted(w))
        return w, z * self.column_weights

    def _weighted(self, w: Reals) -> Reals:
        return w if self.row_weights is None else w * self.row_weights


def tall(source: Source, columns: Columns | None) -> tuple[Source, Standardizer]:
    """The data or its transpose, whichever is tall, and what standardises that."""
    standardizer = Standardizer.of_columns(*columns[:2]) if columns else Standardizer()
    if source.shape[0] < source.shape[1]:
        return source.transposed(), standardizer.transposed()
    return source, standardizer


def operator_of(source: Source, columns: Columns | None) -> Operator:
    """It centres and scales the vectors and not the matrix, wherever that loses no digits."""
    stored, standardizer = tall(source, columns)
    if columns is None:
        return Operator(tiles_of(stored))
    (count, width), (center, scale, norms) = source.shape, columns
    if scale is not None and not within(SAFE_VALUES, np.abs(scale)).all():
        return Operator(StandardisedTiles(stored, standardizer))
    weights = np.ones(width) if scale is None else 1 / scale
    if center is not None:
        weights[norms == 0] = 0.0  # A constant column must give exact zeros, as it does in R.
        is_far = np.abs(center * weights) * np.sqrt(count) > MAX_CANCELLATION * norms.max()
        if is_far.any():
            if not isinstance(source, SparseSource):
                return Operator(StandardisedTiles(stored, standardizer))
            stored, center = tall(_less(source, center * is_far), None)[0], center * ~is_far
    tiles, ones = tiles_of(stored), np.ones(count)
    if count < width:
        return Operator(tiles, None if center is None else (center, ones), row_weights=weights)
    return Operator(tiles, None if center is None else (ones, center), column_weights=weights)


def _less(source: SparseSource, shift: Array) -> SparseSource:
    """A copy less `shift`. A column so far from zero was full already, so none is filled in."""
    from scipy.sparse import csr_array

    ones = csr_array(np.ones((source.shape[0], 1)))
    return SparseSource(source.matrix - ones @ csr_array(shift[None, :]))


def _both(v: Reals, weights: Reals | None, previous: Reals, tiles: Iterable[Tile]) -> _Pair:
    parts, z = [], np.zeros(len(v))
    for rows, values, transpose in tiles:
        w = values.dot(v)  # Unlike `@`, this lets go of the GIL however few the rows.
        if weights is not None:
            w *= weights[rows]
        w -= previous[rows]
        parts.append(w)
        z += transpose.dot(w if weights is None else w * weights[rows])
    return parts, z


def _join(a: _Pair, b: _Pair) -> _Pair:
    return a[0] + b[0], a[1] + b[1]


def _combine_rows(v: Reals, tiles: Iterable[Tile]) -> Reals:
    total: Reals = reduce(iadd, (transpose.dot(v[rows]) for rows, _, transpose in tiles))
    return total


def _times(v: Reals, tiles: Iterable[Tile]) -> list[Reals]:
    return [values.dot(v) for _, values, _ in tiles]
