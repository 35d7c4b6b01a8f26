"""The syntax tree of a formula, and its text as R deparses it."""

import re
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ..errors import RError
from ..make_names import RESERVED


@dataclass(frozen=True, slots=True)
class Place:
    """A position in the text of a formula."""

    source: str
    offset: int

    def error(self, message: str) -> RError:
        """An error that shows the text round this place, with a caret under it."""
        start, stop = max(self.offset - 50, 0), self.offset + 25
        before = "..." * (start > 0) + self.source[start : self.offset]
        after = self.source[self.offset : stop] + "..." * (stop < len(self.source))
        shown = "".join(char if char.isprintable() else " " for char in before + after)
        return RError(f"{message}\n    {shown}\n    {' ' * len(before)}^")


@dataclass(frozen=True, slots=True)
class Name:
    place: Place
    name: str


@dataclass(frozen=True, slots=True)
class Constant:
    place: Place
    value: float
    text: str
    logical: bool = False


@dataclass(frozen=True, slots=True)
class Group:
    place: Place
    inner: "Node"


@dataclass(frozen=True, slots=True)
class Unary:
    place: Place
    operator: str
    operand: "Node"


class Link(NamedTuple):
    place: Place
    operator: str
    operand: "Node"


@dataclass(frozen=True, slots=True)
class Chain:
    """Binary operations applied from left to right. Flat, so that a long sum is not a deep tree."""

    place: Place
    first: "Node"
    links: tuple[Link, ...]


class Argument(NamedTuple):
    name: str | None
    value: "Node"


@dataclass(frozen=True, slots=True)
class Call:
    place: Place
    function: str
    arguments: tuple[Argument, ...]


Node: TypeAlias = Name | Constant | Group | Unary | Chain | Call

ESCAPES = {chr(code): f"\\{code:03o}" for code in [*range(1, 32), 127]} | {
    char: "\\" + letter for char, letter in zip("\\`\a\b\f\n\r\t\v", "\\`abfnrtv", strict=True)
}
_ESCAPE_TABLE = str.maketrans(ESCAPES)
_BAD_START = re.compile(r"_|\.[0-9]")
_UNSPACED = frozenset({"/", "^", ":", "%%", "%/%"})


def is_syntactic(name: str) -> bool:
    """Whether R reads `name` as a name without backticks."""
    return (
        name.replace(".", "_").isidentifier()
        and name not in RESERVED
        and not (name[0] in "._" and _BAD_START.match(name))
    )


def quote(name: str) -> str:
    """`name` as it is written in a formula."""
    return name if is_syntactic(name) else f"`{name.translate(_ESCAPE_TABLE)}`"


def deparse(node: Node) -> str:
    """The text that R shows for `node`."""
    match node:
        case Name():
            return quote(node.name)
        case Constant():
            return node.text
        case Group():
            return f"({deparse(node.inner)})"
        case Unary():
            return node.operator + deparse(node.operand)
        case Chain():
            return deparse(node.first) + "".join(
                (operator if operator in _UNSPACED else f" {operator} ") + deparse(operand)
                for _, operator, operand in node.links
            )
        case Call():
            arguments = (
                deparse(value) if name is None else f"{quote(name)} = {deparse(value)}"
                for name, value in node.arguments
            )
            return f"{quote(node.function)}({', '.join(arguments)})"
