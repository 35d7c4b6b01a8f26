"""The triangle that `gesdd` would find for centred and scaled data, from passes over its blocks.

One pass gives the cross-product. If the triangle from that fails its accuracy check, a second pass
does a blockwise QR. Wide data is the same work on the transpose.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import EPS, Array, Reals, column_norms
from ..checks import check_scale
from ..sources.base import Source
from ..sources.standardizer import Standardizer
from ..stats.columns import Statistic, given
from ..stats.moments import merge_moments, piece_moments
from .condense import error_growth, rows_by_cholesky, rows_by_qr, stack
from .factors import SignRisk
from .gesdd import HouseholderQR

# The promise is 1e-10. A cross-product gathers about 10 roundoffs, and up to 100 on repeated
# values; times the square of this, that is 1e-10 in a variance and half that in its root.
MAX_GROWTH = 100.0

_USUAL_SIZES = (1e-280, 1e290)


@dataclass
class Triangle:
    """The R of the Householder QR of a view of a tall source."""

    r: Array
    view: Standardizer
    head: Array
    """The first p rows of the view."""
    sizes: Reals | None
    """What the errors of the cross-product are relative to; None if `r` came from a QR."""
    risk: SignRisk
    summed: bool = False
    """Whether the cross-product had the sum of the columns in place of the last."""

    def magnification(self, weights: Array) -> Reals:
        """For each unit vector `view @ weights`, the root of the roundoffs in its squared norm."""
        assert self.sizes is not None
        if self.summed:
            weights = weights - weights[-1]
        return column_norms(self.sizes[:, None] * weights)


def triangle_of_columns(source: Source, center: Statistic, scale: Statistic) -> Triangle | None:
    """For data whose columns are the variables. None if a value is extreme or not finite."""
    width = source.shape[1]
    head, rest = source.fold_after(width, piece_moments, merge_moments)
    if source.shape[0] <= width or not np.isfinite(rest.mean).all():
        return None
    means = rest.mean_with(head) if center is True else given(center)
    centred = Standardizer.of_columns(means, None)
    head = centred.of_head(head)

    def attempt(rows: Array | None, sizes: Reals | None) -> Triangle | None:
        if rows is None:
            return None
        rows = stack(head, rows)
        spreads = (
            column_norms(rows) / np.sqrt(source.shape[0] - 1) if scale is True else given(scale)
        )
        if spreads is not None:
            if not np.isfinite(rows).all():
                return None
            check_scale(spreads)
            rows /= spreads
            sizes = None if sizes is None else sizes / np.abs(spreads)
        return _reflect(rows, Standardizer.of_columns(means, spreads), sizes)

    quick = rows_by_cholesky(rest, 0.0 if means is None else means)
    return attempt(quick, np.sqrt(rest.squares)) or attempt(rows_by_qr(source, centred), None)


def triangle_of_rows(source: Source, view: Standardizer, centred: bool) -> Triangle | None:
    """For transposed data, whose rows are the variables and have been measured for `view`.

    Centred rows sum to rounding error, which makes the matrix singular and yet decides signs. With
    that sum in place of the last column the matrix is as well conditioned as the data, and the
    cross-product keeps the error's size.
    """
    summed = Standardizer(view.center, view.scale, summed=centred)
    as_stored = view.center is None and view.scale is None
    summarise = partial(piece_moments, view=None if as_stored else summed)
    head, rest = source.fold_after(source.shape[1], summarise, merge_moments)
    rows = rows_by_cholesky(rest, 0.0)
    quick = None
    if rows is not None:
        quick = _reflect(stack(summed.of_head(head), rows), view, np.sqrt(rest.squares))
    if quick is None:
        return _reflect(stack(view.of_head(head), rows_by_qr(source, view)), view, None)
    if centred:
        quick.r[:, -1] -= quick.r[:, :-1].sum(axis=1)
        quick.head, quick.summed = view.of_head(head), True
    return quick


def _reflect(rows: Array, view: Standardizer, sizes: Reals | None) -> Triangle | None:
    """The triangle of condensed rows, if it is accurate. `sizes` is as in `error_growth`."""
    head = rows[: rows.shape[1]].copy()
    reflections = HouseholderQR(rows)
    r = reflections.triangle()
    magnitudes = np.abs(r)
    largest_in_column = magnitudes.max(axis=0)
    largest = largest_in_column.max()
    if not (largest == 0 or _USUAL_SIZES[0] < largest < _USUAL_SIZES[1]):
        return None
    if sizes is not None and error_growth(r, sizes) > MAX_GROWTH:
        return None
    # Columns with no row in common have an exact zero here in R, whose sign is then known.
    np.fill_diagonal(magnitudes, np.inf)
    r[magnitudes < 8 * EPS * largest_in_column] = 0
    # A row that starts with zeros is untouched by earlier reflections, so its zero is exact.
    return Triangle(r, view, head, sizes, reflections.risk(~np.tril(head).any(axis=1)))
