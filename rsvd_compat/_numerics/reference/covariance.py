"""Covariances with R's last bits, on which some signs of their eigenvectors depend."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from ..arrays import REAL, Reals
from ..sources.progress import progress
from ..sources.threads import parallel_map, worker_count
from . import extended as long_double
from .extended import Extended, add_products, blocks, column_totals, extended, sum_in_order, totals
from .tridiagonal import MAX_REPLAYED_ORDER

Result = TypeVar("Result")

_MOST_ROWS = 2**17
"""R and the replay both take 0.15 s for this many rows of 32 columns, and 2 s for 128 columns.

Fewer than 32 columns may have more rows, up to as many values. At most 128 MB are gathered.
"""

_THREADED_WORK = 2**22
"""From here a replay takes milliseconds, which repays the hand-over to other threads."""

_FEW_PRODUCTS = 2**17
"""Up to here, twice as many products in one call take less time than a call for each column."""

_BLOCK_ELEMENTS = 2**15
"""Doubles multiplied at a time: with their products, half a megabyte of the cache."""


def is_replayed(shape: tuple[int, int]) -> bool:
    """Whether data of this shape gets R's last bits."""
    count, width = shape
    return count > 1 and width <= MAX_REPLAYED_ORDER and count * min(width, 32) <= _MOST_ROWS * 32


def _work(shape: tuple[int, ...]) -> int:
    """Centring a value costs as much as its products with 32 columns."""
    return shape[0] * shape[1] * max(shape[1], 32)


def sample_covariances(x: Reals) -> Reals:
    """R's `cov(x)`, in long doubles."""
    count, width = x.shape
    if x.size * width <= _FEW_PRODUCTS and long_double.IS_NATIVE:
        centred = extended(x.T) - _refined_means(x)
        return _quotients(centred.dot(centred.T), count - 1)
    means = np.empty((width, 1))
    for columns, found in _shared_out(lambda columns: _refined_means(x[:, columns]), x.shape):
        means[columns] = found

    def products(columns: slice) -> list[Reals]:
        sums = dict.fromkeys(range(width)[columns])
        for block in blocks(x, extended(means)):
            sums = {i: add_products(total, block[i:]) for i, total in sums.items()}
            if not columns.start:  # The first thread reports for all, as their shares are equal.
                advance(block.shape[1])
        return [_quotients(total, count - 1) for total in sums.values()]

    with progress(count, " rows") as advance:
        return _symmetric(products, x.shape)


def _refined_means(x: Reals) -> Reals:
    """A column of means. R corrects each by the mean deviation from it, and then rounds it."""
    rough = totals(blocks(x))[:, None] / len(x)
    return (rough + totals(blocks(x, rough))[:, None] / len(x)).astype(REAL)  # type: ignore[no-any-return]


def _quotients(sums: Extended, divisor: int) -> Reals:
    return (sums / divisor).astype(REAL)  # type: ignore[no-any-return]


def covariances_of_exact_sums(sums: Reals, count: int) -> Reals:
    """R's `cov` where the sums of products have no rounding error, as with ranks."""
    return _quotients(extended(sums), count - 1)


def princomp_covariances(x: Reals) -> Reals:
    """Those with divisor `n`. R weights rows by `1 / n`, removes the bias, and puts it back."""
    count, width = x.shape
    weight: float = 1 / count
    step = _BLOCK_ELEMENTS // width
    means = column_totals(weight * x)[:, None]

    def products(columns: slice) -> list[Reals]:
        """The reference `dsyrk` sums in doubles, in order."""
        sums = {i: np.zeros(width - i) for i in range(width)[columns]}
        for start in range(0, count, step):
            block = np.subtract(x[start : start + step].T, means, order="C") * np.sqrt(weight)
            for i, total in sums.items():
                terms = block[i:] * block[i]
                terms[:, 0] += total
                total[:] = sum_in_order(terms)
        return list(sums.values())

    squared_weights = float(column_totals(np.full((count, 1), weight * weight))[0])
    return _symmetric(products, x.shape) / (1 - squared_weights) * (1 - weight)


def _shared_out(
    work: Callable[[slice], Result], shape: tuple[int, ...]
) -> Iterator[tuple[slice, Result]]:
    """Deal the columns out to threads in turn. Gives each share, with what `work` makes of it."""
    # The emulation makes many short calls, in which threads would only pass the GIL around.
    is_threaded = long_double.IS_NATIVE and _work(shape) >= _THREADED_WORK
    workers = min(worker_count(), shape[1]) if is_threaded else 1
    shares = [slice(first, None, workers) for first in range(workers)]
    return zip(shares, (parallel_map if workers > 1 else map)(work, shares), strict=True)


def _symmetric(products: Callable[[slice], list[Reals]], shape: tuple[int, ...]) -> Reals:
    """The matrix whose columns, from the diagonal on, `products` gives."""
    out = np.empty((shape[1], shape[1]))
    for columns, found in _shared_out(products, shape):
        for i, values in zip(range(len(out))[columns], found, strict=True):
            out[i, i:] = out[i:, i] = values
    return out
