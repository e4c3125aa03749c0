"""The store behind PgBouncer, on several hosts, and beside another program."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import create_engine

from support.databases import Shop
from support.programs import free_port, pgbouncer
from support.server import command, running_server
from toolcrib.core.errors import StoreError
from toolcrib.store.database import Database


def test_behind_pgbouncer_in_transaction_mode(shop, postgres):
    with pgbouncer(postgres) as port:
        env, sales = postgres.new_environment(), Shop("postgresql", postgres, shop.root).superuser_url
        env["TOOLCRIB_DATABASE_URL"] = env["TOOLCRIB_DATABASE_URL"].replace(str(postgres.port), str(port))
        shop.tools(add={"toolkit": "shop", "api": "POST /orders"}).agent(
            tools=["*"], rate_limit="1000/minute"
        )
        command(
            shop.root,
            "import",
            sales.replace(str(postgres.port), str(port)),
            "--sql",
            "--name",
            "db",
            env=env,
        )
        with running_server(shop.root, env=env) as server, ThreadPoolExecutor(8) as threads:
            rest = server.rest(agent="support")

            def call(number):
                slug, arguments = ("add", {}) if number % 2 else ("DB_QUERY", {"sql": "SELECT * FROM orders"})
                headers = {"idempotency-key": str(number)}
                return rest.post(
                    f"/tools/execute/{slug}", json={"arguments": arguments}, headers=headers
                ).json()

            assert [each for each in threads.map(call, range(200)) if not each.get("successful")] == []
        exported = command(shop.root, "logs", "--csv", env=env).stdout
        assert exported.count(",add,") == exported.count(",DB_QUERY,") == 100
        command(shop.root, "store", "backup", shop.root / "backup.db", env=env)


def test_a_url_with_several_hosts_finds_the_one_that_is_up(postgres):
    url = postgres.new_database().replace("@", f":a,secret@127.0.0.1:{free_port()},")
    with closing(Database(url)) as database, database.transaction() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM calls").scalar() == 0
    assert "secret" not in database.name and str(postgres.port) in database.name


def run(url, *statements):
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        *_, last = map(connection.exec_driver_sql, statements)
        found = last.scalars().all() if last.returns_rows else None
    engine.dispose()
    return found


def test_another_programs_migrations_are_left_alone(database_url):
    theirs = "CREATE TABLE alembic_version (version_num TEXT CONSTRAINT alembic_version_pkc PRIMARY KEY)"
    run(database_url, theirs, "INSERT INTO alembic_version VALUES ('0002')")
    for _ in range(2):
        with closing(Database(database_url)) as database, database.read() as connection:
            assert connection.exec_driver_sql("SELECT count(*) FROM secrets").scalar() == 0
    assert run(database_url, "SELECT version_num FROM alembic_version") == ["0002"]


def test_another_programs_table_of_the_same_name_is_named(postgres):
    run(url := postgres.new_database(), "CREATE TABLE audit (id int)", "CREATE SCHEMA toolcrib")
    with pytest.raises(StoreError, match=r"another program's table audit.*search_path"):
        Database(url)
    Database(f"{url}?options=-csearch_path=toolcrib").close()
    assert run(url, "SELECT count(*) FROM toolcrib.audit") == [0]
