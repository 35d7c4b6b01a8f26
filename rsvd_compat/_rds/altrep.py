"""Vectors that R writes as a recipe, such as `1:n`. R calls these ALTREP."""

import math

import numpy as np

from .._model.missing import is_na
from .._model.numbers import decimal_digits
from .value import NA_INTEGER, RValue

_SEQUENCES = {"compact_intseq": ("integer", np.int32), "compact_realseq": ("double", np.float64)}
_DIGITS = 15  # the most that `as.character` gives
_NOT_FINITE = {"nan": "NaN", "inf": "Inf", "-inf": "-Inf"}


def expand(kind: RValue, state: RValue) -> RValue:
    """The vector that `state` describes. `kind` names its ALTREP class and that one's package."""
    name, package = (symbol.data for _, symbol in kind.data[:2])
    if package == "base" and name in _SEQUENCES:
        r_type, dtype = _SEQUENCES[name]
        length, first, step = map(int, state.data)
        return RValue(r_type, np.arange(first, first + length * step, step).astype(dtype))
    if package == "base" and name.startswith("wrap_"):
        wrapped = state.data[0][1]
        return RValue(wrapped.type, wrapped.data)
    if package == "base" and name == "deferred_string":
        return RValue("character", _as_character(state.data[0][1], state.data[1][1]))
    return RValue(f"ALTREP {package}::{name}")


def _as_character(numbers: RValue, options: RValue) -> list[str | None]:
    """R's `as.character`, under the `scipen` and `OutDec` that were set when it was called."""
    if numbers.type == "integer":
        return [None if number == NA_INTEGER else str(number) for number in numbers.data.tolist()]
    scipen, (point,) = int(options.data[0]), options.attribute("OutDec") or ["."]
    doubles = numbers.data
    digits = decimal_digits(np.abs(np.where(np.isfinite(doubles), doubles, 0)), _DIGITS)[1]
    return [
        None if missing else _written(number, count, scipen).replace(".", point)
        for number, count, missing in zip(doubles.tolist(), digits, is_na(doubles), strict=True)
    ]


def _written(number: float, digits: int, scipen: int) -> str:
    """In fixed notation, unless that is more than `scipen` characters longer than scientific."""
    if not math.isfinite(number):
        return _NOT_FINITE[str(number)]
    mantissa, exponent = f"{number:z#.{digits - 1}e}".split("e")
    mantissa = mantissa.rstrip("0")
    scientific = f"{mantissa.rstrip('.')}e{exponent}"
    decimals = len(mantissa.partition(".")[2]) - int(exponent)
    fixed = f"{number:z.{max(decimals, 0)}f}"
    return fixed if len(fixed) <= len(scientific) + scipen else scientific
