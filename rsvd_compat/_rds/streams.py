"""The numbers and strings of a serialized object, in each of R's three ways of writing them."""

import codecs
import io
import struct
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._model.missing import NA
from .value import NA_INTEGER

# The marks of encoding in a string's header.
_BYTES, _LATIN1, _UTF8 = 1 << 13, 1 << 14, 1 << 15
# R reads "latin1" as Windows-1252, and shows the five bytes which that leaves out as <81>.
_R_LATIN1: Any = {
    byte: bytes([byte]).decode("cp1252", "ignore") or f"<{byte:02x}>" for byte in range(256)
}
_NA_LENGTH = -1


class BinaryStream:
    """R's usual big-endian form, or the little-endian one of `serialize(xdr = FALSE)`."""

    def __init__(self, payload: bytes, start: int) -> None:
        self.payload, self.position = payload, start + 2
        self.order: Literal[">", "<"] = ">" if payload.startswith(b"X", start) else "<"
        self._unpack_integer = struct.Struct(f"{self.order}i").unpack_from

    def integer(self) -> int:
        number: int = self._unpack_integer(self.payload, self.position)[0]
        self.position += 4
        return number

    def text(self, length: int) -> bytes:
        return self.payload[self._advance(length) : self.position]

    def numbers(self, dtype: DTypeLike, length: int) -> NDArray[Any]:
        stored = np.dtype(dtype).newbyteorder(self.order)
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


class TextStream:
    """The form of `ascii = TRUE`, and that of `ascii = NA`, which has doubles in hexadecimal."""

    def __init__(self, payload: bytes, start: int) -> None:
        self.lines = io.BytesIO(payload)
        self.lines.seek(start)
        self._line()

    def _line(self) -> str:
        line = self.lines.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        return line.rstrip(b"\r\n").decode("ascii")

    def text(self, length: int) -> bytes:
        # The escapes are C's, which Python shares but for the one of a question mark.
        raw = codecs.decode(self._line().replace("\\?", "?"), "unicode_escape").encode("latin-1")
        if len(raw) != length:
            raise EOFError
        return raw

    def integer(self) -> int:
        return NA_INTEGER if (line := self._line()) == "NA" else int(line)

    def numbers(self, dtype: DTypeLike, length: int) -> NDArray[Any]:
        match np.dtype(dtype).kind:
            case "i":
                return np.array([self.integer() for _ in range(length)], dtype)
            case "u":
                return np.array([int(self._line(), 16) for _ in range(length)], dtype)
        parts = length * np.dtype(dtype).itemsize // 8
        return np.array([_double(self._line()) for _ in range(parts)]).view(dtype)

    def strings(self, count: int, encoding: str) -> list[str | None]:
        headers = ((self.integer(), self.integer()) for _ in range(count))
        return [
            None if length == _NA_LENGTH else _decode(self.text(length), marks, encoding)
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
