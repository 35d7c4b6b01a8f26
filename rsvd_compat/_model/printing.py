"""R's printout of vectors and matrices, without the last newline."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .numbers import common_format
from .text import display_width, escape, pad, quote

DIGITS = 7
LINE_WIDTH = 80
MAX_PRINT = 99_999

_MODES = {"b": "logical", "i": "integer", "u": "integer", "f": "numeric", "c": "complex"}


def format_value(x: object, digits: int | None = None) -> str:
    """What R's `print` shows for None, a scalar, an array, or anything with a `_format` method.

    That method is R's `print` method for a class. Each has its own default for `digits`.
    """
    if x is None:
        return "NULL"
    if hasattr(x, "_r_class") and hasattr(x, "_format"):
        return x._format(digits)  # type: ignore[no-any-return]
    if is_lazy(x):  # Printing must not start a computation.
        return repr(x)
    return format_array(x, DIGITS if digits is None else digits)


def is_lazy(x: object) -> bool:
    """Whether Dask has yet to compute `x`. An xarray in memory has the method, but no graph."""
    return hasattr(x, "__dask_graph__") and x.__dask_graph__() is not None


def format_list(fields: Mapping[str, Any], digits: int | None, prefix: str = "") -> str:
    """A named list, with each element under its `$name`."""
    parts = []
    for name, value in fields.items():
        tag = f"{prefix}${name}"
        if getattr(value, "_r_class", None) == ():  # a result that is a plain list in R
            value = value._by_r_name()
        if isinstance(value, Mapping):
            text = format_list(value, digits, tag)
        else:
            is_code = name == "call" and isinstance(value, str)
            text = str(value) if is_code else format_value(value, digits)
        parts.append(f"{tag}\n{text}\n")
    return "\n".join(parts) or "list()"


def format_array(x: object, digits: int) -> str:
    """A scalar, or an array with its names and the attributes that `scale` gave it."""
    values = np.asanyarray(x)
    if values.dtype.kind not in "biufcU" or (values.ndim > 2 and not values.size):
        return str(np.asarray(x) if isinstance(x, np.ndarray) else x)
    dimnames = getattr(x, "_dimnames", (None,) * max(values.ndim, 1))
    if values.ndim < 2:
        parts = [format_vector(values, dimnames[0] if dimnames else None, digits)]
    else:
        parts = list(_matrices(_unnamed(values), dimnames, digits))
    for name in ("center", "scale"):
        if (attribute := getattr(x, f"scaled_{name}", None)) is not None:
            parts += [f'attr(,"scaled:{name}")', format_value(attribute, digits)]
    return "\n".join(parts)


def format_vector(
    values: ArrayLike,
    names: Sequence[str] | None,
    digits: int,
    *,
    write_text: Callable[[str], str] = quote,
) -> str:
    """A vector, under its names or after positions. Strings are written by `write_text`."""
    vector = _unnamed(values).ravel()
    if not vector.size:
        mode = _MODES.get(vector.dtype.kind, "character")
        return f"{mode}(0)" if names is None else f"named {mode}(0)"
    shown = vector if vector.size <= MAX_PRINT + 1 else vector[:MAX_PRINT]
    is_text = vector.dtype.kind not in _MODES
    if is_text:
        cells = [write_text(text) for text in shown.tolist()]
        width = max(map(display_width, cells))
    else:
        width, write = common_format(shown, digits)
        cells = write(shown)
    if names is None:
        lines = list(_numbered_lines([pad(cell, width, left=is_text) for cell in cells], width))
    else:
        labels = [escape(name) for name in names[: len(cells)]]
        lines = list(_named_lines(cells, labels, width, is_complex=vector.dtype.kind == "c"))
    if len(cells) < vector.size:
        lines.append(omission(f"{vector.size - len(cells)} entries"))
    return "\n".join(lines)


def format_matrix(
    values: ArrayLike,
    rownames: Sequence[str] | None = None,
    colnames: Sequence[str] | None = None,
    digits: int = DIGITS,
    *,
    write_text: Callable[[str], str] = escape,
    right: bool = False,
) -> str:
    """A matrix, in as many blocks of columns as the line needs.

    Strings are written by `write_text`, and aligned left unless `right`.
    """
    matrix = _unnamed(values)
    n, p = matrix.shape
    if n == p == 0:
        return "<0 x 0 matrix>"
    columns = min(p, MAX_PRINT)
    rows = min(n, max(1, MAX_PRINT // p)) if p else n
    margin = _row_labels(rownames, n, rows)
    headings = (
        [f"[,{j + 1}]" for j in range(columns)]
        if colnames is None
        else [escape(name) for name in colnames[:columns]]
    )
    blocks = [[margin]]
    used = margin_width = len(margin[0])
    for j, heading in enumerate(headings):
        if matrix.dtype.kind in _MODES:
            width, column = _number_column(heading, matrix[:, j], rows, digits)
        else:
            texts = [heading, *map(write_text, matrix[:, j].tolist())]
            width = max(map(display_width, texts))
            column = [pad(text, width, left=not right) for text in texts[: rows + 1]]
        if j and used + 1 + width >= LINE_WIDTH:
            blocks.append([margin])
            used = margin_width
        blocks[-1].append(column)
        used += 1 + width
    lines = [" ".join(cells) for block in blocks for cells in zip(*block, strict=True)]
    hidden = [(n - rows, "row"), (p - columns, "column")]
    if counts := [f"{count} {noun}{'s' * (count > 1)}" for count, noun in hidden if count]:
        lines.append(omission(" and ".join(counts)))
    return "\n".join(lines)


def _matrices(values: NDArray[Any], dimnames: Sequence[Any], digits: int) -> Iterator[str]:
    """A matrix, or each matrix of a larger array under its place, such as `, , 2`."""
    for backwards in np.ndindex(values.shape[:1:-1]):
        place = backwards[::-1]
        text = format_matrix(
            values[:, :, *place], dimnames[0], dimnames[1], digits, write_text=quote
        )
        labels = [
            str(i + 1) if n is None else n[i] for i, n in zip(place, dimnames[2:], strict=True)
        ]
        yield f", , {', '.join(labels)}\n\n{text}\n" if place else text


def _unnamed(values: ArrayLike) -> NDArray[Any]:
    return values if isinstance(values, np.ma.MaskedArray) else np.asarray(values)


def omission(what: str) -> str:
    """The last line of a printout that R cuts short."""
    return f" [ reached 'max' / getOption(\"max.print\") -- omitted {what} ]"


def _numbered_lines(cells: list[str], width: int) -> Iterator[str]:
    margin = len(f"[{len(cells)}]")
    step = max(1, (LINE_WIDTH - margin) // (width + 1))
    for start in range(0, len(cells), step):
        yield " ".join([f"[{start + 1}]".rjust(margin), *cells[start : start + step]])


def _named_lines(
    cells: list[str], names: list[str], width: int, *, is_complex: bool
) -> Iterator[str]:
    column = max(width, *map(display_width, names))
    step = max(1, LINE_WIDTH // (column + 1))
    for start in range(0, len(cells), step):
        yield "".join(pad(name, column) + " " for name in names[start : start + step])
        row = cells[start : start + step]
        if is_complex:  # R does not line these up with their names
            line = " ".join(cell.rjust(column if cell == "NA" else width) for cell in row)
            yield re.sub(r"\+ +NaNi", "+NaNi", line)
        else:
            yield "".join(pad(cell, column) + " " for cell in row)


def _row_labels(rownames: Sequence[str] | None, n: int, rows: int) -> list[str]:
    """The left margin of the first `rows` rows, under a blank corner."""
    if rownames is None or n == 0:
        width = len(f"[{n + 1},]")  # R leaves room for one more row
        return [" " * width, *(f"[{i + 1},]".rjust(width) for i in range(rows))]
    labels = [escape(name) for name in rownames]
    width = max(map(display_width, labels))
    return [pad(label, width, left=True) for label in ["", *labels[:rows]]]


def _number_column(
    heading: str, values: NDArray[Any], rows: int, digits: int
) -> tuple[int, list[str]]:
    """The width of a column, which its hidden rows decide too, and its heading and first cells."""
    width, write = common_format(values, digits)
    width = max(width, display_width(heading))
    return width, [pad(heading, width), *(cell.rjust(width) for cell in write(values[:rows]))]
