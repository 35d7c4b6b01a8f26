"""The long double in which R sums: x87's 80-bit format, whose significand has 64 bits.

NumPy has that type on x86 outside Windows. Elsewhere `Emulated` rounds pairs of doubles to the same
64 bits. A more accurate sum would not do, since on repeated values R's roundings add up.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..arrays import REAL, Array, Reals
from ..elementwise import two_sum

IS_NATIVE = bool(np.finfo(np.longdouble).nmant == 63)

Extended: TypeAlias = Any
"""An array of `np.longdouble`, or an `Emulated` one."""

_EXPONENT_BITS = 0x7FF << 52
_HEAD_BITS = -1 << 27
"""Keeps 26 bits of a double's 53, so that the product of two heads is exact."""

_BLOCK = 2**16
"""Long doubles worked on at a time: 1 MB, which stays in the cache."""

_EMULATED_BLOCK = 2**14
"""Terms emulated at a time: the dozen arrays that they need take 1.5 MB."""


def sum_in_order(terms: Array, axis: int = -1, dtype: Any = None) -> Array:
    """Sums taken term after term. NumPy may regroup additions, but not subtractions."""
    return 0.0 - np.subtract.reduce(terms, axis, dtype, initial=0.0)  # type: ignore[no-any-return]


def column_totals(x: Reals) -> Reals:
    """R's `colSums`. Without the native type, a sum that is not well within range is NaN."""
    return _column_quotients(x, 1)


def column_means(x: Reals) -> Reals:
    """R's `colMeans`, with the same proviso."""
    return _column_quotients(x, len(x))


def _column_quotients(x: Reals, count: int) -> Reals:
    if IS_NATIVE and x.size <= _BLOCK:
        return (sum_in_order(x, 0, np.longdouble) / count).astype(REAL)
    step = max(_BLOCK // max(len(x), 1), 128)  # All columns of tall data, or one block of wide.
    groups = (x[:, start : start + step] for start in range(0, max(x.shape[1], 1), step))
    return np.concatenate([(totals(blocks(group)) / count).astype(REAL) for group in groups])


def extended(x: Reals) -> Extended:
    """The same values in the wider type."""
    if IS_NATIVE:
        return x.astype(np.longdouble, order="C")
    return Emulated(np.ascontiguousarray(x), np.zeros(x.shape))


def blocks(x: Reals, shift: Extended = None) -> Iterator[Extended]:
    """Runs of rows of `x`, transposed and widened, less the column of numbers `shift`."""
    step = max((_BLOCK if IS_NATIVE else _EMULATED_BLOCK) // max(x.shape[1], 1), 1)
    for start in range(0, len(x), step):
        block = extended(x[start : start + step].T)
        if shift is not None:
            block -= shift
        yield block


def totals(blocks: Iterable[Extended]) -> Extended:
    """The sum of each row, term after term through all the blocks, which are overwritten."""
    sums: Extended = None
    for block in blocks:
        if not IS_NATIVE:
            sums = _add_in_order(sums, block.head, block.tail)
            continue
        if sums is not None:
            block[:, 0] += sums
        sums = sum_in_order(block)
    return sums


def add_products(sums: Extended, rows: Extended) -> Extended:
    """`sums + rows @ rows[0]`, term after term, for rows of a shifted block. None stands for 0."""
    if not IS_NATIVE:
        first = rows[0]
        high, low = rows.head * first.head, rows.head * first.tail
        low += rows.tail * (first.head + first.tail)
        rounder = _rounder((high + low).view(np.int64))
        low += rounder
        low -= rounder
        return _add_in_order(sums, high, low)
    if sums is None:
        return rows.dot(rows[0])
    # `dot` starts from zero, so its first term is made to be the sum so far, times 1.
    factors, first = rows[0].copy(), rows[:, 0].copy()
    factors[0], rows[:, 0] = 1, sums + first * first[0]
    sums = rows.dot(factors)
    rows[:, 0] = first
    return sums


@dataclass(frozen=True)
class Emulated:
    """Values `head + tail`. The operators give a head of 26 bits, and a tail with the other 38.

    Each result is found to 79 bits and then rounded, so that about one in 2**15 is rounded the
    wrong way. That is far below the last place of a sum, which has 11 bits to spare besides.
    """

    head: Reals
    tail: Reals

    @property
    def shape(self) -> tuple[int, ...]:
        return self.head.shape

    def __getitem__(self, key: Any) -> "Emulated":
        return Emulated(self.head[key], self.tail[key])

    def __add__(self, other: "Emulated") -> "Emulated":
        total, lost = two_sum(self.head, other.head)
        return _rounded(total, lost + self.tail + other.tail)

    def __sub__(self, other: "Emulated") -> "Emulated":
        return self + Emulated(-other.head, -other.tail)

    def __truediv__(self, count: int) -> "Emulated":
        total = _rounded(self.head, self.tail)
        quotient = _head(total.head / count)
        high, low = count & -1 << 26, count % 2**26  # Their products with a head are exact.
        remainder = total.head - quotient * high - quotient * low + total.tail
        return _rounded(quotient, remainder / count)

    def astype(self, dtype: np.dtype[np.float64]) -> Reals:
        """The nearest doubles."""
        return np.add(self.head, self.tail, dtype=dtype)


def _head(x: Reals) -> Reals:
    return (x.view(np.int64) & _HEAD_BITS).view(REAL)


def _rounder(bits: Array) -> Reals:
    """Doubles whose last place is the 64th of the values with these bits.

    Adding one to something small, and taking it away again, rounds that to this place.
    """
    return (bits & _EXPONENT_BITS).view(REAL) * (1.5 * 2.0**-11)


def _split(high: Reals, low: Reals) -> tuple[Reals, Reals, Reals]:
    """The head, the tail and the rounder of `high + low`."""
    head = _head(high + low)
    tail = (high - head) + low
    # Just short of a power of two, the last place is half as large.
    return head, tail, _rounder(head.view(np.int64) - (head * tail < 0))


def _rounded(high: Reals, low: Reals) -> Emulated:
    head, tail, rounder = _split(high, low)
    return Emulated(head, (tail + rounder) - rounder)


def _add_in_order(sums: Emulated | None, high: Reals, low: Reals) -> Emulated:
    """`sums` plus the terms `high + low` along each row, rounded to 64 bits after every term.

    Each term is cut into a coarse part, on a grid where sums are exact, and a fine rest. The coarse
    sums show the size of each partial sum, and so its last place. One chain of doubles then takes
    three steps for each term: it adds the fine part, adds the rounder, and takes that away.
    """
    head, tail = (0.0, 0.0) if sums is None else (sums.head, sums.tail)
    coarse = high + low
    grid = 4 * (np.abs(coarse).sum(axis=1) + np.abs(head))
    start = (head + tail + grid) - grid
    coarse += grid[:, None]
    coarse -= grid[:, None]
    negated_steps = np.empty((*high.shape, 3))
    negated_fine = np.subtract(coarse - high, low, out=negated_steps[..., 0])
    negated_fine[:, 0] -= (head - start) + tail
    coarse[:, 0] += start
    bits = coarse.cumsum(axis=1, out=coarse).view(np.int64)
    rounder = _rounder(bits)
    # Within 2**-30 of a power of two, it takes the fine sums to tell on which side a sum is.
    if not ((bits + 2**22) & (2**52 - 2**23)).all():
        rounder = _split(coarse, -negated_fine.cumsum(axis=1))[2]
    negated_steps[..., 1], negated_steps[..., 2] = -rounder, rounder
    fine = np.subtract.reduce(negated_steps.reshape(len(high), -1), axis=1, initial=0)
    return Emulated(coarse[:, -1].copy(), fine)
