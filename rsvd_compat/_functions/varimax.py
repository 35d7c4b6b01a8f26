"""R's `varimax`."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .._model.arguments import describe, flag, number
from .._model.coerce import as_real_matrix
from .._model.diagnose import NOT_FINITE, r_errors
from .._model.errors import RDifferenceWarning, RError, warn
from .._model.named import named
from .._model.rlist import RList
from .._numerics.arrays import Reals
from .._numerics.checks import check_finite
from .._numerics.scaling import binary_scale, column_norms
from .loadings import Loadings, as_loadings

_MOST_STEPS = 1000  # As observed in R, which stops here without a warning.


class Varimax(RList):
    """Rotated `loadings`, which are the given ones times the orthogonal matrix `rotmat`."""

    _r_class: ClassVar[tuple[str, ...]] = ()
    loadings: Loadings
    rotmat: NDArray[Any]


def varimax(x: object, normalize: bool = True, eps: float = 1e-5) -> Varimax:
    """Rotate loadings so that each component has a few large ones and many near zero.

    Parameters
    ----------
    x : matrix or data frame
        Loadings, with a row for each variable and a column for each component.
    normalize : bool
        Whether each row is scaled to length 1 while the rotation is found (Kaiser normalisation).
    eps : float
        The iteration stops when a step gains less than this share.

    Returns
    -------
    Varimax
        `loadings` and `rotmat`, with R's signs and column order.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> pca = prcomp(datasets.load("USArrests"), scale=True, rank=2)
    >>> varimax(pca.rotation).loadings[["Murder", "UrbanPop"]].round(3)
                PC1    PC2
    Murder   -0.659 -0.167
    UrbanPop  0.097  0.911
    """
    if isinstance(x, RList):
        raise RError(f"'x' must be a matrix of loadings, such as fit.rotation, not {describe(x)}")
    matrix = as_real_matrix(x, "x", "requires numeric matrix arguments")
    normalize, eps = flag(normalize, "normalize"), number(eps, "eps")
    if matrix.is_vector or 0 in matrix.shape:
        raise RError("argument is of length zero: 'x' must be a matrix with rows and columns")
    values = matrix.dense()
    with r_errors(matrix):
        check_finite(matrix.source)
    if values.shape[1] == 1:
        warn("one column needs no rotation; R returns 'x' itself, not a list", RDifferenceWarning)
        rotmat = np.eye(1)
    elif normalize:
        lengths = column_norms(values.T)
        if not lengths.all():
            row = int(lengths.argmin())
            raise RError(
                f"{NOT_FINITE}: row {matrix.rownames[row] if matrix.rownames else row!r} is all "
                "zero and cannot be normalised; drop it, or use normalize=False"
            )
        rotmat = _rotation(values / lengths[:, np.newaxis], eps)
    else:  # The rotation is the same in any unit, and in this one no fourth power overflows.
        rotmat = _rotation(values / binary_scale(np.abs(values).max()), eps)
    loadings = named(values @ rotmat, matrix.rownames, matrix.colnames)
    return Varimax(loadings=as_loadings(loadings), rotmat=rotmat)


def _rotation(loadings: Reals, eps: float) -> Reals:
    """Maximise the variance of the squared loadings within columns (Kaiser 1958).

    Each step moves to the orthogonal matrix nearest the criterion's gradient, which is `u @ vt`
    from the gradient's SVD (Horst 1965, chapter 10). The signs of `u` and `vt` cancel.
    """
    rotation, progress = np.eye(loadings.shape[1]), 0.0
    for _ in range(_MOST_STEPS):
        rotated = loadings @ rotation
        squares = np.square(rotated)
        u, d, vt = np.linalg.svd(loadings.T @ (rotated * (squares - squares.mean(axis=0))))
        rotation, before, progress = u @ vt, progress, d.sum()
        if progress < before * (1 + eps):
            break
    return rotation
