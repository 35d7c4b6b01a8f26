"""The factors of a tall source, from its triangle and one more pass for the long vectors."""

from typing import Any

import numpy as np

from ..arrays import EPS, Array, column_norms
from ..lapack.bindings import lapack, typed
from ..lapack.blas import multiply, solve_upper
from ..sources.base import Output, Source
from ..sources.standardizer import Standardizer
from ..sources.threads import blas_threads_for
from ..stats.moments import gram
from .cholesky_qr import Triangle
from .factors import Factors, Solver
from .gesdd import HouseholderQR

# The promise is 1e-12.
_ORTHONORMAL = 5e-13


class Blocked(Factors):
    """Never forms Q: the left vectors are the data times a small matrix."""

    def __init__(self, source: Source, triangle: Triangle, solve: Solver) -> None:
        self._source, self._triangle = source, triangle
        self._small = solve(triangle.r)
        self.d, self.risk = self._small.d, self._small.risk | triangle.risk

    def right(self, count: int) -> Array:
        with blas_threads_for(self._source.shape):
            return self._small.right(count)  # type: ignore[no-any-return]

    def left(self, count: int) -> Any:
        with blas_threads_for(self._source.shape):
            weights, error = self._weights(count)
            head = None
            rank = weights.shape[1]
            if rank < count:
                head = np.zeros((len(self.d), count), weights.dtype)
                head[:, rank:] = _complement(multiply(self._triangle.head, weights), count - rank)
                weights = np.hstack([weights, np.zeros_like(head[:, rank:])])
            vectors = self._triangle.view.times(self._source, weights, head)
            return (_orthonormalised(vectors) if error > _ORTHONORMAL else vectors).array

    def _weights(self, count: int) -> tuple[Array, float]:
        """What gives the vectors that are not null, and a bound on their loss of orthogonality."""
        triangle, d = self._triangle, self.d
        norms = column_norms(triangle.r)
        if triangle.sizes is not None and (np.abs(triangle.r.diagonal()) > 1e-8 * norms).all():
            # Unlike v / d, this is accurate however unequal the scales of the columns.
            weights = solve_upper(triangle.r, self._small.left(count))
            magnified = column_norms(norms[:, None] * weights)
        else:
            rounding = EPS * (1000 + np.sqrt(self._source.shape[0])) * d[0]
            rank = min(count, int((d > rounding).sum()))
            weights, magnified = self._small.right(rank) / d[:rank], d[0] / d[:rank]
        # A product gathers few roundoffs. The long sums of a QR or a cross-product gather many on
        # repeated values.
        if triangle.sizes is None:
            errors = EPS * 500 * magnified
        else:
            errors = EPS * (10 * magnified + 100 * triangle.magnification(weights) ** 2)
        return weights, float(errors.max(initial=0.0))


def _complement(vectors: Array, count: int) -> Array:
    """`count` orthonormal columns that are orthogonal to `vectors`."""
    rows, rank = vectors.shape
    unit = np.eye(rows, count, -rank, vectors.dtype, order="F")
    return HouseholderQR(vectors).times(unit) if rank else unit


def _orthonormalised(vectors: Output) -> Output:
    """Nearly orthonormal columns made so, by taking from each its part along the earlier ones."""
    upper = gram(vectors)
    identity = np.eye(len(upper))
    if np.abs(upper - identity).max() <= _ORTHONORMAL:
        return vectors
    if lapack(typed(upper, "potrf"), "U", len(upper), upper):
        raise np.linalg.LinAlgError("the singular vectors came out linearly dependent")
    return Standardizer().times(vectors, solve_upper(upper, identity), reuse=True)
