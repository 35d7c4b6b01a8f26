"""The routes that reduce oblong data to a triangle, block by block and with no copy."""

from ..sources.base import Source
from ..sources.standardizer import Standardizer
from ..sources.threads import blas_threads_for
from ..stats.columns import Statistic, usable_statistics
from .cholesky_qr import triangle_of_columns, triangle_of_rows
from .decomposition import Decomposition
from .factors import Factors, Transposed
from .lanczos.route import first_steps, suits_first_steps
from .long_vectors import FromTriangle
from .routes import Route
from .triangle import factor_triangle


def decompose_in_blocks(
    source: Source, center: Statistic, scale: Statistic, vectors: int, truncated: bool, route: Route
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
        small: Factors
        if truncated and suits_first_steps(triangle, vectors):
            small = first_steps(triangle, source.shape, vectors)
        else:
            columns, r, qr = Standardizer.of_columns(means, spreads), triangle.r, triangle.qr
            small = factor_triangle(r, qr, source, columns, vectors > 0, triangle.summed)
    factors: Factors = FromTriangle(tall, triangle, small)
    taken = Route.BLOCKWISE_QR if triangle.error_scales is None else Route.CHOLESKY_QR
    factors = Transposed(factors) if is_wide else factors
    return Decomposition(source, taken, factors, means, spreads)
