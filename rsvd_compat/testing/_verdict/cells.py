"""Checking one table against another: its shape and names, and then each value."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..._model.labels import Labels
from ..._numerics.arrays import EPS
from .angles import largest
from .findings import Finding, Findings
from .forms import Table
from .names import renaming
from .options import DEFAULT_RTOL
from .rounding import decimals_that_explain, digits_that_explain, is_whole, rounding_error
from .words import quoted

Places = tuple[NDArray[np.intp], ...]
# Gives the error allowed at some places. It is called only for values that would fail without it.
LateFloor = Callable[[Places], Any]
_AXES = {"names": "values", "row names": "rows", "column names": "columns"}
NAMES_LEFT = "names not compared"

# Values in one block, so that its temporary arrays stay in the processor's cache.
_BLOCK = 2**15
# However large an integer is, `rtol` excuses no more than this.
_FRACTION = 0.01


def check_layout(found: Findings, name: str, actual: Table, expected: Table) -> bool:
    """Check shape, kind, names and levels, and say whether the values can be compared."""
    if expected.is_opaque:
        found.leave(name)
        return False
    if (
        actual.is_opaque
        or actual.values.shape != expected.values.shape
        or not _same_kind(actual, expected)
    ):
        found.mismatch(name, actual, expected)
        return False
    axes = ["names"] if actual.values.ndim == 1 else ["row names", "column names"]
    axes += ["names"] * (actual.values.ndim - 2)
    for what, ours, theirs in zip(axes, actual.dimnames, expected.dimnames, strict=True):
        check_names(found, name, what, ours, theirs, required=actual.is_ours)
    _check_levels(found, name, actual, expected)
    return True


def check_names(
    found: Findings,
    name: str,
    what: str,
    ours: Labels | None,
    theirs: Labels | None,
    required: bool,
) -> None:
    if ours and theirs:
        if ours != theirs:
            at = next(i for i, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b)
            text = f"{what} differ at {at}: {ours[at]!r}, R has {theirs[at]!r}"
            found.fail(name, text, renaming(ours, theirs))
    elif required and (ours or theirs):
        found.fail(name, f"has {what}, and R's has none" if ours else f"lacks R's {what}")
    elif theirs and (theirs[0], theirs[-1]) != ("1", str(len(theirs))):
        found.leave(_AXES[what] if name in ("value", "rows") else name, why=NAMES_LEFT)


def _same_kind(actual: Table, expected: Table) -> bool:
    if actual.is_numeric and expected.is_numeric and not actual.is_ours:
        return True
    return not actual.values.size or actual.values.dtype.kind == expected.values.dtype.kind


def _check_levels(found: Findings, name: str, actual: Table, expected: Table) -> None:
    if actual.levels is None or expected.levels is None:
        if actual.levels or expected.levels:
            found.leave(name, why="a factor on one side only, so levels not compared")
    elif actual.levels != expected.levels:
        found.fail(name, f"has levels {quoted(actual.levels)}, and R's {quoted(expected.levels)}")
    elif actual.is_ordered != expected.is_ordered:
        ours, theirs = ("ordered", "is not") if actual.is_ordered else ("not ordered", "is")
        found.fail(name, f"is {ours}, and R's factor {theirs}")


def check_values(
    found: Findings,
    name: str,
    actual: Table,
    expected: Table,
    floor: ArrayLike = 0.0,
    *,
    relative: bool = True,
    late_floors: Iterable[LateFloor] = (),
) -> Places:
    """Check that each value is within its allowance, and give the places of those that are not.

    The allowance is `floor`, plus `rtol` of R's value if `relative`, plus the caller's `atol` and
    what R's side lost by rounding. A value that exceeds it may still pass by a late floor.
    """
    ours, theirs, options = actual.values, expected.values, found.options
    found.compared += theirs.size
    if not theirs.size:
        return np.nonzero(theirs)
    if not expected.is_numeric:
        wrong = ours != theirs
        if theirs.dtype != object:
            wrong &= ~(np.isnat(ours) & np.isnat(theirs))
        at, cause = np.nonzero(wrong), None
        if theirs.dtype == object and all(ours[at]) and all(theirs[at]):
            cause = renaming(ours[at].tolist(), theirs[at].tolist(), are_labels=False)
            found.causes += [cause] if cause else []
        return _report(found, name, actual, expected, at, "first difference", 0, bool(cause))
    # A floor that is worked out from a NaN or Inf of R's must not let everything through.
    floor = np.nan_to_num(floor, posinf=0) + options.atol + rounding_error(theirs, options.decimals)
    if actual.integers is not None and expected.integers is not None:
        ours, theirs = _subtracted_exactly(actual, expected), np.where(np.isnan(theirs), np.nan, 0)
    rtol = options.rtol if relative else 0.0
    cap = np.where(_are_integers(actual, expected, rtol), _FRACTION, np.inf)
    at, worst, place = _outside(ours, theirs, floor, rtol, cap)

    error = np.abs(ours[at] - theirs[at])
    if not np.isfinite(error).all():
        at = _where(at, ~np.isfinite(error))
        return _report(found, name, actual, expected, at, "NaN or Inf differs")
    for late_floor in late_floors:
        if len(error):
            sizes = np.abs(theirs[at])
            extra = np.minimum(late_floor(at) + rtol * sizes, _at(cap, theirs, at))
            excused = error <= np.nan_to_num(extra, posinf=0) + _at(floor, theirs, at)
            if np.any(excused & (sizes <= extra)):
                found.leave(
                    "some values" + f" in {name}" * (name != "value"),
                    why="taken as 0 but for rounding",
                )
            at, error = _where(at, ~excused), error[~excused]
    if not len(error):
        text = f"largest error {worst:.2g} at {_place(expected, place)}" if worst else "identical"
        found.items.append(Finding(name, True, text))
        return at
    explained = _advise(found, name, actual, expected, at, error)
    what = f"largest error {error.max():.2g}"
    return _report(found, name, actual, expected, at, what, int(error.argmax()), explained)


def _subtracted_exactly(actual: Table, expected: Table) -> NDArray[Any]:
    """The differences, including those between integers that round to the same double."""
    rounded = actual.values - np.nan_to_num(expected.values)
    unequal = np.asarray(actual.integers != expected.integers)
    return np.where((rounded == 0) & unequal, 1.0, rounded)


def _are_integers(actual: Table, expected: Table, rtol: float) -> Any:
    """Where both sides hold integers. R keeps many in doubles, as pandas does those with an NA."""
    ours, theirs = actual.values, expected.values
    if expected.integers is not None:
        return True
    if actual.integers is not None:
        return is_whole(theirs)
    # A looser `rtol` is meant for doubles, some of which happen to be whole.
    if rtol > DEFAULT_RTOL:
        return is_whole(theirs) & is_whole(ours) & np.isnan(theirs).any(axis=0)
    if rtol * largest(theirs) < _FRACTION:
        return False
    # How likely a double is to be whole by accident, alone or with all of its column.
    chance = np.fmin(np.spacing(np.abs(theirs)), 1)
    together = np.where(is_whole(ours) & is_whole(theirs), chance.prod(axis=0), 1)
    is_telling = (chance < 1) & (np.minimum(chance, together) < _FRACTION)
    return is_telling & (ours == np.rint(ours)) & (theirs == np.rint(theirs))


def _outside(
    ours: NDArray[Any], theirs: NDArray[Any], floor: Any, rtol: float, cap: Any
) -> tuple[Places, float, tuple[int, ...]]:
    """The places that exceed `floor + min(rtol * |R's|, cap)`; and the largest error, and where."""
    step = max(_BLOCK * len(theirs) // theirs.size, 1)
    is_capped = np.isfinite(cap).any()
    worst, place = 0.0, (0,) * theirs.ndim
    outside = [np.nonzero(theirs[:0])]
    for start in range(0, len(theirs), step):
        rows = slice(start, start + step)
        first, second = ours[rows], theirs[rows]
        error = np.abs(first - second)
        if (top := error.max()) == 0:
            continue
        allowed = np.abs(second)
        # The last bits of R's value are added to a rounding error, since a tie is exactly on it.
        allowed *= rtol if rtol or not np.any(floor) else EPS
        if is_capped:
            np.minimum(allowed, cap[rows] if cap.ndim == theirs.ndim else cap, out=allowed)
        allowed += floor[rows] if np.ndim(floor) == theirs.ndim else floor
        wrong = error > allowed
        if not np.isfinite(top):
            special = ~np.isfinite(error)
            wrong |= special & (first != second) & ~(np.isnan(first) & np.isnan(second))
            error[special] = 0
            top = error.max()
        if top > worst:
            row, *others = map(int, np.unravel_index(error.argmax(), error.shape))
            worst, place = top, (start + row, *others)
        if wrong.any():
            within, *rest = np.nonzero(wrong)
            outside.append((within + start, *rest))
    return tuple(map(np.concatenate, zip(*outside, strict=True))), worst, place


def _at(allowance: Any, values: NDArray[Any], at: Places) -> Any:
    return np.broadcast_to(allowance, values.shape)[at]


def _where(at: Places, kept: NDArray[np.bool_]) -> Places:
    return tuple(positions[kept] for positions in at)


def _advise(
    found: Findings, name: str, actual: Table, expected: Table, at: Places, error: NDArray[Any]
) -> bool:
    """Keep the argument that would let these values pass. True if R's rounding is the cause."""
    ours, theirs = actual.values[at], expected.values[at]
    # Rounding changes most of a column, and a mistake in a few values is something else.
    columns = expected.values[:, np.unique(at[1])] if len(at) > 1 else expected.values
    is_widespread = 2 * len(error) >= np.count_nonzero(np.abs(columns) > 0)
    if is_widespread and not np.iscomplexobj(theirs):
        if (decimals := decimals_that_explain(ours, theirs)) is not None and np.any(theirs):
            found.decimals[name] = decimals
            return True
        if (digits := digits_that_explain(ours, theirs)) is not None:
            found.digits[name] = digits
            return True
    worst, size = error.max(), largest(expected.values)
    # No `rtol` covers an error as large as the value. One in a count is never small.
    beyond_rtol = np.any(error >= np.abs(theirs) / 2) and worst <= 1e-3 * max(size, 1)
    is_small = beyond_rtol or not np.any(theirs) or worst <= DEFAULT_RTOL * size
    if is_small and not (is_whole(ours) and is_whole(theirs)):
        unit = 10 ** np.floor(np.log10(worst))
        found.atol[name] = float(f"{np.ceil(worst / unit) * unit:.0e}")
    return False


def _report(
    found: Findings,
    name: str,
    actual: Table,
    expected: Table,
    at: Places,
    what: str,
    shown: int = 0,
    explained: bool = False,
) -> Places:
    if not (count := len(at[0])):
        found.items.append(Finding(name, True, "identical"))
        return at
    place = tuple(int(positions[shown]) for positions in at)
    values = f"{_cell(actual, place)}, R has {_cell(expected, place)}"
    share = f"{count:,} of {expected.values.size:,} differ"
    text = f"{what} at {_place(expected, place)}: {values} ({share})"
    found.items.append(Finding(name, False, text, explained))
    found.wrong += count
    return at


def _place(table: Table, place: tuple[int, ...]) -> str:
    parts = zip(table.dimnames, place, strict=True)
    return f"[{', '.join(repr(labels[i]) if labels else str(i) for labels, i in parts)}]"


def _cell(table: Table, place: tuple[int, ...]) -> str:
    value = table.values[place]
    if table.integers is not None and not pd.isna(value):
        value = table.integers[place]
    if table.values.dtype.kind == "M":
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    return str(value) if table.values.dtype != object else repr(value)
