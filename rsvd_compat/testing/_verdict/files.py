"""The two sides of a comparison, either of which may be the path of a file."""

import csv
import gzip
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ... import _rds
from ..._model.errors import RError
from ..._model.make_names import make_names
from .forms import Frame, Operand, Record, Table
from .operands import frame, operand

_TEXT = re.compile(r"\.(csv|tsv|txt)(\.gz)?$", re.IGNORECASE)
_RDATA = re.compile(r"\.(rdata|rda)$", re.IGNORECASE)
_RDS = re.compile(r"\.rds$", re.IGNORECASE)
_SEPARATORS = {"csv": ",", "tsv": "\t", "txt": " "}
# How R and pandas write a missing value. A text file cannot tell these from the same text.
MISSING = ("NA", "", "NaN")
# Before 3.1, pandas's default parser keeps 17 digits including leading zeros, so it reads as 0
# the small p-values that R writes under `options(scipen = 999)`.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_PARSER: dict[str, Any] = {"float_precision": "legacy"} if _PANDAS < (3, 1) else {}
# A code such as 007, which no writer makes of a number, and the rows that are searched for one.
_PADDED, _HEAD = re.compile(r"0\d+"), 1000


class _Header(NamedTuple):
    separator: str
    # With '' for a column of row names.
    names: list[str]
    padded: set[str]


def operands(
    actual: object, expected: object, only: tuple[str, ...] = ()
) -> tuple[Operand, Operand]:
    """Both sides in comparable form, with what `only` asks for marked on R's."""
    sides = [actual, expected]
    paths = [_path(side) for side in sides]
    texts = {i: path for i, path in enumerate(paths) if path and _TEXT.search(path)}
    workspaces = {i: path for i, path in enumerate(paths) if path and _RDATA.search(path)}
    for i, path in enumerate(paths):
        if path and i not in texts:
            sides[i] = _rds.read_rdata(path) if i in workspaces else _read_rds(path)
    for i, path in workspaces.items():
        sides[i], only = _chosen(path, sides[i], sides[1 - i], only)
    forms = [None if i in texts else operand(side) for i, side in enumerate(sides)]
    # What is text on either side is read as text, so that 007 stays 007.
    headers = {i: _header(path) for i, path in texts.items()}
    names = [name for header in headers.values() for name in header.padded]
    names += [name for form in forms if texts for name in _text_columns(form)]
    for i, path in texts.items():
        forms[i] = _read_table(path, headers[i], {*names, *make_names(filter(None, names))})
    for i, side in enumerate(sides):
        # What `groupby` gives for one column is a table in R, with the groups in a column too.
        if isinstance(side, pd.Series) and isinstance(other := forms[1 - i], Frame):
            forms[i] = frame(side.to_frame()) if len(other.columns) > 1 else forms[i]
    ours, theirs = forms
    if only and isinstance(theirs, Table) and theirs.values.ndim == 2:
        theirs = Frame.of(theirs)
    if only and not isinstance(theirs, Frame | Record):
        raise RError("only names fields or columns, and R's value has none")
    return ours, replace(theirs, asked=only) if isinstance(theirs, Frame | Record) else theirs


def _path(side: object) -> str | None:
    if isinstance(side, os.PathLike):
        return os.fsdecode(side)
    is_path = isinstance(side, str) and any(kind.search(side) for kind in (_TEXT, _RDATA, _RDS))
    return str(side) if is_path else None


def _chosen(
    path: str, objects: Any, other: object, only: tuple[str, ...]
) -> tuple[object, tuple[str, ...]]:
    """What the other side stands against in an `.RData` file, and what is left of `only`."""
    if isinstance(other, Mapping) and not objects.keys().isdisjoint(other):
        return objects, only
    named = {name.partition("$")[0] for name in only}
    if len(named) == 1 and (name := named.pop()) in objects:
        return objects[name], tuple(part for n in only if (part := n.partition("$")[2]))
    if len(objects) == 1:
        return next(iter(objects.values())), only
    raise RError(f"'{path}' holds {', '.join(objects) or 'nothing'}: name one of them with only")


def _read_rds(path: str) -> object:
    try:
        return _rds.read_rds(path)
    except RError as error:
        if _RDS.search(path):
            raise
        raise RError(f"{error}. Other files must end in .csv, .tsv, .txt or .RData") from None


def is_padded(texts: Iterable[str | None]) -> NDArray[np.bool_]:
    return np.array([bool(text and _PADDED.fullmatch(text)) for text in texts], bool)


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise RError(
            f"cannot read '{path}': it is not UTF-8 text ({error}); "
            'in R, write it with fileEncoding = "UTF-8"'
        ) from None
    except (ValueError, csv.Error, EOFError, gzip.BadGzipFile) as error:
        raise RError(f"cannot read '{path}': {str(error).strip()}") from None


def _text_columns(side: Operand) -> list[str]:
    """The names of the columns of text, with '' for row labels."""
    if isinstance(side, Table) and side.values.ndim <= 2:
        side = Frame.of(side.take(slice(1), 0))
    if not isinstance(side, Frame):
        return []
    fields = side.record().fields.items()
    names = [n for n, c in fields if isinstance(c, Table) and c.values.dtype == object]
    if side.index is not None and side.index.inferred_type == "string":
        names += ["", str(side.index.name)]
    return names


def _read_table(path: str, header: _Header, text_columns: Collection[str]) -> Frame:
    with _reading(path):
        data = _parsed(path, header.separator, header.names, text_columns)
    return replace(frame(data), is_text_file=True)


def _parsed(
    path: str, separator: str, header: list[str], text_columns: Collection[str]
) -> pd.DataFrame:
    data: pd.DataFrame = pd.read_csv(
        path,
        sep=separator,
        # R's own pairing, in `write.csv2`.
        decimal="," if separator == ";" else ".",
        header=None,
        skiprows=1,
        names=range(len(header)),
        dtype={i: str for i, name in enumerate(header) if name in text_columns},
        keep_default_na=False,
        na_values=list(MISSING),
        # In a single column, an empty line is a missing value.
        skip_blank_lines=len(header) > 1,
        low_memory=False,
        # Integers stay exact beside a missing value.
        dtype_backend="numpy_nullable",
        **_PARSER,
    )
    if header[0] == "" and len(header) > 1:
        labels, header = pd.Index(data.pop(data.columns[0]).rename(None)), header[1:]
        numbers: Any = labels.to_numpy(float, na_value=np.nan) if labels.dtype.kind == "i" else []
        if not any(np.array_equal(numbers, np.arange(len(data)) + i) for i in (0, 1)):
            data.index = labels
    data.columns = pd.Index(header)
    return data


def _header(path: str) -> _Header:
    kind, compressed = _TEXT.findall(path)[0]
    separator = _SEPARATORS[kind.lower()]
    opener: Any = gzip.open if compressed else Path.open
    with _reading(path), opener(Path(path), "rt", encoding="utf-8-sig", newline="") as file:
        line = file.readline()
        # What pandas does for `sep=None`, which would also select its slow parser. A space only
        # separates where R may have meant it to, and is otherwise part of a name.
        with suppress(csv.Error):
            usual = "\t" if separator == "\t" and "\t" in line else ",;\t|" + separator
            separator = csv.Sniffer().sniff(line, usual + " " * ('" "' in line)).delimiter
        file.seek(0)
        rows = csv.reader(file, delimiter=separator)
        header = next(rows, [])
        head = list(islice(filter(None, rows), _HEAD))
    if not header:
        raise RError(f"cannot read '{path}': its first line should hold the column names")
    first = head[0] if head else header
    # `write.table` leaves the row names out of the header. One name over "1,5" is `write.csv2`'s.
    unnamed = len(first) - len(header)
    # It also leaves unquoted the space between a date and its time.
    is_split = separator == " " and re.search(r"\d-\d\d\t\d\d:\d\d", "\t".join(first))
    if unnamed not in (0, 1) or (unnamed and (is_split or (len(header), separator) == (1, ","))):
        raise RError(
            f"cannot read '{path}': "
            f"line 1 has {len(header)} column name(s) and the next has {len(first)} value(s), "
            f"when split at {separator!r}; write it with write.csv, or pass a data frame"
        )
    names = [""] * unnamed + header
    cells = (cell for row in head for cell in zip(names, row, strict=False))
    return _Header(separator, names, {name for name, text in cells if _PADDED.fullmatch(text)})
