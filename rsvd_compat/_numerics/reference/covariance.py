"""Covariances with R's last bits, on which some signs of their eigenvectors depend."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import REAL, Reals
from ..sources.progress import progress
from ..sources.threads import parallel_map
from .extended import Extended, column_totals, extended, inner_products, row_totals
from .tridiagonal import MAX_REPLAYED_ORDER

_MOST_WORK = 2**27
"""The limit on `n * p * max(p, 32)`, at which R and the replay both take about 0.15 s.

Centring a value costs as much as multiplying it by a dozen others, whence the floor under `p`.
"""

_THREADED_WORK = 2**22
"""From here a replay takes milliseconds, which repays the hand-over to other threads."""

_GROUP_ELEMENTS = 2**14
"""Short columns are taken in groups, so that a call into NumPy has microseconds of work."""


def can_replay(shape: tuple[int, int]) -> bool:
    """Whether data of this shape gets R's last bits."""
    return shape[0] > 1 and shape[1] <= MAX_REPLAYED_ORDER and _work(shape) <= _MOST_WORK


def _work(shape: tuple[int, ...]) -> int:
    return shape[0] * shape[1] * max(shape[1], 32)


def sample_covariances(x: Reals) -> Reals:
    """R's `cov(x)`, in long doubles. R refines each mean once, and then rounds it to a double."""
    count = len(x)

    def centre(columns: Reals) -> Extended:
        values = extended(columns)
        means = row_totals(values)[:, None] / count
        means = means + row_totals(values - means)[:, None] / count
        return values - extended(means.astype(REAL))

    return _by_pairs(x, centre, lambda a, b: (inner_products(a, b) / (count - 1)).astype(REAL))


def covariances_of_exact_sums(sums: Reals, count: int) -> Reals:
    """R's `cov` where the sums of products have no rounding error, as with ranks."""
    return (extended(sums) / (count - 1)).astype(REAL)  # type: ignore[no-any-return]


def princomp_covariances(x: Reals) -> Reals:
    """Those with divisor `n`. R weights rows by `1 / n`, removes the bias, and puts it back."""
    weight = 1 / len(x)

    def centre(columns: Reals) -> Reals:
        columns = np.ascontiguousarray(columns)
        return np.sqrt(weight) * (columns - column_totals(weight * columns.T)[:, None])  # type: ignore[no-any-return]

    # The reference `dsyrk` sums in doubles, in order.
    cross = _by_pairs(x, centre, lambda a, b: 0 - np.subtract.reduce(a[:, None] * b, 2, initial=0))
    squared_weights = column_totals(np.full((len(x), 1), weight * weight))
    return cross / (1 - squared_weights) * (1 - weight)


def _by_pairs(
    x: Reals, centre: Callable[[Reals], Any], products: Callable[[Any, Any], Reals]
) -> Reals:
    """The symmetric matrix of `products` of the centred columns, which both get as rows."""
    count, width = x.shape
    step = max(_GROUP_ELEMENTS // count, 1)
    if step >= width:
        columns = centre(x.T)
        return products(columns, columns)
    run = parallel_map if _work(x.shape) >= _THREADED_WORK else map
    starts = range(0, width, step)
    groups = list(run(lambda start: centre(x.T[start : start + step]), starts))

    def strip(i: int) -> Reals:
        return np.hstack([products(groups[i], later) for later in groups[i:]])

    out = np.empty((width, width))
    with progress(width, " columns") as advance:
        for start, values in zip(starts, run(strip, range(len(groups))), strict=True):
            out[start : start + step, start:], out[start:, start : start + step] = values, values.T
            advance(len(values))
    return out
