"""QR iteration on a small bidiagonal matrix, with the reference's rounding.

This is the method of `dbdsqr` (Demmel and Kahan, "Accurate singular values of bidiagonal matrices",
1990) in Python floats, which no compiler fuses or reorders. A vector's sign follows from the number
of sweeps, and in up to one ordinary matrix in a hundred that number hangs on rounding. It stands in
for a LAPACK that rounds or rotates otherwise than the reference.
"""

from collections.abc import Callable
from math import copysign, sqrt
from sys import float_info

from ..arrays import EPS

Rotation = tuple[float, float]
"""A cosine and a sine."""

Sweep = Callable[[int, list[Rotation], list[Rotation], bool], None]
"""Is told a sweep's first row, its left and right rotations in order, and whether it went up."""

_Sides = tuple[list[Rotation], list[Rotation]]
"""A sweep's left and right rotations."""

# LAPACK's relative tolerance for the off-diagonal: about 99 roundoffs.
_TOLERANCE = EPS**-0.125 * EPS
_MOST_SWEEPS_PER_VALUE = 30  # Two or three are usual. What is left after these, LAPACK reports.
_SMALL, _LARGE = sqrt(float_info.min), sqrt(0.5 / float_info.min)


def rotation(f: float, g: float) -> tuple[float, float, float]:
    """`dlartg`: the cosine, sine and length that take `(f, g)` to `(length, 0)`."""
    size = abs(f)
    if _SMALL < size < _LARGE and _SMALL < abs(g) < _LARGE:
        norm = sqrt(f * f + g * g)
        length = norm if f > 0 else -norm
        return size / norm, g / length, length
    if not g:
        return 1.0, 0.0, f
    if not f:
        return 0.0, copysign(1.0, g), abs(g)
    unit = max(float_info.min, size, abs(g))
    f, g = f / unit, g / unit
    length = copysign(sqrt(f * f + g * g), f)
    return f / length, g / length, length * unit


def transpose_by_rotations(d: list[float], e: list[float]) -> list[Rotation]:
    """Move the off-diagonal to the other side. If it is as long as `d`, its end is folded in."""
    rotations = []
    for i in range(len(e)):
        cosine, sine, d[i] = rotation(d[i], e[i])
        rotations.append((cosine, sine))
        if i + 1 < len(d):
            e[i], d[i + 1] = sine * d[i + 1], cosine * d[i + 1]
    del e[len(d) - 1 :]
    return rotations


def iterate(d: list[float], e: list[float], on_sweep: Sweep) -> None:
    """Sweep the upper bidiagonal `d, e` in place, until only 1 x 1 and 2 x 2 blocks are left."""
    order = len(d)
    smallest = min(_lower_bounds(d, e))
    negligible = max(_TOLERANCE * (smallest / sqrt(order)), 6 * order * order * float_info.min)
    stop, swept, upward, sweeps = order, range(0), False, 0
    while stop > 1 and sweeps < _MOST_SWEEPS_PER_VALUE * order:
        start = stop - 1
        while start and abs(e[start - 1]) > negligible:
            start -= 1
        if start:
            e[start - 1] = 0.0
        if stop - start <= 2:
            stop = start
            continue
        if start >= swept.stop or stop <= swept.start:  # A new block is swept from its larger end.
            upward = abs(d[start]) < abs(d[stop - 1])
        way = -1 if upward else 1
        block, beside = d[start:stop][::way], e[start : stop - 1][::way]
        if (converged := _converged_entry(block, beside)) is not None:
            beside[converged] = 0.0
        else:
            shift = _shift(block, beside, order)
            sides = _shifted_sweep(block, beside, shift) if shift else _plain_sweep(block, beside)
            left, right = sides[::way]
            on_sweep(start, left, right, upward)
            swept, sweeps = range(start, stop), sweeps + 1
        d[start:stop], e[start : stop - 1] = block[::way], beside[::way]


def _lower_bounds(d: list[float], e: list[float]) -> list[float]:
    """Demmel and Kahan's recurrence, whose minimum estimates the smallest singular value."""
    bounds = [abs(d[0])]
    for entry, beside in zip(d[1:], e, strict=True):
        bounds.append(bounds[-1] and abs(entry) * (bounds[-1] / (bounds[-1] + abs(beside))))
    return bounds


def _converged_entry(d: list[float], e: list[float]) -> int | None:
    """Where, if anywhere, a zero in `e` would cost no singular value its relative accuracy."""
    if abs(e[-1]) <= _TOLERANCE * abs(d[-1]):
        return -1
    bounds = _lower_bounds(d, e)
    return next((i for i, beside in enumerate(e) if abs(beside) <= _TOLERANCE * bounds[i]), None)


def _shift(d: list[float], e: list[float], order: int) -> float:
    """The last 2 x 2 block's smaller singular value; or 0, if small values would lose digits."""
    if order * _TOLERANCE * (min(_lower_bounds(d, e)) / max(map(abs, d + e))) <= EPS:
        return 0.0
    return _smaller_singular_value(abs(d[-2]), abs(e[-1]), abs(d[-1]))


def _smaller_singular_value(f: float, g: float, h: float) -> float:
    """`dlas2` of the positive `[[f, g], [0, h]]`."""
    small, large = (f, h) if f < h else (h, f)
    plus, minus = 1 + small / large, (large - small) / large
    if g < large:
        square = (g / large) * (g / large)
        return small * (2 / (sqrt(plus * plus + square) + sqrt(minus * minus + square)))
    ratio = large / g
    plus, minus = plus * ratio, minus * ratio
    return 2 * ((small * (1 / (sqrt(1 + plus * plus) + sqrt(1 + minus * minus)))) * ratio)


def _shifted_sweep(d: list[float], e: list[float], shift: float) -> _Sides:
    """Chase a bulge from the top to the bottom."""
    left, right = [], []
    last = len(e) - 1
    top = d[0]
    f, g = (abs(top) - shift) * (copysign(1.0, top) + shift / top), e[0]
    for i, beside in enumerate(e):
        cosine, sine, length = rotation(f, g)
        right.append((cosine, sine))
        if i:
            e[i - 1] = length
        f, beside = cosine * top + sine * beside, cosine * beside - sine * top
        g, top = sine * d[i + 1], cosine * d[i + 1]
        cosine, sine, d[i] = rotation(f, g)
        left.append((cosine, sine))
        f, top = cosine * beside + sine * top, cosine * top - sine * beside
        if i < last:
            g, e[i + 1] = sine * e[i + 1], cosine * e[i + 1]
    d[-1], e[-1] = top, f
    return left, right


def _plain_sweep(d: list[float], e: list[float]) -> _Sides:
    """The same with no shift, arranged so that nothing is subtracted."""
    left, right = [], []
    cosine, left_cosine, left_sine = 1.0, 1.0, 0.0
    for i, beside in enumerate(e):
        cosine, sine, length = rotation(d[i] * cosine, beside)
        if i:
            e[i - 1] = left_sine * length
        left_cosine, left_sine, d[i] = rotation(left_cosine * length, d[i + 1] * sine)
        right.append((cosine, sine))
        left.append((left_cosine, left_sine))
    bottom = d[-1] * cosine
    d[-1], e[-1] = bottom * left_cosine, bottom * left_sine
    return left, right
