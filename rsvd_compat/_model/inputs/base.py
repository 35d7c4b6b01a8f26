"""What every holder of data can do, and how an object's holder is found."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from numpy.typing import NDArray

from ..._numerics.arrays import Array
from ..._numerics.sources.base import ArraySource, Source
from ..cells import NotNumericError
from ..errors import RError
from ..labels import Labels
from ..named import named

NOT_NUMERIC = "'x' must be numeric or complex"


@dataclass(slots=True)
class Matrix:
    """An argument as R would see it. The numbers may still be in the caller's memory."""

    source: Source
    rownames: Labels | None = None
    colnames: Labels | None = None
    is_vector: bool = False
    holder: "Holder | None" = None
    """Where the numbers came from."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape

    @property
    def is_complex(self) -> bool:
        return self.source.dtype.kind == "c"

    def dense(self) -> Array:
        """All the numbers as float64 or complex128. Never write to them."""
        return self.source.dense()

    def with_fixed_rows(self) -> "Matrix":
        """This matrix, computed once with its row names if their order could change."""
        if self.source.has_fixed_order or self.holder is None:
            return self
        return holder_of(self.holder.in_memory()).as_matrix()


class Holder(ABC):
    """The user's `data`, with what is particular to its library."""

    is_frame = False
    """Whether R would call it a data frame."""

    def __init__(self, data: Any) -> None:
        self.data = data

    @abstractmethod
    def matrix(self) -> Matrix:
        """The numbers and names, with nothing large copied. Raises NotNumericError."""

    def colnames(self) -> Labels | None:
        """The column names, without a look at any value."""
        return None

    def take_columns(self, positions: list[int]) -> "Holder":
        return holder_of(self.data[:, positions])

    def slice_columns(self, start: int, stop: int) -> "Holder":
        """Neighbouring columns, as a view where the library has them."""
        return holder_of(self.data[:, start:stop])

    def in_memory(self) -> Any:
        """The data as a pandas object or a NumPy array."""
        return self.data

    def wrap(self, values: Any, rownames: Labels | None, colnames: Labels | None) -> Any:
        """A result that has a row for each of the data's, as the user gets it."""
        return named(values, rownames, colnames)

    def na_cells(self) -> NDArray[Any] | None:
        """For a library in which NaN stands for R's NA, where the data has it."""
        return None

    def record(self) -> tuple[Mapping[Any, Any], object] | None:
        """If the data can be one observation: its values by name, and its own name or None."""
        return None

    def as_matrix(self, argument: str = "x", not_numeric: str = NOT_NUMERIC) -> Matrix:
        """`matrix`, or an error in R's words `not_numeric` that goes on to name the cause."""
        try:
            matrix = self.matrix()
        except NotNumericError as error:
            raise RError(f"{not_numeric}: {error.explain(argument, self.colnames())}") from None
        matrix.holder = self
        return matrix


class Column(Holder):
    """What can be a variable in a formula."""

    @abstractmethod
    def numbers(self) -> Array:
        """The values with a numeric dtype. Raises NotNumericError."""

    @abstractmethod
    def missing(self) -> NDArray[Any]:
        """Which values are missing, whatever their type."""

    @abstractmethod
    def is_logical(self) -> bool: ...

    def rownames(self) -> Labels | None:
        return None

    def matrix(self) -> Matrix:
        return Matrix(ArraySource(self.numbers()[:, None]), self.rownames(), is_vector=True)

    def elements(self) -> Any:
        """The values as a vector from which a list of positions selects."""
        return self.data


class Frame(Holder):
    """A data frame in memory, which can be the data of a formula."""

    is_frame = True

    @abstractmethod
    def column(self, position: int) -> Column: ...

    @abstractmethod
    def is_plain(self) -> bool:
        """Whether the types alone show that every column has real numbers."""

    @abstractmethod
    def slice_columns(self, start: int, stop: int) -> "Frame": ...

    def colnames(self) -> Labels:
        return Labels(self.data.columns)

    def index(self) -> Any:
        """The pandas index, if there is one."""
        return None

    @staticmethod
    def numbers_by_column(columns: Iterable[Column]) -> list[Array]:
        """Each column's numbers. The error for one that has none lists the others that fail."""
        converted: list[Array] = []
        faults: dict[int, NotNumericError] = {}
        for position, column in enumerate(columns):
            try:
                converted.append(column.numbers())
            except NotNumericError as error:
                faults[position] = error
        if faults:
            first, *others = faults
            faults[first].column, faults[first].other_columns = first, others
            raise faults[first]
        return converted


Maker = TypeVar("Maker", bound=Callable[[Any], Holder])
_MAKERS: dict[tuple[str, str], Callable[[Any], Holder]] = {}


def holds(module: str, *names: str) -> Callable[[Maker], Maker]:
    """Mark what makes the holder for these classes of `module`, and for their subclasses."""

    def register(maker: Maker) -> Maker:
        _MAKERS.update({(module, name): maker for name in names})
        return maker

    return register


def holder_of(value: object) -> Holder:
    """The holder for `value`. An object of an unknown type gets one that has no matrix."""
    return _maker_for(type(value))(value)  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _maker_for(kind: type) -> Callable[[Any], Holder]:
    if issubclass(kind, Holder):
        return lambda holder: holder
    # No library is imported: if one of its objects exists, it is loaded already.
    loaded = {
        getattr(sys.modules.get(module), name, None): maker
        for (module, name), maker in _MAKERS.items()
    }
    return next(loaded[base] for base in kind.__mro__ if base in loaded)
