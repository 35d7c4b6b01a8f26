"""Pearson's covariances of complete columns."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from ..arrays import Reals
from ..lapack.blas import column_sums, multiply
from ..reference.covariance import is_replayed, princomp_covariances, sample_covariances
from ..scaling import SAFE_SUMS, are_safe_squares, safe_unit, within
from ..sources.base import ArraySource, LocalSource, Source
from ..sources.standardizer import Standardizer
from .covariance import Covariance, of_itself
from .moments import choose_shift, cross_moments

_FEW_PRODUCTS = 2**16
"""Up to this many products, R's own arithmetic takes about 0.1 ms, as the set-up for BLAS does."""

_PANEL = 128
"""A square of this side, 128 kB, stays in the cache while it is transposed."""


def pearson(x: Source, y: Source | None, reference_rounding: bool) -> Covariance:
    """Covariances of two or more rows, at any magnitude. A non-finite value spoils its column."""
    estimate = (
        _between if y is not None else partial(_within, reference_rounding=reference_rounding)
    )
    return _at_any_magnitude(estimate, x, y)


def population_covariance(x: Source, reference_rounding: bool) -> Covariance:
    """The covariances with divisor `n`, at any magnitude, and the means."""

    def estimate(x: Source, _: None) -> Covariance:
        moments = cross_moments(x)
        values = mirrored(moments.upper, moments.count)
        # R would find some variance in a constant column.
        if reference_rounding and is_replayed(x.shape) and (values.diagonal() > 0).all():
            values = princomp_covariances(x.dense())
        return of_itself(values, moments.count, moments.mean[:, None])

    return _at_any_magnitude(estimate, x, None)


def _at_any_magnitude(
    estimate: Callable[..., Covariance], x: Source, y: Source | None
) -> Covariance:
    """The estimate; made again from rescaled columns if it may have overflowed or underflowed."""
    result = estimate(x, y)
    x_unit = _units(x, result.x_variance[:, 0])
    y_unit = x_unit if y is None else _units(y, result.y_variance[0])
    if x_unit is None and y_unit is None:
        return result
    x_unit = np.ones(x.shape[1]) if x_unit is None else x_unit
    y_unit = np.ones((y or x).shape[1]) if y_unit is None else y_unit
    x, y = _divided(x, x_unit), y and _divided(y, y_unit)
    return replace(estimate(x, y), x_unit=x_unit[:, None], y_unit=y_unit[None, :])


def _units(x: Source, variances: Reals) -> Reals | None:
    """What to divide the columns by to make their variances safe; None if nothing is needed."""
    if are_safe_squares(variances):
        return None
    unsafe = np.flatnonzero(~within(SAFE_SUMS, variances))
    units = np.ones(len(variances))
    # A constant column, or one with a value that is not finite, is unsafe and yet keeps its unit.
    units[unsafe] = safe_unit(
        x.fold_blocks(lambda block: np.abs(block[:, unsafe]).max(axis=0, initial=0.0), np.maximum)
    )
    return units if (units != 1).any() else None


def _divided(x: Source, units: Reals) -> Source:
    return Standardizer.of_columns(None, units).whole(x)


def _within(x: Source, _: None, reference_rounding: bool) -> Covariance:
    shape = x.shape
    if reference_rounding and is_replayed(shape):
        values = x.dense()
        # There are no eigenvectors of NaN, and long doubles take a hundred times as long on it.
        if np.isfinite(values).all():
            return of_itself(sample_covariances(values), len(values))
    moments = cross_moments(x)
    if reference_rounding and x.shape != shape and is_replayed(x.shape):
        return _within(x, None, reference_rounding)  # Only that pass has counted the rows.
    return of_itself(mirrored(moments.upper, moments.count - 1), moments.count)


def mirrored(upper: Reals, divisor: float = 1.0) -> Reals:
    """Divide a column-major upper triangle and fill in the zeros under it, in place."""
    for start in range(0, len(upper), _PANEL):
        panel = slice(start, start + _PANEL)
        upper[: panel.stop, panel] /= divisor
        upper[panel, :start] = upper[:start, panel].T
        upper[panel, panel] += np.triu(upper[panel, panel], 1).T
    return upper


def _between(x: Source, y: Source) -> Covariance:
    count, split = x.shape
    if count * (split + y.shape[1]) ** 2 <= _FEW_PRODUCTS:
        joint = sample_covariances(np.concatenate([x.dense(), y.dense()], axis=1))
        x_variance, y_variance = joint.diagonal()[:split, None], joint.diagonal()[None, split:]
        return Covariance(joint[:split, split:].copy(), x_variance, y_variance, count)

    def summarise(a: Reals, b: Reals) -> list[Reals]:
        squares = (np.einsum("ij,ij->j", block, block) for block in (a, b))
        return [multiply(a.T, b), column_sums(a), column_sums(b), *squares]

    cross, x_sums, y_sums, x_squares, y_squares = shifted_sums(x.dense(), y.dense(), summarise)
    cross -= np.outer(x_sums, y_sums / count)
    cross /= count - 1
    x_variance = (x_squares - x_sums * (x_sums / count)) / (count - 1)
    y_variance = (y_squares - y_sums * (y_sums / count)) / (count - 1)
    return Covariance(cross, x_variance[:, None], y_variance[None, :], count)


def shifted_sums(x: Reals, y: Reals | None, summarise: Callable[..., list[Reals]]) -> list[Reals]:
    """Add up what `summarise` makes of each block of `x`, and of `y` if any, roughly centred."""
    if y is not None and y.shape[1] > x.shape[1]:  # The wider one decides the length of a block.
        return shifted_sums(y, x, lambda b, a: summarise(a, b))
    x_shift, y_shift = choose_shift(x), None if y is None else choose_shift(y)

    def terms(piece: LocalSource, start: int) -> Iterator[list[Reals]]:
        for rows, block in piece.blocks(x_shift):
            beside = [] if y is None else [ArraySource(y[start:][rows]).copy(y_shift)]
            yield summarise(block, *beside)

    def add(totals: list[Reals], more: list[Reals]) -> list[Reals]:
        return [np.add(a, b, out=a) for a, b in zip(totals, more, strict=True)]

    return ArraySource(x).fold(lambda piece, start: reduce(add, terms(piece, start)), add)
