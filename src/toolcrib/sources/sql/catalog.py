"""What a database says about its tables. It blocks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, Inspector, inspect
from sqlalchemy.engine.reflection import ObjectKind
from sqlalchemy.exc import CompileError
from sqlalchemy.types import TypeEngine

from toolcrib.core.errors import CallError, did_you_mean
from toolcrib.core.tool import Json
from toolcrib.sources.sql.reading import is_allowed


def _schemas(inspector: Inspector) -> list[str | None]:
    """None is the default one. In MySQL another schema is another database."""
    if inspector.dialect.name != "postgresql":
        return [None]
    hidden = (inspector.default_schema_name, "information_schema")
    return [None, *(name for name in inspector.get_schema_names() if name not in hidden)]


def _tables(inspector: Inspector, allowed: Sequence[str]) -> Iterator[tuple[str | None, str, str]]:
    """Each with its schema and its kind."""
    for schema in _schemas(inspector):
        found = dict.fromkeys(inspector.get_table_names(schema), "table")
        found |= dict.fromkeys(inspector.get_view_names(schema), "view")
        if inspector.dialect.name == "postgresql":
            found |= dict.fromkeys(inspector.get_materialized_view_names(schema), "view")
        for name in sorted(found):
            if is_allowed(allowed, schema, name, inspector.default_schema_name):
                yield schema, name, found[name]


def _qualified(schema: str | None, name: str) -> str:
    return f"{schema}.{name}" if schema else name


def _comments(connection: Connection, inspector: Inspector, schema: str | None) -> dict[str, str | None]:
    if inspector.dialect.name == "postgresql":
        found = inspector.get_multi_table_comment(schema, kind=ObjectKind.ANY)
        return {name: comment["text"] for (_, name), comment in found.items()}
    if inspector.dialect.name == "sqlite":
        return {}
    # The inspector would ask for each table by itself.
    query = "SELECT table_name, table_comment FROM information_schema.tables WHERE table_schema = DATABASE()"
    return {row[0]: row[1] for row in connection.exec_driver_sql(f"{query} AND table_type <> 'VIEW'")}


def list_tables(connection: Connection, allowed: Sequence[str], search: str) -> list[Json]:
    inspector = inspect(connection)
    tables = [each for each in _tables(inspector, allowed) if search.lower() in _qualified(*each[:2]).lower()]
    comments = {schema: _comments(connection, inspector, schema) for schema in {each[0] for each in tables}}
    return [
        _said({"name": _qualified(schema, name), "kind": kind, "comment": comments[schema].get(name)})
        for schema, name, kind in tables
    ]


def _said(facts: Json) -> Json:
    return {name: value for name, value in facts.items() if value or (name == "nullable" and value is False)}


def describe_table(connection: Connection, allowed: Sequence[str], wanted: str) -> Json:
    inspector = inspect(connection)
    known = {_qualified(schema, name): (schema, name) for schema, name, _ in _tables(inspector, allowed)}
    plain = wanted.replace('"', "").replace("`", "").removeprefix(f"{inspector.default_schema_name}.")
    alike = (each for each in known if each.lower() == plain.lower())
    if (
        table := next((each for each in (wanted, plain) if each in known), None) or next(alike, None)
    ) is None:
        raise CallError(f"There is no table {wanted!r}.{did_you_mean(plain, known)}", "invalid_arguments")
    schema, name = known[table]
    keys = inspector.get_pk_constraint(name, schema)["constrained_columns"]
    references = {
        own: f"{_qualified(key['referred_schema'], key['referred_table'])}.{other}"
        for key in inspector.get_foreign_keys(name, schema)
        for own, other in zip(key["constrained_columns"], key["referred_columns"], strict=False)
    }
    rows = [
        {
            "name": column["name"],
            "type": _type_name(connection, column["type"]),
            "nullable": column["nullable"],
            "default": column["default"],
            "primary_key": column["name"] in keys,
            "references": references.get(column["name"]),
            "values": getattr(column["type"], "enums", None),
            "comment": column.get("comment"),
        }
        for column in inspector.get_columns(name, schema)
    ]
    indexes = [
        _said({"columns": index.get("expressions") or index["column_names"], "unique": bool(index["unique"])})
        for index in inspector.get_indexes(name, schema)
    ]
    comment = _comments(connection, inspector, schema).get(name)
    return _said({"table": table, "comment": comment, "rows": list(map(_said, rows)), "indexes": indexes})


def _type_name(connection: Connection, kind: TypeEngine[Any]) -> str | None:
    with suppress(CompileError):  # a type that SQLAlchemy does not know, or a column of SQLite's with none
        return kind.compile(connection.dialect)
    return None
