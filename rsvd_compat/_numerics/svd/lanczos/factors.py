"""The first k singular triplets of standardised data, with R's signs."""

import itertools

import numpy as np

from ...arrays import Array, Reals
from ...scaling import column_norms
from ...sources.base import Source
from ...sources.progress import progress
from ...sources.threads import single_threaded_blas
from ..factors import Factors
from ..orthonormal import ORTHONORMAL
from .columns import Columns, measure_columns
from .products import Products
from .rank import least_rank
from .search import find_largest
from .signs import LEAST_STEPS, LapackSigns
from .steps import LapackSteps


class TooManyStepsError(ArithmeticError):
    """The components have not converged within the steps that they were allowed."""


class Lanczos(Factors):
    """The first `count` components of a real source, standardised by `columns` if they are given.

    `is_centred` says that each column of the data has mean zero, which leaves wide data singular.
    With `triangle_of`, the source is the R of the QR of data of that shape, or of its transpose if
    that is wide, and is known to have no other null vector. It gives up after `most_steps`.
    """

    def __init__(
        self,
        source: Source,
        count: int,
        columns: Columns | None = None,
        is_centred: bool = False,
        triangle_of: tuple[int, int] | None = None,
        most_steps: float = np.inf,
    ) -> None:
        self._source, self._columns = source, columns
        shape = triangle_of or source.shape
        rng, taken = np.random.default_rng(0), itertools.count(1)

        def on_step() -> None:
            advance(1)
            if next(taken) > most_steps:
                raise TooManyStepsError

        with single_threaded_blas(), progress(0, " steps") as advance:
            products = Products(source, columns, rng)
            length, size = products.shape
            steps = LapackSteps(products.pair, length, products.trial.short == 0, rng)
            found, rank_of_rest = find_largest(products, steps, count, LEAST_STEPS, rng, on_step)
            # If a later start found any of them, or the data is zero, rounding decides all signs.
            self._at_risk = np.ones(count, bool)
            if rank_of_rest is not None and found.d[0] and len(steps) > 1:
                signs = LapackSigns(products, steps, count, shape)
                found.align(signs.short_vectors)
                rank = products.first_block_size()  # R's bidiagonal splits where that is used up.
                if not triangle_of:
                    rank = min(rank, least_rank(products, steps, rank_of_rest, is_centred))
                self._at_risk = signs.at_risk(rank, (is_centred and shape[0] < shape[1]) / size)
        self.d = found.d * products.unit
        self._left, self._right = found.long.T, found.short.T
        if products.is_transposed:
            self._left, self._right = self._right, self._left

    def left(self, count: int) -> Reals:
        return _orthonormal(self._left[:, :count])

    def right(self, count: int) -> Reals:
        return _orthonormal(self._right[:, :count])

    def at_risk(self, count: int) -> Array:
        return self._at_risk[:count].copy()

    def norm(self) -> float:
        columns = self._columns or measure_columns(self._source, False, False)
        return float(column_norms(columns.norms[:, None])[0])


def _orthonormal(vectors: Reals) -> Reals:
    """A copy. Long vectors of small values have lost orthogonality, and null ones may be zero."""
    identity = np.eye(vectors.shape[1])
    if np.abs(vectors.T.dot(vectors) - identity).max(initial=0.0) <= ORTHONORMAL:
        return np.array(vectors)
    q, r = np.linalg.qr(vectors)
    return np.where(r.diagonal() < 0, -q, q)
