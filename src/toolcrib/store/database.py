"""Opening the store, bringing it up to date, and transactions that mean the same on both databases."""

import re
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, inspect, make_url, text
from sqlalchemy.pool import StaticPool

from toolcrib.core.errors import ConflictError, StoreError
from toolcrib.store import event_tables, portal_tables, server_tables  # noqa: F401  (they add their tables to `metadata`)
from toolcrib.store.pending import PendingWrites
from toolcrib.store.tables import REVISION, metadata

BUSY_SECONDS = 30
READERS = 4

_FULL = "Free some disk space, or lower log_retention_days. What was stored before is intact."
_DAMAGED = "The file is damaged or is not a Toolcrib store: restore it from a backup."
_NO_ACCESS = "Check that its folder exists and that this user may write there."
_REMEDIES = {
    "is full": _FULL,
    "no space left": _FULL,
    "disk i/o": "Check the disk, which may be full.",
    "locked": "Another process has locked it for too long. Try again, or stop that process.",
    "malformed": _DAMAGED,
    "not a database": _DAMAGED,
    "readonly": _NO_ACCESS,
    "unable to open": _NO_ACCESS,
    "connect": "Check that the database is running, and that TOOLCRIB_DATABASE_URL is right.",
}


class Database:
    """`None` is a store in memory. Otherwise `sqlite:///path` or `postgresql://...`."""

    def __init__(self, url: str | None) -> None:
        parsed = _parse(url or "sqlite://")
        self.is_sqlite = parsed.get_backend_name() == "sqlite"
        self.in_memory = self.is_sqlite and parsed.database in (None, "", ":memory:")
        self.name = (parsed.database or "in memory") if self.is_sqlite else _shown(parsed)
        # In memory there is one connection, and threads take turns at it.
        self._turn: AbstractContextManager[Any] = threading.RLock() if self.in_memory else nullcontext()
        self._open = threading.local()
        self.changes = 0  # how many of this process's commits have outdated what `RecentReads` holds
        self.pending = PendingWrites()
        # For what every request needs, such as its key, so that no backlog of other work delays it.
        self.readers = ThreadPoolExecutor(READERS, "toolcrib-reader")
        self.engine = _sqlite_engine(parsed, self.in_memory) if self.is_sqlite else _postgres_engine(parsed)
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection for queries. Inside this thread's transaction, it is that transaction's."""
        if (current := getattr(self._open, "connection", None)) is not None:
            yield current
            return
        try:
            with self._turn, self.engine.connect() as connection:
                yield connection
        except exc.IntegrityError as error:
            raise ConflictError(f"The store refused a conflicting record: {_cause(error)}.") from error
        except (exc.DBAPIError, exc.TimeoutError) as error:
            raise self._unusable(error) from error

    def _unusable(self, error: Exception) -> StoreError:
        cause = _cause(error)
        remedy = next((remedy for sign, remedy in _REMEDIES.items() if sign in cause.lower()), "")
        return StoreError(f"The store ({self.name}) cannot be used: {cause}. {remedy}".strip())

    @contextmanager
    def transaction(self, *, fsync: bool = True) -> Iterator[Connection]:
        """Commits at the end, or rolls back on an error. One inside another is part of the outer one.

        Without `fsync`, a commit to SQLite outlives a killed process but may not outlive a power cut.
        """
        if (current := getattr(self._open, "connection", None)) is not None:
            yield current
            return
        with self.read() as connection:
            if self.is_sqlite:
                _set_fsync(connection.info, connection.exec_driver_sql, fsync)
                # Taking the write lock first means waiting for it, where a later upgrade would fail.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            self._open.connection, self._open.is_change = connection, False
            try:
                yield connection
                connection.commit()
                self.changes += self._open.is_change
            finally:
                self._open.connection = None

    def write(self, statements: Sequence[tuple[str, tuple[Any, ...]]], *, fsync: bool) -> None:
        """The driver's own SQL, all or nothing."""
        if statements[1:] or self.in_memory or not self.is_sqlite or getattr(self._open, "connection", None):
            with self.transaction(fsync=fsync) as connection:
                for statement in statements:
                    connection.exec_driver_sql(*statement)
            return
        # A write waits for this. One statement is a transaction by itself, and SQLAlchemy would double its cost.
        try:
            with closing(self.engine.raw_connection()) as raw:
                _set_fsync(raw.info, raw.execute, fsync)
                raw.execute(*statements[0])
        except (sqlite3.Error, exc.DBAPIError) as error:
            raise self._unusable(error) from error

    def note_change(self) -> None:
        """Has this process forget its recent reads, once the open transaction commits."""
        if getattr(self._open, "connection", None) is None:
            raise RuntimeError("A change must be made inside a transaction.")
        self._open.is_change = True

    def lock(self, connection: Connection, name: str) -> None:
        """Keep out others who lock this name, until the transaction ends. SQLite has one writer anyway."""
        if not self.is_sqlite:
            key = zlib.crc32(f"toolcrib.{name}".encode())
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": key})

    def insert(self, table: Table) -> Any:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        if self.is_sqlite:
            from sqlalchemy.dialects import sqlite

            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)

    def close(self) -> None:
        self.pending.close()
        with self._turn:
            self.engine.dispose()

    def _migrate(self) -> None:
        if self.in_memory:
            metadata.create_all(self.engine, checkfirst=False)
            return
        with self.read() as connection:
            if _revision(connection) == REVISION:
                return
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", "toolcrib.store:migrations")
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        with _ALEMBIC, self.transaction() as connection:
            self.lock(connection, "migrate")
            found = _revision(connection)
            if found is not None and found not in known:
                raise StoreError(
                    f"The store ({self.name}) is at revision {found}, written by a newer Toolcrib; this one "
                    f"knows up to {REVISION}. Upgrade it: pip install --upgrade toolcrib"
                )
            if found is None and (
                taken := sorted(set(inspect(connection).get_table_names()) & {*metadata.tables})
            ):
                raise StoreError(
                    f"The database {self.name} has another program's table {taken[0]}, and Toolcrib needs that name. "
                    "Give Toolcrib a database of its own, or on PostgreSQL a schema: ?options=-csearch_path=toolcrib"
                )
            config.attributes |= {"connection": connection, "version_table": _version_table(connection)}
            command.upgrade(config, "head")


_ALEMBIC = threading.Lock()  # it keeps the running migration in module globals


def _set_fsync(known: dict[Any, Any], execute: Callable[[str], object], fsync: bool) -> None:
    """`known` is what the pool remembers of the connection."""
    if known.get("fsync") != fsync:
        execute(f"PRAGMA synchronous = {'FULL' if fsync else 'NORMAL'}")
        known["fsync"] = fsync


def _version_table(connection: Connection) -> str:
    """Alembic's usual one, unless another program in this database had it first."""
    names = set(inspect(connection).get_table_names())
    is_taken = "alembic_version" in names and not {"catalogs", "blobs", "tickets"} <= names
    return "toolcrib_version" if is_taken or "toolcrib_version" in names else "alembic_version"


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(table := _version_table(connection)):
        return None
    return connection.exec_driver_sql(f"SELECT version_num FROM {table}").scalar()


def _shown(url: URL) -> str:
    """With no password, in the URL or among its options."""
    return unquote(
        str(url.set(query={key: url.query[key] for key in ("host", "port", "options") if key in url.query}))
    )


def _cause(error: Exception) -> str:
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0].rstrip(".")


def _with_hosts(url: str) -> URL:
    """libpq takes several hosts as `a:5432,b:5433`, and SQLAlchemy only as options."""
    found = re.match(r"(\w[\w+]*://(?:[^/]*@)?)([^/?@]*,[^/?@]*)(.*)", url)
    if not found:
        return make_url(url)
    places = [urlsplit(f"//{place}") for place in found[2].split(",")]
    parsed = make_url(f"{found[1]}first{found[3]}")._replace(host=None)
    hosts = {
        "host": ",".join(place.hostname or "" for place in places),
        "port": ",".join(str(place.port or 5432) for place in places),
        "target_session_attrs": "read-write",  # or it might settle on a standby
    }
    return parsed.set(query={**hosts, **parsed.query})


def _parse(url: str) -> URL:
    if url.startswith("sqlite:///"):  # a path, in which ? and % mean nothing
        return URL.create("sqlite", database=url.removeprefix("sqlite:///"))
    try:
        parsed = _with_hosts(url.strip())
    except (exc.ArgumentError, ValueError):
        parsed = None
    if parsed is None or parsed.get_backend_name() not in ("sqlite", "postgres", "postgresql"):
        raise StoreError(
            "The database URL (TOOLCRIB_DATABASE_URL) must look like postgresql://user:password@host/name "
            "or sqlite:///path."
        )
    return parsed


def _sqlite_engine(url: URL, in_memory: bool) -> Engine:
    arguments = {"check_same_thread": False, "isolation_level": None, "timeout": BUSY_SECONDS}
    if in_memory:
        return create_engine(url, connect_args=arguments, poolclass=StaticPool, hide_parameters=True)
    path = Path(str(url.database))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)  # the log holds users' data
    except OSError as error:
        raise StoreError(f"The store ({path}) cannot be created: {error.strerror}. {_NO_ACCESS}") from error
    engine = create_engine(url, connect_args=arguments, max_overflow=-1, hide_parameters=True)
    event.listen(engine, "connect", _use_wal)
    return engine


def _use_wal(connection: sqlite3.Connection, _: object) -> None:
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            # The log's indexes are written in many places at once, so keep more pages at hand.
            connection.execute("PRAGMA cache_size = -8192")
            connection.execute("PRAGMA temp_store = MEMORY")
            return
        except sqlite3.OperationalError as error:
            # The switch ignores the busy timeout when two processes open a new store at once.
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _postgres_engine(url: URL) -> Engine:
    defaults = {"connect_timeout": "5", "tcp_user_timeout": "15000", "client_encoding": "utf8"}
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg", query={**defaults, **url.query}),
            # PgBouncer may give each transaction another connection, which lacks what was prepared on the last.
            connect_args={"prepare_threshold": None},
            pool_pre_ping=True,
            pool_timeout=BUSY_SECONDS,
            hide_parameters=True,
        )
    except ImportError as error:
        raise StoreError("PostgreSQL needs its driver: pip install 'toolcrib[postgres]'") from error
