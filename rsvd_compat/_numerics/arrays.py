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


def shares_of_squares(values: Reals) -> Reals:
    """`values**2 / sum(values**2)` without overflow; NaN if all are zero."""
    with np.errstate(all="ignore"):
        squares: Reals = np.square(values / values.max())
        squares /= squares.sum()
    return squares


def is_negative_zero(values: Array) -> Array:
    """Where the values are -0.0, which equals 0 and yet is a negative pivot to LAPACK."""
    return (values == 0) & np.signbit(values)  # type: ignore[no-any-return]
