"""Serialized bytes to R values. The format is described in "R Internals", 1.8.

rdata's parser is not used: it lacks raw vectors, misreads falling sequences, and recurses for each
item of a call or workspace, so that one long function costs the whole file.
"""

import struct
from collections.abc import Generator
from typing import Any, TypeAlias

import numpy as np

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
# These are written once and referred to afterwards. Each has this many parts before its attributes.
_SHARED = {"environment": 3, "externalptr": 2, "weakref": 0}
# The empty, base and global environments, the base namespace, and two marks for "no value".
_SINGLETONS = {
    **dict.fromkeys([241, 242, 250, 253], "environment"),
    **dict.fromkeys([251, 252], "missing"),
    254: "NULL",
}
# Environments that are written by name alone: persistent ones, packages and namespaces.
_NAMED_ENVIRONMENTS = (247, 248, 249)
_ALTREP, _REFERENCE = 238, 255
# Byte code has its own marks for the cells of calls, and for cells that it uses more than once.
_CELLS_WITH_ATTRIBUTES, _REPEAT, _FIRST_OF_REPEATS = (239, 240), 243, 244
_CELLS = (TYPE_CODES["pairlist"], TYPE_CODES["language"], *_CELLS_WITH_ATTRIBUTES)
_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10

# Reading one object: it yields the header of each of its parts, and is sent that part.
Reading: TypeAlias = Generator[int, RValue, RValue]


def read(payload: bytes, start: int) -> RValue:
    kind = TextStream if payload.startswith(b"A", start) else BinaryStream
    try:
        return _Reader(kind(payload, start)).whole()
    except RError:
        raise
    # These are how a reader runs off the end of its input, or into nonsense.
    except (EOFError, ValueError, LookupError, TypeError, ArithmeticError, struct.error) as error:
        raise RError("the R object is truncated or damaged") from error


class _Reader:
    def __init__(self, stream: BinaryStream | TextStream) -> None:
        self.stream, self.integer = stream, stream.integer
        self.references: list[RValue] = []
        version, _written_by, _needs = self.integer(), self.integer(), self.integer()
        if version not in (2, 3):
            raise RError(f"it is damaged, or in format version {version}; 2 and 3 can be read")
        self.encoding = stream.text(self.integer()).decode() if version == 3 else "utf-8"

    def whole(self) -> RValue:
        """The object with all its parts. A formula nests once for each term, so none recurses."""
        unfinished = [self._object(self.integer())]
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
            return self.references[(header >> 8 or self.integer()) - 1]
        if code in _NAMED_ENVIRONMENTS:
            self.integer()  # always 0
            self._strings(self.integer())
            return self._remembered(RValue("environment"))
        if code == _ALTREP:
            kind = yield self.integer()
            value = expand(kind, (yield self.integer()))
            value.attributes = _by_name((yield self.integer()))
            return value
        value = RValue(_TYPES[code])
        if value.type == "symbol":
            return self._remembered(RValue("symbol", self._strings(1)[0]))
        if value.type in _CHAINS:
            return (yield from self._chain(value, header))
        if value.type in _DTYPES:
            value.data = self.stream.numbers(_DTYPES[value.type], self._length())
        elif value.type == "character":
            value.data = self._strings(self._length())
        elif value.type in ("list", "expression"):
            value.data = []
            for _ in range(self._length()):
                value.data.append((yield self.integer()))
        else:
            yield from self._step_over(value)
        if header & _HAS_ATTRIBUTES or value.type == "environment":
            value.attributes = _by_name((yield self.integer()))
        return value

    def _chain(self, value: RValue, header: int) -> Reading:
        cells: list[tuple[str | None, RValue]] = []
        while _TYPES.get(header & 0xFF) in _CHAINS:
            if header & _HAS_ATTRIBUTES:
                attributes = _by_name((yield self.integer()))
                value.attributes = value.attributes if cells else attributes
            tag = (yield self.integer()).data if header & _HAS_TAG else None
            cells.append((tag, (yield self.integer())))
            header = self.integer()
        if (last := (yield header)).type != "NULL":
            cells.append((None, last))
        value.data = cells if value.type in ("pairlist", "language") else None
        return value

    def _step_over(self, value: RValue) -> Generator[int, RValue, None]:
        """Pass the body of an object with no counterpart. An S4 object has only attributes."""
        if value.type in _SHARED:
            self._remembered(value)
            if value.type == "environment":
                self.integer()  # whether it is locked
            for _ in range(_SHARED[value.type]):
                yield self.integer()
        elif value.type in ("builtin", "special"):
            self.stream.text(self.integer())
        elif value.type == "bytecode":
            yield from self._step_over_bytecode()

    def _step_over_bytecode(self) -> Generator[int, RValue, None]:
        """Byte code is instructions and constants, and a constant is a call, more code or data."""
        self.integer()  # how many cells are repeated
        yield self.integer()
        parts_left = self.integer()
        while parts_left > 0:
            parts_left -= 1
            if (mark := self.integer()) == _FIRST_OF_REPEATS:
                _position, mark = self.integer(), self.integer()
            if mark == _REPEAT:
                self.integer()
                continue
            if mark in _CELLS_WITH_ATTRIBUTES:
                yield self.integer()
            yield self.integer()  # a cell's tag, inner code's instructions, or the data
            if mark in _CELLS:
                parts_left += 2
            elif mark == TYPE_CODES["bytecode"]:
                parts_left += self.integer()

    def _length(self) -> int:
        if (length := self.integer()) >= 0:
            return length
        return self.integer() << 32 | self.integer() % 2**32  # 2^31 items or more

    def _strings(self, count: int) -> list[str | None]:
        return self.stream.strings(count, self.encoding)

    def _remembered(self, value: RValue) -> RValue:
        self.references.append(value)
        return value


def _by_name(pairlist: RValue) -> dict[str, RValue]:
    return dict(pairlist.data or ())
