"""The matrix that a formula makes from the data of a fit, and from new data."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..._numerics.arrays import Array
from ..errors import RError
from ..labels import Labels, RowNumbers
from ..missing import NA
from ..named import NamedArray, named
from ..newdata import NO_MATCH, lacking
from .design import Block, Design
from .parser import parse
from .rows import Omitted, Rows, check_na_action, select
from .table import Table
from .terms import Terms, expand
from .tree import deparse
from .whole_column import Learnt

_LONG = 2**14


class FittedFormula(str):
    """A formula's text as R deparses it, which also knows what it meant for the data of the fit."""

    terms: Terms
    learnt: dict[str, Learnt]


@dataclass(frozen=True)
class ModelMatrix:
    """`data` is a named array or a pandas frame, and may be the caller's memory."""

    data: Any
    na_action: Omitted | None
    formula: FittedFormula
    rownames: Labels
    all_rownames: Labels  # of the rows in `subset`, complete or not

    def restore_rows(self, scores: NamedArray) -> NamedArray:
        """`scores` with their row names and, under na.exclude, a row of NA for each left out."""
        if self.na_action is None or self.na_action.kind != "exclude":
            return named(scores, self.rownames, scores.colnames)
        complete = np.ones(len(self.all_rownames), np.bool_)
        complete[np.asarray(self.na_action)] = False
        padded = np.empty((len(complete), scores.shape[1]), order="F")
        padded[~complete] = NA
        for column, values in zip(padded.T, np.asarray(scores).T, strict=True):
            column[complete] = values
        return named(padded, self.all_rownames, getattr(scores, "colnames", None))


def model_matrix(
    formula: str, data: object, *, subset: object = None, na_action: object = "na.omit"
) -> ModelMatrix:
    """R's model matrix without an intercept. Terms are computed before any row is dropped."""
    node, action, table = parse(formula), check_na_action(na_action), Table(data)
    fitted = FittedFormula("~" + deparse(node))
    fitted.terms, fitted.learnt = expand(node, table.dot), {}
    design = Design(fitted.terms, table, fitted.learnt, fitting=True)
    rows = select(subset, (RowNumbers if isinstance(table.index, range) else Labels)(table.index))
    incomplete = _incomplete(design, rows, action)
    if not design.blocks:
        raise node.place.error("dim(X) must have a positive length: the formula has no terms")
    if not rows.names:
        raise RError(f"a dimension is zero: {'subset' if table.count else 'data'!r} has no rows")
    used, omitted = rows, None
    if incomplete.any():
        kept, dropped = np.flatnonzero(~incomplete), np.flatnonzero(incomplete)
        used = Rows(kept if rows.positions is None else rows.positions[kept], rows.names.take(kept))
        kind: Literal["omit", "exclude"] = "omit" if action == "na.omit" else "exclude"
        omitted = Omitted.of(dropped, rows.names.take(dropped), kind)
    return ModelMatrix(
        _assemble(design.blocks, used, table), omitted, fitted, used.names, rows.names
    )


def _incomplete(design: Design, rows: Rows, action: str) -> NDArray[np.bool_]:
    """Which of `rows` to drop."""
    incomplete = np.zeros(len(rows.names), np.bool_)
    if action == "na.pass":
        return incomplete
    missing = [
        (labels, cells if rows.positions is None else cells[rows.positions])
        for labels, cells in design.missing()
    ]
    if rows.positions is not None and rows.positions.min(initial=0) < 0:
        missing.insert(0, (["subset"], rows.positions[:, None] < 0))
    for _, cells in missing:
        incomplete |= cells.any(axis=1)
    if incomplete.any() and (action == "na.fail" or incomplete.all()):
        counts = [
            (n, name)
            for labels, cells in missing
            for n, name in zip(cells.sum(0), labels, strict=True)
        ]
        count, worst = max(counts, key=lambda each: each[0])
        cause = f"'{worst}' is missing in {count:,} of {len(incomplete):,} rows"
        if action != "na.fail":
            raise RError(f"a dimension is zero: no row is complete; {cause}")
        first = rows.names[int(incomplete.argmax())]
        raise RError(f"missing values in object: {cause}; the first incomplete row is {first!r}")
    return incomplete


def _assemble(blocks: list[Block], rows: Rows, table: Table) -> Any:
    labels = _labels(blocks)
    if rows.positions is not None:
        return named(_take_rows(blocks, rows.positions, len(labels)), rows.names, labels)
    if _are_worth_keeping_apart(blocks):
        return _frame(blocks, table.index, labels)
    return named(_side_by_side(blocks), rows.names, labels)


def _labels(blocks: list[Block]) -> list[str]:
    return list(chain.from_iterable(block.labels for block in blocks))


def _are_worth_keeping_apart(blocks: list[Block]) -> bool:
    """Short columns cost less to copy than to list one by one."""
    return len(blocks) > 1 and len(blocks[0].numbers) >= _LONG


def _side_by_side(blocks: list[Block]) -> Array:
    if len(blocks) == 1:
        return blocks[0].numbers
    return np.concatenate([block.numbers.T for block in blocks], dtype=np.float64).T


def _frame(blocks: list[Block], index: Any, labels: Sequence[str]) -> Any:
    import pandas as pd

    if _are_worth_keeping_apart(blocks):
        columns = (column for block in blocks for column in block.numbers.T)
        frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
    else:
        frame = pd.DataFrame(_side_by_side(blocks), copy=False)
    frame.index = pd.RangeIndex.from_range(index) if isinstance(index, range) else index
    frame.columns = pd.Index(list(labels), dtype=object)
    return frame


def _take_rows(blocks: list[Block], positions: NDArray[np.intp], width: int) -> Array:
    first = blocks[0].numbers
    if len(blocks) == 1 and first.flags.c_contiguous:
        taken = first.take(positions, axis=0).astype(np.float64, copy=False)
    else:
        taken, start = np.empty((len(positions), width), order="F"), 0
        for numbers, labels in blocks:
            out = taken[:, start : start + len(labels)].T
            if numbers.dtype == out.dtype and numbers.flags.f_contiguous:
                numbers.T.take(positions, axis=1, out=out, mode="wrap")  # "raise" would buffer
            else:
                out[:] = numbers[positions].T
            start += len(labels)
    taken[positions < 0] = NA
    return taken


def model_columns(formula: str, labels: Sequence[str], newdata: Any) -> Any:
    """The columns of a fit that have these `labels`, computed for every row of `newdata`."""
    table = Table(newdata, is_new=True)
    if isinstance(formula, FittedFormula):
        made = Design(formula.terms, table, formula.learnt, fitting=False).blocks
        blocks = _in_order(made, labels)
    else:
        terms = _from_labels(labels, table)
        blocks = _in_order(Design(terms, table, {}, fitting=False).blocks, labels)
    if table.pandas_index is not None:
        return _frame(blocks, table.pandas_index, labels)
    return named(_side_by_side(blocks), table.rownames, labels)


def _from_labels(labels: Sequence[str], table: Table) -> Terms:
    """Terms for a fit of which only the text is known, such as one that R saved."""
    # A label is the text of its term, unless the term is a matrix.
    with suppress(RError):
        return expand(parse("~" + " + ".join(labels)), table.dot)
    absent = next(label for label in labels if label not in table.positions)
    raise RError(lacking([absent], table.names))


def _in_order(blocks: list[Block], labels: Sequence[str]) -> list[Block]:
    made = _labels(blocks)
    if made == list(labels):
        return blocks
    counts, positions = Counter(made), {label: i for i, label in enumerate(made)}
    for label in labels:
        if counts[label] != 1:
            raise RError(f"{NO_MATCH}: the formula does not make one column {label!r} from it")
    return [Block(_side_by_side(blocks)[:, [positions[label] for label in labels]], list(labels))]
