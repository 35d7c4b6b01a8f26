"""Eigendecompositions in R's order and with R's signs.

R calls `dsyevr` for a real symmetric matrix, `zheev` for a Hermitian one and `geev` for the rest.
"""

from typing import Literal

import numpy as np
from scipy import linalg

from ..arrays import EPS, Array, Reals
from ..lapack.bindings import integers, lapack, typed
from ..reference.tridiagonal import MAX_REPLAYED_ORDER, UNBLOCKED_ORDER
from ..scaling import SYEVR_UNSCALED, safe_unit, within
from .old_rotations import dsteqr_signs, has_old_rotations, stepwise_dgeev
from .tridiagonal import Tridiagonal, tridiagonalise

_NEAR_TIE = 1e-9
"""Entries of a unit vector, or eigenvalues relative to the largest, that are this close are tied.

That is ten times the promised accuracy, and millions of roundoffs.
"""

_REAL_TO_R = 20 * EPS
"""R takes an eigenvalue for real if its imaginary part is at most this share of its real one."""


def hermitian_eigen(a: Array, *, reference_rounding: bool = True) -> tuple[Reals, Array]:
    """Decreasing eigenvalues and their vectors, from the lower triangle of a finite matrix.

    This takes the steps of R's driver one by one, where one of them can be made quicker or closer
    to R. `reference_rounding` spends a little time on the signs that rounding decides.
    """
    is_real, is_small = a.dtype.kind != "c", len(a) <= UNBLOCKED_ORDER
    replay = is_real and reference_rounding and 2 < len(a) <= MAX_REPLAYED_ORDER
    if not is_real and len(a) > 1 and (not is_small or has_old_rotations()):
        unit = safe_unit(np.abs(a := np.tril(a)).max())
        form = tridiagonalise(a / unit, replay=False)
        values, vectors = _qr_iteration(form)
        values, vectors = values * unit, form.back_transform(vectors)
    elif (is_small and not replay) or not within(SYEVR_UNSCALED, np.abs(np.tril(a)).max()):
        values, vectors = linalg.eigh(a, driver=_driver(a), check_finite=False)
    else:
        form = tridiagonalise(a, replay)
        values, vectors = _mrrr(form) if replay else _divide_and_conquer(form)
        vectors = form.back_transform(vectors)
    return values[::-1].copy(), vectors[:, ::-1].copy("F")


def _mrrr(form: Tridiagonal) -> tuple[Array, Array]:
    """As `dsyevr`: multiple relatively robust representations, or failing that, bisection."""
    diagonal, off_diagonal = form[:2]
    _, values, vectors, failed = linalg.lapack.dstemr(diagonal, off_diagonal.copy(), 0, 0, 0, 0, 0)
    if failed:
        return linalg.eigh_tridiagonal(diagonal, off_diagonal[:-1], lapack_driver="stebz")
    return values, vectors


def _divide_and_conquer(form: Tridiagonal) -> tuple[Reals, Reals]:
    """The pairs of `_mrrr`, several times sooner unless there are ties for it to break.

    That method makes each vector positive at its largest entry, unless rounding misleads it.
    """
    if not form.taus.any():  # The reduction has not rounded, so even those signs can be R's.
        return _mrrr(form)
    order = len(form.diagonal)
    values, vectors = form.diagonal.copy(), np.empty((order, order), order="F")
    work, indices = np.empty(1 + order * (order + 4)), integers(3 + 5 * order)
    workspace = (work, len(work), indices, len(indices))
    failed = lapack("dstedc", "I", order, values, form.off_diagonal.copy(), vectors, *workspace)
    excess = vectors.max(axis=0) + vectors.min(axis=0)
    if failed or min(*np.abs(excess), np.diff(values).min() / np.abs(values).max()) < _NEAR_TIE:
        return _mrrr(form)
    return values, np.multiply(vectors, np.sign(excess), out=vectors)


def _qr_iteration(form: Tridiagonal) -> tuple[Reals, Reals]:
    """The very rotations of `zheev`, gathered in a real matrix at a fraction of the cost."""
    order = len(form.diagonal)
    values, vectors = form.diagonal.copy(), np.empty((order, order), order="F")
    if lapack("dsteqr", "I", order, values, form.off_diagonal.copy(), vectors, np.empty(2 * order)):
        raise linalg.LinAlgError("the QR algorithm did not converge")
    if has_old_rotations():
        vectors *= dsteqr_signs(form.diagonal, form.off_diagonal, vectors)
    return values, vectors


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
    unit = safe_unit(np.abs(a).max())
    if a.dtype.kind != "c" and not only_values and has_old_rotations():
        *parts, vectors, info = stepwise_dgeev(a / unit)
    else:
        wanted = {"compute_vl": False, "compute_vr": not only_values}
        lwork = int(workspace(len(a), **wanted)[0].real)
        *parts, _, vectors, info = geev(a / unit, lwork=lwork, **wanted)
    if info:
        raise linalg.LinAlgError("the QR algorithm did not converge")
    values = parts[0]
    # A real matrix has real results unless some imaginary part is more than rounding.
    if a.dtype.kind != "c" and (np.abs(parts[1]) > _REAL_TO_R * np.abs(values)).any():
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
