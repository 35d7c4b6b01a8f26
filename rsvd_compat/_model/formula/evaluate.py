"""Computing an expression from columns, with only the functions that are listed for formulas."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..errors import RError
from .elementwise import FUNCTIONS, INFIX, PREFIX, Value, cbind
from .tree import Call, Chain, Constant, Group, Name, Node, Place, Unary, deparse
from .whole_column import LEARNERS, Learnt

Result = TypeVar("Result")


class Evaluator:
    """`learnt` holds what whole-column functions found in the data of the fit, by their text.

    It is filled when `fitting`, and only read otherwise.
    """

    def __init__(
        self, column: Callable[[Name], Value], learnt: dict[str, Learnt], fitting: bool
    ) -> None:
        self._column, self._learnt, self._fitting = column, learnt, fitting

    def value(self, node: Node) -> Value:
        match node:
            case Name():
                return self._column(node)
            case Constant():
                return Value(np.array(node.value), node.logical)
            case Group():
                return self.value(node.inner)
            case Unary():
                return _apply(node.place, PREFIX[node.operator], self.value(node.operand))
            case Chain():
                left = self.value(node.first)
                for place, operator, operand in node.links:
                    if operator not in INFIX:
                        raise place.error(f"'{operator}' joins terms and has no place in a call")
                    left = _apply(place, INFIX[operator], left, self.value(operand))
                return left
            case Call():
                return self._call(node)

    def _call(self, call: Call) -> Value:
        if call.function in LEARNERS:
            return self._whole_column(call)
        if call.function == "cbind":
            columns = [
                (name or (node.name if isinstance(node, Name) else ""), self.value(node))
                for name, node in call.arguments
            ]
            return _apply(call.place, cbind, columns)
        if call.function not in FUNCTIONS:
            raise call.place.error(
                f'could not find function "{call.function}": add the column to the data, or use '
                + ", ".join(sorted([*FUNCTIONS, *LEARNERS, "cbind"]))
            )
        function = FUNCTIONS[call.function]
        positional, named = self._values(*_match(call, function))
        return _apply(call.place, function, *positional, **named)

    def _whole_column(self, call: Call) -> Value:
        learner, text = LEARNERS[call.function], deparse(call)
        _, nodes = _match(call, learner)
        x = None
        if text not in self._learnt:
            if not self._fitting:
                raise call.place.error(
                    f"{call.function}() depends on the data of the fit, which this fit does not "
                    "record: fit again here, or give 'newdata' the fit's columns ready made"
                )
            _, named = self._values([], nodes)
            self._learnt[text], x = _apply(call.place, learner, **named), named["x"]
        learnt = self._learnt[text]
        if isinstance(learnt, Value):
            return learnt
        return _apply(call.place, learnt, x or self.value(nodes["x"]))

    def _values(
        self, positional: list[Node], named: dict[str, Node]
    ) -> tuple[list[Value], dict[str, Value]]:
        return list(map(self.value, positional)), {k: self.value(n) for k, n in named.items()}


def _apply(place: Place, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
    try:
        with np.errstate(all="ignore"):
            return function(*args, **kwargs)
    except RError as error:
        raise place.error(str(error)) from None


class _Parameters(NamedTuple):
    by_name: dict[str, str]  # from R's spelling to Python's
    in_order: list[str]
    required: list[str]
    variadic: bool


@cache
def _parameters(function: Callable[..., Any]) -> _Parameters:
    every = inspect.signature(function).parameters.values()
    named = [p for p in every if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return _Parameters(
        {p.name.replace("_", "."): p.name for p in named},
        [p.name for p in named if p.kind == p.POSITIONAL_OR_KEYWORD],
        [p.name for p in named if p.default is p.empty],
        any(p.kind == p.VAR_POSITIONAL for p in every),
    )


def _match(call: Call, function: Callable[..., Any]) -> tuple[list[Node], dict[str, Node]]:
    """R's matching of arguments: first by name, and then the others fill what is left."""
    parameters = _parameters(function)
    listed = ["..."] * parameters.variadic + list(parameters.by_name)
    takes = f"{call.function}() takes {', '.join(listed)}"
    named: dict[str, Node] = {}
    unnamed = [node for name, node in call.arguments if name is None]
    for name, node in call.arguments:
        if name is None:
            continue
        if name not in parameters.by_name:
            raise node.place.error(f"unused argument '{name}': here {takes}")
        if parameters.by_name[name] in named:
            raise node.place.error(f'formal argument "{name}" matched by multiple actual arguments')
        named[parameters.by_name[name]] = node
    free = [name for name in parameters.in_order if name not in named]
    named.update(zip(free, unnamed, strict=False))
    rest = unnamed[len(free) :]
    if rest and not parameters.variadic:
        raise rest[0].place.error(f"unused argument: here {takes}, with options given by name")
    if any(name not in named for name in parameters.required) or (parameters.variadic and not rest):
        raise call.place.error(f"an argument is missing, with no default: {takes}")
    return rest, named
