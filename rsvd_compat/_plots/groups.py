"""Colouring observations by group."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._model.errors import RError, require
from .._model.labels import Labels
from .canvas import Points

_MOST_GROUPS = 50


class Group(NamedTuple):
    name: str | None
    rows: NDArray[np.intp]
    colour: Any


def split_into_groups(
    groups: Iterable[object] | None, points: Points, omitted: Any, colour: str
) -> list[Group]:
    """The rows that are not NA, by group in the order of R's levels, or as one in `colour`."""
    count, complete = len(points), ~np.isnan(points).any(axis=1)
    if groups is None:
        return [Group(None, np.flatnonzero(complete), colour)]
    import pandas as pd

    if isinstance(groups, str) or np.ndim(groups) != 1:  # type: ignore[arg-type]
        raise RError("invalid 'groups' argument: it must hold a label for each observation")
    labels: Any = np.asarray(groups) if isinstance(groups, np.ndarray) else groups
    factor = pd.Categorical(labels)
    codes = factor.codes
    if omitted is not None and len(codes) == count + len(omitted):
        codes = np.delete(codes, np.asarray(omitted))
    if len(codes) != count:
        raise RError(f"invalid 'groups' argument: it has {len(codes)} labels for {count} rows")
    used = sorted(np.unique(codes).tolist(), key=lambda code: code < 0)
    if len(used) > _MOST_GROUPS:
        raise RError(
            f"invalid 'groups' argument: {len(used)} groups are too many to tell apart by colour; "
            f"the most is {_MOST_GROUPS}"
        )
    levels = Labels(factor.categories)
    maps = require("matplotlib", "plot").colormaps
    palette = maps["tab10"] if len(used) <= 10 else maps["turbo"].resampled(len(used))
    return [
        Group(levels[code], np.flatnonzero(complete & (codes == code)), palette(i))
        if code >= 0
        else Group("<NA>", np.flatnonzero(complete & (codes < 0)), "0.6")
        for i, code in enumerate(used)
    ]
