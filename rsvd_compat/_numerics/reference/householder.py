"""Householder QR and bidiagonalisation with the reference's rounding.

A reflection takes its sign from its pivot. Dummy variables, designed experiments and dependent
columns make pivots that are zero but for rounding, so only the same roundings give the same signs.
Up to 128 columns, LAPACK 3.12.1 applies one reflection at a time (`dlarfg`, then `dlarf1f`), and
the reference BLAS sums in order with no fused multiply-add. NumPy's ufuncs can repeat that.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from ..arrays import Reals
from ..scaling import SAFE_SUMS, binary_scale
from ..sources.progress import progress
from ..sources.threads import parallel_map, worker_count

UNBLOCKED_COLUMNS = 128
"""Above this, `dgeqrf` and `dgebrd` work in blocks, which nothing here repeats."""

# A tile and its products fill 1 MB, which a core's cache holds.
_TILE_ELEMENTS = 2**16
# Handing work to threads costs about 0.2 ms, and an element about 2 ns.
_THREADED_ELEMENTS = 2**18


def replay_qr(a: Reals, from_right: bool) -> Reals:
    """`dgeqrf` of the tall `a` in place, or `dgelqf` of its transpose; gives `tau`."""
    width = a.shape[1]
    tau, signed_zeros = np.zeros(width), _has_negative_zero(a)
    with progress(width * (width + 1) // 2, " columns") as advance:
        for j in range(width):
            tau[j] = _reflect(a[j:, j:], from_right, signed_zeros)
            advance(width - j)
    return tau


def replay_bidiagonalisation(a: Reals) -> tuple[Reals, Reals, Reals, Reals]:
    """`dgebrd` of `a` in place; gives `d`, `e`, and `tau` for the left and for the right."""
    is_wide, signed_zeros = len(a) < a.shape[1], _has_negative_zero(a)
    tall = a.T if is_wide else a
    size = tall.shape[1]
    first, second = np.zeros((2, size))
    for j in range(size):
        first[j] = _reflect(tall[j:, j:], is_wide, signed_zeros)
        if j + 1 < size:
            second[j] = _reflect(tall[j:, j + 1 :].T, not is_wide, signed_zeros)
    left, right = (second, first) if is_wide else (first, second)
    return tall.diagonal().copy(), np.append(tall.diagonal(1), 0.0), left, right


def reflection(pivot: float, squares: float) -> tuple[float, float, float]:
    """`dlarfg` of a vector whose entries after the pivot have this sum of squares.

    Gives what the pivot becomes, `tau`, and the factor that turns those entries into `v`.
    """
    if squares < SAFE_SUMS[0]:
        return pivot, 0.0, 1.0
    small, large = sorted((abs(pivot), math.sqrt(squares)))
    ratio = small / large
    length = -math.copysign(large * math.sqrt(1 + ratio * ratio), pivot)
    return length, (length - pivot) / length, 1 / (pivot - length)


def _has_negative_zero(a: Reals) -> bool:
    """-0.0 has the bits of the lowest integer. No sum makes one unless both its terms are."""
    return bool(a.view(np.int64).min() == np.iinfo(np.int64).min)


def _reflect(a: Reals, from_right: bool, signed_zeros: bool) -> float:
    """Reflect the first column onto its first entry, and leave `v` below that. Gives `tau`."""
    column, v, unit = a[:, 0], a[1:, :1], 1.0
    squares = _products(v, v).item()
    if squares < SAFE_SUMS[0] and v.any():  # LAPACK rescales too, and as exactly.
        unit = float(binary_scale(np.abs(column).max()))
        column /= unit
        squares = _products(v, v).item()
    length, tau, factor = reflection(float(column[0]), squares)
    column[0] = length * unit
    if not tau:
        return 0.0
    v *= factor
    others = a[:, 1:]
    if signed_zeros:  # LAPACK leaves out the zeros that end `v`, and then columns of zeros.
        v = v[: np.flatnonzero(v)[-1] + 1]
        used = np.flatnonzero(others[: len(v) + 1].any(axis=0))
        others = others[: len(v) + 1, : used.max(initial=-1) + 1]
    apply = partial(_apply, v, -tau * v if from_right else v, tau, from_right, signed_zeros)
    if others.size < _THREADED_ELEMENTS:
        apply(others)
    else:
        shares = np.array_split(others, min(worker_count(), others.shape[1]), axis=1)
        list(parallel_map(apply, shares))
    return tau


def _apply(
    v: Reals, update: Reals, tau: float, from_right: bool, signed_zeros: bool, a: Reals
) -> None:
    """Take `tau [1, v] [1, v]' a` from `a`. The side decides which factor gets `tau`."""
    step = max(_TILE_ELEMENTS // len(v), 1)
    for start in range(0, a.shape[1], step):
        first, rest = a[0, start : start + step], a[1:, start : start + step]
        w = _products(rest, v) + first
        scaled = -tau * w
        first += scaled
        for rows in _runs(len(v)):
            change = np.multiply(update[rows], w if from_right else scaled, order="F")
            if signed_zeros:  # `dger` skips these, and adding -0.0 changes nothing.
                (change if from_right else change.T)[(v[rows, 0] if from_right else w) == 0] = -0.0
            rest[rows] += change


def _products(a: Reals, v: Reals) -> Reals:
    """`a' v`, each sum taken term by term. NumPy adds in pairs, but it subtracts in order."""
    negated: Reals = np.zeros(a.shape[1])
    for rows in _runs(len(v)):
        terms = np.multiply(a[rows], v[rows], order="F")
        # Several columns come only if they fit one tile.
        carried = negated[0] if rows.start else 0.0
        negated = np.subtract.reduce(terms, axis=0, initial=carried)
    return 0.0 - negated


def _runs(count: int) -> Iterator[slice]:
    return (slice(start, start + _TILE_ELEMENTS) for start in range(0, count, _TILE_ELEMENTS))
