"""The largest singular triplets: steps until they have converged, and a probe for any missed.

One start finds one copy of a repeated value, and nothing of a vector that it is orthogonal to. So
a probe from a pseudo-random start must show that nothing larger is left. If something is, what has
converged is locked, and the search goes on from a new start.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import EPS, Reals
from ...sources.threads import parallel_map
from .products import Products
from .steps import LapackSteps, Steps

# A quarter of the residual at which `dbdsdc` deflates a vector, after which its sign stays.
_CONVERGED = 2 * EPS
# A missed value this close to the last one found is the same, to a tenth of the promise.
_SAME_SHARE, _SAME_SHARE_OF_FIRST = 1e-11, 1e-13
# The chance that a random start has so little of a larger value's vector as to pass the probe.
_MISS = 1e-6
_SLAB_ROWS = 2048


@dataclass
class Triplets:
    """Singular values, largest first, and their vectors as rows. Null ones may be zero."""

    d: Reals
    long: Reals
    short: Reals

    def align(self, short: Reals) -> None:
        """Give the vectors the signs of these short ones."""
        flipped = np.einsum("ij,ij->i", short, self.short) < 0
        for vectors in (self.long, self.short):
            np.negative(vectors, out=vectors, where=flipped[:, None])


def find_largest(
    products: Products,
    first: LapackSteps,
    count: int,
    least_steps: int,
    rng: np.random.Generator,
    on_step: Callable[[], None],
) -> tuple[Triplets, float | None]:
    """The `count` largest triplets. If `first` found them all, also the rest's effective rank."""
    length, width = products.shape
    found = Triplets(np.zeros(count), np.zeros((count, length)), np.zeros((count, width)))
    steps: Steps = first
    while True:
        _step_until(steps, 1, on_step)  # This passes any empty columns and rows in front.
        _step_until(steps, len(steps) - 1 + least_steps, on_step)
        _converge(steps, found.d, on_step)
        left, values, right = np.linalg.svd(steps.bidiagonal()[:, :-1])
        _keep_largest(found, steps, left, values, right)
        bound = found.d[-1] * (1 + _SAME_SHARE) + found.d[0] * _SAME_SHARE_OF_FIRST
        if len(steps.spanned) >= width or not steps.largest:
            return found, 0.0 if steps is first else None
        probe = _probe_of_rest(products, steps, values, left[-1], bound, rng)
        if not _exceeds(probe, bound, on_step):
            # The first entries estimate the sums of the values' squares and fourth powers.
            alpha, beta = probe.entries[:2]
            rank = (width - len(steps)) * alpha**2 / (alpha**2 + beta**2) if alpha else 0.0
            return found, rank if steps is first else None
        start, locked = rng.standard_normal(width), found.short[found.d > 0]
        steps, least_steps = Steps(products.pair, length, start, locked, steps.largest), 1


def _wanted(values: Reals, known: Reals) -> int:
    """How many of `values` are among the largest, of them and `known`. Both descend."""
    count = min(len(values), len(known))
    return int((values[:count] > known[::-1][:count]).sum())


def _step_until(steps: Steps, length: int, on_step: Callable[[], None]) -> None:
    """Take steps until there are that many, and one has met a value other than zero."""
    while not steps.has_ended and (len(steps) < length or not steps.largest):
        steps.advance()
        on_step()


def _converge(steps: Steps, known: Reals, on_step: Callable[[], None]) -> None:
    """Take steps until the values that would displace any of `known` have converged."""
    slowest = 0
    while not steps.has_ended:
        tolerance = _CONVERGED * steps.largest
        excess = steps.ritz(slowest, slowest + 1)[1][0] / tolerance  # Cheaper than testing all.
        if excess <= 1:
            values, residuals = steps.ritz(0, min(len(known), len(steps)))
            unconverged = np.flatnonzero(residuals[: _wanted(values, known) or 1] > tolerance)
            if not len(unconverged):
                return
            slowest = int(unconverged[-1])
        # A residual seldom falls a hundredfold in a step, so a large one is tested less often.
        _step_until(steps, len(steps) + max(int(np.log10(max(excess, 1)) / 2), 1), on_step)


def _keep_largest(found: Triplets, steps: Steps, left: Reals, values: Reals, right: Reals) -> None:
    """Put these singular triplets of the bidiagonal in place of smaller ones in `found`."""
    new = _wanted(values, found.d)
    places = slice(len(found.d) - new, None)
    found.d[places] = values[:new]
    found.short[places] = right[:new].dot(steps.right[:-1])
    weights, out = left.T[:new].copy(), found.long[places]

    def combine(start: int) -> None:
        rows = slice(start, start + _SLAB_ROWS)
        out[:, rows] = weights.dot(np.array([u[rows] for u in steps.left]))

    for _ in parallel_map(combine, range(0, out.shape[1], _SLAB_ROWS)):
        pass
    order = np.argsort(-found.d, kind="stable")
    if (np.diff(order) < 0).any():
        found.d, found.long, found.short = found.d[order], found.long[order], found.short[order]


def _probe_of_rest(
    products: Products,
    steps: Steps,
    values: Reals,
    last_entries: Reals,
    bound: float,
    rng: np.random.Generator,
) -> Steps:
    """Steps on a matrix that has a value above `bound` if and only if one has been missed.

    It is the part outside the span of `steps`, with one more row for its coupling to their
    unconverged `values` (a Schur complement). Its own are well below `bound`, so few steps decide.
    """
    length, width = products.shape
    shares = values[values < bound] / bound
    pull = np.square(last_entries[values < bound] * shares) / ((1 - shares) * (1 + shares))
    coupling = steps.entries[-1] * np.sqrt(pull.sum()) * steps.right[-1]

    def pair(v: Reals, previous: Reals) -> tuple[Reals, Reals]:
        w, z = products.pair(v, previous[:-1])
        extra = coupling.dot(v) - previous[-1]
        return np.append(w, extra), z + extra * coupling

    return Steps(pair, length + 1, rng.standard_normal(width), steps.spanned, steps.largest)


def _exceeds(probe: Steps, bound: float, on_step: Callable[[], None]) -> bool:
    # The Lanczos polynomials at `bound` are a Sturm sequence: one is negative once a value is above
    # it. Until then, the start's part in all such vectors is at most 1 over each even one.
    before, polynomial, behind = 0.0, 1.0, 0.0
    while polynomial < np.sqrt(probe.right.shape[1]) / _MISS:
        probe.advance()
        on_step()
        del probe.left[:-1]
        for entry in probe.entries[-2:]:
            scaled = bound * polynomial - behind * before
            if scaled <= 0 or not entry:
                return scaled <= 0
            before, polynomial, behind = polynomial, scaled / entry, entry
    return False
