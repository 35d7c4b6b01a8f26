"""Vectors that R writes as a recipe, such as `1:n`. R calls these ALTREP."""

import math

import numpy as np

from .._model.missing import is_na
from .value import NA_INTEGER, RValue

_SEQUENCES = {"compact_intseq": ("integer", np.int32), "compact_realseq": ("double", np.float64)}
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
    return [
        None if missing else _double_as_character(number, scipen).replace(".", point)
        for number, missing in zip(numbers.data.tolist(), is_na(numbers.data), strict=True)
    ]


def _double_as_character(number: float, scipen: int) -> str:
    """Up to 15 digits, in fixed notation unless that is more than `scipen` characters longer."""
    if not math.isfinite(number):
        return _NOT_FINITE[str(number)]
    mantissa, exponent = f"{number:z.14e}".split("e")
    mantissa = mantissa.rstrip("0")
    decimals = len(mantissa.partition(".")[2]) - int(exponent)
    fixed, scientific = f"{number:z.{max(decimals, 0)}f}", f"{mantissa.rstrip('.')}e{exponent}"
    return fixed if len(fixed) <= len(scientific) + scipen else scientific
