"""docs/start.md, followed line by line, with a scripted API in GitHub's place."""

import json
import shlex

import pytest

from support.manual import ROOT, examples

ISSUE = {"number": 1, "title": "Login fails", "state": "open", "user": {"login": "user-1"}, "labels": []}


@pytest.mark.anyio
async def test_the_start_ends_in_a_working_mcp_client(workspace, upstream):
    upstream.on("GET /user", {"login": "user-1"})
    upstream.on("GET /repos/acme/app/issues", [ISSUE])
    upstream.on("POST /repos/acme/app/issues", ISSUE)

    def follow(commands):
        for line in commands.replace("add github", f"add github --base-url {upstream.url}").splitlines():
            workspace.run(*shlex.split(line)[1:], stdin="the-access-token")

    _installing, *setting_up, settings, approving = examples(ROOT / "docs/start.md")
    for example in setting_up:
        if example.file:
            workspace.write({example.file: example.text})
        else:
            follow(example.text)

    repository = {"owner": "acme", "repo": "app"}
    creating = ("GITHUB_CREATE_ISSUE", repository | {"title": "Login fails"})
    async with workspace.mcp(*json.loads(settings.text)["mcpServers"]["github"]["args"][3:]) as client:
        assert "Login fails" in (await client.call_tool("GITHUB_LIST_ISSUES", repository)).content[0].text
        assert (await client.call_tool(*creating)).is_error
        follow(approving.text.replace("ID", workspace.json("approvals", "list")[0]["id"]))
        assert (await client.call_tool(*creating)).structured_content["number"] == 1
    assert [seen.method for seen in upstream.seen].count("POST") == 1
    assert {seen.headers["authorization"] for seen in upstream.seen} == {"Bearer the-access-token"}
