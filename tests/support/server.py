"""A real `toolcrib serve` on loopback, in a process of its own."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2

TOOLCRIB = str(Path(sys.executable).with_name("toolcrib"))


def environment(extra=None):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TOOLCRIB_")}
    return inherited | {"NO_PROXY": "127.0.0.1,localhost"} | (extra or {})


def write_files(root, files):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    return root


def command(root, *words, env=None, stdin=None, check=True):
    """Runs `toolcrib` on a workspace to its end."""
    arguments = [TOOLCRIB, "-w", str(root), *map(str, words)]
    done = subprocess.run(arguments, env=environment(env), input=stdin or "", capture_output=True, text=True)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def eventually(condition, seconds=10):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still false after {seconds} seconds."
        time.sleep(0.02)
    return value


class Server:
    def __init__(self, root, process, log, env, stack):
        self.root, self.process, self.env = Path(root), process, env or {}
        self._log, self._stack = log, stack
        self.url = ""

    @property
    def output(self):
        """All that it has printed, on stdout and stderr."""
        return self._log.read_text()

    def command(self, *words, **how):
        return command(self.root, *words, env=self.env, **how)

    @contextmanager
    def database(self):
        from toolcrib.store.database import Database

        opened = Database(
            self.env.get("TOOLCRIB_DATABASE_URL") or f"sqlite:///{self.root}/.toolcrib/store.db"
        )
        try:
            yield opened
        finally:
            opened.close()

    def key(self, name="test", **keys):
        """A new API key. It takes `agent`, `user_id`, `admin`, `approver` and `expires`."""
        from toolcrib.people.keys import Keys

        with self.database() as database:
            return Keys(database).create(name, **keys)[1]

    def rest(self, key=None, **keys):
        """An HTTP client at /api/v3.1, with this key or a new one. It closes with the server."""
        headers = {"x-api-key": key or self.key(**keys)}
        client = httpx2.Client(base_url=f"{self.url}/api/v3.1", headers=headers, timeout=60, trust_env=False)
        return self.closing(client)

    def closing(self, client):
        self._stack.callback(client.close)
        return client


@contextmanager
def running_server(root, *flags, env=None, verify=True):
    """Yields a Server that is ready. `flags` are those of `serve`, and `env` adds to the environment."""
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        log = Path(scratch, "output")
        process = subprocess.Popen(
            [TOOLCRIB, "-w", str(root), "serve", "--port", "0", *map(str, flags)],
            env=environment(env),
            stdin=subprocess.DEVNULL,
            stdout=stack.enter_context(log.open("ab")),
            stderr=subprocess.STDOUT,
        )
        server = Server(root, process, log, env, stack)

        def address():
            assert process.poll() is None, server.output
            return re.search(r"tools at (\S+)\n", server.output)

        try:
            server.url = eventually(address, 120)[1]
            # The socket listens already, so this waits for the application.
            httpx2.get(
                f"{server.url}/healthz", timeout=120, trust_env=False, verify=verify
            ).raise_for_status()
            yield server
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()
                raise
