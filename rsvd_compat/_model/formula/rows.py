"""Which rows a formula uses: `subset`, and then `na_action`."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arguments import describe
from ..errors import RError
from ..labels import Labels
from ..make_names import make_unique
from ..named import NamedArray, named

NA_ACTIONS = ("na.omit", "na.exclude", "na.fail", "na.pass")


class Omitted(NamedArray):
    """The 0-based positions of the incomplete rows, among those of `subset`, with their names."""

    kind: Literal["omit", "exclude"] = "omit"

    @staticmethod
    def of(
        positions: ArrayLike, names: Iterable[object] | None, kind: Literal["omit", "exclude"]
    ) -> "Omitted":
        omitted = named(positions).view(Omitted)
        omitted.names, omitted.kind = names, kind
        return omitted


class Rows(NamedTuple):
    """`positions` is None for every row. In it, -1 is a row of NA, which an NA in a mask makes."""

    positions: NDArray[np.intp] | None
    names: Labels


def check_na_action(na_action: object) -> str:
    if na_action is None:
        return "na.pass"
    if not isinstance(na_action, str) or na_action not in NA_ACTIONS:
        raise RError(
            f"invalid 'na_action' argument: it must be one of {', '.join(map(repr, NA_ACTIONS))}, "
            f"not {describe(na_action)}"
        )
    return na_action


def select(subset: object, names: Labels) -> Rows:
    """The rows that a mask, a slice, 0-based positions or row names pick."""
    if subset is None:
        return Rows(None, names)
    if isinstance(subset, slice):
        if not all(isinstance(end, Integral | None) for end in (subset.start, subset.stop)):
            raise RError("invalid subscript type: a slice in 'subset' must be of positions")
        return Rows(np.arange(len(names))[subset], names.take(subset))
    values, absent = _cells(subset)
    if values.dtype.kind == "b":
        positions = _from_mask(values, absent, len(names))
    else:
        positions = np.full(len(values), -1, np.intp)
        find = _from_names if values.dtype.kind == "U" else _from_numbers
        positions[~absent] = find(values[~absent], names)
    if absent.any() or (values.dtype.kind != "b" and np.bincount(positions, minlength=1).max() > 1):
        strings = [*names, "NA"]
        return Rows(positions, Labels(make_unique([strings[i] for i in positions.tolist()])))
    return Rows(positions, names.take(positions))


def _cells(subset: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """`subset` as logical values, numbers or text, and where it is missing."""
    try:
        values = np.atleast_1d(np.asarray(subset))
    except ValueError:
        values = np.empty((0, 0))
    absent = np.zeros(values.shape, np.bool_) | np.ma.getmask(subset)
    if values.ndim == 1 and values.dtype.kind in "Of":
        import pandas as pd

        absent |= pd.isna(values)
        present = np.array(values[~absent].tolist())
        if present.ndim == 1:
            values = np.zeros(len(values), present.dtype if len(present) else np.bool_)
            values[~absent] = present
    if values.ndim != 1 or values.dtype.kind not in "biufU":
        raise RError(
            "invalid subscript type: 'subset' must be a mask, a slice, 0-based positions "
            f"or row names, not {describe(subset)}"
        )
    return values, absent


def _from_mask(mask: NDArray[Any], absent: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
    if len(mask) > count:
        raise RError(
            f"logical subscript too long: 'subset' has {len(mask)} values for {count} rows"
        )
    if len(mask) < count:
        mask, absent = np.resize(mask, count), np.resize(absent, count)
    positions = np.flatnonzero(mask | absent)
    positions[absent[positions]] = -1
    return positions


def _from_names(wanted: NDArray[Any], names: Labels) -> NDArray[np.intp]:
    positions = [names.position(name) for name in wanted.tolist()]
    if None in positions:
        unknown = describe(wanted[positions.index(None)])
        raise RError(
            f"subscript out of bounds: 'subset' names the row {unknown}, "
            "which is not there; for a condition, pass a mask such as data['a'] > 1"
        )
    return np.array(positions, np.intp)


def _from_numbers(wanted: NDArray[Any], names: Labels) -> NDArray[np.intp]:
    # A negative position would mean one thing to R and another to Python.
    outside = (wanted < 0) | (wanted >= len(names))
    if outside.any():
        raise RError(
            f"subscript out of bounds: 'subset' has {wanted[outside][0]}, and positions run from 0 "
            f"to {len(names) - 1}; to leave rows out, pass a mask"
        )
    return wanted.astype(np.intp)
