"""The three tools that explore a database, and the check of one that is written by hand."""

from collections.abc import Mapping

from msgspec.structs import replace

from toolcrib.core.errors import DefinitionError, Problem, did_you_mean
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.openapi.names import assign_slugs
from toolcrib.sources.base import Described, Written
from toolcrib.sources.sql.address import TITLES, Address, parse_address
from toolcrib.sources.sql.reading import why_it_writes
from toolcrib.sources.sql.tokens import Token, statements_of, with_plain_spaces

MAX_QUERY_CHARACTERS = 20_000

_OWN_TRANSACTION = ("begin", "start", "commit", "rollback", "end", "abort")
_ROWS: Json = {"rows": {"type": "array", "items": {"type": "object"}}}


def _text(description: str, most: int) -> Json:
    return {"type": "string", "description": description, "maxLength": most}


def described(
    slug: str, address: Address, settings: Json, locked: Mapping[str, str], seconds: float
) -> Described:
    # The scheme tells the portal and `connect` to ask for a user name and a password.
    login = {} if address.dialect == "sqlite" else {"login": {"type": "http", "scheme": "basic"}}
    if not settings.get("explore"):
        return Described(Toolkit(slug=slug, security_schemes=login), {})
    slugs = assign_slugs(slug, {name: name for name in ("list_tables", "describe_table", "query")}, locked)
    tools: dict[str, tuple[str, Json]] = {
        "list_tables": (
            f"List the tables and views of the database {slug}.",
            {"properties": {"search": _text("Only those whose name holds this.", 200)}},
        ),
        "describe_table": (
            f"Describe a table of the database {slug}: its columns, types, comments, keys and indexes.",
            {
                "properties": {"table": _text(f"Its name, as {slugs['list_tables']} gives it.", 300)},
                "required": ["table"],
            },
        ),
        "query": (
            f"Run one read-only SQL query on the {TITLES[address.dialect]} database {slug}. Look its tables up first. "
            "Filter and aggregate in SQL, because a long result is cut.",
            {
                "properties": {"sql": _text("One SELECT statement.", MAX_QUERY_CHARACTERS)},
                "required": ["sql"],
            },
        ),
    }
    made = (
        Tool(
            slug=slugs[name],
            name=name.replace("_", " ").capitalize(),
            description=description,
            toolkit=slug,
            input_parameters={"type": "object", **schema},
            output_schema={"type": "object", "properties": _ROWS},
            read_only=True,
            idempotent=True,
            timeout=seconds,
            spec={"explore": name},
        )
        for name, (description, schema) in tools.items()
    )
    return Described(Toolkit(slug=slug, security_schemes=login, tools=tuple(made)), slugs)


def _check_parameters(tool: Tool, sql: str, tokens: list[Token]) -> None:
    declared = tool.input_parameters.get("properties", {})
    used = {token.text[1:]: token for token in reversed(tokens) if token.kind == "parameter"}
    for name in (name for name in used if name not in declared and not tool.preprocess):
        advice = did_you_mean(name, declared) or " Declare it under `parameters`."
        raise DefinitionError(
            Problem(f"sql: there is no parameter {name}.{advice}", "", _line(sql, used[name]))
        )
    for name in (name for name in declared if name not in used and not (tool.code or tool.template)):
        raise DefinitionError(
            f"parameters: the SQL does not use {name}. Write :{name} there, with no quotes around it"
        )


def _line(sql: str, token: Token) -> int:
    return sql.count("\n", 0, token.start) + 1


def compiled(written: Written) -> Tool:
    tool, toolkit, says_read_only = written.tool, written.toolkit, written.keys.get("read_only")
    if toolkit.kind != "sql":
        raise DefinitionError("sql: it needs a toolkit with a `database`")
    spec = {"sql": tool.spec.strip()} if isinstance(tool.spec, str) else tool.spec
    if "explore" in spec:
        return tool
    sql, writes = spec["sql"], spec.get("writes", False) if says_read_only is None else not says_read_only
    if sql.lower().endswith(".sql") and not any(map(str.isspace, sql)):
        sql = written.read(sql, "")[1].strip()
    dialect = parse_address(toolkit.settings["url"])[0].dialect
    if not (statements := statements_of(sql := with_plain_spaces(sql, dialect), dialect)):
        raise DefinitionError("sql: it contains no statement")
    _check_parameters(tool, sql, [token for tokens in statements for token in tokens])
    for first, *_ in statements:
        if first.text in _OWN_TRANSACTION:
            message = f"sql: leave out {first.text.upper()}. Each call is one transaction already."
            raise DefinitionError(Problem(message, "", _line(sql, first)))
    if not writes and (
        reason := "it has several statements" if statements[1:] else why_it_writes(statements[0])
    ):
        written.warn(
            f"sql: the tool is read-only, but {reason}. If it is meant to write, add `read_only: false`."
        )
    only_adds = all(
        tokens[0].text == "insert" and "update" not in (t.text for t in tokens) for tokens in statements
    )
    counts = {"row_count": {"type": "integer"}} if writes else {}
    return replace(
        tool,
        spec={"sql": sql} | ({"writes": True} if writes else {}),
        output_schema=tool.output_schema
        if tool.is_shaped
        else {"type": "object", "properties": _ROWS | counts},
        read_only=not (writes or tool.handler),
        idempotent=not (writes or tool.handler),
        destructive=bool(tool.handler) or (writes and not only_adds),
    )
