"""The steps of LAPACK's `gesdd` on a matrix in memory, taken only as far as the caller needs.

R's signs are whatever the reference's `gesdd` leaves. A vendor's may take other steps, so it is
never called. With `replay`, a step has the reference's rounding as well as its reflections.
"""

from functools import lru_cache

import numpy as np

from ..arrays import EPS, Array, Reals, is_negative_zero
from ..lapack.bindings import WORKSPACE, call, lapack, typed
from ..lapack.blas import add_gram, solve_upper
from ..reference.householder import replay_bidiagonalisation, replay_qr
from ..sources.base import ArraySource
from ..sources.memory import check_fits_in_memory
from ..stats.moments import gram
from .bdsdc import Bidiagonal
from .factors import Derived, Factors
from .orthonormal import ORTHONORMAL, orthonormalised


def takes_qr_first(rows: int, columns: int, dtype: np.dtype[np.generic]) -> bool:
    """Whether `gesdd` reduces a matrix this tall to a triangle first. Signs depend on it."""
    return rows >= (17 * columns // 9 if dtype.kind == "c" else 11 * columns // 6)


class Bidiagonalised(Derived):
    """The factors of `a`, by reflections straight to bidiagonal form. `a` is left as it is.

    With fewer `steps` than its shorter side, only the vectors that end within those are right.
    """

    inner: Bidiagonal

    def __init__(self, a: Array, vectors: bool, replay: bool = False, steps: int = 0) -> None:
        self.reduced = a = np.array(a, order="F")
        """The bidiagonal form, with the reflections' vectors where its zeros would be."""
        size = min(a.shape)
        if replay:
            d, e, left, right = replay_bidiagonalisation(a)
        else:
            d, e, left, right = *np.zeros((2, size)), *np.zeros((2, size), a.dtype)
            if 0 < steps < size:
                work = (np.empty((side, steps), a.dtype, order="F") for side in a.shape)
                call(typed(a, "labrd"), *a.shape, steps, a, d, e, left, right, *work)
                d, e = d[:steps], e[:steps]
            else:
                lapack(typed(a, "gebrd"), *a.shape, a, d, e, left, right, WORKSPACE)
        self.tau_left, self.tau_right = left, right
        super().__init__(Bidiagonal(d, e, len(a) < a.shape[1], vectors, replay))

    def left(self, count: int) -> Array:
        return self._reflect("Q", self.reduced.shape, self.tau_left, self.inner.left(count), count)

    def right(self, count: int) -> Array:
        shape = self.reduced.shape[::-1]
        return self._reflect("P", shape, self.tau_right, self.inner.right(count), count)

    def _reflect(
        self, side: str, shape: tuple[int, ...], tau: Array, vectors: Array, count: int
    ) -> Array:
        a = self.reduced
        out = _extended(vectors, shape[0], count, a.dtype)
        name = typed(a, "ormbr", "unmbr")
        lapack(name, side, "L", "N", *out.shape, shape[1], a, tau, out, WORKSPACE)
        return out


class HouseholderQR:
    """The Householder QR of a matrix, which is overwritten if it is column-major."""

    def __init__(self, a: Array) -> None:
        self.reduced = a = np.asfortranarray(a)
        """R, with the reflections' vectors below it."""
        self._given_diagonal = a.diagonal().real.copy()
        size = min(a.shape)
        # The recursive `geqrt` makes the reflections of `geqrf`, about twice as fast. These widths
        # of its panels timed best on OpenBLAS.
        panel = min(size, 8 if size <= 64 else 32 if size <= 512 else 96)
        self._t = np.zeros((panel, size), a.dtype, order="F")
        lapack(
            typed(a, "geqrt"), *a.shape, panel, a, self._t, np.empty(panel * a.shape[1], a.dtype)
        )

    @property
    def tau(self) -> Array:
        """Each reflection is `I - tau v v'`."""
        steps = np.arange(self._t.shape[1])
        return self._t[steps % len(self._t), steps]  # type: ignore[no-any-return]

    @property
    def given_pivots(self) -> Array:
        """Which pivots are entries of the matrix, as only zeros came before them in their rows.

        A pivot of -0.0 does not count, since it may lose its sign when zero is added to it.
        """
        is_reached = np.tril(self.reduced[: len(self._given_diagonal)], -1).any(axis=1)
        return ~(is_reached | is_negative_zero(self._given_diagonal))

    def triangle(self) -> Array:
        top = self.reduced[: self.reduced.shape[1]]
        return np.where(_below_diagonal(*top.shape), 0.0, top)

    def times(self, b: Array) -> Array:
        """`Q @ b`, in the memory of the column-major `b`."""
        t = self._t
        work = np.empty(len(t) * max(b.shape[1], 1), b.dtype)
        lapack(typed(b, "gemqrt"), "L", "N", *b.shape, *t.shape[::-1], self.reduced, t, b, work)
        return b


class ReplayedQR(HouseholderQR):
    """The same with the reference's rounding: that of its LQ, if `a` is the data transposed."""

    def __init__(self, a: Reals, transposed: bool) -> None:
        self.reduced, self._t = a, replay_qr(a, transposed)[None, :]

    def times(self, b: Array) -> Array:
        a, width = self.reduced, self.reduced.shape[1]
        if len(a) * EPS < ORTHONORMAL:  # No sum so short can be wrong by more.
            return super().times(b)
        if len(self._t) < width:
            # One block `I - V T V'` takes one pass. T is from Puglisi (1992).
            products = gram(ArraySource(a[width:]))
            add_gram(products, np.tril(a[:width], -1) + np.eye(width))
            tau = self.tau
            self._t = solve_upper(np.eye(width) + tau[:, None] * np.triu(products, 1), np.diag(tau))
        return orthonormalised(ArraySource(super().times(b))).array  # type: ignore[no-any-return]


class QrFirst(Derived):
    """The factors of a tall matrix, from its QR and the factors of that triangle."""

    def __init__(self, qr: HouseholderQR, of_triangle: Factors) -> None:
        super().__init__(of_triangle)
        self._qr = qr

    def left(self, count: int) -> Array:
        a, vectors = self._qr.reduced, self.inner.left(min(count, len(self.d)))
        return self._qr.times(_extended(vectors, len(a), count, a.dtype))

    def right(self, count: int) -> Array:
        return self.inner.right(count)  # type: ignore[no-any-return]


def _extended(vectors: Array, rows: int, count: int, dtype: np.dtype[np.generic]) -> Array:
    """The first `count` columns of an identity matrix, with `vectors` in its top left corner."""
    if vectors.shape == (rows, count):
        return np.asfortranarray(vectors, dtype)
    check_fits_in_memory((rows, count), dtype, "the singular vectors")
    out = np.eye(rows, count, dtype=dtype, order="F")
    out[: len(vectors), : vectors.shape[1]] = vectors
    return out


@lru_cache(16)
def _below_diagonal(rows: int, columns: int) -> Array:
    return np.tri(rows, columns, -1, bool)
