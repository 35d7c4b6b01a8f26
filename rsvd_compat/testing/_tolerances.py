"""The absolute error allowed in a value, beside the relative one, in units of `rtol`."""

from typing import Any

import numpy as np

from .._numerics.arrays import EPS
from ._findings import largest
from ._operands import Record, Table

# The error allowed against the largest value is this part of the one allowed against each value.
FLOOR = 0.01
# The same, against the largest in a whole matrix. A column of rounding noise needs it.
_NOISE = 1e-4
# A variable whose spread is this far below another's may be constant but for rounding.
_CONSTANT = 1e-13


def plain_floor(table: Table) -> Any:
    """For a vector, matrix or frame of which nothing else is known."""
    values = table.values
    floor = FLOOR * largest(values, axis=0)
    if table.is_frame:  # each column has its own unit
        return floor
    floor = np.maximum(floor, _NOISE * largest(values))
    if values.ndim != 2 or not np.array_equal(values, values.T, equal_nan=True):
        return floor
    # In a covariance matrix each row has its own unit too.
    sds = np.sqrt(np.abs(values.diagonal()))
    units = np.outer(sds, sds)
    if np.any(np.abs(values) > 2 * units):
        return floor
    varies = sds > _CONSTANT * largest(sds)
    return np.where(np.outer(varies, varies), np.minimum(FLOOR * units, floor), floor)


def field_floor(name: str, table: Table, fit: Record) -> Any:
    """For a field of a fit that has no sign."""
    if name == "scale" or not table.is_numeric:
        return 0.0
    if name == "center":
        return FLOOR * _spreads(table, fit)
    if name == "importance" and table.values.ndim == 2:
        return FLOOR * largest(table.values, axis=1)[:, None]
    return plain_floor(table)


def scaled_center_floor(scaled: Table) -> Any:
    """For the centre that `scale` leaves on its result."""
    center, scale = scaled.scaling["scaled_center"], scaled.scaling.get("scaled_scale")
    if center.values.shape != scaled.values.shape[1:]:
        return 0.0
    return FLOOR * largest(scaled.values, axis=0) * (np.abs(scale.values) if scale else 1)


def _spreads(center: Table, fit: Record) -> Any:
    """About the standard deviation of each variable, which sets the rounding of its mean."""
    sdev, scale = fit.all_values or fit.table("sdev"), fit.table("scale")
    axes = fit.table("rotation") or fit.table("loadings")
    if sdev is None:
        return largest(center.values)
    spreads = largest(sdev.values)
    if axes and axes.values.shape[:-1] == center.values.shape and sdev.values.ndim == 1:
        count = min(axes.values.shape[-1], len(sdev.values))
        unseen = max(largest(sdev.values[count:]), EPS * spreads)
        spreads = largest(axes.values[..., :count] * sdev.values[:count], axis=-1) + unseen
    if scale and scale.values.shape == center.values.shape:
        spreads = spreads * np.abs(scale.values)
    return spreads
