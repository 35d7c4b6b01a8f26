"""Comparing data frames: the same columns, the same rows, and then the same values."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from ..._model.errors import RError
from ..._model.labels import Labels
from ..._model.make_names import make_names
from .cells import NAMES_LEFT, check_names
from .columns import Pair, labels_of, paired, split_keys, with_index_as_columns
from .files import is_padded
from .findings import Findings
from .forms import Frame, Table
from .names import FROM_ZERO, mangled
from .operands import as_text, column
from .options import ROW_NAMES
from .plain import Setting, check_plain
from .rows import Matching, match_rows
from .tolerances import are_components, matrix_floor
from .words import listed, quoted

# The columns that are tried, one at a time, as the key that the caller did not give.
_MOST_GUESSES = 3


def check_frames(found: Findings, prefix: str, ours: Frame, theirs: Frame) -> None:
    if found.options.key and (split := split_keys(found, ours, theirs)):
        found.used_key = True
        _check_by_key(found, prefix, *split)
        return
    ours, theirs = with_index_as_columns(found, prefix, ours, theirs)
    pairs = paired(found, prefix, ours, theirs)
    in_order = found.trial()
    if ours.length == theirs.length:
        required = ours.is_ours and not theirs.is_text_file
        check_names(in_order, prefix + "rows", "row names", ours.rows, theirs.rows, required)
        _check_columns(in_order, prefix, pairs, theirs.rows)
        # Another order shows in more than one column, if there is more than one.
        enough = min(2, len(pairs))
        if len(in_order.unexplained) < max(enough, 1) or in_order.wrong < 2:
            found.absorb(in_order)
            return
    else:
        in_order.fail(prefix + "rows", f"there are {ours.length:,}, and R has {theirs.length:,}")
        in_order.wrong = theirs.length * len(pairs)
    for key, keys in _likely_keys(pairs, ours, theirs):
        matching = match_rows((pair.ours, pair.theirs) for pair in keys)
        unmatched = min(len(matching.missing), len(matching.extra))
        if 2 * len(matching.ours) < min(ours.length, theirs.length) or (key and matching.repeated):
            continue
        rematched = found.trial()
        _report_unmatched(rematched, prefix, matching, keys if key else [], ours, theirs)
        if np.any(np.diff(matching.ours) < 0):
            cause = "rows in another order" + f": sort both sides, or pass key={key!r}" * bool(key)
            rematched.fail(prefix + "rows", "are not in R's order", cause)
        _check_matched(rematched, prefix, pairs, matching, theirs.rows)
        if 2 * (rematched.wrong + unmatched * len(pairs)) <= in_order.wrong and rematched.failures:
            found.absorb(rematched)
            return
    found.absorb(in_order)


def _check_by_key(
    found: Findings, prefix: str, keys: list[Pair], ours: Frame, theirs: Frame
) -> None:
    pairs = paired(found, prefix, ours, theirs)
    matching = match_rows((key.ours, key.theirs) for key in keys)
    labels = labels_of([key.theirs for key in keys])
    if matching.repeated is not None:
        raise RError(
            f"key {quoted(found.options.key)} does not tell R's rows apart: "
            f"{labels[matching.repeated]!r} occurs more than once; add a column to the key"
        )
    if len(keys) == 1 and len(matching.missing) and len(matching.extra):
        matching = _respelt(found, prefix, keys[0], matching)
    _report_unmatched(found, prefix, matching, keys, ours, theirs)
    # Keys of plain text are equal by now. A factor's levels or a double's last digits may not be.
    texts = [key.name for key in keys if key.theirs.values.dtype == object]
    settled = {*texts, *make_names(texts)}
    pairs = [p for p in pairs if p.name not in settled or p.ours.levels or p.theirs.levels]
    # The same goes for a key that one side holds in its row labels.
    pairs += [
        key
        for key in keys
        if (key.ours.levels and key.theirs.levels)
        or (key.ours.is_numeric and key.theirs.is_numeric and key.theirs.integers is None)
        if key.name not in (pair.name for pair in pairs)
    ]
    # Labels that are numbers may only say where a row once was.
    if ours.rows and theirs.rows and not all(map(str.isdecimal, theirs.rows)):
        pairs.append(_row_labels(ours, theirs))
    elif theirs.rows:
        found.leave(prefix + "rows", why=NAMES_LEFT)
    found.compared += len(matching.ours)
    _check_matched(found, prefix, pairs, matching, labels)


def _respelt(found: Findings, prefix: str, key: Pair, matching: Matching) -> Matching:
    """A better matching, if R has changed the key's values or counts them from 1."""
    ours, theirs = as_text(key.ours), as_text(key.theirs)
    extra = [str(name) for name in ours.values[matching.extra]]
    respelt = ours.values.copy()
    if key.name == ROW_NAMES and all(str(name).isdecimal() for name in respelt):
        respelt[:] = [str(int(name) + 1) for name in respelt]
        cause = FROM_ZERO
    else:
        respelt[matching.extra] = make_names(extra)
        at = matching.extra[np.argmax(pd.Index(respelt[matching.extra]).isin(theirs.values))]
        cause = mangled(ours.values[at], respelt[at])
    better = match_rows([(ours.holding(respelt), theirs)])
    if len(better.ours) <= len(matching.ours):
        return matching
    found.fail(prefix + "rows", f"{key.name} is spelt otherwise in R: {quoted(extra)}", cause)
    return better


def _row_labels(ours: Frame, theirs: Frame) -> Pair:
    first, second = (pd.Series(Labels(side.rows or ()).to_pandas()) for side in (ours, theirs))
    return Pair(ROW_NAMES, -1, column(first), column(second))


def _likely_keys(
    pairs: list[Pair], ours: Frame, theirs: Frame
) -> Iterator[tuple[str | list[str] | None, list[Pair]]]:
    """Columns that may tell the rows apart, with the `key` that names them, likeliest first."""
    if ours.rows and theirs.rows:
        yield ROW_NAMES, [_row_labels(ours, theirs)]
    exact = [p for p in pairs if not p.theirs.is_numeric or p.theirs.integers is not None]
    if ours.names and theirs.names:
        for pair in exact[:_MOST_GUESSES]:
            yield pair.name, [pair]
        for count in range(2, min(len(exact), len(pairs) - 1, _MOST_GUESSES) + 1):
            yield [pair.name for pair in exact[:count]], exact[:count]
    # With no key, rows are known by their values, or by one column's if another is wrong.
    if pairs:
        yield None, pairs
    for pair in pairs[: _MOST_GUESSES * (len(pairs) > 1)]:
        yield None, [pair]


def _report_unmatched(
    found: Findings, prefix: str, matching: Matching, keys: list[Pair], ours: Frame, theirs: Frame
) -> None:
    for what, rows, side, columns in (
        ("missing, and R has them", matching.missing, theirs, [key.theirs for key in keys]),
        ("not among R's", matching.extra, ours, [key.ours for key in keys]),
    ):
        if len(rows):
            labels = labels_of(columns) if keys else side.rows
            by = f"{', '.join(key.name for key in keys)} " if keys else ""
            names = quoted(labels.take(rows)) if labels else f"{listed(rows.tolist())} (from 0)"
            found.fail(prefix + "rows", f"{what}: {by}{names}")


def _check_matched(
    found: Findings, prefix: str, pairs: list[Pair], matching: Matching, labels: Labels | None
) -> None:
    if len(matching.missing):
        pairs = [replace(pair, theirs=pair.theirs.take(matching.theirs, 0)) for pair in pairs]
        labels = labels.take(matching.theirs) if labels else None
    if len(matching.extra) or np.any(np.diff(matching.ours) < 0):
        pairs = [replace(pair, ours=pair.ours.take(matching.ours, 0)) for pair in pairs]
    _check_columns(found, prefix, pairs, labels)


def _check_columns(found: Findings, prefix: str, pairs: list[Pair], labels: Labels | None) -> None:
    doubles = [p.position for p in pairs if p.theirs.is_numeric and p.theirs.integers is None]

    @cache
    def matrix() -> Any:
        return np.array([pair.theirs.values for pair in pairs if pair.position in doubles]).T

    @cache
    def floors() -> Any:
        names = [pair.name for pair in pairs if pair.position in doubles]
        return np.broadcast_to(matrix_floor(matrix(), names), matrix().shape)

    def floor(position: int) -> Any:
        return floors()[:, doubles.index(position)] if position in doubles else 0.0

    has_components = cache(lambda: len(doubles) > 1 and are_components(matrix()))
    for pair in pairs:
        ours, theirs = _alike(found, prefix, pair)
        is_square = len(doubles) == len(theirs.values)
        names = [None if pair.name.startswith("[, ") else pair.name]
        among = has_components if pair.position in doubles else bool
        setting = Setting(pair.position, is_square, names, partial(floor, pair.position), among)
        bare = replace(ours, is_ours=False, dimnames=(labels,))
        check_plain(found, prefix + pair.name, bare, theirs.labelled(labels), setting)


def _alike(found: Findings, prefix: str, pair: Pair) -> tuple[Table, Table]:
    """The two columns: if one is text and the other numeric, that is reported and undone."""
    ours, theirs = pair.ours, pair.theirs
    if theirs.is_opaque or (ours.values.dtype == object) == (theirs.values.dtype == object):
        return ours, theirs
    text, other = (ours, theirs) if ours.values.dtype == object else (theirs, ours)
    is_missing = pd.isna(text.values)
    if is_missing.all() and pd.isna(other.values).all():
        return text, text
    if other.is_numeric:
        numbers = pd.to_numeric(pd.Series(text.values), errors="coerce").to_numpy(float)
        odd = text.values[(np.isnan(numbers) & ~is_missing) | is_padded(text.values)]
        kinds = "text, and R's is numeric" if text is ours else "numeric, and R's is text"
        example = f", such as {odd[0]!r}" if len(odd) else ""
        found.fail(prefix + pair.name, f"is {kinds}{example}")
        as_numbers = Table(numbers, (None,))
        return (as_numbers, theirs) if text is ours else (ours, as_numbers)
    return ours, theirs
