"""The functions of a formula that look at a whole column.

Each returns what it learnt from the data of the fit: a number, or a transform that treats each
row on its own. New rows reuse that, so a row's score never depends on the rows beside it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..._numerics.sources.base import ArraySource
from ..._numerics.stats.columns import Statistic, column_statistics
from ..errors import RError
from ..missing import NA
from .elementwise import FALSE, TRUE, Doubles, Value, scalar

MAX_DEGREE = 25


@dataclass(frozen=True)
class Scaling:
    center: Doubles | None
    scale: Doubles | None

    def __call__(self, x: Value) -> Value:
        numbers = _as_columns(x.numbers)
        if any(s is not None and len(s) != numbers.shape[1] for s in (self.center, self.scale)):
            raise RError("length of 'center' or 'scale' must equal the number of columns of 'x'")
        if self.center is not None:
            numbers = numbers - self.center
        if self.scale is not None:
            numbers = numbers / self.scale
        return Value(numbers, x.logical and self.center is None and self.scale is None, x.colnames)


@dataclass(frozen=True)
class Polynomials:
    """p[k+1] = ((x - shift[k]) p[k] - norm[k-1] p[k-1]) / norm[k], or else plain powers."""

    degree: int
    recurrence: tuple[tuple[float, float], ...] | None = None
    constant: float = 1.0

    def __call__(self, x: Value) -> Value:
        values = _one_column(x, "poly")
        if self.recurrence is None:
            columns = [values**power for power in range(1, self.degree + 1)]
        else:
            columns, last_norm = [np.zeros(len(values)), np.full(len(values), self.constant)], 0.0
            for shift, norm in self.recurrence:
                columns.append(((values - shift) * columns[-1] - last_norm * columns[-2]) / norm)
                last_norm = norm
            del columns[:2]
        names = tuple(str(power) for power in range(1, self.degree + 1))
        return Value(np.column_stack(columns), colnames=names)


Learnt: TypeAlias = Value | Scaling | Polynomials


def _as_columns(numbers: Doubles) -> Doubles:
    if numbers.ndim == 0:
        raise RError("variable lengths differ: 'x' must be a column, not one number")
    return numbers if numbers.ndim == 2 else numbers[:, None]


def _one_column(x: Value, function: str) -> Doubles:
    if _as_columns(x.numbers).shape[1] != 1:
        raise RError(f"{function}() takes one column here")
    return x.numbers.ravel()


def _scale(x: Value, center: Value = TRUE, scale: Value = TRUE) -> Scaling:
    def statistic(value: Value, argument: str) -> Statistic:
        if value.logical:
            return bool(scalar(value, argument))
        if value.numbers.ndim:
            raise RError(f"length of '{argument}' must equal the number of columns of 'x'")
        return value.numbers.reshape(1)

    source = ArraySource(_as_columns(x.numbers))
    return Scaling(
        *column_statistics(source, statistic(center, "center"), statistic(scale, "scale"))
    )


def _poly(x: Value, degree: Value = TRUE, *, raw: Value = FALSE) -> Polynomials:
    values, highest = _one_column(x, "poly"), scalar(degree, "degree")
    if not (1 <= highest <= MAX_DEGREE and highest.is_integer()):
        raise RError(f"'degree' must be at least 1, whole, and at most {MAX_DEGREE}")
    if scalar(raw, "raw"):
        return Polynomials(int(highest))
    if not np.isfinite(values).all():
        raise RError("missing values are not allowed in 'poly', nor infinite ones")
    if highest >= len(np.unique(values)):
        raise RError("'degree' must be less than number of unique points")
    # Stieltjes's procedure: the recurrence of the polynomials orthonormal over these points.
    constant, norm = len(values) ** -0.5, 0.0
    previous, current = np.zeros(len(values)), np.full(len(values), constant)
    recurrence = []
    for _ in range(int(highest)):
        shift = float((values * current) @ current)
        following = (values - shift) * current - norm * previous
        norm = float(np.linalg.norm(following))
        previous, current = current, following / norm
        recurrence.append((shift, norm))
    return Polynomials(int(highest), tuple(recurrence), constant)


def _summary(reduce: Callable[[Doubles], Any], fewest: int = 0) -> Callable[..., Value]:
    def summary(x: Value, *, na_rm: Value = FALSE) -> Value:
        numbers = x.numbers.ravel()
        if scalar(na_rm, "na.rm"):
            numbers = numbers[~np.isnan(numbers)]
        return Value(np.array(reduce(numbers) if len(numbers) >= fewest else NA, np.float64))

    return summary


_variance = _summary(lambda numbers: numbers.var(ddof=1), 2)


def _var(x: Value, *, na_rm: Value = FALSE) -> Value:
    return _variance(Value(_one_column(x, "var")), na_rm=na_rm)


LEARNERS: dict[str, Callable[..., Learnt]] = {
    "scale": _scale,
    "poly": _poly,
    "mean": _summary(np.mean, 1),
    "median": _summary(np.median, 1),
    "sd": _summary(lambda numbers: numbers.std(ddof=1), 2),
    "var": _var,
    "sum": _summary(np.sum),
    "min": _summary(lambda numbers: numbers.min(initial=np.inf)),
    "max": _summary(lambda numbers: numbers.max(initial=-np.inf)),
    "length": lambda x: Value(np.array(float(x.numbers.size))),
}
