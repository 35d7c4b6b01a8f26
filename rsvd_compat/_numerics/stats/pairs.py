"""Working through columns, or pairs of them, in batches that fit the cache."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from ..arrays import Array
from ..sources.base import BLOCK_ELEMENTS
from ..sources.progress import progress
from ..sources.threads import parallel_map
from .covariance import Covariance

Result = TypeVar("Result")

Measure = Callable[[Array, Array], Covariance]
"""Takes two matrices with a variable in each row, and compares them row by row."""

_FIELDS = ("values", "count", "x_variance", "y_variance", "x_unit", "y_unit")
_MIRRORED_FIELDS = ("values", "count", "y_variance", "x_variance", "y_unit", "x_unit")


def batches(
    work: Callable[[slice], Result], count: int, size: int, unit: str
) -> Iterator[tuple[slice, Result]]:
    """Each run of `count` items, of `size` elements apiece, with what `work` makes of it."""
    step = max(BLOCK_ELEMENTS // max(size, 1), 1)
    runs = [slice(start, min(start + step, count)) for start in range(0, count, step)]
    run = parallel_map if len(runs) > 1 else map
    with progress(count, unit) as advance:
        for items, result in zip(runs, run(work, runs), strict=True):
            advance(items.stop - items.start)
            yield items, result


def measure_pairs(
    result: Covariance, wanted: Array, measure: Measure, x: Array, y: Array | None
) -> None:
    """Overwrite the `wanted` entries of `result`. The rows of `x` and `y` are the variables."""
    first, second = np.nonzero(np.triu(wanted) if y is None else wanted)
    if not len(first):
        return
    for name in _FIELDS[1:]:
        setattr(result, name, np.full(wanted.shape, getattr(result, name)))

    def work(pairs: slice) -> Covariance:
        return measure(x[first[pairs]], (x if y is None else y)[second[pairs]])

    for pairs, found in batches(work, len(first), x.shape[1], " pairs"):
        for name, mirror in zip(_FIELDS, _MIRRORED_FIELDS, strict=True):
            getattr(result, name)[first[pairs], second[pairs]] = getattr(found, name)
            if y is None:
                getattr(result, mirror)[second[pairs], first[pairs]] = getattr(found, name)


def of_centred_rows(x: Array, y: Array, count: Array, *units: Array) -> Covariance:
    """The covariance of each row of `x` with that of `y`, both centred and zero where absent."""
    xy, xx, yy = (np.einsum("ij,ij->i", a, b) / (count - 1) for a, b in ((x, y), (x, x), (y, y)))
    return Covariance(xy, xx, yy, count, *units)
