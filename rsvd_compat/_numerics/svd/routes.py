"""The one place that chooses how a matrix is decomposed.

Every route makes the reflections that the reference's `gesdd` makes, so all give the same signs
unless rounding decides them.
"""

from enum import Enum

from ..reference.householder import UNBLOCKED_COLUMNS
from ..sources.base import Source
from ..sources.memory import GATHER_LIMIT
from .bdsdc import LEAF_SIZE
from .gesdd import takes_qr_first

# Where the routes on either side were timed to be level.
_BLOCKWISE_ELEMENTS = 100_000
_BLOCKWISE_RATIO = 4


class Route(Enum):
    """The ways to decompose. Wide data takes the same ones, transposed."""

    REPLAY = "the reference's own arithmetic, on a copy"
    GESDD = "the steps of gesdd through LAPACK, on a copy"
    CHOLESKY_QR = "one pass for the cross-product, with no copy"
    BLOCKWISE_QR = "one pass more, if the cross-product proves too ill-conditioned"

    @property
    def reads_blocks(self) -> bool:
        return self in (Route.CHOLESKY_QR, Route.BLOCKWISE_QR)


def choose_route(source: Source, vectors: int, exact_signs: bool) -> Route:
    """The route to start on, for up to `vectors` vectors on a side. No value is read."""
    short, long = sorted(source.shape)
    if source.is_lazy or not (source.in_memory or _is_small(source)):
        is_oblong = long > short > 0 and takes_qr_first(long, short, source.dtype)
    else:
        is_oblong = long >= _BLOCKWISE_RATIO * short and long * short >= _BLOCKWISE_ELEMENTS
    if is_oblong and vectors <= short:
        return Route.CHOLESKY_QR
    return route_in_memory(source, vectors, exact_signs)


def route_in_memory(source: Source, vectors: int, exact_signs: bool) -> Route:
    """The route for a copy. Within one leaf, a replay costs no more than the checks for one."""
    is_cheap = can_replay(source) and min(source.shape) <= LEAF_SIZE
    return Route.REPLAY if exact_signs and vectors and is_cheap else Route.GESDD


def can_replay(source: Source) -> bool:
    """Whether the reference's arithmetic on data of this shape and type is the one we repeat."""
    return min(source.shape) <= UNBLOCKED_COLUMNS and source.dtype.kind == "f"


def _is_small(source: Source) -> bool:
    return source.size * source.dtype.itemsize <= GATHER_LIMIT
