"""What every route gives: singular values now, and as many vectors as are asked for."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Flag, auto
from typing import Any

from ..arrays import Array, Reals


class SignRisk(Flag):
    """Reasons why signs may not be the reference's."""

    NONE = 0
    ZERO_PIVOT = auto()
    """A reflection took its sign from an entry that is zero but for rounding."""
    BREAKDOWN = auto()
    """A reflection acted on what is all rounding, as when the matrix is singular."""
    NOT_CONVERGED = auto()
    """Divide and conquer failed, and QR iteration stood in."""


class Factors(ABC):
    """`a = left @ diag(d) @ adjoint(right)`. Vectors come in new memory."""

    d: Reals
    risk = SignRisk.NONE

    @abstractmethod
    def left(self, count: int) -> Any:
        """The first `count` left vectors: an array, or a lazy one if the source was."""

    @abstractmethod
    def right(self, count: int) -> Any:
        """The first `count` right vectors."""


class Transposed(Factors):
    """The factors of a matrix, from those of its transpose."""

    def __init__(self, of_transpose: Factors) -> None:
        self._inner = of_transpose
        self.d, self.risk = of_transpose.d, of_transpose.risk

    def left(self, count: int) -> Any:
        return _conjugate(self._inner.right(count))

    def right(self, count: int) -> Any:
        return _conjugate(self._inner.left(count))


Solver = Callable[[Array], Factors]
"""Factors a square matrix, and leaves it as it was."""


def _conjugate(vectors: Array) -> Array:
    return vectors.conj() if vectors.dtype.kind == "c" else vectors
