"""Products with a tall matrix that is centred and scaled, though its stored values are not."""

from collections.abc import Iterable
from functools import partial, reduce
from operator import iadd
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Reals
from ...checks import check_finite
from ...scaling import SAFE_VALUES, binary_scale, within
from ...sources.base import ArraySource, LocalSource, Source
from ...sources.local import SparseSource
from ...sources.standardizer import Standardizer
from .columns import MAX_CANCELLATION, Columns
from .tiles import ArrayTiles, StandardisedTiles, Tile, Tiles, stored_tiles

_Pair = tuple[list[Reals], Reals]


class Trial(NamedTuple):
    """A pseudo-random vector, `a` times it, and `a.T` times that."""

    start: Reals
    long: Reals
    short: Reals


class Products:
    """`a`, the standardised data or its transpose, whichever is tall, divided by `unit`.

    It is kept as `diag(row_weights) @ (stored - outer(*offset)) @ diag(column_weights)`.
    """

    def __init__(self, source: Source, columns: Columns | None, rng: np.random.Generator) -> None:
        self.is_transposed = source.shape[0] < source.shape[1]
        self.shape = max(source.shape), min(source.shape)
        self.scale = None if columns is None else columns.scale
        standardizer = Standardizer.of_columns(*(columns or (None, None))[:2])
        self._source = self._tall(source)
        self._standardizer = standardizer.transposed() if self.is_transposed else standardizer
        self._use_stored_values(source, columns)
        trial = rng.random(self.shape[1]) - 0.5
        long, short = self.pair(trial, np.zeros(self.shape[0]))
        if not within(SAFE_VALUES, np.abs(long).max()) or not np.isfinite(short).all():
            self._use_blocks(self._largest_value(source, standardizer))
            long, short = self.pair(trial, np.zeros(self.shape[0]))
        self.trial = Trial(trial, long, short)

    def pair(self, v: Reals, previous: Reals) -> tuple[Reals, Reals]:
        """`w = a @ v - previous` and `a.T @ w`, in one pass if the data is stored by rows."""
        weights = self._row_weights
        v = v * self._column_weights
        if self._offset:
            shift = self._offset[0] * self._offset[1].dot(v)
            previous = previous + (shift if weights is None else shift * weights)
        if self._by_column:
            w = self._tiles.fold(partial(_combine_rows, v), iadd)
            w = (w if weights is None else w * weights) - previous
            weighted = w if weights is None else w * weights
            z = np.concatenate(self._tiles.fold(partial(_times, weighted), iadd))
        else:
            parts, z = self._tiles.fold(partial(_both, v, weights, previous), _join)
            w = np.concatenate(parts)
            weighted = w if weights is None else w * weights
        if self._offset:
            z -= self._offset[1] * self._offset[0].dot(weighted)
        return w, z * self._column_weights

    def first_columns(self, count: int) -> tuple[Reals, Reals]:
        """Of that many columns of `a`: the top square, and the cross-product of the other rows."""
        source = self._source
        if isinstance(source, SparseSource):
            source = SparseSource(source.matrix[:, :count])
        elif isinstance(source, ArraySource):
            source = ArraySource(source.array[:, :count])
        width, unit = source.shape[1], self.unit
        center, scale = (f if f is None else f[:, :width] for f in self._standardizer[:2])
        narrow = Standardizer(center, scale)

        def cross_product(piece: LocalSource, start: int) -> Reals:
            total = np.zeros((count, count))
            for _, block in narrow.blocks(piece, start):
                block = block if width == count and unit == 1 else block[:, :count] / unit
                total += block.T.dot(block)
            return total

        head, rest = source.fold_after(count, cross_product, iadd)
        return narrow.of_head(head)[:, :count] / unit, rest

    def starts_with_minus_zero(self) -> bool:
        """Whether the first value is -0.0, which is negative to LAPACK and is lost in a product."""
        source = self._source
        if isinstance(source, SparseSource):
            return False
        if isinstance(source, ArraySource):
            source = source.rows(0, 2)
        row, _ = source.fold_after(1, lambda piece, start: 0, max)
        return bool(np.signbit(self._standardizer.of_head(row)[0, 0]))

    def _tall(self, source: Source) -> Source:
        return source.transposed() if self.is_transposed else source

    def _use_blocks(self, largest: float = 0.0) -> None:
        self.unit = float(binary_scale(largest))
        self._tiles: Tiles = StandardisedTiles(self._source, self._standardizer, self.unit)
        self._by_column = False
        self._offset: tuple[Reals, ...] = ()
        self._row_weights: Reals | None = None
        self._column_weights: Reals | float = 1.0

    def _use_stored_values(self, source: Source, columns: Columns | None) -> None:
        """Centre and scale the vectors and not the matrix, wherever that loses no digits."""
        self._use_blocks()
        if not isinstance(source, ArraySource | SparseSource):
            return
        center, scale, norms = columns or (None, None, None)
        if scale is not None and not within(SAFE_VALUES, np.abs(scale)).all():
            return
        weights = None if scale is None else 1 / scale
        stored: tuple[Tiles, bool] | None = None
        if center is not None:
            assert norms is not None
            if not norms.all():  # A constant column must give exact zeros, as it does in R.
                weights = (norms != 0) * (1.0 if weights is None else weights)
            offsets = np.abs(center if weights is None else center * weights)
            far = offsets * np.sqrt(source.shape[0]) > MAX_CANCELLATION * norms.max()
            if far.any() and isinstance(self._source, ArraySource):
                stored, center = (ArrayTiles(self._source, self._standardizer.center), False), None
            elif far.any() and isinstance(source, SparseSource):
                source, center = _less(source, center * far), center * ~far
        stored = stored or stored_tiles(self._tall(source))
        assert stored is not None
        self._tiles, self._by_column = stored
        if center is not None:
            ones = np.ones(source.shape[0])
            self._offset = (center, ones) if self.is_transposed else (ones, center)
        if self.is_transposed:
            self._row_weights = weights
        elif weights is not None:
            self._column_weights = weights

    def _largest_value(self, source: Source, standardizer: Standardizer) -> float:
        check_finite(source)
        tiles = StandardisedTiles(self._source, self._standardizer)
        largest = tiles.fold(lambda piece: max(np.abs(t.values).max() for t in piece), max)
        if not np.isfinite(largest):  # Centring or scaling overflowed.
            check_finite(standardizer.whole(source))
        return float(largest)


def _less(source: SparseSource, shift: Array) -> SparseSource:
    """A copy less `shift`. A column so far from zero was full already, so none is filled in."""
    from scipy.sparse import csr_array

    ones = csr_array(np.ones((source.shape[0], 1)))
    return SparseSource(source.matrix - ones @ csr_array(shift[None, :]))


def _both(v: Reals, weights: Reals | None, previous: Reals, tiles: Iterable[Tile]) -> _Pair:
    parts, z = [], np.zeros(len(v))
    for rows, values, transpose in tiles:
        w = values.dot(v)
        if weights is not None:
            w *= weights[rows]
        w -= previous[rows]
        parts.append(w)
        z += transpose.dot(w if weights is None else w * weights[rows])
    return parts, z


def _join(a: _Pair, b: _Pair) -> _Pair:
    return a[0] + b[0], a[1] + b[1]


def _combine_rows(v: Reals, tiles: Iterable[Tile]) -> Reals:
    return reduce(iadd, (transpose.dot(v[rows]) for rows, _, transpose in tiles))  # type: ignore[no-any-return]


def _times(v: Reals, tiles: Iterable[Tile]) -> list[Reals]:
    return [values.dot(v) for _, values, _ in tiles]
