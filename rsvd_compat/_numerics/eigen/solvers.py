"""Eigendecompositions in R's order and with R's signs.

R calls `dsyevr` for a real symmetric matrix, `zheev` for a Hermitian one and `geev` for the rest.
"""

from typing import Literal

import numpy as np
from scipy import linalg

from ..arrays import EPS, Array, Reals, binary_scale
from ..lapack.bindings import integers, lapack, typed
from .tridiagonal import UNBLOCKED_ORDER, Tridiagonal, tridiagonalise, tridiagonalise_as_reference

_UNSCALED = (1e-70, 1e70)  # Not far outside, the drivers rescale the matrix.
_NEAR_TIE = 1e-9

_Pairs = tuple[Reals, Reals]


def hermitian_eigen(a: Array, *, reference_rounding: bool = True) -> tuple[Reals, Array]:
    """Decreasing eigenvalues and their vectors, from the lower triangle of a finite matrix.

    `reference_rounding` spends a little time on the signs that rounding decides in a small one.
    """
    values, vectors = _in_steps(a, reference_rounding) or linalg.eigh(
        a, driver=_driver(a), check_finite=False
    )
    return values[::-1].copy(), vectors[:, ::-1].copy("F")


def _in_steps(a: Array, reference_rounding: bool) -> tuple[Reals, Array] | None:
    """The driver's steps, with one of them improved on; None to leave it all to the driver."""
    is_real, is_small = a.dtype.kind != "c", len(a) <= UNBLOCKED_ORDER
    if is_small and not (is_real and reference_rounding and len(a) > 2):
        return None
    if not _UNSCALED[0] < np.abs(np.tril(a)).max() < _UNSCALED[1]:
        return None
    form = tridiagonalise_as_reference(a) if is_small else tridiagonalise(a)
    if is_real:
        pairs = (not is_small and _divide_and_conquer(form)) or _representations(form)
    else:
        pairs = _rotations(form)
    return pairs and (pairs[0], form.back_transform(pairs[1]))


def _representations(form: Tridiagonal) -> _Pairs | None:
    """The method of `dsyevr`: multiple relatively robust representations."""
    _, values, vectors, failed = linalg.lapack.dstemr(*form[:2], 0, 0.0, 0.0, 0, 0)
    return None if failed else (values, vectors)


def _divide_and_conquer(form: Tridiagonal) -> _Pairs | None:
    """The same pairs, several times sooner; None where only `dsyevr`'s method would give them.

    That method makes each vector positive where it is largest, unless rounding misleads it.
    """
    if not form.taus.any():  # The reduction has not rounded, so even those signs can be R's.
        return None
    order = len(form.diagonal)
    values, vectors = form.diagonal.copy(), np.empty((order, order), order="F")
    work, indices = np.empty(1 + order * (order + 4)), integers(3 + 5 * order)
    workspace = (work, len(work), indices, len(indices))
    if lapack("dstedc", "I", order, values, form.beside.copy(), vectors, *workspace):
        return None
    lean = vectors.max(axis=0) + vectors.min(axis=0)
    if min(np.abs(lean).min(), np.diff(values).min() / np.abs(values).max()) < _NEAR_TIE:
        return None
    vectors *= np.sign(lean)
    return values, vectors


def _rotations(form: Tridiagonal) -> _Pairs | None:
    """The very rotations of `zheev`, gathered in a real matrix at a fraction of the cost."""
    order = len(form.diagonal)
    vectors = np.empty((order, order), order="F")
    failed = lapack("dsteqr", "I", order, *form[:2], vectors, np.empty(2 * order))
    return None if failed else (form.diagonal, vectors)


def hermitian_eigenvalues(a: Array) -> Reals:
    """The eigenvalues alone."""
    values: Array = linalg.eigvalsh(a, driver=_driver(a), check_finite=False)
    return values[::-1].copy()


def _driver(a: Array) -> Literal["ev", "evr"]:
    return "ev" if a.dtype.kind == "c" else "evr"


def general_eigen(a: Array, *, only_values: bool = False) -> tuple[Array, Array | None]:
    """Eigenvalues by decreasing modulus, and their vectors, of a finite square matrix."""
    geev, workspace = (getattr(linalg.lapack, typed(a, name)) for name in ("geev", "geev_lwork"))
    # The dgeev of OpenBLAS 0.3.30 rescales an extreme matrix and does not scale the values back.
    size = np.abs(a).max()
    unit = 1.0 if _UNSCALED[0] < size < _UNSCALED[1] else binary_scale(size)
    wanted = {"compute_vl": False, "compute_vr": not only_values}
    lwork = int(workspace(len(a), **wanted)[0].real)
    *parts, _, vectors, info = geev(a / unit, lwork=lwork, **wanted)
    if info:
        raise linalg.LinAlgError("the QR algorithm did not converge")
    values = parts[0]
    # A real matrix has real results unless some imaginary part is more than rounding.
    if a.dtype.kind != "c" and (np.abs(parts[1]) > 20 * EPS * np.abs(values)).any():
        values = values + 1j * parts[1]
        if not only_values:
            vectors = _conjugate_pairs(vectors, np.flatnonzero(parts[1] > 0))
    order = np.argsort(-np.abs(values), kind="stable")
    return values[order] * unit, None if only_values else vectors[:, order]


def _conjugate_pairs(packed: Reals, first: Array) -> Array:
    """Complex vectors from LAPACK's packing: a real part at `first`, the imaginary one after it."""
    vectors = packed.astype(np.complex128)
    vectors.imag[:, first] = packed[:, first + 1]
    vectors[:, first + 1] = vectors[:, first].conj()
    return vectors
