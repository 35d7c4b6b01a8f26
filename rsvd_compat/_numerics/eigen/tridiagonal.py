"""The reduction of a Hermitian matrix to a real tridiagonal one, from its lower triangle."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from ..arrays import Array, Reals
from ..lapack.bindings import WORKSPACE, lapack, typed
from ..reference.tridiagonal import replay_dsytrd

_MAX_BLOCK = 64
"""The largest block that `dormqr` uses; it sets the size of the workspace."""


class Tridiagonal(NamedTuple):
    """`Q' a Q`, with Q as LAPACK's reflectors. `off_diagonal` and `taus` end in a spare entry."""

    diagonal: Reals
    off_diagonal: Reals
    reflectors: Array
    taus: Array

    def back_transform(self, vectors: Reals) -> Array:
        """`Q @ vectors`. This may overwrite `vectors`."""
        out = vectors.astype(self.taus.dtype, copy=False)
        apply = linalg.lapack.zunmqr if out.dtype.kind == "c" else linalg.lapack.dormqr
        workspace = _MAX_BLOCK * (len(out) + _MAX_BLOCK + 1)
        out[1:] = apply("L", "N", self.reflectors[1:, :-1], self.taus[:-1], out[1:], workspace)[0]
        return out


def tridiagonalise(a: Array, replay: bool) -> Tridiagonal:
    """The reduction by this machine's LAPACK, or with the last bits of the reference's."""
    diagonal, off_diagonal = np.zeros((2, len(a)))
    a, taus = a.copy("F"), np.zeros(len(a), a.dtype)
    if replay:
        replay_dsytrd(a, diagonal, off_diagonal, taus)
    else:
        lapack(typed(a, "sytrd", "hetrd"), "L", len(a), a, diagonal, off_diagonal, taus, WORKSPACE)
    return Tridiagonal(diagonal, off_diagonal, a, taus)
