"""The two sides of a comparison, either of which may be the path of a file."""

import csv
import gzip
import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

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
            sides[i] = _rds.read_rdata(path) if i in workspaces else _rds.read_rds(path)
    for i, path in workspaces.items():
        sides[i], only = _chosen(path, sides[i], sides[1 - i], only)
    forms = [None if i in texts else operand(side) for i, side in enumerate(sides)]
    for i, path in texts.items():
        forms[i] = _read_table(path, None if len(texts) == 2 else forms[1 - i])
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


def _read_table(path: str, other: Operand) -> Frame:
    """A text file. What is text on the `other` side is read as text, so that 007 stays 007."""
    try:
        data = _parsed(path, _text_columns(other))
    except UnicodeError as error:
        raise RError(
            f"cannot read '{path}': it is not UTF-8 text ({error}); "
            'in R, write it with fileEncoding = "UTF-8"'
        ) from None
    except (ValueError, csv.Error, EOFError) as error:
        raise RError(f"cannot read '{path}': {str(error).strip()}") from None
    return replace(frame(data), is_text_file=True)


def _text_columns(side: Operand) -> set[str]:
    """The names of the columns of text, as they are and as R changes them; '' for row labels."""
    if isinstance(side, Table) and side.values.ndim <= 2:
        side = Frame.of(side.take(slice(1), 0))
    if not isinstance(side, Frame):
        return set()
    fields = side.record().fields.items()
    names = [n for n, c in fields if isinstance(c, Table) and c.values.dtype == object]
    if side.index is not None and side.index.inferred_type == "string":
        names += ["", str(side.index.name)]
    return {*names, *make_names(filter(None, names))}


def _parsed(path: str, text_columns: Collection[str]) -> pd.DataFrame:
    separator, header = _header(path)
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
        labels = pd.Index(data.iloc[:, 0].rename(None))
        data = data.iloc[:, 1:]
        is_counting = any(labels.equals(pd.Index(np.arange(len(data)) + i)) for i in (0, 1))
        return (data if is_counting else data.set_axis(labels)).set_axis(header[1:], axis=1)
    return data.set_axis(header, axis=1)


def _header(path: str) -> tuple[str, list[str]]:
    """The separator and the column names, with '' for a column of row names."""
    kind, compressed = _TEXT.findall(path)[0]
    separator = _SEPARATORS[kind.lower()]
    opener: Any = gzip.open if compressed else Path.open
    with opener(Path(path), "rt", encoding="utf-8-sig", newline="") as file:
        line = file.readline()
        # What pandas does for `sep=None`, which would also select its slow parser. A space only
        # separates where R may have meant it to, and is otherwise part of a name.
        with suppress(csv.Error):
            usual = "\t" if separator == "\t" and "\t" in line else ",;\t|" + separator
            separator = csv.Sniffer().sniff(line, usual + " " * ('" "' in line)).delimiter
        file.seek(0)
        rows = csv.reader(file, delimiter=separator)
        header = next(rows, [])
        first = next(filter(None, rows), header)
    if not header:
        raise ValueError("its first line is empty, and should hold the column names")
    # `write.table` leaves the row names out of the header. One name over "1,5" is `write.csv2`'s.
    unnamed = len(first) - len(header)
    if unnamed not in (0, 1) or (unnamed and len(header) == 1 and separator == ","):
        raise ValueError(
            f"line 1 has {len(header)} column name(s) and the next has {len(first)} value(s), "
            f"when split at {separator!r}; write it with write.csv, or pass a data frame"
        )
    return separator, [""] * unnamed + header
