"""The left singular vectors of tall data, with no Q formed: the data times a small matrix."""

from functools import partial
from typing import Any

import numpy as np

from ..arrays import EPS, Array
from ..lapack.blas import GRAM_ROUNDOFFS, solve_upper
from ..scaling import column_norms
from ..sources.base import Source
from ..sources.threads import blas_threads_for
from .cholesky_qr import Triangle
from .factors import Derived, Factors
from .gesdd import HouseholderQR
from .orthonormal import ORTHONORMAL, orthonormalised

# Roundoffs measured on repeated values, where they add up: in a product with the data, and in a
# blockwise QR.
_IN_PRODUCT, _IN_QR = 10, 500


class FromTriangle(Derived):
    """The factors of a tall source, from those of its triangle and one more pass."""

    def __init__(self, source: Source, triangle: Triangle, of_triangle: Factors) -> None:
        super().__init__(of_triangle)
        self._source, self._triangle = source, triangle

    def at_risk(self, count: int) -> Array:
        with blas_threads_for(self._source.shape):
            return self.inner.at_risk(count)

    def right(self, count: int) -> Array:
        with blas_threads_for(self._source.shape):
            return self.inner.right(count)  # type: ignore[no-any-return]

    def left(self, count: int) -> Any:
        with blas_threads_for(self._source.shape):
            weights, error = self._weights(count)
            rank = weights.shape[1]
            padded = np.pad(weights, [(0, 0), (0, count - rank)]) if rank < count else weights
            vectors = self._triangle.standardizer.times(self._source, padded)
            if rank < count:
                vectors = vectors.with_first_rows(len(self.d), partial(_complete, rank))
            return (orthonormalised(vectors) if error > ORTHONORMAL else vectors).array

    def _weights(self, count: int) -> tuple[Array, float]:
        """W such that `data @ W` is the vectors that are not null; and a bound on `|U'U - I|`."""
        r, scales, d = self._triangle.r, self._triangle.error_scales, self.d
        norms = column_norms(r)
        # Of centred wide data only, the triangle from a cross-product is singular.
        if scales is not None and not self._triangle.summed:
            # Unlike v / d, this is accurate however unequal the scales of the columns.
            weights = solve_upper(r, self.inner.left(count))
            cancellation = column_norms(norms[:, None] * weights)
        else:
            # Below this, `data @ v / d` could be more error than vector: the QR's roundoffs would
            # be half of it, and the independent ones of n rows add about sqrt(n).
            null = EPS * (2 * _IN_QR + np.sqrt(self._source.shape[0])) * d[0]
            rank = min(count, int((d > null).sum()))
            weights, cancellation = self.inner.right(rank) / d[:rank], d[0] / d[:rank]
        if scales is None:
            return weights, EPS * _IN_QR * float(cancellation.max(initial=0.0))
        # An error E in the cross-product is one of w' E w in a vector's squared norm.
        of_summed = weights - weights[-1] if self._triangle.summed else weights
        growth = column_norms(scales[:, None] * of_summed) ** 2
        errors = EPS * (_IN_PRODUCT * cancellation + GRAM_ROUNDOFFS * growth)
        return weights, float(errors.max(initial=0.0))


def _complete(rank: int, rows: Array) -> None:
    """Fill the columns from `rank` on with orthonormal ones, which are zero below these rows."""
    unit = np.eye(len(rows), rows.shape[1] - rank, -rank, rows.dtype, order="F")
    rows[:, rank:] = HouseholderQR(rows[:, :rank].copy()).times(unit) if rank else unit
