"""A backup that is restored into a new folder, before the workspace's files are there."""

import shutil

import pytest

from support.server import running_server
from support.workspace import Workspace, description

NOTES = {
    "toolkits": {"notes": {"base_url": "http://127.0.0.1:9", "per_user": True}},
    "tools": {"listNotes": {"toolkit": "notes", "description": "List notes.", "api": "GET /notes"}},
}


@pytest.fixture
def restored(workspace, tmp_path_factory):
    workspace.write({"tools/notes.json": NOTES}).run("sync")
    workspace.run("connect", "notes", "--user", "ann", "--key", stdin="a-key-of-ann")
    scratch = tmp_path_factory.mktemp("restore")
    workspace.run("store", "backup", scratch / "backup.db")
    with Workspace(scratch / "new") as new:
        said = new.run("store", "restore", scratch / "backup.db").stdout
        assert "secret.key" in said and "workspace's files" in said
        shutil.copy(workspace.root / ".toolcrib/secret.key", new.root / ".toolcrib")
        yield new


def statuses(workspace):
    return [account["status"] for account in workspace.json("accounts", "list")]


def test_a_server_serves_what_the_backup_had_published(restored):
    with running_server(restored.root) as server:
        assert "serving 1 tool" in server.output and "Copy the workspace's files here" in server.output
    assert statuses(restored) == ["ACTIVE"]


def test_only_a_sync_removes_what_the_missing_files_defined(restored):
    spec = restored.write({"spec.json": description(ping="GET /ping")}).root / "spec.json"
    for words in (("add", "gitea"), ("import", spec, "--name", "other")):
        done = restored.run(*words, "--base-url", "http://127.0.0.1:9", status=1)
        assert "such as listNotes" in done.output and statuses(restored) == ["ACTIVE"]
    assert restored.json("sync")["removed"] == ["listNotes"]
    assert statuses(restored) == ["INACTIVE"]


def test_with_the_files_no_lock_file_is_needed(restored):
    restored.write({"tools/notes.json": NOTES}).run("add", "gitea", "--base-url", "http://127.0.0.1:9")
    assert statuses(restored) == ["ACTIVE"]
