"""Pearson's covariances over each pair's complete rows, with R's last bits."""

import numpy as np

from ..arrays import REAL, Array, Reals
from ..sources.threads import parallel_map
from . import extended
from .extended import sum_in_order
from .tridiagonal import MAX_REPLAYED_ORDER

_MOST_TERMS = 2**25
"""The limit on rows times pairs, as in 40,000 rows of 40 columns. R takes about 0.5 s for these."""

_BATCH_TERMS = 2**15
"""Long doubles worked on at a time. The three arrays of them take 1.5 MB of the cache."""


def are_pairs_replayed(shape: tuple[int, int]) -> bool:
    """Whether data of this shape gets R's last bits. The emulated long double has no roots."""
    count, width = shape
    is_small = width <= MAX_REPLAYED_ORDER and count * width * (width + 1) <= 2 * _MOST_TERMS
    return is_small and extended.IS_NATIVE


def replay_pairs(x: Reals, values: Reals, correlate: bool) -> None:
    """Put R's own covariances or correlations in place of the accurate `values`.

    Values that are not finite stay. So do zeros, as R may find rounding error in a constant column.
    """
    first, second = np.nonzero(np.triu(np.isfinite(values) & (values != 0)))
    columns = np.ascontiguousarray(x.T)
    absent = np.isnan(columns)
    step = _BATCH_TERMS // len(x) + 1

    def replay(start: int) -> None:
        i, j = first[start : start + step], second[start : start + step]
        present = ~(absent[i] | absent[j])
        count = np.count_nonzero(present, axis=1)
        a, b = _centred(columns[i], present, count), _centred(columns[j], present, count)
        found = _products(a, b) / (count - 1)
        if correlate:
            found /= np.sqrt(_products(a, a) / (count - 1)) * np.sqrt(_products(b, b) / (count - 1))
            found = found.clip(-1, 1)
        values[i, j] = values[j, i] = found.astype(REAL)

    starts = range(0, len(first), step)
    list((parallel_map if len(starts) > 1 else map)(replay, starts))


def _centred(rows: Reals, present: Array, count: Array) -> Array:
    """Each row less its unrounded mean, and zero where a value of the pair is absent."""
    wide = np.where(present, rows, 0.0).astype(np.longdouble)
    means = sum_in_order(wide) / count
    return np.subtract(wide, means[:, None], out=wide, where=present)


def _products(a: Array, b: Array) -> Array:
    """Row by row. With no BLAS for long doubles, NumPy takes these sums in order."""
    return (a[:, None, :] @ b[:, :, None])[:, 0, 0]
