"""Where arithmetic overflows or underflows, and the exact rescaling that avoids it.

Doubles run from 2**-1074 to 2**1024, and lose digits below 2**-1022. The limits here allow for
sums of 2**40 terms, and for a unit roundoff of 2**-53.
"""

from typing import Any

import numpy as np

from .arrays import Array, Reals

SAFE_SUMS = (2.0**-929, 2.0**929)
"""Sums of squares, or other results, that are not squared again; about 1e-280 to 1e280.

Terms that underflow lose 2**40 * 2**-1075 in all, which is a roundoff of a roundoff of the lower
limit. The upper limit can be multiplied by a count and divided by a roundoff: 929 + 40 + 53 < 1024.
"""

SAFE_VALUES = (2.0**-390, 2.0**390)
"""Values that may be squared; about 1e-117 to 1e117.

If two of them differ in the last place, their column's variance is (2**-443)**2 / 2**40 or more,
which is a safe sum. `gesdd` and `geev` do no rescaling of their own between 2**-459 and 2**459.
"""

SYEVR_UNSCALED = (2.0**-255, 2.0**255)
"""Entries that `dsyevr` takes as they are: their fourth powers are normal numbers."""

R_SQUARABLE = (2.0**-521, 2.0**512)
"""Values whose squares R, which never rescales, holds to the promised 1e-10.

The square of the lower limit is rounded to 2**-1075, which is 2**-33 of it.
"""

SUM_UNIT = 2.0**64
"""In this unit, no sum of finite values overflows."""


def within(limits: tuple[float, float], sizes: Any) -> Any:
    """Whether each of `sizes` is strictly between the limits. NaN is not."""
    return (limits[0] < sizes) & (sizes < limits[1])


def are_safe_squares(sums: Array) -> bool:
    """Whether sums of squares are all within `SAFE_SUMS`."""
    sizes = np.abs(sums)
    sizes.sort()  # Quicker than `min` and `max` on a short vector, and it puts NaN last.
    return not len(sizes) or bool(sizes[0] > SAFE_SUMS[0] and sizes[-1] < SAFE_SUMS[1])


def binary_scale(magnitude: Any) -> Any:
    """A power of two near each `magnitude`, to divide by without rounding; 1 for 0, Inf or NaN."""
    return np.ldexp(1.0, np.clip(np.frexp(magnitude)[1], -1022, 1023))


def safe_unit(largest: Any) -> Any:
    """What to divide values by to bring their `largest` within `SAFE_VALUES`; 1 if it is there."""
    return binary_scale(np.where(within(SAFE_VALUES, largest), 0.0, largest))


def column_norms(a: Array) -> Reals:
    """Euclidean norms of the columns, with no overflow or underflow on the way."""
    magnitudes = np.abs(a)
    unit = binary_scale(magnitudes.max(axis=0, initial=0.0))
    magnitudes /= unit
    norms: Reals = np.sqrt(np.einsum("ij,ij->j", magnitudes, magnitudes)) * unit
    return norms
