"""An R value as R holds it: the form that lies between Python objects and serialized bytes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

# R's NA among integers and logicals.
NA_INTEGER = -(2**31)

ATOMIC = ("logical", "integer", "double", "complex", "character", "raw")

# The number by which the serialization format knows each `typeof`: see "R Internals", 1.1.1.
TYPE_CODES = {
    "symbol": 1,
    "pairlist": 2,
    "closure": 3,
    "environment": 4,
    "promise": 5,
    "language": 6,
    "special": 7,
    "builtin": 8,
    "logical": 10,
    "integer": 13,
    "double": 14,
    "complex": 15,
    "character": 16,
    "...": 17,
    "list": 19,
    "expression": 20,
    "bytecode": 21,
    "externalptr": 22,
    "weakref": 23,
    "raw": 24,
    "S4": 25,
    "NULL": 254,
}


@dataclass
class RValue:
    """An R value, with its attributes.

    `type` is R's `typeof`, and decides what `data` is:

    logical, integer     flat int32 array, by column, with `NA_INTEGER` for NA
    double, complex      flat array, by column
    raw                  flat uint8 array
    character            list of str, with None for NA
    list, expression     list of RValue
    symbol               its name
    language, pairlist   list of (name or None, RValue); in a call, the function comes first
    any other            None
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
