"""What every driver does. All of it blocks."""

import socket
from typing import Any, ClassVar, NamedTuple

from sqlalchemy import URL, Connection, Engine, create_engine

from toolcrib.core.addresses import may_connect
from toolcrib.core.errors import CallError, Failure
from toolcrib.sources.sql.address import Address
from toolcrib.sources.sql.binding import Statement
from toolcrib.sources.sql.rows import Limits, Rows

CONNECT_SECONDS = 10


class Target(NamedTuple):
    """Calls share a pool only where all of this is the same."""

    address: Address  # with the user who signs in, and SQLite's whole path
    password: str
    writes: bool
    idle: int  # connections to keep
    is_from_files: bool  # so that the driver may look for a login in the server's environment
    edition: int = 0  # of a file, so that one that was replaced is opened anew

    def __repr__(self) -> str:
        return f"Target({self.address.url})"


class Use(NamedTuple):
    """One transaction."""

    writes: bool
    deadline: float  # on the clock of time.monotonic()
    limits: Limits
    is_free: bool = False  # a model wrote its statement


class Driver:
    error: ClassVar[type[Exception]]
    scheme: ClassVar[str]

    def engine(self, target: Target) -> Engine:
        raise NotImplementedError

    def begin(self, raw: Any, use: Use) -> None:
        """Starts the transaction, with the database's own timeout, and read-only unless it `writes`."""
        raise NotImplementedError

    def read(self, raw: Any, statement: Statement, use: Use) -> Rows:
        """Holds no more rows than the limits allow."""
        raise NotImplementedError

    def write(self, raw: Any, statement: Statement, use: Use) -> tuple[Rows, int]:
        """With the number of rows that it changed."""
        cursor = raw.cursor()
        cursor.execute(statement.sql, statement.values)
        rows = Rows(cursor if cursor.description else (), lambda: names_of(cursor), use.limits)
        for _ in cursor if rows.cut else ():  # a write is not done until its last row has been taken
            pass
        return rows, max(cursor.rowcount, 0)

    def end(self, raw: Any) -> None:
        """Undoes all that was not committed."""
        raise NotImplementedError

    def interrupt(self, raw: Any, engine: Engine) -> None:
        """From another thread."""
        raise NotImplementedError

    def explain(self, error: Exception) -> tuple[str, Failure]:
        raise NotImplementedError

    def bounded(self, query: str, limits: Limits) -> str:
        """A model's query, in a form that cannot return a row of any size."""
        return query

    def excess(self, connection: Connection) -> str | None:
        """What the login may do that no tool should."""
        return None

    def _pooled(self, url: URL | str, target: Target, **options: Any) -> Engine:
        # Transactions are begun and ended by hand, which takes fewer round trips.
        return create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
            pool_reset_on_return=None,
            pool_size=target.idle,
            max_overflow=-1,
            pool_recycle=1800,
            **options,
        )

    def _url(self, target: Target) -> URL:
        address = target.address
        return URL.create(
            self.scheme,
            address.user or None,
            target.password or None,
            address.host or None,
            address.port,
            address.name,
            dict(address.options),
        )


def names_of(cursor: Any) -> list[str]:
    return [column[0] for column in cursor.description]


def check_host(host: str) -> None:
    """Only files or an admin name a database, so it may be private. A cloud's metadata address stays closed."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM) if host else []
    except (OSError, UnicodeError):
        raise CallError(f"The database's host {host} was not found.", "unreachable") from None
    if not all(may_connect(str(each[4][0]), private=True) for each in found):
        raise CallError(
            f"The database's host {host} is an address that no toolkit may reach.", "address_refused"
        )
