"""Pearson's covariances of complete columns."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from ..arrays import REAL, Array, Reals, binary_scale
from ..lapack.blas import column_sums, multiply
from ..sources.base import ArraySource, LocalSource, Source
from ..sources.standardizer import Standardizer
from .covariance import Covariance, of_itself
from .moments import cross_moments

SAFE_VARIANCES = (1e-280, 1e280)
"""Between these, no sum of squares has overflowed or lost digits to underflow."""

_EXTENDED_PRODUCTS = 2**16
_SAMPLE_ROWS = 63
_PANEL = 128


def pearson(x: Source, y: Source | None) -> Covariance:
    """Covariances of two or more rows, at any magnitude. A non-finite value spoils its column."""
    result = _unscaled(x, y)
    x_unit = _safe_units(x, result.x_variance[:, 0])
    y_unit = x_unit if y is None else _safe_units(y, result.y_variance[0])
    if x_unit is None and y_unit is None:
        return result
    x_unit = np.ones(x.shape[1]) if x_unit is None else x_unit
    y_unit = np.ones((y or x).shape[1]) if y_unit is None else y_unit
    result = _unscaled(_in_units(x, x_unit), y and _in_units(y, y_unit))
    return replace(result, x_unit=x_unit[:, None], y_unit=y_unit[None, :])


def population_covariance(x: Source) -> tuple[Covariance, Reals]:
    """The covariances with divisor `n`, at any magnitude, and the means."""
    moments = cross_moments(x)
    units = _safe_units(x, moments.upper.diagonal())
    if units is not None:
        moments = cross_moments(_in_units(x, units))
    result = of_itself(mirrored(moments.upper, moments.count), moments.count)
    if units is None:
        return result, moments.mean
    return replace(result, x_unit=units[:, None], y_unit=units[None, :]), moments.mean * units


def rounded_as_reference(covariance: Covariance, x: Source) -> Covariance:
    """The population covariances of small `x` again, with the last bits of the reference R.

    R takes them as weighted by `1 / n`, makes them unbiased, and then undoes that.
    """
    count, width = x.shape
    ordinary = not covariance.is_rescaled and covariance.x_variance.all()
    if x.size * width > _EXTENDED_PRODUCTS or not ordinary:
        return covariance
    values, weights = x.dense(), np.full((count, 1), 1 / count)

    def total(terms: Reals) -> Array:
        return terms.cumsum(axis=0, dtype=np.longdouble)[-1:].astype(REAL)

    centred = np.sqrt(weights) * (values - total(weights * values))
    cross = (centred[:, :, None] * centred[:, None, :]).cumsum(axis=0)[-1]
    return of_itself(cross / (1 - total(weights * weights)) * (1 - 1 / count), count)


def _safe_units(x: Source, variances: Reals) -> Reals | None:
    """What to divide the columns by to make their variances safe; None if they already are."""
    low, high = SAFE_VARIANCES
    if low < variances.min(initial=1.0) and variances.max(initial=1.0) < high:
        return None
    doubtful = np.flatnonzero(~((variances > low) & (variances < high)))
    sizes = x.fold_blocks(
        lambda block: np.abs(block[:, doubtful]).max(axis=0, initial=0.0), np.maximum
    )
    # Of the other doubtful columns, each is constant or has a value that is not finite.
    extreme = np.isfinite(sizes) & (sizes > 0) & ((sizes < 1e-100) | (sizes > 1e100))
    if not extreme.any():
        return None
    units = np.ones(len(variances))
    units[doubtful[extreme]] = binary_scale(sizes[extreme])
    return units


def _in_units(x: Source, units: Reals) -> Source:
    """`x` with each column divided by its unit."""
    return Standardizer.of_columns(None, units).whole(x)


def _unscaled(x: Source, y: Source | None) -> Covariance:
    if x.size * (y or x).shape[1] <= _EXTENDED_PRODUCTS:
        return _in_extended_precision(x.dense(), y.dense() if y else None)
    if y is not None:
        return _between(x.dense(), y.dense())
    moments = cross_moments(x)
    return of_itself(mirrored(moments.upper, moments.count - 1), moments.count)


def mirrored(upper: Reals, divisor: float = 1.0) -> Reals:
    """Divide a column-major upper triangle and fill in the zeros under it, in place."""
    for start in range(0, len(upper), _PANEL):
        panel = slice(start, start + _PANEL)
        upper[: panel.stop, panel] /= divisor
        upper[panel, :start] = upper[:start, panel].T
        upper[panel, panel] += np.triu(upper[panel, panel], 1).T
    return upper


def _in_extended_precision(x: Reals, y: Reals | None) -> Covariance:
    """R's own arithmetic, for small input: the signs of `eigen(cov(x))` hang on the last bit."""
    count = len(x)

    def centred(a: Reals) -> Array:
        columns = a.T.astype(np.longdouble, order="C")
        mean = np.add.reduce(columns, axis=1, keepdims=True) / count
        mean += np.add.reduce(columns - mean, axis=1, keepdims=True) / count
        columns -= mean.astype(REAL)
        return columns

    def mean_product(sums: Array) -> Reals:
        return (sums / (count - 1)).astype(REAL)

    left = centred(x)
    if y is None:
        return of_itself(mean_product(left.dot(left.T)), count)
    right = centred(y)
    x_variance, y_variance = (mean_product(np.einsum("ij,ij->i", a, a)) for a in (left, right))
    return Covariance(mean_product(left.dot(right.T)), x_variance[:, None], y_variance[None], count)


def _between(x: Reals, y: Reals) -> Covariance:
    count = len(x)

    def summarise(a: Reals, b: Reals) -> list[Reals]:
        squares = (np.einsum("ij,ij->j", block, block) for block in (a, b))
        return [multiply(a.T, b), column_sums(a), column_sums(b), *squares]

    cross, x_sums, y_sums, x_squares, y_squares = shifted_sums(x, y, summarise)
    cross -= np.outer(x_sums, y_sums / count)
    cross /= count - 1
    x_variance = (x_squares - x_sums * (x_sums / count)) / (count - 1)
    y_variance = (y_squares - y_sums * (y_sums / count)) / (count - 1)
    return Covariance(cross, x_variance[:, None], y_variance[None, :], count)


def shifted_sums(x: Reals, y: Reals | None, summarise: Callable[..., list[Reals]]) -> list[Reals]:
    """Add up what `summarise` makes of each block of `x`, and of `y` if any, roughly centred."""
    if y is not None and y.shape[1] > x.shape[1]:  # The wider one decides the length of a block.
        return shifted_sums(y, x, lambda b, a: summarise(a, b))
    x_shift, y_shift = _typical_values(x), None if y is None else _typical_values(y)

    def terms(piece: LocalSource, start: int) -> Iterator[list[Reals]]:
        for rows, block in piece.blocks(x_shift):
            beside = [] if y is None else [ArraySource(y[start:][rows]).copy(y_shift)]
            yield summarise(block, *beside)

    def add(totals: list[Reals], more: list[Reals]) -> list[Reals]:
        return [np.add(a, b, out=a) for a, b in zip(totals, more, strict=True)]

    return ArraySource(x).fold(lambda piece, start: reduce(add, terms(piece, start)), add)


def _typical_values(x: Reals) -> Reals:
    """A row of each column's own values, so that a constant column less it is exactly zero."""
    sample = x[:: len(x) // _SAMPLE_ROWS + 1]
    ordered = np.sort(sample, axis=0)
    middle = np.count_nonzero(ordered == ordered, axis=0) // 2
    values = ordered[middle, np.arange(x.shape[1])]
    unseen = np.isnan(values)
    values[unseen] = np.fmax.reduce(x[:, unseen], axis=0)
    return np.where(np.isfinite(values), values, 0.0)[None, :]
