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

_OPERATOR = re.compile(r"[-+*/^:~!$@?]|[<>=!]=|[<>=]|<<?-|&&?|\|\|?|:::?|%[^%]*%")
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
    """The text that R shows for a call. Data that was pasted into it is only named."""
    if value.type == "symbol":
        return quote(value.data) if value.data else ""
    if value.type != "language":
        return _constant(value)
    (_, function), *arguments = value.data
    name = function.data if function.type == "symbol" else ""
    parts = [f"{quote(tag)} = {deparse(item)}" if tag else deparse(item) for tag, item in arguments]
    if _OPERATOR.fullmatch(name) and len(parts) in (1, 2):
        joint = name if name in _UNSPACED else f" {name} "
        return name + parts[0] if len(parts) == 1 else joint.join(parts)
    if name in _BRACKETS and parts:
        return f"{parts[0]}{name}{', '.join(parts[1:])}{_BRACKETS[name]}"
    return f"{'' if name == '(' else deparse(function)}({', '.join(parts)})"


def _constant(value: RValue) -> str:
    if value.type in ("NULL", "missing"):
        return "NULL" if value.type == "NULL" else ""
    atomic = value.type in ("logical", "integer", "double", "character")
    if not atomic or value.attributes or len(value.data) > _LONGEST_CONSTANT:
        return f"<{value.type}>"
    items = [_literal(value.type, item) for item in value.data]
    return items[0] if len(items) == 1 else f"c({', '.join(items)})"


def _literal(kind: str, item: str | np.number | None) -> str:
    if item is None or (is_na(item) if kind == "double" else item == NA_INTEGER):
        return "NA"
    if kind == "character":
        return json.dumps(item, ensure_ascii=False)
    if kind == "double":
        return format_numbers(np.array([item]), digits=15)[0]
    return f"{item}L" if kind == "integer" else str(bool(item)).upper()
