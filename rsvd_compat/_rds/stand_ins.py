"""What stands for an R value where Python has no type of its own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any


@dataclass(frozen=True, repr=False)
class RPlaceholder:
    """Holds the place of an R object that could not be converted, such as a function.

    Attributes
    ----------
    type : str
        R's `typeof`.
    classes : tuple of str
        R's class attribute, if it has one.
    reason : str
        Why it was not converted.

    Examples
    --------
    >>> RPlaceholder("closure", (), "has no counterpart in Python")
    <R object of type 'closure' has no counterpart in Python>
    """

    type: str
    classes: tuple[str, ...]
    reason: str

    def __str__(self) -> str:
        what = f"class '{self.classes[0]}'" if self.classes else f"type '{self.type}'"
        return f"R object of {what} {self.reason}"

    def __repr__(self) -> str:
        return f"<{self}>"


class NamedList(list[Any]):
    """A character vector, or a list that no dict could hold, with R's names and attributes.

    Names belong to the items as they were read, so they are None once the list has changed.
    """

    def __init__(
        self,
        items: Iterable[Any] = (),
        names: Sequence[str | None] | None = None,
        attributes: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(items)
        self._named, self._names, self.attributes = tuple(self), names, attributes or {}

    @property
    def names(self) -> list[str | None] | None:
        # Scalars go by their text, since a pickle makes them anew and NaN does not equal itself.
        unchanged = len(self) == len(self._named) and all(
            now is then or (isinstance(now, str | Number) and repr(now) == repr(then))
            for now, then in zip(self, self._named, strict=True)
        )
        return list(self._names) if self._names is not None and unchanged else None
