"""A real server beside a caller who asks too much."""

import json
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import insert

from support import generated
from support.server import environment, eventually, running_server
from support.upstream import Answer
from toolcrib.core import validation
from toolcrib.credentials import secrets as secrets_module
from toolcrib.store.tables import secrets

JSON = {"Content-Type": "application/json"}
STREAM = {"accept": "text/event-stream", "mcp-protocol-version": "2025-06-18"}
linux = pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")


def tool(api, **keys):
    return {"toolkit": "shop", "description": "A tool.", "api": api, **keys}


def call(rest, slug, **arguments):
    return rest.post(f"/tools/execute/{slug}", json={"arguments": arguments}).json()


def peak_megabytes(server):
    return (
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) // 1024
    )


@linux
def test_a_quick_round_of_the_fuzz():
    words = [sys.executable, "-m", "support.fuzz", "--rounds", "2", "--scale", "0.05"]
    done = subprocess.run(
        words, cwd=Path(__file__).parents[1], env=environment(), capture_output=True, text=True
    )
    assert done.returncode == 0 and "Rounds 0 to 1" in done.stdout, done.stdout + done.stderr


@linux
def test_a_batch_holds_little_and_loses_no_result_of_a_write(shop, upstream):
    upstream.on("POST /rows", Answer(rows := generated.numbered(generated.ROW, 1_000_000), headers=JSON))
    shop.tools(export=tool("POST /rows")).agent(tools=["export"], discovery=True)
    with running_server(shop.root) as server:
        rest = server.rest(agent="support")
        call(rest, "export")
        before = peak_megabytes(server)
        handle = call(rest, "call_tools", tools=[{"tool_slug": "export"}] * 45)["data"]["_kept"]["handle"]
        assert peak_megabytes(server) - before < 220  # as objects they take 300 MB
        path = "results[].response.[successful, data.result[-1].id, data._kept.handle]"
        outcomes = call(rest, "read_result", handle=handle, path=path)["data"]["result"]
        last = json.loads(rows)[-1]["id"]
        apart = [handle for _, id, handle in outcomes if id != last]
        assert all(outcome[0] for outcome in outcomes) and 0 < len(apart) < 15 and all(apart)
        assert call(rest, "read_result", handle=apart[0], path="result[-1].id")["data"] == {"result": last}


def test_streams_and_requests_are_shared_out_apart(shop, upstream):
    release = threading.Event()
    upstream.on("GET /slow", lambda _: {"released": release.wait(30)})
    shop.tools(slow=tool("GET /slow"), quick=tool("GET /quick")).write({"toolcrib.yaml": "max_in_flight: 8"})
    with running_server(shop.root, "--max-requests", 8) as server, ThreadPoolExecutor(9) as pool:
        noisy, quiet = server.rest(name="noisy"), server.rest(name="quiet")

        def listen(client):
            request = client.build_request("GET", f"{server.url}/mcp", headers=STREAM)
            return server.closing(client.send(request, stream=True)).status_code

        assert [listen(noisy) for _ in range(9)] == [200] * 8 + [503] and listen(quiet) == 200
        calls = [pool.submit(call, noisy, "slow") for _ in range(8)]
        eventually(lambda: len(upstream.seen) == 8)
        assert call(noisy, "quick")["error"]["slug"] == "overloaded"
        assert call(quiet, "quick")["successful"] and quiet.get(f"{server.url}/readyz").is_success
        calls.append(pool.submit(call, quiet, "slow"))
        eventually(lambda: quiet.get(f"{server.url}/readyz").status_code == 503)
        release.set()
        assert all(each.result()["successful"] for each in calls)


def test_workers_stop_listening_and_a_call_that_is_cut_off_says_so(shop, upstream):
    release = threading.Event()
    upstream.on("POST /slow", lambda _: {"released": release.wait(60)})
    shop.tools(slow=tool("POST /slow"))
    with (
        running_server(shop.root, "--workers", 2, "--drain-seconds", 5) as server,
        ThreadPoolExecutor(1) as pool,
    ):

        def is_refused():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", int(server.url.rpartition(":")[2]))) != 0

        slow = pool.submit(server.rest().post, "/tools/execute/slow")
        eventually(lambda: upstream.seen, 60)
        server.process.terminate()
        eventually(is_refused, 30)
        assert not slow.done()
        cut_off = slow.result()
        release.set()
    assert (cut_off.status_code, cut_off.headers["x-should-retry"]) == (503, "false")
    assert "may already have taken effect" in cut_off.json()["error"]["message"]
    assert [row["code"] for row in shop.json("logs")] == ["cancelled"]


@pytest.mark.parametrize("direction", ["desc", "asc"])
def test_a_page_of_accounts_reads_only_its_rows(workspace, monkeypatch, direction):
    from starlette.testclient import TestClient

    from toolcrib.app.app import App
    from toolcrib.people.keys import Keys
    from toolcrib.server.app import create_app

    app, built, secret = App(workspace.root, published=True), [], secrets_module.Secret
    rows = [
        {"id": f"ca_{n:04}", "name": f"ca_{n:04}", "owner": f"user{n}", "kind": "api-key", "status": "ACTIVE"}
        | {
            "toolkit": "ann/own" if n % 10 == 0 else "shop",
            "allow_private": False,
            "created_at": n // 7,
            "updated_at": 0,
        }
        for n in range(1000)
    ]
    with app._parts.database.transaction() as connection:
        connection.execute(insert(secrets), rows)
    monkeypatch.setattr(secrets_module, "Secret", lambda **row: built.append(row) or secret(**row))
    headers = {"x-api-key": Keys(app._parts.database).create("admin", admin=True)[1]}
    with TestClient(create_app(app), "http://127.0.0.1", headers=headers) as client:
        asked, seen = {"limit": 200, "order_direction": direction, "statuses": "active"}, []
        while asked.get("cursor", True):
            page = client.get("/api/v3.1/connected_accounts", params=asked).json()
            seen += [item["id"] for item in page["items"]]
            assert (page["total_items"], page["total_pages"]) == (900, 5) and len(built) <= len(seen) + 5
            asked["cursor"] = page["next_cursor"]
    rows.sort(key=lambda row: row["created_at"], reverse=direction == "desc")
    assert seen == [row["id"] for row in rows if row["toolkit"] == "shop"]


def test_a_sync_compiles_a_fixed_argument_once_for_all_agents(shop, monkeypatch):
    compiled, compile_schema = [], validation.compile_schema
    monkeypatch.setattr(
        validation, "compile_schema", lambda schema: compiled.append(1) or compile_schema(schema)
    )
    shop.tools(**{f"tool{n}": tool("GET /a", parameters=[{"name": "owner"}]) for n in range(30)})
    for n in range(30):
        shop.agent(f"agent{n}", tools=["*"], fixed={"owner": f"owner{n}"}, discovery=True)
    shop.run("sync")
    assert 0 < len(compiled) < 100
