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

_COPIED_ENTRIES = 2**22


class Columns(NamedTuple):
    """What is subtracted from each column and what it is divided by, and its norm after both."""

    center: Array | None
    scale: Array | None
    norms: Reals


def measure_columns(source: Source, center: Statistic, scale: Statistic) -> Columns:
    """As `column_statistics`, but a sparse matrix is not made dense, even block by block."""
    count, is_wide = source.shape[0], source.shape[0] < source.shape[1]
    root = np.sqrt(max(count - 1, 1))
    tiles = tiles_of(source.transposed() if is_wide else source)
    by_column = tiles.are_transposed != is_wide
    sums, squares, mixed = tiles.fold(partial(_sums, by_column), _beside if by_column else iadd)
    means = sums / count if center is True else given(center)
    about = squares if means is None else squares - means * (2 * sums - count * means)
    spreads = np.sqrt(about) / root

    # Columns with a large offset, extreme values or no spread are measured about their centre.
    is_sound = within(SAFE_SUMS, about) & (squares < MAX_CANCELLATION * about)
    is_empty = (mixed == 0) & (squares == 0) & (means is None or means == 0)
    if not (is_sound | is_empty).all():
        source, again = _narrowed(source, np.flatnonzero(~(is_sound | is_empty)))
        own = center if isinstance(center, bool) else center[again]
        centres, spreads[again] = column_statistics(source, own, True)
        if center is True and means is not None:
            means[again] = centres
    divisors = spreads if scale is True else given(scale)
    norms = root * (spreads if divisors is None else spreads / abs(divisors))
    return Columns(means, divisors, norms)


def _narrowed(source: Source, chosen: Array) -> tuple[Source, Array | slice]:
    """The chosen columns and their places, or all columns if a copy would not be small."""
    if isinstance(source, SparseSource):
        return SparseSource(source.matrix[:, chosen]), chosen
    if isinstance(source, ArraySource) and len(chosen) * source.shape[0] < _COPIED_ENTRIES:
        return ArraySource(source.array[:, chosen]), chosen
    return source, slice(None)


def _sums(by_column: bool, tiles: Iterable[Tile]) -> Reals:
    parts = (_sums_of_rows(tile.values if by_column else tile.transpose) for tile in tiles)
    return np.hstack(list(parts)) if by_column else reduce(iadd, parts)


def _beside(a: Reals, b: Reals) -> Reals:
    return np.hstack([a, b])


def _sums_of_rows(a: Any) -> Reals:
    """Of the values, of their squares, and with weights that tell tiny values from none."""
    ones = np.ones(a.shape[1])
    if isinstance(a, np.ndarray):
        squares = np.einsum("ij,ij->i", a, a)
    else:
        squared = copy(a)
        if not squared.has_canonical_format:
            squared = a.copy()
            squared.sum_duplicates()
        squared.data = np.square(squared.data)
        squares = squared.dot(ones)
    return np.array([a.dot(ones), squares, a.dot(np.sqrt(np.arange(2.0, len(ones) + 2)))])
