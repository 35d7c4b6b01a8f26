"""The numbers and strings of a serialized object, in each of R's three ways of writing them.

These extend rdata's parsers, which take a short read for a short vector.
"""

import codecs
import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from rdata.parser import CharFlags
from rdata.parser._ascii import ParserASCII
from rdata.parser._xdr import ParserXDR

from .._model.missing import NA
from .value import NA_INTEGER

# A string's header has its encoding's mark from bit 12 on.
_BYTES, _LATIN1, _UTF8 = (
    int(mark) << 12 for mark in (CharFlags.BYTES, CharFlags.LATIN1, CharFlags.UTF8)
)
# R reads "latin1" as Windows-1252, and shows the five bytes which that leaves out as <81>.
_R_LATIN1: Any = {
    byte: bytes([byte]).decode("cp1252", "ignore") or f"<{byte:02x}>" for byte in range(256)
}
_NA_LENGTH = -1


class BinaryStream(ParserXDR):
    """R's usual big-endian form, or the little-endian one of `serialize(xdr = FALSE)`."""

    def __init__(self, payload: bytes, start: int) -> None:
        self.payload, self.position = payload, start + 2
        self.order = ">" if payload.startswith(b"X", start) else "<"

    def parse_int(self) -> int:
        number: int = struct.unpack_from(f"{self.order}i", self.payload, self._advance(4))[0]
        return number

    def parse_string(self, length: int) -> bytes:
        return self.payload[self._advance(length) : self.position]

    def _parse_array_values(self, dtype: DTypeLike, length: int) -> NDArray[Any]:
        stored = np.dtype(dtype).newbyteorder(">" if self.order == ">" else "<")
        start = self._advance(length * stored.itemsize)
        return np.frombuffer(self.payload, stored, length, start).astype(dtype)

    def strings(self, count: int, encoding: str) -> list[str | None]:
        # One tight loop, because row names come by the million.
        payload, end = self.payload, self.position
        header = struct.Struct(f"{self.order}iI").unpack_from
        strings: list[str | None] = []
        for _ in range(count):
            marks, length = header(payload, end)
            end += 8
            if length == _NA_LENGTH % 2**32:
                strings.append(None)
            else:
                raw = payload[end : (end := end + length)]
                strings.append(raw.decode() if raw.isascii() else _decode(raw, marks, encoding))
        self._advance(end - self.position)
        return strings

    def _advance(self, size: int) -> int:
        """Take the next `size` bytes, and say where they start."""
        start = self.position
        if not 0 <= size <= len(self.payload) - start:
            raise EOFError
        self.position += size
        return start


class TextStream(ParserASCII):
    """The form of `ascii = TRUE`, and that of `ascii = NA`, which has doubles in hexadecimal."""

    def __init__(self, payload: bytes, start: int) -> None:
        super().__init__(
            memoryview(payload)[start:], expand_altrep=False, altrep_constructor_dict={}
        )
        self._readline()

    def _readline(self) -> str:
        line = self.file.readline()
        if not line.endswith("\n"):
            raise EOFError
        return line[:-1]

    def parse_int(self) -> int:
        return NA_INTEGER if (line := self._readline()) == "NA" else int(line)

    def _parse_array_values(self, dtype: DTypeLike, length: int) -> NDArray[Any]:
        match np.dtype(dtype).kind:
            case "i":
                return np.array([self.parse_int() for _ in range(length)], dtype)
            case "u":
                return np.array([int(self._readline(), 16) for _ in range(length)], dtype)
        parts = length * np.dtype(dtype).itemsize // 8
        return np.array([_double(self._readline()) for _ in range(parts)]).view(dtype)

    def strings(self, count: int, encoding: str) -> list[str | None]:
        headers = ((self.parse_int(), self.parse_int()) for _ in range(count))
        return [
            None if length == _NA_LENGTH else _decode(self.parse_string(length), marks, encoding)
            for marks, length in headers
        ]


def _double(text: str) -> float:
    return NA if text == "NA" else float.fromhex(text) if "x" in text else float(text)


def _decode(raw: bytes, marks: int, native: str) -> str:
    """A string by its mark, or else in the encoding of the R that wrote it."""
    if marks & _LATIN1:
        return codecs.charmap_decode(raw, "strict", _R_LATIN1)[0]
    if marks & _BYTES:
        return raw.decode("ascii", errors="backslashreplace")
    try:
        return raw.decode("utf-8" if marks & _UTF8 else native)
    except (UnicodeDecodeError, LookupError):
        # An R in the C locale declares ASCII, and passes other bytes through as they came.
        return raw.decode("utf-8", errors="backslashreplace")
