"""Where the steps are taken: on the data itself, or on the triangle that its QR has left."""

import numpy as np

from ...checks import check_scale
from ...sources.base import ArraySource, Source
from ...sources.local import SparseSource
from ...stats.columns import Statistic
from ..cholesky_qr import Triangle
from ..decomposition import Decomposition
from ..last_pivot import estimate_last_pivot
from ..routes import Route, likely_steps, suits_lanczos
from .columns import measure_columns
from .factors import Lanczos

_CLEAR_PIVOT = 1e-9
"""As a share of its column, this is ten times the error of a triangle from a cross-product."""


def decompose_by_lanczos(
    source: Source, center: Statistic, scale: Statistic, count: int, most_steps: float = np.inf
) -> Decomposition:
    if isinstance(source, SparseSource):
        matrix, is_wide = source.matrix, source.shape[0] < source.shape[1]
        # In this order both products of a step share a pass, which is worth a copy that is
        # smaller than the long Lanczos vectors will be.
        if matrix.format == "coo" or 12 * matrix.nnz < 8 * max(source.shape) * likely_steps(count):
            source = SparseSource(matrix.tocsc() if is_wide else matrix.tocsr())
    columns = means = spreads = None
    if center is not False or scale is not False:
        means, spreads, _ = columns = measure_columns(source, center, scale)
        check_scale(spreads, means)
    factors = Lanczos(source, count, columns, center is True, most_steps=most_steps)
    return Decomposition(source, Route.LANCZOS, factors, means, spreads)


def suits_first_steps(triangle: Triangle, count: int) -> bool:
    """Whether few values are wanted, and the triangle has full rank and signs that are sure."""
    has_clear_pivots = (np.abs(triangle.qr.tau - 1) > _CLEAR_PIVOT).all()
    is_sound = triangle.error_scales is not None and has_clear_pivots
    return bool(is_sound) and suits_lanczos(ArraySource(triangle.r), count)


def first_steps(triangle: Triangle, shape: tuple[int, int], count: int) -> Lanczos:
    """The first `count` factors of the triangle of data that has this shape."""
    r = np.array(triangle.r, order="C")  # By rows, both products of a step share a pass.
    if pivot := estimate_last_pivot(r, max(shape)):
        r[-1, -1] = pivot.likely
    return Lanczos(ArraySource(r), count, is_centred=triangle.summed, triangle_of=shape)
