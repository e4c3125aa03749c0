"""Toolcrib in this process, on one workspace and store. Only this file touches its internals."""

import os
import shutil
import socket
from contextlib import ExitStack, contextmanager
from functools import cache

import uvicorn
from anyio.from_thread import start_blocking_portal
from argon2 import PasswordHasher

from toolcrib import Toolcrib
from toolcrib.app.app import App
from toolcrib.server.app import create_app
from toolcrib.store.audit import Audit
from toolcrib.store.database import Database

# Other processes follow a change within a cache's lifetime. Here the next request must see it.
LIFETIMES = (
    "toolcrib.store.recent.FRESH_SECONDS",
    "toolcrib.publishing.published.FRESH_SECONDS",
    "toolcrib.credentials.backends.LOCAL_SECONDS",
)


def remove_delays(monkeypatch):
    for name in LIFETIMES:
        monkeypatch.setattr(name, 0.0)
    monkeypatch.setattr("toolcrib.people.members._hasher", PasswordHasher(1, 8, 1))


@cache
def _migrated_store(folder):
    Database(f"sqlite:///{folder}/template.db").close()
    return folder / "template.db"


def new_sqlite_store(root):
    (root / ".toolcrib").mkdir()
    shutil.copy(_migrated_store(root.parent), root / ".toolcrib/store.db")


class Listener:
    """One port for the whole test, since a sign-in is bound to its URL. It serves the application of the moment."""

    app = None

    def __init__(self, loop, port):
        self.loop, self.port = loop, port

    async def __call__(self, scope, receive, send):
        await self.app(scope, receive, send)


@contextmanager
def listening():
    with (
        socket.create_server(("127.0.0.1", 0)) as bound,
        start_blocking_portal(backend_options={"use_uvloop": True}) as loop,
    ):
        bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        listener = Listener(loop, bound.getsockname()[1])
        config = uvicorn.Config(listener, lifespan="off", ws="none", log_config=None, timeout_keep_alive=3600)
        server = uvicorn.Server(config)
        serving = loop.start_task_soon(server.serve, [bound])
        try:
            yield listener
        finally:
            server.should_exit = True
            serving.result()


class Deployment:
    """A server, and a program that has the workspace open as a library."""

    def __init__(self, root, listener):
        self.root, self.port, self._listener = root, listener.port, listener
        self._running, self._last_row = ExitStack(), 0
        self.has_own_store = "TOOLCRIB_DATABASE_URL" not in os.environ

    def start(self):
        self._app = App(self.root, published=True)
        server = self._listener.app = create_app(self._app)
        lifespan = self._listener.loop.wrap_async_context_manager(server.router.lifespan_context(server))
        self._running.enter_context(lifespan)
        self.library = self._running.enter_context(Toolcrib(self.root))

    def stop(self):
        self._running.close()

    def refresh(self):
        """The server would do it by itself within a moment."""
        self._app.refresh()

    def version(self, owner, name):
        return self._app.catalog.toolkits[f"{owner}/{name}" if owner else name].version

    def new_audit_rows(self):
        """The action and actor of each since the last look."""
        rows = [row for row in Audit(self._app._parts.database).find(limit=40) if row.id > self._last_row]
        self._last_row = rows[0].id if rows else self._last_row
        assert all(row.via for row in rows), rows
        changes = [row for row in rows if row.action != "key.refuse"]  # which is noted only now and then
        return [(row.action, "owner" if row.actor.endswith("(local)") else row.actor) for row in changes]
