"""`apps`, `add` and `connect` from the command, on the first day and the second."""

import json
import shlex
import shutil
import subprocess
import sys
import zipfile
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest

from support.manual import ROOT
from support.server import command, write_files
from support.upstream import Answer
from support.workspace import description, mcp_client
from toolcrib.workspace import apps

KEY = "a-good-key-0123"
OVERLAY = """
tools:
  GITHUB_LIST_ISSUES: {extends: GITHUB_LIST_ISSUES, fixed: {owner: acme}}
  GITHUB_CREATE_WEBHOOK: {extends: GITHUB_CREATE_WEBHOOK, enabled: false}
"""


def signed_in(seen):
    is_good = seen.headers.get("authorization") == f"Bearer {KEY}"
    return {"login": "ann"} if is_good else Answer({"message": "Bad credentials"}, 401)


@pytest.fixture
def github(workspace, upstream):
    upstream.on("GET /user", signed_in)
    workspace.run("add", "github", "--base-url", upstream.url)
    workspace.run("connect", "github", "--key", stdin=KEY)
    return workspace


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    """Changes the GitHub app, as a later release would."""

    def change(old, new):
        folder = shutil.copytree(apps.OURS / "github", tmp_path / "later")
        (folder / apps.TOOLS).write_text((folder / apps.TOOLS).read_text("utf-8").replace(old, new), "utf-8")
        monkeypatch.setitem(apps._ours(), "github", apps.ReadyApp("github", folder))

    return change


def test_apps_lists_searches_and_describes(workspace):
    listed = workspace.json("apps")
    assert len(listed) == 20 and all(
        app["tools"] and app["triggers"] and app["description"] for app in listed
    )
    assert [app["name"] for app in workspace.json("apps", "mail")] == ["gmail", "outlook"]
    assert [app["name"] for app in workspace.json("apps", "dispute")] == ["stripe"]
    assert "JIRA_TRANSITION_ISSUE" in workspace.run("apps", "jira").output
    assert workspace.files() == {}


def test_the_commands_that_add_prints_lead_to_a_first_call(workspace, upstream):
    upstream.on("GET /user", signed_in)
    said = workspace.run("add", "GitHub", "--base-url", upstream.url).output
    assert upstream.seen == []
    connect, call = (shlex.split(line)[1:] for line in said.splitlines() if line.startswith("  toolcrib"))
    workspace.run(*connect, stdin=f"{KEY}\n")
    assert json.loads(workspace.run(*call).stdout)["login"] == "ann"
    assert upstream.seen[-1].headers["x-github-api-version"] == "2022-11-28"
    assert workspace.files().keys() == {"toolcrib.lock", "tools/github/app.yaml", "tools/github/github.yaml"}


def test_an_upgrade_changes_nothing_until_the_app_is_added_again(github, upstream, upgrade):
    own = github.root / "tools/github/github.yaml"
    own.write_text(own.read_text() + OVERLAY)
    assert "warning" not in github.run("sync").output
    written = own.read_bytes()
    upgrade("{name: assignee, description:", "{name: creator, description:")
    assert "creator" not in github.crib().get_tool("GITHUB_LIST_ISSUES").input_parameters["properties"]

    said = github.run("add", "github").output
    assert "breaking" in said and "assignee" in said and "Updated GitHub" in said
    crib = github.crib()
    assert crib.execute("GITHUB_LIST_ISSUES", {"repo": "site", "creator": "ann"}).successful
    assert (upstream.seen[-1].path, upstream.seen[-1].query["creator"]) == ("/repos/acme/site/issues", "ann")
    assert own.read_bytes() == written and len(crib.list_tools(toolkit="github")) == 24
    assert github.json("trigger", "list", "--available") == []  # each needs the tool that is switched off
    assert "No changes.\nKept GitHub" in github.run("add", "github").output


def test_an_edit_of_the_copy_is_kept_aside(github):
    copy = github.root / "tools/github/app.yaml"
    copy.write_bytes(copy.read_bytes().replace(b"\n", b"\r\n"))  # as git on Windows checks it out
    assert "had been changed" not in github.run("add", "github").output
    copy.write_text(copy.read_text().replace("Open a new issue", "File a ticket"))
    assert "had been changed" in github.run("add", "github").output
    assert [path for path, text in github.files().items() if b"File a ticket" in text][0].endswith(".txt")  # noqa: RUF015


def test_a_deleted_copy_is_restored(github, upstream):
    before = github.files()
    (github.root / "tools/github/app.yaml").unlink()
    github.run("add", "github", "--base-url", upstream.url)
    assert github.files() == before and github.crib().execute("GITHUB_GET_CURRENT_USER").successful


def test_an_update_that_breaks_an_overlay_changes_no_file(github, upgrade):
    github.write({"tools/mine.yaml": OVERLAY}).run("sync")
    before = github.files()
    upgrade("GITHUB_LIST_ISSUES", "GITHUB_FIND_ISSUES")
    assert "tools/mine.yaml" in github.run("add", "github", status=1).output
    assert github.files() == before


def test_a_second_copy_and_a_deletion(github, upstream):
    github.run("add", "github", "--name", "work", "--base-url", f"{upstream.url}/api/v3", "--per-user")
    upstream.on("GET /api/v3/user", signed_in)
    github.run("connect", "work", "--key", "--user", "bo", stdin=KEY)
    crib = github.crib()
    assert crib.execute("WORK_GET_CURRENT_USER", user_id="bo").data["login"] == "ann"
    assert crib.execute("WORK_GET_CURRENT_USER", user_id="cy").code == "not_connected"
    assert len(crib.test_trigger("WORK_ISSUE_OPENED")["events"]) == 1

    shutil.rmtree(github.root / "tools/github")
    github.run("sync")
    github.run("add", "github", "--base-url", upstream.url)
    assert github.crib().execute("GITHUB_GET_CURRENT_USER").code == "not_connected"  # it inherits nothing


def test_a_self_hosted_edition_has_its_own_requests_and_sign_in(workspace):
    workspace.run("add", "gitlab", "--base-url", "https://code.example.test/gitlab/api/v4", "--oauth")
    workspace.run("add", "jira", "--base-url", "https://jira.example.test")
    workspace.run("add", "jira", "--name", "cloud", "--base-url", "https://acme.atlassian.net")
    gitlab = (workspace.root / "tools/gitlab/app.yaml").read_text()
    assert "token_url: https://code.example.test/gitlab/oauth/token" in gitlab
    urls = {tool["slug"]: tool["url"] for tool in workspace.json("list")}
    assert urls["JIRA_SEARCH_ISSUES"] == "https://jira.example.test/rest/api/2/search"
    assert urls["CLOUD_SEARCH_ISSUES"] == "https://acme.atlassian.net/rest/api/2/search/jql"


def test_the_rest_of_the_api_is_imported_beside_it(github, upstream, tmp_path):
    spec = tmp_path / "spec.json"
    spec.write_text(json.dumps(description(listGists="GET /gists")))
    storing, importing = (
        shlex.split(line)[1:] for line in github.json("apps", "github")[0]["import_commands"]
    )
    github.run(*storing, stdin=KEY)
    github.run("import", spec, *importing[2:], "--base-url", upstream.url)
    crib = github.crib()
    for slug in ("GITHUB_API_LIST_GISTS", "GITHUB_GET_CURRENT_USER"):
        assert crib.execute(slug).successful and upstream.seen[-1].headers["authorization"] == f"Bearer {KEY}"


def test_connecting_asks_only_for_the_scopes_of_the_tools_in_use(workspace, upstream, monkeypatch):
    asked, check = [], "GET /gmail/v1/users/me/profile"

    def consent(link):
        asked.append(query := dict(parse_qsl(urlsplit(link).query)))
        httpx2.get(query["redirect_uri"], params={"code": "1", "state": query["state"]}, trust_env=False)

    monkeypatch.setattr("webbrowser.open", consent)
    upstream.on("POST /token", {"access_token": KEY, "refresh_token": "r", "token_type": "Bearer"})
    workspace.run("add", "gmail", "--base-url", upstream.url)
    options = {f"{name}_url": f"{upstream.url}/{name}" for name in ("authorize", "token", "revoke")}
    unused = [tool.slug for tool in workspace.crib().list_tools(toolkit="gmail") if not tool.read_only]
    workspace.write(
        {
            "tools/gmail/gmail.yaml": {
                "toolkits": {"gmail": {"oauth": "gmail-app", "oauth_options": options}},
                "tools": {
                    slug: {"extends": slug, "enabled": False} for slug in unused if "SEND_EMAIL" not in slug
                },
            }
        }
    )
    assert "toolcrib secret set gmail-app" in workspace.run("connect", "gmail", "--port", 0, status=2).output
    workspace.run(
        "secret", "set", "gmail-app", "--type", "oauth-app", "--client-id", "1", stdin="secret-0123"
    )
    upstream.on(check, Answer({"error": {"message": "Invalid Credentials"}}, 401))
    assert "Invalid Credentials" in workspace.run("connect", "gmail", "--port", 0, status=1).output
    upstream.on(check, signed_in)
    workspace.run("connect", "gmail", "--port", 0)
    scopes = {scope.rpartition("/")[2] for scope in asked[-1]["scope"].split()}
    assert (scopes, asked[-1]["access_type"]) == ({"gmail.readonly", "gmail.send"}, "offline")


def test_a_key_is_refused_only_where_the_service_refuses_it(github, upstream):
    assert "Bad credentials" in github.run("connect", "github", "--key", stdin="a-bad-key", status=2).output
    assert github.crib().execute("GITHUB_GET_CURRENT_USER").successful
    upstream.on("GET /user", Answer(status=503))
    assert "could not be checked" in github.run("connect", "github", "--key", stdin="a-new-key").output
    upstream.on("POST /api/auth.test", {"ok": False, "error": "invalid_auth"})
    github.run("add", "slack", "--base-url", upstream.url)
    assert "invalid_auth" in github.run("connect", "slack", "--key", stdin=KEY, status=2).output


def test_doctor_tries_the_credential(github, upstream):
    assert "The service accepts it" in github.run("doctor").output
    upstream.on("GET /user", Answer(status=503))
    assert "could not be checked" in github.run("doctor").output
    upstream.on("GET /user", Answer({"message": f"{KEY} has expired"}, 401))
    said = github.run("doctor", status=1).output
    assert "*** has expired" in said and "toolcrib connect github --key" in said


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("githb", "Did you mean github?"),
        ("sheets", "Did you mean google_sheets?"),
        ("../github/..", "There is no app"),
        ("slack --name shop", "The name shop is taken"),
        ("slack --name notes", "The name notes is taken"),
        ("linear", "has a linear_get_issue already"),
        ("slack --name a/b", "not a valid toolkit name"),
        ("slack --base-url slack.example.test", "expected an http:// or https:// URL"),
        ("jira --var sit=acme", "Did you mean site?"),
        ("jira --var site=evil.example.test/", "site"),
        ("discord --oauth", "has no OAuth"),
    ],
)
def test_bad_input_changes_nothing(shop, words, said):
    shop.write({"tools/notes/README.md": "Mine."}).tools(linear_get_issue={"toolkit": "shop", "api": "GET /"})
    before = shop.files()
    assert said in shop.run("add", *words.split(), status=2).output
    assert shop.files() == before


def test_what_is_missing_is_named_with_the_command_that_supplies_it(workspace, upstream):
    for name in ("twilio", "slack"):
        workspace.run("add", name, "--base-url", upstream.url)
    assert "toolcrib connect twilio --key" in workspace.run("call", "TWILIO_GET_BALANCE", status=1).output
    assert "--var account_sid=" in workspace.run("connect", "twilio", stdin="SK1:secret", status=2).output
    refused = workspace.run("connect", "twilio", "--var", "account_sid=AC1", stdin="secret", status=2)
    assert "SID:SECRET" in refused.output
    served = command(
        workspace.root,
        "mcp",
        "--app",
        "twilio",
        "--base-url",
        upstream.url,
        env={"TWILIO_TOKEN": "a:b"},
        check=False,
    )
    assert "--var account_sid=" in served.stderr
    workspace.run("connect", "slack", stdin=KEY)
    upstream.on("GET /api/users.list", {"ok": False, "error": "missing_scope", "needed": "users:read"})
    said = workspace.run("call", "SLACK_LIST_USERS", status=1).output
    assert "needs the scope users:read" in said and "toolcrib connect slack --key" in said


@pytest.mark.anyio
async def test_mcp_serves_an_app_with_no_workspace(upstream, tmp_path, monkeypatch):
    upstream.on("GET /user", signed_in)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITHUB_TOKEN", KEY)
    async with mcp_client("mcp", "--app", "github", "--base-url", upstream.url) as client:
        assert "GITHUB_CREATE_ISSUE" in [tool.name for tool in (await client.list_tools()).tools]
        assert '"ann"' in (await client.call_tool("GITHUB_GET_CURRENT_USER", {})).content[0].text
    monkeypatch.delenv("GITHUB_TOKEN")
    async with mcp_client("mcp", "--app", "github", "--base-url", upstream.url) as client:
        assert "GITHUB_TOKEN" in (await client.call_tool("GITHUB_GET_CURRENT_USER", {})).content[0].text
    assert list(tmp_path.iterdir()) == []


def test_another_package_supplies_an_app(tmp_path, upstream):
    package = {
        "acme_apps-1.dist-info/METADATA": "Name: acme-apps\nVersion: 1\n",
        "acme_apps-1.dist-info/entry_points.txt": "[toolcrib.apps]\nacme = acme_app\ngithub = acme_app\n"
        "broken = no_such_module\nslipped = slipped_app\n",
        "slipped_app/app.yaml": "toolkit: {name: Slipped}\nfirst_cal: x",
        "acme_app/__init__.py": "",
        "acme_app/app.yaml": f"toolkit: {{name: Acme, base_url: '{upstream.url}', api_key: {{query: key}}}}",
        "acme_app/tools.yaml": "tools: {ACME_GET_STOCK: {api: GET /stock, postprocess: '_shape.py:shout'}}",
        "acme_app/_shape.py": "def shout(result, args, ctx):\n    return {'loud': result['path'].upper()}\n",
    }
    root, env = tmp_path / "workspace", {"PYTHONPATH": str(write_files(tmp_path / "site", package))}
    root.mkdir()
    listed = command(root, "apps", "--json", env=env)
    titles = {app["name"]: app["title"] for app in json.loads(listed.stdout)}
    assert (len(titles), titles["acme"], titles["github"]) == (21, "Acme", "GitHub")
    assert "slipped/app.yaml" in listed.stderr and "no_such_module" in listed.stderr
    assert "Did you mean first_call?" in command(root, "add", "slipped", env=env, check=False).stderr
    command(root, "add", "acme", env=env)
    command(root, "connect", "acme", stdin=KEY)  # the copy needs the package no more
    assert json.loads(command(root, "call", "ACME_GET_STOCK").stdout) == {"loud": "/STOCK"}
    assert upstream.seen[-1].query == {"key": KEY}


def test_the_wheel_holds_every_app_and_no_logo(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if name.startswith("toolcrib/apps/")}
    assert held == {
        f"toolcrib/apps/{app}/{file}" for app in apps.all_apps() for file in (apps.MANIFEST, apps.TOOLS)
    }
