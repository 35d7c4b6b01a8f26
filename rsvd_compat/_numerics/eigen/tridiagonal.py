"""The reduction of a Hermitian matrix to a real tridiagonal one, from its lower triangle."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from ..arrays import Array, Reals
from ..lapack.bindings import WORKSPACE, lapack, typed
from ..reference.householder import reflection

UNBLOCKED_ORDER = 32
"""Up to this order LAPACK reduces one column at a time."""

_MAX_BLOCK = 64


class Tridiagonal(NamedTuple):
    """`Q' a Q`, with Q as LAPACK's reflectors. `beside` and `taus` end in a spare entry."""

    diagonal: Reals
    beside: Reals
    reflectors: Array
    taus: Array

    def back_transform(self, vectors: Reals) -> Array:
        """`Q @ vectors`. This may overwrite `vectors`."""
        out = vectors.astype(self.taus.dtype, copy=False)
        apply = linalg.lapack.zunmqr if out.dtype.kind == "c" else linalg.lapack.dormqr
        workspace = _MAX_BLOCK * (len(out) + _MAX_BLOCK + 1)
        out[1:] = apply("L", "N", self.reflectors[1:, :-1], self.taus[:-1], out[1:], workspace)[0]
        return out


def tridiagonalise(a: Array) -> Tridiagonal:
    """The reduction by LAPACK."""
    form = _blank(a)
    lapack(
        typed(a, "sytrd", "hetrd"), "L", len(a), form.reflectors, *form[:2], form.taus, WORKSPACE
    )
    return form


def tridiagonalise_as_reference(a: Reals) -> Tridiagonal:
    """LAPACK's unblocked `dsytd2`, to the last bit as it runs on the reference BLAS.

    About one eigenvector in ten takes its sign from those bits, and an optimised BLAS leaves
    others. So this works in Python floats, with every sum in the reference's order. No
    rearrangement is harmless, and neither is the built-in `sum`, which compensates.
    """
    form = _blank(a)
    lower = [row[: i + 1] for i, row in enumerate(a.tolist())]
    for k in range(len(a) - 1):
        form.diagonal[k], *column = (row.pop(0) for row in lower)
        del lower[0]
        form.beside[k], tau, v = _reflector(column)
        form.taus[k], form.reflectors[k + 1 :, k] = tau, v
        _reflect(lower, tau, v)
    form.diagonal[-1] = lower[0][0]
    return form


def _blank(a: Array) -> Tridiagonal:
    order = len(a)
    return Tridiagonal(np.zeros(order), np.zeros(order), a.copy("F"), np.zeros(order, a.dtype))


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
