"""One call of a SQL tool: whom it connects as, and what it does in its transaction."""

from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from toolcrib.capacity.threads import heavy_if
from toolcrib.core.errors import CallError, did_you_mean
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.access import Access
from toolcrib.sources.execution import Execution
from toolcrib.sources.sql import catalog
from toolcrib.sources.sql.address import Address, Dialect, parse_address
from toolcrib.sources.sql.binding import Statement, bound, escaped, templates_of
from toolcrib.sources.sql.drivers import driver_for
from toolcrib.sources.sql.drivers.base import Target, Use
from toolcrib.sources.sql.keys import DEFAULT_ROWS, MOST_ROWS
from toolcrib.sources.sql.reading import checked_query, is_allowed, tables_read
from toolcrib.sources.sql.rows import Limits
from toolcrib.sources.sql.transactions import Pools, Transaction

MAX_RESULT_BYTES = 8_000_000
MOST_TABLES = 2000
_IDLE_CONNECTIONS = 4


@lru_cache(256)
def _address(url: str) -> Address:
    return parse_address(url)[0]


def _login(pairs: Mapping[str, str], user: str) -> tuple[str, str]:
    """A secret that is one value is the password of the URL's user."""
    found = {name.lower(): value for name, value in pairs.items()}
    return found.get("username") or found.get("user") or user, found.get("password") or found.get("value", "")


def target_of(toolkit: Toolkit, access: Access | None, root: Path | None, *, writes: bool = False) -> Target:
    address, is_from_files = _address(toolkit.settings["url"]), not toolkit.in_portal
    if address.dialect != "sqlite":
        user, password = _login(access.pairs if access else {}, address.user)
        if not user and (
            toolkit.per_user or not is_from_files
        ):  # or the driver would try the server's own name
            raise CallError(
                f"{toolkit.slug} has no user name to sign in with. Its credential needs one.", "credential"
            )
        idle = 1 if access and access.account_id else _IDLE_CONNECTIONS
        return Target(
            replace(address, user=user), password, writes, idle, is_from_files and not toolkit.per_user
        )
    path = (root or Path.cwd()).absolute() / Path(address.name).expanduser()
    try:
        edition = path.stat().st_ino
    except (OSError, ValueError):
        raise CallError(
            f"There is no database file {address.name}. The path is relative to the workspace.", "unreachable"
        ) from None
    return Target(replace(address, name=str(path)), "", writes, _IDLE_CONNECTIONS, is_from_files, edition)


def _written(
    statements: list[Statement], dialect: Dialect, use: Use, connection: Connection, raw: Any
) -> bytes:
    driver = driver_for(dialect)
    if not use.writes:
        if statements[1:]:
            raise CallError(
                "A read-only tool can run only one statement. "
                "For several, its author must add `read_only: false`.",
                "forbidden",
            )
        return driver.read(raw, statements[0], use).body()
    outcomes = [driver.write(raw, statement, use) for statement in statements]
    # Those of the last statement that gave any. Rows that were only read are not counted.
    rows = next((rows for rows, _ in reversed(outcomes) if rows.encoded), outcomes[-1][0])
    return rows.body(
        sum(count for (_, count), each in zip(outcomes, statements, strict=True) if not each.only_reads)
    )


def _free(sql: str, settings: Json, dialect: Dialect, use: Use, connection: Connection, raw: Any) -> bytes:
    driver, (query, is_query) = driver_for(dialect), checked_query(sql, dialect)
    if tables := settings.get("tables"):
        default = connection.dialect.default_schema_name
        for schema, name in tables_read(query, dialect):
            # PostgreSQL looks among its own tables first, whatever the default schema is.
            schema = (
                "pg_catalog" if dialect == "postgresql" and not schema and name.startswith("pg_") else schema
            )
            if not is_allowed(tables, schema, name, default):
                advice = did_you_mean(name, tables) or f" It allows {', '.join(tables[:50])}."
                raise CallError(
                    f"Nothing was run, because this toolkit does not allow the table {name}.{advice}",
                    "forbidden",
                )
    query = driver.bounded(query, use.limits) if is_query else query
    return driver.read(raw, Statement(escaped(query, dialect)), use).body()


def _explored(name: str, arguments: Json, settings: Json, connection: Connection, raw: Any) -> bytes:
    tables = settings.get("tables", ())
    if name == "describe_table":
        return msgspec.json.encode(catalog.describe_table(connection, tables, arguments["table"]))
    found = catalog.list_tables(connection, tables, arguments.get("search", ""))
    cut = (
        {"cut": f"Only the first {MOST_TABLES:,} tables are listed. Use `search`."}
        if found[MOST_TABLES:]
        else {}
    )
    return msgspec.json.encode({"rows": found[:MOST_TABLES]} | cut)


async def run_call(pools: Pools, execution: Execution, arguments: Json) -> bytes:
    """The result as JSON, with `cut` if there is more."""
    spec, settings = execution.tool.spec, execution.toolkit.settings
    writes, exploring = spec.get("writes", False), spec.get("explore")
    target = target_of(execution.toolkit, execution.access, execution.host.root, writes=writes)
    dialect, most_bytes = (
        target.address.dialect,
        min(execution.catalog.settings.max_reply_bytes, MAX_RESULT_BYTES),
    )
    use = Use(
        writes,
        execution.deadline,
        Limits(settings.get("max_rows", DEFAULT_ROWS), most_bytes),
        bool(exploring),
    )
    if exploring:
        if not settings.get("explore"):  # a pinned version may still have the tool
            raise CallError(
                f"The toolkit {execution.toolkit.slug} no longer allows exploring its database.", "forbidden"
            )
        if exploring == "query":
            return await Transaction(
                pools, target, use, partial(_free, arguments["sql"], settings, dialect, use)
            ).run()
        listing = use._replace(limits=Limits(MOST_ROWS, most_bytes))
        return await Transaction(
            pools, target, listing, partial(_explored, exploring, arguments, settings)
        ).run()
    templates = execution.memo("templates", lambda: templates_of(spec["sql"], dialect))
    statements = await heavy_if(
        execution.has_large_arguments, lambda: [bound(each, arguments, dialect) for each in templates]
    )
    may_keep_state = any(each.may_keep_state for each in templates)
    work = partial(_written, statements, dialect, use)
    return await Transaction(pools, target, use, work, may_keep_state=may_keep_state).run()


async def warnings_about(target: Target, deadline: float) -> list[str]:
    """Connects once. Raises CallError."""
    pools, driver = Pools(), driver_for(target.address.dialect)
    use = Use(False, deadline, Limits(DEFAULT_ROWS, MAX_RESULT_BYTES))
    try:
        excess = await Transaction(pools, target, use, lambda connection, _: driver.excess(connection)).run()
    finally:
        await pools.close()
    advice = (
        "Only the database's own permissions can fully limit what agents read, so connect as a role that "
        "may read only what they should see."
    )
    return [f"The login {target.address.user or 'in use'} {excess}. {advice}"] if excess else []
