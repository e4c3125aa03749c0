"""Layers, `extends`, and what `sync` says of broken files."""

import subprocess
import sys

import pytest

from support.server import eventually
from support.workspace import Workspace


def get(path, **keys):
    return {"toolkit": "shop", "description": "Get.", "api": f"GET {path}", **keys}


def test_higher_layers_replace_lower_ones_and_show_says_so(shop):
    shop.write(
        {
            "_shared/deep/er/a.json": {"tools": {"look": get("/shared"), "other": get("/other")}},
            "tools/b.json": {"tools": {"look": get("/first")}},
            "tools/z/c.json": {"tools": {"LOOK": get("/last")}},
            "tools/_notes.yaml": "not: [a tool file",
            "agents/support/tools/look.json": {"tools": {"look": {"extends": "look", "mapping": "path"}}},
            "agents/support/tools/own.json": {"tools": {"own": get("/own")}},
        }
    )
    shop.agent(tools=["look"]).agent("sales", tools=["look", "own"])
    warning = shop.run("sync").stderr
    assert "tools/b.json" in warning and "tools/z/c.json" in warning
    crib = shop.crib()
    assert crib.execute("look", agent="support").data == {"result": "/last"}
    assert crib.execute("look", agent="sales").data["path"] == crib.execute("look").data["path"] == "/last"
    assert crib.execute("own", agent="sales").data["path"] == "/own"
    shown = shop.run("show", "look").stdout
    assert "tools/z/c.json (workspace layer)" in shown and "_shared/deep/er/a.json" in shown


def test_the_shared_layer_may_lie_elsewhere(shop, tmp_path):
    code = "def handle(results, args, ctx):\n    return 'shared'"
    tool = {"description": "Say.", "handler": "_code.py:handle"}
    Workspace(tmp_path / "company").write({"a.json": {"tools": {"say": tool}}, "_code.py": code})
    assert shop.write({"toolcrib.yaml": "shared: ../company"}).crib().execute("say").data == {
        "result": "shared"
    }


def test_extends_merges_maps_and_replaces_the_rest(shop):
    schema = {"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "integer"}}}
    shop.tools(
        base=get("/x", parameters=schema, options={"one": 1, "two": 2}, tags=["old"], enabled=False),
        middle={"extends": "base", "options": {"two": 3}, "fixed": {"a": "set"}},
        leaf={"extends": "middle", "tags": ["new"], "parameters": {"properties": {"b": {"maximum": 5}}}},
    )
    crib = shop.crib()
    leaf = crib.get_tool("leaf")
    assert (leaf.options, leaf.tags, leaf.extends) == ({"one": 1, "two": 3}, ("new",), ("middle", "base"))
    assert leaf.input_parameters["properties"] == {"b": {"type": "integer", "maximum": 5}}
    assert crib.execute("leaf", {"b": 2}).data["query"] == {"a": "set", "b": "2"}
    assert (
        "fixed" in crib.execute("leaf", {"a": "mine"}).error and crib.execute("base").code == "unknown_tool"
    )


BROKEN = {
    "tools/syntax.yaml": ("tools:\n  a: [\n b: }", "tools/syntax.yaml:3"),
    "tools/key.yaml": ("tools:\n  b:\n    api: GET http://x.test\n    descripton: B", "key.yaml:4"),
    "tools/schema.yaml": (
        "tools:\n  c:\n    api: GET http://x.test\n    parameters: {type: wrong}",
        "schema.yaml:4",
    ),
    "tools/template.yaml": (
        "tools:\n  d:\n    api: GET http://x.test\n    template: '{% if %}'",
        "template.yaml:4",
    ),
    "tools/mapping.yaml": ("tools:\n  e:\n    api: GET http://x.test\n    mapping: 'a[['", "mapping.yaml:4"),
    "tools/cycle.yaml": ("tools:\n  f: {extends: g}\n  g: {extends: f}", "cycle.yaml:"),
    "tools/code.py": ("x = 1\ndef broken(:", "code.py:2"),
    "tools/raises.py": ("x = 1\nraise SystemExit(3)", "raises.py:2"),
    "tools/handler.yaml": ("tools:\n  h:\n    handler: _none.py:run", "handler.yaml:3"),
    "agents/a/agent.yaml": ("tools:\n  - good\n  - NOTHING_*", "agents/a/agent.yaml:3"),
    "agents/b/agent.yaml": ("tools: [good]\nrequire_approval: [goood]", "agents/b/agent.yaml:2"),
    "agents/c/agent.yaml": ("tools: [good]\nrate_limit: often", "agents/c/agent.yaml:2"),
}


def test_sync_names_every_broken_file_with_its_line_and_the_last_catalog_serves_on(shop):
    shop.tools(good=get("/published")).run("sync")
    lock = shop.files()["toolcrib.lock"]
    shop.tools(good=get("/edited")).write({name: text for name, (text, _) in BROKEN.items()})
    told = shop.run("sync", status=1).stderr
    assert [place for _, place in BROKEN.values() if place not in told] == [], told
    assert (
        "Did you mean description?" in told
        and "Traceback" not in told
        and shop.files()["toolcrib.lock"] == lock
    )
    called = shop.run("call", "good")
    assert "/published" in called.stdout and "last published catalog" in called.stderr
    shop.run("test-tool", status=1)


SAVED = {
    "windows": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "no final line end": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_files_read_the_same_however_they_were_saved(workspace, tmp_path, saved):
    workspace.run("init", "--example")
    workspace.write({"knowledge/faq/tea.md": "# Thé vert\n\n緑茶 is green tea.\n"})
    twin = Workspace(tmp_path / "twin").write(
        {n: SAVED[saved](c.decode()) for n, c in workspace.files().items()}
    )
    twin.run("test-tool", "--replay", "--exact")
    assert twin.json("list") == workspace.json("list")
    if saved == "windows":  # so a checkout on Windows makes no new version
        assert twin.json("sync")["versions"] == workspace.json("sync")["versions"]
        hashes = [
            [line for line in w.files()["toolcrib.lock"].splitlines() if b"hash" in line]
            for w in (twin, workspace)
        ]
        assert hashes[0] == hashes[1]


def test_sync_lists_changes_and_check_publishes_nothing(shop):
    shop.tools(a=get("/a"), b=get("/b")).run("sync")
    (shop.root / "tools/a.json").unlink()
    shop.tools(b=get("/b2"), c=get("/c"))
    checked = shop.json("sync", "--check")
    assert (checked["added"], checked["changed"], checked["removed"]) == (["c"], ["b"], ["a"])
    assert "out of date" in shop.run("sync", "--locked", status=1).stderr
    assert shop.json("sync")["added"] == ["c"] and shop.json("sync", "--locked")["added"] == []


def test_sync_warns_of_too_many_tools(shop):
    shop.tools(**{f"t{n}": get(f"/{n}") for n in range(81)}).agent(tools=["t*"])
    warnings = shop.run("sync").stderr
    assert "support has 81 tools" in warnings and "81 tools are written by hand" in warnings


def test_watch_syncs_each_change_and_outlives_a_broken_file(shop, tmp_path):
    command = [sys.executable, "-m", "toolcrib", "-w", shop.root, "sync", "--watch"]
    with (tmp_path / "out").open("wb") as out, subprocess.Popen(command, stdout=out, stderr=out) as watcher:
        try:
            for text, sign in (
                (None, "Watching"),
                ("tools: [", "Nothing was"),
                ({"tools": {"a": get("/")}}, "added    a"),
            ):
                shop.write({"tools/a.yaml": text} if text else {})
                eventually(lambda sign=sign: sign in (tmp_path / "out").read_text(), 60)
        finally:
            watcher.kill()
