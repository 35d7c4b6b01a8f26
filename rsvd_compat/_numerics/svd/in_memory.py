"""The routes that work on a standardised copy of the data."""

from math import isfinite

import numpy as np

from ..arrays import EPS, Array
from ..checks import EmptyError, check_finite
from ..reference.standardise import R_EXACT_COUNT, standardise_as_reference
from ..scaling import SAFE_VALUES, are_safe_squares, binary_scale
from ..sources.base import ArraySource, LocalSource, Source
from ..sources.standardizer import Standardizer
from ..stats.columns import Statistic, usable_statistics
from .decomposition import Decomposition
from .factors import Factors, Transposed
from .gesdd import Bidiagonalised, HouseholderQR, QrFirst, ReplayedQR, takes_qr_first
from .routes import Route
from .sign_risk import Assessed, Origin
from .triangle import factor_triangle

_KEPT_ELEMENTS = 2**17
"""Standardised data of up to 1 MB is kept for the scores, which saves making it twice."""


def decompose_in_memory(
    source: Source, center: Statistic, scale: Statistic, vectors: bool, route: Route
) -> Decomposition:
    """By `Route.REPLAY` or `Route.GESDD`."""
    local = source.gathered()
    count, width = local.shape
    if not (count and width):
        usable_statistics(local, center, scale)
        raise EmptyError
    is_wide = count < width and takes_qr_first(width, count, local.dtype)
    standardise = _standardised_as_reference if route is Route.REPLAY else _standardised
    a, means, spreads = standardise(local, center, scale, not is_wide)
    kept = a.copy(order="K") if a.size <= _KEPT_ELEMENTS else None
    unit = _rescale_if_extreme(a, local)
    factors: Factors
    if not (is_wide or takes_qr_first(count, width, a.dtype)):
        if route is Route.REPLAY:
            factors = Bidiagonalised(a, vectors, replay=True)
        else:
            factors = Assessed(a, vectors, Origin(max(count, width), means is not None))
    elif route is Route.REPLAY:
        qr: HouseholderQR = ReplayedQR(a.T if is_wide else a, is_wide)
        small = Bidiagonalised(qr.triangle().T if is_wide else qr.triangle(), vectors, replay=True)
        factors = QrFirst(qr, Transposed(small) if is_wide else small)
    else:
        qr, columns = HouseholderQR(a.T if is_wide else a), Standardizer.of_columns(means, spreads)
        factors = QrFirst(qr, factor_triangle(qr.triangle(), qr, local, columns, vectors))
    factors = Transposed(factors) if is_wide else factors
    return Decomposition(source, route, factors, means, spreads, unit, kept)


def _standardised(
    source: LocalSource, center: Statistic, scale: Statistic, by_column: bool
) -> tuple[Array, Array | None, Array | None]:
    means, spreads = usable_statistics(source, center, scale)
    return Standardizer.of_columns(means, spreads).copy(source, by_column), means, spreads


def _standardised_as_reference(
    source: LocalSource, center: Statistic, scale: Statistic, by_column: bool
) -> tuple[Array, Array | None, Array | None]:
    """With R's last bits, unless R's arithmetic goes wrong on these values."""
    a = source.copy(by_column=by_column)
    means, spreads = standardise_as_reference(a, center, scale)
    if means is not None and center is True and not isfinite(np.add.reduce(means * means)):
        return _standardised(source, center, scale, by_column)
    if scale is True and spreads is not None:
        if not are_safe_squares(spreads * spreads):
            return _standardised(source, center, scale, by_column)
        if (
            means is not None
            and len(a) > R_EXACT_COUNT
            and (spreads < len(a) * EPS * abs(means)).any()
        ):
            usable_statistics(source, center, scale)  # R may take its mean's error for a spread.
    return a, means, spreads


def _rescale_if_extreme(a: Array, source: LocalSource) -> float:
    """Bring `a` away from overflow and underflow, exactly; give what it was divided by."""
    parts = a.ravel(order="K").view(np.float64)
    largest = max(parts.max(), -parts.min())
    if SAFE_VALUES[0] < largest < SAFE_VALUES[1]:
        return 1.0
    if not isfinite(largest):
        check_finite(source)
        check_finite(ArraySource(a))  # Centring or scaling overflowed.
    unit = float(binary_scale(largest))
    a /= unit
    return unit
