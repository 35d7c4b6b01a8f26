"""R's serialization format. Writing needs the optional `rdata`, which loads on first use."""

from .._model.errors import require
from .reader import read
from .value import RValue


def unserialize(payload: bytes, start: int = 0) -> RValue:
    """Parse what R's `serialize` wrote, from byte `start` on. Nothing in it is evaluated."""
    return read(payload, start)


def serialize(value: RValue) -> bytes:
    """Bytes for R's `unserialize`, in format version 2, which every R since 2.3 reads."""
    require("rdata", "parity")
    from .writer import write

    return write(value)
