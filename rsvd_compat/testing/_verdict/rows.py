"""Matching the rows of two tables by the values in some of their columns."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .forms import Table
from .operands import as_text
from .rounding import is_whole

# Doubles are matched on this many bits, some 9 digits, so that their last ones do not matter.
_BITS = 30


class Matching(NamedTuple):
    """Positions of the rows in common, in R's order, and of those that only one side has."""

    ours: NDArray[np.intp]
    theirs: NDArray[np.intp]
    missing: NDArray[np.intp]
    extra: NDArray[np.intp]
    # A row of R's whose values an earlier one has too.
    repeated: int | None


def match_rows(columns: Iterable[tuple[Table, Table]]) -> Matching:
    """Pair the rows that agree in all `columns`. Rows that repeat are paired in their order."""
    codes: Any = 0
    for ours, theirs in columns:
        count = len(ours.values)
        more, distinct = pd.factorize(_stacked(ours, theirs))
        more += 1
        codes = pd.factorize(codes * (len(distinct) + 1) + more)[0] if np.ndim(codes) else more
    repeats = np.flatnonzero(np.bincount(codes[count:])[codes[count:]] > 1)
    if len(repeats) or np.bincount(codes[:count]).max(initial=0) > 1:
        turns = [pd.Series(part).groupby(part).cumcount() for part in np.split(codes, [count])]
        codes = pd.factorize(codes * len(codes) + np.concatenate(turns))[0]
    position = np.full(len(codes) + 1, -1)
    position[codes[:count]] = np.arange(count)
    partner = position[codes[count:]]
    is_extra = np.ones(count, bool)
    is_extra[common := partner[partner >= 0]] = False
    return Matching(
        common,
        np.flatnonzero(partner >= 0),
        np.flatnonzero(partner < 0),
        np.flatnonzero(is_extra),
        int(repeats[0]) if len(repeats) else None,
    )


def _stacked(ours: Table, theirs: Table) -> NDArray[Any]:
    if ours.values.dtype.kind != theirs.values.dtype.kind:
        ours, theirs = as_text(ours), as_text(theirs)
    values = np.concatenate([ours.values, theirs.values])
    if ours.integers is not None and theirs.integers is not None and not np.isnan(values).any():
        return np.concatenate([ours.integers, theirs.integers], dtype=np.int64, casting="unsafe")
    if values.dtype != float or is_whole(values):
        return values
    fraction, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.rint(np.ldexp(fraction, _BITS)), exponent - _BITS))
