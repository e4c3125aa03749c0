"""The same scenarios on real PostgreSQL, MariaDB and SQLite."""

import asyncio
import json
import os
import sqlite3
import tracemalloc

import pytest

from support.databases import PASSWORD
from toolcrib import AsyncToolcrib, Toolcrib

only = lambda *kinds: pytest.mark.parametrize("db", kinds, indirect=True)  # noqa: E731
SERVERS = only("postgresql", "mysql")
ORDERS_OF = {
    "parameters": [{"name": "customer", "type": "string", "required": True}],
    "sql": "SELECT id, total FROM orders WHERE customer = :customer ORDER BY id",
}
ENDLESS = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
MILLIONS = {
    "sqlite": ENDLESS.format("i"),
    "postgresql": "SELECT generate_series(1, 1000000000) AS i",
    "mysql": "SELECT seq AS i FROM seq_1_to_1000000000 LIMIT 900000000",
}


def ask(crib, sql):
    return crib.execute("SALES_QUERY", {"sql": sql})


def rows(result):
    assert result.successful, result.error
    return result.data["rows"]


def ids(result):
    return [row["id"] for row in rows(result)]


def test_import_then_explore_then_the_second_day(workspace, db):
    done = workspace.run("import", db.url_with_login, "--sql", "--name", "sales")
    assert "Imported 3 tools" in done.output and "superuser" not in done.output
    assert not any(b"w0rd" in content for content in workspace.files().values())
    if db.kind == "postgresql":
        db.run("COMMENT ON TABLE orders IS 'Sold'", "COMMENT ON COLUMN orders.total IS 'In cents'")
    elif db.kind == "mysql":
        db.run("ALTER TABLE orders COMMENT 'Sold', MODIFY total INTEGER COMMENT 'In cents'")
    crib, has_comments = workspace.crib(), db.kind != "sqlite"

    listed = {row.pop("name"): row for row in rows(crib.execute("SALES_LIST_TABLES"))}
    assert list(listed) == ["big_orders", "customers", "orders", "salaries"]
    assert listed["big_orders"] == {"kind": "view"}
    assert listed["orders"] == {"kind": "table"} | ({"comment": "Sold"} if has_comments else {})
    columns = {row["name"]: row for row in rows(crib.execute("SALES_DESCRIBE_TABLE", {"table": "Orders"}))}
    assert columns["id"]["primary_key"] and columns["buyer"]["references"] == "customers.id"
    assert columns["total"]["type"].startswith("INTEGER")
    assert columns["total"].get("comment") == ("In cents" if has_comments else None)
    assert rows(crib.execute("SALES_DESCRIBE_TABLE", {"table": "big_orders"}))[0]["name"] == "id"
    assert "Did you mean orders?" in crib.execute("SALES_DESCRIBE_TABLE", {"table": "order"}).error
    assert ask(crib, "select count(*) as n from orders where customer like 'c%'; -- all").data == {
        "rows": [{"n": 3}]
    }
    assert rows(ask(crib, "EXPLAIN SELECT * FROM orders"))
    assert "nope" in ask(crib, "SELECT nope FROM orders").error

    workspace.run("import", db.url_with_login, "--sql", "--name", "sales", "--table", "orders")
    workspace.run("import", db.url, "--sql", "--name", "sales")
    assert [row["name"] for row in rows(workspace.crib().execute("SALES_LIST_TABLES"))] == ["orders"]


@SERVERS
def test_import_warns_of_a_superuser_and_stores_no_wrong_login(workspace, db):
    assert "is a superuser" in workspace.run("import", db.superuser_url, "--sql", "--name", "all").output
    wrong = db.url.replace("//", f"//{db.user}:not-the-one@")
    said = workspace.run("import", wrong, "--sql", "--name", "sales", status=1).output
    assert "refused the login" in said and "not-the-one" not in said
    assert workspace.crib().list_secrets() == [] and not (workspace.root / "tools/sales").exists()
    workspace.crib().set_secret("sales", "another-key", type="bearer")
    said = workspace.run("import", db.url_with_login, "--sql", "--name", "sales", status=2).output
    assert "A secret called sales already exists" in said


def test_in_memory(db, workspace, monkeypatch):
    monkeypatch.chdir(workspace.root)
    with Toolcrib() as crib:
        crib.import_sql(db.url_with_login, "sales")
        assert ids(ask(crib, "SELECT id FROM big_orders ORDER BY id")) == [2, 3]


def test_arguments_are_bound(sales, db):
    listed = [{"name": "names", "type": "array", "items": {"type": "string"}}]
    crib = sales(
        {
            "ordersOf": ORDERS_OF,
            "among": {
                "parameters": listed,
                "sql": "SELECT id FROM orders WHERE customer IN :names ORDER BY id",
            },
            "others": {"parameters": listed, "sql": "SELECT id FROM orders WHERE customer not in ( :names )"},
            "optional": {
                "parameters": [{"name": "who"}, {"name": "most", "type": "integer", "default": 2}],
                "sql": "SELECT id, ':who 100%' AS text FROM orders /* :x */ WHERE (:who IS NULL OR customer = :who) "
                "ORDER BY id LIMIT :most;",
            },
        }
    )
    assert crib.execute("ordersOf", {"customer": "c1"}).data == {
        "rows": [{"id": 1, "total": 10}, {"id": 2, "total": 20}]
    }
    for text in ("c1' OR '1'='1", "\\' OR 1=1 -- ", "%s", ":customer"):
        assert ids(crib.execute("ordersOf", {"customer": text})) == []
    assert [ids(crib.execute("among", {"names": names})) for names in (["c2", "x"], [])] == [[3], []]
    assert [sorted(ids(crib.execute("others", {"names": names}))) for names in (["c2"], [])] == [
        [1, 2],
        [1, 2, 3],
    ]
    assert rows(crib.execute("optional", {"who": "c2"})) == [{"id": 3, "text": ":who 100%"}]
    assert ids(crib.execute("optional")) == [1, 2]
    assert "at most 10,000" in crib.execute("among", {"names": ["x"] * 10_001}).error
    assert ids(crib.execute("among", {"names": ["c2"] * 10_000})) == [3]


def test_sql_that_was_copied_from_a_page(sales):
    assert rows(sales({"one": {"sql": "SELECT\xa0'a\xa0b'\xa0AS\xa0it"}}).execute("one")) == [
        {"it": "a\xa0b"}
    ]


def test_a_write_is_one_transaction_and_needs_to_say_so(sales, db, workspace):
    write = {"read_only": False, "parameters": [{"name": "id", "type": "integer"}]}
    crib = sales(
        {
            "add": write
            | {"sql": "UPDATE orders SET total = total + 1; INSERT INTO customers VALUES (:id, 'new')"},
            "drop": write | {"sql": "DELETE FROM orders WHERE id >= :id RETURNING id"},
            "unsaid": {"sql": "DELETE FROM orders"},
            "unsaidDdl": {"sql": "DROP TABLE salaries"},
        }
    )
    assert "add `read_only: false`" in workspace.run("sync").output
    assert [crib.execute(slug).code for slug in ("unsaid", "unsaidDdl")] == ["forbidden"] * 2
    assert "Nothing was changed" in crib.execute("add", {"id": 1}).error
    assert db.run("SELECT sum(total), (SELECT count(*) FROM salaries) FROM orders") == [(60, 1)]
    assert crib.execute("add", {"id": 9}, dry_run=True).data["requests"][0]["method"] == "SQL"
    assert crib.execute("add", {"id": 9}).data == {"rows": [], "row_count": 4}
    assert crib.execute("drop", {"id": 3}).data == {"rows": [{"id": 3}], "row_count": 1}
    assert db.run("SELECT sum(total) FROM orders") == [(32,)]
    assert [crib.get_tool(slug).read_only for slug in ("add", "unsaid")] == [False, True]


def test_the_free_query_changes_nothing_and_says_why(sales, db, tmp_path):
    out = tmp_path / "out"
    tried = {
        "SELECT 1; DELETE FROM orders": "second statement",
        "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone": "DELETE",
        "WITH x AS (SELECT 1) UPDATE orders SET total = 0": "UPDATE",
        "SELECT * INTO copied FROM orders": "INTO",
        "SET transaction_read_only = off": "SET",
        "SELECT pg_catalog.set_config('default_transaction_read_only', 'off', false)": "set_config",
        f"COPY orders TO '{out}'": "COPY",
        f"ATTACH '{out}' AS other": "ATTACH",
        f"VACUUM INTO '{out}'": "VACUUM",
        "PRAGMA main.user_version = 5": "PRAGMA user_version",
        f"SELECT * FROM orders INTO OUTFILE '{out}'": "INTO",
        f"SELECT 1 /*!50000 INTO OUTFILE '{out}' */": "comment",
        "EXPLAIN ANALYZE CREATE TABLE copied AS SELECT 1": "CREATE",
        "/* x */ DROP TABLE orders": "DROP",
        " -- nothing": "no statement",
    }
    crib = sales(toolkit={"secret": None}, url=db.url if db.kind == "sqlite" else db.superuser_url)
    for sql, why in tried.items():
        assert why in ask(crib, sql).error, sql
    assert db.run("SELECT sum(total) FROM orders") == [(60,)] and not out.exists()
    assert len(rows(crib.execute("SALES_LIST_TABLES"))) == 4


def test_the_database_itself_refuses_what_the_reading_misses(sales, db, monkeypatch, tmp_path):
    monkeypatch.setattr("toolcrib.sources.sql.calls.checked_query", lambda sql, _: (sql, False))
    crib = sales()
    for sql in (
        "DELETE FROM orders",
        "DROP TABLE salaries",
        "SELECT 1; DELETE FROM orders",
        "COMMIT; DELETE FROM orders",
        "SELECT set_config('transaction_read_only', 'off', true)",
        f"ATTACH '{tmp_path}/other.db' AS other",
        "PRAGMA user_version = 5",
    ):
        assert not ask(crib, sql).successful, sql
    assert db.run("SELECT count(*) FROM orders, salaries") == [(3,)]


@SERVERS
def test_a_function_cannot_write_or_leave_a_setting(sales, db):
    if db.kind == "postgresql":
        db.run("CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM orders RETURNING 1' LANGUAGE sql")
        setting, reading = (
            "SELECT set_config('search_path', 'nowhere', false), pg_advisory_lock(7)",
            "SHOW search_path",
        )
    else:
        db.run("CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM orders; RETURN 1; END")
        setting, reading = "SELECT @left := 'nowhere'", "SELECT @left"
    tools = {"read": {"sql": reading}, "set": {"sql": setting}}
    crib = sales(tools | {f"{slug}Writing": each | {"read_only": False} for slug, each in tools.items()})
    assert "read-only" in ask(crib, "SELECT wipe()").error
    for suffix in ("", "Writing"):
        assert "nowhere" in str(rows(crib.execute(f"set{suffix}")))
        assert "nowhere" not in str(rows(crib.execute(f"read{suffix}")))
    assert db.kind == "mysql" or db.run("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == [(0,)]


def test_a_query_that_never_ends_is_stopped_while_others_go_on(sales, db, workspace):
    slow = {
        "sqlite": ENDLESS.format("count(*)"),
        "postgresql": "SELECT pg_sleep(600)",
        "mysql": "SELECT sleep(600)",
    }
    write = {"read_only": False, "timeout": 0.5, "sql": f"DELETE FROM orders; {slow[db.kind]}"}
    sales({"ordersOf": ORDERS_OF, "slowWrite": write}, timeout=1.5)

    async def side_by_side():
        async with AsyncToolcrib(workspace.root) as crib:
            await crib.execute("ordersOf", {"customer": "c2"})
            waiting = asyncio.create_task(crib.execute("SALES_QUERY", {"sql": slow[db.kind]}))
            await asyncio.sleep(0.1)
            assert ids(await crib.execute("ordersOf", {"customer": "c2"})) == [3] and not waiting.done()
            return (
                await waiting,
                await crib.execute("slowWrite"),
                await crib.execute("ordersOf", {"customer": "c2"}),
            )

    stopped, unwritten, after = asyncio.run(side_by_side())
    assert (stopped.code, unwritten.code, ids(after)) == ("timeout", "timeout", [3])
    assert "Nothing was changed" in unwritten.error


def test_a_cancelled_write_is_undone(sales, db, workspace):
    slow = {
        "sqlite": ENDLESS.format("count(*)"),
        "postgresql": "SELECT pg_sleep(600)",
        "mysql": "SELECT sleep(600)",
    }
    write = {"read_only": False, "timeout": 170}
    sales(
        {
            "slow": write | {"sql": f"UPDATE orders SET total = 0; {slow[db.kind]}"},
            "next": write | {"sql": "UPDATE orders SET total = total + 1"},
        }
    )

    async def cancel():
        async with AsyncToolcrib(workspace.root) as crib:
            await crib.execute("next")
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(crib.execute("slow"), 0.5)
            return await crib.execute("next")  # it would wait for the first one's locks

    assert asyncio.run(cancel()).data["row_count"] == 3 and db.run("SELECT sum(total) FROM orders") == [(66,)]


def test_a_long_result_is_cut_and_never_held(sales, db):
    crib = sales({"all": {"sql": MILLIONS[db.kind]}}, max_rows=3)
    assert ask(crib, "SELECT id FROM orders ORDER BY id DESC").data == {
        "rows": [{"id": 3}, {"id": 2}, {"id": 1}]
    }
    tracemalloc.start()
    results = [crib.execute("all"), ask(crib, MILLIONS[db.kind]), crib.execute("all")]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    for result in results:
        assert [row["i"] for row in rows(result)] == [1, 2, 3] and "first 3 rows" in result.data[
            "_incomplete"
        ]
    assert peak < 3_000_000


def test_rows_stop_at_the_size_limit(sales, db):
    text = {"sqlite": "hex(zeroblob({} / 2))", "postgresql": "repeat('x', {})", "mysql": "repeat('x', {})"}[
        db.kind
    ]
    crib = sales()
    cut = ask(crib, f"SELECT {text.format(3_000_000)} AS text FROM orders")
    assert len(rows(cut)) == 2 and "size limit" in cut.data["_incomplete"]
    huge = ask(crib, f"SELECT {text.format(9_000_000)} AS text")
    assert huge.code == "reply_too_large" or (rows(huge) == [] and "size limit" in huge.data["_incomplete"])


VALUES = {
    "postgresql": {
        "12345678901234567890.123456789::numeric": "12345678901234567890.123456789",
        "9223372036854775807": 9223372036854775807,
        "'NaN'::float8": "NaN",
        "0.1::float8": 0.1,
        "date '2024-02-29'": "2024-02-29",
        "'infinity'::timestamp": "infinity",
        "timestamp '2024-02-29 01:02:03.000004'": "2024-02-29T01:02:03.000004",
        "timestamptz '2024-02-29 01:02:03+05:30'": "2024-02-28T19:32:03+00:00",
        "timetz '01:02:03+05:30'": "01:02:03+05:30",
        "interval '1 month 2 days'": "1 mon 2 days",
        "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
        """'{"a": [1.5, 0.12345678901234567890123, null]}'::jsonb""": {
            "a": [1.5, "0.12345678901234567890123", None]
        },
        "ARRAY[[1.10, NULL], [2, 3]]": [["1.10", None], ["2", "3"]],
        "'\\x00ff'::bytea": {"base64": "AP8="},
        "int4range(1, 5)": "[1,5)",
        "true": True,
    },
    "mysql": {
        "12345678901234567890.123456789": "12345678901234567890.123456789",
        "18446744073709551615": 18446744073709551615,
        "date '2024-02-29'": "2024-02-29",
        "timestamp '2024-02-29 01:02:03.000004'": "2024-02-29T01:02:03.000004",
        "(SELECT at FROM moments)": "2024-02-28T19:32:03+00:00",
        "time '-838:59:59'": "-838:59:59",
        "x'00ff'": {"base64": "AP8="},
    },
    "sqlite": {
        "9223372036854775807": 9223372036854775807,
        "9e999": "Infinity",
        "x'00ff'": {"base64": "AP8="},
        "CAST(x'ff' AS TEXT)": {"base64": "/w=="},
        "(SELECT sum(value) FROM json_each('[1, 2]'))": 3,
    },
}


def test_values_arrive_whole(sales, db):
    if db.kind == "mysql":
        db.run(
            "SET time_zone = '+05:30'",
            "CREATE TABLE moments (at TIMESTAMP)",
            "INSERT INTO moments VALUES ('2024-02-29 01:02:03')",
        )
    elif db.kind == "postgresql":
        db.run(
            f"ALTER DATABASE {db.name} SET timezone = 'UTC'",
            f"ALTER DATABASE {db.name} SET DateStyle = 'German'",
        )
    values = VALUES[db.kind] | {"NULL": None, "'客服 😀'": "客服 😀"}
    sql = f"SELECT {', '.join(f'{each} AS v' for each in values)}, 1 AS v_2"
    crib = sales({"written": {"sql": sql}})
    for result in (crib.execute("written"), ask(crib, sql)):
        [row] = rows(result)
        assert list(row.values()) == [*values.values(), 1] and row["v_2"] == 1


def test_a_toolkit_narrows_the_tables(sales, db):
    crib = sales({"pay": {"sql": "SELECT id FROM salaries"}}, tables=["orders", "cust*"])
    assert [row["name"] for row in rows(crib.execute("SALES_LIST_TABLES"))] == ["customers", "orders"]
    assert "no table" in crib.execute("SALES_DESCRIBE_TABLE", {"table": "salaries"}).error
    allowed = (
        "WITH salaries AS (SELECT * FROM orders) SELECT s.id FROM salaries s JOIN customers c ON c.id = s.id"
    )
    assert sorted(ids(ask(crib, allowed))) == [1, 2] and ids(crib.execute("pay")) == [1]
    for sql in (
        "SELECT * FROM SALARIES",
        "SELECT (SELECT amount FROM salaries) FROM orders",
        "SELECT id FROM orders UNION SELECT amount FROM salaries",
        "SELECT * FROM orders ORDER BY (SELECT amount FROM salaries)",
        "SELECT * FROM (orders JOIN salaries ON true)",
        "WITH salaries AS (SELECT * FROM salaries) SELECT * FROM salaries",
        "SELECT * FROM (WITH salaries AS (SELECT 1) SELECT * FROM salaries) a, salaries",
        "WITH a AS (SELECT * FROM salaries), salaries AS (SELECT 1) SELECT * FROM a",
        "SELECT * FROM (TABLE salaries) a",
        "SELECT 1 WHERE (1, 777) IN salaries",
        "SELECT * FROM information_schema.columns",
        "SELECT * FROM other.orders",
        "SELECT * FROM pragma_table_info('salaries')",
        "SELECT query_to_xml('SELECT * FROM salaries', true, true, '')",
        "EXPLAIN SELECT * FROM salaries",
    ):
        result = ask(crib, sql)
        assert "777" not in json.dumps(result.data) and (result.code == "forbidden" or db.kind == "sqlite"), (
            sql
        )


@SERVERS
def test_a_restart_fails_no_call_and_downtime_says_so(sales, db):
    crib = sales({"ordersOf": ORDERS_OF})
    assert ids(crib.execute("ordersOf", {"customer": "c2"})) == [3]
    db.server.stop()
    db.server.start()
    assert ids(crib.execute("ordersOf", {"customer": "c2"})) == [3]
    db.server.stop()
    try:
        down = crib.execute("ordersOf", {"customer": "c2"})
    finally:
        db.server.start()
    assert down.code == "unreachable" and PASSWORD not in down.error
    assert "Check that it is running" in down.error
    assert ids(crib.execute("ordersOf", {"customer": "c2"})) == [3]


@SERVERS
def test_each_user_has_a_login_of_their_own(workspace, db):
    workspace.run("import", db.url, "--sql", "--name", "sales", "--per-user")
    users = [f"{db.name}_{each}" for each in "ab"]
    for user in users:
        db.add_user(user, f"password-of-{user}")
        workspace.run("connect", "sales", "--user", user, "--key", stdin=f"{user}:password-of-{user}\n")
    crib, sql = workspace.crib(), {"sql": "SELECT current_user AS who"}
    for user in users * 2:
        assert rows(crib.execute("SALES_QUERY", sql, user_id=user))[0]["who"].partition("@")[0] == user
    assert crib.execute("SALES_QUERY", sql, user_id="stranger").code == "not_connected"
    echo = crib.execute(
        "SALES_QUERY", {"sql": f"SELECT concat('password-', 'of-{user}') AS it"}, user_id=user
    )
    assert rows(echo) == [{"it": "***"}]


@only("sqlite")
def test_sqlite_is_never_our_own_store_and_follows_its_file(sales, workspace):
    crib, data = sales(), workspace.root / "data"
    assert ids(ask(crib, "SELECT id FROM salaries")) == [1]
    with sqlite3.connect(data / "new.db") as new:
        new.execute("CREATE TABLE salaries AS SELECT 5 AS id")
    (data / "new.db").replace(data / "shop.db")
    assert ids(ask(crib, "SELECT id FROM salaries")) == [5]
    (data / "shop.db").unlink()
    assert "no database file data/shop.db" in ask(crib, "SELECT 1").error and not os.listdir(data)  # noqa: PTH208
    [store] = (workspace.root / ".toolcrib").glob("*.db")
    (data / "shop.db").symlink_to(store)
    assert "a Toolcrib store" in ask(crib, "SELECT * FROM secrets").error
    assert (
        "own store"
        in workspace.run("import", f"sqlite:///{store}", "--sql", "--name", "own", status=2).output
    )


@only("sqlite")
def test_rules_versions_and_recordings_apply(sales, workspace, db):
    tools = {
        "mine": ORDERS_OF | {"bound": {"customer": "user_id"}, "mapping": {"totals": "rows[].total"}},
        "hidden": ORDERS_OF | {"redact": ["rows.*.total"], "args_fixture": {"customer": "c2"}},
        "wipe": {"sql": "DELETE FROM orders", "read_only": False},
    }
    workspace.agent(tools=["*"], require_approval=[{"writes": True}])
    first = (crib := sales(tools)).sync().versions["sales"]
    assert crib.execute("mine", user_id="c1").data == {"totals": [10, 20]}
    assert rows(crib.execute("hidden", {"customer": "c2"})) == [{"id": 3, "total": "***"}]
    assert crib.execute("wipe", agent="support").code == "approval_required"
    assert "DELETE FROM orders" in str(crib.list_approvals()[0])

    workspace.run("test-tool", "hidden", "--record")
    crib = sales(tools | {"mine": tools["mine"] | {"sql": f"{ORDERS_OF['sql']} DESC"}}, explore=False)
    crib.sync()
    assert [crib.execute("mine", user_id="c1", version=each).data["totals"][0] for each in (first, None)] == [
        10,
        20,
    ]
    assert crib.execute("SALES_QUERY", {"sql": "SELECT 1"}, version=first).code == "forbidden"
    (workspace.root / "data/shop.db").unlink()
    workspace.run("test-tool", "hidden", "--replay")


def test_an_environment_moves_the_database_and_keeps_its_tables(workspace):
    for name in ("live", "staging"):
        with sqlite3.connect(workspace.root / f"{name}.db") as made:
            made.executescript(f"CREATE TABLE place AS SELECT '{name}' AS name; CREATE TABLE other (id)")
    workspace.write(
        {
            "tools/s.yaml": "toolkits: {sales: {database: {url: 'sqlite:///live.db', explore: true, tables: place}}}",
            "toolcrib.yaml": "environments: {staging: {toolkits: {sales: {database: 'sqlite:///staging.db'}}}}",
        }
    )
    crib = workspace.crib(environment="staging")
    assert rows(ask(crib, "SELECT name FROM place")) == [{"name": "staging"}]
    assert ask(crib, "SELECT * FROM other").code == "forbidden"


@pytest.mark.parametrize(
    ("database", "tool", "message"),
    [
        (
            "postgresql://u:hunter2@db.example.com/x",
            "sql: SELECT 1",
            "s.yaml:2: toolkits.sales.database.url: it contains a password",
        ),
        ("oracle://db.example.com/x", "sql: SELECT 1", "expected a URL such as postgresql://"),
        ("sqlite:///.toolcrib/store.db", "sql: SELECT 1", "own store"),
        (
            "sqlite:///x.db",
            "sql: |\n      SELECT 1\n      WHERE 1 = :idd\n    parameters: [id]",
            "s.yaml:8: t: sql: there is no parameter idd. Did you mean id?",
        ),
        ("sqlite:///x.db", "sql: SELECT ':id'\n    parameters: [id]", "the SQL does not use id"),
        ("sqlite:///x.db", "sql: BEGIN; DELETE FROM x", "leave out BEGIN"),
        ("sqlite:///x.db", "sql: _gone.sql", "tools/_gone.sql"),
        ("sqlite:///x.db", "sql: SELECT 1\n    api: GET https://example.com/", "takes `api` or `sql`"),
        ("sqlite:///x.db", "sql: SELECT 1\n    paginate: {by: page}", "paginate"),
    ],
)
def test_a_mistake_is_named_with_its_line(workspace, database, tool, message):
    text = f"toolkits:\n  sales: {{database: '{database}'}}\ntools:\n  t:\n    toolkit: sales\n    {tool}\n"
    said = workspace.write({"tools/s.yaml": text}).run("sync", status=1).output
    assert message in said and "hunter2" not in said


@only("sqlite")
@pytest.mark.parametrize("path", ["total", "rows.total", "data.total", "data.rows.*.total"])
def test_a_column_is_redacted_by_its_name(sales, path):
    crib = sales({"ordersOf": ORDERS_OF | {"redact": [path]}})
    assert rows(crib.execute("ordersOf", {"customer": "c2"})) == [{"id": 3, "total": "***"}]


@only("sqlite")
def test_a_review_counts_a_changed_statement_as_widening(sales, workspace):
    sales({"ordersOf": ORDERS_OF})
    workspace.run("sync")
    sales({"ordersOf": ORDERS_OF | {"sql": ORDERS_OF["sql"].replace("ORDER BY", "OR true ORDER BY")}})
    said = workspace.run("diff", "--fail-on", "widens", status=1).stdout
    assert "ordersOf: runs a different SQL statement" in said


@only("sqlite")
def test_a_review_names_the_settings_of_a_database_that_changed(sales, workspace):
    sales(tables=["orders"])
    workspace.run("sync")
    sales(tables=["orders", "salaries"])
    assert "its settings changed: tables" in workspace.run("diff", "--fail-on", "widens", status=1).stdout
