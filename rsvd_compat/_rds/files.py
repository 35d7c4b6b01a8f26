"""R's `.rds` and `.RData` files. The converters need pandas, so they load on first use."""

import bz2
import gzip
import lzma
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._model.errors import RError, require
from .serialization import serialize, unserialize

# gzip serves for its checksum. Even its quickest level takes ten times as long, to save 3%.
_COMPRESSION = 0
# How each kind of file starts. The letter stands for big-endian, text or little-endian.
_ONE_OBJECT = re.compile(rb"[XAB]\r?\n")
_WORKSPACE = re.compile(rb"RD[XAB](?P<version>[123])\r?\n")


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
        frame as a pandas frame; any other list, such as an `lm`, as a dict or list. A part with
        no counterpart in Python, such as a function, is an `RPlaceholder`.

    Raises
    ------
    RError
        If the file is truncated, is an `.RData` file, or holds only an object with no counterpart.

    Examples
    --------
    >>> import tempfile
    >>> from rsvd_compat import read_rds, save_rds, svd
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_rds(svd([[3, 0], [0, 4]]), f"{folder}/s.rds")
    ...     read_rds(f"{folder}/s.rds").d
    array([4., 3.])
    """
    from .to_python import to_python

    with _naming(path):
        payload = _decompressed(Path(path).read_bytes())
        if _WORKSPACE.match(payload):
            raise RError("it is an .RData file, written by save(); read it with read_rdata")
        if not _ONE_OBJECT.match(payload):
            raise RError("unknown input format: it is truncated, or was not written by saveRDS()")
        value = unserialize(payload)
        del payload  # Converting makes copies, and needs the room.
        return to_python(value)


def read_rdata(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Read an `.RData` or `.rda` file, which R's `save` wrote. Nothing in it is evaluated.

    Parameters
    ----------
    path : str or path
        The file, in any of R's compressions and in format version 2 or 3.

    Returns
    -------
    dict
        The objects by name, each as `read_rds` would give it. One with no counterpart in Python,
        such as a function, is an `RPlaceholder`.

    Raises
    ------
    RError
        If the file is truncated or is an `.rds` file.

    Examples
    --------
    >>> read_rdata("analysis.RData")["fit"].sdev  # doctest: +SKIP
    array([1.57487827, 0.99486941, 0.59712912, 0.41644938])
    """
    from .to_python import to_python_or_placeholder

    with _naming(path):
        payload = _decompressed(Path(path).read_bytes())
        if _ONE_OBJECT.match(payload):
            raise RError("it is an .rds file, written by saveRDS(); read it with read_rds")
        if not (header := _WORKSPACE.match(payload)):
            raise RError("unknown input format: it is truncated, or was not written by save()")
        if header["version"] == b"1":
            raise RError("it is in format version 1; in R, load() it and save() it again")
        objects = unserialize(payload, header.end()).data or ()
        del payload, header
        return {name: to_python_or_placeholder(value) for name, value in objects}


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


def _decompressed(content: bytes) -> bytes:
    decompress = next(
        (f for magic, f in _DECOMPRESSORS.items() if content.startswith(magic)), bytes
    )
    try:
        return decompress(content)
    except (EOFError, OSError, ValueError, zlib.error, lzma.LZMAError):
        raise RError("the file is truncated or damaged") from None


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except RError as error:
        raise RError(f"cannot read '{os.fspath(path)}': {error}") from None
