"""From terms and a table to the columns of numbers that they stand for."""

import math
from collections.abc import Iterator
from itertools import filterfalse, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._numerics.arrays import REAL, Array
from ..._numerics.sources.memory import TooLargeError, check_fits_in_memory
from ..cells import NotNumericError
from ..newdata import NO_MATCH, lacking
from .elementwise import FALSE, TRUE, Value
from .evaluate import Evaluator
from .table import NOT_NUMERIC, Table
from .terms import MAX_PRODUCTS, Term, Terms, Variable, label
from .tree import Name, Place, quote
from .whole_column import Learnt

_BUILT_IN = {"pi": Value(np.array(math.pi)), "T": TRUE, "F": FALSE}


class Block(NamedTuple):
    """Neighbouring columns of the result. The numbers may be the caller's memory."""

    numbers: Array
    labels: list[str]


class _Names:
    """What each name in an expression stands for. A column is converted only once."""

    def __init__(self, table: Table, learnt: dict[str, Learnt], fitting: bool) -> None:
        self._table, self._learnt, self._fitting = table, learnt, fitting
        self._columns: dict[str, Value] = {}

    def __call__(self, node: Name) -> Value:
        name = node.name
        # Whether 'T' is a column or TRUE is settled by the data of the fit.
        if self._fitting and name in _BUILT_IN and name not in self._table.positions:
            self._learnt[name] = _BUILT_IN[name]
        if isinstance(constant := self._learnt.get(name), Value) and name in _BUILT_IN:
            return constant
        if name not in self._table.positions:
            raise self._not_found(name, node.place)
        if name not in self._columns:
            try:
                self._columns[name] = self._table.value(self._table.positions[name])
            except NotNumericError as error:
                row = "" if error.row is None else f" at row {error.row}"
                leave_out = f", or leave it out as in '~ . - {quote(name)}'" * self._fitting
                raise node.place.error(
                    f"{NOT_NUMERIC}: column {name!r} has {error.found}{row}; "
                    f"convert it to numbers{leave_out}"
                ) from None
        return self._columns[name]

    def _not_found(self, name: str, place: Place) -> Exception:
        from difflib import get_close_matches

        if name in self._table.names:
            return place.error(f"{NO_MATCH}: {name!r} names several columns")
        if not self._fitting:
            return place.error(lacking([name], self._table.names))
        close = get_close_matches(name[:100], self._table.names[:1000], 1)
        hint = f"; did you mean {quote(close[0])}?" if close else ""
        return place.error(f"object '{name}' not found among the columns of 'data'{hint}")


class Design:
    """The terms of a formula, computed over every row of a table."""

    def __init__(
        self, terms: Terms, table: Table, learnt: dict[str, Learnt], fitting: bool
    ) -> None:
        self._terms, self._table, self._fitting = terms, table, fitting
        self._evaluator = Evaluator(_Names(table, learnt, fitting), learnt, fitting)
        self._values: dict[Variable, Value] = {}
        mains = [terms.variables[term[0]] for term in terms.terms if len(term) == 1]
        interactions = terms.terms[len(mains) :]
        self._mains = list(self._main_effects(mains))
        self._others = list(filterfalse(set(mains).__contains__, terms.variables))
        for variable in self._others:
            # A slip in a term that '-' removes is an error too.
            if fitting and variable not in table.positions:
                self._block(variable, allow_logical=True)
        self.blocks = self._mains + self._interactions(interactions)

    def missing(self) -> Iterator[tuple[list[str], NDArray[np.bool_]]]:
        """The missing cells of each variable that has any, even one that is in no term."""
        for numbers, labels in self._mains:
            if numbers.dtype.kind == "f" and np.isnan(numbers.min(initial=0)):
                yield labels, np.isnan(numbers)
        for variable in self._others:
            if isinstance(variable, str) and variable in self._table.positions:
                rows = self._table.missing(self._table.positions[variable])
            else:
                cells = np.isnan(self._block(variable, allow_logical=True).numbers)
                rows = np.asarray(cells.any(axis=1))
            if rows.any():
                yield [label(variable)], rows[:, None]

    def _main_effects(self, variables: list[Variable]) -> Iterator[Block]:
        """Columns that are neighbours in the table too are read together, which wide data needs."""
        positions = np.array([self._table.positions.get(v, -2) for v in variables])  # type: ignore[arg-type]
        starts = np.flatnonzero(np.diff(positions, prepend=-5) != 1).tolist()
        for start, stop in zip(starts, [*starts[1:], len(variables)], strict=False):
            first, run = int(positions[start]), variables[start:stop]
            numbers = self._table.block(first, first + len(run))
            if numbers is None:
                yield from map(self._block, run)
            else:
                yield Block(numbers, list(map(label, run)))

    def _interactions(self, terms: list[Term]) -> list[Block]:
        used = sorted(set().union(*terms))
        factors = {position: self._block(self._terms.variables[position]) for position in used}
        width = sum(math.prod(len(factors[i].labels) for i in term) for term in terms)
        if width > MAX_PRODUCTS:
            raise self._terms.start.error(f"the formula makes more than {MAX_PRODUCTS:,} columns")
        if not width:
            return []
        try:
            check_fits_in_memory((self._table.count, width), REAL, "the interactions", copies=2)
        except TooLargeError as error:
            raise self._terms.start.error(f"cannot allocate vector: {error.reason}") from None
        numbers = np.ones((self._table.count, width), order="F")
        labels: list[str] = []
        columns = {
            i: list(zip(block.labels, block.numbers.T, strict=True)) for i, block in factors.items()
        }
        with np.errstate(all="ignore"):
            for term in terms:
                # The columns of the first variable change fastest.
                for choice in product(*(columns[i] for i in reversed(term))):
                    for _, column in reversed(choice):
                        numbers[:, len(labels)] *= column
                    labels.append(":".join(name for name, _ in reversed(choice)))
        return [Block(numbers, labels)]

    def _block(self, variable: Variable, allow_logical: bool = False) -> Block:
        place, text = self._terms.place(variable), label(variable)
        if variable not in self._values:
            node = Name(place, variable) if isinstance(variable, str) else variable.node
            self._values[variable] = self._evaluator.value(node)
        numbers, logical, colnames = self._values[variable]
        if numbers.ndim == 0:
            raise place.error(f"variable lengths differ (found for '{text}'): it is one number")
        if logical and self._fitting and not allow_logical:
            raise place.error(f"{NOT_NUMERIC}: '{text}' is logical; use as.numeric({text})")
        if numbers.ndim == 1 or numbers.shape[1] == 1:
            return Block(numbers.reshape(len(numbers), 1), [text])
        suffixes = colnames or range(1, numbers.shape[1] + 1)
        return Block(numbers, [f"{text}{suffix}" for suffix in suffixes])
