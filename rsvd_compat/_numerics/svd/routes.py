"""The one place that chooses how a centred and scaled matrix is decomposed.

Every route makes the reflections that LAPACK's `gesdd` makes, so all give the same signs.

| route          | when                                                                |
|----------------|---------------------------------------------------------------------|
| Blocked        | large, and one side several times the other: no copy is made        |
| Driver         | small, so that one call of `gesdd` is quickest and merges nothing   |
| Householder    | otherwise, if `gesdd` would start with a QR or LQ                   |
| Bidiagonalised | near square                                                         |

If the route finds that rounding decided a sign, one of the last two is run again as a replay of the
reference's arithmetic.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Array
from ..checks import EmptyError, check_finite, check_scale
from ..reference.householder import can_replay, replay_statistics
from ..sources.base import ArraySource, Source
from ..sources.memory import GATHER_LIMIT, check_fits_in_memory
from ..sources.standardizer import Standardizer
from ..sources.threads import blas_threads_for
from ..stats.columns import Statistic, column_statistics
from .bdsdc import LEAF_SIZE, NotConvergedError
from .blocked import Blocked
from .cholesky_qr import triangle_of_columns, triangle_of_rows
from .factors import Factors, Solver, Transposed
from .gesdd import Bidiagonalised, Driver, Householder, takes_qr_first
from .last_pivot import solve_with_residual

# Where the routes on either side take about the same time.
BLOCKED_ELEMENTS = 100_000
BLOCKED_RATIO = 4
DRIVER_ELEMENTS = 20_000

# The p x p matrices alive at once while a triangle is decomposed.
_SQUARES = 8


@dataclass
class Decomposition:
    """The factors of `(source - center) / scale`."""

    source: Source
    factors: Factors
    center: Array | None
    scale: Array | None
    standardised: Array | None = None
    """The centred and scaled data, if it is small and at hand."""

    def scores(self, rotation: Array) -> Any:
        """The centred and scaled data times its first right vectors."""
        if self.standardised is not None:
            return self.source.like_outputs(self.standardised.dot(rotation))
        if _suits_blocks(self.source, transposed=True):  # The same, without another pass.
            kept = rotation.shape[1]
            return self.source.like_outputs(self.factors.left(kept) * self.factors.d[:kept])
        return Standardizer.of_columns(self.center, self.scale).times(self.source, rotation).array


def decompose(
    source: Source, center: Statistic = False, scale: Statistic = False, *, nu: int, nv: int
) -> Decomposition:
    """Decompose the data, ready to give up to `nu` left and `nv` right vectors."""
    if source.is_lazy and (nu > source.shape[1] or 8 * source.shape[1] ** 2 > GATHER_LIMIT):
        source.count_rows()  # Too much is at stake to assume that it is tall.
    count, width = source.shape
    nu = min(nu, count)
    if not isinstance(scale, bool):
        check_scale(scale)
    blocked = None
    if (
        max(count, width) ** 2 >= BLOCKED_ELEMENTS or source.is_lazy
    ):  # Spares small calls the checks.
        blocked = _in_blocks(source, center, scale, nu, nv)
    result = blocked or _in_memory(source, center, scale, nu, nv)
    if result.factors.risk and nu + nv and can_replay(source.shape, source.dtype):
        return _in_memory(source, center, scale, nu, nv, replay=True)
    return result


def _in_blocks(
    source: Source, center: Statistic, scale: Statistic, nu: int, nv: int
) -> Decomposition | None:
    """Refuse what cannot fit, and take the blocked route if the shape suits it."""
    count, width = source.shape
    size = min(count, width)
    check_fits_in_memory(
        (size, size), source.dtype, f"each of {_SQUARES} working matrices", _SQUARES
    )
    if not source.is_lazy or max(nu, nv) > size:
        check_fits_in_memory((count, nu), source.dtype, "the left vectors")
        check_fits_in_memory((width, nv), source.dtype, "the right vectors")
    if max(nu, nv) > size:
        return None
    if _suits_blocks(source):
        return _tall(source, center, scale, nu + nv > 0)
    if _suits_blocks(source, transposed=True):
        return _wide(source, center, scale, nu + nv > 0)
    return None


def _suits_blocks(source: Source, transposed: bool = False) -> bool:
    long, short = source.shape[::-1] if transposed else source.shape
    can_copy = source.in_memory or source.size * source.dtype.itemsize <= GATHER_LIMIT
    if source.is_lazy or not can_copy:
        return long > short > 0 and takes_qr_first(long, short, source.dtype)
    return long >= BLOCKED_RATIO * short and long * short >= BLOCKED_ELEMENTS


def _tall(
    source: Source, center: Statistic, scale: Statistic, vectors: bool
) -> Decomposition | None:
    if scale is True and source.dtype.kind == "c":  # R's complex scale is not a norm.
        means, spreads = _statistics(source, center, scale)
        center, scale = False if means is None else means, True if spreads is None else spreads
    with blas_threads_for(source.shape):
        triangle = triangle_of_columns(source, center, scale)
        if not _suits_blocks(source):  # A lazy frame's length is known only now.
            return None
        if triangle is None:
            _statistics(source, center, scale)  # As in R, a constant column is reported first.
            check_finite(source)
            return None
        factors = Blocked(source, triangle, _triangle_solver(source.shape, vectors))
    return Decomposition(source, factors, *triangle.view.of_each_column())


def _wide(
    source: Source, center: Statistic, scale: Statistic, vectors: bool
) -> Decomposition | None:
    transpose = source.transposed()
    with blas_threads_for(source.shape):
        means, spreads = _statistics(source, center, scale)
        view = Standardizer.of_columns(means, spreads).transposed()
        triangle = triangle_of_rows(transpose, view, centred=center is True)
        if triangle is None:
            check_finite(source)
            return None
        factors = Transposed(Blocked(transpose, triangle, _triangle_solver(source.shape, vectors)))
    return Decomposition(source, factors, means, spreads)


def _in_memory(
    source: Source, center: Statistic, scale: Statistic, nu: int, nv: int, replay: bool = False
) -> Decomposition:
    local = source.gathered()
    count, width = local.shape
    size = min(count, width)
    means, spreads = _statistics(local, center, scale)
    if not size:
        raise EmptyError
    if replay:
        means, spreads = replay_statistics(
            local.dense(), means, spreads, center is True, scale is True
        )
    view = Standardizer.of_columns(means, spreads)
    is_wide = count < width and takes_qr_first(width, count, local.dtype)
    a = view.copy(local, by_column=not is_wide)
    if np.count_nonzero(np.isfinite(a)) < a.size:
        check_finite(local)
        check_finite(ArraySource(a))  # Centring or scaling overflowed.
    vectors, full = nu + nv > 0, max(nu, nv) > size
    is_small = size <= LEAF_SIZE and a.size <= DRIVER_ELEMENTS
    factors: Factors
    try:
        if is_small and not (full or replay or _looks_discrete(local.dense())):
            return Decomposition(source, Driver(a), means, spreads, a)
        solve = _triangle_solver(a.shape, vectors, replay)
        if is_wide:
            factors = Transposed(Householder(a.T, solve, "LQ" if replay else None))
        elif takes_qr_first(count, width, a.dtype):
            factors = Householder(a, solve, "QR" if replay else None)
        else:
            factors = Bidiagonalised(a, vectors, replay)
    except NotConvergedError:
        factors = Driver(view.copy(local, by_column=True), "gesvd", full)
    return Decomposition(source, factors, means, spreads)


def _looks_discrete(x: Array) -> bool:
    """Such data often has zero pivots, which the driver would not tell of."""
    return x.dtype.kind == "f" and not any(value % 0.25 for value in x[:3, :2].ravel().tolist())


def _statistics(
    source: Source, center: Statistic, scale: Statistic
) -> tuple[Array | None, Array | None]:
    means, spreads = column_statistics(source, center, scale)
    check_scale(spreads, means)
    return means, spreads


def _triangle_solver(shape: tuple[int, int], vectors: bool, replay: bool = False) -> Solver:
    """What factors the R of a matrix of this shape, or of its transpose if it is wide."""

    def solve_square(a: Array) -> Factors:
        try:
            return Bidiagonalised(a.copy(order="F"), vectors, replay)
        except NotConvergedError:
            return Driver(a, "gesvd")

    def solve(upper: Array) -> Factors:
        # For wide data `gesdd` factors the lower triangle, which has other signs than the upper.
        return Transposed(solve_square(upper.T)) if shape[0] < shape[1] else solve_square(upper)

    return partial(solve_with_residual, solve, max(shape)) if vectors and not replay else solve
