"""A store with the tables of an earlier revision."""

from contextlib import contextmanager

from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, func, select


@contextmanager
def store_at(url, revision):
    """Yields a connection to the new store, and its tables by name. What is written is committed."""
    config, engine = Config(), create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    config.set_main_option("script_location", "toolcrib.store:migrations")
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, revision)
        (earlier := MetaData()).reflect(connection)
        yield connection, earlier.tables
    engine.dispose()


def copy_to_postgres(file, url):
    """Copies a SQLite store at its own revision, so that the later migrations run on PostgreSQL."""
    engine = create_engine(f"sqlite:///{file}")
    with engine.connect() as source:
        (found := MetaData()).reflect(source)
        versions = found.tables["alembic_version"]
        with store_at(url, source.scalar(select(versions))) as (target, tables):
            for table in (table for table in found.sorted_tables if table is not versions):
                copy = tables[table.name]
                target.execute(copy.delete())
                for row in source.execute(select(table)):
                    target.execute(copy.insert().values(row._asdict()))
                if (serial := copy.autoincrement_column) is not None:
                    sequence = func.pg_get_serial_sequence(copy.name, serial.name)
                    target.execute(select(func.setval(sequence, func.max(serial))))
    engine.dispose()
