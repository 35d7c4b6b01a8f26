"""R's serialization format, read and written through the `rdata` package."""

from typing import Any

import numpy as np

from .._model.errors import RError, require
from .._model.missing import NA, is_na
from .value import NA_INTEGER, RValue

# R's `typeof` for each of rdata's names.
_TYPES = {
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
    "CLO": "function",
    "BUILTIN": "function",
    "SPECIAL": "function",
    "ENV": "environment",
    "GLOBALENV": "environment",
    "EXPR": "expression",
}
_CODES = {name: code for code, name in _TYPES.items()}
_LATIN1, _UTF8, _ASCII = 1 << 2, 1 << 3, 1 << 6
_R_2_3_0 = 0x020300


def unserialize(payload: bytes) -> RValue:
    """Parse what R's `serialize` or `saveRDS` wrote. Nothing in it is evaluated."""
    parser = require("rdata.parser", "parity")
    try:
        parsed = parser.parse_data(payload, extension=".rds")
    except NotImplementedError as error:
        raise RError(f"the R object has a part with no counterpart in Python: {error}") from None
    return _read(parsed.object, parsed.extra.encoding or "utf-8")


def serialize(value: RValue) -> bytes:
    """Bytes for R's `unserialize`, in format version 2, which every R since 2.3 reads."""
    parser = require("rdata.parser", "parity")
    versions = parser.RVersions(2, _R_2_3_0, _R_2_3_0)
    document = parser.RData(versions, parser.RExtraInfo(), _Writer(parser).write(value))
    payload: bytes = require("rdata.unparser", "parity").unparse_data(document)
    return payload


def _read(node: Any, encoding: str) -> RValue:
    node = node.referenced_object or node
    kind = _TYPES.get(node.info.type.name, node.info.type.name)
    data: Any
    match kind:
        case "logical" | "integer":
            data = np.ma.filled(node.value.astype(np.int32, copy=False), NA_INTEGER)
        case "double" | "complex":
            data = node.value
            # R's own NA is a signalling NaN, on which NumPy's arithmetic would warn.
            parts = data.view(np.float64)
            missing = np.flatnonzero(np.isnan(parts))
            parts[missing[is_na(parts[missing])]] = NA
        case "character":
            data = [_text(item, encoding) for item in node.value]
        case "list":
            data = [_read(item, encoding) for item in node.value]
        case "symbol":
            data = _text(node.value, encoding)
        case "language":
            data = _pairs(node, encoding)
        case _:
            return RValue(kind)
    attributes = _pairs(node.attributes, encoding) if node.attributes else []
    return RValue(kind, data, {str(name): value for name, value in attributes})


def _pairs(node: Any, encoding: str) -> list[tuple[str | None, RValue]]:
    pairs = []
    while node.info.type.name != "NILVALUE":
        name = _read(node.tag, encoding).data if node.tag else None
        head, node = node.value
        pairs.append((name, _read(head, encoding)))
    return pairs


def _text(node: Any, encoding: str) -> str | None:
    raw: bytes | None = node.value
    if raw is None:
        return None
    if node.info.gp & _LATIN1:
        return raw.decode("latin-1")
    try:
        return raw.decode("utf-8" if node.info.gp & _UTF8 else encoding)
    except (UnicodeDecodeError, LookupError):
        # An R in the C locale declares ASCII, and passes other bytes through as they came.
        return raw.decode("utf-8", errors="backslashreplace")


class _Writer:
    """Builds rdata's objects."""

    def __init__(self, parser: Any) -> None:
        self.parser = parser

    def write(self, value: RValue) -> Any:
        data = value.data
        match value.type:
            case "language":
                return self.pairs(data, "LANG")
            case "symbol":
                data = self.text(data)
            case "character":
                data = [self.text(item) for item in data]
            case "list":
                data = [self.write(item) for item in data]
        node = self.node(_CODES[value.type], data)
        if value.attributes:
            node.attributes = self.pairs(list(value.attributes.items()))
            node.info.attributes = True
            node.info.object = "class" in value.attributes
        return node

    def pairs(self, pairs: list[tuple[str | None, RValue]], code: str = "LIST") -> Any:
        if not pairs:
            return self.node("NILVALUE", None)
        (name, value), *rest = pairs
        node = self.node(code, (self.write(value), self.pairs(rest)))
        if name is not None:
            node.tag = self.write(RValue("symbol", name))
            node.info.tag = True
        return node

    def text(self, text: str | None) -> Any:
        if text is None:
            return self.node("CHAR", None)
        return self.node("CHAR", text.encode(), _ASCII if text.isascii() else _UTF8)

    def node(self, code: str, data: Any, flags: int = 0) -> Any:
        info = self.parser.RObjectInfo(self.parser.RObjectType[code], False, False, False, flags, 0)
        return self.parser.RObject(info, data, None)
