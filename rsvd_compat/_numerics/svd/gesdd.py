"""The steps of LAPACK's `gesdd` on a matrix in memory, taken only as far as the caller needs.

R's signs are whatever `gesdd` leaves, so each step here makes the same reflections as its own.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack as f2py

from ..arrays import Array, adjoint, binary_scale
from ..lapack.bindings import WORKSPACE, lapack, typed
from ..reference.householder import replay_bidiagonalisation, replay_qr
from ..sources.memory import check_fits_in_memory
from .bdsdc import Bidiagonal, NotConvergedError
from .factors import Factors, SignRisk, Solver

# Rounding error is far below this share of the numbers that it comes from.
NOISE = 1e-10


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
        if name != "gesdd":
            self.risk = SignRisk.NOT_CONVERGED
        elif self.d[-1] < NOISE * self.d[0]:
            self.risk = SignRisk.BREAKDOWN

    def left(self, count: int) -> Array:
        return np.array(self._u[:, :count])

    def right(self, count: int) -> Array:
        return np.array(adjoint(self._vt[:count]))


class Bidiagonalised(Factors):
    """Reduction of `a`, which is overwritten, straight to bidiagonal form."""

    def __init__(self, a: Array, vectors: bool, replay: bool = False) -> None:
        self._a = a = np.asfortranarray(a)
        size = min(a.shape)
        unit = _rescale_if_extreme(a)
        if replay:
            d, e, left, right = replay_bidiagonalisation(a)
        else:
            d, e, left, right = np.empty(size), np.zeros(size), *np.empty((2, size), a.dtype)
            lapack(typed(a, "gebrd"), *a.shape, a, d, e, left, right, WORKSPACE)
        self._tau_left, self._tau_right = left, right
        entries = np.abs(np.append(d, e[:-1]))
        if _has_zero_pivot(np.append(left, right)):
            self.risk |= SignRisk.ZERO_PIVOT
        self._small = Bidiagonal(d, e, len(a) < a.shape[1], vectors)
        self.d = self._small.d * unit
        if min(entries.min(), self._small.d[-1]) < NOISE * self._small.d[0]:
            self.risk |= SignRisk.BREAKDOWN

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


class HouseholderQR:
    """The Householder QR of a matrix, which is overwritten if it is column-major."""

    def __init__(self, a: Array, replay: Literal["QR", "LQ"] | None = None) -> None:
        self._a = a = np.asfortranarray(a)
        if replay:
            self._panel, self._t = 1, replay_qr(a, transposed=replay == "LQ")[None, :]
            return
        size = min(a.shape)
        # The recursive dgeqrt makes dgeqrf's reflections, about twice as fast.
        self._panel = min(size, 8 if size <= 64 else 32 if size <= 512 else 96)
        self._t = np.zeros((self._panel, size), a.dtype, order="F")
        work = np.empty(self._panel * a.shape[1], a.dtype)
        lapack(typed(a, "geqrt"), *a.shape, self._panel, a, self._t, work)

    def triangle(self) -> Array:
        return np.tril(self._a[: self._a.shape[1]].T).T

    def risk(self, exact_zeros: ArrayLike = False) -> SignRisk:
        """`exact_zeros` marks the pivots that are zero whatever the rounding."""
        steps = np.arange(self._t.shape[1])
        tau = np.where(exact_zeros, 0.0, self._t[steps % self._panel, steps])
        return SignRisk.ZERO_PIVOT if _has_zero_pivot(tau) else SignRisk.NONE

    def times(self, b: Array) -> Array:
        """`Q @ b`, in the memory of the column-major `b`."""
        work = np.empty(self._panel * max(b.shape[1], 1), b.dtype)
        reflections = (self._t.shape[1], self._panel, self._a, self._t)
        lapack(typed(b, "gemqrt"), "L", "N", *b.shape, *reflections, b, work)
        return b


class Householder(Factors):
    """QR of the tall `a`, which is overwritten, and then the SVD of the triangle."""

    def __init__(self, a: Array, solve: Solver, replay: Literal["QR", "LQ"] | None = None) -> None:
        unit = _rescale_if_extreme(a)
        self._rows, self._dtype = len(a), a.dtype
        self._reflections = HouseholderQR(a, replay)
        self._small = solve(self._reflections.triangle())
        self.d, self.risk = self._small.d * unit, self._small.risk | self._reflections.risk()

    def left(self, count: int) -> Array:
        vectors = self._small.left(min(count, len(self.d)))
        return self._reflections.times(_extended(vectors, self._rows, count, self._dtype))

    def right(self, count: int) -> Array:
        return self._small.right(count)  # type: ignore[no-any-return]


def _has_zero_pivot(tau: Array) -> bool:
    """`tau` is 1 plus the pivot's share of the vector that is reflected."""
    return bool((np.abs(tau.real - 1) < NOISE).any())


def _extended(vectors: Array, rows: int, count: int, dtype: np.dtype[np.generic]) -> Array:
    """The first `count` columns of an identity matrix, with `vectors` in its top left corner."""
    check_fits_in_memory((rows, count), dtype, "the singular vectors")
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
