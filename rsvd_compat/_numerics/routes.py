"""The one place that chooses how a centred and scaled matrix is decomposed.

Every route makes the reflections that LAPACK's `gesdd` makes, so all give the same signs.

| route          | when                                                                  |
|----------------|-----------------------------------------------------------------------|
| Blocked        | large, and one side at least three times the other: no copy is made   |
| Driver         | small, so that one call of `gesdd` is quickest and merges nothing     |
| Householder    | otherwise, if `gesdd` would start with a QR or LQ                     |
| Bidiagonalised | near square                                                           |
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Array
from .bidiagonal import LEAF_SIZE, NotConvergedError
from .blocked import Blocked
from .blocks import ArraySource, Source
from .columns import Statistic, column_statistics
from .dense import Bidiagonalised, Driver, Householder, Solver, takes_qr_first
from .factors import Factors, Mirrored
from .flaws import EmptyError, check_finite, check_scale
from .memory import GATHER_LIMIT, reserve
from .threads import blas_threads_for
from .triangle import Triangle, triangle_of_columns, triangle_of_rows
from .view import View

BLOCKED_ELEMENTS = 100_000
BLOCKED_RATIO = 3
DRIVER_ELEMENTS = 10_000

# The p x p matrices alive at once while a triangle is decomposed.
_SQUARES = 7


@dataclass
class Decomposition:
    """The factors of `(source - center) / scale`."""

    source: Source
    factors: Factors
    center: Array | None
    scale: Array | None

    def scores(self, rotation: Array) -> Any:
        """The centred and scaled data times its first right vectors."""
        count, width = self.source.shape
        if _is_oblong(width, count):  # The same, without reading the data again.
            kept = rotation.shape[1]
            return self.factors.left(kept) * self.factors.d[:kept]
        return View.of_columns(self.center, self.scale).times(self.source, rotation).array


def decompose(
    source: Source, center: Statistic = False, scale: Statistic = False, *, nu: int, nv: int
) -> Decomposition:
    """Decompose the data, ready to give up to `nu` left and `nv` right vectors."""
    count, width = source.shape
    size = min(count, width)
    reserve((size, size), source.dtype, "the working matrices", _SQUARES)
    if max(nu, nv) > size:
        reserve(max((count, nu), (width, nv), key=np.prod), source.dtype, "the singular vectors")
    if not isinstance(scale, bool):
        check_scale(scale)
    vectors = nu + nv > 0
    if max(nu, nv) <= size:
        blocked = None
        if _is_oblong(count, width):
            blocked = _tall(source, center, scale, vectors)
        elif _is_oblong(width, count):
            blocked = _wide(source, center, scale, vectors)
        if blocked:
            return blocked
    return _in_memory(source, center, scale, nu, nv)


def _is_oblong(long: int, short: int) -> bool:
    return long >= BLOCKED_RATIO * short and long * short >= BLOCKED_ELEMENTS


def _tall(
    source: Source, center: Statistic, scale: Statistic, vectors: bool
) -> Decomposition | None:
    if scale is True and source.dtype.kind == "c":  # R's complex scale is not a norm.
        means, spreads = _statistics(source, center, scale)
        center, scale = False if means is None else means, True if spreads is None else spreads
    with blas_threads_for(source.shape[1]):
        triangle = triangle_of_columns(source, center, scale)
        if triangle is None:
            _statistics(source, center, scale)
            check_finite(source)
        # A lazy frame's length is known only now.
        if triangle is None or not _will_do(triangle, source) or not _is_oblong(*source.shape):
            return None
        factors = Blocked(source, triangle, _square_solver(vectors))
    return Decomposition(source, factors, *triangle.view.of_each_column())


def _wide(
    source: Source, center: Statistic, scale: Statistic, vectors: bool
) -> Decomposition | None:
    transpose = source.transposed()
    with blas_threads_for(source.shape[0]):
        means, spreads = _statistics(source, center, scale)
        view = View.of_columns(means, spreads).transposed()
        triangle = triangle_of_rows(transpose, view, centred=center is True)
        if triangle is None:
            check_finite(source)
        if triangle is None or not _will_do(triangle, source):
            return None
        factors = Mirrored(Blocked(transpose, triangle, _mirrored(_square_solver(vectors))))
    return Decomposition(source, factors, means, spreads)


def _will_do(triangle: Triangle, source: Source) -> bool:
    """Where rounding decides a sign, only the same QR as R's has a chance to round as R does."""
    can_copy = source.in_memory or source.size * source.dtype.itemsize <= GATHER_LIMIT
    return not (triangle.sign_is_noise and can_copy)


def _in_memory(
    source: Source, center: Statistic, scale: Statistic, nu: int, nv: int
) -> Decomposition:
    local = source.gathered()
    count, width = local.shape
    size = min(count, width)
    if not size:
        raise EmptyError
    means, spreads = _statistics(local, center, scale)
    view = View.of_columns(means, spreads)
    is_wide = count < width and takes_qr_first(width, count, local.dtype)
    a = view.copy(local, by_column=not is_wide)
    if not np.isfinite(a).all():
        check_finite(local)
        check_finite(ArraySource(a))
    solve = _square_solver(nu + nv > 0)
    factors: Factors
    try:
        if size <= LEAF_SIZE and a.size <= DRIVER_ELEMENTS and max(nu, nv) <= size:
            factors = Driver(a)
        elif is_wide:
            factors = Mirrored(Householder(a.T, _mirrored(solve)))
        elif takes_qr_first(count, width, a.dtype):
            factors = Householder(a, solve)
        else:
            factors = Bidiagonalised(a, nu + nv > 0)
    except NotConvergedError:
        factors = Driver(view.copy(local, by_column=True), "gesvd", full=max(nu, nv) > size)
    return Decomposition(source, factors, means, spreads)


def _statistics(
    source: Source, center: Statistic, scale: Statistic
) -> tuple[Array | None, Array | None]:
    means, spreads = column_statistics(source, center, scale)
    check_scale(spreads)
    return means, spreads


def _square_solver(vectors: bool) -> Solver:
    def solve(a: Array) -> Factors:
        try:
            return Driver(a) if len(a) <= LEAF_SIZE else Bidiagonalised(a.copy(order="F"), vectors)
        except NotConvergedError:
            return Driver(a, "gesvd")

    return solve


def _mirrored(solve: Solver) -> Solver:
    """For wide data `gesdd` decomposes the lower triangle, which has other signs than the upper."""
    return lambda upper: Mirrored(solve(upper.T))
