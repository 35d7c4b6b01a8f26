"""Ranks, and Spearman's covariances."""

import numpy as np

from ..arrays import Array, Reals
from ..lapack.blas import multiply
from ..reference.covariance import covariances_of_exact_sums, is_replayed
from ..sources.base import ArraySource
from .covariance import Covariance, of_itself
from .pairs import batches, measure_pairs, of_centred_rows
from .pearson import pearson


def lowest_ranks(x: Reals) -> Array:
    """A row of ranks for each column: from 1, ties sharing their lowest, and 0 for NaN."""
    count, width = x.shape
    # Narrow integers sort faster; Kendall's keys need two bits to spare.
    ranks = np.empty((width, count), np.int32 if count < 2**29 else np.int64)

    def rank(columns: slice) -> None:
        values = x[:, columns].T.copy()
        absent = np.isnan(values)
        values[absent] = np.inf  # NumPy's vectorised sort gives up on NaN.
        order = values.argsort(axis=1)
        order += np.arange(len(values))[:, None] * count
        out = ranks[columns]
        out.reshape(-1)[order] = run_starts(values.take(order), ranks.dtype) + 1
        out[absent] = 0

    for _ in batches(rank, width, count, " columns"):
        pass
    return ranks


def run_starts(ordered: Array, dtype: np.dtype[np.integer]) -> Array:
    """For each entry of sorted rows, the position of the first that equals it. This broadcasts."""
    positions = np.arange(ordered.shape[1], dtype=dtype)[None, :]
    changes = ordered[:, 1:] != ordered[:, :-1]
    if changes.all():
        return positions
    starts = np.zeros(ordered.shape, dtype)
    np.multiply(changes, positions[:, 1:], out=starts[:, 1:])
    return np.maximum.accumulate(starts, axis=1, out=starts)


def spearman(x: Reals, y: Reals | None) -> Covariance:
    """Covariances of average ranks, each pair ranked over the rows where neither is NaN."""
    left, right = lowest_ranks(x), None if y is None else lowest_ranks(y)
    ranks = _ranked(left)
    if right is None and is_replayed(x.shape):
        # Products of ranks are quarters, and sum to n**3 / 12 at most: exactly, to 300,000 rows.
        sums = multiply(ranks.array.T, ranks.array)
        result = of_itself(covariances_of_exact_sums(sums, len(x)), len(x))
    else:
        result = pearson(ranks, None if right is None else _ranked(right), reference_rounding=False)
    incomplete = ~np.outer(left.all(axis=1), (left if right is None else right).all(axis=1))
    measure_pairs(result, incomplete, _row_by_row, left, right)
    return result


def _ranked(lowest: Array) -> ArraySource:
    ranks = np.empty(lowest.shape)
    for _ in batches(
        lambda rows: _centred_ranks(lowest[rows], ranks[rows]),
        len(lowest),
        lowest.shape[1],
        " columns",
    ):
        pass
    return ArraySource(ranks.T)


def _centred_ranks(lowest: Array, out: Reals | None = None) -> Reals:
    """Each row's average ranks among its entries that are not 0, less their mean; 0 stays.

    Of m values, t tied ones that end at rank c have the average rank c - (t - 1) / 2. The mean is
    (m + 1) / 2, so twice the centred rank is the whole number 2 c - t - m.
    """
    rows, bins = len(lowest), lowest.shape[1] + 1
    places = lowest + np.arange(rows)[:, None] * bins
    ties = np.bincount(places.reshape(-1), minlength=rows * bins).reshape(rows, bins)
    ties[:, 0] = 0
    twice = ties.cumsum(axis=1)
    ties += twice[:, -1:]
    twice *= 2
    twice -= ties
    twice[:, 0] = 0
    return np.multiply(twice.take(places), 0.5, out=out)  # type: ignore[no-any-return]


def _row_by_row(x: Array, y: Array) -> Covariance:
    present = np.logical_and(x, y)
    count = np.count_nonzero(present, axis=1)
    return of_centred_rows(_centred_ranks(x * present), _centred_ranks(y * present), count)
