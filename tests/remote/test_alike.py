"""What a local and a remote Toolcrib do alike."""

import json
import threading
import time
from pathlib import Path

import pytest
from msgspec.structs import replace

from support.depot import PNG
from toolcrib import (
    Content,
    NotFoundError,
    Toolcrib,
    UsageError,
    after_execute,
    before_execute,
    schema_modifier,
)

LATEST = {"dangerously_skip_version_check": True}


def test_definitions(open_crib, depot):
    crib = open_crib()
    tool = crib.get_tool("getOrder")
    assert (tool.toolkit, tool.tags, tool.read_only, tool.important) == ("depot", ("orders",), True, True)
    assert tool.output_parameters == {"type": "object"}
    assert [tool.slug for tool in crib.list_tools("depot", tags="orders", limit=1)] == ["createOrder"]
    assert crib.search_tools("give the payment back")[0].slug == "refund"
    with pytest.raises(NotFoundError, match="Did you mean getOrder"):
        crib.get_tool("getOrdr")
    with pytest.raises(NotFoundError, match="no agent 'nobody'"):
        crib.execute("getOrder", {"id": 7}, agent="nobody", **LATEST)


def test_proxy(open_crib, depot):
    crib = open_crib()
    reply = crib.proxy("/echo", "PUT", "depot", query={"a": [1, 2]}, headers={"X-A": "b"}, body=b"\x00\xff")
    assert (reply.successful, reply.status, reply.data["method"]) == (True, 200, "PUT")
    (seen,) = depot.upstream.seen
    assert (seen.raw_query, seen.headers["x-a"], seen.body) == ("a=1&a=2", "b", b"\x00\xff")
    broken = crib.proxy("/broken", toolkit="depot")
    assert (broken.successful, broken.status, broken.code) == (False, 404, "upstream_error")
    assert crib.proxy("/label", toolkit="depot").binary_data["size"] == len(PNG)
    assert crib.proxy("/x", "POST", "depot", agent="support").code == "forbidden"
    assert crib.proxy("/../x", toolkit="depot").code == "invalid_arguments"


def test_secrets_accounts_approvals_and_the_log(open_crib, request):
    crib, user = open_crib(), request.node.callspec.id
    assert crib.set_secret("extra", "value-12345", header="X-Extra", expires="2099-01-01").kind == "api-key"
    assert "extra" in [secret.name for secret in crib.list_secrets()]
    crib.delete_secret("extra")

    account = crib.connect_account("mail", user, f"{user}-key-12345", alias="work")
    assert [(a.id, a.alias, a.kind) for a in crib.list_accounts(user, "mail")] == [
        (account.id, "work", "bearer")
    ]
    assert crib.execute("getInbox", user_id=user, **LATEST).data == {"as": user}
    assert crib.set_account_enabled(account.id, False).status == "INACTIVE"
    assert crib.revoke_account(account.id).status == "REVOKED"

    waiting = crib.execute("refund", {"id": 2}, user, "support", **LATEST).data["approval_id"]
    assert waiting in [approval.id for approval in crib.list_approvals()]
    assert crib.decide_approval(waiting, approve=True, by="boss").status == "approved"
    done = crib.execute("refund", {"id": 2}, user, "support", **LATEST)
    assert [(row.id, row.approved_by) for row in crib.logs(user_id=user, limit=1)] == [(done.log_id, "boss")]


def test_a_registered_tool_runs_here(open_crib):
    def shout(word: str) -> dict:
        """Say it loudly."""
        return {"word": word.upper(), "thread": threading.current_thread().name}

    crib = open_crib()
    crib.register(shout)
    assert [tool.slug for tool in crib.list_tools(tool_slugs=["shout", "refund"])] == ["refund", "shout"]
    assert crib.execute("shout", {"word": "hi"}).data["word"] == "HI"


def test_modifiers(open_crib, depot):
    @schema_modifier(tools="get*")
    def hide_id(tool):
        tool.input_parameters["properties"].pop("id", None)
        return replace(tool, description="Mine.")

    @before_execute(tools=["getOrder"])
    def fill_id(tool, arguments):
        arguments["id"] = 7

    @after_execute(toolkits=["depot"])
    async def label(tool, result):
        return {"by": tool.slug, **result.data}

    crib = open_crib(modifiers=[fill_id])
    shown = {tool.slug: tool for tool in crib.list_tools("depot", modifiers=[hide_id])}
    assert (shown["getOrder"].input_parameters["properties"], shown["getOrder"].description) == ({}, "Mine.")
    assert "id" in shown["refund"].input_parameters["properties"]
    assert "id" in crib.get_tool("getOrder").input_parameters["properties"]
    given = {}
    assert crib.execute("getOrder", given, modifiers=[label], **LATEST).data == {
        "by": "getOrder",
        "id": 7,
        "state": "paid",
    }
    assert given == {}
    assert crib.execute("gross", {"net": 4}, modifiers=[label], **LATEST).data == {"gross": 5}
    with pytest.raises(UsageError, match="Decorate"):
        crib.list_tools(modifiers=[print])
    with pytest.raises(UsageError, match="returned int"):
        crib.execute("getOrder", modifiers=[before_execute(lambda tool, arguments: 3)], **LATEST)


def test_execute_many(open_crib, depot):
    running, most = [], []

    def slow(seen):
        running.append(seen)
        most.append(len(running))
        time.sleep(0.05)
        running.pop()
        return {}

    depot.upstream.on("GET /slow", slow)
    odd = [("nothing", {}), {"slug": "gross", "argument": {}}, 7, {"slug": "getOrder", "agent": "nobody"}]
    calls = [*["getSlow"] * 9, *odd, {"slug": "gross", "arguments": {"net": 8}}]
    ended = []
    results = open_crib().execute_many(
        calls, 3, on_result=lambda position, _: ended.append(position), **LATEST
    )
    assert [result.successful for result in results] == [True] * 9 + [False] * 4 + [True]
    assert ("'argument' is not a key" in results[10].error, results[-1].data) == (True, {"gross": 10})
    assert (max(most), sorted(ended)) == (3, list(range(14)))


def test_files_are_sent_only_from_allowed_folders(open_crib, depot, tmp_path):
    (allowed := tmp_path / "out").mkdir()
    (allowed / "big.png").write_bytes(content := PNG * 50_000)
    (private := tmp_path / "private.txt").write_text("private")
    (allowed / "link.txt").symlink_to(private)
    crib = open_crib(upload_dirs=[allowed])
    assert crib.get_tool("DOCS_UPLOAD").input_parameters["properties"]["file"]["type"] == "string"

    def upload(path, crib=crib):
        return crib.execute("DOCS_UPLOAD", {"file": path}, **LATEST)

    assert [upload(path).code for path in (str(private), allowed / "link.txt", "../private.txt")] == [
        "forbidden"
    ] * 3
    assert [upload(path).code for path in ("absent.txt", "a\0b", allowed)] == ["invalid_arguments"] * 3
    assert upload(str(allowed / "big.png"), open_crib()).code == "invalid_arguments"
    assert not depot.upstream.seen
    assert upload("big.png").successful
    assert content in depot.upstream.seen[0].body


@pytest.mark.parametrize("agent", [None, "support"])
def test_files_in_results_are_saved(open_crib, depot, tmp_path, agent):
    crib = open_crib(download_dir=tmp_path / "in")
    paths = [Path(crib.execute("getLabel", agent=agent, **LATEST).data["result"]["path"]) for _ in range(2)]
    assert sorted((tmp_path / "in").iterdir()) == sorted(paths)
    assert [(path.suffix, path.read_bytes()) for path in paths] == [(".png", PNG)] * 2


@pytest.mark.parametrize(
    "name", ["../../up.txt", "..\\up.txt", "/etc/up.txt", "..", ".bashrc", "a\0b", "é" * 999]
)
def test_an_apis_file_name_stays_in_the_folder(tmp_path, name):
    with Toolcrib(download_dir=tmp_path / "in") as crib:
        crib.register(
            {"slug": "make", "description": "A file."}, lambda: Content("file", "text/plain", "aGk=", name)
        )
        path = Path(crib.execute("make").data["files"][0]["path"])
    assert (path.parent, path.read_text(), path.name[0] == ".") == (tmp_path / "in", "hi", False)


def test_a_batch_file_as_people_save_it(depot, tmp_path):
    file = tmp_path / "calls.jsonl"
    for encoding in ("utf-8-sig", "utf-16"):
        file.write_bytes('{"net": 4}\r\n\r\n{"net": "x"}\r\n{"net": 8}'.encode(encoding))
        done = depot.command("call", "gross", "--batch", file, check=False)
        assert [json.loads(line)["data"].get("gross") for line in done.stdout.splitlines()] == [5, None, 10]
        assert (done.returncode, done.stderr) == (1, "3 calls, 1 failed.\n")
    file.write_text('{"slug": "getOrder", "arguments": {"id": 7}}\n{"slug": "getOrder",\n{"tool": "x"}\n')
    done = depot.command("call", "--batch", file, check=False)
    assert "calls.jsonl:2:" in done.stderr
    assert "calls.jsonl:3: 'tool' is not a key of a call" in done.stderr
    assert (done.returncode, done.stdout, depot.upstream.seen) == (1, "", [])
