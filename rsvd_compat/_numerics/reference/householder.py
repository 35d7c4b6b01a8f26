"""The reference's own arithmetic, rounding for rounding, for data whose signs hang on it.

Dummy variables, designed experiments and dependent columns make entries that are zero but for
rounding, and a reflection takes its sign from them. Up to 128 columns reference LAPACK reflects one
column at a time and sums in order, which NumPy can repeat exactly. No rearrangement of the
arithmetic here is harmless.
"""

import math
from typing import Any

import numpy as np

from ..arrays import Array, Reals, are_safe_squares

_UNBLOCKED = 128
# About a tenth of a second.
_MOST_ELEMENTS, _MOST_WORK = 1_500_000, 40_000_000
_NEGLIGIBLE_SQUARES = 1e-290


def can_replay(shape: tuple[int, int], dtype: np.dtype[Any]) -> bool:
    """Whether a replay would be the reference's arithmetic, and quick enough."""
    short, size = min(shape), shape[0] * shape[1]
    is_quick = size <= _MOST_ELEMENTS and size * short <= _MOST_WORK
    return is_quick and short <= _UNBLOCKED and dtype.kind == "f"


def replay_statistics(
    x: Reals, means: Array | None, spreads: Array | None, center: bool, scale: bool
) -> tuple[Array | None, Array | None]:
    """The means if `center` and the spreads if `scale`, with the last bits of R's long sums."""
    if np.finfo(np.longdouble).eps == np.finfo(np.float64).eps:
        return means, spreads
    if center:
        means = (_chain(x.astype(np.longdouble)) / len(x)).astype(np.float64)
    if scale:
        centred = x if means is None else x - means
        squares = _chain((centred * centred).astype(np.longdouble)).astype(np.float64)
        if are_safe_squares(squares):
            spreads = np.sqrt(squares / max(len(x) - 1, 1))
    return means, spreads


def replay_qr(a: Reals, transposed: bool) -> Reals:
    """`dgeqrf` of the tall `a` in place, or `dgelqf` of its transpose; gives `tau`."""
    return np.array([_reflect(a[j:, j:], transposed) for j in range(a.shape[1])])


def replay_bidiagonalisation(a: Reals) -> tuple[Reals, Reals, Reals, Reals]:
    """`dgebrd` of `a` in place; gives `d`, `e`, and `tau` for the left and for the right."""
    is_wide = len(a) < a.shape[1]
    tall = a.T if is_wide else a
    size = tall.shape[1]
    first, second = np.zeros((2, size))
    for j in range(size):
        first[j] = _reflect(tall[j:, j:], is_wide)
        if j + 1 < size:
            second[j] = _reflect(tall[j:, j + 1 :].T, not is_wide)
    left, right = (second, first) if is_wide else (first, second)
    return tall.diagonal().copy(), np.append(tall.diagonal(1), 0.0), left, right


def reflection(pivot: float, squares: float) -> tuple[float, float, float]:
    """For a vector whose other entries have this sum of squares: what the reflection makes of the
    pivot, its `tau`, and the factor that turns those entries into its vector."""
    if squares < _NEGLIGIBLE_SQUARES:
        return pivot, 0.0, 1.0
    small, large = sorted((abs(pivot), math.sqrt(squares)))
    ratio = small / large
    length = -math.copysign(large * math.sqrt(1 + ratio * ratio), pivot)
    return length, (length - pivot) / length, 1 / (pivot - length)


def _chain(terms: Array) -> Array:
    """The sums down the columns, one term after another. `terms` is overwritten."""
    return np.add.accumulate(terms, out=terms)[-1].copy()  # type: ignore[no-any-return]


def _reflect(a: Reals, from_right: bool) -> float:
    """Reflect the first column onto its first entry, and leave the reflection's vector below it."""
    tail = a[1:, 0]
    length, tau, factor = reflection(float(a[0, 0]), float(_chain(tail * tail)) if len(tail) else 0)
    if tau:
        tail *= factor
        rows = np.flatnonzero(tail)[-1] + 2
        v, first, others = a[1:rows, :1], a[0, 1:], a[1:rows, 1:]
        change = others * v
        w = (_chain(change) + 0.0) + first
        first += -tau * w
        np.multiply(-tau * v if from_right else v, w if from_right else -tau * w, out=change)
        # The reference skips these. Adding -0 leaves even the sign of a zero as it was.
        (change if from_right else change.T)[(v[:, 0] if from_right else w) == 0] = -0.0
        others += change
    a[0, 0] = length
    return tau
