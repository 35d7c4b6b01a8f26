"""The operators and functions of a formula that treat each row on its own.

A function's Python signature is its R signature, with '_' for '.'.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import RError, warn
from ..missing import NA
from ..numbers import r_round

Doubles = NDArray[np.float64]


class Value(NamedTuple):
    """A number, a column or a matrix. Logical values are 0, 1 and NaN."""

    numbers: Doubles
    logical: bool = False
    colnames: tuple[str, ...] | None = None


Function = Callable[..., Value]

FALSE, TRUE = Value(np.array(0.0), logical=True), Value(np.array(1.0), logical=True)


def scalar(value: Value, argument: str) -> float:
    if value.numbers.ndim or np.isnan(value.numbers):
        raise RError(f"'{argument}' must be one value, not a column or NA")
    return float(value.numbers)


def _mapped(function: Callable[..., Any], *values: Value, logical: bool = False) -> Value:
    """`function` of the values, with a column recycled across a matrix as in R."""
    matrices = [value for value in values if value.numbers.ndim == 2]
    if len({matrix.numbers.shape for matrix in matrices}) > 1:
        raise RError("non-conformable arrays")
    arrays = [x[:, None] if matrices and x.ndim == 1 else x for x, _, _ in values]
    colnames = next((matrix.colnames for matrix in matrices if matrix.colnames), None)
    return Value(np.asarray(function(*arrays), np.float64), logical, colnames)


def _operator(function: Callable[..., Any], logical: bool = False) -> Function:
    return lambda *values: _mapped(function, *values, logical=logical)


def _comparison(compare: np.ufunc) -> Function:
    return _operator(lambda x, y: np.where(np.isnan(x) | np.isnan(y), NA, compare(x, y)), True)


def _power(x: Doubles, y: Doubles) -> Any:
    if y.ndim == 0 and y == 2:
        return x * x
    # Unlike C, R has no negative zero here, and no fractional or infinite power of a negative.
    return np.where((x < 0) & (y % 1 != 0), np.nan, (x + 0.0) ** y)


def _floor_divide(x: Doubles, y: Doubles) -> Any:
    return np.where(np.isinf(x), x / y, x // y)


def _and(x: Doubles, y: Doubles) -> Any:
    return np.where((x == 0) | (y == 0), 0.0, np.where(np.isnan(x) | np.isnan(y), NA, 1.0))


def _not(x: Doubles) -> Any:
    return np.where(np.isnan(x), NA, x == 0)


PREFIX = {"-": _operator(np.negative), "+": _operator(np.positive), "!": _operator(_not, True)}
INFIX = {
    "+": _operator(np.add),
    "-": _operator(np.subtract),
    "*": _operator(np.multiply),
    "/": _operator(np.divide),
    "^": _operator(_power),
    "%%": _operator(lambda x, y: x % y + 0.0),
    "%/%": _operator(_floor_divide),
    "<": _comparison(np.less),
    ">": _comparison(np.greater),
    "<=": _comparison(np.less_equal),
    ">=": _comparison(np.greater_equal),
    "==": _comparison(np.equal),
    "!=": _comparison(np.not_equal),
    "&": _operator(_and, True),
    "|": _operator(lambda x, y: _not(_and(_not(x), _not(y))), True),
}


def _warning_of_nan(function: Callable[..., Any], *values: Value) -> Value:
    def checked(*arrays: Doubles) -> Any:
        result = function(*arrays)
        made = np.isnan(result)
        if made.any() and np.any(made & ~reduce(np.logical_or, map(np.isnan, arrays))):
            warn("NaNs produced")
        return result

    return _mapped(checked, *values)


def _math(function: Callable[[Doubles], Any]) -> Function:
    return lambda x: _warning_of_nan(function, x)


def _special(name: str, x: Value) -> Value:
    from scipy import special

    return _warning_of_nan(getattr(special, name), x)


def _log(x: Value, base: Value | None = None) -> Value:
    def in_base(x: Doubles, base: Doubles) -> Any:
        # Exact at whole powers of the two usual bases.
        if base.ndim == 0 and base in (2, 10):
            return np.log2(x) if base == 2 else np.log10(x)
        return np.log(x) / np.log(base)

    return _warning_of_nan(np.log, x) if base is None else _warning_of_nan(in_base, x, base)


def _round(x: Value, digits: Value = FALSE) -> Value:
    places = int(np.clip(np.floor(scalar(digits, "digits") + 0.5), -308, 308))
    return _mapped(lambda numbers: r_round(numbers, places), x)


def _extreme(strict: np.ufunc, skipping_nan: np.ufunc) -> Function:
    def extreme(x: Value, /, *others: Value, na_rm: Value = FALSE) -> Value:
        pick = skipping_nan if scalar(na_rm, "na.rm") else strict
        result = _mapped(lambda *arrays: reduce(pick, arrays), x, *others)
        if x.numbers.ndim == 0 and others:
            return _as_numeric(result)
        numbers = _shaped_like(x, result, "the first argument")
        return Value(numbers, x.logical and not others, x.colnames)

    return extreme


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    result = _mapped(lambda t, y, n: np.where(np.isnan(t), NA, np.where(t, y, n)), test, yes, no)
    used = ((yes, np.abs(test.numbers) > 0), (no, test.numbers == 0))
    logical = all(value.logical or not where.any() for value, where in used)
    return Value(_shaped_like(test, result, "'test'"), logical, test.colnames)


def _shaped_like(model: Value, result: Value, what: str) -> Doubles:
    """R cuts the result down to the shape of one argument. No formula means to lose values so."""
    if result.numbers.size != model.numbers.size or model.numbers.ndim < result.numbers.ndim == 1:
        raise RError(f"variable lengths differ: {what} must be as large as the others")
    return result.numbers.reshape(model.numbers.shape)


def _as_numeric(x: Value) -> Value:
    if x.numbers.ndim < 2:
        return Value(x.numbers)
    if x.numbers.shape[1] != 1:
        raise RError("variable lengths differ: a matrix cannot become one column")
    return Value(x.numbers[:, 0])


def _as_integer(x: Value) -> Value:
    whole = np.trunc(_as_numeric(x).numbers) + 0.0
    too_large = np.abs(whole) >= 2**31
    if too_large.any():
        warn("NAs introduced by coercion to integer range")
    return Value(np.where(too_large, NA, whole))


def cbind(columns: list[tuple[str, Value]]) -> Value:
    """The values side by side. A column takes the name it comes with; a matrix keeps its own."""
    rows = next((len(value.numbers) for _, value in columns if value.numbers.ndim), None)
    if rows is None:
        raise RError("variable lengths differ: cbind() needs at least one column")
    blocks: list[Doubles] = []
    names: list[str] = []
    for name, (numbers, _, colnames) in columns:
        if numbers.ndim == 2:
            blocks.append(numbers)
            names += colnames or [""] * numbers.shape[1]
        else:
            blocks.append(np.broadcast_to(numbers, rows))
            names.append(name)
    logical = all(value.logical for _, value in columns)
    return Value(np.column_stack(blocks), logical, tuple(names) if any(names) else None)


FUNCTIONS: dict[str, Function] = {
    "I": lambda x: x,
    "offset": lambda object: object,
    "log": _log,
    "round": _round,
    "ceiling": _math(np.ceil),
    **{name: _math(getattr(np, name)) for name in ("abs", "sign", "sqrt", "floor", "trunc")},
    **{name: _math(getattr(np, name)) for name in ("exp", "expm1", "log2", "log10", "log1p")},
    **{name: _math(getattr(np, name)) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": _math(getattr(np, f"arc{name}")) for name in ("sin", "cos", "tan")},
    **{f"a{name}": _math(getattr(np, f"arc{name}")) for name in ("sinh", "cosh", "tanh")},
    "atan2": lambda y, x: _mapped(np.arctan2, y, x),
    "plogis": lambda q: _special("expit", q),
    "qlogis": lambda p: _special("logit", p),
    "pnorm": lambda q: _special("ndtr", q),
    "qnorm": lambda p: _special("ndtri", p),
    "pmin": _extreme(np.minimum, np.fmin),
    "pmax": _extreme(np.maximum, np.fmax),
    "ifelse": _ifelse,
    "is.na": lambda x: _mapped(np.isnan, x, logical=True),
    "as.numeric": _as_numeric,
    "as.double": _as_numeric,
    "as.integer": _as_integer,
}
