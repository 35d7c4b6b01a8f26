"""Kendall's covariance: the sum of `sign(x[i] - x[j]) * sign(y[i] - y[j])` over all `i` and `j`.

Both routes count in whole numbers, so they give the same answer exactly.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, Reals
from ..sources.base import BLOCK_ELEMENTS
from .covariance import Covariance, of_itself
from .pairs import batches, measure_pairs
from .ranks import lowest_ranks, run_starts

_MAX_LEAF = 64
"""Runs up to this long have all their pairs compared. Their counts fit in 8 and 16 bits."""


def kendall(x: Reals, y: Reals | None) -> Covariance:
    """Kendall's covariances, each pair over the rows where neither is NaN."""
    left, right = lowest_ranks(x), None if y is None else lowest_ranks(y)
    route = by_signs if _signs_are_quicker(left, right) else by_sorting
    return route(left, right)


def _signs_are_quicker(x: Array, y: Array | None) -> bool:
    """Compare rough costs in nanoseconds. A wrong choice costs only time."""
    width, count = x.shape
    columns, pairs = (
        (width, width * (width + 1) / 2) if y is None else (width + len(y), width * len(y))
    )
    products = 1 if x.all() and (y is None or y.all()) else 4
    signs = count**2 * (0.5 * columns + 0.003 * pairs) * products
    # A batch sums `count` signs, or a block of them, in single precision: exact up to 2**24.
    return bool(signs < 200_000 + 20 * count * pairs) and count < 2**20


def by_signs(x: Array, y: Array | None) -> Covariance:
    """The definition as a matrix product: quadratic in the rows, but BLAS does the pairs."""
    split, count = x.shape
    ranks = (x if y is None else np.concatenate([x, y])).astype(np.float32)
    left, right = slice(split), slice(0 if y is None else split, None)
    present = np.sign(ranks)
    complete = present.all()
    # Rows are paired by rotation. Half a turn meets every pair of rows once, except that the
    # opposite rows of an even count meet twice.
    lags = count // 2
    turned, turned_present = (
        sliding_window_view(np.hstack([a, a]), count, axis=1)[:, 1:] for a in (ranks, present)
    )

    def sums(some: slice) -> list[Array]:
        signs = np.subtract(turned[:, some], ranks[:, None], order="C")
        signs.clip(-1, 1, out=signs)
        if 2 * some.stop == count:
            signs[:, -1, lags:] = 0
        signs = signs.reshape(len(ranks), -1)
        # Sums of so few ones are exact in single precision, which only NumPy's BLAS offers here.
        if complete:
            untied = np.einsum("ij,ij->i", signs, signs)
            return [signs[left] @ signs[right].T, untied[left, None], untied[None, right]]
        both = np.multiply(turned_present[:, some], present[:, None], order="C").reshape(
            signs.shape
        )
        signs *= both
        untied = np.abs(signs)
        x_untied = untied[left] @ both[right].T
        y_untied = x_untied.T if y is None else both[left] @ untied[right].T
        return [signs[left] @ signs[right].T, x_untied, y_untied]

    # However many columns there are, a batch has enough pairs of rows to keep BLAS busy.
    size = count * min(len(ranks), BLOCK_ELEMENTS // 4096)
    totals = None
    for _, terms in batches(sums, lags, size, " lags"):
        totals = totals or [np.zeros(term.shape) for term in terms]
        for total, term in zip(totals, terms, strict=True):
            total += term
    assert totals
    xy, xx, yy = (np.multiply(total, 2, out=total) for total in totals)
    return Covariance(xy, xx, yy, count if complete else present[left] @ present[right].T)


def by_sorting(x: Array, y: Array | None) -> Covariance:
    """Knight's method, n log n for each pair: sort by one column, count the other's inversions."""
    if y is None:
        # A column agrees with itself on every untied pair, and a rank counts the values below it.
        count = np.count_nonzero(x, axis=1)
        result = of_itself(np.diag(2.0 * (x.sum(axis=1, dtype=np.int64) - count)), count)
        wanted = ~np.eye(len(x), dtype=bool)
    else:
        wanted = np.ones((len(x), len(y)), bool)
        result = Covariance(np.empty(wanted.shape), np.zeros(1), np.zeros(1), 0)
    measure_pairs(result, wanted, _row_by_row, x, y)
    return result


def _row_by_row(x: Array, y: Array) -> Covariance:
    rows, count = x.shape
    levels = ((count - 1) // _MAX_LEAF).bit_length()
    leaf = -(-count >> levels)
    length, bits = leaf << levels, count.bit_length()
    # Padding and incomplete rows get rank 0 in both: tied together, and concordant with the rest.
    present = np.logical_and(x, y)
    keys: Array = np.zeros((rows, length), np.int32 if bits < 16 else np.int64)
    own = keys[:, :count]
    own[:] = x
    own <<= bits
    own |= y
    own *= present
    keys.sort(axis=1)
    y = (keys & ((1 << bits) - 1)).astype(y.dtype, copy=False)
    discordant = _sort_counting_inversions(y, leaf)
    used = np.count_nonzero(present, axis=1)
    x_untied, y_untied, either = (
        _untied_pairs(a, y.dtype) - used * (length - used) for a in (keys >> bits, y, keys)
    )
    xy = x_untied + y_untied - either - 2 * discordant
    return Covariance(2.0 * xy, 2.0 * x_untied, 2.0 * y_untied, used)


def _untied_pairs(ordered: Array, dtype: np.dtype[np.integer]) -> Array:
    return run_starts(ordered, dtype).sum(axis=1, dtype=np.int64)  # type: ignore[no-any-return]


def _sort_counting_inversions(values: Array, leaf: int) -> Array:
    """Sort each row, of `leaf` times a power of two entries, and count its pairs out of order."""
    rows, length = values.shape
    # Within a leaf, compare every pair.
    across = values.reshape(-1, leaf).T.copy()
    smaller_after = np.zeros(across.shape, np.uint8)
    for gap in range(1, leaf):
        smaller_after[:-gap] += (across[:-gap] > across[gap:]).view(np.uint8)
    inversions = (
        smaller_after.sum(axis=0, dtype=np.uint16).reshape(rows, -1).sum(axis=1, dtype=np.int64)
    )
    # Merge runs in twos, marking the later one in the lowest bit. Each of its entries moves
    # forward one place for each inversion that it has with the earlier run.
    values <<= 1
    marks, net_marks = np.empty_like(values), np.zeros_like(values)
    half = leaf
    while half < length:
        runs = values.reshape(-1, 2 * half)
        runs[:, half:] |= 1
        net_marks.reshape(runs.shape)[:, half:] += 1
        runs.sort(axis=1)
        values ^= np.bitwise_and(values, 1, out=marks)
        net_marks -= marks
        half *= 2
    if leaf == length:
        values.sort(axis=1)
    return inversions + np.einsum("ij,j->i", net_marks, np.arange(length))  # type: ignore[no-any-return]
