"""Reading the text of a formula, with R's tokens and operator precedence. Nothing is run."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import RError
from ..missing import NA
from ..numbers import format_numbers
from .tree import (
    ESCAPES,
    Argument,
    Call,
    Chain,
    Constant,
    Group,
    Link,
    Name,
    Node,
    Place,
    Unary,
    is_syntactic,
)

MAX_LENGTH = 200_000
MAX_DEPTH = 50

_TOKEN = re.compile(
    r"""(?P<number>(?:0[xX][0-9a-fA-F]{1,16}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)L?)
      | (?P<name>(?:[A-Za-z.]|[^\x00-\x7f\s])(?:[\w.]|[^\x00-\x7f\s])*)
      | (?P<quoted>`(?:[^`\\]|\\.)*`)
      | (?P<operator>%[^%\s]*%|<-|->|&&|\|\||\*\*|[<>=!]=|\S)""",
    re.VERBOSE | re.DOTALL,
)
_UNESCAPES = {escape: char for char, escape in ESCAPES.items()}
_CONSTANTS = {"TRUE": 1.0, "FALSE": 0.0, "NA": NA, "Inf": math.inf, "NaN": math.nan}

_COMPARISON, _POWER = 4, 10
_PREFIX = {"!": 3, "+": 9, "-": 9}
_INFIX = {
    "|": 1,
    "&": 2,
    **dict.fromkeys(["<", ">", "<=", ">=", "==", "!="], _COMPARISON),
    **dict.fromkeys(["+", "-"], 5),
    **dict.fromkeys(["*", "/"], 6),
    **dict.fromkeys(["%%", "%/%", "%in%"], 7),
    ":": 8,
    "^": _POWER,
}
_HINTS = {
    **dict.fromkeys("'\"", "text has no place in a formula; put a name in backticks: `a b`"),
    **dict.fromkeys("$[", "name columns of 'data' directly"),
    "`": "the backtick is never closed",
    "<-": "to compare with a negative number, write '< -'",
}


class _Token(NamedTuple):
    kind: str  # "number", "name", "quoted", "end", or the operator itself
    text: str
    place: Place


def parse(source: str) -> Node:
    """The right-hand side of the one-sided formula `source`."""
    if len(source) > MAX_LENGTH:
        raise RError(f"the formula is longer than {MAX_LENGTH:,} characters: use '~ .' instead")
    parser = _Parser(source)
    start = parser.token.place
    if not parser.accept("~"):
        if "~" in source:
            raise start.error("response not allowed in formula: leave out what comes before '~'")
        raise start.error("invalid formula: it must start with '~', as in '~ a + b'")
    node = parser.expression(0, 0)
    parser.expect("end")
    return node


def _tokens(source: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(source):
        kind, text = str(match.lastgroup), match.group()
        if kind == "operator":
            kind = "^" if text == "**" else text
        yield _Token(kind, text, Place(source, match.start()))
    yield _Token("end", "", Place(source, len(source.rstrip())))


class _Parser:
    """Precedence climbing, with one token of lookahead."""

    def __init__(self, source: str) -> None:
        self._tokens = _tokens(source)
        self.token = next(self._tokens)

    def advance(self) -> _Token:
        token, self.token = self.token, next(self._tokens, self.token)
        return token

    def accept(self, kind: str) -> bool:
        return self.token.kind == kind and bool(self.advance())

    def expect(self, kind: str) -> None:
        if not self.accept(kind):
            raise _unexpected(self.token)

    def expression(self, floor: int, depth: int) -> Node:
        """The longest expression whose operators bind more tightly than `floor`."""
        if depth > MAX_DEPTH:
            raise self.token.place.error(f"the formula is nested more than {MAX_DEPTH} deep")
        first = self.operand(depth)
        links: list[Link] = []
        previous = 0
        while (level := _INFIX.get(self.token.kind, 0)) > floor:
            if level == previous == _COMPARISON:
                raise _unexpected(self.token)
            operator, previous = self.advance(), level
            # Only '^' groups from the right.
            right = self.expression(level - (level == _POWER), depth + 1)
            links.append(Link(operator.place, operator.kind, right))
        return Chain(first.place, first, tuple(links)) if links else first

    def operand(self, depth: int) -> Node:
        token = self.advance()
        if token.kind in _PREFIX:
            return Unary(token.place, token.kind, self.expression(_PREFIX[token.kind], depth + 1))
        if token.kind == "(":
            inner = self.expression(0, depth + 1)
            self.expect(")")
            return Group(token.place, inner)
        if token.kind == "number":
            return _number(token)
        if token.text in _CONSTANTS:
            logical = token.text in ("TRUE", "FALSE", "NA")
            return Constant(token.place, _CONSTANTS[token.text], token.text, logical)
        name = _name(token)
        if self.accept("("):
            return Call(token.place, name, self.arguments(depth + 1))
        return Name(token.place, name)

    def arguments(self, depth: int) -> tuple[Argument, ...]:
        arguments: list[Argument] = []
        while not self.accept(")"):
            if arguments:
                self.expect(",")
            value = self.expression(0, depth)
            if isinstance(value, Name) and self.accept("="):
                arguments.append(Argument(value.name, self.expression(0, depth)))
            else:
                arguments.append(Argument(None, value))
        return tuple(arguments)


def _number(token: _Token) -> Constant:
    digits = token.text.removesuffix("L")
    value = float.fromhex(digits) if digits[:2] in ("0x", "0X") else float(digits)
    if digits == token.text:
        return Constant(token.place, value, format_numbers([value], digits=15)[0])
    if not (value.is_integer() and value < 2**31):
        raise token.place.error("non-integer value qualified with L")
    return Constant(token.place, value, f"{value:.0f}L")


def _name(token: _Token) -> str:
    if token.kind == "name":
        if not is_syntactic(token.text):
            raise token.place.error("unexpected input: write a column of this name in backticks")
        return token.text
    if token.kind != "quoted":
        raise _unexpected(token)
    if token.text == "``":
        raise token.place.error("attempt to use zero-length variable name")

    def unescape(match: re.Match[str]) -> str:
        if match.group() not in _UNESCAPES:
            raise token.place.error("unrecognized escape in a name: write a backslash twice")
        return _UNESCAPES[match.group()]

    return re.sub(r"\\(?:[0-7]{3}|.)", unescape, token.text[1:-1], flags=re.DOTALL)


def _unexpected(token: _Token) -> RError:
    symbol = "symbol: a name with spaces or a leading digit goes in backticks"
    words = {"end": "end of input", "number": "numeric constant", "name": symbol}
    what = words.get(token.kind, "symbol" if token.kind == "quoted" else repr(token.text[:20]))
    hint = f": {_HINTS[token.kind]}" if token.kind in _HINTS else ""
    return token.place.error(f"unexpected {what}{hint}")
