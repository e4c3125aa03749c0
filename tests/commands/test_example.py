"""The example workspace, with `test-tool`, `logs`, `monitor` and recipes."""

import csv
import io
import json
import zipfile

import anyio
import pytest

from support.server import command
from support.upstream import Answer
from support.workspace import Workspace
from toolcrib.example.shop import PORT, open_shop

pytestmark = pytest.mark.anyio


@pytest.fixture
def example(workspace):
    workspace.run("init", "--example")
    return workspace


def edit(workspace, name, old, new):
    text = (workspace.root / name).read_text()
    assert old in text
    (workspace.root / name).write_text(text.replace(old, new))


def test_the_example_syncs_and_replays_with_no_shop(example):
    synced = example.run("sync")
    assert "agent    vouchers: 3 tools, about" in synced.stdout and not synced.stderr
    assert example.run("test-tool", "--replay", "--exact").stdout.endswith("7 passed, 0 failed, 0 skipped\n")


async def test_the_example_answers_alike_through_library_command_and_mcp(example):
    async with open_shop() as url:
        edit(example, "tools/shop/shop.yaml", f"http://127.0.0.1:{PORT}", url)
        crib, arguments = example.crib(), {"code": " welcome"}
        by_library = await anyio.to_thread.run_sync(
            lambda: crib.execute("checkVoucher", arguments, agent="vouchers")
        )
        words = ("call", "checkVoucher", "--agent", "vouchers", "--args", json.dumps(arguments))
        by_command = await anyio.to_thread.run_sync(lambda: example.json(*words))
        async with example.mcp("--agent", "vouchers") as client:
            by_mcp = await client.call_tool("checkVoucher", arguments)
            assert (await client.call_tool("giveVoucher", {"id": 7})).structured_content["amount"] == 4
    assert by_library.data == by_command["data"] == by_mcp.structured_content == {"euros": 5, "usable": True}


def test_init_keeps_what_is_there(workspace):
    workspace.write({"toolcrib.yaml": "timeout: 5\n"}).run("init")
    assert workspace.files()["toolcrib.yaml"] == b"timeout: 5\n"
    assert "already has all its files" in workspace.run("init").stdout


def test_the_published_schemas_take_the_example_and_refuse_a_wrong_key(example):
    import jsonschema
    import yaml

    for name, content in example.files().items():
        if name.endswith(".yaml") and "/" in name:
            kind = next((kind for kind in ("agent", "evals") if name.endswith(f"/{kind}.yaml")), "tool")
            schema = json.loads(example.run("schema", kind).stdout)
            jsonschema.validate(yaml.safe_load(content), schema)
            assert not jsonschema.Draft202012Validator(schema).is_valid({"tols": {}})


def test_replay_fails_on_a_changed_request_and_tells_of_a_changed_result(example):
    edit(example, "tools/shop/getOrder.yaml", "amount.gross", "amount.net")
    assert "differs" in example.run("test-tool", "getOrder", "--replay").stdout
    example.run("test-tool", "getOrder", "--replay", "--exact", status=1)
    example.run("test-tool", "getOrder", "--replay", "--record")
    example.run("test-tool", "getOrder", "--replay", "--exact")
    edit(example, "tools/shop/getOrder.yaml", "/orders/", "/order/")
    assert "No reply is recorded for GET /order/7" in example.run("test-tool", "--replay", status=1).stdout


def test_a_tool_that_changes_things_runs_live_only_when_named(shop, upstream):
    shop.tools(drop={"toolkit": "shop", "description": "Drop.", "api": "DELETE /a", "args_fixture": {}})
    assert "1 skipped" in shop.run("test-tool", "--record").stdout and not upstream.seen
    shown = shop.run("test-tool", "drop").stdout
    assert len(upstream.seen) == 1 and all(
        step in shown for step in ("arguments", "request", "reply", "result")
    )


def test_a_recording_holds_no_credential_and_replays_without_one(workspace, upstream, monkeypatch):
    workspace.write({"tools/shop.json": {"toolkits": {"shop": {"base_url": upstream.url, "secret": "key"}}}})
    workspace.tools(me={"toolkit": "shop", "description": "Me.", "api": "GET /me", "args_fixture": {}})
    workspace.run("secret", "set", "key", "--query", "key", stdin="sk-hidden-123\n")
    upstream.on("GET /me", lambda seen: Answer(seen.query, headers={"Set-Cookie": "session=hidden-too"}))
    workspace.run("test-tool", "--record")
    assert b"hidden" not in workspace.files()["recordings/me.json"]
    workspace.run("secret", "delete", "key")
    workspace.run("test-tool", "--replay", "--exact")
    assert len(upstream.seen) == 1


def test_logs_and_monitor_see_another_process(shop, upstream):
    from support.server import command

    shop.tools(get={"toolkit": "shop", "description": "Get.", "api": "GET /a/{id}", "mapping": "path"})
    shop.agent(tools=["get"]).run("sync")
    command(shop.root, "call", "get", "--args", '{"id": "1"}', "--agent", "support", "--user", "=cmd|x")
    shop.run("call", "get", status=1)
    [record] = shop.json("logs", "--agent", "support", "--since", "5m")
    assert (record["tool"], record["user_id"], record["arguments"]) == ("get", "=cmd|x", {"id": "1"})
    assert (record["reply"]["method"], record["result"]) == ("GET", {"result": "/a/1"})
    assert (
        record["version"] == shop.json("show", "get")["version"] and shop.json("logs", record["id"]) == record
    )
    rows = list(csv.DictReader(io.StringIO(shop.run("logs", "--csv").stdout)))
    assert [(row["code"], row["user_id"]) for row in rows] == [("invalid_arguments", ""), ("", "'=cmd|x")]
    assert shop.run("monitor").stdout.splitlines()[1].split()[:3] == ["get", "2", "1"]
    assert "write it as 15m" in shop.run("logs", "--since", "lately", status=2).stderr


@pytest.fixture
def recipe(example, tmp_path):
    example.write({"agents/vouchers/.env": "KEY=1"})
    edit(example, "tools/shop/shop.yaml", "    openapi:", "    secret: shop-key\n    openapi:")
    example.run("recipe", "export", "vouchers", "-o", tmp_path / "vouchers.zip")
    return tmp_path / "vouchers.zip"


def test_a_recipe_lists_what_it_needs_and_copies_none_of_it(recipe):
    with zipfile.ZipFile(recipe) as archive:
        assert len(archive.namelist()) == 5 and "agent/tools/_vouchers.py" in archive.namelist()
        needs = json.loads(archive.read("recipe.json"))["needs"]
    assert needs == {"tools": ["SHOP_GET_VOUCHER", "getOrder"], "toolkits": ["shop"], "secrets": ["shop-key"]}


def test_a_recipe_asks_first_names_what_is_missing_and_overwrites_nothing(example, recipe, tmp_path):
    other = Workspace(tmp_path / "other")
    asked = other.run("recipe", "import", recipe, status=1, stdin="n\n").stderr
    assert "_vouchers.py: code" in asked and "the tool getOrder" in asked and "the secret shop-key" in asked
    assert other.files() == {}
    other.run("recipe", "import", recipe, stdin="y\n")
    assert len(other.files()) == 4
    assert "was not changed" in example.run("recipe", "import", recipe, "--yes", status=2).stderr


@pytest.mark.parametrize(
    "name",
    [
        "../x",
        "agent/../../x",
        "/x",
        "agent/a\\..\\x",
        "agent/C:x",
        "tools/x.py",
        "agent/CON",
        "agent/tools/com1 .yaml",
        "agent/tools",
        "agent/AGENT.yaml",
    ],
)
def test_a_recipe_cannot_write_outside_its_folder(recipe, tmp_path, name):
    with zipfile.ZipFile(recipe, "a") as archive:
        archive.writestr(name, "x")
    other = Workspace(tmp_path / "other")
    assert "Create a recipe with" in other.run("recipe", "import", recipe, "--yes", status=1).stderr
    assert other.files() == {} and not (tmp_path / "x").exists()


def test_a_narrow_output_encoding_is_no_crash(workspace):
    workspace.tools(greet={"description": "Tokyo, 東京", "api": "GET https://example.test/"})
    printed = command(workspace.root, "list", env={"PYTHONIOENCODING": "cp1252"})
    assert "Tokyo, \\u6771\\u4eac" in printed.stdout
