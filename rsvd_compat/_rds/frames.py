"""R's data frames, tibbles and data tables as pandas frames."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from .value import NA_INTEGER, RValue

# Converts a column: to an array, a `Categorical`, a frame or a placeholder.
Convert = Callable[[RValue], Any]


def as_frame(value: RValue, convert: Convert) -> pd.DataFrame:
    index = _index(value.attributes.get("row.names"))
    given = value.attribute("names") or [""] * len(value.data)
    names, columns, zones = [], [], {}
    for name, column in zip(given, value.data, strict=True):
        name = "<NA>" if name is None else name
        for label, values in _spread(name, convert(column), len(index)):
            if values.dtype == object and "integer64" in column.classes:
                values = pd.array(values, "Int64")
            names.append(label)
            columns.append(values)
        if zone := time_zone(column):
            zones[name] = zone
    frame = pd.DataFrame(dict(enumerate(columns)), index=index)
    frame.columns = pd.Index(names)
    if zones:
        frame.attrs["tzone"] = zones
    return frame


def time_zone(value: RValue) -> str | None:
    """The zone in which R shows a time, if it has one other than the UTC in which it arrives."""
    zone, *_ = value.attribute("tzone") or [""]
    return None if zone in ("", "UTC", "GMT") else zone


def _index(rows: RValue | None) -> "pd.Index[Any]":
    if rows is None or not len(rows.data):
        return pd.RangeIndex(0)
    if rows.type == "character":
        return pd.Index(["<NA>" if name is None else name for name in rows.data])
    numbers = rows.data.tolist()
    # R writes the rows 1 to n as (NA, -n) if they are automatic, and as (NA, n) if they are names.
    if len(numbers) == 2 and numbers[0] == NA_INTEGER:
        if numbers[1] <= 0:
            return pd.RangeIndex(-numbers[1])
        numbers = range(1, numbers[1] + 1)
    return pd.Index(list(map(str, numbers)))


def _spread(name: str, column: Any, rows: int) -> Iterator[tuple[str, Any]]:
    """The columns that one column of R's holds, under the names that R prints."""
    if getattr(column, "ndim", None) == 1:
        yield name, column if isinstance(column, pd.Categorical) else np.asarray(column)
        return
    if isinstance(column, pd.DataFrame):
        labels, parts = list(column.columns), [part.array for _, part in column.items()]
    else:
        array = np.asarray(column) if isinstance(column, np.ndarray) else np.full(rows, column)
        axes = getattr(column, "_dimnames", [None] * array.ndim)[1:]
        places = [place[::-1] for place in np.ndindex(array.shape[:0:-1])]
        parts = [array[:, *place] for place in places]
        labels = [
            ".".join(axis[i] if axis else str(i + 1) for axis, i in zip(axes, place, strict=True))
            if any(axes)
            else str(number)
            for number, place in enumerate(places, 1)
        ]
    for label, part in zip(labels, parts, strict=True):
        yield f"{name}.{label}" if len(parts) > 1 else name, part
