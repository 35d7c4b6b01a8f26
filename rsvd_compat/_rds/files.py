"""Reading and writing `.rds` files. The converters need pandas, so they load on first use."""

import bz2
import gzip
import lzma
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._model.errors import RError, require
from .serialization import serialize, unserialize

# gzip serves for its checksum. Even its quickest level takes ten times as long, to save 3%.
_COMPRESSION = 0


def read_rds(path: str | os.PathLike[str]) -> Any:
    """Read a file that R's `saveRDS` wrote. Nothing in it is evaluated.

    Parameters
    ----------
    path : str or path
        The file, in any of R's compressions and in format version 2 or 3.

    Returns
    -------
    object
        A result of `svd`, `La.svd`, `prcomp`, `princomp` or `eigen`, or its summary, as the
        class that this package gives it; a vector or matrix as an array, with R's names; a data
        frame as a pandas frame; a plain list as a dict or list.

    Raises
    ------
    RError
        If the file is truncated, is an `.RData` file, or holds an object of another kind.

    Examples
    --------
    >>> import tempfile
    >>> from rsvd_compat import read_rds, save_rds, svd
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_rds(svd([[3, 0], [0, 4]]), f"{folder}/s.rds")
    ...     read_rds(f"{folder}/s.rds").d
    array([4., 3.])
    """
    from .to_python import KNOWN_CLASSES, to_python

    content = Path(path).read_bytes()
    try:
        value = unserialize(_unpacked(content))
        if value.classes and not KNOWN_CLASSES.intersection(value.classes):
            raise RError(
                f"it holds an object of class '{value.classes[0]}', not a result of svd, prcomp, "
                "princomp or eigen, or a plain vector, matrix, list or data frame"
            )
        return to_python(value)
    except RError as error:
        raise RError(f"cannot read '{os.fspath(path)}': {error}") from None


def save_rds(obj: object, path: str | os.PathLike[str]) -> None:
    """Write a file for R's `readRDS`. If that fails, a file already there is left whole.

    Parameters
    ----------
    obj : object
        A result of this package, which R's own `predict`, `summary` and `biplot` then accept;
        or an array, data frame, scalar, list or dict.
    path : str or path
        The file. It is in gzip's format but not compressed, since doubles hardly shrink.

    Examples
    --------
    >>> import tempfile
    >>> from rsvd_compat import datasets, prcomp, read_rds, save_rds
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_rds(prcomp(datasets.load("USArrests")), f"{folder}/fit.rds")
    ...     read_rds(f"{folder}/fit.rds").rotation.rownames
    ['Murder', 'Assault', 'UrbanPop', 'Rape']
    """
    from .to_r import to_r

    write_whole(Path(path), gzip.compress(serialize(to_r(obj)), _COMPRESSION, mtime=0))


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that a failure leaves the old one as it was."""
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _unzstd(content: bytes) -> bytes:
    zstandard = require("zstandard", "parity")
    stream = zstandard.ZstdDecompressor().decompressobj()
    try:
        payload: bytes = stream.decompress(content)
    except zstandard.ZstdError as error:
        raise ValueError from error
    if not stream.eof:
        raise EOFError
    return payload


_DECOMPRESSORS: dict[bytes, Callable[[bytes], bytes]] = {
    b"\x1f\x8b": gzip.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7zXZ\x00": lzma.decompress,
    b"\x28\xb5\x2f\xfd": _unzstd,
}


def _unpacked(content: bytes) -> bytes:
    """The serialized object inside a file."""
    decompress = next(
        (f for magic, f in _DECOMPRESSORS.items() if content.startswith(magic)), bytes
    )
    try:
        payload = decompress(content)
    except (EOFError, OSError, ValueError, zlib.error, lzma.LZMAError):
        raise RError("the file is truncated or damaged") from None
    if re.match(rb"RD[XAB][123]\r?\n", payload):
        raise RError(
            "it is an .RData file, written by save(); in R, load() it and write the one object "
            "with saveRDS()"
        )
    if not re.match(rb"[XAB]\r?\n", payload):
        raise RError("unknown input format: it is truncated, or was not written by saveRDS()")
    return payload
