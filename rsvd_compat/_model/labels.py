"""The names along one axis, turned into strings only when they are read."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Indexer = slice | Sequence[int] | NDArray[Any]

_SHOWN_IN_REPR = 1000


class Labels(Sequence[str]):
    """An immutable sequence of strings, equal to a list or tuple of the same strings.

    A range, an array or a pandas index is held as it is, so a million labels cost nothing until
    they are read; whoever passes an array must not change it afterwards.
    """

    def __init__(self, source: Iterable[object]) -> None:
        self._source: Any
        if isinstance(source, Labels):
            self._source = source._source
        elif isinstance(source, range | np.ndarray) or hasattr(source, "nlevels"):
            self._source = source
        else:
            self._source = tuple(source)

    def take(self, indexer: Indexer) -> "Labels":
        """The labels that a slice, a list of positions or a mask selects."""
        source = self._source
        if isinstance(indexer, slice):
            whole = indexer.indices(len(self)) == (0, len(self), 1)
            return self if whole else type(self)(source[indexer])
        positions = np.asarray(indexer)
        if positions.dtype == bool or not positions.size:
            positions = np.arange(len(self))[indexer]
        elif not -len(self) <= positions.min() <= positions.max() < len(self):
            raise IndexError(f"subscript out of bounds: there are {len(self)} names")
        positions = positions.astype(np.intp, casting="same_kind")
        if isinstance(source, tuple):
            return Labels([source[position] for position in positions.tolist()])
        if isinstance(source, range):
            positions = np.where(positions < 0, positions + len(source), positions)
            return type(self)(source.start + source.step * positions)
        return type(self)(source[positions])

    def position(self, label: str) -> int | None:
        """Where `label` first occurs, which is the one that R selects, or None."""
        return self._positions.get(label)

    @property
    def has_duplicates(self) -> bool:
        return len(self._positions) < len(self)

    def to_pandas(self) -> "pd.Index[str]":
        """The labels as an index of strings."""
        import pandas as pd

        # pandas writes these two kinds as we do, and many times sooner.
        index: pd.Index[Any] = pd.Index(self._source, tupleize_cols=False)
        if index.inferred_type in ("integer", "string") and not index.hasnans:
            return pd.Index(pd.Series(index).astype(str).array)  # Quicker than `index.astype`.
        return pd.Index(self._strings)

    def original_index(self) -> "pd.Index[Any]":
        """The labels as they were given, so that a result joins back to its data frame."""
        import pandas as pd

        given = self._source
        return given.copy() if hasattr(given, "nlevels") else pd.Index(given, tupleize_cols=False)  # type: ignore[no-any-return]

    @cached_property
    def _strings(self) -> tuple[str, ...]:
        items = self._source.tolist() if hasattr(self._source, "tolist") else self._source
        return tuple([item if type(item) is str else _as_string(item) for item in items])

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(reversed(self._strings), reversed(range(len(self))), strict=True))

    def __len__(self) -> int:
        return len(self._source)

    @overload
    def __getitem__(self, key: SupportsIndex) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: Indexer) -> "Labels": ...
    def __getitem__(self, key: Any) -> "str | Labels":
        if isinstance(key, slice) or np.ndim(key):
            return self.take(key)
        if "_strings" in vars(self):
            return self._strings[key]  # type: ignore[no-any-return]
        position = range(len(self))[key]
        return Labels(self._source[position : position + 1])._strings[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._strings)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self._strings)

    def __contains__(self, label: object) -> bool:
        return isinstance(label, str) and label in self._positions

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        return self._strings.index(value, start, len(self) if stop is None else stop)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Labels | list | tuple):
            return NotImplemented
        if len(self) != len(other):
            return False
        if isinstance(other, Labels):
            # Arithmetic compares its operands' labels, which should not make it read them all.
            if _same_source(self._source, other._source):
                return True
            if self and self[0] != other[0]:
                return False
        return self._strings == tuple(other)

    def __hash__(self) -> int:
        return hash(self._strings)

    def __reduce__(self) -> tuple[type["Labels"], tuple[Iterable[object]]]:
        return type(self), (self._source,)

    def __repr__(self) -> str:
        if len(self) <= _SHOWN_IN_REPR:
            return repr(list(self))
        return f"{repr(self[:3])[:-1]}, ..., {repr(self[-3:])[1:]}"


class RowNumbers(Labels):
    """R's automatic row names. They count from 1, and pandas's labels for the same rows from 0."""

    def original_index(self) -> "pd.Index[Any]":
        return super().original_index() - 1


@lru_cache(maxsize=64)
def numbered(prefix: str, count: int) -> Labels:
    """The labels `prefix`1 to `prefix``count`, such as PC1, PC2, PC3."""
    return Labels([f"{prefix}{number}" for number in range(1, count + 1)])


def name_column(names: Labels | None, position: int) -> str:
    """A column as an error message refers to it."""
    return f"column {position}" if names is None else f"column {names[position]!r}"


def name_columns(names: Labels | None, positions: list[int]) -> str:
    """Several columns, or the first few of many."""
    listed = [name_column(names, position) for position in positions[:5]]
    others = len(positions) - len(listed)
    return ", ".join(listed) + (f" and {others:,} more" if others else "")


def _same_source(left: Any, right: Any) -> bool:
    if left is right or (isinstance(left, range) and isinstance(right, range) and left == right):
        return True
    if type(left) is not type(right) or not hasattr(left, "dtype") or left.dtype != right.dtype:
        return False
    return bool(left.equals(right) if hasattr(left, "equals") else np.array_equal(left, right))


def _as_string(label: object) -> str:
    if type(label) is int:
        return str(label)
    if isinstance(label, tuple):  # an entry of a MultiIndex
        return "_".join(map(_as_string, label))
    if isinstance(label, str):
        return str(label)
    text = str(label)
    if text in ("None", "nan", "NaT"):
        return "<NA>"
    if isinstance(label, datetime) and label.tzinfo is None and label.time() == time():
        return text.removesuffix(" 00:00:00")
    return text
