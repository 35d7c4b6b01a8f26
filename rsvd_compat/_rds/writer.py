"""R values to serialized bytes, through rdata's unparser."""

import io
import struct
from typing import Any

from rdata.parser import CharFlags, RData, RExtraInfo, RObject, RObjectInfo, RObjectType, RVersions
from rdata.unparser._xdr import UnparserXDR

from .._model.errors import RError
from .value import TYPE_CODES, RValue

_R_2_3_0 = 0x020300
_ASCII, _UTF8, _UNMARKED = (
    int(marks) << 12 | RObjectType.CHAR.value for marks in (CharFlags.ASCII, CharFlags.UTF8, 0)
)


def write(value: RValue) -> bytes:
    buffer = io.BytesIO()
    versions = RVersions(2, _R_2_3_0, _R_2_3_0)
    _Unparser(buffer).unparse_r_data(RData(versions, RExtraInfo(), _node(value)))
    return buffer.getvalue()


class _Unparser(UnparserXDR):
    """Takes strings as they are: with an object for each, a million row names take 20 s."""

    def unparse_r_object(self, obj: RObject | str | None) -> None:
        if isinstance(obj, RObject):
            super().unparse_r_object(obj)
        elif obj is None:
            self.file.write(struct.pack(">ii", _UNMARKED, -1))
        elif "\0" in obj:
            raise RError(f"embedded nul in string: {obj[:40]!r}")
        else:
            raw = obj.encode()
            self.file.write(struct.pack(">ii", _ASCII if obj.isascii() else _UTF8, len(raw)) + raw)


def _node(value: RValue) -> RObject:
    if value.type == "language":
        return _pairs(value.data, RObjectType.LANG)
    data = [_node(item) for item in value.data] if value.type == "list" else value.data
    node = _bare(RObjectType(TYPE_CODES[value.type]), data)
    if value.attributes:
        node.attributes = _pairs(list(value.attributes.items()))
        node.info.attributes = True
        node.info.object = "class" in value.attributes
    return node


def _pairs(pairs: list[tuple[str | None, RValue]], code: RObjectType = RObjectType.LIST) -> RObject:
    if not pairs:
        return _bare(RObjectType.NILVALUE, None)
    (name, value), *rest = pairs
    node = _bare(code, (_node(value), _pairs(rest)))
    if name is not None:
        node.tag = _bare(RObjectType.SYM, name)
        node.info.tag = True
    return node


def _bare(code: RObjectType, data: Any) -> RObject:
    return RObject(RObjectInfo(code, False, False, False, 0, 0), data, None)
