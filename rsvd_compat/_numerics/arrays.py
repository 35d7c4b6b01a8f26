"""Array types and floating-point constants."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
"""float64 or complex128, unless said otherwise."""

Reals = NDArray[np.float64]

EPS = 2.0**-53
"""The unit roundoff, as LAPACK defines it."""

REAL, COMPLEX = np.dtype(np.float64), np.dtype(np.complex128)


def working_dtype(stored: np.dtype[Any]) -> np.dtype[Any]:
    """The type that values stored as `stored` are computed in."""
    return COMPLEX if stored.kind == "c" else REAL


def adjoint(a: Array) -> Array:
    """The conjugate transpose: a view when `a` is real."""
    return a.T.conj() if a.dtype.kind == "c" else a.T


def binary_scale(magnitude: Any) -> Any:
    """A power of two near each `magnitude`, to divide by without rounding."""
    return np.ldexp(1.0, np.clip(np.frexp(magnitude)[1], -1022, 1023))


def are_safe_squares(sums: Array) -> bool:
    """Whether sums of squares are all far from underflow and overflow, and none is NaN."""
    sizes = np.abs(sums)
    sizes.sort()  # Quicker than `min` and `max` on a short vector, and it puts NaN last.
    return not len(sizes) or bool(sizes[0] > 1e-280 and sizes[-1] < 1e300)


def shares_of_squares(values: Reals) -> Reals:
    """`values**2 / sum(values**2)` without overflow; NaN if all are zero."""
    with np.errstate(all="ignore"):
        squares: Reals = np.square(values / values.max())
        squares /= squares.sum()
    return squares


def column_norms(a: Array) -> Reals:
    """Euclidean norms of the columns, with no overflow or underflow on the way."""
    magnitudes = np.abs(a)
    unit = binary_scale(magnitudes.max(axis=0, initial=0.0))
    magnitudes /= unit
    norms: Reals = np.sqrt(np.einsum("ij,ij->j", magnitudes, magnitudes)) * unit
    return norms
