"""What every route gives: singular values now, and as many vectors as are asked for."""

from abc import ABC, abstractmethod
from typing import Any

from .arrays import Array, Reals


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


class Mirrored(Factors):
    """The factors of a matrix, from those of its transpose."""

    def __init__(self, of_transpose: Factors) -> None:
        self._inner = of_transpose
        self.d, self.converged = of_transpose.d, of_transpose.converged

    def left(self, count: int) -> Any:
        return _conjugate(self._inner.right(count))

    def right(self, count: int) -> Any:
        return _conjugate(self._inner.left(count))


def _conjugate(vectors: Array) -> Array:
    return vectors.conj() if vectors.dtype.kind == "c" else vectors
