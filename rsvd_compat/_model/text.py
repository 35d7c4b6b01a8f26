"""How R shows a string: its escapes, and its width on a terminal."""

import unicodedata

_ESCAPES = dict(zip("\\\a\b\f\n\r\t\v", "\\abfnrtv", strict=True))


def escape(text: str) -> str:
    """Write backslashes and control characters as R prints them."""
    if text.isprintable() and "\\" not in text:
        return text
    return "".join(map(_escape_character, text))


def quote(text: str) -> str:
    """A string in double quotes, as R prints it."""
    return '"' + escape(text).replace('"', '\\"') + '"'


def display_width(text: str) -> int:
    """The columns that `text` takes: two for a wide character, none for a combining one."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def pad(text: str, width: int, *, left: bool = False) -> str:
    """Fill `text` with spaces to `width` columns, aligned right unless `left`."""
    spaces = " " * (width - display_width(text))
    return text + spaces if left else spaces + text


def _escape_character(character: str) -> str:
    if character in _ESCAPES:
        return "\\" + _ESCAPES[character]
    if unicodedata.category(character) not in ("Cc", "Cs", "Cn", "Zl", "Zp"):
        return character
    code = ord(character)
    if code < 0x80:
        return f"\\{code:03o}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{{{code:06x}}}"


def _character_width(character: str) -> int:
    joins_a_hangul_syllable = "\u1160" <= character <= "\u11ff"
    if joins_a_hangul_syllable or unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return int(character == "\N{SOFT HYPHEN}")
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
