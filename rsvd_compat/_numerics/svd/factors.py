"""What every route gives: singular values now, and as many vectors as are asked for."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ..arrays import Array, Reals
from ..scaling import column_norms


class Factors(ABC):
    """`a = left @ diag(d) @ adjoint(right)`. Vectors come in new memory."""

    d: Reals
    converged = True
    """False if divide and conquer failed and QR iteration, which has other signs, stood in."""

    @abstractmethod
    def left(self, count: int) -> Any:
        """The first `count` left vectors: an array, or a lazy one if the source was."""

    @abstractmethod
    def right(self, count: int) -> Any:
        """The first `count` right vectors."""

    def at_risk(self, count: int) -> Array:
        """For each of the first `count` components, whether rounding may decide its sign."""
        return np.zeros(count, bool)

    def norm(self) -> float:
        """The Frobenius norm of `a`."""
        return float(column_norms(self.d[:, None])[0])


class Derived(Factors):
    """Factors that take their values and signs from those of another matrix."""

    def __init__(self, inner: Factors) -> None:
        self.inner, self.d, self.converged = inner, inner.d, inner.converged

    def at_risk(self, count: int) -> Array:
        return self.inner.at_risk(count)

    def norm(self) -> float:
        return self.inner.norm()


class Transposed(Derived):
    """The factors of a matrix, from those of its transpose."""

    def left(self, count: int) -> Any:
        return _conjugate(self.inner.right(count))

    def right(self, count: int) -> Any:
        return _conjugate(self.inner.left(count))


def _conjugate(vectors: Array) -> Array:
    return vectors.conj() if vectors.dtype.kind == "c" else vectors
