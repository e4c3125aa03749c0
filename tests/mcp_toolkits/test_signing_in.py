"""Hosted MCP servers that demand OAuth: FastMCP, another Toolcrib, and a scripted one for the refusals."""

import httpx2
import pytest

from support.leaks import assert_nowhere
from support.notes import notes_server
from support.portal import Page, first_admin
from support.server import running_server, write_files
from support.upstream import Answer, serve
from toolcrib import Toolcrib


def visit(link):
    assert "Connected" in httpx2.get(link, follow_redirects=True, trust_env=False).text


@pytest.fixture(scope="module")
def guarded():
    with notes_server(script="guarded_server.py") as url:
        yield url


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    """Another Toolcrib, and its admin. Its one tool says who called."""
    with serve() as api:
        tool = (
            f"{{api: 'GET {api.url}/me', parameters: [{{name: user, in: query}}], bound: {{user: user_id}}}}"
        )
        files = {
            "tools/me.yaml": f"tools: {{me: {tool}}}",
            "agents/desk/agent.yaml": "{tools: [me], users: ['*']}",
        }
        with running_server(write_files(tmp_path_factory.mktemp("other"), files)) as server:
            yield server, first_admin(server)


def test_fastmcp_as_two_users(workspace, guarded, monkeypatch):
    monkeypatch.setattr("webbrowser.open", visit)
    workspace.run("init")
    words = ("import", "--mcp", guarded, "--name", "notes", "--per-user", "--port", 0)
    assert "with --user" in workspace.run(*words, status=1).output
    assert workspace.json(*words, "--user", "ann")["tools"] == 2
    workspace.run("connect", "notes", "--user", "bob", "--port", 0)
    crib = workspace.crib()
    ann, bob = (crib.execute("NOTES_WHOAMI", user_id=user).data for user in ("ann", "bob"))
    assert ann["user"] != bob["user"] and ann["token"] == "***"
    assert crib.execute("NOTES_WHOAMI", user_id="cy").code == "not_connected"

    before = crib.execute("NOTES_LAPSE", user_id="ann").data["refresh_tokens"]
    assert workspace.json("call", "NOTES_WHOAMI", "--user", "ann")["data"] == ann
    assert "revoked its token" in crib.revoke_account(crib.list_accounts("bob")[0].id).status_reason
    assert crib.execute("NOTES_LAPSE", user_id="ann").data["refresh_tokens"] == before - 1
    workspace.run("sync", "--check")
    assert_nowhere(["test_access_token", "test_refresh_token"], workspace.root, crib.logs())


def test_another_toolcrib_as_two_users(workspace, other, monkeypatch):
    server, admin = other
    people = [admin.invite("bo"), admin]

    def consent(link):
        person = people.pop()
        Page(person, person.http.get(link)).submit(do="allow").ok()

    monkeypatch.setattr("webbrowser.open", consent)
    workspace.run("init")
    words = ("--name", "far", "--per-user", "--user", "ann", "--port", 0)
    workspace.run("import", "--mcp", f"{server.url}/mcp/desk", *words)
    (crib := workspace.crib()).authorize_account("far", "bob", show=consent, port=0)
    assert [crib.execute("FAR_ME", user_id=user).data["query"]["user"] for user in ("ann", "bob")] == [
        "ada",
        "bo",
    ]
    admin.open("/clients").submit().ok()
    assert crib.execute("FAR_ME", user_id="ann").code == "not_connected"
    assert [account.status for account in crib.list_accounts()] == ["ACTIVE", "EXPIRED"]


def test_in_the_portal_for_the_organization_and_then_for_each_person(other, guarded):
    server, admin = other
    kit = admin.toolkit(name="hosted")
    page = admin.open(f"{kit}/mcp").submit(url=guarded).ok()
    assert page.path == f"{kit}/authentication" and "requires an OAuth sign-in" in page.text
    assert "Connected." in admin.open(f"{kit}/connect").submit().ok().text
    assert "2 tools ready" in admin.open(f"{kit}/mcp").submit().ok().text
    rest = server.rest()

    def caller(user):
        return rest.post("/tools/execute/HOSTED_WHOAMI", json={"user_id": user}).json()["data"].get("user")

    assert caller("ada") == caller("cy") is not None
    admin.post(
        f"{kit}/authentication", **admin.open(f"{kit}/authentication").forms[-1][1] | {"oauth_for": "each"}
    ).ok()
    assert caller("ada") is None
    for person in (admin, admin.invite("cy")):
        person.open(f"{kit}/connect").submit().ok()
    assert len({caller("ada"), caller("cy"), None}) == 3


def test_over_rest_with_the_library(other, guarded):
    def go_on(link):
        with httpx2.Client(follow_redirects=True, trust_env=False) as browser:
            assert "Connected" in browser.post(link).text

    with Toolcrib(url=other[0].url, api_key=other[0].key(admin=True)) as crib:
        assert len(crib.import_mcp(guarded, "remote", show=go_on).tools) == 2
        assert crib.execute("REMOTE_WHOAMI", dangerously_skip_version_check=True).successful


@pytest.mark.parametrize(
    ("protected", "provider", "message"),
    [
        ({"authorization_servers": ["{far}"]}, {}, "which is not https"),
        ({"authorization_servers": ["{secure}"]}, {}, "list it under `origins`, with `allow_private`"),
        ({}, {"token_endpoint": "{far}/token"}, "which is not https"),
        ({}, {"registration_endpoint": "{secure}/register"}, "cannot be reached"),
        ({"resource": "{far}/mcp"}, {}, "for another server"),
        ({}, {"issuer": "{far}"}, "gives a different issuer"),
        ({}, {"code_challenge_methods_supported": ["plain"]}, "does not support PKCE"),
        ({}, {"registration_endpoint": None}, "does not support dynamic client registration"),
    ],
)
def test_every_discovered_url_obeys_the_address_rules(workspace, upstream, protected, provider, message):
    with serve() as far:

        def filled(value):
            if isinstance(value, list):
                return list(map(filled, value))
            return value and value.format(far=far.url, secure=far.url.replace("http", "https"))

        own = {
            f"{name}_endpoint": f"{upstream.url}/{name}"
            for name in ("authorization", "token", "registration")
        }
        documents = {
            "protected-resource/mcp": {
                "resource": f"{upstream.url}/mcp",
                "authorization_servers": [upstream.url],
            }
            | protected,
            "authorization-server": {"issuer": upstream.url, "response_types_supported": ["code"], **own}
            | provider,
        }
        for name, fields in documents.items():
            upstream.on(
                f"GET /.well-known/oauth-{name}", {key: filled(value) for key, value in fields.items()}
            )
        upstream.on("POST /mcp", Answer({}, 401, {"WWW-Authenticate": "Bearer"}))
        workspace.write(
            {"tools/a.json": {"toolkits": {"a": {"mcp": {"url": f"{upstream.url}/mcp", "oauth": True}}}}}
        )
        assert message in workspace.run("connect", "a", "--port", 0, "--no-browser", status=2).output
        assert far.seen == []
