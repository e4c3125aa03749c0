"""One small shop in each kind of database, on real servers."""

import itertools
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from support.outside import missing
from support.programs import free_port, running

PASSWORD = "pass w0rd/@%:#"
_numbers = itertools.count()

_TABLES = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer VARCHAR(40), buyer INTEGER, total INTEGER,
    FOREIGN KEY (buyer) REFERENCES customers (id));
CREATE TABLE salaries (id INTEGER PRIMARY KEY, amount INTEGER);
CREATE VIEW big_orders AS SELECT id FROM orders WHERE total > 15;
INSERT INTO customers VALUES (1, 'c1'), (2, 'c2');
INSERT INTO orders VALUES (1, 'c1', 1, 10), (2, 'c1', 1, 20), (3, 'c2', 2, 30);
INSERT INTO salaries VALUES (1, 777)
"""


class MariaDb(ExitStack):
    def __init__(self, home):
        super().__init__()
        self.port, self._home = free_port(), home
        path = f"{os.environ['PATH']}:/usr/sbin"
        self._program = shutil.which("mariadbd", path=path) or missing("MariaDB's mariadbd is not installed")
        self._flags = ["--no-defaults", f"--datadir={home}/data", "--innodb-log-file-size=8M"]
        self._flags += ["--user=root"] * (os.geteuid() == 0)
        install = [
            "mariadb-install-db",
            *self._flags,
            "--auth-root-authentication-method=normal",
            "--skip-test-db",
        ]
        subprocess.run(install, check=True, capture_output=True)

    def connect(self, database=None):
        import pymysql

        return pymysql.connect(
            host="127.0.0.1", port=self.port, user="root", database=database, autocommit=True
        )

    def start(self):
        import pymysql

        def is_ready():
            with suppress(pymysql.OperationalError), self.connect():
                return True

        own = [f"--port={self.port}", "--bind-address=127.0.0.1", f"--socket={self._home}/socket"]
        self.enter_context(running(self._home, [self._program, *self._flags, *own], is_ready))

    stop = ExitStack.close


@contextmanager
def mariadb():
    with tempfile.TemporaryDirectory() as home, MariaDb(Path(home)) as server:
        server.start()
        yield server


class Shop:
    """`url` has no login. `user` may do anything in it, with PASSWORD."""

    def __init__(self, kind, server, root):
        self.kind, self.server, self._root = kind, server, root
        self.name = self.user = f"shop{next(_numbers)}"
        if kind == "sqlite":
            (root / "data").mkdir()
            self.url = self.url_with_login = "sqlite:///data/shop.db"
        else:
            self._create()
            self.url = f"{kind}://127.0.0.1:{server.port}/{self.name}"
            self.url_with_login = self.url.replace("//", f"//{self.user}:{quote(PASSWORD, safe='')}@")
        self.run(*_TABLES.split(";"))

    def _create(self):
        with closing(self._connect(None)) as connection:
            connection.cursor().execute(f"CREATE DATABASE {self.name}")
        self.add_user(self.user)
        if self.kind == "postgresql":
            self.run(
                "GRANT ALL ON SCHEMA public TO PUBLIC",
                "ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC",
            )

    def add_user(self, name, password=PASSWORD):
        if self.kind == "mysql":
            self.run(f"CREATE USER {name}@localhost IDENTIFIED BY '{password}'")
            self.run(f"GRANT ALL ON {self.name}.* TO {name}@localhost")
            return
        if not self.run("SELECT 1 FROM pg_roles WHERE rolname = 'with_password'"):
            self.run("CREATE ROLE with_password")
        self.run(f"CREATE USER {name} PASSWORD '{password}' IN ROLE with_password")

    @property
    def superuser_url(self):
        return self.url.replace("//", "//root@" if self.kind == "mysql" else "//toolcrib@")

    def _connect(self, name):
        if self.kind == "sqlite":
            return sqlite3.connect(self._root / "data/shop.db", isolation_level=None)
        if self.kind == "mysql":
            return self.server.connect(name)
        import psycopg

        return psycopg.connect(
            f"postgresql://toolcrib@127.0.0.1:{self.server.port}/{name or 'postgres'}", autocommit=True
        )

    def run(self, *statements):
        """As the database's administrator. Gives the last one's rows."""
        with closing(self._connect(self.name)) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []
