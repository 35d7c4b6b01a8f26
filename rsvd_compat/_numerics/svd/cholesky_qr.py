"""The QR of tall data that is never copied, with the signs of Householder's.

Householder QR takes its signs from the first p rows, the head, and sees the other rows only through
their cross-product. So those can be replaced by any few rows with the same cross-product, and a
small QR then gives R's triangle. The few rows are a Cholesky factor, from one pass. If the data is
too ill-conditioned for that, they are the triangle of a blockwise QR (TSQR; Demmel, Grigori,
Hoemmen and Langou, 2012), from a second pass. Wide data is the same work on the transpose.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import EPS, Array, Reals
from ..checks import check_scale
from ..lapack.bindings import lapack, typed
from ..lapack.blas import solve_upper
from ..scaling import SAFE_SUMS, are_safe_squares, column_norms, within
from ..sources.base import LocalSource, Source
from ..sources.standardizer import Standardizer
from ..stats.columns import Statistic, given
from ..stats.moments import Moments, merge_moments, piece_moments
from .gesdd import HouseholderQR, takes_qr_first

MAX_GROWTH = 100.0
"""The largest condition number, with the columns scaled, for which the cross-product is used.

A variance is then wrong by `GRAM_ROUNDOFFS * EPS * growth**2` = 1.9e-10 at most, and a singular
value by half that; the promise is 1e-10. Its other part, 1e-12 of the largest value, would allow a
growth of 168. That leaves room for `_inverse_norm` to be low by a factor of 0.6.
"""

_QR_ROWS = 4096
"""The most rows in one QR. Its error grows with their number on a BLAS that sums in order: MKL's
was measured at 10 roundoffs for this many, and at 44 for 20,000."""


class NeedsWholeMatrixError(ArithmeticError):
    """The data has proved too short for this route, or has extreme or non-finite values."""


class _IllConditionedError(NeedsWholeMatrixError):
    """The cross-product has lost too many digits."""


@dataclass
class Triangle:
    """The R of the Householder QR of a standardised tall source."""

    r: Array
    qr: HouseholderQR
    """Of the head above the few rows. Its pivots are those of the whole."""
    standardizer: Standardizer
    error_scales: Reals | None
    """Entry (i, j) of the cross-product is wrong by a few `EPS * scales[i] * scales[j]`.

    None after a blockwise QR.
    """
    summed: bool = False
    """Whether the sum of the columns was reduced in place of the last."""


def triangle_of_columns(
    source: Source, center: Statistic, scale: Statistic, try_cholesky: bool
) -> Triangle:
    """For data whose columns are the variables. The first pass gives their means and scales too."""
    head, rest = source.fold_after(source.shape[1], piece_moments, merge_moments)
    count, width = source.shape  # A lazy frame's length is known only now.
    if not (count > width and takes_qr_first(count, width, source.dtype)):
        raise NeedsWholeMatrixError
    if not np.isfinite(rest.mean).all():
        raise NeedsWholeMatrixError
    means = rest.mean_with(head) if center is True else given(center)
    centred = Standardizer.of_columns(means, None)

    def scaled_triangle(rows: Array, error_scales: Reals | None) -> Triangle:
        spreads = column_norms(rows) / np.sqrt(count - 1) if scale is True else given(scale)
        if spreads is not None:
            if not (np.isfinite(rows).all() and np.isfinite(spreads).all()):
                raise NeedsWholeMatrixError
            check_scale(spreads)
            rows /= spreads
            error_scales = None if error_scales is None else error_scales / np.abs(spreads)
        return _triangle(rows, Standardizer.of_columns(means, spreads), error_scales)

    if try_cholesky:
        with suppress(NeedsWholeMatrixError):
            rows = _by_cholesky(centred.of_head(head), rest, 0.0 if means is None else means)
            return scaled_triangle(rows, np.sqrt(rest.squares))
    return scaled_triangle(_by_blockwise_qr(source, centred), None)


def triangle_of_rows(
    source: Source, standardizer: Standardizer, centred: bool, try_cholesky: bool
) -> Triangle:
    """For transposed data, whose rows are the variables and have been measured already.

    Centred rows sum to rounding error, which makes the matrix singular and yet decides signs. With
    that sum in place of the last column the matrix is as well conditioned as the data, and the
    last pivot is that error alone, with none from this machine's BLAS.
    """
    summed = standardizer._replace(summed=centred)

    def of_data(rows: Array, error_scales: Reals | None) -> Triangle:
        triangle = _triangle(rows, standardizer, error_scales)
        if centred:
            triangle.r[:, -1] -= triangle.r[:, :-1].sum(axis=1)
            triangle.summed = True
        return triangle

    if try_cholesky:
        as_stored = standardizer.center is None and standardizer.scale is None
        summarise = partial(piece_moments, view=None if as_stored else summed)
        head, rest = source.fold_after(source.shape[1], summarise, merge_moments)
        with suppress(NeedsWholeMatrixError):
            return of_data(_by_cholesky(summed.of_head(head), rest, 0.0), np.sqrt(rest.squares))
    return of_data(_by_blockwise_qr(source, summed), None)


def _by_cholesky(head: Array, rest: Moments, center: Array | float) -> Array:
    """The head, above p + 1 rows with the cross-product of the rest less `center`."""
    factor = rest.upper
    if not are_safe_squares(rest.squares) or lapack(
        typed(factor, "potrf"), "U", len(factor), factor
    ):
        raise _IllConditionedError
    # The mean stays out of the cross-product, so an offset does not harm its conditioning.
    return _stack(head, factor, np.sqrt(rest.count) * rest.mean_less(center)[None, :])


def _by_blockwise_qr(source: Source, standardizer: Standardizer) -> Array:
    """The same from one more pass. It takes its own head, as rows may come in another order."""
    summarise = partial(_piece_triangle, standardizer)
    head, rest = source.fold_after(source.shape[1], summarise, _joint_triangle)
    return _stack(standardizer.of_head(head), rest)


def _piece_triangle(standardizer: Standardizer, piece: LocalSource, start: int) -> Array:
    triangle = np.empty((0, piece.shape[1]), piece.dtype)
    for _, block in standardizer.blocks(piece, start):
        for first in range(0, len(block), _QR_ROWS):
            triangle = _joint_triangle(triangle, block[first : first + _QR_ROWS])
    return triangle


def _joint_triangle(a: Array, b: Array) -> Array:
    return HouseholderQR(_stack(a, b)).triangle()


def _stack(*parts: Array) -> Array:
    """Matrices one above another, column-major."""
    shape = (sum(map(len, parts)), parts[0].shape[1])
    return np.concatenate(parts, out=np.empty(shape, np.result_type(*parts), order="F"))


def _triangle(rows: Array, standardizer: Standardizer, error_scales: Reals | None) -> Triangle:
    """The triangle of the head and the few rows, checked for accuracy."""
    qr = HouseholderQR(rows)
    r = qr.triangle()
    magnitudes = np.abs(r)
    largest_in_column = magnitudes.max(axis=0)
    largest = largest_in_column.max()
    if not (largest == 0 or within(SAFE_SUMS, largest)):
        raise NeedsWholeMatrixError
    if error_scales is not None and not _inverse_norm(r / error_scales) <= MAX_GROWTH:
        raise _IllConditionedError
    # Columns with no row in common have an exact zero here in R, and a few roundoffs for us.
    # Clearing up to 8 changes a column less than the QR's own error does (see `_QR_ROWS`).
    np.fill_diagonal(magnitudes, np.inf)
    r[magnitudes < 8 * EPS * largest_in_column] = 0
    return Triangle(r, qr, standardizer, error_scales)


def _inverse_norm(triangle: Array) -> float:
    """An estimate of the 2-norm of the inverse, by four steps of power iteration.

    If the start has a share c of the leading vector, the estimate is at least c**(1/8) of the norm.
    That is 0.65 for the usual share among 1,000 columns.
    """
    vector = np.sin(np.arange(1.0, len(triangle) + 1) ** 2)[:, None]  # Fixed, and like no data.
    for _ in range(4):
        vector = vector / column_norms(vector)
        vector = solve_upper(triangle, solve_upper(triangle, vector, adjoint=True))
    return float(np.sqrt(column_norms(vector)[0]))
