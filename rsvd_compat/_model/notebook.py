"""How arrays and results show in a notebook: short, with the middle of a long one left out."""

from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np

from .numbers import common_format
from .printing import DIGITS, format_value

_MOST_LINES = 200
_MOST_ROWS, _MOST_COLUMNS = 20, 12
_KEPT_AT_EACH_END = 5
_LONGEST_TEXT = 60
_GAP = "\N{HORIZONTAL ELLIPSIS}"
# Without these classes, a notebook typesets what lies between two dollar signs as mathematics.
_OPEN = '<div class="tex2jax_ignore mathjax_ignore">'


def show_in_ipython(value: object, printer: Any, cycle: bool) -> None:
    """A cell's plain output: R's printout, without the middle if it would flood the screen."""
    lines = str(value).splitlines()
    if len(lines) > _MOST_LINES:
        kept = _MOST_LINES // 4
        lines[kept:-kept] = [f" [ {len(lines) - 2 * kept:,} more lines; print() shows them ]"]
    printer.text("\n".join(lines))


def html_tables(tables: Mapping[str, object]) -> str:
    """Each value under its title: a table for a vector or a matrix, and otherwise R's text."""
    parts = [
        (f"<p><strong>{escape(title)}</strong></p>" if title else "") + _html(value)
        for title, value in tables.items()
    ]
    return f"{_OPEN}{''.join(parts)}</div>"


def _html(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim in (1, 2) and value.size:
        return _table(value)
    return f"<pre>{escape(value if isinstance(value, str) else format_value(value))}</pre>"


def _table(x: Any) -> str:
    matrix = np.atleast_2d(np.asarray(x))
    rows, columns = _ends(len(matrix), _MOST_ROWS), _ends(matrix.shape[1], _MOST_COLUMNS)
    shown = matrix[np.ix_(rows, columns)]
    if x.ndim == 1:
        margin, headings = [""], _labels(getattr(x, "names", None), columns, "[{}]")
        cells = [_texts(shown[0])]
    else:
        margin = _labels(getattr(x, "rownames", None), rows, "[{},]")
        headings = _labels(getattr(x, "colnames", None), columns, "[,{}]")
        cells = [list(row) for row in zip(*map(_texts, shown.T), strict=True)]
    lines = [["", *headings], *([label, *row] for label, row in zip(margin, cells, strict=True))]
    if len(columns) < matrix.shape[1]:
        for line in lines:
            line.insert(1 + _KEPT_AT_EACH_END, _GAP)
    if len(rows) < len(matrix):
        lines.insert(1 + _KEPT_AT_EACH_END, [_GAP] * len(lines[0]))
    head = "".join(_cell("th", text) for text in lines[0])
    body = "".join(
        f"<tr>{_cell('th', label)}{''.join(_cell('td', text) for text in row)}</tr>"
        for label, *row in lines[1:]
    )
    size = " \N{MULTIPLICATION SIGN} ".join(f"{extent:,}" for extent in x.shape)
    note = f"<p>{size} values</p>" if shown.size < x.size else ""
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{note}"


def _ends(count: int, most: int) -> list[int]:
    if count <= most:
        return list(range(count))
    return [*range(_KEPT_AT_EACH_END), *range(count - _KEPT_AT_EACH_END, count)]


def _labels(names: Any, positions: list[int], unnamed: str) -> list[str]:
    return [unnamed.format(i + 1) for i in positions] if names is None else [*names.take(positions)]


def _texts(values: Any) -> list[str]:
    if values.dtype.kind in "biufc":
        return common_format(values, DIGITS).write(values)
    return [str(value) for value in values]


def _cell(tag: str, text: str) -> str:
    short = text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + _GAP
    return f"<{tag}>{escape(short)}</{tag}>"
