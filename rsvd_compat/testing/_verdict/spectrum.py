"""Which components of a decomposition R determines, and how closely.

Householder's method errs in each column of the data by roundoffs of that column's own length
(Higham, Accuracy and Stability of Numerical Algorithms, theorem 19.4). So a component's error goes
with the columns that it loads on, and a huge column does not excuse the components of small ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from ..._numerics.arrays import EPS
from .angles import largest
from .forms import Record
from .layout import Layout
from .tolerances import FLOOR, NOISE

# The error of a value, in units of the columns that make it. Over 400 seeded matrices, with columns
# up to 1e9 apart in any order, R's was at most 1.8 EPS.
_ROUNDING = 4 * EPS
# A component that is not tied or null must agree to this, however small its value or its gap.
_WIDEST = 1e-3
# Values this close are tied, since rounding alone then turns their vectors by `_WIDEST`. R sums
# long columns in one chain, whose error grows with the rows, so the limit grows too.
_TIED, _TIED_AT_MOST = 1e-12, 1e-11


class Spectrum:
    """The tolerances that follow from R's result. All arrays have an entry for each component.

    Attributes
    ----------
    values : R's values, with NaN where it has a vector and gives no value.
    tied, null : the components whose vectors R does not determine.
    value_floor, score_floor : the absolute error allowed in a value, and in a score.
    tolerance : the error allowed in a unit vector.
    power : the power of the values that R computes, which for princomp is 2.
    """

    def __init__(self, fit: Record, layout: Layout, rtol: float) -> None:
        self.values = _values_of_all(fit, layout)
        top, power = largest(self.values) or 1.0, layout.power or 1
        # From here on in units of the largest, and for princomp as variances, which it computes.
        scaled = (self.values / top) ** power
        sizes = np.abs(scaled)
        vectors = _unit_vectors(fit, layout)
        self._columns, scale, mixed = _scales(vectors, sizes, bool(layout.power))
        self._scale = scale
        # A column of nothing but rounding error, such as a constant one, has no scale of its own.
        typical = np.quantile(self._columns, 0.5, method="lower")
        negligible = max(NOISE ** (2 if layout.power else 1), _ROUNDING * min(mixed, typical))
        own = np.where(scale <= negligible, 1.0, scale)
        mixing = np.minimum(_ROUNDING * mixed, _WIDEST * own)
        rows = _observations(fit, layout) if vectors is not None else np.inf
        noise = own * np.clip(EPS * rows, _TIED, _TIED_AT_MOST) + mixing
        centring = _centring_noise(fit, vectors, len(sizes))

        distance = np.abs(scaled[:, None] - scaled)
        close = distance <= np.minimum(noise[:, None], noise)
        self.group = connected_components(close, directed=False)[1]
        is_zero = np.isin(self.group, self.group[sizes <= noise + (centring / top) ** power])
        # An eigenvalue of zero has a vector like any other; a singular value of zero does not.
        self.null = is_zero & (not layout.power)
        self.tied = (np.bincount(self.group)[self.group] > 1) & ~self.null

        allowed = rtol * FLOOR * scale + (mixing if rtol else 0)
        apart = (self.group[:, None] != self.group) & ~np.isnan(distance)
        turns = np.maximum(allowed[:, None], allowed) / distance
        turn = turns.max(axis=1, initial=0, where=apart)
        if not layout.power:
            turn = np.where(self.null, turn, np.fmax(turn, allowed / sizes))
        self.tolerance = np.maximum(rtol, np.minimum(turn, _WIDEST))

        at_zero = np.maximum(rtol * FLOOR * own, mixing + (centring / top) ** power) * bool(rtol)
        floor = np.where(is_zero, at_zero, np.minimum(allowed, _WIDEST * sizes))
        self.value_floor = top * (np.sqrt(sizes + floor) - np.sqrt(sizes) if power == 2 else floor)
        reach = np.where(is_zero, own, scale) ** (1 / power)
        self.score_floor = rtol * FLOOR * reach + _ROUNDING * mixed ** (1 / power) * bool(rtol)
        self.centring, self.noise, self.power = centring, noise, power
        self._is_squared = bool(layout.power)
        self.is_zero = is_zero

    def ties(self) -> list[NDArray[np.intp]]:
        return [np.flatnonzero(self.group == group) for group in np.unique(self.group[self.tied])]

    def loading_tolerance(self, shape: tuple[int, ...], rtol: float) -> Any:
        """For each loading. That of a huge variable on a small component is tiny, and matters."""
        tolerance = self.tolerance[: shape[1]]
        if len(self._columns) != shape[0]:
            return tolerance
        ratio = np.where(self.is_zero, 1, self._scale)[: shape[1]] / self._columns[:, None]
        share = np.fmin(10 * (np.sqrt(ratio) if self._is_squared else ratio), 1)
        return np.maximum(tolerance * share, FLOOR * FLOOR * rtol)


def _values_of_all(fit: Record, layout: Layout) -> NDArray[Any]:
    table = fit.table(layout.values)
    values = table.values.ravel() if table and np.isfinite(table.values).all() else np.zeros(0)
    shapes = [t.values.shape for name in layout.matrices if (t := fit.table(name))]
    *others, widest = sorted([(0, 0), *(s for s in shapes if len(s) == 2)], key=lambda s: s[1])
    # In an svd, one of u and v may go on into the null space. Otherwise the values were cut short.
    goes_on = layout.values == "d" and len(values) and all(max(s) <= len(values) for s in others)
    extra = max(widest[1] - len(values), 0)
    return np.append(values, np.full(extra, 0.0 if goes_on else np.nan))


def _unit_vectors(fit: Record, layout: Layout) -> NDArray[np.float64] | None:
    """The magnitudes of R's loadings, if it gives whole, orthonormal ones."""
    table = fit.table(layout.vectors[0])
    if table is None or table.values.ndim != 2 or not table.values.size:
        return None
    products = table.values.conj().T @ table.values
    is_orthonormal = np.abs(products - np.eye(len(products))).max() < 1e-8
    return np.abs(table.values) if is_orthonormal else None


def _scales(
    vectors: NDArray[np.float64] | None, sizes: NDArray[np.float64], is_squared: bool
) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
    """The size of each column of the data, that of the columns in each component, and the largest
    that is mixed into all components. With `is_squared`, sizes are variances."""
    if vectors is None or np.isnan(sizes).any():
        return np.ones(1), np.ones(len(sizes)), 0.0
    count = vectors.shape[1]
    squares = sizes if is_squared else sizes**2
    # What R's loadings leave of each variable bounds its loading on any component past them.
    rest = np.maximum(1 - np.sum(vectors**2, axis=1), EPS) * (count < len(vectors))
    beyond = squares[count:].max(initial=0) if count < len(sizes) else 0.0
    lengths = np.sqrt(vectors**2 @ squares[:count] + beyond * rest)
    scale = np.append(lengths @ vectors, np.full(len(sizes) - count, lengths @ np.sqrt(rest)))
    # Reduction to a band reflects the columns after the first into the second. A column that comes
    # behind a much smaller one is thereby subtracted from itself, and leaves its rounding in all.
    later = lengths[2:]
    mixed = later.max(initial=0, where=later > 10 * np.minimum.accumulate(lengths[1:-1]))
    power = 2 if is_squared else 1
    return lengths**power, np.minimum(scale, 1) ** power, float(mixed**power)


def _observations(fit: Record, layout: Layout) -> float:
    """The length of the longest sum behind the result, as far as the result shows it."""
    lengths = [len(table.values) for name in layout.matrices if (table := fit.table(name))]
    if count := fit.table("n_obs"):
        return max(*lengths, largest(count.values))
    return max(lengths) if len(lengths) == len(layout.matrices) else np.inf


def _centring_noise(fit: Record, vectors: NDArray[np.float64] | None, count: int) -> Any:
    """How far the last bit of the centre moves each component's scores, in R as anywhere."""
    center, scale = fit.table("center"), fit.table("scale")
    if center is None:
        return np.zeros(count)
    offset = center.values
    if scale and scale.values.shape == offset.shape and scale.values.all():
        offset = offset / scale.values
    noise = np.full(count, EPS * np.sqrt(offset.size) * largest(offset))
    if vectors is not None and offset.shape == vectors.shape[:1] and np.isfinite(offset).all():
        noise[: vectors.shape[1]] = 2 * EPS * np.abs(offset) @ vectors
    return noise
