"""Householder QR and bidiagonalisation with the reference's rounding.

A reflection takes its sign from its pivot. Dummy variables, designed experiments and dependent
columns make pivots that are zero but for rounding, so only the same roundings give the same signs.
Up to 128 columns, LAPACK 3.12.1 applies one reflection at a time (`dlarfg`, then `dlarf1f`), and
the reference BLAS sums in order with no fused multiply-add. NumPy's ufuncs can repeat that.
"""

import math
from typing import NamedTuple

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
# Up to this many values NumPy makes one step, and up to _FEW a Python loop is quicker than NumPy.
_NUMPY_BUFFER, _FEW = 8192, 64


def replay_qr(a: Reals, from_right: bool) -> Reals:
    """`dgeqrf` of the tall `a` in place, or `dgelqf` of its transpose; gives `tau`."""
    width, signed_zeros = a.shape[1], _has_negative_zero(a)
    steps = (_reflect(a[j:, j:], from_right, signed_zeros) for j in range(width))
    if a.size < _THREADED_ELEMENTS:
        return np.fromiter(steps, float, width)
    tau = np.zeros(width)
    with progress(width * (width + 1) // 2, " columns") as advance:
        for j, tau[j] in enumerate(steps):
            advance(width - j)
    return tau


def replay_bidiagonalisation(a: Reals) -> tuple[Reals, Reals, Reals, Reals]:
    """`dgebrd` of `a` in place; gives `d`, `e`, and `tau` for the left and for the right."""
    is_wide, signed_zeros = len(a) < a.shape[1], _has_negative_zero(a)
    tall = a.T if is_wide else a
    rows, size = tall.shape
    results = np.zeros((4, size))
    d, e, first, second = results[0], results[1], results[2], results[3]
    for j in range(min(size, rows - 1)):
        first[j] = _reflect(tall[j:, j:], is_wide, signed_zeros)
        if j + 2 < size:
            second[j] = _reflect(tall[j:, j + 1 :].T, not is_wide, signed_zeros)
    d[:], e[:-1] = tall.diagonal(), tall.diagonal(1)
    return (d, e, second, first) if is_wide else (d, e, first, second)


def reflection(pivot: float, squares: float) -> tuple[float, float, float]:
    """`dlarfg` of a vector whose entries after the pivot have this sum of squares.

    Gives what the pivot becomes, `tau`, and the factor that turns those entries into `v`.
    """
    if squares < SAFE_SUMS[0]:
        return pivot, 0.0, 1.0
    small, large = abs(pivot), math.sqrt(squares)
    if small > large:
        small, large = large, small
    ratio = small / large
    length = -math.copysign(large * math.sqrt(1 + ratio * ratio), pivot)
    return length, (length - pivot) / length, 1 / (pivot - length)


def _has_negative_zero(a: Reals) -> bool:
    """-0.0 has the bits of the lowest integer. No sum makes one unless both its terms are."""
    return bool(np.count_nonzero(a) < a.size and a.view(np.int64).min() == -(2**63))


def _reflect(a: Reals, from_right: bool, signed_zeros: bool) -> float:
    """Reflect the first column onto its first entry, and leave `v` below that. Gives `tau`."""
    tail, unit = a[1:, 0], 1.0
    squares = _sum_of_squares(tail)
    if squares < SAFE_SUMS[0] and tail.any():  # LAPACK rescales too, and as exactly.
        unit = float(binary_scale(max(np.abs(tail).max(), abs(a[0, 0]) * SAFE_SUMS[0])))
        tail /= unit
        squares = _sum_of_squares(tail)
    length, tau, factor = reflection(a.item(0) / unit, squares)
    if tau:
        tail *= factor
        if a.shape[1] > 1:
            a[0, 0] = 1.0
            used = _without_last_zeros(a) if signed_zeros else a
            _Reflection(used[:, :1], tau, from_right, signed_zeros).apply(used[:, 1:])
        a[0, 0] = length * unit
    return tau


def _sum_of_squares(values: Reals) -> float:
    if len(values) > _FEW:
        column, buffer = values[:, None], np.empty((min(len(values), _TILE_ELEMENTS), 1))
        return -_negated_products(column, column, buffer).item()
    total = 0.0  # The built-in `sum` would compensate for its rounding.
    for value in values.tolist():
        total += value * value
    return total


def _without_last_zeros(a: Reals) -> Reals:
    """LAPACK leaves out the rows where `v` has ended in zeros, and then last columns of zeros."""
    a = a[: np.flatnonzero(a[:, 0])[-1] + 1]
    return a[:, : np.flatnonzero(a.any(axis=0))[-1] + 1]


class _Reflection(NamedTuple):
    """`I - tau v v'`, where `v` is one column that starts with 1."""

    v: Reals
    tau: float
    from_right: bool
    signed_zeros: bool

    def apply(self, a: Reals) -> None:
        if a.size < _NUMPY_BUFFER:
            self._to_tile(a, np.empty_like(a))
        elif a.size < _THREADED_ELEMENTS:
            self._to_columns(a)
        else:
            shares = np.array_split(a, min(worker_count(), a.shape[1]), axis=1)
            list(parallel_map(self._to_columns, shares))

    def _to_columns(self, a: Reals) -> None:
        step = max(_TILE_ELEMENTS // len(a), 1)
        buffer = np.empty((min(len(a), _TILE_ELEMENTS), step), order="F")
        usual = np.setbufsize(_FEW)  # Copying columns to NumPy's buffer would double the time.
        try:
            for start in range(0, a.shape[1], step):
                tile = a[:, start : start + step]
                self._to_tile(tile, buffer[:, : tile.shape[1]])
        finally:
            np.setbufsize(usual)

    def _to_tile(self, a: Reals, buffer: Reals) -> None:
        v, tau, from_right, signed_zeros = self
        w = a[0] - _negated_products(a[1:], v[1:], buffer)  # The first row is added last.
        if signed_zeros:
            w += 0.0  # Its sum starts from +0.0.
        for start in range(0, len(a), _TILE_ELEMENTS):
            part, own = a[start : start + _TILE_ELEMENTS], v[start : start + _TILE_ELEMENTS]
            # The side decides which factor is multiplied by `tau` first.
            factors = (own * -tau, w) if from_right else (own, w * -tau)
            change = np.multiply(*factors, buffer[: len(part)])
            if signed_zeros:  # `dger` skips these, and adding -0.0 changes nothing.
                skipped = (
                    own == 0
                    if from_right
                    else (w == 0) & (np.arange(len(own)) + start > 0)[:, None]
                )
                np.copyto(change, -0.0, where=skipped)
            part += change


def _negated_products(a: Reals, v: Reals, buffer: Reals) -> Reals:
    """`-a' v`, each sum taken term by term. NumPy adds in pairs, but it subtracts in order."""
    totals: Reals = np.subtract.reduce(
        np.multiply(a[: len(buffer)], v[: len(buffer)], buffer[: len(a)]), initial=0.0
    )
    for start in range(len(buffer), len(a), len(buffer)):  # Only a lone column can be longer.
        part, own = a[start : start + len(buffer)], v[start : start + len(buffer)]
        totals = np.subtract.reduce(np.multiply(part, own, buffer[: len(part)]), initial=totals[0])
    return totals
