"""From a description to a call, through the command and MCP."""

import base64
import json
import subprocess
import sys
import uuid

import pytest
from mcp import MCPError, types

from support.upstream import Answer
from support.workspace import description, mcp_client

pytestmark = pytest.mark.anyio
generations = pytest.mark.parametrize("mode", ["legacy", "auto"])


@pytest.fixture
def repository(workspace, gitea, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", gitea.token)
    header = "Authorization: token ${GITEA_TOKEN}"
    done = workspace.run("import", f"{gitea.url}/swagger.v1.json", "--name", "gitea", "--header", header)
    assert "Imported 467 tools" in done.stdout
    name = f"app-{uuid.uuid4().hex[:8]}"
    workspace.run("call", "GITEA_CREATE_CURRENT_USER_REPO", "--args", json.dumps({"name": name}))
    return {"owner": gitea.user, "repo": name}


@generations
async def test_a_real_gitea_from_import_to_attachment(workspace, gitea, repository, mode):
    arguments = json.dumps({**repository, "title": "Login fails"})
    assert workspace.json("call", "GITEA_ISSUE_CREATE_ISSUE", "--args", arguments)["data"]["number"] == 1
    async with workspace.mcp(mode=mode) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert (len(names), names[-1]) == (467 + 1, "read_result")
        made = await client.call_tool("GITEA_ISSUE_CREATE_ISSUE", {**repository, "title": "Über MCP"})
        assert made.structured_content["title"] == "Über MCP"
        file = {
            "name": "log.txt",
            "mimetype": "text/plain",
            "content_base64": base64.b64encode(b"hello").decode(),
        }
        sent = await client.call_tool(
            "GITEA_ISSUE_CREATE_ISSUE_ATTACHMENT", {**repository, "index": 2, "attachment": file}
        )
        assert (sent.structured_content["name"], sent.structured_content["size"]) == ("log.txt", 5)
    rehearsal = workspace.run("call", "GITEA_ISSUE_CREATE_ISSUE", "--args", arguments, "--dry-run").stdout
    assert "/issues" in rehearsal and gitea.token not in rehearsal
    assert not any(
        gitea.token.encode() in path.read_bytes() for path in workspace.root.rglob("*") if path.is_file()
    )


async def test_one_yaml_tool_reads_all_120_issues_of_a_real_gitea(workspace, gitea, repository):
    crib = workspace.crib()
    for number in range(120):
        assert crib.execute("GITEA_ISSUE_CREATE_ISSUE", {**repository, "title": f"Issue {number}"}).successful
    tool = f"""
        tools:
          listIssues:
            extends: GITEA_ISSUE_LIST_ISSUES
            fixed: {{owner: {gitea.user}}}
            paginate: {{by: link}}
            mapping: "[].{{number: number, title: title, state: state}}"
    """
    workspace.write({"tools/listIssues.yaml": tool})
    issues = workspace.json("call", "listIssues", "--args", json.dumps({"repo": repository["repo"]}))["data"][
        "result"
    ]
    expected = [{"number": n + 1, "title": f"Issue {n}", "state": "open"} for n in range(120)]
    assert sorted(issues, key=lambda issue: issue["number"]) == expected


def test_help_loads_no_http_database_or_mcp_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "toolcrib", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "import" in done.stdout and "click" in loaded
    assert not loaded & {
        "aiohttp",
        "httpx",
        "httpx2",
        "sqlalchemy",
        "sqlite3",
        "alembic",
        "mcp",
        "fastapi",
        "uvicorn",
    }


def test_demo_calls_refuses_and_leaves_nothing(workspace, monkeypatch):
    monkeypatch.setenv("TOOLCRIB_DATABASE_URL", f"sqlite:///{workspace.root}/real.db")
    shown = workspace.run("demo").stdout
    assert '"skus":["MUG","SENCHA"]' in shown and "refused: Invalid arguments. customer: required" in shown
    assert '"mcpServers"' in shown and not list(workspace.root.iterdir())


async def test_the_lines_that_demo_prints_work():
    async with mcp_client("demo", "--mcp") as client:
        assert (await client.call_tool("getOrder", {"id": 7})).structured_content["state"] == "shipped"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<!DOCTYPE html><html><body>502</body></html>", "HTML"),
        ('{"openapi": "3.0.0",\n "paths": {,}}', "api.json:2"),
        ('{"name": "a package"}', "api.json"),
        ("", "api.json"),
    ],
)
def test_what_is_no_description_gets_one_line_and_changes_nothing(workspace, tmp_path, content, message):
    (tmp_path / "api.json").write_text(content)
    done = workspace.run("import", tmp_path / "api.json", "--name", "api", status=1)
    assert message in done.stderr and done.stderr.count("\n") == 1 and not list(workspace.root.iterdir())


def test_importing_again_keeps_edits_and_slugs_and_widens_nothing(workspace, upstream, tmp_path):
    spec = tmp_path / "api.json"
    spec.write_text(json.dumps(description(upstream.url, list="GET /a")))
    workspace.run("import", spec, "--name", "api", "--allow-private")
    file = workspace.root / "tools/api/api.yaml"
    file.write_text(edited := file.read_text() + "    headers: {X-Mine: kept}  # my note\n")
    elsewhere = ("GET /c", {"servers": [{"url": "http://127.0.0.1:9"}]})
    spec.write_text(json.dumps(description(upstream.url, List="GET /0", list="GET /a", away=elsewhere)))
    assert "which the toolkit may not reach" in workspace.run("import", spec, "--name", "api").stderr
    assert file.read_text() == edited
    assert workspace.json("call", "API_LIST")["data"]["path"] == "/a"
    assert upstream.seen[-1].headers["x-mine"] == "kept"
    assert workspace.json("call", "API_AWAY", status=1)["code"] == "address_refused"


def test_a_description_cannot_grant_a_private_address(workspace, upstream, tmp_path):
    (tmp_path / "api.json").write_text(json.dumps(description(upstream.url, a="GET /a")))
    workspace.run("import", tmp_path / "api.json", "--name", "api")
    assert "--allow-private" in workspace.run("call", "API_A", status=1).stderr and not upstream.seen


def test_import_prints_the_command_that_sets_the_secret(workspace, tmp_path):
    schemes = {"components": {"securitySchemes": {"k": {"type": "apiKey", "in": "header", "name": "X-Key"}}}}
    (tmp_path / "api.json").write_text(
        json.dumps(description("https://api.example.test", a="GET /a") | schemes)
    )
    shown = workspace.run("import", tmp_path / "api.json", "--name", "api", "--secret", "api-key").stdout
    assert "toolcrib secret set api-key --type api-key --header X-Key" in shown


def test_import_makes_the_folder_that_it_is_pointed_at(workspace, tmp_path):
    workspace.root.rmdir()
    workspace.run("list", status=2)
    (tmp_path / "api.json").write_text(json.dumps(description("https://api.example.test", a="GET /a")))
    workspace.run("import", tmp_path / "api.json", "--name", "api")
    assert [tool["slug"] for tool in workspace.json("list")] == ["API_A"]


def test_exit_status_tells_a_failed_call_from_wrong_use(shop, upstream):
    shop.tools(get={"toolkit": "shop", "description": "Get.", "api": "GET /a/{id}"})
    upstream.on("GET /a/2", Answer({"why": "gone \x1b[2J"}, 410))
    shop.run("call", "get", "--args", '{"id": "1"}')
    failed = shop.run("call", "get", "--args", '{"id": "2"}', status=1)
    assert "410" in failed.stderr and "gone" in failed.stdout and "\x1b" not in failed.output
    assert "Did you mean get?" in shop.run("call", "gett", status=1).stderr
    assert "not JSON" in shop.run("call", "get", "--args", "{id: 1}", status=2).stderr
    shop.run("call", "get", "--args", "-", stdin='\ufeff{"id": "é"}\r\n'.encode())
    assert upstream.seen[-1].path == "/a/%C3%A9"


async def test_mcp_serves_a_description_with_no_workspace(upstream, tmp_path):
    upstream.on("GET /api.json", description(logo="GET /logo", big="GET /big"))
    upstream.on("GET /logo", Answer(b"\x89PNG", headers={"Content-Type": "image/png"}))
    upstream.on("GET /big", [{"n": n, "text": "x" * 100} for n in range(5000)])
    async with mcp_client("-w", tmp_path, "mcp", "--openapi", f"{upstream.url}/api.json") as client:
        image = (await client.call_tool("API_LOGO", {})).content[1]
        assert (image.mime_type, base64.b64decode(image.data)) == ("image/png", b"\x89PNG")
        text = (await client.call_tool("API_BIG", {})).content[0].text
        assert len(text.encode()) <= 65536 and "Left out" in json.loads(text)["_truncated"]
        assert (await client.call_tool("API_BIG", {"wrong": 1})).is_error
        with pytest.raises(MCPError, match="Did you mean API_BIG") as refusal:
            await client.call_tool("API_BIGG", {})
        assert refusal.value.error.code == types.INVALID_PARAMS
    assert not list(tmp_path.iterdir())


@generations
async def test_mcp_gives_instructions_progress_and_list_changes(shop, mode):
    import anyio

    noisy = '''
        from toolcrib import Context, tool
        print("loading")

        @tool(status_messages=["Counting to {{ args.n }}"])
        def count(n: int, ctx: Context) -> int:
            """Count."""
            print("running")
            ctx.progress("Nearly there")
            return n
    '''
    shop.write({"tools/count.py": noisy}).agent(tools=["*"], instructions="Be brief.")
    changed, heard = anyio.Event(), []

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    async def on_progress(progress, total, message):
        heard.append((progress, message))

    async with shop.mcp("--agent", "support", mode=mode, message_handler=on_message) as client:
        assert client.instructions == "Be brief."
        assert (await client.call_tool("count", {"n": 3}, progress_callback=on_progress)).content[
            0
        ].text == '{"result":3}'
        assert heard == [(1, "Counting to 3"), (2, "Nearly there")]
        with anyio.fail_after(20):
            if mode == "legacy":
                shop.tools(added={"toolkit": "shop", "description": "New.", "api": "GET /new"})
                await changed.wait()
            else:
                async with client.listen(tools_list_changed=True) as events:
                    shop.tools(added={"toolkit": "shop", "description": "New.", "api": "GET /new"})
                    await anext(aiter(events))
        assert "added" in [tool.name for tool in (await client.list_tools()).tools]
