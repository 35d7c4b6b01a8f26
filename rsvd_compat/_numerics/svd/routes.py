"""The one place that chooses how a matrix is decomposed.

Every route makes the reflections that the reference's `gesdd` makes, so all give the same signs
unless rounding decides them.
"""

import math
from enum import Enum

from ..reference.householder import UNBLOCKED_COLUMNS
from ..sources.base import ArraySource, Source
from ..sources.local import SparseSource
from ..sources.memory import GATHER_LIMIT, fits_in_memory
from .bdsdc import LEAF_SIZE
from .gesdd import takes_qr_first

# Where the routes on either side were timed to be level.
_OBLONG_ELEMENTS = 100_000
_OBLONG_RATIO = 4
# Beyond this order the working matrices of the other routes take more than 4 GB.
_MAX_SQUARE = 8192

WORKING_SQUARES = 8
"""The p x p matrices alive at once while a triangle is decomposed."""


class Route(Enum):
    """The ways to decompose. Wide data takes the same ones, transposed."""

    REPLAY = "the reference's own arithmetic, on a copy"
    GESDD = "the steps of gesdd through LAPACK, on a copy"
    CHOLESKY_QR = "one pass for the cross-product, with no copy"
    BLOCKWISE_QR = "one pass more, if the cross-product proves too ill-conditioned"
    LANCZOS = "only the first steps of gesdd, as products with the data, for a truncated answer"

    @property
    def reads_blocks(self) -> bool:
        return self in (Route.CHOLESKY_QR, Route.BLOCKWISE_QR)


def choose_route(
    source: Source, vectors: int, exact_signs: bool, truncated: bool = False, centred: bool = False
) -> Route:
    """The route to start on, for up to `vectors` vectors on a side. No value is read."""
    short, long = sorted(source.shape)
    if source.is_lazy or not (source.in_memory or _is_small(source)):
        is_oblong = long > short > 0 and takes_qr_first(long, short, source.dtype)
    else:
        is_oblong = long >= _OBLONG_RATIO * short and long * short >= _OBLONG_ELEMENTS
    if truncated and suits_lanczos(source, vectors):
        whole = _cross_product_time(source) if is_oblong else _gesdd_time(source)
        has_room = short <= _MAX_SQUARE and fits_in_memory(8 * WORKING_SQUARES * short**2)
        if not has_room or _lanczos_time(source, vectors) < whole:
            return Route.LANCZOS
    on_copy = route_in_memory(source, vectors, exact_signs)
    # Centred wide data is singular, which within one leaf always leaves a sign to be replayed.
    is_singular = centred and not source.is_lazy and source.shape[0] < source.shape[1]
    must_replay = is_singular and on_copy is Route.REPLAY and has_room_for_copy(source)
    return Route.CHOLESKY_QR if is_oblong and vectors <= short and not must_replay else on_copy


def route_in_memory(source: Source, vectors: int, exact_signs: bool) -> Route:
    """The route for a copy. Up to 25 columns, replaying costs no more than checking whether to."""
    is_cheap = can_replay(source) and min(source.shape) <= LEAF_SIZE
    return Route.REPLAY if exact_signs and vectors and is_cheap else Route.GESDD


def can_replay(source: Source) -> bool:
    """Whether the reference's arithmetic on data of this shape and type is the one we repeat."""
    return min(source.shape) <= UNBLOCKED_COLUMNS and source.dtype.kind == "f"


def has_room_for_copy(source: Source) -> bool:
    """Data in a file or on a cluster is there for a reason, so only a little is brought in."""
    size = source.size * source.dtype.itemsize
    is_held = source.in_memory or isinstance(source, SparseSource)
    return _is_small(source) or (is_held and fits_in_memory(3 * size))  # Data, copy and result.


def suits_lanczos(source: Source, count: int) -> bool:
    """Whether `count` components are few enough for Lanczos steps, on data that they can read."""
    short = min(source.shape)
    is_few = short > UNBLOCKED_COLUMNS and likely_steps(count) <= short / 2
    return is_few and source.dtype.kind == "f" and source.has_fixed_order


def spares_vectors(source: Source, count: int) -> bool:
    """Whether `gesdd` should give only the values, and Lanczos steps the first `count` vectors.

    That halves its time, and a flat spectrum takes three times the likely steps.
    """
    return suits_lanczos(source, count) and 8 * _lanczos_time(source, count) < _gesdd_time(source)


# The times below are in nanoseconds, as measured on two cores. Only their ratios matter.


def likely_steps(count: int) -> int:
    """Well separated values take about 20 + 2 k, counts 40 + 4 k, and flat noise 200 + 5 k."""
    return 30 + 4 * count


def _lanczos_time(source: Source, count: int) -> float:
    products: float
    if isinstance(source, SparseSource):
        products = 1.0 * source.matrix.nnz
    elif isinstance(source, ArraySource) and source.in_memory:
        products = 0.35 * source.size
    else:
        products = (2.5 if source.in_memory else 5.0) * source.size
    steps, (short, long) = likely_steps(count), sorted(source.shape)
    return steps * (products + 5 * long + 0.3 * steps * short + 300_000)


def _cross_product_time(source: Source) -> float:
    short = min(source.shape)
    return source.size * (2 + 0.01 * short) + 0.05 * short**3


def _gesdd_time(source: Source) -> float:
    if not has_room_for_copy(source):
        return math.inf
    short = min(source.shape)
    return 0.04 * source.size * short + 0.11 * short**3 + 100 * short**2


def _is_small(source: Source) -> bool:
    return source.size * source.dtype.itemsize <= GATHER_LIMIT
