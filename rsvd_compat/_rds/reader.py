"""Serialized bytes to R values, through rdata's parser."""

import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from rdata.parser import (
    DEFAULT_ALTREP_MAP,
    CharFlags,
    RExtraInfo,
    RObject,
    RObjectInfo,
    RObjectType,
    RVersions,
    parse_data,
)
from rdata.parser._xdr import ParserXDR

from .._model.errors import RError
from .._model.missing import NA, is_na
from .._model.numbers import format_numbers
from .value import NA_INTEGER, TYPEOF, RValue

_XDR = b"X\n"
_LATIN1, _UTF8 = int(CharFlags.LATIN1), int(CharFlags.UTF8)
_HAS_ATTRIBUTES = 1 << 9
# The base namespace and the unbound value, which turn up in the environment of a formula.
_UNKNOWN_TO_RDATA = (250, 252)


def read(payload: bytes) -> RValue:
    try:
        if payload.startswith(_XDR):
            document = _Parser(payload).parse_all()
        else:
            document = parse_data(payload, altrep_constructor_dict=_ALTREP, extension=".rds")
        return _value(document.object, document.extra.encoding)
    except NotImplementedError as error:
        raise RError(f"the R object has a part with no counterpart in Python: {error}") from None
    except RecursionError:
        raise RError("the R object is nested too deeply, as by a very long formula") from None
    # These are how the parser runs off the end of its input, or into nonsense.
    except (EOFError, ValueError, LookupError, AssertionError, struct.error) as error:
        raise RError("the R object is truncated or damaged") from error


class _Strings(list[str | None]):
    """The items of a character vector, already decoded."""


class _Parser(ParserXDR):
    """Adds what rdata leaves out: it notices a short read, and takes long text vectors quickly."""

    def __init__(self, payload: bytes) -> None:
        # Given bytes rather than a view, the parser does not copy them.
        super().__init__(payload, expand_altrep=True, altrep_constructor_dict=_ALTREP)  # type: ignore[arg-type]
        self.file.seek(len(_XDR))
        self.size = len(payload)
        self.encoding: str | None = None

    def parse_extra_info(self, versions: RVersions) -> RExtraInfo:
        extra = super().parse_extra_info(versions)
        self.encoding = extra.encoding
        return extra

    def _parse_array_values(self, dtype: DTypeLike, length: int) -> NDArray[Any]:
        if not 0 <= length * np.dtype(dtype).itemsize <= self.size - self.file.tell():
            raise EOFError
        return super()._parse_array_values(dtype, length)

    def parse_int(self) -> int:
        number: int = struct.unpack(">i", self.file.read(4))[0]
        return number

    def parse_string(self, length: int) -> bytes:
        if len(raw := self.file.read(length)) != length:
            raise EOFError
        return raw

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: int | None = None
    ) -> RObject:
        start = self.file.tell()
        flags = self.parse_int() if info_int is None else 0
        if flags & 0xFF in _UNKNOWN_TO_RDATA:
            return RObject(_info(RObjectType.NILVALUE), None, None)
        if flags & 0xFF != RObjectType.STR.value:
            self.file.seek(start)
            return super().parse_R_object(reference_list, bytecode_rep_list, info_int)
        strings = _Strings()
        for _ in range(self.parse_int()):
            marks, length = struct.unpack(">ii", self.file.read(8))
            raw = None if length == -1 else self.parse_string(length)
            strings.append(_text(raw, marks >> 12, self.encoding))
        attributes = None
        if flags & _HAS_ATTRIBUTES:
            references = [] if reference_list is None else reference_list
            attributes = self.parse_R_object(references, bytecode_rep_list)
        return RObject(_info(RObjectType.STR), strings, attributes)


def _info(code: RObjectType) -> RObjectInfo:
    return RObjectInfo(code, False, False, False, 0, 0)


def _deferred_strings(state: RObject) -> tuple[RObjectInfo, _Strings]:
    """Numbers that R had yet to turn into text. rdata's version writes row 100000 as 1e+05."""
    numbers = _value(state.value[0], None)
    if numbers.type == "integer":
        texts = (None if n == NA_INTEGER else str(n) for n in numbers.data.tolist())
    else:
        texts = (None if is_na(n) else format_numbers([n], 15)[0] for n in numbers.data)
    return _info(RObjectType.STR), _Strings(texts)


_ALTREP = {
    **DEFAULT_ALTREP_MAP,
    b"wrap_list": DEFAULT_ALTREP_MAP[b"wrap_real"],
    b"deferred_string": _deferred_strings,
}


def _value(node: RObject, encoding: str | None) -> RValue:
    node = node.referenced_object or node
    kind = TYPEOF.get(node.info.type.name, node.info.type.name)
    data = node.value
    match kind:
        case "logical" | "integer":
            data = np.ma.filled(data.astype(np.int32, copy=False), NA_INTEGER)
        case "double" | "complex":
            # R's own NA is a signalling NaN, on which NumPy's arithmetic would warn.
            parts = data.view(np.float64)
            missing = np.flatnonzero(np.isnan(parts))
            parts[missing[is_na(parts[missing])]] = NA
        case "character" if isinstance(data, _Strings):
            data = list(data)
        case "character":
            data = [_text(item.value, item.info.gp, encoding) for item in data]
        case "list":
            data = [_value(item, encoding) for item in data]
        case "symbol":
            data = _text(data.value, data.info.gp, encoding)
        case "language":
            data = _pairs(node, encoding)
        case _:
            return RValue(kind)
    attributes = _pairs(node.attributes, encoding) if node.attributes else []
    return RValue(kind, data, {str(name): value for name, value in attributes})


def _pairs(node: RObject, encoding: str | None) -> list[tuple[str | None, RValue]]:
    pairs = []
    while node.info.type is not RObjectType.NILVALUE:
        name = _value(node.tag, encoding).data if node.tag else None
        head, node = node.value
        pairs.append((name, _value(head, encoding)))
    return pairs


def _text(raw: bytes | None, marks: int, encoding: str | None) -> str | None:
    if raw is None:
        return None
    if marks & _LATIN1:
        return raw.decode("latin-1")
    try:
        return raw.decode("utf-8" if marks & _UTF8 or not encoding else encoding)
    except (UnicodeDecodeError, LookupError):
        # An R in the C locale declares ASCII, and passes other bytes through as they came.
        return raw.decode("utf-8", errors="backslashreplace")
