"""docs/support-agent.md, followed line by line against a real Gitea."""

import json
import shlex

import httpx2
import pytest
import yaml

from support.manual import ROOT, examples


@pytest.mark.anyio
async def test_the_guide(gitea, workspace):
    api = httpx2.Client(base_url=f"{gitea.url}/api/v1", auth=(gitea.user, gitea.password), trust_env=False)
    with api:
        api.post("/orgs", json={"username": "acme"}).raise_for_status()
        api.post("/orgs/acme/repos", json={"name": "app", "private": True}).raise_for_status()
    *setting_up, settings, approving = examples(ROOT / "docs/support-agent.md")
    for example in setting_up:
        text = example.text.replace("https://git.example.com", gitea.url)
        if not example.file:
            for line in text.splitlines():
                workspace.run(*shlex.split(line)[1:], stdin=gitea.token)
            continue
        if (written := workspace.root / example.file).exists():
            imported = yaml.safe_load(written.read_text())["toolkits"]["gitea"]
            assert imported | {"per_user": True} == yaml.safe_load(text)["toolkits"]["gitea"]
        workspace.write({example.file: text})

    async with workspace.mcp(*json.loads(settings.text)["mcpServers"]["support"]["args"][3:]) as client:
        assert len((await client.list_tools()).tools) == 5 + 1  # and read_result
        assert not (await client.call_tool("GITEA_ISSUE_CREATE_ISSUE", {"title": "Login fails"})).is_error
        closing = ("GITEA_ISSUE_EDIT_ISSUE", {"index": 1, "state": "closed"})
        assert "waits for a person's approval" in (await client.call_tool(*closing)).content[0].text
        for line in approving.text.replace("ID", workspace.json("approvals", "list")[0]["id"]).splitlines():
            workspace.run(*line.split()[1:])
        assert not (await client.call_tool(*closing)).is_error
        listed = await client.call_tool("listIssues", {"state": "all"})
    assert listed.structured_content == {"result": [{"number": 1, "title": "Login fails", "state": "closed"}]}
