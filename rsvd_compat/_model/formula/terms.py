"""R's term algebra: from the operators of a formula to the list of its terms."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeAlias

from .tree import Call, Chain, Constant, Group, Link, Name, Node, Place, Unary, deparse, quote

MAX_PRODUCTS = 100_000

_OPERATORS = frozenset({"+", "-", "*", "/", ":", "^", "%in%"})


@dataclass(frozen=True, slots=True)
class Computed:
    """A variable that is an expression. Two are the same when they read the same."""

    label: str
    node: Node = field(compare=False)


# A plain column is just its name, so that '.' over 50,000 columns builds no objects.
Variable: TypeAlias = str | Computed
# The positions of the variables that are multiplied, ascending.
Term: TypeAlias = tuple[int, ...]
_TermSet: TypeAlias = dict[Term, None]


@dataclass(frozen=True)
class Terms:
    """What a formula asks for.

    `variables` also holds those that '-' removed, since their missing values still drop rows.
    """

    variables: list[Variable]
    terms: list[Term]
    places: dict[Variable, Place]  # of the variables that are written out
    start: Place

    def place(self, variable: Variable) -> Place:
        return self.places.get(variable, self.start)


def label(variable: Variable) -> str:
    return quote(variable) if isinstance(variable, str) else variable.label


def expand(node: Node, dot: Callable[[Place], Sequence[str]]) -> Terms:
    """The terms of the right-hand side `node`, in R's order. `dot` gives the columns for '.'."""
    algebra = _Algebra(dot)
    terms = sorted(algebra.terms(node), key=len)
    if algebra.offsets:
        terms = [term for term in terms if algebra.offsets.isdisjoint(term)]
    return Terms(list(algebra.positions), terms, algebra.places, node.place)


class _Algebra:
    def __init__(self, dot: Callable[[Place], Sequence[str]]) -> None:
        self.dot = dot
        self.positions: dict[Variable, int] = {}
        self.places: dict[Variable, Place] = {}
        self.offsets: set[int] = set()
        self.products = 0

    def terms(self, node: Node) -> _TermSet:
        match node:
            case Name(name="."):
                return self.main_effects(self.dot(node.place))
            case Constant(value=0 | 1):  # the intercept, which a PCA never has
                return {}
            case Constant():
                raise node.place.error(
                    "invalid model formula in ExtractVars: put arithmetic inside I()"
                )
            case Group():
                return self.terms(node.inner)
            case Unary(operator="+" | "-"):
                terms = self.terms(node.operand)
                return terms if node.operator == "+" else {}
            case Chain():
                return self.chain(node)
            case _:
                return self.variable(node)

    def main_effects(self, variables: Iterable[Variable]) -> _TermSet:
        positions = self.positions
        return {(positions.setdefault(each, len(positions)),): None for each in variables}

    def variable(self, node: Node) -> _TermSet:
        variable = node.name if isinstance(node, Name) else Computed(deparse(node), node)
        self.places.setdefault(variable, node.place)
        terms = self.main_effects([variable])
        if isinstance(node, Call) and node.function == "offset":
            self.offsets.add(self.positions[variable])
        return terms

    def chain(self, node: Chain) -> _TermSet:
        # All that leads up to an operator such as '%%' is its left operand: one variable.
        others = [i for i, link in enumerate(node.links, 1) if link.operator not in _OPERATORS]
        split = max(others, default=0)
        if split:
            terms = self.variable(Chain(node.place, node.first, node.links[:split]))
        else:
            terms = self.terms(node.first)
        for link in node.links[split:]:
            terms = self.power(terms, link) if link.operator == "^" else self.combine(terms, link)
        return terms

    def combine(self, left: _TermSet, link: Link) -> _TermSet:
        right = self.terms(link.operand)
        match link.operator:
            case "+":
                left.update(right)
            case "-":
                for term in right:
                    left.pop(term, None)
            case ":":
                return self.product(left, right, link.place)
            case "%in%":
                return self.product(left, {_union(*right): None}, link.place)
            # R makes nothing of '1 * a' and '1 / a'.
            case "*" if left:
                return left | right | self.product(left, right, link.place)
            case "/" if left:
                return left | self.product({_union(*left): None}, right, link.place)
        return left

    def power(self, base: _TermSet, link: Link) -> _TermSet:
        exponent = link.operand
        if not (isinstance(exponent, Constant) and 2 <= exponent.value < 2**31):
            raise exponent.place.error(
                "invalid power in formula: '^' crosses terms; for arithmetic write I(a^b)"
            )
        terms = base
        for _ in range(int(exponent.value) - 1):
            terms, previous = self.product(base, terms, link.place), terms
            if list(terms) == list(previous):
                break
        return terms

    def product(self, left: _TermSet, right: _TermSet, place: Place) -> _TermSet:
        self.products += len(left) * len(right)
        if self.products > MAX_PRODUCTS:
            raise place.error(f"the formula multiplies more than {MAX_PRODUCTS:,} pairs of terms")
        return {_union(one, other): None for one in left for other in right}


def _union(*terms: Term) -> Term:
    return tuple(sorted(set(chain(*terms))))
