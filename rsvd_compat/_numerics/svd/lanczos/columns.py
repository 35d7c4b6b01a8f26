"""Each column's centre, scale and norm, from one pass over the data as it is stored."""

from collections.abc import Iterable
from copy import copy
from functools import partial, reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array, Reals
from ...scaling import SAFE_SUMS, within
from ...sources.base import ArraySource, Source
from ...sources.local import SparseSource
from ...stats.columns import Statistic, column_statistics, given
from .tiles import Tile, tiles_of

MAX_CANCELLATION = 16
"""How many times its result a difference's terms may be. That costs 4 bits of the 20 to spare."""


class Columns(NamedTuple):
    """What is subtracted from each column and what it is divided by, and its norm after both."""

    center: Array | None
    scale: Array | None
    norms: Reals


def measure_columns(source: Source, center: Statistic, scale: Statistic) -> Columns:
    """As `column_statistics`, but a sparse matrix is not made dense, even block by block."""
    count = source.shape[0]
    root = np.sqrt(max(count - 1, 1))
    if not isinstance(source, ArraySource | SparseSource):
        means, spreads = _by_two_passes(source, center)
    else:
        tiles = tiles_of(source)
        by_column = tiles.are_transposed
        sums, squares = tiles.fold(partial(_sums, by_column), _beside if by_column else iadd)
        means = sums / count if center is True else given(center)
        about = squares if means is None else squares - means * (2 * sums - count * means)
        spreads = np.sqrt(about) / root
        hard = ~(within(SAFE_SUMS, about) & (squares < MAX_CANCELLATION * about))
        if hard.any():
            means, spreads = _remeasured(source, center, hard, means, spreads)
    divisors = spreads if scale is True else given(scale)
    return Columns(
        means, divisors, (spreads if divisors is None else spreads / abs(divisors)) * root
    )


def _sums(by_column: bool, tiles: Iterable[Tile]) -> Reals:
    """Two rows: each column's sum and its sum of squares."""
    parts = (_of_tile(tile, by_column) for tile in tiles)
    return np.hstack(list(parts)) if by_column else reduce(iadd, parts)


def _beside(a: Reals, b: Reals) -> Reals:
    return np.hstack([a, b])


def _of_tile(tile: Tile, by_column: bool) -> Reals:
    columns = tile.values if by_column else tile.transpose
    ones = np.ones(columns.shape[1])
    if isinstance(columns, np.ndarray):
        return np.array([columns.dot(ones), np.einsum("ij,ij->i", columns, columns)])
    squares = copy(columns)
    if not squares.has_canonical_format:
        squares = columns.copy()
        squares.sum_duplicates()
    squares.data = np.square(squares.data)
    return np.array([columns.dot(ones), squares.dot(ones)])


def _by_two_passes(source: Source, center: Statistic) -> tuple[Array | None, Any]:
    return column_statistics(source, center, True)


def _remeasured(
    source: Source, center: Statistic, hard: Array, means: Array | None, spreads: Reals
) -> tuple[Array | None, Reals]:
    """Columns with a large offset, extreme values or no spread are measured about their centre."""
    if not isinstance(source, SparseSource):
        return _by_two_passes(source, center)
    chosen = np.flatnonzero(hard)
    columns = source.matrix[:, chosen]
    is_empty = np.ravel((columns != 0).sum(axis=0)) == 0
    if means is not None:
        is_empty &= means[chosen] == 0
    chosen, columns = chosen[~is_empty], columns[:, np.flatnonzero(~is_empty)]
    if len(chosen):
        own = center if isinstance(center, bool) else center[chosen]
        centres, spreads[chosen] = _by_two_passes(SparseSource(columns), own)
        if center is True and means is not None:
            means[chosen] = centres
    return means, spreads
