"""Keeping long vectors orthonormal, where sums of repeated values have gathered rounding error."""

import numpy as np

from ..lapack.bindings import lapack, typed
from ..lapack.blas import solve_upper
from ..sources.base import Output
from ..sources.standardizer import Standardizer
from ..stats.moments import gram

ORTHONORMAL = 5e-13
"""Half of what is promised."""


def orthonormalised(vectors: Output) -> Output:
    """Nearly orthonormal columns made so by a Cholesky QR, which keeps their signs."""
    upper = gram(vectors)
    identity = np.eye(len(upper))
    if np.abs(upper - identity).max() <= ORTHONORMAL:
        return vectors
    if lapack(typed(upper, "potrf"), "U", len(upper), upper):
        raise np.linalg.LinAlgError("the singular vectors came out linearly dependent")
    return Standardizer().times(vectors, solve_upper(upper, identity), reuse=True)
