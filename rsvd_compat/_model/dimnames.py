"""The rules by which names follow an array through indexing and arithmetic."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from .errors import RError
from .labels import Labels

Dimnames = tuple[Labels | None, ...]

_MOST_NAMES_TO_SUGGEST_FROM = 5000


class SubscriptError(RError, KeyError, IndexError):
    """A name that the array does not have."""

    __str__ = RError.__str__


def resolve(key: Any, dimnames: Dimnames) -> Any:
    """An index with its names replaced by positions."""
    parts = key if isinstance(key, tuple) else (key,)
    if not any(map(_is_names, parts)):
        return key
    resolved = [
        _positions(part, dimnames, axis) if _is_names(part) else part
        for part, axis in zip(parts, _axes(parts, len(dimnames)), strict=True)
    ]
    if len(resolved) == 2 and all(np.ndim(part) == 1 for part in resolved):
        return np.ix_(*resolved)  # with names, two lists select a block, as they do in R
    return tuple(resolved)


def after_indexing(dimnames: Dimnames, key: Any) -> Dimnames | None:
    """The names of `array[key]`, where `key` holds no names."""
    parts = key if isinstance(key, tuple) else (key,)
    arrays = [np.asarray(part) for part in parts if not _is_basic(part)]
    if len(arrays) == len(parts) == len(dimnames) == 2:
        rows, columns = arrays
        if rows.shape[1:] == (1,) and columns.shape == (1, columns.size):  # from np.ix_
            return _take(dimnames[0], rows[:, 0]), _take(dimnames[1], columns[0])
    if arrays and (len(arrays) > 1 or arrays[0].ndim != 1 or len(dimnames) > 2):
        return None
    kept: list[Labels | None] = []
    axis = 0
    for part, axis_of_part in zip(parts, _axes(parts, len(dimnames)), strict=True):
        if part is None:
            if arrays:  # NumPy may then move the selected axis to the front
                return None
            kept += [*dimnames[axis:axis_of_part], None]
            axis = axis_of_part
        elif part is not Ellipsis:
            kept += dimnames[axis:axis_of_part]
            axis = axis_of_part + 1
            if not isinstance(part, int | np.integer):
                kept.append(_take(dimnames[axis_of_part], part))
    return (*kept, *dimnames[axis:])


def in_common(candidates: Sequence[Dimnames]) -> Dimnames:
    """For each axis, the names on which all the operands that have names there agree."""
    if len(candidates) == 1:
        return candidates[0]
    agreed = []
    for axis in zip(*candidates, strict=True):
        first, *others = [labels for labels in axis if labels is not None] or [None]
        agreed.append(first if all(first == other for other in others) else None)
    return tuple(agreed)


def of_product(left: Dimnames, right: Dimnames) -> Dimnames | None:
    """The names of `left @ right`."""
    return (*left[:-1], *right[1:]) if max(len(left), len(right)) <= 2 else None


def _take(labels: Labels | None, part: Any) -> Labels | None:
    return None if labels is None else labels.take(part)


def _is_basic(part: object) -> bool:
    if isinstance(part, int | np.integer):
        return not isinstance(part, bool)
    return part is None or part is Ellipsis or isinstance(part, slice)


def _is_names(part: Any) -> bool:
    if isinstance(part, str | Labels):
        return True
    if _is_basic(part) or getattr(getattr(part, "dtype", None), "kind", "O") not in "OUT":
        return False
    return hasattr(part, "__iter__") and isinstance(next(iter(part), None), str)


def _axes(parts: tuple[Any, ...], ndim: int) -> list[int]:
    """The axis at which each part of an index applies."""
    spanned_by_ellipsis = ndim - sum(part is not None and part is not Ellipsis for part in parts)
    if spanned_by_ellipsis < 0:
        raise SubscriptError(f"incorrect number of dimensions: the array has {ndim}")
    axes, axis = [], 0
    for part in parts:
        axes.append(axis)
        axis += spanned_by_ellipsis if part is Ellipsis else part is not None
    return axes


def _positions(names: Any, dimnames: Dimnames, axis: int) -> Any:
    if not isinstance(names, str):
        return np.array([_position(name, dimnames, axis) for name in names], dtype=np.intp)
    return _position(names, dimnames, axis)


def _position(name: object, dimnames: Dimnames, axis: int) -> int:
    if not isinstance(name, str):
        raise SubscriptError(f"invalid subscript: {name!r} is in a list of names")
    labels = dimnames[axis]
    if labels is not None and (position := labels.position(name)) is not None:
        return position
    noun = ("row", "column")[axis] if len(dimnames) == 2 else "element"
    message = f"subscript out of bounds: no {noun} is named {str(name)!r}"
    if noun == "row" and name in (dimnames[1] or ()):
        message += f"; for the column, write [:, {str(name)!r}]"
    elif labels is None:
        message += f"; the {noun}s have no names"
    elif len(labels) <= _MOST_NAMES_TO_SUGGEST_FROM and (near := get_close_matches(name, labels)):
        message += f"; did you mean {near[0]!r}?"
    raise SubscriptError(message)
