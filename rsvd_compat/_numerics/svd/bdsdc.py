"""The SVD of a bidiagonal matrix, with reference LAPACK's signs on any LAPACK.

Divide and conquer (`dbdsdc`) merges the SVDs of two halves. A vector that barely reaches the row
between them is "deflated" and keeps its sign; any other is recomputed and gets a new one. What
counts as barely was 8 roundoffs in LAPACK 3.11, and is 64 in OpenBLAS 0.3.34. So the merges are
driven from here, through the library's own steps, with its tolerance brought back to 8.
"""

import math
from functools import cache

import numpy as np

from ..arrays import EPS, Array, Reals
from ..lapack.bindings import call, integers, lapack
from .factors import Factors

LEAF_SIZE = 25
"""Up to this size LAPACK uses QR iteration and merges nothing."""

_REFERENCE_TOLERANCE = 8


class NotConvergedError(np.linalg.LinAlgError):
    """LAPACK's iteration gave up."""


class Bidiagonal(Factors):
    """The factors of the matrix with diagonal `d` and off-diagonal `e`, which are overwritten.

    `e` is as long as `d`, and its last element is unused.
    """

    def __init__(self, d: Reals, e: Reals, lower: bool, vectors: bool) -> None:
        n = len(d)
        self._u, self._vt = u, vt = [np.eye(n if vectors else 0, order="F") for _ in range(2)]
        self._rotations, self._order, self.d = None, np.arange(n), d
        if n <= LEAF_SIZE or not vectors:
            work, unused = np.empty(3 * u.size + 4 * n), (np.empty(1), integers(1))
            form, job = "L" if lower else "U", "I" if vectors else "N"
            _check(lapack("dbdsdc", form, job, n, d, e, u, vt, *unused, work, integers(8 * n)))
            return
        if lower:
            self._rotations = _rotate_to_upper(d, e)
        norm = max(np.abs(d).max(), np.abs(e[:-1]).max())
        if norm > 0:
            d *= 1 / norm
            e *= 1 / norm
            _solve_unreduced_blocks(d, e, u, vt)
            d *= norm
        self._order = _descending(d)
        self.d = d[self._order]

    def left(self, count: int) -> Reals:
        u = self._u.T[self._order[:count]].T
        if self._rotations:
            call("dlasr", "L", "V", "B", *u.shape, *self._rotations, u)
        return u

    def right(self, count: int) -> Reals:
        return self._vt.T.take(self._order[:count], axis=1)


def _check(info: int) -> None:
    if info:
        raise NotConvergedError(f"the SVD of a bidiagonal matrix did not converge (code {info})")


def _rotate_to_upper(d: Reals, e: Reals) -> tuple[Reals, Reals]:
    """Move the off-diagonal above the diagonal; give the cosines and sines that undo it."""
    cosines, sines = np.ones(len(d)), np.zeros(len(d))
    for i in range(len(d) - 1):
        length = math.copysign(math.hypot(d[i], e[i]), d[i] or 1.0)
        if length:
            cosines[i], sines[i] = d[i] / length, e[i] / length
        d[i], e[i], d[i + 1] = length, sines[i] * d[i + 1], cosines[i] * d[i + 1]
    return cosines, -sines


def _solve_unreduced_blocks(d: Reals, e: Reals, u: Reals, vt: Reals) -> None:
    """Cut the matrix, whose largest entry is 1, where the off-diagonal is negligible."""
    negligible = 0.9 * EPS
    np.copysign(np.maximum(np.abs(d), negligible), d, out=d)
    start = 0
    for stop in [*(np.flatnonzero(np.abs(e[:-1]) < negligible) + 1).tolist(), len(d)]:
        size, part = stop - start, slice(start, stop)
        if start == len(d) - 1:  # A last lone entry gives its sign to u, and any other to v.
            u[start, start], d[start] = math.copysign(1.0, d[start]), abs(d[start])
        else:
            depth = (
                0 if size <= LEAF_SIZE else int(math.log(size / (LEAF_SIZE + 1)) / math.log(2)) + 1
            )
            _solve(d[part], e[part], u[part, part], vt[part, part], integers(size), depth)
        start = stop


def _solve(d: Reals, e: Reals, u: Reals, vt: Reals, order: Array, depth: int) -> None:
    """Solve a block, which may have one more column than rows. `order` gets `d`'s, from 1."""
    rows, columns = len(u), len(vt)
    if not depth:
        work = np.empty(4 * columns)
        _check(lapack("dlasdq", "U", columns - rows, rows, columns, rows, 0, d, e, vt, u, u, work))
        order[:] = np.arange(1, rows + 1)
        return
    middle = rows // 2
    for own, wider in [(slice(middle), slice(middle + 1)), (slice(middle + 1, None),) * 2]:
        _solve(d[own], e[own], u[own, own], vt[wider, wider], order[own], depth - 1)
    _merge(d, e[middle], u, vt, order, excess_tolerance())


def _merge(d: Reals, beta: float, u: Reals, vt: Reals, order: Array, excess: float) -> int:
    """Join two solved halves at their middle row; give the number of vectors recomputed."""
    rows, columns = len(u), len(vt)
    middle = rows // 2
    alpha, d[middle] = d[middle], 0.0
    norm = max(abs(alpha), abs(beta), d.max())
    halves = (middle, rows - middle - 1, columns - rows)
    z, poles = np.empty(columns), np.empty(rows)
    u_kept, vt_kept = np.empty_like(u, order="F"), np.empty_like(vt, order="F")
    count, groups, group_sizes = integers(1), integers(rows), integers(max(rows, 4))

    # The tolerance follows d, alpha and beta, but it is tested against alpha and beta times two
    # columns of vt. Shrinking the first and stretching the second changes only the tolerance.
    joint = slice(middle, middle + 2)
    d *= 1 / (norm * excess)
    vt[:, joint] *= excess
    lapack(
        *("dlasd2", *halves, count, d, z, alpha / (norm * excess), beta / (norm * excess), u, vt),
        *(poles, u_kept, vt_kept, integers(rows), integers(rows), groups, order, group_sizes),
    )
    k = int(count[0])
    vt[:, joint] /= excess
    vt_kept[:, joint] /= excess
    d *= excess
    poles[:k] *= excess

    work = np.empty((k, k), order="F")
    _check(
        lapack("dlasd3", *halves, k, d, work, poles, u, u_kept, vt, vt_kept, groups, group_sizes, z)
    )
    d *= norm
    call("dlamrg", k, rows - k, d, 1, -1, order)
    return k


@cache
def excess_tolerance() -> float:
    """This LAPACK's deflation tolerance over the reference's, found by trying a 3 x 3 merge."""
    for excess in 2.0 ** np.arange(11):
        u, vt = np.eye(3, order="F"), np.eye(3, order="F")
        vt[0, 1] = 1.5 * _REFERENCE_TOLERANCE * EPS
        if _merge(np.array([0.25, 1.0, 0.5]), 1.0, u, vt, integers(3) + 1, excess) == 3:
            return float(excess)
    return 1.0


@cache
def rotates_like_reference() -> bool:
    """Whether plane rotations keep their first entry's sign, as they do from LAPACK 3.10 on."""
    cosine, sine, length = np.zeros((3, 1))
    call("dlartg", -1.0, 2.0, cosine, sine, length)
    return bool(length[0] < 0)


def _descending(d: Reals) -> Array:
    """The order of a selection sort, which is how LAPACK leaves equal values."""
    order = np.argsort(-d, kind="stable")
    if np.diff(d[order]).all():
        return order
    order = np.arange(len(d))
    for i in range(len(d) - 1):
        largest = i + int(d[order[i:]].argmax())
        order[[i, largest]] = order[[largest, i]]
    return order
