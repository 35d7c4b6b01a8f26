"""The absolute error allowed in a value, beside the relative one, in units of `rtol`.

A sum whose terms cancel has an error that depends on the terms and not on the result. So a small
value is excused by larger ones only where R's values show that something cancels.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._numerics.arrays import EPS
from .angles import are_orthogonal, largest
from .forms import Record, Table
from .names import is_component

# The error allowed against the terms of a sum is this part of the one allowed against its result.
FLOOR = 0.01
# A value this far below another, some 50 roundoffs, may be what rounding left of a zero.
NOISE = 1e-14
# Cosines, and sums as a share of their terms, that are this small are no accident.
_NIL = 1e-6


def column_floors(column: NDArray[Any], rows: NDArray[np.intp]) -> Any:
    """For some `rows` of a column of which nothing else is known."""
    finite = column[np.isfinite(column)]
    if not (np.iscomplexobj(finite) or finite.min(initial=0) < 0 < finite.max(initial=0)):
        return 0.0
    top = largest(finite)
    scaled = finite / top
    sizes = np.abs(scaled)
    # Centred scores and residuals sum to zero, and loadings have length 1. Each has one unit.
    if abs(scaled.sum()) <= _NIL * sizes.sum() or abs(np.linalg.norm(finite) - 1) < NOISE / FLOOR:
        return FLOOR * top
    # Coefficients each have their own, so one that is huge must not excuse the others.
    typical = top * np.quantile(sizes[sizes > NOISE], 0.5, method="lower") if top else 0.0
    own = np.abs(column[rows])
    # Cancellation leaves 0 or some last bits, and never a value such as 1e-300.
    is_meant = (own > 0) & (own < EPS**2 * top)
    return FLOOR * np.select([is_meant, own <= NOISE * top], [0, top], typical)


def matrix_floor(values: NDArray[Any], names: Sequence[str | None]) -> Any:
    """For a matrix of covariances or of components; zero for any other."""
    if values.ndim != 2 or not values.size:
        return 0.0
    if np.array_equal(values, values.T, equal_nan=True) and np.any(values.real < 0):
        sds = np.sqrt(np.abs(values.diagonal()))
        # A variable that is constant but for rounding has no size of its own.
        sds = np.where(sds > 10 * NOISE * largest(sds), sds, np.sqrt(FLOOR) * largest(sds))
        if not np.any(np.abs(values) > 2 * (units := np.outer(sds, sds))):
            return FLOOR * units
    # The scores of null components, which come last, are all rounding error.
    if largest(values[:, -1]) <= NOISE * largest(values[:, 0]) or are_components(values[:, :2]):
        sizes = largest(values, axis=0)
        is_null = np.logical_and.accumulate(sizes[::-1] <= NOISE * sizes[0])[::-1]
        if are_components(values[:, ~is_null], centred_alone=True):
            # In a balanced design, p-values too can be orthogonal to the estimates, or all tiny.
            cancels = np.any(values.real < 0, axis=0) | np.iscomplexobj(values)
            cancels |= np.abs(np.linalg.norm(values, axis=0) - 1) < NOISE / FLOOR
            cancels[: len(names)] |= np.fromiter(map(is_component, names), bool)
            return FLOOR * np.where(is_null, FLOOR * sizes[0], sizes) * cancels
    return 0.0


def are_components(values: NDArray[Any], centred_alone: bool = False) -> bool:
    """Whether the columns are orthogonal by cancelling, as scores and loadings are.

    A single column counts if it has length 1, or with `centred_alone` if it sums to zero.
    """
    if len(values) < 2 or not (np.iscomplexobj(values) or np.any(values < 0)):
        return False
    if values.size > len(values):
        return are_orthogonal(values, _NIL)
    is_centred = abs(values.sum()) < _NIL * np.abs(values).sum()
    return bool(abs(np.linalg.norm(values) - 1) < _NIL or (centred_alone and is_centred))


def scaled_center_floor(scaled: Table) -> Any:
    """For the centre that `scale` leaves on its result."""
    center, scale = scaled.scaling["scaled_center"], scaled.scaling.get("scaled_scale")
    if center.values.shape != scaled.values.shape[1:]:
        return 0.0
    return FLOOR * largest(scaled.values, axis=0) * (np.abs(scale.values) if scale else 1)


def center_floor(center: Table, fit: Record) -> Any:
    """For a fit's centre: the rounding of each mean goes with that variable's spread."""
    fit = fit.uncut or fit
    sdev, scale = fit.table("sdev"), fit.table("scale")
    axes = fit.table("rotation") or fit.table("loadings")
    if sdev is None:
        return 0.0
    spreads = largest(sdev.values)
    if axes and axes.values.shape[:-1] == center.values.shape and sdev.values.ndim == 1:
        count = min(axes.values.shape[-1], len(sdev.values))
        unseen = max(largest(sdev.values[count:]), EPS * spreads)
        spreads = largest(axes.values[..., :count] * sdev.values[:count], axis=-1) + unseen
    if scale and scale.values.shape == center.values.shape:
        spreads = spreads * np.abs(scale.values)
    return FLOOR * spreads
