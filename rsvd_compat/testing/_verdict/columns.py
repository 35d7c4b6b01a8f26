"""Pairing the columns of two frames, and making each pair comparable."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..._model.errors import RError
from ..._model.labels import Labels
from ..._model.make_names import make_names
from .cells import NAMES_LEFT
from .files import MISSING, is_padded
from .findings import Findings
from .forms import Frame, Table
from .names import mangled
from .operands import as_text, column
from .options import ROW_NAMES
from .words import listed, quoted


@dataclass(frozen=True)
class Pair:
    """A column on both sides, with its name and position on R's."""

    name: str
    position: int
    ours: Table
    theirs: Table


def split_keys(
    found: Findings, ours: Frame, theirs: Frame
) -> tuple[list[Pair], Frame, Frame] | None:
    """The key on both sides, and the frames with it taken from their row labels.

    None if the frames do not have the key, which may be meant for another table of a list.
    """
    keys, sides = [], [ours, theirs]
    for name in found.options.key:
        located = [_key(side, name) for side in (ours, theirs)]
        # R often keeps in its row names what pandas keeps in a column, and the reverse.
        if name == ROW_NAMES or (len(found.options.key) == 1 and any(located)):
            located = [
                key or (_level(side.index, 0) if side.index is not None else None)
                for key, side in zip(located, sides, strict=True)
            ]
        if located[0] is None or located[1] is None:
            return None
        keys.append(comparable(found, Pair(name, -1, located[0], located[1]), ours, theirs))
    for i, side in enumerate(sides):
        used = [name for name in found.options.key if _position(side, name) is None]
        if used and (index := side.index) is not None:
            levels: Any = list({index.names.index(n) if n in index.names else 0 for n in used})
            rest = index.droplevel(levels) if len(levels) < index.nlevels else None
            sides[i] = replace(side, index=rest)
    return keys, sides[0], sides[1]


def _position(side: Frame, name: str) -> int | None:
    names = side.names or []
    return next((names.index(n) for n in (name, *make_names([name])) if n in names), None)


def _key(side: Frame, name: str) -> Table | None:
    if (position := _position(side, name)) is not None:
        return side.columns[position]
    if side.index is not None and name in side.index.names:
        return _level(side.index, name)
    return None


def _level(index: "pd.Index[Any]", level: str | int) -> Table:
    return column(pd.Series(index.get_level_values(level)))


def with_index_as_columns(
    found: Findings, prefix: str, ours: Frame, theirs: Frame
) -> tuple[Frame, Frame]:
    """The frames with the same columns, if one keeps in its row labels what is the other's key."""
    sides = [ours, theirs]
    for i, (side, other) in enumerate([(ours, theirs), (theirs, ours)]):
        if side.index is None or side.names is None or other.names is None:
            continue
        lacking = [name for name in other.names if name not in side.names]
        levels: dict[str, Any] = {name: name for name in lacking if name in side.index.names}
        if not levels and lacking and side.rows:
            # Row names have no name, and are known by their values.
            head = as_text(other.columns[other.names.index(lacking[0])].take(slice(10), 0)).values
            levels = {lacking[0]: 0} if len(head) and all(v in side.rows for v in head) else {}
        if not levels:
            continue
        names, columns = list(side.names), list(side.columns)
        for name, level in levels.items():
            names.insert(at := other.names.index(name), name)
            columns.insert(at, _level(side.index, level))
        sides[i] = replace(side, names=names, columns=columns, index=None)
        key = next(iter(levels)) if len(levels) == 1 else list(levels)
        where = ("is in the index, and a column in R", "is a column, and R's row names")[i]
        what = ("a key left in the index: call reset_index(), or", "R's key is its row names:")[i]
        cause = f"{what} pass key={key!r}"
        found.fail(prefix + "columns", f"{quoted(list(levels))} {where}", cause)
    return sides[0], sides[1]


def paired(found: Findings, prefix: str, ours: Frame, theirs: Frame) -> list[Pair]:
    """The columns that both sides have and that were asked for. The others are reported."""
    where = prefix + "columns"
    names = theirs.names or ours.names or [f"[, {j}]" for j in range(len(theirs.columns))]
    keys = {_position(theirs, name) for name in found.options.key}
    asked = [_position(replace(theirs, names=names), name) for name in theirs.asked]
    if None in asked:
        raise RError(f"only names {theirs.asked[asked.index(None)]!r}, and R's has {listed(names)}")
    wanted = [j for j in range(len(names)) if j in asked or j in keys or not asked]
    found.leave(*(prefix + name for j, name in enumerate(names) if asked and j not in wanted))
    if ours.names is None or theirs.names is None:
        if len(ours.columns) != len(theirs.columns):
            found.mismatch(where, ours, theirs)
            return []
        if ours.is_ours and not theirs.is_text_file and ours.names != theirs.names:
            found.fail(where, "only one side has column names")
        found.leave(*[where] * bool(theirs.names), why=NAMES_LEFT)
        matches = {j: j for j in wanted}
    else:
        matches = _by_name(found, where, ours, theirs, wanted, keys)
    return [
        comparable(found, Pair(names[j], j, ours.columns[i], theirs.columns[j]), ours, theirs)
        for j, i in matches.items()
    ]


def _by_name(
    found: Findings, where: str, ours: Frame, theirs: Frame, wanted: list[int], keys: set[Any]
) -> dict[int, int]:
    """Our position for each of R's."""
    given, names = ours.names or [], theirs.names or []
    matches: dict[int, int] = {}
    for spelling in given, make_names(given, unique=True), make_names(given):
        free: defaultdict[str, list[int]] = defaultdict(list)
        taken = set(matches.values())
        for i, name in enumerate(spelling):
            free[name] += [i] * (i not in taken)
        for j in wanted:
            if j not in matches and free[names[j]]:
                matches[j] = free[names[j]].pop(0)
    matches = dict(sorted(matches.items()))
    if changed := [(given[i], names[j]) for j, i in matches.items() if given[i] != names[j]]:
        text = f"{quoted([a for a, _ in changed])} in R: {quoted([b for _, b in changed])}"
        found.fail(where, text, mangled(*changed[0]))
    if missing := [names[j] for j in wanted if j not in matches and j not in keys]:
        found.fail(where, f"missing, and R has them: {quoted(missing)}")
    if theirs.asked:
        return matches
    used = {*matches.values(), *(_position(ours, name) for name in found.options.key)}
    if extra := [name for i, name in enumerate(given) if i not in used]:
        found.fail(where, f"not among R's: {quoted(extra)}")
    order = [i for j, i in matches.items() if j not in keys]
    if order != sorted(order):
        found.fail(where, f"R's order is {quoted(names)}", "columns in another order")
    return matches


def comparable(found: Findings, pair: Pair, *frames: Frame) -> Pair:
    """A pair with what a text file could not keep taken from the other side: the column's type."""
    if not any(side.is_text_file for side in frames):
        return pair
    sides = [pair.ours, pair.theirs]
    if all(frame.is_text_file for frame in frames) and all(map(_holds_times, sides)):
        with suppress(ValueError):
            sides = [_as_times(side) for side in sides]
    for i, frame in enumerate(frames):
        if frame.is_text_file:
            sides[i] = _typed_like(sides[i], sides[1 - i])
        elif sides[i].values.dtype == object:
            values = sides[i].values
            if (is_ambiguous := pd.Series(values, dtype=object).isin(MISSING)).any():
                sides[i] = sides[i].holding(np.where(is_ambiguous, np.array(None), values))
    # R's "NA" may be Namibia, which pandas has read as missing on our side too.
    if sides[1].values.dtype == object and pd.isna(sides[1].values).any():
        found.leave(f"'NA' or '' against a missing value in {pair.name}")
    return replace(pair, ours=sides[0], theirs=sides[1])


def _typed_like(read: Table, other: Table) -> Table:
    kind = other.values.dtype.kind
    if read.values.dtype != object:
        # Nothing but NA is read as numbers.
        if kind in "OM" and np.isnan(read.values).all():
            return read.holding(np.full(len(read.values), None, other.values.dtype))
        return read
    text = pd.Series(read.values, dtype=object)
    with suppress(ValueError):
        if kind == "M":
            return _as_times(read)
        if kind in "fc" and not is_padded(read.values).any():
            # A decimal mark that does not go with the separator, or R's i for Python's j.
            text = text.str.replace(",", ".").str.replace("i$", "j", regex=True).fillna("nan")
            return read.holding(text.to_numpy().astype(other.values.dtype))
    return read


def _holds_times(read: Table) -> bool:
    first = next(filter(None, read.values), "") if read.values.dtype == object else ""
    return bool(re.match(r"\d{4}[-/]\d\d[-/]\d\d", first))


def _as_times(read: Table) -> Table:
    """Each writer spells a time in its own way."""
    return column(pd.to_datetime(pd.Series(read.values, dtype=object), format="ISO8601", utc=True))


def labels_of(keys: list[Table]) -> Labels:
    """Names for rows in a report."""
    arrays = [key.values if key.integers is None else key.integers for key in keys]
    return Labels(pd.MultiIndex.from_arrays(arrays) if len(keys) > 1 else arrays[0])
