"""`kill -9` of a server under load and of a sync, 20 times each, on both stores."""

import tempfile
from pathlib import Path

from harness import Figure

from support.crashes import kill_during_sync, kill_under_load
from support.postgres import postgres
from support.upstream import serve

TIMES = 20


def on(store, new_environment):
    with tempfile.TemporaryDirectory() as folder, serve() as upstream:
        outcome = kill_under_load(Path(folder, "load"), upstream, new_environment(), TIMES)
        catalogs = kill_during_sync(Path(folder, "sync"), new_environment(), TIMES)
    yield Figure(f"{store}, writes acknowledged", outcome["acknowledged"], "calls")
    yield Figure(f"{store}, of them not in the log", outcome["lost"], "calls", at_most=0)
    yield Figure(f"{store}, made twice upstream", outcome["twice"], "calls", at_most=0)
    new = sum(f"Edition {number}" in editions for number, editions in enumerate(catalogs, 1))
    yield Figure(f"{store}, killed syncs that had published", new, f"of {TIMES}")
    mixed = sum(list(editions.values()) != [30] for editions in catalogs)
    yield Figure(f"{store}, catalogs neither old nor new", mixed, f"of {TIMES}", at_most=0)


def measure():
    yield from on("SQLite", dict)
    with postgres() as running:
        yield from on("PostgreSQL", running.new_environment)
