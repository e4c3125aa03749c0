"""Whether a statement only reads, and which tables. Pure.

The database enforces read-only by itself. This gives a plain reason first, and refuses what a read-only transaction
still allows, such as writing a file or taking a lock.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from toolcrib.core.errors import CallError
from toolcrib.core.wildcards import matches
from toolcrib.sources.sql.address import Dialect
from toolcrib.sources.sql.tokens import Token, statements_of, tokens_of

if TYPE_CHECKING:
    from sqlglot import exp

QUERIES = ("select", "with", "values", "table", "(")
_REPORTS = ("explain", "show", "describe", "desc", "pragma")
_WRITES = ("insert", "update", "delete", "merge", "replace")
_EXPLAINED_WRITES = (*_WRITES, "create", "refresh", "declare", "execute")
_READING_PRAGMAS = re.compile(r"(table|index)_(x?info|list)|foreign_key_list")
_SIDE_EFFECTS = re.compile(
    r"set_config|lo_\w+|lo(read|write)|dblink\w*|(query|table|cursor|schema|database)_to_xml\w*|ts_stat|ts_rewrite"
    r"|pg_(read|ls|file|stat_file|terminate|cancel|reload|rotate|advisory|try_advisory|notify|logical|log|create|drop"
    r"|copy|promote|switch|backup|start|stop|stat_reset|stat_statements_reset|replication|wal_replay|import|export)\w*"
    r"|load_file|get_lock|sys_exec|sys_eval|load_extension|fts3_tokenizer"
)
_SQLGLOT = {"postgresql": "postgres", "mysql": "mysql", "sqlite": "sqlite"}


def is_reading_pragma(name: str) -> bool:
    return bool(_READING_PRAGMAS.fullmatch(name.lower()))


def why_it_writes(tokens: Sequence[Token]) -> str | None:
    first, words = tokens[0].text, [token.text for token in tokens]
    if first not in QUERIES and first not in _REPORTS:
        return f"{first[:40].upper()} is not a query"
    if first == "pragma":
        name = words[3] if words[2:3] == ["."] and words[3:] else "".join(words[1:2])
        return (
            None if is_reading_pragma(name) else f"PRAGMA {name[:40]} may change the database or its settings"
        )
    for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False):
        if word == "into" and before != ".":
            return "INTO writes to a table, a variable or a file"
        is_statement = word in _WRITES and before in ("(", ")") and after[:1] not in "(,)"
        if is_statement or (first == "explain" and word in _EXPLAINED_WRITES and after != "("):
            return f"it contains {word.upper()}, which writes"
    return None


def _why_it_has_effects(sql: str, tokens: Sequence[Token], dialect: Dialect) -> str | None:
    for token, following in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        name = token.text.strip('"`[]').lower()
        if token.kind in ("word", "name") and following.text == "(" and _SIDE_EFFECTS.fullmatch(name):
            return f"{name}() changes a setting, takes a lock, or reaches outside the tables"
        if dialect == "mysql" and (token.text, following.text) == (":", "="):
            return ":= sets a variable"
    if dialect == "mysql" and re.search(r"\b(outfile|dumpfile)\b", sql.lower().partition("into")[2]):
        return "INTO writes to a file"
    return None


def _why_it_is_unclear(sql: str, dialect: Dialect) -> str | None:
    """Forms that hide from a reader what the database will run."""
    for token in tokens_of(sql, dialect):
        if token.kind == "comment" and re.match(r"/\*(M?!|\+|.*/\*)", token.text, re.DOTALL):
            return "it has a comment that is nested, or that the database would run"
        if token.kind == "name" and sql[max(token.start - 2, 0) : token.start].lower() == "u&":
            return "it spells a name with Unicode escapes"
    return None


def checked_query(sql: str, dialect: Dialect) -> tuple[str, bool]:
    """A model's SQL without its last semicolon, and whether it is a query proper. Raises CallError."""
    statements = statements_of(sql, dialect)
    if not statements:
        raise CallError("Invalid arguments. sql: it contains no statement.", "invalid_arguments")
    tokens = statements[0]
    reason = (
        "it contains a second statement"
        if statements[1:]
        else _why_it_is_unclear(sql, dialect)
        or why_it_writes(tokens)
        or _why_it_has_effects(sql, tokens, dialect)
    )
    if reason:
        raise CallError(
            f"Nothing was run, because {reason}. This tool runs one read-only query.", "forbidden"
        )
    return sql[tokens[0].start : tokens[-1].end], tokens[0].text in QUERIES


def is_allowed(tables: Sequence[str], schema: str | None, name: str, default_schema: str | None) -> bool:
    """An entry with no schema means the default one."""
    schema = schema or default_schema
    plain, qualified = (tuple(each for each in tables if ("." in each) == wanted) for wanted in (False, True))
    return (
        not tables
        or matches(qualified, f"{schema}.{name}")
        or (schema == default_schema and matches(plain, name))
    )


def tables_read(sql: str, dialect: Dialect) -> Iterator[tuple[str | None, str]]:
    """Each with its schema, if it names one. Raises CallError where there is no telling."""
    from sqlglot import exp, parse_one
    from sqlglot.errors import SqlglotError
    from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

    refusal = "Nothing was run. This toolkit allows only some tables, and"
    words = [token.text for token in tokens_of(sql, dialect) if token.kind == "word"]
    try:
        tree = normalize_identifiers(parse_one(sql, read=_SQLGLOT[dialect]), dialect=_SQLGLOT[dialect])
    except (SqlglotError, RecursionError) as error:
        said = str(error).partition("\n")[0][:200]
        raise CallError(
            f"{refusal} it could not tell which tables this query reads: {said}", "forbidden"
        ) from None
    # `TABLE x` and SQLite's `IN x` read a table that no FROM names.
    is_bare = any(node.args.get("field") for node in tree.find_all(exp.In))
    if not isinstance(tree, exp.Query | exp.Values) or "table" in words or is_bare:
        raise CallError(
            f"{refusal} so it runs only a SELECT that names them after FROM or JOIN.", "forbidden"
        )
    for table in tree.find_all(exp.Table):
        if isinstance(table.this, exp.Identifier):
            if table.db or not _is_defined_above(table, table.name):
                yield table.db or None, table.name
        elif table.this and table.this.name.lower().startswith(("pragma_", "dbstat", "sqlite_", "pg_")):
            yield None, table.this.name


def _is_defined_above(node: "exp.Expr", name: str) -> bool:
    """Whether a WITH gives this name where the node stands. Within its own definition, the name is a table's."""
    from sqlglot import exp

    while (parent := node.parent) is not None:
        if isinstance(parent, exp.With):
            visible = parent.expressions if parent.args.get("recursive") else parent.expressions[: node.index]
        else:
            clause = next((each for each in parent.iter_expressions() if isinstance(each, exp.With)), None)
            visible = clause.expressions if clause and clause is not node else []
        if any(each.alias == name for each in visible):
            return True
        node = parent
    return False
