"""Turns `:name` into the driver's own placeholders. A value never becomes part of the text. Pure."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import msgspec

from toolcrib.core.errors import CallError
from toolcrib.core.tool import Json
from toolcrib.sources.sql.address import Dialect
from toolcrib.sources.sql.reading import why_it_writes
from toolcrib.sources.sql.tokens import Token, statements_of

MOST_LIST_ITEMS = 10_000

_KEEP_NO_STATE = ("select", "with", "values", "table", "(", "insert", "update", "delete", "replace", "merge")
_NO_ITEMS = {"mysql": "(SELECT NULL FROM DUAL WHERE 0)", "sqlite": "()"}


class Slot(NamedTuple):
    name: str
    use: Literal["value", "in", "not in", "is null"]


class Statement(NamedTuple):
    sql: str
    values: tuple[Any, ...] = ()
    only_reads: bool = False


class Template(NamedTuple):
    """One statement, as text with a slot for each parameter."""

    parts: tuple[str | Slot, ...]
    only_reads: bool
    may_keep_state: (
        bool  # such as a variable or a temporary table, which the connection's next user would find
    )


def _slot(tokens: Sequence[Token], at: int) -> tuple[Slot, int, int]:
    """With the first and the last token that it takes the place of."""
    name, before = tokens[at].text[1:], [each.text for each in tokens[max(at - 3, 0) : at]]
    after = [each.text for each in tokens[at + 1 : at + 4]]
    is_enclosed = before[-1:] == ["("] and after[:1] == [")"]
    words = before[:-1] if is_enclosed else before
    if words[-1:] == ["in"]:
        is_negated = words[-2:-1] == ["not"]
        return (
            Slot(name, "not in" if is_negated else "in"),
            at - 1 - is_enclosed - is_negated,
            at + is_enclosed,
        )
    is_tested = after[:2] == ["is", "null"] or after == ["is", "not", "null"]
    is_whole = "".join(before[-1:]) in (
        "(",
        ",",
        "where",
        "and",
        "or",
        "not",
        "when",
        "on",
        "having",
        "select",
    )
    return Slot(name, "is null" if is_tested and is_whole else "value"), at, at


def _parts(sql: str, tokens: Sequence[Token]) -> Iterator[str | Slot]:
    start = tokens[0].start
    for at, token in enumerate(tokens):
        if token.kind == "parameter":
            slot, first, last = _slot(tokens, at)
            yield sql[start : tokens[first].start]
            yield slot
            start = tokens[last].end
    yield sql[start : tokens[-1].end]


def templates_of(sql: str, dialect: Dialect) -> list[Template]:
    return [
        Template(
            tuple(_parts(sql, tokens)),
            why_it_writes(tokens) is None,
            tokens[0].text not in _KEEP_NO_STATE
            or any(token.text in ("temp", "temporary", "get_lock") for token in tokens)
            or (dialect == "mysql" and any(token.text == "@" for token in tokens)),
        )
        for tokens in statements_of(sql, dialect)
    ]


def escaped(sql: str, dialect: Dialect) -> str:
    return sql if dialect == "sqlite" else sql.replace("%", "%%")


def _value(value: Any, dialect: Dialect) -> Any:
    """PostgreSQL has arrays. All else that is nested goes as JSON text."""
    is_array = dialect == "postgresql" and isinstance(value, list)
    if isinstance(value, dict | list) and not (
        is_array and not any(isinstance(each, dict) for each in value)
    ):
        return msgspec.json.encode(value).decode()
    return value


def _membership(slot: Slot, count: int, mark: str, dialect: Dialect) -> str:
    if count > MOST_LIST_ITEMS:
        raise CallError(
            f"Invalid arguments. {slot.name}: give at most {MOST_LIST_ITEMS:,} items.", "invalid_arguments"
        )
    if not count and dialect == "postgresql":
        return "= ANY('{}')" if slot.use == "in" else "<> ALL('{}')"
    items = f"({', '.join([mark] * count)})" if count else _NO_ITEMS[dialect]
    return f"{slot.use.upper()} {items}"


def bound(template: Template, arguments: Json, dialect: Dialect) -> Statement:
    """An argument that was left out is NULL."""
    mark, texts, values = "?" if dialect == "sqlite" else "%s", list[str](), list[Any]()
    for part in template.parts:
        if isinstance(part, str):
            texts.append(escaped(part, dialect))
            continue
        value = arguments.get(part.name)
        if part.use == "value":
            texts.append(mark)
            values.append(_value(value, dialect))
        elif part.use == "is null":  # PostgreSQL cannot tell the type of a parameter that is only tested
            texts.append("NULL" if value is None else "1")
        else:
            items = value if isinstance(value, list) else [value]
            texts.append(_membership(part, len(items), mark, dialect))
            values += (_value(item, dialect) for item in items)
    return Statement("".join(texts), tuple(values), template.only_reads)
