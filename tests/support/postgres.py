"""A real PostgreSQL on loopback."""

import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.outside import missing


class Postgres:
    def __init__(self, port, start, stop):
        self.start, self.stop = start, stop
        self.port = port
        self._numbers = itertools.count()

    def new_database(self):
        """The URL of an empty database."""
        import psycopg

        server, name = f"postgresql://toolcrib@127.0.0.1:{self.port}", f"store_{next(self._numbers)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def new_environment(self):
        """What puts a command or a server on an empty database."""
        return {
            "TOOLCRIB_DATABASE_URL": self.new_database(),
            "TOOLCRIB_SECRET_KEY": "a-key-that-all-the-servers-share",
        }


@contextmanager
def postgres():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    programs = Path(initdb or missing("PostgreSQL's initdb is not installed")).resolve().parent
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        how = {"cwd": home, "check": True, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL does not run as root
            account = pwd.getpwnam("nobody")
            os.chown(home, account.pw_uid, account.pw_gid)
            how |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}

        def run(program, *arguments):
            subprocess.run([programs / program, "-D", f"{home}/data", *arguments], **how)

        run("initdb", "-U", "toolcrib", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        rules = Path(home, "data", "pg_hba.conf")
        own = "host all toolcrib 127.0.0.1/32 trust\nhost all +with_password 127.0.0.1/32 scram-sha-256\n"
        rules.write_text(own + rules.read_text())
        options = f"-p {port} -h 127.0.0.1 -k {home} -c fsync=off"
        running = Postgres(
            port,
            start=lambda: run("pg_ctl", "-w", "-l", f"{home}/log", "-o", options, "start"),
            stop=lambda: run("pg_ctl", "-m", "immediate", "stop"),
        )
        running.start()
        try:
            yield running
        finally:
            running.stop()
