"""An MCP server as a toolkit of the portal."""

import pytest

from support.notes import notes_server
from support.server import command
from support.upstream import Answer


@pytest.fixture(scope="module")
def notes():
    with notes_server() as url:
        yield url


def test_its_tools_are_read_tried_edited_and_exported(server, admin, notes, tmp_path):
    kit = admin.toolkit(name="notes")
    assert "4 tools ready" in admin.open(f"{kit}/mcp").submit(url=notes).ok().text
    admin.attach(kit, "notes-token-1").ok()
    assert "1-nekot-seton" in admin.open(f"{kit}/tools/NOTES_WHOAMI").submit().text

    tool, folder = f"{kit}/tools/NOTES_FIND_NOTES", {"arg.folder": "inbox"}
    admin.open(f"{tool}/definition").submit(description="In my own words.").ok()
    template = "In {{ response.json.notes[0].folder }}"
    page = admin.open(f"{tool}/transformation").submit(folder, do="fetch", enabled="on", template=template)
    assert page.blocks == ["In inbox"]
    page.submit(do="save").ok()
    assert admin.open(tool).submit(folder).blocks[-1] == "In inbox"

    admin.post(f"{kit}/tools/NOTES_DELETE_NOTE/delete").confirm()
    page = admin.open(f"{kit}/mcp")
    assert page.value("exclude") == "delete_note"
    assert "3 tools ready" in page.submit().confirm().text
    page = admin.open(f"{kit}/mcp").submit(exclude="").confirm()
    assert "4 tools ready" in page.text and "In my own words." in page.text

    server.command("export", "notes", "--to", tmp_path)
    assert "In my own words." in command(tmp_path, "show", "NOTES_FIND_NOTES").stdout


def test_a_server_that_does_not_answer_marks_the_field_and_breaks_nothing(admin, notes, upstream):
    upstream.on("POST /mcp", Answer("Who are you?", 401))
    kit = admin.toolkit()
    assert admin.open(f"{kit}/mcp").submit(url="npx some-server").invalid == ["url"]
    page = admin.open(f"{kit}/mcp").submit(url=f"{upstream.url}/mcp")
    assert (page.invalid, "401" in page.text) == (["url"], True)
    assert "4 tools ready" in page.submit(url=notes).text

    page = admin.open(f"{kit}/mcp").submit(url=f"{upstream.url}/mcp")
    assert (page.invalid, page.value("url")) == (["url"], f"{upstream.url}/mcp")
    assert "Succeeded" in admin.open(f"{kit}/tools/{kit.rpartition('/')[2]}_whoami").submit().text


def test_a_private_server_takes_an_admin(colleague, upstream):
    kit = colleague.toolkit()
    for url in (upstream.url, upstream.url.replace("127.0.0.1", "localhost")):
        assert colleague.open(f"{kit}/mcp").submit(url=url).invalid == ["url"]
    assert upstream.seen == []
