"""The SVD of standardised data: by the chosen route, and again by a replay if a sign needs it."""

import numpy as np

from ..arrays import Array, Reals
from ..checks import check_finite, check_scale
from ..sources.base import Source
from ..sources.local import SparseSource
from ..sources.memory import GATHER_LIMIT, check_fits_in_memory, fits_in_memory
from ..sources.standardizer import Standardizer
from ..sources.threads import blas_threads_for
from ..stats.columns import Statistic, usable_statistics
from .cholesky_qr import NeedsWholeMatrixError, triangle_of_columns, triangle_of_rows
from .decomposition import Decomposition
from .factors import Transposed
from .in_memory import decompose_in_memory
from .long_vectors import FromTriangle
from .routes import Route, can_replay, choose_route, route_in_memory
from .triangle import factor_triangle

_SQUARES = 8
"""The p x p matrices alive at once while a triangle is decomposed."""


def decompose(
    source: Source,
    center: Statistic = False,
    scale: Statistic = False,
    *,
    nu: int = 0,
    nv: int,
    scores: bool = False,
    truncated: bool = False,
    exact_signs: bool = True,
    route: Route | None = None,
) -> Decomposition:
    """Decompose the data, ready to give up to `nu` left and `nv` right vectors, and `scores`.

    If `route` is given, it is taken where it can be, and signs at risk are not replayed.
    """
    if source.is_lazy and (nu > source.shape[1] or 8 * source.shape[1] ** 2 > GATHER_LIMIT):
        source.count_rows()  # Too much is at stake to assume that it is tall.
    nu = min(nu, source.shape[0])
    vectors = max(nu, nv)
    if not isinstance(scale, bool):
        check_scale(scale)
    _check_room(source, nu, nv, scores)
    first = route or choose_route(source, vectors, exact_signs)
    if not first.reads_blocks:
        result = decompose_in_memory(source, center, scale, vectors > 0, first)
    else:
        try:
            result = _in_blocks(source, center, scale, vectors > 0, first)
        except NeedsWholeMatrixError:
            usable_statistics(
                source, center, scale
            )  # As in R, a constant column is reported first.
            check_finite(source)
            second = route_in_memory(source, vectors, exact_signs)
            result = decompose_in_memory(source, center, scale, vectors > 0, second)
    if exact_signs and vectors and result.route is not Route.REPLAY:
        risk = result.factors.at_risk(min(vectors, len(result.factors.d)))
        if risk.any() and route is None and can_replay(source) and _has_room_for_copy(source):
            result = decompose_in_memory(source, center, scale, True, Route.REPLAY)
        elif risk.any():
            result.at_risk = risk & _is_determined(result.factors.d)[: len(risk)]
    result.kept = vectors if truncated else None
    return result


def _is_determined(d: Reals) -> Array:
    """Whether each value is apart from its neighbours and from zero, to the promised accuracy."""
    gaps = -np.diff(d, prepend=np.inf, append=0.0)
    return np.minimum(gaps[:-1], gaps[1:]) > 1e-10 * d + 1e-12 * d[0]  # type: ignore[no-any-return]


def _check_room(source: Source, nu: int, nv: int, scores: bool) -> None:
    """Refuse at once what cannot fit."""
    count, width = source.shape
    size = min(count, width)
    if 8 * _SQUARES * max(count, width) ** 2 < GATHER_LIMIT:
        return
    purpose = f"each of {_SQUARES} working matrices"
    check_fits_in_memory((size, size), source.dtype, purpose, _SQUARES)
    if not source.is_lazy or max(nu, nv) > size:
        check_fits_in_memory((count, nu), source.dtype, "the left vectors")
        check_fits_in_memory((count, nv * scores), source.dtype, "the scores")
        check_fits_in_memory((width, nv), source.dtype, "the right vectors")


def _has_room_for_copy(source: Source) -> bool:
    """Data in a file or on a cluster is there for a reason, so only a little is brought in."""
    size = source.size * source.dtype.itemsize
    is_held = source.in_memory or isinstance(source, SparseSource)
    return size <= GATHER_LIMIT or (is_held and fits_in_memory(3 * size))  # Data, copy and result.


def _in_blocks(
    source: Source, center: Statistic, scale: Statistic, vectors: bool, route: Route
) -> Decomposition:
    is_wide, try_cholesky = source.shape[0] < source.shape[1], route is Route.CHOLESKY_QR
    tall = source.transposed() if is_wide else source
    with blas_threads_for(source.shape):
        if is_wide:
            means, spreads = usable_statistics(source, center, scale)
            standardizer = Standardizer.of_columns(means, spreads).transposed()
            triangle = triangle_of_rows(tall, standardizer, center is True, try_cholesky)
        else:
            if scale is True and source.dtype.kind == "c":  # R's complex scale is not a norm.
                means, spreads = usable_statistics(source, center, scale)
                center, scale = (
                    False if means is None else means,
                    scale if spreads is None else spreads,
                )
            triangle = triangle_of_columns(source, center, scale, try_cholesky)
            means, spreads = triangle.standardizer.of_each_column()
        columns = Standardizer.of_columns(means, spreads)
        small = factor_triangle(triangle.r, triangle.qr, source, columns, vectors, triangle.summed)
    factors = FromTriangle(tall, triangle, small)
    taken = Route.BLOCKWISE_QR if triangle.error_scales is None else Route.CHOLESKY_QR
    return Decomposition(source, taken, Transposed(factors) if is_wide else factors, means, spreads)
