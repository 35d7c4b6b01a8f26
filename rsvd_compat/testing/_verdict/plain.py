"""Comparing a vector, matrix or column that is not part of a decomposition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .angles import PARALLEL, cosines, phases
from .cells import Places, check_layout, check_values
from .findings import Findings
from .forms import Table
from .names import is_component
from .tolerances import are_components, column_floors, matrix_floor
from .words import quoted

TURNED_BACK = ", with signs turned back"


@dataclass(frozen=True)
class Setting:
    """What a column's frame knows of it. A matrix is its own setting."""

    first: int
    is_square: bool
    names: Sequence[str | None]
    floor: Callable[[], Any]
    has_components: Callable[[], bool]


def check_plain(
    found: Findings, name: str, actual: Table, expected: Table, setting: Setting | None = None
) -> None:
    if not check_layout(found, name, actual, expected):
        return
    theirs = expected.values
    if setting is None:
        names = (expected.dimnames[1] or ()) if theirs.ndim == 2 else [name]
        setting = _own_setting(theirs, names)
    as_given = found.trial()
    wrong = _check(as_given, name, actual, expected, setting)
    if len(wrong[0]) and expected.is_numeric and theirs.ndim <= 2:
        columns = np.unique(wrong[1]) if theirs.ndim == 2 else np.zeros(1, np.intp)
        if turned := _with_signs_turned(as_given, name, actual, expected, setting, columns):
            found.absorb(turned)
            return
    found.absorb(as_given)


def check_unsigned(found: Findings, name: str, actual: Table, expected: Table) -> None:
    """The same, for a part of a result whose sign is never free."""
    if check_layout(found, name, actual, expected):
        _check(found, name, actual, expected, _own_setting(expected.values, ()))


def _own_setting(values: NDArray[Any], names: Sequence[str | None]) -> Setting:
    is_square = values.shape == values.shape[:1] * 2
    floor, has_components = partial(matrix_floor, values, names), partial(are_components, values)
    return Setting(0, is_square, names, cache(floor), has_components)


def _check(found: Findings, name: str, actual: Table, expected: Table, setting: Setting) -> Places:
    theirs, rtol = expected.values, found.options.rtol

    def by_column(at: Places) -> Any:
        floors = np.zeros(len(at[0]))
        # In a covariance matrix each row has its own unit too.
        if setting.is_square and np.any(setting.floor()):
            return floors
        columns = np.ravel_multi_index(at[1:], theirs.shape[1:]) if at[1:] else 0 * at[0]
        order = np.argsort(columns, kind="stable")
        for members in np.split(order, np.flatnonzero(np.diff(columns[order])) + 1):
            column = theirs[:, *(axis[members[0]] for axis in at[1:])]
            floors[members] = column_floors(column, at[0][members])
        return rtol * floors

    def by_matrix(at: Places) -> Any:
        return rtol * np.broadcast_to(setting.floor(), theirs.shape)[at]

    return check_values(found, name, actual, expected, late_floors=(by_column, by_matrix))


def _with_signs_turned(
    as_given: Findings,
    name: str,
    actual: Table,
    expected: Table,
    setting: Setting,
    columns: NDArray[np.intp],
) -> Findings | None:
    """The findings if some of the failing `columns` have the wrong sign; else None."""
    options = as_given.options
    ours, theirs = (side.values.reshape(len(side.values), -1) for side in (actual, expected))
    cosine = cosines([(ours[:, columns], theirs[:, columns])])
    is_flipped = (np.abs(cosine) > PARALLEL) & (np.abs(phases(cosine) - 1) > options.rtol)
    # A scalar has no direction to be flipped in, unless the caller names it.
    if not is_flipped.any() or (len(theirs) == 1 and not options.free_signs):
        return None
    turn = np.ones(theirs.shape[1], cosine.dtype)
    turn[columns[is_flipped]] = phases(cosine[is_flipped])
    turned = as_given.trial()
    aligned = actual.holding((ours * turn).reshape(actual.values.shape))
    wrong = _check(turned, name, aligned, expected, setting)
    still_wrong = set(wrong[1].tolist() if len(wrong) > 1 else [0] * len(wrong[0][:1]))

    has_components = setting.has_components()
    negated, free = [], []
    for j in columns[is_flipped].tolist():
        position = setting.first + j
        label = setting.names[j] if setting.names else None
        if options.frees_sign(position, label, name):
            free.append(label or position)
        elif has_components or is_component(label):
            turned.wrongly_flipped.add(position)
        elif j in still_wrong or turn[j] != -1:
            return None
        else:
            negated.append(label or position)
        turned.flipped.add(position)
    if negated:
        # The sign of anything but a component means something, so the values are shown as given.
        as_given.flipped, as_given.atol = turned.flipped, {}
        as_given.items[-1] = replace(as_given.items[-1], explained=not still_wrong)
        what = "the values are" if negated == ["value"] else f"column {quoted(negated)} is"
        as_given.causes.append(f"negated: {what} R's times -1")
        return as_given
    turned.leave(*map(repr, free), why="signs ignored")
    turned.items[-1] = replace(turned.items[-1], text=turned.items[-1].text + TURNED_BACK)
    return turned
