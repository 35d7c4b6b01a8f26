"""How R writes and rounds numbers."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .missing import NA, is_na

_SAMPLE = 256  # Enough values, in practice, to hold one that needs every digit.
_ROUNDED_AT_ONCE = 8192  # The dozen temporary arrays of this many doubles stay in the L2 cache.
_DOUBLE_DIGITS, _MAX_EXPONENT = 15, 308  # C's DBL_DIG and DBL_MAX_10_EXP
_SPECIAL = {"nan": "NaN", "inf": "Inf", "-inf": "-Inf"}
_EXACT_POWERS = 22  # 1e22 is the last power of ten that a double holds exactly


class Format(NamedTuple):
    """The one way in which all the values of a vector or a matrix column are written."""

    width: int
    write: Callable[[NDArray[Any]], list[str]]


def format_numbers(values: ArrayLike, digits: int = 7) -> list[str]:
    """R's `format`: strings of one width, with the fewest decimals that show `digits` digits."""
    array = np.asanyarray(values).ravel()
    width, write = common_format(array, digits)
    return [text.rjust(width) for text in write(array)]


def common_format(values: NDArray[Any], digits: int) -> Format:
    """The format for a vector of logical, integer, real or complex values. Masked means NA."""
    if values.dtype.kind in "biu":
        return _whole_format(values)
    if values.dtype.kind == "c":
        return _complex_format(values, digits)
    return _real_format(values, digits)


def round_array(values: NDArray[Any], digits: int) -> NDArray[Any]:
    """R's `round` of logical, integer, real or complex values, in new memory."""
    if values.dtype.kind == "c":
        rounded = np.empty_like(values, np.complex128)
        rounded.real, rounded.imag = r_round(values.real, digits), r_round(values.imag, digits)
        return rounded
    if values.dtype.kind == "f":
        return r_round(values, digits)
    # Rounding up may take an integer out of its own type's range.
    return values.copy() if digits >= 0 else r_round(values, digits).astype(np.int64)


def r_round(values: ArrayLike, digits: int = 0) -> NDArray[np.float64]:
    """R's `round` of doubles: the nearer of the two candidates, and the even one on a tie."""
    x = np.asarray(values, dtype=np.float64)
    if digits == 0:
        return np.asarray(np.rint(x))
    rounded = np.empty_like(x)
    order: Any = "F" if rounded.flags.f_contiguous else "C"
    source, target = x.ravel(order), rounded.ravel(order)
    with np.errstate(all="ignore"):
        for start in range(0, x.size, _ROUNDED_AT_ONCE):
            part = slice(start, start + _ROUNDED_AT_ONCE)
            _round_into(target[part], source[part], digits)
    return rounded


def _round_into(out: NDArray[np.float64], x: NDArray[np.float64], digits: int) -> None:
    """Scale, round and scale back; only values near a tie need R's slower comparison."""
    if abs(digits) > _EXACT_POWERS:  # Here a candidate may overflow or underflow.
        out[:] = _nearer_candidate(x, digits)
        return
    scaled = x * 10.0**digits
    steps = np.rint(scaled)
    np.divide(steps, 10.0**digits, out=out)
    # `scaled` and the two candidates are each off by 2**-53 of their size; the margin is eight
    # times that. It also excludes NaN, infinity, and values too long to have anything to round.
    clear_of_a_tie = np.abs(scaled - steps) + np.abs(scaled) * 2.0**-50 < 0.5
    if not clear_of_a_tie.all():
        doubtful = np.flatnonzero(~clear_of_a_tie)
        out[doubtful] = _nearer_candidate(x[doubtful], digits)


def _nearer_candidate(x: NDArray[np.float64], digits: int) -> NDArray[np.float64]:
    """The candidates are compared as doubles, so 0.15, which is stored a little low, is no tie."""
    size = np.abs(x)
    if digits < -_MAX_EXPONENT:
        return np.where(np.isfinite(x), x * 0, x)
    # Past the largest power of ten, the scaling takes two steps.
    power, rest = 10.0 ** min(digits, _MAX_EXPONENT), 10.0 ** max(digits - _MAX_EXPONENT, 0)
    scaled = size * power * rest
    steps = np.floor(scaled)
    down, up = steps / power / rest, np.ceil(scaled) / power / rest
    below, above = size - down, up - size
    is_even = np.floor(steps / 2) * 2 == steps
    nearest = np.where((below < above) | ((below == above) & is_even), down, up)
    # A double has 15 decimal digits. Its power of ten is estimated from its power of two.
    nothing_to_round = digits + (np.frexp(size)[1] - 0.5) * np.log10(2) > _DOUBLE_DIGITS
    return np.where(nothing_to_round | ~np.isfinite(x), x, np.copysign(nearest, x))


def _whole_format(values: NDArray[Any]) -> Format:
    def write(shown: NDArray[Any]) -> list[str]:
        return ["NA" if value is None else str(value).upper() for value in shown.tolist()]

    present = np.ma.compressed(values)
    widest = write(np.array([present.min(), present.max()])) if present.size else ["0"]
    return Format(max(*map(len, widest), 2 * (present.size < values.size)), write)


def _complex_format(values: NDArray[Any], digits: int) -> Format:
    values = _filled(values, np.complex128)
    present = values[~is_na(values)]
    real = _real_format(present.real, digits)
    imaginary = _real_format(np.abs(present.imag), digits)

    def write(shown: NDArray[Any]) -> list[str]:
        z = _filled(shown, np.complex128)
        signs = np.where(z.imag < 0, "-", "+")
        parts = real.write(z.real), signs, imaginary.write(np.abs(z.imag)), is_na(z)
        return [
            "NA" if missing else f"{left}{sign}{right:>{imaginary.width}}i"
            for left, sign, right, missing in zip(*parts, strict=True)
        ]

    return Format(real.width + imaginary.width + 2 if present.size else 2, write)


def _real_format(values: NDArray[Any], digits: int) -> Format:
    x = _filled(values, np.float64)
    finite = np.isfinite(x)
    width, notation = 0, ".0f"
    if finite.any():
        width, notation = _choose_notation(x if finite.all() else x[finite], digits)
    if not finite.all():
        special = x[~finite]
        width = max(width, 4 if (special == -np.inf).any() else 2 if is_na(special).all() else 3)

    def write(shown: NDArray[Any]) -> list[str]:
        doubles = _filled(shown, np.float64)
        texts = [format(value, "z" + notation) for value in doubles.tolist()]
        if not (finite := np.isfinite(doubles)).all():
            missing = is_na(doubles)
            for i in np.flatnonzero(~finite).tolist():
                texts[i] = "NA" if missing[i] else _SPECIAL[texts[i]]
        return texts

    return Format(width, write)


def _filled(values: NDArray[Any], dtype: type[np.inexact[Any]]) -> NDArray[Any]:
    converted = values.astype(dtype, copy=False)
    return np.ascontiguousarray(np.ma.filled(converted, NA))


def _choose_notation(x: NDArray[np.float64], digits: int) -> tuple[int, str]:
    """The width and the format code for finite values: fixed, unless scientific is narrower."""
    x = _deciding_values(x, digits)
    size = np.abs(x)
    exponent, significant = decimal_digits(size, digits)
    negative = x < 0

    decimals = max(0, int((significant - exponent).max()) - 1)
    # 99999 to three digits is 1e+05, but in fixed notation it keeps its five places.
    power = np.clip(exponent, 0, _EXACT_POWERS)
    carried = (exponent == power) & (size < 10.0**power - 0.5 / 10.0 ** (digits - power).clip(0))
    places = np.maximum(exponent + 1 - carried, 1) + negative
    fixed_width = int(places.max()) + decimals + (decimals > 0)

    mantissa = int(significant.max()) - 1
    exponent_width = 5 if exponent.max() >= 100 or exponent.min() <= -100 else 4
    scientific_width = int(negative.any()) + 1 + (mantissa > 0) + mantissa + exponent_width
    if fixed_width <= scientific_width:
        return fixed_width, f".{decimals}f"
    return scientific_width, f".{mantissa}e"


def _deciding_values(x: NDArray[np.float64], digits: int) -> NDArray[np.float64]:
    """A few values whose common format is that of all of `x`, so that a long vector is quick."""
    if x.size <= _SAMPLE:
        return x
    sample = np.abs(x[:_SAMPLE])
    in_full = sample[(decimal_digits(sample, digits)[1] == digits) & (sample > 0)]
    if not in_full.size:
        return np.unique(x)
    # No value needs more decimals than a smaller one that uses every digit, so of the larger
    # values only the extremes matter, for their width.
    return np.concatenate([x[np.abs(x) <= in_full.min()], [x.min(), x.max()]])


def decimal_digits(
    size: NDArray[np.float64], digits: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each value's power of ten once rounded to `digits`, and how many of the digits it needs."""
    size = np.where(size == 0, 1.0, size)
    exponent = np.floor(np.log10(size)).astype(np.int64)
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = size * 10.0 ** (digits - 1 - exponent)
        rounded = np.rint(scaled)
        # `scaled` is below 10**digits and is off by a few parts in 1e16.
        clear_of_a_tie = np.abs(scaled - rounded) < 0.5 - 10.0 ** (digits - 15)
    sure = clear_of_a_tie & (rounded < 10.0**digits)
    mantissa = np.where(sure, rounded, 1).astype(np.int64)
    significant = np.full(size.shape, digits)
    for place in range(1, min(digits, 16)):
        significant -= mantissa % 10**place == 0
    for i in np.flatnonzero(~sure).tolist():
        exponent[i], significant[i] = _digits_near_a_tie(size[i], digits)
    return exponent, significant


def _digits_near_a_tie(size: float, digits: int) -> tuple[int, int]:
    """The same for one value, in the 64-bit precision that decides ties for R on x86."""
    if digits > _DOUBLE_DIGITS:  # Here R takes the digits from C's `printf`, which is exact.
        figures, _, exponent = f"{size:.{digits - 1}e}".partition("e")
        return int(exponent), len(figures.replace(".", "").rstrip("0"))
    shift = Decimal(size).adjusted() - digits + 1
    if abs(shift) <= 27:  # observed: up to here R's powers of ten are only doubles
        power = Fraction(float(10 ** abs(shift))) ** (1 if shift > 0 else -1)
    else:
        power = _extended(Fraction(10) ** shift)
    mantissa = str(round(_extended(Fraction(size) / power)))
    return shift + len(mantissa) - 1, len(mantissa.rstrip("0"))


def _extended(value: Fraction) -> Fraction:
    """`value` rounded to the 64 significant bits of an x86 long double."""
    leading = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length())
    last_bit = leading / 2 ** (63 if value >= leading else 64)
    return Fraction(round(value / last_bit) * last_bit)
