"""An array with R's names, which after any operation are right or absent."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .dimnames import Dimnames, after_indexing, in_common, of_product, resolve
from .errors import RError
from .labels import Labels
from .notebook import html_tables, show_in_ipython
from .numbers import round_array
from .printing import format_value
from .tracked import TrackedArray, note_writes

if TYPE_CHECKING:
    import pandas as pd

# Along one axis, an index that keeps the axis and one that drops it.
_Several = slice | list[str] | list[int]
_One = str | int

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


def _complex_part(name: str) -> property:
    def read(self: "NamedArray") -> Any:
        return getattr(np.ndarray, name).__get__(self)._restore({"_dimnames": self._dimnames})

    return property(read, lambda self, value: np.copyto(read(self), value, casting="unsafe"))


class NamedArray(TrackedArray):
    """A NumPy array that has R's names, can be indexed by them, and prints as R does.

    Values behave as in NumPy, and names never align anything. Indexing, transposing, copying,
    elementwise work, rounding and `@` keep the names; anything else drops them. Assignment keeps
    them, as in R, except for the two steps that shuffles are made of: swapping two elements of
    a vector, and copying a row, column or slice to another place in the same array. Two lists in
    an index select a block if either holds names.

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

    # What may be None is typed `| Any`, so that users' code need not check each time.
    @property
    def rownames(self) -> Labels | Any:
        return self._dimnames[0] if self.ndim == 2 else None

    @rownames.setter
    def rownames(self, labels: Iterable[object] | None) -> None:
        self._rename("rownames", 2, 0, labels)

    @property
    def colnames(self) -> Labels | Any:
        return self._dimnames[1] if self.ndim == 2 else None

    @colnames.setter
    def colnames(self, labels: Iterable[object] | None) -> None:
        self._rename("colnames", 2, 1, labels)

    @property
    def names(self) -> Labels | Any:
        return self._dimnames[0] if self.ndim == 1 else None

    @names.setter
    def names(self, labels: Iterable[object] | None) -> None:
        self._rename("names", 1, 0, labels)

    @property
    def scaled_center(self) -> NDArray[Any] | Any:
        return self._scaled.get("center")

    @scaled_center.setter
    def scaled_center(self, center: NDArray[Any] | None) -> None:
        self._scaled = {**self._scaled, "center": center}

    @property
    def scaled_scale(self) -> NDArray[Any] | Any:
        return self._scaled.get("scale")

    @scaled_scale.setter
    def scaled_scale(self, scale: NDArray[Any] | None) -> None:
        self._scaled = {**self._scaled, "scale": scale}

    def to_pandas(self) -> "pd.DataFrame | pd.Series[Any]":
        """A copy as a data frame, or as a series for a vector, labelled with the names.

        Names that came from pandas are its labels again, so scores join back to their data.
        """
        import pandas as pd

        axes = [None if labels is None else labels.original_index() for labels in self._dimnames]
        holder: Any = pd.Series if self.ndim == 1 else pd.DataFrame
        return holder(np.asarray(self), *axes, copy=True)  # type: ignore[no-any-return]

    def __str__(self) -> str:
        return format_value(self)

    __repr__ = __str__

    _repr_pretty_ = show_in_ipython

    def _repr_html_(self) -> str | None:
        if self.ndim not in (1, 2):
            return None
        scaling = {f"scaled:{name}": v for name, v in self._scaled.items() if v is not None}
        return html_tables({"": self, **scaling})

    def _ipython_key_completions_(self) -> list[str]:
        return [name for labels in self._dimnames if labels for name in labels[:1000]]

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

    # Indexing

    @overload  # type: ignore[override]
    def __getitem__(
        self, key: _Several | tuple[_Several, _Several | _One] | tuple[_One, _Several]
    ) -> "NamedArray": ...
    @overload
    def __getitem__(self, key: Any) -> Any: ...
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
        super().__setitem__(resolve(key, self._dimnames), value)

    def __iter__(self) -> Iterator[Any]:
        return iter(np.asarray(self)) if self.ndim < 2 else (self[i] for i in range(len(self)))

    # Arithmetic

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        outputs = options.get("out", ())
        plain_options = {key: _plain(value) for key, value in options.items()}
        result = getattr(ufunc, method)(*map(_plain, inputs), **plain_options)
        note_writes(inputs[:1] if method == "at" else outputs)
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

    if TYPE_CHECKING:

        def __add__(self, other: Any, /) -> Self: ...
        def __sub__(self, other: Any, /) -> Self: ...  # type: ignore[override]
        def __mul__(self, other: Any, /) -> Self: ...
        def __truediv__(self, other: Any, /) -> Self: ...  # type: ignore[override]
        def __pow__(self, other: Any, /) -> Self: ...  # type: ignore[override]
        def __matmul__(self, other: Any, /) -> Self: ...
        def __radd__(self, other: Any, /) -> Self: ...
        def __rsub__(self, other: Any, /) -> Self: ...  # type: ignore[override]
        def __rmul__(self, other: Any, /) -> Self: ...
        def __rtruediv__(self, other: Any, /) -> Self: ...
        def __abs__(self) -> Self: ...

    def __round__(self, digits: int = 0) -> "NamedArray":
        """R's `round`, which differs from NumPy's `.round()` on decimal ties."""
        return _rebuild(type(self), round_array(np.asarray(self), digits), self._state())

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        result = super().__array_function__(func, types, args, kwargs)
        output = kwargs.get("out")
        note_writes([output, *args[: func in _WRITE_TO_FIRST]])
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
            if not isinstance(labels, Labels):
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


def _plain(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map(_plain, value))
    return np.asarray(value) if isinstance(value, NamedArray) else value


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
