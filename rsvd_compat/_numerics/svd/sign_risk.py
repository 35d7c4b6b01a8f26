"""Which signs could be other in the reference, whose rounding differs from ours.

A sign follows from three kinds of decision, and each is checked on the small matrix alone:

1. Each reflection takes its sign from its pivot. A step of the reduction is *unsettled* if an error
   as large as the reference's could change its pivot or its result, and so is every later step.
2. QR iteration on a leaf decides when a value has converged, and the sign of each rotation.
3. A merge deflates a vector, or does not.

The error allowed for is a bound on a sum of that many terms, which holds for repeated values too.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import EPS, Array, Reals
from ..reference.householder import UNBLOCKED_COLUMNS
from ..scaling import column_norms
from ..sources.threads import parallel_map
from .bdsdc import LEAF_SIZE, Bidiagonal, Leaf, solve_nudged
from .gesdd import Bidiagonalised, HouseholderQR

_OWN_ROUNDOFFS = 1000
"""Twice the most that our own routes were measured to leave in a triangle."""

_NEGLIGIBLE = 1e-6
"""A bound on a step's error that needs no trial. True errors are about a hundredth of the bound."""

_NEGLIGIBLE_IF_BLOCKED = 1e-4
"""The same above 128 columns, where a trial is dear. `bdsdc` allows as much for a deflation."""

_MATERIAL = 0.25
"""A relative change, in a trial at the bound, that unsettles a step.

A pivot changes sign at a change of 1, so this leaves a factor of 4 for the trial's direction.
"""

_MAY_FLIP = 1.0
"""The error given to a unit vector that may have the other sign. It exceeds every margin."""

_PIVOT_TRIALS = (6, 2)
"""How many sizes of the last pivot are tried, up to 128 columns and above. There a trial is dear,
and only a warning depends on it, so just the two limits are tried."""

_NUDGES = (64, 256)
"""The fewest and the most trials of a leaf. More rows pay for more: one for each 16,000.

With none, a sign was measured to be missed in 1 leaf in 230 of order 12, and 1 in 77 of order 22.
With 64 it is 1 in 40,000 and 1 in 10,000.
"""


@dataclass
class Origin:
    """How a matrix that is to be bidiagonalised came from the data."""

    rows: int
    """The longer side of the data."""
    is_centred: bool
    """If not, each entry has the sign that it has in R, even if it is zero."""
    qr: HouseholderQR | None = None
    """The QR whose triangle it is, if any."""
    transposed: bool = False
    """Whether that was the QR of wide data's transpose, so that the triangle is a lower one."""
    offsets: Array | float = 0.0
    """The means that were taken from tall data, in the units of its scaled columns."""
    last_pivot_limits: Callable[[], tuple[float, float] | None] | None = None
    """If its last pivot is an estimate, what gives the limits of that."""


def backward_error(rows: int, columns: int) -> float:
    """A bound on the difference between the reference's triangle and ours, relative to a column.

    A sum of n terms is wrong by at most n roundoffs (Higham, "Accuracy and Stability of Numerical
    Algorithms", 4.2). Where only a warning is at stake, that would cry wolf on long continuous
    data, so the bound is 100 times the usual 0.3 sqrt(n). Either finds a pivot that is truly zero.
    """
    return EPS * (_OWN_ROUNDOFFS + (rows if columns <= UNBLOCKED_COLUMNS else 30 * rows**0.5))


def _qr_errors(origin: Origin) -> Reals | float:
    """How far each column of Q may be from the reference's."""
    qr, rows = origin.qr, origin.rows
    if qr is None:
        return 0.0
    r = qr.triangle()
    norms = column_norms(r)
    # What is left of a column once the earlier ones are taken out has all of its error.
    growth = np.maximum.accumulate(np.nan_to_num(norms / np.abs(r.diagonal()), nan=np.inf))
    errors: Reals = backward_error(rows, len(r)) * growth
    # A pivot is one entry of a column of Q, whose error is spread over all rows. R's mean may be
    # off by its last place, and by a long double's roundoff, 2**-11 of a double's, for each term.
    # Our own error is not spread, and is given ten times its bound: a true zero is far below both.
    of_means = EPS * (2 + rows / 2**11) * np.abs(origin.offsets) / norms
    pivot_errors = errors * np.sqrt(len(r) / rows) + growth * (10 * _OWN_ROUNDOFFS * EPS + of_means)
    is_exact = not origin.is_centred and qr.given_pivots
    errors[~(_margins(qr.reduced, qr.tau, is_exact) > pivot_errors)] = _MAY_FLIP
    if origin.last_pivot_limits:
        errors[-1] = 0.0
    return errors


class Assessed(Bidiagonalised):
    """The factors of `a`, which it keeps so as to tell which of their signs are at risk."""

    def __init__(self, a: Array, vectors: bool, origin: Origin) -> None:
        super().__init__(a, vectors)
        self._a, self._origin = a, origin
        self._error = backward_error(origin.rows, len(self.d))

    def at_risk(self, count: int) -> Array:
        with np.errstate(all="ignore"):  # A tie or a zero makes an error infinite, as it should.
            return self._at_risk(count)

    def _at_risk(self, count: int) -> Array:
        # An estimated last pivot leaves the last component null, and its sign of no account.
        known = min(count, len(self.d) - (self._origin.last_pivot_limits is not None))
        if not (known and self.converged):  # With its own rounding, the reference may converge.
            return np.arange(count) < known
        risk = np.zeros(count, bool)
        risk[:known] = self._by_reflections(known) | np.isin(
            self.d[:known], self._barely_deflated()
        )
        if self._origin.last_pivot_limits and not risk[:known].all():
            risk[:known] |= self._by_last_pivot(known, self._origin.last_pivot_limits)
        risk[:known] = with_risk_in_leaves(self.inner, risk[:known], self._origin.rows)
        return risk

    def _barely_deflated(self) -> Reals:
        nearest = [np.abs(self.d - value).argmin() for value in self.inner.barely_deflated]
        return self.d[nearest]

    def _by_reflections(self, count: int) -> Array:
        """First by a bound on each step's error, and where that is not enough, by two trials."""
        steps = _steps(self, self._origin)
        margins = steps[:2].min(axis=0)
        settled = _qr_errors(self._origin) <= np.minimum(margins, _MATERIAL)
        negligible = _NEGLIGIBLE if len(self.d) <= UNBLOCKED_COLUMNS else _NEGLIGIBLE_IF_BLOCKED
        is_clear = self._step_bounds() < np.minimum(margins, negligible)
        risk = self._reaching(~(settled & is_clear), count)
        if not risk.any():
            return risk
        own, perturbation, flipped = self.left(count), self._perturbation(), np.zeros(count, bool)
        for way in (1, -1):
            trial = Bidiagonalised(self._a + way * perturbation, vectors=True)
            settled &= (np.abs(_steps(trial, self._origin) - steps) <= _MATERIAL * steps).all(
                axis=0
            )
            flipped |= _flipped(own, trial)
            if (self._reaching(~settled, count) | ~risk).all():
                break
        return risk & (flipped | self._reaching(~settled, count))

    def _step_bounds(self) -> Reals:
        """To first order, the error in each step's two reflected unit vectors.

        Bidiagonalisation is the Lanczos process (Golub and Kahan, 1965). Its vector j has a part
        V[j, i] of singular vector i, in proportion to the part V[0, i] that the start has. An error
        E adds E V[0, k] / (d[i] - d[k]) to that for each other k, and turns left vector i by E /
        d[i].
        """
        d, size = self.d / self.d[0], len(self.d)
        u, v = self.inner.left(size), self.inner.right(size)
        start = np.abs((u if len(self._a) < self._a.shape[1] else v)[0])
        mixing = np.subtract.outer(d, d)
        np.fill_diagonal(mixing, np.inf)
        np.divide(start, mixing, out=mixing)
        errors = np.sqrt(np.einsum("ik,ik->i", mixing, mixing)) / start + 1 / d
        # Between two given vectors lies only 1 / sqrt(size) of an error.
        errors = np.nan_to_num(errors, nan=np.inf).clip(max=1e100) * (self._error / size**0.5)
        if self._origin.last_pivot_limits:
            errors[-1] = 0.0
        u *= u
        u += v * v
        return np.sqrt(np.einsum("ji,i->j", u, errors**2))  # type: ignore[no-any-return]

    def _perturbation(self) -> Reals:
        """An error at the bound in each column of the data, in a direction like no data's."""
        a = self._a.T if self._origin.transposed else self._a
        perturbation = np.random.default_rng(0).standard_normal(a.shape)
        perturbation *= column_norms(a) * (self._error / len(a) ** 0.5)
        if self._origin.qr is not None:
            perturbation = np.triu(perturbation)
        if self._origin.last_pivot_limits:
            perturbation[-1, -1] = 0.0
        return perturbation.T if self._origin.transposed else perturbation

    def _by_last_pivot(self, count: int, find: Callable[[], tuple[float, float] | None]) -> Array:
        """By trials across the limits of the last pivot.

        The null vector's part in the start is in proportion to that pivot, and grows at each step
        until it is whole. Steps before it is noticeable do not depend on the pivot.
        """
        null_vector = np.abs(self.inner.vt[self.inner.order[-1]])
        risk = self._reaching(null_vector > _NEGLIGIBLE, count)
        if not risk.any() or len(self.d) <= LEAF_SIZE or (limits := find()) is None:
            return risk  # In a lone leaf, signs change too often with the pivot to be sampled.
        own, steps = self.left(count), self._steps_needed(count)

        def flipped_by(pivot: float) -> Array:
            trial = self._a.copy(order="F")
            trial[-1, -1] = pivot
            return _flipped(own, Bidiagonalised(trial, True, steps=steps))

        pivots = np.geomspace(*limits, _PIVOT_TRIALS[len(self.d) > UNBLOCKED_COLUMNS])
        pivots[1::2] *= -1
        return risk & np.any(list(parallel_map(flipped_by, pivots)), axis=0)  # type: ignore[no-any-return]

    def _steps_needed(self, count: int) -> int:
        """The order of the smallest first block of the merges whose first half holds these vectors.

        Later merges deflate them, and the second half is room for a trial to reach further.
        """
        reach = np.flatnonzero(self.inner.u[:, self.inner.order[:count]].any(axis=1))[-1]
        steps = len(self.d)
        while steps // 4 > max(reach, LEAF_SIZE):
            steps //= 2
        return steps

    def _reaching(self, unsettled: Array, count: int) -> Array:
        """The components whose signs depend on the first unsettled step, or on a later one.

        A vector that was deflated is exactly zero from the row of that merge on. The merge reads
        that row, and for a lower bidiagonal the next. But an unsettled entry that may or may not be
        negligible decides where the matrix is cut, and so where every merge is.
        """
        if not unsettled.any():
            return np.zeros(count, bool)
        first, a = int(unsettled.argmax()), self.reduced
        beside = a.diagonal(-1 if len(a) < a.shape[1] else 1)[max(first - 1, 0) :]
        if (np.abs(beside) < self._error * self.d[0]).any():
            return np.ones(count, bool)
        rows = self.inner.u[max(first - 2, 0) :, self.inner.order[:count]]
        return np.any(rows, axis=0)  # type: ignore[no-any-return]


def _flipped(left: Array, trial: Bidiagonalised) -> Array:
    """Which of these first left vectors have the other sign in a trial."""
    products = np.einsum("ij,ij->j", left.conj(), trial.left(left.shape[1]))
    return products.real < 0  # type: ignore[no-any-return]


def _margins(reduced: Array, tau: Array, is_exact: Array | bool = False) -> Reals:
    """How far each reflection is from having the other sign, as a share of its vector.

    `tau` is 1 plus the pivot's share. A vector that is all pivot is not reflected, and keeps the
    sign that the least rounding error below the pivot would reverse. A pivot that `is_exact` has
    no error to fear, however small it is.
    """
    shares = np.abs(tau.real - 1)
    margins: Reals = np.where(is_exact, 1.0, shares)
    # Below this share the rest of the vector is a seventh of it or more, and so far from zero.
    for j in np.flatnonzero(shares[: len(reduced) - 1] > 0.99):
        margins[j] = np.abs(reduced[j + 1 :, j]).max()
    return margins


def _steps(factors: Bidiagonalised, origin: Origin) -> Reals:
    """A column for each step of the reduction.

    Rows 0 and 1 are the margins of its two reflections. Rows 2 and 3 are the sizes of the entries
    that it leaves on the diagonal and beside it.
    """
    a, first, second = factors.reduced, factors.tau_left, factors.tau_right
    if len(a) < a.shape[1]:
        a, first, second = a.T, second, first
    steps = np.ones((4, len(first)))
    is_exact = (np.arange(len(first)) == 0) & (origin.qr is None and not origin.is_centred)
    steps[0], steps[1, :-1] = _margins(a, first, is_exact), _margins(a[:, 1:].T, second[:-1])
    steps[2], steps[3, :-1] = np.abs(a.diagonal()), np.abs(a.diagonal(1))
    if origin.qr is not None and not origin.transposed:
        # The first column of an upper triangle is all pivot in the reference too.
        steps[0, 0] = 1.0
    return steps


def with_risk_in_leaves(small: Bidiagonal, risk: Array, rows: int) -> Array:
    """The first components' `risk`, and that from QR iteration. The data has this many rows."""
    risk, nudges = risk.copy(), int(np.clip(rows // 16_000, *_NUDGES))
    for leaf, components in _decided_in_leaves(small, np.flatnonzero(~risk)):
        risk[components] = _by_qr_iteration(small, leaf, components, nudges)
    return risk


def _decided_in_leaves(small: Bidiagonal, components: Array) -> list[tuple[Leaf, Array]]:
    """Of `components`, those that no merge recomputed, with the leaf that gave each its sign."""
    components = components[~small.u[small.joints][:, small.order[components]].any(axis=0)]
    rows = np.abs(small.u[:, small.order[components]]).argmax(axis=0)
    inside = ((rows >= leaf.start) & (rows < leaf.start + len(leaf.d)) for leaf in small.leaves)
    pairs = zip(small.leaves, inside, strict=True)
    return [(leaf, components[within]) for leaf, within in pairs if within.any()]


def _by_qr_iteration(small: Bidiagonal, leaf: Leaf, components: Array, nudges: int) -> Array:
    """Whether each changes sign when the leaf's last bits change, which draws its rounding anew."""
    rows = slice(leaf.start, leaf.start + len(leaf.d))
    probe, factors = _nudges(len(leaf.d))
    products = solve_nudged(leaf, factors[:nudges], probe)
    own = np.abs(probe @ small.u[rows, small.order[components]])
    places = np.abs(np.abs(products[0]) - own[:, None]).argmin(axis=1)
    return (products * products[0] < 0).any(axis=0)[places]  # type: ignore[no-any-return]


@cache
def _nudges(order: int) -> tuple[Reals, Reals]:
    """A vector like no singular vector, and factors near 1 for a leaf's entries, first 1 itself."""
    generator = np.random.default_rng(0)
    # Enough to change the last bits of every entry, and too little to move a vector visibly.
    factors = 1 + 100 * EPS * generator.standard_normal((_NUDGES[1], 2, order))
    factors[0] = 1.0
    return generator.standard_normal(order), factors
