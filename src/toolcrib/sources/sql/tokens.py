"""Splits SQL into tokens and statements, as each database would. Pure."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolcrib.sources.sql.address import Dialect

# What is never closed runs to the end of the text, which keeps the search linear.
_PLAIN = r"'[^']*+(?:'|\Z)"
_ESCAPING = r"{0}(?>[^{0}\\]|\\.)*+(?:{0}|\\?\Z)"
_BLOCK = r"/\*.*?(?:\*/|\Z)"
_RULES = {
    "postgresql": (
        rf"--[^\n\r]*|{_BLOCK}",
        r"""[eE]'(?>[^'\\]|\\.|'')*+(?:'|\\?\Z)|"""
        + _PLAIN
        + r"|\$(?P<tag>(?:[^\W\d]\w*)?)\$.*?(?:\$(?P=tag)\$|\Z)",
        r'"[^"]*+(?:"|\Z)',
    ),
    "mysql": (
        rf"(?:#|--(?=\s|\Z))[^\n]*|{_BLOCK}",
        _ESCAPING.format("'") + "|" + _ESCAPING.format('"'),
        r"`[^`]*+(?:`|\Z)",
    ),
    "sqlite": (rf"--[^\n]*|{_BLOCK}", _PLAIN, r'"[^"]*+(?:"|\Z)|`[^`]*+(?:`|\Z)|\[[^\]]*+(?:\]|\Z)'),
}
_TOKEN = {
    dialect: re.compile(
        rf"(?P<comment>{comment})|(?P<text>{text})|(?P<name>{name})|(?P<word>\w[\w$]*)"
        r"|(?P<parameter>(?<![\w:\])]):[^\W\d]\w*)|(?P<sign>::|\S)",
        re.DOTALL,
    )
    for dialect, (comment, text, name) in _RULES.items()
}


class Token(NamedTuple):
    kind: str  # comment, text, name (in quotes), word, parameter or sign
    text: str  # a word's in lower case
    start: int
    end: int


def tokens_of(sql: str, dialect: Dialect) -> Iterator[Token]:
    for found in _TOKEN[dialect].finditer(sql):
        kind = found.lastgroup or ""
        yield Token(kind, found[0].lower() if kind == "word" else found[0], *found.span())


def statements_of(sql: str, dialect: Dialect) -> list[list[Token]]:
    """Without comments, and without the semicolons between them."""
    statements: list[list[Token]] = [[]]
    for token in tokens_of(sql, dialect):
        if token.text == ";":
            statements.append([])
        elif token.kind != "comment":
            statements[-1].append(token)
    return [tokens for tokens in statements if tokens]


def with_plain_spaces(sql: str, dialect: Dialect) -> str:
    """SQL that is copied from a web page has non-breaking spaces, which a database takes for letters."""
    plain = list(sql.replace("\xa0", " "))
    for token in tokens_of(sql.replace("\xa0", " "), dialect) if "\xa0" in sql else ():
        if token.kind in ("text", "name"):
            plain[token.start : token.end] = sql[token.start : token.end]
    return "".join(plain)
