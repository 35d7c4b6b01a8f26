"""Checks of scalar arguments."""

import math
from numbers import Real
from typing import Any

import numpy as np

from .errors import RError


class Default:
    """Marks an argument that was not given, and shows its default in the signature."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __repr__(self) -> str:
        return repr(self.value)


def either_spelling(name: str, dotted: Any, plain: Any) -> Any:
    """The value of an argument that may be given as `name_` or as `name`."""
    if isinstance(plain, Default):
        return dotted.value if isinstance(dotted, Default) else dotted
    if not isinstance(dotted, Default):
        raise TypeError(f"'{name}_' and '{name}' are the same argument: give only one")
    return plain


def number(value: object, name: str) -> float:
    """One real number, not NaN. As in R, a logical or a vector of length one will do."""
    if isinstance(value, list | tuple | np.ndarray) and np.size(value) == 1:
        value = np.ravel(value)[0]
    if isinstance(value, Real | np.bool_) and value == value:
        try:
            return float(value)
        except OverflowError:
            return math.inf if value > 0 else -math.inf  # type: ignore[operator]
    raise RError(f"invalid '{name}' argument: it must be one number, not {describe(value)}")


def flag(value: object, name: str) -> bool:
    """One truth value. As in R, a number will do."""
    if isinstance(value, bool):
        return value
    try:
        return number(value, name) != 0
    except RError:
        raise RError(
            f"invalid '{name}' argument: it must be True or False, not {describe(value)}"
        ) from None


def choice(value: object, choices: tuple[str, ...], complaint: str) -> str:
    """The one of `choices` that starts with `value`, as R's `match.arg` finds it."""
    matches = [full for full in choices if isinstance(value, str) and full.startswith(value)]
    if len(matches) != 1:
        raise RError(
            f"{complaint}: {describe(value)} is not one of {', '.join(map(repr, choices))}"
        )
    return matches[0]


def describe(value: object) -> str:
    """A value in a few words, for an error message."""
    if value is None or isinstance(value, str | int | float | complex):
        text = repr(value.item() if isinstance(value, np.generic) else value)
        return text if len(text) <= 40 else text[:37] + "..."
    return f"an object of type {type(value).__name__}"
