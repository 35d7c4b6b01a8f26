"""The SVD of a bidiagonal matrix, with reference LAPACK's signs on any LAPACK.

Divide and conquer (`dbdsdc`; Gu and Eisenstat, 1995) solves leaves of up to 25 rows by QR
iteration, and merges the SVDs of two halves at the row between them. A vector that barely reaches
that row is "deflated" and keeps its sign; any other is recomputed and gets a new one. What counts
as barely is 8 roundoffs in the reference, and 64 in OpenBLAS 0.3.34. So the merges are driven from
here, through the library's own steps, with its tolerance brought back to 8.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import EPS, Array, Reals
from ..lapack.bindings import call, call_for_each, integers, lapack
from ..reference.qr_iteration import Rotation, iterate, transpose_by_rotations
from .factors import Factors

LEAF_SIZE = 25
"""What the reference's `ilaenv` gives for the largest leaf."""

_REFERENCE_TOLERANCE = 8
# How near the tolerance, relatively, an entry must be for rounding to carry it across. It is a
# product of small sines, and so is accurate beside its own size.
_DEFLATION_MARGIN = 1e-4


class NotConvergedError(np.linalg.LinAlgError):
    """LAPACK's iteration gave up."""


class Leaf(NamedTuple):
    """An upper bidiagonal block from row `start`; one column wider if `e` is as long as `d`."""

    start: int
    d: list[float]
    e: list[float]


class Bidiagonal(Factors):
    """The factors of the matrix with diagonal `d` and off-diagonal `e`, which are overwritten.

    `e` is as long as `d`, and its last element is unused. `replay` solves the leaves with the
    reference's rounding. The attributes say how each sign came about, for `sign_risk`.
    """

    leaves: list[Leaf]
    joints: list[int]
    """The rows at which halves were merged."""
    barely_deflated: list[float]
    """The singular values whose vectors were within rounding error of the deflation tolerance."""

    def __init__(
        self, d: Reals, e: Reals, lower: bool, vectors: bool, replay: bool = False
    ) -> None:
        n = len(d)
        self.d, self.leaves, self.joints, self.barely_deflated = d, [], [], []
        if not vectors:
            unused = np.empty((1, 1))
            _check(lapack("dlasdq", "U", 0, n, 0, 0, 0, d, e, *[unused] * 3, np.empty(4 * n)))
            self.d = np.sort(d)[::-1].copy()
            return
        self._in_python = not (rounds_like_reference() if replay else rotates_like_reference())
        diagonal, beside = d.tolist(), e.tolist()[:-1]
        self._to_lower = []
        if lower:
            self._to_lower = [(c, -s) for c, s in transpose_by_rotations(diagonal, beside)]
            d[:], e[:-1] = diagonal, beside
        self.u, self.vt = _identity(n), _identity(n)
        try:
            self._divide_and_conquer(d, e)
        except NotConvergedError:
            self.converged, self.u, self.vt = False, _identity(n), _identity(n)
            d[:] = solve_leaf(Leaf(0, diagonal, beside), self.u, self.vt)
        self.order = _descending(d)
        """Which column of `u` and row of `vt` each component has. Those are of the upper form."""
        self.d = d[self.order]

    def left(self, count: int) -> Reals:
        u = self.u.T.take(self.order[:count], axis=0).T
        _rotate("L", "B", self._to_lower, u)
        return u

    def right(self, count: int) -> Reals:
        return self.vt.take(self.order[:count], axis=0).T

    def _divide_and_conquer(self, d: Reals, e: Reals) -> None:
        if len(d) == 1:  # Here LAPACK gives the sign to u, and in a leaf to v.
            self.u[0, 0], d[0] = math.copysign(1.0, d[0]), abs(d[0])
        elif len(d) <= LEAF_SIZE:
            self._solve_leaf(0, d, e, self.u, self.vt)
        elif norm := max(np.abs(d).max(), np.abs(e[:-1]).max()):
            d *= 1 / norm
            e *= 1 / norm
            self._solve_unreduced_blocks(d, e)
            d *= norm
            self.barely_deflated = [value * norm for value in self.barely_deflated]

    def _solve_unreduced_blocks(self, d: Reals, e: Reals) -> None:
        """Cut the matrix, whose largest entry is 1, where the off-diagonal is negligible."""
        negligible = 0.9 * EPS  # As in `dbdsdc`.
        np.copysign(np.maximum(np.abs(d), negligible), d, out=d)
        start = 0
        for stop in [*(np.flatnonzero(np.abs(e[:-1]) < negligible) + 1).tolist(), len(d)]:
            size, part = stop - start, slice(start, stop)
            u, vt = self.u[part, part], self.vt[part, part]
            if start == len(d) - 1:  # A last lone entry gives its sign to u, and any other to v.
                u[0, 0], d[start] = math.copysign(1.0, d[start]), abs(d[start])
            else:
                depth = (size // (LEAF_SIZE + 1)).bit_length()
                self._solve(start, d[part], e[part], u, vt, integers(size), depth)
            start = stop

    def _solve(
        self, start: int, d: Reals, e: Reals, u: Reals, vt: Reals, order: Array, depth: int
    ) -> None:
        """Solve a block, which may have one more column than rows.

        `order` receives the permutation that sorts `d`, counted from 1 as LAPACK wants it.
        """
        if not depth:
            self._solve_leaf(start, d, e, u, vt)
            order[:] = np.arange(1, len(d) + 1)
            return
        middle = len(d) // 2
        for own, wider in [(slice(0, middle), slice(middle + 1)), (slice(middle + 1, None),) * 2]:
            blocks = u[own, own], vt[wider, wider]
            self._solve(start + own.start, d[own], e[own], *blocks, order[own], depth - 1)
        self.joints.append(start + middle)
        self.barely_deflated += _near_tolerance(d, e[middle], vt)
        _merge(d, e[middle], u, vt, order, excess_tolerance())

    def _solve_leaf(self, start: int, d: Reals, e: Reals, u: Reals, vt: Reals) -> None:
        self.leaves.append(Leaf(start, d.tolist(), e[: len(vt) - 1].tolist()))
        d[:] = solve_leaf(self.leaves[-1], u, vt, self._in_python)


def solve_leaf(leaf: Leaf, u: Reals, vt: Reals, in_python: bool = False) -> Reals:
    """The singular values of a leaf, increasing. The identities `u` and `vt` become its vectors."""
    d, e = leaf.d.copy(), leaf.e.copy()

    def on_sweep(start: int, left: list[Rotation], right: list[Rotation], upward: bool) -> None:
        if upward:
            left, right = ([(c, -s) for c, s in reversed(side)] for side in (left, right))
        rows = slice(start, start + len(left) + 1)
        _rotate("R", "B" if upward else "F", left, u[:, rows])
        _rotate("L", "B" if upward else "F", right, vt[rows])

    if in_python:
        if len(e) == len(d):
            _rotate("L", "F", transpose_by_rotations(d, e), vt)
            _rotate("R", "F", transpose_by_rotations(d, e), u)
        iterate(d, e, on_sweep)  # It leaves LAPACK only the 2 x 2 blocks and the sorting.
    rows, values, work = len(d), np.array(d), np.empty(4 * len(vt))
    sizes = (len(e) + 1 - rows, rows, len(vt), rows, 0)
    _check(lapack("dlasdq", "U", *sizes, values, np.array([*e, 0.0]), vt, u, u, work))
    return values


def solve_nudged(leaf: Leaf, factors: Reals, probe: Reals) -> Reals:
    """`probe @ u` for copies of the leaf, whose `d` and `e` are multiplied by each of `factors`."""
    rows, extra = len(leaf.d), len(leaf.e) + 1 - len(leaf.d)
    copies = np.empty((len(factors), 3, rows))
    copies[:, :2], copies[:, 2] = factors * [leaf.d, [*leaf.e, 0.0][:rows]], probe
    if not rotates_like_reference():  # Its signs would hang on other steps than the reference's.
        for d, e, row in copies:
            u, nudged = _identity(rows), Leaf(0, d.tolist(), e[: len(leaf.e)].tolist())
            solve_leaf(nudged, u, _identity(rows + extra), in_python=True)
            row[:] = probe @ u
        return copies[:, 2]
    d, e, u, unused = copies[0, 0], copies[0, 1], copies[0, 2:], np.empty((1, 1))
    work = np.empty(4 * (rows + 1)), integers(1)
    call_for_each(copies, "dlasdq", "U", extra, rows, 0, 1, 0, d, e, unused, u, unused, *work)
    return copies[:, 2]


def _identity(order: int) -> Reals:
    return np.eye(order).T


def _rotate(side: str, direction: str, rotations: list[Rotation], a: Reals) -> None:
    """Rotate each pair of neighbouring rows ("L") or columns ("R") in turn."""
    if rotations:
        call("dlasr", side, "V", direction, *a.shape, *np.array(rotations).T.copy(), a)


def _check(info: int) -> None:
    if info:
        raise NotConvergedError(f"the SVD of a bidiagonal matrix did not converge (code {info})")


def _near_tolerance(d: Reals, beta: float, vt: Reals) -> list[float]:
    """The values of two solved halves whose vectors reach the joint by about the tolerance."""
    middle = len(d) // 2
    reach = np.append(d[middle] * vt[: middle + 1, middle], beta * vt[middle + 1 :, middle + 1])
    tolerance = _REFERENCE_TOLERANCE * EPS * max(np.abs(d).max(), abs(beta))
    is_near = np.abs(np.abs(reach[: len(d)]) - tolerance) < _DEFLATION_MARGIN * tolerance
    is_near[middle] = False
    return d[is_near].tolist()  # type: ignore[no-any-return]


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


@cache
def rounds_like_reference() -> bool:
    """Whether this LAPACK's QR iteration has the reference's last bits, which FMA would change."""
    entries = np.sin(np.arange(1.0, 33) ** 2).tolist()
    leaf = Leaf(0, entries[:16], entries[16:])
    ours, its = (solve_leaf(leaf, _identity(16), _identity(17), own) for own in (True, False))
    return rotates_like_reference() and bool((ours == its).all())


def _descending(d: Reals) -> Array:
    """The order of a selection sort, which is how LAPACK leaves equal values."""
    if len(set(d.tolist())) == len(d):
        return d.argsort()[::-1]
    order = np.arange(len(d))
    for i in range(len(d) - 1):
        largest = i + int(d[order[i:]].argmax())
        order[[i, largest]] = order[[largest, i]]
    return order
