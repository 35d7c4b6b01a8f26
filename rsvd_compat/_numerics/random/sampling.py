"""Drawing positions from 0 to n - 1, by the methods that decide which ones R draws."""

import math

import numpy as np
from numpy.typing import NDArray

from .twister import Stream

Positions = NDArray[np.int64]
Weights = NDArray[np.float64]

# Where R changes its method, as its help for `sample` says.
_LARGE_POPULATION = 10**7
_ALIAS_FROM = 200


def draw(stream: Stream, n: int, size: int, replace: bool, weights: Weights | None) -> Positions:
    """`size` positions. `weights` are finite, not negative, and enough of them are positive."""
    if weights is None:
        if replace or size < 2:
            return stream.below(n, size)
        if n > _LARGE_POPULATION and size <= n / 2:
            return _skipping_repeats(stream, n, size)
        return _shuffled(stream, n, size)
    # A running sum, since a pairwise one would round differently.
    shares = weights / np.cumsum(weights)[-1]
    if replace and np.count_nonzero(n * shares > 0.1) > _ALIAS_FROM:
        return _by_alias(*stream.below_and_uniform(n, size), shares)
    order = np.argsort(-shares)
    ordered, uniforms = shares[order], stream.uniform(size)
    if replace:
        ranks = np.searchsorted(np.cumsum(ordered)[:-1], uniforms)
    else:
        ranks = _one_by_one(uniforms, ordered)
    # The order among equal shares is slow to find, and matters only if one of them is drawn.
    repeats = np.concatenate([[False], ordered[1:] == ordered[:-1], [False]])
    if (repeats[ranks] | repeats[ranks + 1]).any():
        order = _heapsort_order(shares)
    return order[ranks]


def _shuffled(stream: Stream, n: int, size: int) -> Positions:
    """Fisher and Yates's shuffle: each drawn item's place goes to the last one left."""
    from scipy.linalg.lapack import dlaswp

    # Seen from the far end, these are the row interchanges of a pivoted LU.
    pivots = n - 1 - stream.below_falling(n, size)
    items = dlaswp(np.arange(n - 1.0, -1, -1)[:, None], pivots, overwrite_a=True)
    return np.asarray(items[:size, 0], np.int64)


def _skipping_repeats(stream: Stream, n: int, size: int) -> Positions:
    """Draws with replacement, less those seen before. Needs no list of the population."""
    batches: list[Positions] = []
    seen: list[Positions] = []
    while size:
        batch = stream.below(n, size)
        order = np.argsort(batch)
        ascending = batch[order]
        starts = np.flatnonzero(np.diff(ascending, prepend=-1))
        values, firsts = ascending[starts], np.minimum.reduceat(order, starts)
        new = np.ones(len(values), np.bool_)
        for earlier in seen:
            new &= earlier.take(np.searchsorted(earlier, values), mode="clip") != values
        seen.append(values)
        kept = np.zeros(size, np.bool_)
        kept[firsts[new]] = True
        batches.append(batch[kept])
        size -= len(batches[-1])
    return np.concatenate(batches)


def _by_alias(cells: Positions, uniforms: Weights, shares: Weights) -> Positions:
    """Walker's alias method (Ripley, Stochastic Simulation, 1987)."""
    n = len(shares)
    scaled = shares * n
    poor, rich = np.flatnonzero(scaled < 1), np.flatnonzero(scaled >= 1)
    # Each poor cell is topped up by the current donor, which joins the queue once it is poor too.
    queue = np.concatenate([poor, rich[::-1]])
    heights = scaled[queue].tolist()
    donors: list[int] = []
    donor = len(poor) or n
    for cell in range(n - 1):
        if donor == n:
            break
        donors.append(donor)
        heights[donor] += heights[cell] - 1
        if heights[donor] < 1:
            donor += 1
    cutoffs, aliases = np.empty(n), np.arange(n, dtype=np.int64)
    cutoffs[queue] = heights
    aliases[queue[: len(donors)]] = queue[np.array(donors, np.int64)]
    return np.where(uniforms < cutoffs[cells], cells, aliases[cells])


def _heapsort_order(shares: Weights) -> Positions:
    """The order of `shares` from the largest, with ties as a heapsort leaves them."""
    keys, heap = shares.tolist(), list(range(len(shares)))

    def sink(item: int, hole: int, end: int) -> None:
        key = keys[item]
        while (child := 2 * hole + 1) < end:
            if child + 1 < end and keys[heap[child + 1]] < keys[heap[child]]:
                child += 1
            if key <= keys[heap[child]]:
                break
            heap[hole], hole = heap[child], child
        heap[hole] = item

    for root in reversed(range(len(heap) // 2)):
        sink(heap[root], root, len(heap))
    for end in reversed(range(1, len(heap))):
        item, heap[end] = heap[end], heap[0]
        sink(item, 0, end)
    return np.array(heap, np.int64)


def _one_by_one(uniforms: Weights, shares: Weights) -> Positions:
    """Without replacement: the first item at which the running sum of those left reaches a draw.

    Sums of whole blocks find it without a scan. They round differently from the running sum, so
    a draw that falls too near an item's edge for that not to matter is settled by the scan.
    """
    n = len(shares)
    width = math.isqrt(n)
    margin = 4 * n * 2.0**-52  # Either sum is wrong by at most n roundoffs of the total, 1.
    shares, left = shares.copy(), np.ones(n, np.bool_)
    before = np.concatenate([[0.0], np.cumsum(shares)[:-1]])[::width].copy()
    total = 1.0
    drawn = []
    for uniform in uniforms.tolist():
        target = total * uniform
        block = max(int(before.searchsorted(target)) - 1, 0)
        within = target - before[block]
        edges = np.add.accumulate(shares[block * width : (block + 1) * width])
        offset = min(int(edges.searchsorted(within)), len(edges) - 1)
        item = block * width + offset
        if not margin < edges[offset] - within < shares[item] - margin:
            items = np.flatnonzero(left)
            item = int(items[np.searchsorted(np.cumsum(shares[items])[:-1], target)])
        total -= shares[item]
        before[item // width + 1 :] -= shares[item]
        shares[item], left[item] = 0.0, False
        drawn.append(item)
    return np.array(drawn, np.int64)
