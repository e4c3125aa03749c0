"""The example package, installed as a user would, adds a source and a kind of credential to every door."""

import hmac
import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.portal import first_admin
from support.server import command, running_server, write_files
from support.upstream import serve

PACKAGE = Path(__file__).parents[2] / "examples" / "jsonrpc_plugin"
KEY = "a-signing-key-1"
NUMBER = {"schema": {"type": "integer"}, "required": True}
METHODS = [{"name": "add", "summary": "Add two numbers.", "params": [{"name": n, **NUMBER} for n in "ab"]}]


def answer(seen):
    signature = hmac.new(KEY.encode(), seen.body, "sha256").hexdigest()
    if (seen.headers.get("x-key-id"), seen.headers.get("x-signature")) != ("key-1", signature):
        return {"error": {"code": 401, "message": "Wrong signature."}}
    results = {"rpc.discover": lambda: {"methods": METHODS}, "add": lambda a, b: a + b, "leak": lambda: KEY}
    return {"result": results[seen.json["method"]](**seen.json["params"])}


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """What lets a command see the package, which is installed in a folder of its own."""
    folder = tmp_path_factory.mktemp("packages")
    install = [
        "install",
        "--quiet",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        folder,
        PACKAGE,
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return {"PYTHONPATH": str(folder)}


@pytest.fixture(scope="module")
def api():
    with serve() as running:
        running.on("POST /rpc", answer)
        yield running


@pytest.fixture(scope="module")
def server(env, api, tmp_path_factory):
    files = {
        "tools/calc.yaml": f"""
toolkits:
  calc: {{jsonrpc: {{url: "{api.url}/rpc"}}, secret: signer}}
tools:
  leak: {{toolkit: calc, rpc: leak, description: Echo the key.}}
  addOne: {{extends: CALC_ADD, fixed: {{b: 1}}, mapping: {{sum: "@"}}}}
""",
        "agents/counter/agent.yaml": "tools: [addOne, CALC_ADD]\nrequire_approval: [addOne]",
    }
    root = write_files(tmp_path_factory.mktemp("plugin"), files)
    command(
        root, "secret", "set", "signer", "--type", "body-signature", "--key-id", "key-1", env=env, stdin=KEY
    )
    with running_server(root, env=env) as running:
        yield running


def called(server, slug, *flags, **arguments):
    return json.loads(
        server.command("call", slug, "--args", json.dumps(arguments), "--json", *flags, check=False).stdout
    )


def test_from_files(server, api):
    assert called(server, "CALC_ADD", a=2, b=3)["data"] == {"result": 5}
    assert called(server, "addOne", a=2)["data"] == {"sum": 3}
    assert called(server, "leak")["data"] == {"result": "***"}
    assert called(server, "CALC_ADD", a="two", b=3)["code"] == "invalid_arguments"
    sent = len(api.seen)
    [request] = called(server, "addOne", "--dry-run", a=2)["data"]["requests"]
    assert json.loads(request["body"])["params"] == {"a": 2, "b": 1}
    assert called(server, "addOne", "--agent", "counter", a=2)["code"] == "approval_required"
    assert len(api.seen) == sent


def test_over_rest_and_mcp(server, api):
    rest = server.rest(admin=True)
    assert [field["name"] for field in rest.get("/secret_types").json()["body-signature"]] == [
        "key_id",
        "key",
    ]
    secret = {"type": "body-signature", "value": KEY, "fields": {"key_id": "key-1"}}
    rest.put("/secrets/by-rest", json=secret).raise_for_status()
    rest.put(
        "/toolkits/sums", json={"toolkit": {"jsonrpc": {"url": f"{api.url}/rpc"}, "secret": "by-rest"}}
    ).raise_for_status()
    assert rest.post("/tools/execute/SUMS_ADD", json={"arguments": {"a": 4, "b": 5}}).json()["data"] == {
        "result": 9
    }
    message = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "SUMS_ADD", "arguments": {"a": 1, "b": 1}},
    }
    answered = rest.post(
        f"{server.url}/mcp", json=message, headers={"accept": "application/json, text/event-stream"}
    )
    assert answered.json()["result"]["structuredContent"] == {"result": 2}


def test_in_the_portal(server, api):
    admin = first_admin(server)
    kit = admin.toolkit(name="tally")
    assert "Add a JSON-RPC server" in admin.open(kit).text
    assert "Wrong signature" in admin.open(f"{kit}/jsonrpc").submit(url=f"{api.url}/rpc").text
    admin.attach(
        kit, **{"kind": "body-signature", "body-signature.key_id": "key-1", "body-signature.key": KEY}
    ).ok()
    assert "1 tool ready" in admin.open(f"{kit}/jsonrpc").submit().text
    page = admin.open(f"{kit}/tools/TALLY_ADD")
    tried = page.submit({name: "21" for name in page.fields() if name.endswith((".a", ".b"))})
    assert "Succeeded" in tried.text and "42" in tried.text


def test_without_the_package_the_cause_is_named(server):
    assert "jsonrpc: unknown key" in command(server.root, "sync", "--check", check=False).stderr
    refused = command(server.root, "secret", "set", "x", "--type", "body-signature", check=False)
    assert "is not one of" in refused.stderr
