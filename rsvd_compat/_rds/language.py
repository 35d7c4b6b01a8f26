"""Calls and formulas, which R holds as trees and our results as text. Nothing is evaluated."""

import json
import re

import numpy as np

from .._model.errors import RError
from .._model.formula.parser import parse
from .._model.formula.tree import Call, Chain, Constant, Group, Name, Node, Unary, quote
from .._model.missing import is_na
from .._model.numbers import format_numbers
from .value import NA_INTEGER, RValue, character, integer

# R's operators from the loosest to the tightest, as in ?Syntax. The gap is for a leading sign.
_LEVELS = [
    *("?", "=", "<- <<-", "~", "| ||", "& &&", "!", "< > <= >= == !=", "+ -", "* /", "%%", ":"),
    *("", "^", "$ @", ":: :::"),
]
_PRECEDENCE = {name: level for level, names in enumerate(_LEVELS) for name in names.split()}
_SIGN, _ATOM = _LEVELS.index(""), len(_LEVELS)
_GROUP_TO_THE_RIGHT = {"^", "<-", "<<-", "="}
_UNSPACED = {"/", "^", ":", "%%", "%/%", "$", "@", "::", ":::"}
_BRACKETS = {"[": "]", "[[": "]]"}
_LONGEST_CONSTANT = 20
# Each term of a formula is one more level of recursion for whatever walks the tree.
_LONGEST_CALL = 500


def to_language(text: str) -> RValue:
    """A result's call as the tree that R holds, or as text if it is past the formula grammar."""
    if len(text) > _LONGEST_CALL:
        return character(text)
    # A call with its formula's tilde taken out is itself the right-hand side of a formula.
    plain = text.replace("(formula = ~", "(formula = ", 1)
    try:
        call = _tree(parse(f"~{plain}"))
    except RError:
        return character(text)
    if plain != text:
        call.data[1] = ("formula", _call("~", call.data[1][1]))
    return call


def _call(function: str, *arguments: RValue) -> RValue:
    return RValue("language", [(None, item) for item in (RValue("symbol", function), *arguments)])


def _tree(node: Node) -> RValue:
    match node:
        case Name():
            return RValue("symbol", node.name)
        case Constant() if node.logical:
            return RValue(
                "logical", integer(NA_INTEGER if node.text == "NA" else int(node.value)).data
            )
        case Constant() if node.text.endswith("L"):
            return integer(int(node.value))
        case Constant():
            return RValue("double", np.array([node.value]))
        case Group():
            return _call("(", _tree(node.inner))
        case Unary():
            return _call(node.operator, _tree(node.operand))
        case Chain():
            left = _tree(node.first)
            for link in node.links:
                left = _call(link.operator, left, _tree(link.operand))
            return left
        case Call():
            call = _call(node.function)
            call.data += [(name, _tree(value)) for name, value in node.arguments]
            return call


def deparse(value: RValue) -> str:
    """A call as one line of R. Data that was pasted into it is only named."""
    if value.type == "symbol":
        return quote(value.data) if value.data else ""
    if value.type != "language":
        return _constant(value)
    name = _function_name(value)
    if _is_operation(value):
        return _operation(value)
    if name == "function":
        formals, body = (item for _, item in value.data[1:3])
        return f"function({', '.join(_arguments(formals.data or []))}) {deparse(body)}"
    parts = _arguments(value.data[1:])
    if name in _BRACKETS and parts:
        parts[0] = _operand(value.data[1][1], _PRECEDENCE["$"])
        return f"{parts[0]}{name}{', '.join(parts[1:])}{_BRACKETS[name]}"
    if name == "{":
        return f"{{{'; '.join(parts)}}}"
    if name == "if" and len(parts) in (2, 3):
        return f"if ({parts[0]}) {' else '.join(parts[1:])}"
    function = "" if name == "(" else _operand(value.data[0][1], _PRECEDENCE["$"])
    return f"{function}({', '.join(parts)})"


def _arguments(arguments: list[tuple[str | None, RValue]]) -> list[str]:
    return [
        " = ".join(filter(None, [tag and quote(tag), deparse(item)])) for tag, item in arguments
    ]


def _function_name(call: RValue) -> str:
    function = call.data[0][1]
    return function.data if function.type == "symbol" else ""


def _is_operation(value: RValue) -> bool:
    return value.type == "language" and len(value.data) in (2, 3) and _precedence(value) < _ATOM


def _precedence(call: RValue) -> int:
    name = _function_name(call)
    if name in ("+", "-") and len(call.data) == 2:
        return _SIGN
    return _PRECEDENCE.get("%%" if re.fullmatch("%.*%", name) else name, _ATOM)


def _operation(call: RValue) -> str:
    name, level = _function_name(call), _precedence(call)
    if len(call.data) == 2:
        return name + _operand(call.data[1][1], level, is_last=True)
    to_right = name in _GROUP_TO_THE_RIGHT
    # A sum nests once for each term, and a formula may have thousands: so loop down the left side.
    pieces = []
    while True:
        name, left, right = _function_name(call), call.data[1][1], call.data[2][1]
        pieces.append(_operand(right, level + (not to_right), is_last=True))
        pieces.append(name if name in _UNSPACED else f" {name} ")
        if to_right or not _is_operation(left) or (len(left.data), _precedence(left)) != (3, level):
            return _operand(left, level + to_right) + "".join(reversed(pieces))
        call = left


def _operand(value: RValue, least: int, is_last: bool = False) -> str:
    """In brackets if it binds less tightly than `least`, as it may in a call built by code."""
    text = deparse(value)
    if _is_operation(value):
        is_loose = _precedence(value) < least and not (is_last and len(value.data) == 2)
    else:
        runs_on = value.type == "language" and _function_name(value) in ("if", "function")
        is_loose = runs_on and not is_last
    return f"({text})" if is_loose else text


def _constant(value: RValue) -> str:
    if value.type in ("NULL", "missing"):
        return "NULL" if value.type == "NULL" else ""
    atomic = value.type in ("logical", "integer", "double", "character")
    if not atomic or value.attributes or len(value.data) > _LONGEST_CONSTANT:
        return f"<{value.type}>"
    items = [_literal(value.type, item) for item in value.data]
    if not items:
        return f"{value.type}(0)"
    return items[0] if len(items) == 1 else f"c({', '.join(items)})"


def _literal(kind: str, item: str | np.number | None) -> str:
    if item is None or (is_na(item) if kind == "double" else item == NA_INTEGER):
        return "NA"
    if kind == "character":
        return json.dumps(item, ensure_ascii=False)
    if kind == "double":
        return format_numbers(np.array([item]), digits=15)[0]
    return f"{item}L" if kind == "integer" else str(bool(item)).upper()
