"""R's `scale`, with the last bits of its means and root mean squares."""

from functools import partial

import numpy as np

from ..arrays import Reals
from ..sources.base import BLOCK_ELEMENTS
from ..sources.threads import parallel_map
from ..stats.columns import Statistic, given
from .extended import column_means, column_totals

R_EXACT_COUNT = 2**11
"""R sums with 11 spare bits, so this many equal values always have an exact mean."""


def standardise_as_reference(
    x: Reals, center: Statistic, scale: Statistic
) -> tuple[Reals | None, Reals | None]:
    """Centre and scale `x` in place; give what was applied. As in R, squares may overflow."""
    if x.size <= BLOCK_ELEMENTS or (center is False and scale is False):
        return _standardise(x, center, scale)
    step = max(BLOCK_ELEMENTS // len(x), 1)
    runs = [slice(start, start + step) for start in range(0, x.shape[1], step)]
    means, spreads = zip(*parallel_map(partial(_of_columns, x, center, scale), runs), strict=True)
    return (
        None if center is False else np.hstack(means),
        None if scale is False else np.hstack(spreads),
    )


def _of_columns(
    x: Reals, center: Statistic, scale: Statistic, columns: slice
) -> tuple[Reals | None, Reals | None]:
    own = (value if isinstance(value, bool) else value[columns] for value in (center, scale))
    return _standardise(x[:, columns], *own)


def _standardise(
    x: Reals, center: Statistic, scale: Statistic
) -> tuple[Reals | None, Reals | None]:
    means = column_means(x) if center is True else given(center)
    if means is not None:
        x -= means
    spreads = np.sqrt(column_totals(x * x) / max(len(x) - 1, 1)) if scale is True else given(scale)
    if spreads is not None:
        x /= spreads
    return means, spreads
