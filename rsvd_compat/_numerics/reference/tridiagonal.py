"""LAPACK's reduction of a symmetric matrix to a tridiagonal one, as it runs on the reference BLAS.

About one eigenvector in ten takes its sign from the last bits of the result, and an optimised BLAS
leaves other bits.
"""

from ..arrays import Reals
from .householder import reflection

UNBLOCKED_ORDER = 32
"""Up to this order LAPACK reduces one column at a time."""


def replay_dsytd2(a: Reals, diagonal: Reals, off_diagonal: Reals, taus: Reals) -> None:
    """Reduce `a` in Python floats. The built-in `sum` would not do, because it compensates."""
    lower = [row[: i + 1] for i, row in enumerate(a.tolist())]
    for k in range(len(a) - 1):
        diagonal[k], *column = (row.pop(0) for row in lower)
        del lower[0]
        off_diagonal[k], tau, v = _reflector(column)
        taus[k], a[k + 1 :, k] = tau, v
        _reflect(lower, tau, v)
    diagonal[-1] = lower[0][0]


def _reflector(x: list[float]) -> tuple[float, float, list[float]]:
    """`beta, tau, v` such that `I - tau v v'` takes `x` to `beta` times the first unit vector."""
    alpha, squares = x[0], 0.0
    for value in x[1:]:
        squares += value * value
    beta, tau, factor = reflection(alpha, squares)
    return beta, tau, [1.0, *(factor * value for value in x[1:])]


def _reflect(lower: list[list[float]], tau: float, v: list[float]) -> None:
    """Apply the reflector from both sides to a symmetric matrix, held as its lower rows."""
    scaled = [tau * value for value in v]
    w, dot = [], 0.0
    for i, row in enumerate(lower):
        left = below = 0.0
        for entry, factor in zip(row, scaled, strict=False):
            left += factor * entry
        for j in range(i + 1, len(v)):
            below += lower[j][i] * v[j]
        w.append(left + tau * below)
        dot += w[i] * v[i]
    alpha = -0.5 * tau * dot
    w = [wi + alpha * vi for vi, wi in zip(v, w, strict=True)]
    for row, vi, wi in zip(lower, v, w, strict=True):
        row[:] = [entry - vi * wj - wi * vj for entry, vj, wj in zip(row, v, w, strict=False)]
