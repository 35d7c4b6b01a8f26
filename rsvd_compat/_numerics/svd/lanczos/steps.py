"""Golub-Kahan-Lanczos steps: `a @ right.T = left.T @ b`, where `b` is upper bidiagonal.

Only the short vectors are reorthogonalised. That keeps `b` accurate, and lets both products of a
step share a pass (Simon and Zha 2000; Barlow 2013).
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh_tridiagonal

from ...arrays import EPS, REAL, Reals
from ...sources.base import ArraySource
from ...sources.memory import allocate
from .multiply import Operator
from .tiles import ArrayTiles

Pair = Callable[[Reals, Reals], tuple[Reals, Reals]]
"""As `Products.pair`."""

BREAKDOWN = 100 * EPS
"""An entry of `b` below this share of the largest is rounding error."""

# Long vectors are allocated together, since fresh memory costs less in large pages.
_SLAB_STEPS = 20
_THREADED_ENTRIES = 1_000_000


class Steps:
    """The iteration from one start, in the space orthogonal to the rows of `excluded`."""

    def __init__(
        self, pair: Pair, length: int, start: Reals, excluded: Reals, largest: float = 0.0
    ) -> None:
        self._pair, self._length, self.largest = pair, length, largest
        self._basis, self._first, self._stop = excluded, len(excluded), len(excluded)
        self.left: list[Reals] = []
        self.entries: list[float] = []
        """The diagonal and the off-diagonal of `b` by turns, up to the entry after its corner."""
        self.has_ended = False
        """Whether the vectors so far span an invariant subspace."""
        self._append(self._orthogonal(start))

    def __len__(self) -> int:
        return len(self.entries) // 2

    @property
    def right(self) -> Reals:
        """The short vectors as rows. There is one more than there are steps."""
        return self._basis[self._first : self._stop]

    @property
    def spanned(self) -> Reals:
        """The excluded vectors, and the short vector of each step."""
        return self._basis[: self._stop - 1]

    def advance(self) -> None:
        """Take a step."""
        if len(self) % _SLAB_STEPS == 0:
            self._slab = allocate((_SLAB_STEPS, self._length), REAL, "more Lanczos vectors", False)
        v = self.right[-1]
        previous = self.entries[-1] * self.left[-1] if self.left else np.zeros(self._length)
        u, z = self._pair(v, previous)
        alpha = self._significant(u)
        if not alpha:
            u, z = self._in_place_of_zero()
        factor = 1 / (alpha or 1.0)
        u, z = np.multiply(u, factor, out=self._slab[len(self) % _SLAB_STEPS]), z * factor
        z = self._orthogonal(self._perturbed(z) - alpha * v)
        beta = self._significant(z)
        self.left.append(u)
        self.entries += [alpha, beta]
        self._append(z if beta else self._after_zero())

    def bidiagonal(self) -> Reals:
        """`b`, with the further column that couples it to the next step."""
        steps = np.arange(len(self))
        b = np.zeros((len(self), len(self) + 1))
        b[steps, steps], b[steps, steps + 1] = self.entries[::2], self.entries[1::2]
        return b

    def ritz(self, first: int, stop: int) -> tuple[Reals, Reals]:
        """These singular values of `b`, counted from the largest, and their residuals."""
        order, unit = len(self.entries), self.largest or 1.0
        # The eigenvectors of this matrix have the right and left vectors' entries by turns.
        values, vectors = eigh_tridiagonal(
            np.zeros(order),
            np.divide(self.entries[:-1], unit),
            select="i",
            select_range=(order - stop, order - first - 1),
            check_finite=False,
        )
        found: Reals = np.asarray(values[::-1] * unit, float)
        return found, np.sqrt(2) * self.entries[-1] * np.abs(vectors[-1, ::-1])

    def _perturbed(self, z: Reals) -> Reals:
        return z

    def _in_place_of_zero(self) -> tuple[Reals, Reals]:
        return np.zeros(self._length), np.zeros(self._basis.shape[1])

    def _after_zero(self) -> Reals:
        self.has_ended = True
        return np.zeros(self._basis.shape[1])

    def _significant(self, vector: Reals) -> float:
        """The vector's norm, or zero if it is rounding error."""
        size = norm(vector)
        self.largest = max(self.largest, size)
        return size if size > BREAKDOWN * self.largest else 0.0

    def _orthogonal(self, z: Reals) -> Reals:
        """Gram-Schmidt, and again if much cancelled: twice is enough (Kahan and Parlett)."""
        basis, before = self._basis[: self._stop], norm(z)
        z -= _projection(basis, z)
        if norm(z) < 0.7 * before:
            z -= _projection(basis, z)
        return z

    def _append(self, z: Reals) -> None:
        if self._stop == len(self._basis):
            grown = np.empty((2 * self._stop + 64, len(z)))
            grown[: self._stop] = self._basis
            self._basis = grown
        self._basis[self._stop] = z / (norm(z) or 1.0)
        self._stop += 1


class LapackSteps(Steps):
    """The steps that `dgebrd` takes, but for their signs.

    A direction that the start has no part in, such as a null vector, still grows out of R's
    rounding errors until it changes signs. Our errors may be zero there, so some are put in, and
    the growth shows. An empty column gets none until a reflection has reached it, as in R.
    """

    # About the error of R's product of a column and a vector, at 10,000 rows.
    _ERROR = 16 * EPS

    def __init__(
        self, pair: Pair, length: int, empty_columns: Reals, rng: np.random.Generator
    ) -> None:
        width = len(empty_columns)
        super().__init__(pair, length, np.eye(1, width)[0], np.empty((0, width)))
        self._is_rounded, self._rng = ~empty_columns.astype(bool), rng

    def _perturbed(self, z: Reals) -> Reals:
        self._is_rounded[len(self)] = True
        errors = self._rng.uniform(-1, 1, len(z)) * self._is_rounded
        z += errors * (self._ERROR * norm(z) * np.sqrt(3 / len(z)))
        return z

    # While the first columns and rows are empty nothing is reflected, and the next unit vector
    # follows. After any other breakdown, R's next vector is rounding error.

    def _in_place_of_zero(self) -> tuple[Reals, Reals]:
        if self.largest:
            return super()._in_place_of_zero()
        unit = np.eye(1, self._length, len(self))[0]
        return self._pair(np.zeros(len(self._is_rounded)), -unit)

    def _after_zero(self) -> Reals:
        if self.largest or len(self) == len(self._is_rounded):
            return super()._after_zero()
        return np.eye(1, len(self._is_rounded), len(self)).ravel()


def _projection(basis: Reals, z: Reals) -> Reals:
    """Onto orthonormal rows. Many of them are multiplied as the data is, in tiles on threads."""
    if basis.size < _THREADED_ENTRIES:
        return basis.dot(z).dot(basis)  # type: ignore[no-any-return]
    return Operator(ArrayTiles(ArraySource(basis))).pair(z, np.zeros(len(basis)))[1]


def norm(vector: Reals) -> float:
    """The Euclidean norm."""
    return float(np.sqrt(vector.dot(vector)))
