"""How low the rank of a matrix may be, on the evidence of a few products with it.

Null vectors can end R's bidiagonal with zeros. `dbdsdc` splits those off, which moves every block
before them, and so changes signs. No few products can prove that a matrix has no null vector, so
this looks for the ways in which real data comes by them.
"""

import numpy as np

from ...arrays import Reals
from .products import Products
from .steps import Steps, norm

# Products of equal rows differ by less than this share. Among 100,000 others, no two are as close.
_EQUAL = 1e-12
# Centring leaves wide data one null vector. With this many more columns than rows it has grown from
# rounding error to full size before the last step, and so leaves no zero: 158 choose 30 is 1e32.
_SPARE_COLUMNS = 30
# Values that fall by a factor of e in each r steps have an effective rank of r, and are rounding
# error after 37 r steps. Those of a smooth kernel fall ever faster, and were measured to take 8 r.
_STEPS_TO_ROUNDING = 8


def least_rank(products: Products, steps: Steps, rank_of_rest: float, is_centred: bool) -> int:
    """`rank_of_rest` is the effective rank of what the steps have left of the matrix."""
    length, size = products.shape
    trial, long, short = products.trial
    step = min(len(steps) - 1, 2)
    rows, columns = _independent(long, steps.left[step]), _independent(short, steps.right[step])
    if products.is_transposed:
        rows -= _dummy_sets(long, trial, products.scale)
        columns -= is_centred and length - size < _SPARE_COLUMNS
    else:
        columns -= _dummy_sets(short, long, products.scale)
    rank = min(rows, columns)
    # Values that fall as 1 / j, which never reach rounding error, leave 3 times the steps.
    if rank_of_rest < len(steps):
        return min(rank, len(steps) + int(_STEPS_TO_ROUNDING * rank_of_rest))
    return rank


def _independent(product: Reals, other: Reals) -> int:
    """From two products with the same rows: how many are neither zero nor multiples of another."""
    usable = (product != 0) & (other != 0)
    ratios = product[usable] / norm(product) / other[usable]
    return int(np.count_nonzero(product)) - _repeats(np.arctan(ratios), 1.0)


def _dummy_sets(product: Reals, vector: Reals, scale: Reals | None) -> int:
    """How many runs of columns add up to a constant, from the data's `product` with `vector`.

    Such a run adds the sum of `vector` to the running sum of `product`, or nothing if centred.
    """
    sums = np.append(0.0, (product if scale is None else product * scale)[product != 0].cumsum())
    size, period = np.abs(sums).max(), vector.sum()
    return _repeats(sums % period if abs(period) > 1e-6 * norm(vector) else sums, size / 100)


def _repeats(values: Reals, size: float) -> int:
    return int((np.diff(np.sort(values)) <= _EQUAL * size).sum())
