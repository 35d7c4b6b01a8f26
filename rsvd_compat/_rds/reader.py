"""Serialized bytes to R values. The format is described in "R Internals", 1.8.

rdata's parser steps over environments, pointers and byte code. Data is read here, because rdata
lacks raw vectors, misreads falling sequences, and recurses once for each item of a pairlist.
"""

import struct
from collections.abc import Callable, Generator
from typing import Any, TypeAlias

import numpy as np
from rdata.parser import RObject, RObjectType
from rdata.parser._parser import BYTECODE_SPECIAL_SET, Parser

from .._model.errors import RError
from .altrep import expand
from .streams import BinaryStream, TextStream
from .value import TYPE_CODES, RValue

_TYPES = {code: name for name, code in TYPE_CODES.items()}
_DTYPES = {
    "logical": np.int32,
    "integer": np.int32,
    "double": np.float64,
    "complex": np.complex128,
    "raw": np.uint8,
}
# These are written as chains of cells, each with a tag, a value and the rest of the chain.
_CHAINS = ("pairlist", "language", "closure", "promise", "...")
# The empty, base and global environments, the base namespace, and two marks for "no value".
_SINGLETONS = {
    **dict.fromkeys([241, 242, 250, 253], "environment"),
    **dict.fromkeys([251, 252], "missing"),
    254: "NULL",
}
# Environments that are written by name alone: persistent ones, packages and namespaces.
_NAMED_ENVIRONMENTS = (247, 248, 249)
_ALTREP, _REFERENCE = 238, 255
_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10

# Reading one object. It yields the header of each part, and is sent that part.
Reading: TypeAlias = Generator[int, RValue, RValue]


def read(payload: bytes, start: int) -> RValue:
    kind = _TextReader if payload.startswith(b"A", start) else _BinaryReader
    try:
        return kind(payload, start).document()
    except RecursionError:
        raise RError("the R object has environments or code nested too deeply") from None
    # These are how a parser runs off the end of its input, or into nonsense.
    except (
        *(EOFError, ValueError, LookupError, TypeError, OverflowError),
        *(AssertionError, NotImplementedError, struct.error),
    ) as error:
        raise RError("the R object is truncated or damaged") from error


class _Reader(Parser):
    """The structure of objects, over the numbers and strings of either stream."""

    _unread: int | None = None
    strings: Callable[[int, str], list[str | None]]

    def document(self) -> RValue:
        self.references: list[Any] = []
        self.encoding = self.parse_extra_info(self.parse_versions()).encoding or "utf-8"
        return self._whole(self.parse_int())

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: int | None = None
    ) -> Any:
        """What rdata calls for each part of an object that it steps over."""
        if info_int is None or RObjectType(info_int) not in BYTECODE_SPECIAL_SET:
            return self._whole(self.parse_int())
        if info_int == RObjectType.ATTRLIST.value:  # rdata knows only its twin, laid out the same
            info_int = RObjectType.ATTRLANG.value
        return super().parse_R_object(reference_list, bytecode_rep_list, info_int)

    def _whole(self, header: int) -> RValue:
        """An object with all its parts. A formula nests once for each term, so none recurses."""
        unfinished = [self._object(header)]
        part: Any = None
        while unfinished:
            try:
                unfinished.append(self._object(unfinished[-1].send(part)))
                part = None
            except StopIteration as finished:
                unfinished.pop()
                part = finished.value
        return part  # type: ignore[no-any-return]

    def _object(self, header: int) -> Reading:
        code = header & 0xFF
        if code in _SINGLETONS:
            return RValue(_SINGLETONS[code])
        if code == _REFERENCE:
            earlier = self.references[(header >> 8 or self.parse_int()) - 1]
            return earlier if isinstance(earlier, RValue) else _opaque(earlier)
        if code in _NAMED_ENVIRONMENTS:
            self.parse_int()
            self.strings(self.parse_int(), self.encoding)
            return self._remembered(RValue("environment"))
        if code == _ALTREP:
            kind = yield self.parse_int()
            value = expand(kind, (yield self.parse_int()))
            value.attributes = _by_name((yield self.parse_int()))
            return value
        value = RValue(_TYPES[code])
        if value.type in _CHAINS:
            return (yield from self._chain(value, header))
        if value.type == "symbol":
            return self._remembered(RValue("symbol", self.strings(1, self.encoding)[0]))
        if value.type in _DTYPES:
            value.data = self._parse_array_values(_DTYPES[value.type], self._length())
        elif value.type == "character":
            value.data = self.strings(self._length(), self.encoding)
        elif value.type in ("list", "expression"):
            value.data = []
            for _ in range(self._length()):
                value.data.append((yield self.parse_int()))
        elif value.type == "weakref":
            self._remembered(value)
        else:
            self._unread = header
            return _opaque(super().parse_R_object(self.references))
        if header & _HAS_ATTRIBUTES:
            value.attributes = _by_name((yield self.parse_int()))
        return value

    def _chain(self, value: RValue, header: int) -> Reading:
        cells: list[tuple[str | None, RValue]] = []
        while _TYPES.get(header & 0xFF) in _CHAINS:
            if header & _HAS_ATTRIBUTES:
                attributes = _by_name((yield self.parse_int()))
                value.attributes = value.attributes if cells else attributes
            tag = (yield self.parse_int()).data if header & _HAS_TAG else None
            cells.append((tag, (yield self.parse_int())))
            header = self.parse_int()
        if (last := (yield header)).type != "NULL":
            cells.append((None, last))
        value.data = cells if value.type in ("pairlist", "language") else None
        return value

    def _length(self) -> int:
        if (length := self.parse_int()) >= 0:
            return length
        return self.parse_int() << 32 | self.parse_int() % 2**32  # 2^31 items or more

    def _remembered(self, value: RValue) -> RValue:
        self.references.append(value)
        return value

    def parse_int(self) -> int:
        """The next integer, which is a header again if rdata is to read that object."""
        unread, self._unread = self._unread, None
        return super().parse_int() if unread is None else unread


class _BinaryReader(_Reader, BinaryStream):
    pass


class _TextReader(_Reader, TextStream):
    pass


def _opaque(node: RObject) -> RValue:
    """An object that rdata stepped over. Its attributes hold its class, and S4's slots."""
    attributes: Any = node.attributes
    return RValue(_TYPES[node.info.type.value], None, _by_name(attributes) if attributes else {})


def _by_name(pairlist: RValue) -> dict[str, RValue]:
    return dict(pairlist.data or ())
