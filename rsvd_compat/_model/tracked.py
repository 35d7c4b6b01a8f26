"""An array that forgets its names and its scaling when a change in place makes them untrue."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .dimnames import Dimnames, after_indexing


def _changing_values(method: str, *, moves: bool = False) -> Callable[..., None]:
    def change(self: "TrackedArray", *args: Any, **options: Any) -> None:
        getattr(np.ndarray, method)(self, *args, **options)
        self._root._writes += 1
        self._root._moves += moves

    return change


class TrackedArray(np.ndarray[Any, np.dtype[Any]]):
    """The bookkeeping of `NamedArray`. Names last until values move, and scaling until any write.

    Views share their values, so a change made through one must reach the others. The array that
    they all come from, the root, counts the writes, and the moves, which are writes that reorder
    values. Names are stored with the count of moves and the shape and strides of the time, and are
    read as absent once any of those has changed. Scaling is stored likewise, with the writes.
    """

    # NumPy makes new arrays without these, so nothing is inherited unless a rule passes it on.
    _moves = _writes = 0
    _stamped_dimnames: tuple[object, Dimnames | None] = (None, None)
    _stamped_scaling: tuple[object, dict[str, Any] | None] = (None, None)
    # The last two elements read, by position; and where the last one written came from and went.
    _last_reads: tuple[tuple[int, object], ...] = ()
    _last_copy: tuple[int | None, int | None] = (None, None)

    @property
    def _root(self) -> "TrackedArray":
        base = self.base
        return base._root if isinstance(base, TrackedArray) else self

    @property
    def _dimnames(self) -> Dimnames:
        stamp, dimnames = self._stamped_dimnames
        if dimnames is None or stamp != (self._root._moves, self.shape, self.strides):
            return (None,) * self.ndim
        return dimnames

    @_dimnames.setter
    def _dimnames(self, dimnames: Dimnames | None) -> None:
        self._stamped_dimnames = (self._root._moves, self.shape, self.strides), dimnames

    @property
    def _scaled(self) -> dict[str, Any]:
        stamp, scaling = self._stamped_scaling
        if scaling is None or stamp != (self._root._writes, self.shape, self.strides):
            return {}
        return scaling

    @_scaled.setter
    def _scaled(self, scaling: dict[str, Any]) -> None:
        self._stamped_scaling = (self._root._writes, self.shape, self.strides), scaling

    def _state(self) -> dict[str, Any]:
        """What a copy takes along, with whatever a subclass has added."""
        added = {key: value for key, value in vars(self).items() if not hasattr(TrackedArray, key)}
        return {**added, "_dimnames": self._dimnames, "_scaled": deepcopy(self._scaled)}

    def _restore(self, state: dict[str, Any]) -> Self:
        for key, value in state.items():
            setattr(self, key, value)
        return self

    def __getitem__(self, key: Any) -> Any:
        result = super().__getitem__(key)
        if (position := self._element(key)) is not None:
            self._last_reads = (*self._last_reads[-1:], (position, result))
        return result

    def __setitem__(self, key: Any, value: Any) -> None:
        values, root = np.asarray(self), self._root
        root._writes += 1
        if (position := self._element(key)) is not None:
            before = values[position, ...].tobytes()
            values[key] = value
            if before != values[position, ...].tobytes():
                self._note_change(position, value)
            return
        values[key] = value
        # In `x[key] *= 2` the value is the view `x[key]` itself, and nothing moves.
        if (
            isinstance(value, TrackedArray)
            and value._root is root
            and np.asarray(values[key]).__array_interface__ != value.__array_interface__
        ):
            self._note_move(key, value)

    def _element(self, key: Any) -> int | None:
        """The position from the start, if `key` is that of one element of a vector."""
        index = key[0] if type(key) is tuple and len(key) == 1 else key
        if self.ndim == 1 and isinstance(index, int | np.integer) and not isinstance(index, bool):
            return int(index) + len(self) if -len(self) <= index < 0 else int(index)
        return None

    def _note_change(self, position: int, value: object) -> None:
        """Notice `x[i], x[j] = x[j], x[i]`, which is all that shows of a shuffle of a vector.

        The values written must be the very objects just read, since equal ones may be chance.
        NumPy's older shuffle holds the second of them in an array of no dimensions.
        """
        origin = next((place for place, read in self._last_reads if read is value), None)
        source, target = self._last_copy
        if position == source and (origin == target or isinstance(value, np.ndarray)):
            self._root._moves += 1
        self._last_copy = origin, position

    def _note_move(self, key: Any, part: "TrackedArray") -> None:
        """Drop the names along each axis on which copying `part` to `key` may have moved values."""
        dimnames = self._dimnames
        pairs = zip(after_indexing(dimnames, key) or (), part._dimnames, strict=False)
        unmoved = [there for there, here in pairs if there is here]
        self._root._moves += 1
        self._dimnames = tuple(
            labels if any(labels is kept for kept in unmoved) else None for labels in dimnames
        )

    if not TYPE_CHECKING:  # type checkers keep NumPy's own signatures for these
        fill, put = _changing_values("fill"), _changing_values("put")
        sort = _changing_values("sort", moves=True)
        partition = _changing_values("partition", moves=True)


def note_writes(arrays: Iterable[object]) -> None:
    """Record that NumPy has written to these, where they are tracked."""
    for array in arrays:
        if isinstance(array, TrackedArray):
            array._root._writes += 1
