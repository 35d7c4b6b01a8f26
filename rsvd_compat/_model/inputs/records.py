"""Observations given one by one, as `predict` takes them: a record, or a list of records.

A record is a dict, or a vector with names such as a pandas series.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._numerics.sources.base import ArraySource
from ..cells import array_numbers
from ..errors import RError
from ..labels import Labels
from ..newdata import lacking
from .base import Holder, Matrix, holder_of


class Records(Holder):
    """Dicts of values by column name, of which the columns `names` are read."""

    def __init__(
        self, data: list[Mapping[str, Any]], rownames: Labels | None, names: Labels | None = None
    ) -> None:
        self.data, self._rownames = data, rownames
        self._names = Labels(data[0]) if names is None else names

    @classmethod
    def of(cls, holder: Holder, names: Labels | None) -> "Records | None":
        """The data as records, by default with the first one's columns; None if it is not such."""
        is_list = isinstance(holder.data, list | tuple)
        rows, labels = [], []
        for item in map(holder_of, holder.data) if is_list else [holder]:
            if (record := item.record()) is None:
                return None
            rows.append(_by_text(record[0]))
            labels.append(record[1])
        return cls(rows, None if None in labels else Labels(labels), names) if rows else None

    def colnames(self) -> Labels:
        return self._names

    def take_columns(self, positions: list[int]) -> "Records":
        return Records(self.data, self._rownames, self._names.take(positions))

    def matrix(self) -> Matrix:
        names, shape = tuple(self._names), (len(self.data), len(self._names))
        cells = []
        for position, row in enumerate(self.data):
            try:
                cells += [row[name] for name in names]
            except KeyError:
                absent = [name for name in names if name not in row]
                which = f"record {position}" if len(self.data) > 1 else "it"
                raise RError(lacking(absent, list(row), which)) from None
        values = array_numbers(np.fromiter(cells, object, len(cells)).reshape(shape))
        return Matrix(ArraySource(values), self._rownames, self._names)


def _by_text(record: Mapping[Any, Any]) -> Mapping[str, Any]:
    """`record` with its keys as text, as a fit has its names."""
    if type(record) is dict and set(map(type, record)) == {str}:
        return record
    return dict(zip(Labels(list(record)), record.values(), strict=True))
