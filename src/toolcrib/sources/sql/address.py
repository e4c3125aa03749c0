"""A database's URL, as people type it. Pure."""

import re
from typing import Literal
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from msgspec import Struct

Dialect = Literal["postgresql", "mysql", "sqlite"]

EXAMPLE = "postgresql://db.example.com/sales, mysql://db.example.com/sales or sqlite:///data/sales.db"
TITLES = {"postgresql": "PostgreSQL", "mysql": "MySQL", "sqlite": "SQLite"}

_DIALECTS: dict[str, Dialect] = {
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "mysql": "mysql",
    "mariadb": "mysql",
    "sqlite": "sqlite",
    "sqlite3": "sqlite",
}
_SCHEME = re.compile(r"(?i)(?:jdbc:)?([a-z0-9]+)(?:\+\w+)?://")
# Any other option may name a file, a socket or a statement to run.
_PLAIN_OPTIONS = (
    "sslmode",
    "channel_binding",
    "ssl_verify_cert",
    "ssl_verify_identity",
    "target_session_attrs",
)


class Address(Struct, frozen=True):
    dialect: Dialect
    name: str  # of the database, or SQLite's path
    host: str = ""
    port: int | None = None
    user: str = ""
    options: tuple[tuple[str, str], ...] = ()

    @property
    def url(self) -> str:
        if self.dialect == "sqlite":
            return f"sqlite:///{self.name}"
        host = f"[{self.host}]" if ":" in self.host else self.host
        user, port = f"{quote(self.user, safe='')}@" * bool(self.user), f":{self.port}" * bool(self.port)
        query = f"?{urlencode(self.options, safe='/')}" * bool(self.options)
        return f"{self.dialect}://{user}{host}{port}/{quote(self.name)}{query}"

    @property
    def local_part(self) -> str | None:
        """What in it names something on the server's own machine."""
        if self.dialect == "sqlite":
            return "a SQLite file"
        odd = (f"the option {name}" for name, _ in self.options if name not in _PLAIN_OPTIONS)
        return next(odd, None if self.host else "a database with no host")


def parse_address(url: str) -> tuple[Address, str | None]:
    """The address, and any password that it held. Raises ValueError, whose message never has the password."""
    scheme = _SCHEME.match(url := url.strip())
    if not (dialect := scheme and _DIALECTS.get(scheme[1].lower())) or not scheme:
        raise ValueError(f"expected a URL such as {EXAMPLE}")
    if "${" in url:
        raise ValueError(
            "${...} is not filled in here. Keep the password in a `secret`, or see `environments`"
        )
    rest = url[scheme.end() :]
    if dialect == "sqlite":
        return _sqlite(rest), None
    # A pasted password may hold any sign, so the host starts after the last @ that is not in an option.
    login, _, rest = re.fullmatch(r"(?:(.*)(@)(?=[^@=]*(?:\?|$)))?(.*)", rest, re.DOTALL).groups("")  # type: ignore[union-attr]
    user, has_password, password = login.partition(":")
    try:
        parts = urlsplit(f"//{rest}")
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise ValueError("its host or port cannot be read") from None
    options = dict(parse_qsl(parts.query))
    user, given = options.pop("user", unquote(user)), options.pop("password", None)
    if not (name := unquote(parts.path.removeprefix("/"))):
        raise ValueError(f"it names no database. Expected a URL such as {EXAMPLE}")
    if not re.fullmatch(r"[\w.:-]*", host):
        raise ValueError("its host cannot be read")
    address = Address(dialect, name, host, port, user, tuple(options.items()))
    return address, unquote(password) if has_password else given


def _sqlite(rest: str) -> Address:
    path = rest.removeprefix("/").partition("?")[0].replace("\\", "/")
    if not rest.startswith("/") or path in ("", ":memory:") or path.startswith("file:"):
        raise ValueError(
            "write sqlite:///data/sales.db for a path in the workspace, or sqlite:////srv/sales.db"
        )
    if ".toolcrib" in path.lower().split("/"):
        raise ValueError("this is Toolcrib's own store, which holds secrets and keys. It cannot be a toolkit")
    return Address("sqlite", path)
