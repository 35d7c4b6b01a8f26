"""An R value as R holds it: the form that lies between Python objects and serialized bytes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

# R's NA among integers and logicals.
NA_INTEGER = -(2**31)

# R's `typeof`, for each of rdata's names.
TYPEOF = {
    "LGL": "logical",
    "INT": "integer",
    "REAL": "double",
    "CPLX": "complex",
    "STR": "character",
    "VEC": "list",
    "SYM": "symbol",
    "LANG": "language",
    "LIST": "pairlist",
    "NILVALUE": "NULL",
    "CLO": "closure",
    "BUILTIN": "builtin",
    "ENV": "environment",
    "GLOBALENV": "environment",
    "EXPR": "expression",
}


@dataclass
class RValue:
    """An R value, with its attributes.

    `type` is R's `typeof`, and decides what `data` is:

    logical, integer   flat int32 array, by column, with `NA_INTEGER` for NA
    double, complex    flat array, by column
    character          list of str, with None for NA
    list               list of RValue
    symbol             its name
    language           list of (argument name or None, RValue), the function first
    any other          None
    """

    type: str
    data: Any = None
    attributes: dict[str, "RValue"] = field(default_factory=dict)

    def attribute(self, name: str) -> Any:
        """The data of an attribute, or None when there is no such attribute."""
        return self.attributes[name].data if name in self.attributes else None

    @property
    def classes(self) -> list[str]:
        return self.attribute("class") or []


def character(*strings: str) -> RValue:
    return RValue("character", list(strings))


def integer(*numbers: int) -> RValue:
    return RValue("integer", np.array(numbers, dtype=np.int32))
