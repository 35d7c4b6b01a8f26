"""R's named list, the base of every result."""

import inspect
import pickle
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self

from .notebook import html_tables, show_in_ipython
from .printing import format_list, is_lazy


@dataclass
class _Lazy:
    """Pickles as the lazy result in it, whose pipeline may hold lambdas that `pickle` refuses."""

    result: object

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return pickle.loads, (import_module("cloudpickle").dumps(self.result),)  # Dask needs it.


class RList:
    """A result with named fields in R's order, read as `s.d` or `s["d"]`.

    A subclass declares its fields as annotations, with `_` for a dot in R's name. A field that R
    leaves out reads as None and is not among the keys. Names that start with `_` are private.
    """

    _r_class: ClassVar[tuple[str, ...]] = ()
    _fields: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        declared = [name for name in inspect.get_annotations(cls) if not name.startswith("_")]
        cls._fields = tuple(dict.fromkeys([*cls._fields, *declared]))
        for name in declared:
            setattr(cls, name, None)

    def __init__(self, **fields: object) -> None:
        for name, value in fields.items():
            self._assign(name, value)

    def keys(self) -> list[str]:
        """The names of the fields that are present, in R's order."""
        return [name for name in self._fields if getattr(self, name) is not None]

    def __getitem__(self, key: str | int) -> Any:
        return getattr(self, self._field(key))

    def __setitem__(self, key: str | int, value: object) -> None:
        setattr(self, self._field(key), value)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and key.replace(".", "_") in self.keys()

    def __len__(self) -> int:
        return len(self.keys())

    def __iter__(self) -> NoReturn:
        # NumPy's order is u, s, vh and R's is d, u, v: unpacking would mix them up silently.
        example = ", ".join(f"result.{name}" for name in self.keys())
        raise TypeError(
            f"{type(self).__name__} results cannot be unpacked or iterated: "
            f"take the fields by name ({example}), or use dict(result)"
        )

    def __getstate__(self) -> dict[str, object]:
        return {name: _Lazy(x) if is_lazy(x) else x for name, x in vars(self).items()}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __str__(self) -> str:
        return self._format(None)

    def __repr__(self) -> str:
        return str(self)

    _repr_pretty_ = show_in_ipython

    def _repr_html_(self) -> str:
        return html_tables(self._tables())

    def _ipython_key_completions_(self) -> list[str]:
        return self.keys()

    def _assign(self, name: str, value: object) -> None:
        if name not in self._fields and not name.startswith("_"):
            raise AttributeError(self._unknown(name))
        object.__setattr__(self, name, value)

    if not TYPE_CHECKING:  # a type checker that saw this would accept any misspelt field
        __setattr__ = _assign

    def _field(self, key: str | int) -> str:
        if not isinstance(key, str):
            return self.keys()[key]
        if (name := key.replace(".", "_")) not in self._fields:
            raise KeyError(self._unknown(key))
        return name

    def _unknown(self, name: str) -> str:
        return f"{type(self).__name__} has no field {name!r}; it has {', '.join(self._fields)}"

    def _format(self, digits: int | None) -> str:
        """R's `print(x, digits)`, where None is R's default."""
        return format_list(self._by_r_name(), digits)

    def _tables(self) -> dict[str, object]:
        """What a notebook shows, by title."""
        return self._by_r_name()

    def _by_r_name(self) -> dict[str, object]:
        return {name.replace("_", "."): self[name] for name in self.keys()}
