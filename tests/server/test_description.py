"""Our own OpenAPI description: a fuzzer's input, and a toolkit like any other."""

import json
import subprocess

from support.depot import running_depot
from support.outside import program
from support.server import environment, write_files
from toolcrib import Toolcrib


def test_toolcrib_imports_its_own_description_and_calls_itself(depot, monkeypatch, caplog):
    monkeypatch.setenv("OWN_KEY", depot.key())
    base_url = f"{depot.url}/api/v3.1"
    with Toolcrib() as crib:
        crib.import_openapi(f"{base_url}/openapi.json", "self", base_url, headers={"x-api-key": "${OWN_KEY}"})
        listed = crib.execute("SELF_LIST_TOOLS", {"tags": ["orders"]})
        called = crib.execute("SELF_EXECUTE_TOOL", {"slug": "getOrder", "arguments": {"id": 7}})
    assert [tool["slug"] for tool in listed.data["items"]] == ["createOrder", "getOrder"]
    assert called.data["data"] == {"id": 7, "state": "paid"}
    assert not caplog.records


def test_schemathesis_finds_no_server_error(tmp_path, upstream):
    schemathesis = program("schemathesis")
    # Whatever address the fuzzer invents, a request for it goes to the scripted API on loopback.
    root = write_files(tmp_path / "depot", {"toolcrib.yaml": f"outbound_proxy: {upstream.url}\n"})
    with running_depot(root) as server:
        client = server.rest(key := server.key("fuzzer", admin=True))
        config = client.post("/auth_configs", json={"toolkit": {"slug": "mail"}}).json()["auth_config"]["id"]
        description = client.get("/openapi.json").json()
        # Real names among the invented ones, so that it gets past the look-ups.
        examples = {"slug": ["createOrder", "mail", "support"], "id": [config]}
        for operation in (operation for path in description["paths"].values() for operation in path.values()):
            for parameter in operation.get("parameters", ()):
                parameter["schema"]["examples"] = examples.get(parameter["name"], [])
                if parameter["name"] == "wait":
                    parameter["schema"]["maximum"] = 0.1
        del description["paths"]["/events/stream"]  # it never ends
        (tmp_path / "openapi.json").write_text(json.dumps(description))
        flags = [
            "--url",
            f"{server.url}/api/v3.1",
            "--header",
            f"x-api-key: {key}",
            "--checks",
            "not_a_server_error",
        ]
        flags += ["--phases", "examples,coverage,fuzzing", "--max-examples", "10", "--seed", "1"]
        done = subprocess.run(
            [schemathesis, "run", "openapi.json", *flags],
            cwd=tmp_path,
            env=environment(),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-6000:] + server.output[-3000:]
        assert client.get("/audit").json()["items"][0]["actor"].startswith("key fuzzer")
        assert "Traceback" not in server.output
