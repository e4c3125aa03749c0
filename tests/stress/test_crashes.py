"""Processes that are killed, a database that goes away, and a disk that fills."""

import resource
import time
from collections import Counter

import pytest

from support.crashes import kill_during_sync, kill_under_load, repeating
from support.depot import running_depot
from support.postgres import postgres as start_postgres
from support.server import command, eventually

ORDER = {"arguments": {"customer": "ann"}}


def test_a_killed_server_loses_no_acknowledged_write_and_repeats_none(tmp_path, upstream, store_env):
    outcome = kill_under_load(tmp_path, upstream, store_env, times=2)
    assert outcome["acknowledged"] > 40
    assert (outcome["lost"], outcome["twice"]) == (0, 0)


def test_a_killed_sync_leaves_the_catalog_wholly_old_or_wholly_new(tmp_path, store_env):
    found = kill_during_sync(tmp_path, store_env, times=3)
    assert [list(editions.values()) for editions in found] == [[30]] * 3


def test_a_server_recovers_when_postgresql_does(tmp_path):
    with start_postgres() as postgres, running_depot(tmp_path, env=postgres.new_environment()) as server:
        server.command("sync")
        rest, outcomes, acknowledged = server.rest(), Counter(), []
        eventually(lambda: rest.get("/tools/createOrder").is_success)

        def call():
            outcomes["begun"] += 1
            reply = rest.post("/tools/execute/createOrder", json=ORDER, timeout=20)
            acknowledged.extend([reply.json()["log_id"]] if reply.json().get("successful") else [])
            outcomes[reply.status_code] += 1
            time.sleep(0.02)

        def readiness():
            return rest.get(f"{server.url}/readyz").status_code

        with repeating(call, 4):
            eventually(lambda: len(acknowledged) > 10)
            postgres.stop()
            try:
                eventually(lambda: outcomes[503] > 10 and readiness() == 503)
                assert rest.get(f"{server.url}/healthz").is_success
            finally:
                postgres.start()
            before = len(acknowledged)
            eventually(lambda: len(acknowledged) > before + 10 and readiness() == 200)
        assert outcomes["begun"] == outcomes[200] + outcomes[503]
        assert set(acknowledged) <= {row["id"] for row in rest.get("/logs?limit=1000").json()["items"]}
        assert "Traceback" not in server.output


@pytest.mark.skipif(
    not hasattr(resource, "prlimit"), reason="It limits another process's files, as only Linux can."
)
def test_a_full_disk_gives_a_clear_error_and_a_store_that_opens(tmp_path):
    with running_depot(tmp_path) as server:
        rest = server.rest()

        def write():
            return rest.post("/tools/execute/createOrder", json=ORDER).json()

        first = write()["log_id"]
        # No file of the server's can grow from here on, which is what a full disk comes to.
        size = (tmp_path / ".toolcrib" / "store.db-wal").stat().st_size
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, limits[1]))
        refused = eventually(lambda: (reply := write())["error"] and reply)
        assert "was not made" in refused["error"]
        assert "may be full" in refused["error"]
        sent = len(server.upstream.seen)
        assert (write()["code"], len(server.upstream.seen)) == ("store_error", sent)
        assert rest.post("/tools/execute/getOrder", json={"arguments": {"id": 7}}).json()["successful"]
        assert rest.get(f"{server.url}/readyz").status_code == 503
        assert first in command(tmp_path, "logs", "--json", "--limit", 1000).stdout

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        eventually(lambda: write()["successful"])
        assert rest.get(f"/logs/{refused['log_id']}").is_success
