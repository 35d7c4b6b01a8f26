"""The long double in which R sums: x87's 80-bit format, whose significand has 64 bits.

NumPy has that type on x86 outside Windows. Elsewhere `Emulated` rounds pairs of doubles to the same
64 bits. A more accurate sum would not do, since on repeated values R's roundings add up.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..arrays import REAL, Array, Reals

IS_NATIVE = bool(np.finfo(np.longdouble).nmant == 63)

Extended: TypeAlias = Any
"""An array of `np.longdouble`, or an `Emulated` one."""

_EXPONENT_BITS = 0x7FF << 52
_HEAD_BITS = -1 << 27
"""Keeps 26 bits of a double's 53, so that the product of two heads is exact."""

_CHUNK = 2**14
"""Terms emulated at a time: the dozen arrays that they need fit in a cache of 2 MB."""


def column_totals(x: Reals) -> Reals:
    """R's `colSums`. Without the native type, a sum that is not well within range is NaN."""
    return _column_totals(x).astype(REAL)  # type: ignore[no-any-return]


def column_means(x: Reals) -> Reals:
    """R's `colMeans`, with the same proviso."""
    return (_column_totals(x) / len(x)).astype(REAL)  # type: ignore[no-any-return]


def _column_totals(x: Reals) -> Extended:
    if not IS_NATIVE:
        return row_totals(extended(x.T))
    return 0 - np.subtract.reduce(x, axis=0, dtype=np.longdouble, initial=0)


def extended(x: Reals) -> Extended:
    """The same values in the wider type."""
    return (
        x.astype(np.longdouble, order="C")
        if IS_NATIVE
        else Emulated(x, np.broadcast_to(0.0, x.shape))
    )


def row_totals(x: Extended) -> Extended:
    """The sum of each row, term after term. NumPy may regroup additions, but not subtractions."""
    if IS_NATIVE:
        return 0 - np.subtract.reduce(x, axis=1, initial=0)
    count, length = x.head.shape
    step = max(_CHUNK // max(length, 1), min(count, 16), 1)
    totals = np.zeros((2, count))
    for start in range(0, count, step):
        rows = slice(start, start + step)
        totals[:, rows] = _chain(_chunks(x[rows], min(step, count)))
    return _rounded(*totals)


def inner_products(x: Extended, y: Extended) -> Extended:
    """`x @ y.T`, each sum taken term after term."""
    if IS_NATIVE:
        return x.dot(y.T)
    pairs = len(x.head) * len(y.head)
    chunks = zip(_chunks(x[:, None], pairs), _chunks(y, pairs), strict=True)
    return _rounded(*_chain(_product(*a, *b) for a, b in chunks))


@dataclass(frozen=True)
class Emulated:
    """Values `head + tail`. Arithmetic gives a head of 26 bits, and a tail with the other 38.

    Each result is found to 79 bits and then rounded, so that about one in 2**15 is rounded the
    wrong way. That is far below the last place of a sum, which has 11 bits to spare besides.
    """

    head: Reals
    tail: Reals

    def __getitem__(self, key: Any) -> "Emulated":
        return Emulated(self.head[key], self.tail[key])

    def __add__(self, other: "Emulated") -> "Emulated":
        total = self.head + other.head
        part = total - self.head
        lost = (self.head - (total - part)) + (other.head - part)  # Knuth's two-sum.
        return _rounded(total, lost + self.tail + other.tail)

    def __sub__(self, other: "Emulated") -> "Emulated":
        return self + Emulated(-other.head, -other.tail)

    def __truediv__(self, count: int) -> "Emulated":
        quotient = _head(self.astype(REAL) / count)
        high, low = count & -1 << 26, count % 2**26  # Their products with a head are exact.
        return _rounded(
            quotient, (self.head - quotient * high - quotient * low + self.tail) / count
        )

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


def _chunks(x: Emulated, sums: int) -> Iterator[tuple[Reals, Reals]]:
    step = max(_CHUNK // sums, 16)
    for start in range(0, x.head.shape[-1], step):
        part = x[..., start : start + step]
        yield np.ascontiguousarray(part.head), part.tail


def _product(a: Reals, a_tail: Reals, b: Reals, b_tail: Reals) -> tuple[Reals, Reals]:
    """Rounded to 64 bits, and the same in either order, so that covariances are symmetric."""
    high, low = a * b, a * b_tail
    low += a_tail * b
    low += a_tail * b_tail
    rounder = _rounder((high + low).view(np.int64))
    low += rounder
    low -= rounder
    return high, low


def _chain(chunks: Iterator[tuple[Reals, Reals]]) -> tuple[Any, Any]:
    """Sums of `high + low` along the last axis, rounded to 64 bits after every term.

    Each term is cut into a coarse part, on a grid where sums are exact, and a fine rest. The coarse
    sums show the size of each partial sum, and so its last place. One chain of doubles then takes
    three steps for each term: it adds the fine part, adds the rounder, and takes that away.
    """
    total: Any = 0.0
    rest: Any = 0.0
    for high, low in chunks:
        coarse = high + low
        grid = 4 * (np.abs(coarse).sum(axis=-1) + np.abs(total))
        start = (total + rest + grid) - grid
        coarse += grid[..., None]
        coarse -= grid[..., None]
        steps = np.empty((*high.shape, 3))
        np.subtract(coarse - high, low, out=steps[..., 0])
        steps[..., 0, 0] -= (total - start) + rest
        coarse[..., 0] += start
        total = coarse.cumsum(axis=-1, out=coarse)[..., -1]
        rounder = _rounder(coarse.view(np.int64))
        # Within 2**-30 of a power of two, it takes the fine sums to tell on which side a sum is.
        if not ((coarse.view(np.int64) + 2**22) & (2**52 - 2**23)).all():
            rounder = _split(coarse, -steps[..., 0].cumsum(axis=-1))[2]
        steps[..., 1], steps[..., 2] = -rounder, rounder
        rest = np.subtract.reduce(steps.reshape(*total.shape, -1), axis=-1, initial=0)
    return total, rest
