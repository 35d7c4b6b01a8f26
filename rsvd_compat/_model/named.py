"""An array with R's names, which after any operation are right or absent."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .dimnames import Dimnames, after_indexing, in_common, of_product, resolve
from .errors import RError
from .labels import Labels
from .numbers import r_round
from .printing import format_value

if TYPE_CHECKING:
    import pandas as pd

# NumPy functions that work only through the methods, indexing and ufuncs that keep names right.
_KEEP_NAMES = {
    *(np.transpose, np.swapaxes, np.moveaxis, np.flip, np.flipud, np.fliplr),
    *(np.round, np.around, np.clip, np.real, np.imag, np.nan_to_num),
}
_WRITE_TO_FIRST = {np.copyto, np.put, np.putmask, np.place, np.put_along_axis, np.fill_diagonal}


def _keeping_everything(method: str) -> Callable[..., Any]:
    def keep(self: "NamedArray", *args: Any, **options: Any) -> Any:
        state = self._state()
        result = getattr(np.ndarray, method)(self, *args, **options)
        if method == "round" and type(result) is np.ndarray:
            result = result.view(type(self))
        if not isinstance(result, NamedArray) or result.shape != self.shape:
            return result
        if result.dtype.kind != self.dtype.kind:
            state["_scaled"] = {}
        return result._restore(state)

    return keep


def _changing_values(method: str, *, reorders: bool = False) -> Callable[..., None]:
    def change(self: "NamedArray", *args: Any, **options: Any) -> None:
        getattr(np.ndarray, method)(self, *args, **options)
        self._root._writes += 1
        self._root._sorts += reorders

    return change


def _complex_part(name: str) -> property:
    def read(self: "NamedArray") -> Any:
        return getattr(np.ndarray, name).__get__(self)._restore({"_dimnames": self._dimnames})

    return property(read, lambda self, value: np.copyto(read(self), value, casting="unsafe"))


class NamedArray(np.ndarray[Any, np.dtype[Any]]):
    """A NumPy array that has R's names, can be indexed by them, and prints as R does.

    Values behave as in NumPy, and names never align anything. Indexing, transposing, copying,
    elementwise work, rounding and `@` keep the names; anything else drops them. Assigning to
    elements keeps them, as in R, unless it moves a part of the array to another place in it.
    Two lists in an index select a block if either holds names.

    Attributes
    ----------
    rownames, colnames : sequence of str, or None
        The names of a matrix.
    names : sequence of str, or None
        The names of a vector.
    scaled_center, scaled_scale : array or None
        What `scale` subtracted and divided by. Dropped when the values change.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> rotation = prcomp(datasets.load("USArrests"), scale=True).rotation
    >>> rotation[["Murder", "Rape"], :2].round(2)
             PC1   PC2
    Murder -0.54 -0.42
    Rape   -0.54  0.17
    """

    # NumPy makes new arrays without these, so nothing is inherited unless a rule passes it on.
    _labels: Dimnames | None = None
    _scaling: dict[str, Any] | None = None
    # Views share their values, so a change made through one must reach the others. The array
    # that the views come from counts the changes; names and scaling note the count they saw,
    # and the layout, which `resize` and assigning to `shape` change.
    _sorts = _writes = 0
    _labels_stamp: object = None
    _scaling_stamp: object = None

    @property
    def rownames(self) -> Labels | None:
        return self._dimnames[0] if self.ndim == 2 else None

    @rownames.setter
    def rownames(self, labels: Iterable[object] | None) -> None:
        self._rename("rownames", 2, 0, labels)

    @property
    def colnames(self) -> Labels | None:
        return self._dimnames[1] if self.ndim == 2 else None

    @colnames.setter
    def colnames(self, labels: Iterable[object] | None) -> None:
        self._rename("colnames", 2, 1, labels)

    @property
    def names(self) -> Labels | None:
        return self._dimnames[0] if self.ndim == 1 else None

    @names.setter
    def names(self, labels: Iterable[object] | None) -> None:
        self._rename("names", 1, 0, labels)

    @property
    def scaled_center(self) -> NDArray[Any] | None:
        return self._scaled.get("center")

    @scaled_center.setter
    def scaled_center(self, center: NDArray[Any] | None) -> None:
        self._scaled = {**self._scaled, "center": center}

    @property
    def scaled_scale(self) -> NDArray[Any] | None:
        return self._scaled.get("scale")

    @scaled_scale.setter
    def scaled_scale(self, scale: NDArray[Any] | None) -> None:
        self._scaled = {**self._scaled, "scale": scale}

    def to_pandas(self) -> "pd.DataFrame | pd.Series[Any]":
        """A copy as a data frame, or as a series for a vector, labelled with the names."""
        import pandas as pd

        axes = [None if labels is None else list(labels) for labels in self._dimnames]
        holder: Any = pd.Series if self.ndim == 1 else pd.DataFrame
        return holder(np.asarray(self), *axes, copy=True)  # type: ignore[no-any-return]

    def __str__(self) -> str:
        return format_value(self)

    __repr__ = __str__

    def _ipython_key_completions_(self) -> list[str]:
        return [name for labels in self._dimnames if labels for name in labels[:1000]]

    # Bookkeeping

    @property
    def _root(self) -> "NamedArray":
        base = self.base
        return base._root if isinstance(base, NamedArray) else self

    @property
    def _dimnames(self) -> Dimnames:
        if self._labels is None or self._labels_stamp != (
            self._root._sorts,
            self.shape,
            self.strides,
        ):
            return (None,) * self.ndim
        return self._labels

    @_dimnames.setter
    def _dimnames(self, dimnames: Dimnames | None) -> None:
        self._labels, self._labels_stamp = dimnames, (self._root._sorts, self.shape, self.strides)

    @property
    def _scaled(self) -> dict[str, Any]:
        if self._scaling is None or self._scaling_stamp != (
            self._root._writes,
            self.shape,
            self.strides,
        ):
            return {}
        return self._scaling

    @_scaled.setter
    def _scaled(self, scaling: dict[str, Any]) -> None:
        self._scaling, self._scaling_stamp = scaling, (self._root._writes, self.shape, self.strides)

    def _rename(self, what: str, ndim: int, axis: int, labels: Iterable[object] | None) -> None:
        if self.ndim != ndim:
            raise RError(f"attempt to set '{what}' on an array of {self.ndim} dimension(s)")
        if isinstance(labels, str):
            labels = [labels]
        elif isinstance(labels, np.ndarray):
            labels = np.array(labels).ravel()
        dimnames: list[Any] = list(self._dimnames)
        dimnames[axis] = labels
        self._dimnames = _checked(dimnames, self.shape)

    def _state(self) -> dict[str, Any]:
        """What a copy takes along, with whatever a subclass has added."""
        added = {key: value for key, value in vars(self).items() if not hasattr(NamedArray, key)}
        return {**added, "_dimnames": self._dimnames, "_scaled": deepcopy(self._scaled)}

    def _restore(self, state: dict[str, Any]) -> Self:
        for key, value in state.items():
            setattr(self, key, value)
        return self

    # Indexing

    def __getitem__(self, key: Any) -> Any:
        dimnames = self._dimnames
        key = resolve(key, dimnames)
        result = super().__getitem__(key)
        if not isinstance(result, NamedArray):
            return result
        if type(result) is not NamedArray:  # as in R, a part does not have the whole's class
            result = result.view(NamedArray)
        result._dimnames = after_indexing(dimnames, key)
        return result

    def __setitem__(self, key: Any, value: Any) -> None:
        dimnames = self._dimnames
        key = resolve(key, dimnames)
        super().__setitem__(key, value)
        root = self._root
        root._writes += 1
        if isinstance(value, NamedArray) and value._root is root and not _is_at(self, key, value):
            # Values moved within the array, as in a shuffle, and left their names behind.
            unmoved = [
                labels
                for labels, given in zip(
                    after_indexing(dimnames, key) or (), value._dimnames, strict=False
                )
                if labels is given
            ]
            root._sorts += 1
            self._dimnames = tuple(
                labels if any(labels is kept for kept in unmoved) else None for labels in dimnames
            )

    def __iter__(self) -> Iterator[Any]:
        return iter(np.asarray(self)) if self.ndim < 2 else (self[i] for i in range(len(self)))

    # Arithmetic

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        outputs = options.get("out", ())
        plain_options = {key: _plain(value) for key, value in options.items()}
        result = getattr(ufunc, method)(*map(_plain, inputs), **plain_options)
        _note_writes(inputs[:1] if method == "at" else outputs)
        results = result if isinstance(result, tuple) else (result,)
        dimnames = None
        if method == "__call__" and isinstance(results[0], np.ndarray):
            dimnames = _result_names(ufunc, inputs, outputs, options, results[0].shape)
        wrapped = []
        for value, output in zip(results, outputs or [None] * len(results), strict=True):
            if output is not None:
                value = output
            elif dimnames is not None and type(value) is np.ndarray:
                value = value.view(NamedArray)
            if isinstance(value, NamedArray):
                value._dimnames = dimnames
            wrapped.append(value)
        return tuple(wrapped) if isinstance(result, tuple) else wrapped[0]

    def __round__(self, digits: int = 0) -> "NamedArray":
        """R's `round`, which differs from NumPy's `.round()` on decimal ties."""
        values = np.array(self)
        if values.dtype.kind != "b":
            for part in (values.real, values.imag) if np.iscomplexobj(values) else (values,):
                part[...] = r_round(part, digits)
        return _rebuild(type(self), values, self._state())

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        result = super().__array_function__(func, types, args, kwargs)
        output = kwargs.get("out")
        _note_writes([output, *args[: func in _WRITE_TO_FIRST]])
        return result if func in _KEEP_NAMES or result is output else _plain(result)

    # Copies and pickles

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), np.asarray(self), self._state())

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return self.__reduce__()

    if not TYPE_CHECKING:  # type checkers keep NumPy's own signatures for these
        copy, __copy__, __deepcopy__, astype, round = map(
            _keeping_everything, ["copy", "__copy__", "__deepcopy__", "astype", "round"]
        )
        real, imag = _complex_part("real"), _complex_part("imag")
        fill, put = _changing_values("fill"), _changing_values("put")
        sort = _changing_values("sort", reorders=True)
        partition = _changing_values("partition", reorders=True)

        def transpose(self, *axes):
            result = super().transpose(*axes)
            order = axes[0] if len(axes) == 1 else axes or None
            order = range(self.ndim)[::-1] if order is None else np.ravel(order)
            result._dimnames = tuple(self._dimnames[axis] for axis in order)
            return result

        def swapaxes(self, axis1, axis2):
            order = list(range(self.ndim))
            order[axis1], order[axis2] = order[axis2], order[axis1]
            return self.transpose(order)

        T = property(transpose)


def named(values: ArrayLike, *dimnames: Iterable[object] | None) -> NamedArray:
    """Wrap `values` without copying, with labels or None for each axis."""
    array = np.asarray(values).view(NamedArray)
    if dimnames:
        array._dimnames = _checked(dimnames, array.shape)
    return array


def _checked(dimnames: Iterable[Any], shape: tuple[int, ...]) -> Dimnames:
    checked: list[Labels | None] = []
    for labels, extent in zip(dimnames, shape, strict=True):
        if labels is not None:
            if type(labels) is not Labels:
                labels = Labels(labels)
            if len(labels) != extent:
                raise RError(
                    f"length of 'dimnames' [{len(checked) + 1}] not equal to array extent: "
                    f"{len(labels)} names for {extent}"
                )
        checked.append(labels)
    return tuple(checked)


def _rebuild(kind: type[NamedArray], values: NDArray[Any], state: dict[str, Any]) -> NamedArray:
    return values.view(kind)._restore(state)


def _is_at(array: NamedArray, key: Any, value: NamedArray) -> bool:
    """Whether `value` is the view `array[key]` itself, as in `array[key] *= 2`."""
    return np.asarray(np.asarray(array)[key]).__array_interface__ == value.__array_interface__


def _plain(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map(_plain, value))
    return np.asarray(value) if isinstance(value, NamedArray) else value


def _note_writes(arrays: Iterable[object]) -> None:
    for array in arrays:
        if isinstance(array, NamedArray):
            array._root._writes += 1


def _result_names(
    ufunc: np.ufunc,
    inputs: tuple[Any, ...],
    outputs: tuple[Any, ...],
    options: dict[str, Any],
    shape: tuple[int, ...],
) -> Dimnames | None:
    if ufunc is np.matmul and "axes" not in options:
        return of_product(
            *(x._dimnames if isinstance(x, NamedArray) else (None,) * np.ndim(x) for x in inputs)
        )
    whole = [x for x in (*inputs, *outputs) if isinstance(x, NamedArray) and x.shape == shape]
    return in_common([x._dimnames for x in whole]) if whole and not ufunc.signature else None
