"""R's `svd` and `La.svd`."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .._model.arguments import flag, number
from .._model.coerce import Matrix, as_matrix
from .._model.diagnose import NOT_FINITE, r_errors
from .._model.errors import RDifferenceWarning, RError, warn
from .._model.rlist import RList
from .._numerics.arrays import adjoint
from .._numerics.stats.columns import Statistic
from .._numerics.svd.bdsdc import rotates_like_reference
from .._numerics.svd.factors import SignRisk
from .._numerics.svd.routes import Decomposition, decompose


class Svd(RList):
    """`x = u @ diag(d) @ v.conj().T`. `u` is left out if `nu` is 0, and `v` if `nv` is."""

    _r_class: ClassVar[tuple[str, ...]] = ()
    d: NDArray[np.float64]
    u: NDArray[Any]
    v: NDArray[Any]


class LaSvd(RList):
    """`x = u @ diag(d) @ vt`. `u` is left out if `nu` is 0, and `vt` if `nv` is."""

    _r_class: ClassVar[tuple[str, ...]] = ()
    d: NDArray[np.float64]
    u: NDArray[Any]
    vt: NDArray[Any]


def svd(x: object, nu: float | None = None, nv: float | None = None, LINPACK: bool = False) -> Svd:
    """The singular value decomposition, with R's signs.

    Parameters
    ----------
    x : matrix, data frame or vector
        Real or complex, and finite. A vector is one column.
    nu, nv : int, optional
        How many left and right vectors to compute; `min(n, p)` by default. At most `n` and `p`
        are given.
    LINPACK : bool
        Defunct, as in R: True is an error.

    Returns
    -------
    Svd
        `d`, the `min(n, p)` singular values, largest first; `u`; and `v`, which is V and not its
        transpose.

    Examples
    --------
    >>> s = svd([[1, 2, 3], [2, 5, 7]])
    >>> s.d.round(4)
    array([9.59  , 0.1806])
    >>> s.v.shape
    (3, 2)
    """
    if flag(LINPACK, "LINPACK"):
        raise RError("the LINPACK argument has been defunct since R 3.1.0")
    d, u, v = _singular(as_matrix(x, not_numeric=NOT_FINITE), nu, nv)
    return Svd(d=d, u=u, v=v)


def La_svd(x: object, nu: float | None = None, nv: float | None = None) -> LaSvd:
    """As `svd`, but with `vt`, the conjugate transpose of `v`.

    Examples
    --------
    >>> La_svd([[1, 2, 3], [2, 5, 7]]).vt.shape
    (2, 3)
    """
    matrix = as_matrix(x, not_numeric="argument to 'La.svd' must be numeric or complex")
    d, u, v = _singular(matrix, nu, nv)
    return LaSvd(d=d, u=u, vt=None if v is None else adjoint(v))


def decompose_like_r(
    matrix: Matrix, center: Statistic = False, scale: Statistic = False, *, nu: int, nv: int
) -> Decomposition:
    """`decompose`, with a warning if the signs are not R's."""
    decomposition = decompose(matrix.source, center, scale, nu=nu, nv=nv)
    if SignRisk.NOT_CONVERGED in decomposition.factors.risk:
        warn(
            "LAPACK's divide and conquer did not converge, where R stops with an error; "
            "QR iteration was used, so the signs may not be R's",
            RDifferenceWarning,
        )
    if nu + nv and not rotates_like_reference():
        warn(
            "SciPy is built on a LAPACK older than 3.10, so some signs may not be R's; "
            "a SciPy built on OpenBLAS, such as conda-forge's, has R's",
            RDifferenceWarning,
        )
    return decomposition


def _singular(matrix: Matrix, nu: float | None, nv: float | None) -> tuple[Any, Any, Any]:
    wanted_u, wanted_v = _count(nu, "nu"), _count(nv, "nv")
    with r_errors(matrix):
        left, right = _clamp(wanted_u, wanted_v, *matrix.shape)
        factors = decompose_like_r(matrix, nu=left, nv=right).factors
        left, right = _clamp(wanted_u, wanted_v, *matrix.shape)
        return (
            factors.d,
            None if wanted_u == 0 else matrix.source.like_outputs(factors.left(left)),
            None if wanted_v == 0 else factors.right(right),
        )


def _count(value: object, name: str) -> float | None:
    count = None if value is None else number(value, name)
    if count is not None and count < 0:
        raise RError(f"argument must be coercible to non-negative integer: '{name}' is {count:g}")
    return count


def _clamp(nu: float | None, nv: float | None, n: int, p: int) -> tuple[int, int]:
    return (
        min(n, p) if nu is None else int(min(nu, n)),
        min(n, p) if nv is None else int(min(nv, p)),
    )
