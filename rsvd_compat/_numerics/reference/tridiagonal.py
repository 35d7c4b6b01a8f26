"""LAPACK's reduction of a symmetric matrix to a tridiagonal one, as it runs on the reference BLAS.

About one eigenvector in ten takes its sign from the last bits of the result, and an optimised BLAS
leaves other bits. The comments name the routines whose roundings are repeated.
"""

import numpy as np

from ..arrays import Array, Reals
from .extended import sum_in_order
from .householder import reflection

MAX_REPLAYED_ORDER = 128
"""The time grows as the cube of the order, and is 20 ms at this one."""

UNBLOCKED_ORDER = 32
"""LAPACK reduces panels of columns while more than this many are left, and then single ones."""

_PANEL = 28
"""`dsyevr` asks for a workspace of 33 columns and keeps 5, which narrows the usual panel of 32."""


def replay_dsytrd(a: Reals, diagonal: Reals, off_diagonal: Reals, taus: Reals) -> None:
    """Reduce the lower triangle of `a` in place, and fill the three vectors."""
    lower = np.tri(len(a), dtype=bool)
    a *= lower
    start = 0
    while start < len(a) - 2:
        rest = a[start:, start:]
        width = _PANEL if len(rest) > UNBLOCKED_ORDER else 1
        updates = np.empty((len(rest), width), order="F")
        for k in range(width):
            off_diagonal[start + k], taus[start + k] = _reduce_column(rest, updates, k)
        for k in range(width):
            if width > 1 or taus[start]:
                mask = lower[start + width :, start + width :]
                _update(rest[width:, width:], rest[width:, k], updates[width:, k], mask)
        start += width
    diagonal[:], off_diagonal[-2] = a.diagonal(), a[-1, -2]


def _reduce_column(a: Reals, updates: Reals, k: int) -> tuple[float, float]:
    """Column `k` of a panel, as in `dlatrd`, or the only one, as in `dsytd2`; gives beta and tau.

    The column becomes the reflector `v`, and that of `updates` the `w` for `a -= v w' + w v'`.
    """
    vs, ws = a[k:, :k], updates[k:, :k]
    if k:
        a[k:, k] = _less_product(_less_product(a[k:, k], vs, ws[0]), ws, vs[0])
    v, trailing, vs, ws = a[k + 1 :, k], a[k + 1 :, k + 1 :], vs[1:], ws[1:]
    beta, tau, factor = reflection(float(v[0]), float(sum_in_order(v[1:] * v[1:])))
    v *= factor
    v[0] = 1.0
    if updates.shape[1] == 1:
        w = _symmetric_product(tau, trailing, v)
    else:
        w = _symmetric_product(1.0, trailing, v)
        w = _less_product(w, vs, sum_in_order(ws.T * v))
        w = tau * _less_product(w, ws, sum_in_order(vs.T * v))
    alpha = -0.5 * tau * float(sum_in_order(w * v))
    updates[k + 1 :, k] = w + alpha * v if alpha else w
    return beta, tau


def _less_product(y: Reals, a: Reals, x: Reals) -> Reals:
    """`y - a @ x`, one column after another (`dgemv`)."""
    return np.subtract.reduce(np.concatenate([y[None], (a * x).T]))  # type: ignore[no-any-return]


def _symmetric_product(alpha: float, lower: Reals, x: Reals) -> Reals:
    """`alpha * a @ x`, from a lower triangle with zeros above it (`dsymv`)."""
    below = np.multiply(lower.T, x, order="F")
    below.ravel("F")[:: len(x) + 1] = 0.0
    return sum_in_order(lower * (alpha * x)) + alpha * sum_in_order(below)


def _update(a: Reals, v: Reals, w: Reals, lower: Array) -> None:
    """`a -= v w' + w v'` (`dsyr2`, or one term of `dsyr2k`)."""
    products = v[:, None] * w
    # Columns with nothing to subtract are skipped, which keeps the sign of a zero.
    np.copyto(a, a - products - products.T, where=lower & np.logical_or(v, w))
