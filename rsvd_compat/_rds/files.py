"""Reading and writing `.rds` files."""

import gzip
import os
import secrets
import shutil
from pathlib import Path
from typing import Any

from .serialization import serialize, unserialize
from .to_python import to_python
from .to_r import to_r


def read_rds(path: str | os.PathLike[str]) -> Any:
    return to_python(unserialize(Path(path).read_bytes()))


def save_rds(obj: object, path: str | os.PathLike[str]) -> None:
    write_whole(Path(path), gzip.compress(serialize(to_r(obj)), compresslevel=1, mtime=0))


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that a failure leaves the old one as it was."""
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
