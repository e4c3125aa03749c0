import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from support.workspace import Workspace, description


def edition(shop, path, word, **keys):
    tool = {
        "toolkit": "shop",
        "description": "Get.",
        "api": f"GET {path}",
        "handler": "_code.py:handle",
        **keys,
    }
    code = "from _words import WORD\ndef handle(results, args, ctx):\n    return [results['path'], WORD]"
    shop.tools(get=tool).write({"tools/_code.py": code, "tools/_words.py": f"WORD = {word!r}"})
    return shop.json("sync")["versions"]["shop"]


@pytest.fixture
def old(shop):
    first = edition(shop, "/old", "old code")
    assert edition(shop, "/new", "new code") == first[:-1] + "2"
    return first


def test_a_pinned_call_sends_the_old_request_and_runs_the_old_python(shop, old, monkeypatch):
    then, now = {"result": ["/old", "old code"]}, {"result": ["/new", "new code"]}
    shop.agent(tools=["get"], toolkit_versions={"shop": old})
    crib = shop.crib()
    assert (crib.execute("get", version=old).data, crib.execute("get").data) == (then, now)
    assert shop.crib(toolkit_versions={"shop": old}).execute("get").data == then
    assert (
        crib.execute("get", agent="support").data,
        crib.execute("get", agent="support", version="latest").data,
    ) == (then, now)
    monkeypatch.setenv("TOOLCRIB_TOOLKIT_VERSION_SHOP", old)
    assert shop.json("call", "get")["data"] == then


def test_an_unknown_or_withdrawn_version_is_refused(shop, old):
    assert old in shop.run("call", "get", "--version", "19990101_01", status=1).stderr
    shop.run("versions", "shop", "--withdraw", old)
    assert "withdrawn" in shop.run("call", "get", "--version", old, status=1).stderr
    shop.run("versions", "shop", "--restore", old)
    shop.run("call", "get", "--version", old)


def test_a_pin_keeps_a_removed_tool_but_not_old_rules(shop, upstream):
    keys = {"toolkit": "shop", "description": "Get.", "api": "GET /a", "parameters": [{"name": "owner"}]}
    old = shop.tools(get=keys, gone=keys).json("sync")["versions"]["shop"]
    (shop.root / "tools/gone.json").unlink()
    shop.tools(get=keys | {"fixed": {"owner": "acme"}}).run("sync")
    crib = shop.crib()
    assert crib.execute("gone", version=old).successful and not crib.execute("gone").successful
    assert crib.execute("get", version=old).data["query"] == {"owner": "acme"}


def test_the_lock_file_gives_another_machine_the_same_version(shop, old, tmp_path):
    shutil.copytree(shop.root, tmp_path / "clone", ignore=shutil.ignore_patterns(".toolcrib"))
    assert Workspace(tmp_path / "clone").json("sync", "--locked")["versions"]["shop"] == old[:-1] + "2"


def test_a_new_edition_is_judged_then_rolled_out_under_a_pinned_client(workspace, upstream, tmp_path):
    def importing(*flags, **operations):
        (tmp_path / "api.json").write_text(json.dumps(description(**operations)))
        return workspace.json(
            "import", tmp_path / "api.json", "--name", "api", "--base-url", upstream.url, *flags
        )

    old = importing(find="GET /v1/find", drop="DELETE /v1/a")["version"]
    assert "No changes" in workspace.run("diff").stdout
    required = {"parameters": [{"name": "q", "in": "query", "required": True}]}
    importing("--no-sync", find=("GET /v2/find", required), add="POST /v2/a")
    changes = workspace.json("diff", status=1)
    assert {change["slug"] for change in changes if change["breaking"]} == {"API_FIND", "API_DROP"}
    assert {"slug": "API_ADD", "breaking": False} in [
        {k: c[k] for k in ("slug", "breaking")} for c in changes
    ]
    new = workspace.json("sync")["versions"]["api"]
    assert workspace.json("diff", "api", old, new, status=1) == changes
    assert workspace.crib(toolkit_versions={"api": old}).execute("API_FIND").data["path"] == "/v1/find"


def test_stored_code_runs_only_as_it_was_signed(shop, old):
    with closing(sqlite3.connect(shop.root / ".toolcrib/store.db")) as store, store:
        store.execute("UPDATE versions SET signature = (SELECT max(signature) FROM catalogs)")
    refused = shop.crib().execute("get", version=old)
    assert refused.code == "store_error" and "was not signed" in refused.error
