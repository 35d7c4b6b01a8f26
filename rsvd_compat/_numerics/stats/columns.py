"""Each column's mean and root mean square, skipping NaN.

The means are correctly rounded, on every platform. That matters beyond accuracy: on wide data the
rounding left in the centred columns decides signs, so it has to be the rounding that R leaves.
"""

from cmath import isfinite, isnan
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array
from ..checks import check_scale
from ..elementwise import broadcast, two_sum
from ..lapack.blas import column_sums
from ..scaling import SUM_UNIT, are_safe_squares, binary_scale, column_norms
from ..sources.base import BLOCK_ELEMENTS, LocalSource, Merge, Source

Statistic = bool | Array
"""True to compute it, False to do without, or the values to use."""

_Fold = Callable[[Callable[[Array], Any], Merge[Any]], Any]
_Sum = tuple[Array, Array, Any]
"""A sum as a leading part without rounding error and a small remainder, and its count."""


def column_statistics(
    source: Source, center: Statistic, scale: Statistic
) -> tuple[Array | None, Array | None]:
    """What to subtract from each column and what to divide it by; None where nothing is."""
    count, width = source.shape
    if center is not True and scale is not True:
        return given(center), given(scale)
    if source.size <= BLOCK_ELEMENTS:
        return _of_block(source.dense(), center, scale)
    if count >= width:
        return _statistics(source.fold_blocks, center, scale)

    def write(piece: LocalSource, start: int, out: Array) -> None:
        for rows, block in piece.blocks():
            own = center if isinstance(center, bool) else center[start:][rows]
            for j, values in enumerate(_of_block(block.T, own, scale is True)):
                out[rows, j] = 0 if values is None else values

    means, spreads = np.array(source.transposed().fill(write, 2, source.dtype).array).T.copy()
    return means if center is True else given(center), spreads if scale is True else given(scale)


def usable_statistics(
    source: Source, center: Statistic, scale: Statistic
) -> tuple[Array | None, Array | None]:
    """The same, or ZeroScaleError if a column would be divided by zero."""
    means, spreads = column_statistics(source, center, scale)
    check_scale(spreads, means)
    return means, spreads


def given(statistic: Statistic) -> Array | None:
    """The caller's own values, if any."""
    return None if isinstance(statistic, bool) else statistic


def _of_block(
    block: Array, center: Statistic, scale: Statistic
) -> tuple[Array | None, Array | None]:
    return _statistics(lambda summarise, _: summarise(block), center, scale)


def _statistics(
    fold: _Fold, center: Statistic, scale: Statistic
) -> tuple[Array | None, Array | None]:
    means = _means(fold) if center is True else given(center)
    if scale is not True:
        return means, given(scale)
    spreads = _spreads(fold, means)
    if isfinite(spreads.sum()):
        return means, spreads
    # A column may have an infinity, or a norm that overflows until it is scaled down.
    tiny_spreads = _spreads(
        lambda summarise, merge: fold(lambda block: summarise(block / SUM_UNIT), merge),
        None if means is None else means / SUM_UNIT,
    )
    return means, np.where(np.isfinite(spreads), spreads, tiny_spreads * SUM_UNIT)


def _spreads(fold: _Fold, means: Array | None) -> Array:
    norms, count = fold(
        lambda block: _norms(block if means is None else broadcast(np.subtract, block, means)),
        _add_norms,
    )
    return norms / np.sqrt(np.maximum(count - 1, 1))  # type: ignore[no-any-return]


def _without_nan(block: Array) -> tuple[Array, Array]:
    missing = np.isnan(block)
    return np.where(missing, 0.0, block), len(block) - column_sums(missing.astype(np.float64))


def _rounded(values: Array, magnitude: Array) -> Array:
    """`values` rounded so coarsely that sums of them up to `magnitude` have no rounding error.

    This is the extraction of Rump, Ogita and Oishi, "Accurate floating-point summation" (2008).
    """
    grid = magnitude * (4 + 4j if values.dtype.kind == "c" else 4.0)
    coarse = broadcast(np.add, values, grid)
    return broadcast(np.subtract, coarse, grid, coarse)


def _sum(block: Array) -> _Sum:
    count: Any = len(block)
    magnitude = column_sums(np.abs(block))
    if isnan(magnitude.dot(magnitude)):
        block, count = _without_nan(block)
        magnitude = column_sums(np.abs(block))
    parts = _rounded(block, magnitude)
    leading = column_sums(parts)
    return leading, column_sums(np.subtract(block, parts, out=parts)), count


def _add_sums(a: _Sum, b: _Sum) -> _Sum:
    leading, lost = two_sum(a[0], b[0])
    return leading, a[1] + b[1] + lost, a[2] + b[2]


def _means(fold: _Fold) -> Array:
    leading, remainder, count = fold(_sum, _add_sums)
    rough = _rounded(leading / count, np.abs(leading))
    means: Array = rough + ((leading - rough * count) + remainder) / count
    if isfinite(means.dot(means)):
        return means
    # A column may have an infinity, or a sum that overflows until it is scaled down.
    tiny_sums = fold(lambda block: np.nansum(block / SUM_UNIT, axis=0), np.add)
    return np.where(np.isfinite(means), means, tiny_sums / count * SUM_UNIT)


def _norms(block: Array) -> tuple[Array, Any]:
    """Roots of the sums of squares. Like R, this squares complex values and not their moduli.

    Adding zero drops the sign of a zero imaginary part, which would select the other root.
    """
    squares = np.einsum("ij,ij->j", block, block)
    if are_safe_squares(squares):
        return np.sqrt(squares + 0), len(block)
    block, count = _without_nan(block)
    norms = column_norms(block)
    if block.dtype.kind == "c":
        unit = binary_scale(norms)
        block /= unit
        return unit * np.sqrt(np.einsum("ij,ij->j", block, block) + 0j), count
    return norms, count


def _add_norms(a: tuple[Array, Any], b: tuple[Array, Any]) -> tuple[Array, Any]:
    norms, count = _norms(np.stack([a[0], b[0]]))
    return np.where(count < 2, np.nan, norms), a[1] + b[1]  # Here NaN is overflow, not a gap.
