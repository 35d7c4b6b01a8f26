"""The SVD of standardised data: by the chosen route, and again by a replay if a sign needs it."""

import numpy as np

from ..arrays import Array, Reals
from ..checks import check_finite, check_scale
from ..sources.base import Source
from ..sources.memory import GATHER_LIMIT, TooLargeError, check_fits_in_memory
from ..stats.columns import Statistic, usable_statistics
from .cholesky_qr import NeedsWholeMatrixError
from .decomposition import Decomposition
from .in_blocks import decompose_in_blocks
from .in_memory import decompose_in_memory
from .lanczos.factors import TooManyStepsError
from .lanczos.route import decompose_by_lanczos
from .routes import (
    WORKING_SQUARES,
    Route,
    can_replay,
    choose_route,
    has_room_for_copy,
    route_in_memory,
    spares_vectors,
    suits_lanczos,
)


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
        source.count_rows()  # Count first: wrongly taking it for tall would allocate p x p.
    nu = min(nu, source.shape[0])
    vectors = max(nu, nv)
    if not isinstance(scale, bool):
        check_scale(scale)
    first = route or choose_route(source, vectors, exact_signs, truncated, center is True)
    if first is Route.LANCZOS:
        source.count_rows()
    try:
        _check_room(source, nu, nv, scores, first)
        result = _by_route(source, center, scale, vectors, truncated, exact_signs, first)
    except TooLargeError as error:
        if truncated or not suits_lanczos(source, 1):
            raise
        way_out = "for the first few components alone, ask for that many with truncated=True"
        raise TooLargeError(error.size, f"{error.reason}; {way_out}") from None
    if exact_signs and vectors and result.route is not Route.REPLAY:
        risk = result.factors.at_risk(min(vectors, len(result.factors.d)))
        if risk.any() and route is None and can_replay(source) and has_room_for_copy(source):
            result = decompose_in_memory(source, center, scale, True, Route.REPLAY)
        elif risk.any():
            result.at_risk = risk & _is_determined(result.factors.d)[: len(risk)]
    result.kept = vectors if truncated else None
    return result


def _by_route(
    source: Source,
    center: Statistic,
    scale: Statistic,
    vectors: int,
    truncated: bool,
    exact_signs: bool,
    route: Route,
) -> Decomposition:
    if route is Route.LANCZOS:
        return decompose_by_lanczos(source, center, scale, vectors)
    if route.reads_blocks:
        try:
            return decompose_in_blocks(source, center, scale, vectors, truncated, route)
        except NeedsWholeMatrixError:
            usable_statistics(source, center, scale)  # As in R, a constant column comes first.
            check_finite(source)
            route = route_in_memory(source, vectors, exact_signs)
    is_few = route is Route.GESDD and vectors and spares_vectors(source, vectors)
    if is_few and (result := _values_and_first_vectors(source, center, scale, vectors)):
        return result
    return decompose_in_memory(source, center, scale, vectors > 0, route)


def _values_and_first_vectors(
    source: Source, center: Statistic, scale: Statistic, vectors: int
) -> Decomposition | None:
    """None unless the signs are sure: no tie or zero among the values may split R's bidiagonal."""
    try:  # More steps than these would cost as much as all the vectors do.
        result = decompose_by_lanczos(source, center, scale, vectors, min(source.shape) / 4)
    except TooManyStepsError:
        return None
    if result.factors.at_risk(vectors).any():
        return None
    result.factors.d = d = decompose_in_memory(source, center, scale, False, Route.GESDD).d
    return result if _is_determined(d)[: source.shape[0] - (center is True)].all() else None


def _is_determined(d: Reals) -> Array:
    """Whether each value is apart from its neighbours and from zero, to the promised accuracy."""
    gaps = -np.diff(d, prepend=np.inf, append=0.0)
    return np.minimum(gaps[:-1], gaps[1:]) > 1e-10 * d + 1e-12 * d[0]  # type: ignore[no-any-return]


def _check_room(source: Source, nu: int, nv: int, scores: bool, route: Route) -> None:
    """Refuse at once what cannot fit."""
    count, width = source.shape
    size = min(count, width)
    if 8 * WORKING_SQUARES * max(count, width) ** 2 < GATHER_LIMIT:
        return
    if route is not Route.LANCZOS:
        purpose = f"each of {WORKING_SQUARES} working matrices"
        check_fits_in_memory((size, size), source.dtype, purpose, WORKING_SQUARES)
    if not source.is_lazy or route is Route.LANCZOS or max(nu, nv) > size:
        check_fits_in_memory((count, nu), source.dtype, "the left vectors")
        check_fits_in_memory((count, nv * scores), source.dtype, "the scores")
        check_fits_in_memory((width, nv), source.dtype, "the right vectors")
