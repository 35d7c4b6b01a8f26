"""R's `svd` and `La.svd`."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .._model.arguments import flag, number
from .._model.coerce import Matrix, as_matrix
from .._model.diagnose import NOT_FINITE, r_errors
from .._model.errors import RError
from .._model.rlist import RList
from .._numerics.arrays import adjoint
from .._numerics.svd.decompose import decompose
from .helpers.sign_warnings import warn_about_signs


class Svd(RList):
    """`x = u @ diag(d) @ v.conj().T`. `u` is left out if `nu` is 0, and `v` if `nv` is."""

    _r_class: ClassVar[tuple[str, ...]] = ()
    d: NDArray[np.float64]
    u: NDArray[Any]
    v: NDArray[Any]
    _is_truncated = False
    """Whether `d` stops short of `min(n, p)` values."""


class LaSvd(RList):
    """`x = u @ diag(d) @ vt`. `u` is left out if `nu` is 0, and `vt` if `nv` is."""

    _r_class: ClassVar[tuple[str, ...]] = ()
    d: NDArray[np.float64]
    u: NDArray[Any]
    vt: NDArray[Any]


def svd(
    x: object,
    nu: float | None = None,
    nv: float | None = None,
    LINPACK: bool = False,
    *,
    truncated: bool = False,
    exact_signs: bool = True,
) -> Svd:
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
    truncated : bool
        Whether to find only the first `max(nu, nv)` singular values, which on a large matrix takes
        far less time and memory. If only one of `nu` and `nv` is given, the other is the same.
    exact_signs : bool
        Whether to follow R's own arithmetic where rounding decides a sign, and to give an
        `RSignWarning` where that cannot be done. False gives the same values sooner.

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
    truncated, exact_signs = flag(truncated, "truncated"), flag(exact_signs, "exact_signs")
    matrix = as_matrix(x, not_numeric=NOT_FINITE)
    d, u, v = _singular(matrix, nu, nv, truncated, exact_signs)
    return Svd(d=d, u=u, v=v, _is_truncated=len(d) < min(matrix.shape))


def La_svd(
    x: object, nu: float | None = None, nv: float | None = None, *, exact_signs: bool = True
) -> LaSvd:
    """As `svd`, but with `vt`, the conjugate transpose of `v`.

    Examples
    --------
    >>> La_svd([[1, 2, 3], [2, 5, 7]]).vt.shape
    (2, 3)
    """
    matrix = as_matrix(x, not_numeric="argument to 'La.svd' must be numeric or complex")
    d, u, v = _singular(matrix, nu, nv, False, flag(exact_signs, "exact_signs"))
    return LaSvd(d=d, u=u, vt=None if v is None else adjoint(v))


def _singular(
    matrix: Matrix,
    nu: float | None,
    nv: float | None,
    truncated: bool,
    exact_signs: bool,
) -> tuple[Any, Any, Any]:
    nu, nv = _count(nu, "nu"), _count(nv, "nv")
    if truncated:
        nu, nv = nv if nu is None else nu, nu if nv is None else nv
        if nu is None or nv is None or max(nu, nv) < 1:
            raise RError("truncated=True needs 'nu' or 'nv' of at least 1: how many values to find")
    with r_errors(matrix):
        left, right = _clamp(nu, nv, *matrix.shape)
        s = decompose(
            matrix.source, nu=left, nv=right, truncated=truncated, exact_signs=exact_signs
        )
        left, right = _clamp(nu, nv, *matrix.shape)  # A lazy frame's length is known only now.
        warn_about_signs(s, max(left, right))
        return s.d, None if nu == 0 else s.left(left), None if nv == 0 else s.right(right)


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
