"""The steps of LAPACK's `gesdd` on a matrix in memory, taken only as far as the caller needs.

R's signs are whatever `gesdd` leaves, so each step here makes the same reflections as its own.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack as f2py

from .arrays import Array, adjoint, binary_scale
from .bidiagonal import Bidiagonal, NotConvergedError
from .factors import Factors
from .fortran import WORKSPACE, lapack, typed
from .memory import reserve
from .residual import with_reference_residual

Solver = Callable[[Array], Factors]
"""Factors a square matrix, and leaves it as it was."""


def takes_qr_first(rows: int, columns: int, dtype: np.dtype[np.generic]) -> bool:
    """Whether `gesdd` reduces a matrix this tall to a triangle first. Signs depend on it."""
    return rows >= (17 * columns // 9 if dtype.kind == "c" else 11 * columns // 6)


class Driver(Factors):
    """One call of a LAPACK driver, which computes all `min(n, p)` vectors of both sides."""

    def __init__(self, a: Array, name: str = "gesdd", full: bool = False) -> None:
        driver = getattr(f2py, typed(a, name))
        self._u, self.d, self._vt, info = driver(a, full_matrices=full)
        if info:
            raise NotConvergedError(f"{typed(a, name)} did not converge (code {info})")
        self.converged = name == "gesdd"

    def left(self, count: int) -> Array:
        return np.array(self._u[:, :count])

    def right(self, count: int) -> Array:
        return np.array(adjoint(self._vt[:count]))


class Bidiagonalised(Factors):
    """Reduction of `a`, which is overwritten, straight to bidiagonal form."""

    def __init__(self, a: Array, vectors: bool) -> None:
        self._a = a = np.asfortranarray(a)
        size = min(a.shape)
        unit = _rescale_if_extreme(a)
        d, e = np.empty(size), np.zeros(size)
        self._tau_left, self._tau_right = np.empty((2, size), a.dtype)
        lapack(typed(a, "gebrd"), *a.shape, a, d, e, self._tau_left, self._tau_right, WORKSPACE)
        self._small = Bidiagonal(d, e, len(a) < a.shape[1], vectors)
        self.d = self._small.d * unit

    def left(self, count: int) -> Array:
        return self._reflect("Q", self._a.shape, self._tau_left, self._small.left(count), count)

    def right(self, count: int) -> Array:
        return self._reflect(
            "P", self._a.shape[::-1], self._tau_right, self._small.right(count), count
        )

    def _reflect(
        self, side: str, shape: tuple[int, ...], tau: Array, vectors: Array, count: int
    ) -> Array:
        a = self._a
        out = _extended(vectors, shape[0], count, a.dtype)
        name = typed(a, "ormbr", "unmbr")
        lapack(name, side, "L", "N", *out.shape, shape[1], a, tau, out, WORKSPACE)
        return out


class Reflections:
    """The Householder QR of a matrix, which is overwritten if it is column-major."""

    def __init__(self, a: Array) -> None:
        self._a = a = np.asfortranarray(a)
        size = min(a.shape)
        # The recursive dgeqrt makes dgeqrf's reflections, about twice as fast.
        self._panel = min(size, 8 if size <= 64 else 32 if size <= 512 else 96)
        self._t = np.zeros((self._panel, size), a.dtype, order="F")
        work = np.empty(self._panel * a.shape[1], a.dtype)
        lapack(typed(a, "geqrt"), *a.shape, self._panel, a, self._t, work)

    def triangle(self) -> Array:
        return np.tril(self._a[: self._a.shape[1]].T).T

    def leading_shares(self) -> Array:
        """For each reflection, the size of its column's leading entry beside the whole column."""
        steps = np.arange(self._t.shape[1])
        shares: Array = np.abs(self._t[steps % self._panel, steps].real - 1)
        return shares

    def times(self, b: Array) -> Array:
        """`Q @ b`, in the memory of the column-major `b`."""
        work = np.empty(self._panel * max(b.shape[1], 1), b.dtype)
        reflections = (self._t.shape[1], self._panel, self._a, self._t)
        lapack(typed(b, "gemqrt"), "L", "N", *b.shape, *reflections, b, work)
        return b


class Householder(Factors):
    """QR of the tall `a`, which is overwritten, and then the SVD of the triangle."""

    def __init__(self, a: Array, solve: Solver) -> None:
        unit = _rescale_if_extreme(a)
        self._rows, self._dtype = len(a), a.dtype
        self._reflections = Reflections(a)
        self._small = solve(with_reference_residual(self._reflections.triangle(), len(a)))
        self.d, self.converged = self._small.d * unit, self._small.converged

    def left(self, count: int) -> Array:
        vectors = self._small.left(min(count, len(self.d)))
        return self._reflections.times(_extended(vectors, self._rows, count, self._dtype))

    def right(self, count: int) -> Array:
        return self._small.right(count)  # type: ignore[no-any-return]


def _extended(vectors: Array, rows: int, count: int, dtype: np.dtype[np.generic]) -> Array:
    """The first `count` columns of an identity matrix, with `vectors` in its top left corner."""
    reserve((rows, count), dtype, "the singular vectors")
    out = np.eye(rows, count, dtype=dtype, order="F")
    out[: len(vectors), : vectors.shape[1]] = vectors
    return out


def _rescale_if_extreme(a: Array) -> float:
    """Bring `a` away from overflow and underflow, exactly; give what it was divided by."""
    parts = (a.real, a.imag) if a.dtype.kind == "c" else (a,)
    largest = max(max(part.max(), -part.min()) for part in parts)
    if largest == 0 or 1e-130 < largest < 1e130:
        return 1.0
    unit = float(binary_scale(largest))
    a /= unit
    return unit
