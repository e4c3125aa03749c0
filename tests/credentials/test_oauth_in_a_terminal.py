"""`toolcrib connect` and the library, at providers with habits of their own, and what becomes of the account."""

import re
import shlex
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest

from support.oauth_providers import (
    CLIENT_ID,
    CLIENT_SECRET,
    GitHub,
    Google,
    Microsoft,
    Provider,
    Salesforce,
    Slack,
)
from support.programs import free_port
from support.upstream import Answer
from support.workspace import description
from toolcrib import UsageError


class Terminal:
    """A workspace with one provider's toolkit, and a user who consents to whatever opens in their browser."""

    def __init__(self, workspace, provider, monkeypatch):
        self.workspace, self.provider, self.links = workspace, provider, []
        monkeypatch.setattr("webbrowser.open", self.visit)

    def visit(self, link):
        self.links.append(dict(parse_qsl(urlsplit(link).query)))
        httpx2.get(self.provider.consent(link), trust_env=False)

    def set_up(self, *flags, **options):
        """An option that is None is left out."""
        merged = self.provider.toolkit()["oauth_options"] | options
        kept = {name: value for name, value in merged.items() if value is not None}
        self.workspace.write(self.provider.files(oauth_options=kept))
        words = ("--type", "oauth-app", "--client-id", CLIENT_ID, *flags)
        self.workspace.run("secret", "set", f"{self.provider.name}-app", *words, stdin=CLIENT_SECRET)
        self.crib = self.workspace.crib()
        return self

    def connect(self, *flags, **how):
        flags = flags or ("--port", 0)
        return self.workspace.run("connect", self.provider.name, "--user", "ann", *flags, **how).output

    def call(self):
        return self.crib.execute(f"{self.provider.name}_me", user_id="ann")

    def statuses(self):
        return [account.status for account in self.crib.list_accounts()]


@pytest.fixture
def at(workspace, upstream, monkeypatch):
    return lambda kind: Terminal(workspace, kind(upstream), monkeypatch)


@pytest.mark.parametrize("kind", [Google, Microsoft, GitHub], ids=lambda kind: kind.name)
def test_the_device_flow(at, kind):
    terminal = at(kind).set_up()
    said = terminal.connect("--device", *(f"--var={name}={value}" for name, value in kind.typed.items()))
    assert "/activate on any device and enter the code WDJB-MJHT" in said and "hidden" not in said
    assert terminal.call().successful and (terminal.links, terminal.provider.faults) == ([], [])


def test_the_library_connects_in_a_browser_and_again_on_a_device(at):
    terminal, shown = at(Google).set_up(), []
    first = terminal.crib.authorize_account("google", "ann", show=terminal.visit, port=0)
    assert terminal.crib.authorize_account("google", "ann", show=shown.append, device=True).id == first.id
    assert "WDJB-MJHT" in shown[0] and terminal.statuses() == ["ACTIVE"]
    with pytest.raises(UsageError, match="has no device_url"):
        at(Provider).set_up().crib.authorize_account("plain", "ann", device=True)


def test_a_redirect_on_localhost_and_one_that_is_pasted(at, monkeypatch):
    terminal = at(Provider).set_up("--redirect-uri", local := f"http://localhost:{free_port()}/back")
    terminal.connect("--alias", "one")
    assert terminal.links[0]["redirect_uri"] == local

    monkeypatch.setattr("webbrowser.open", terminal.links.append)
    monkeypatch.setattr("click.prompt", lambda *_, **__: terminal.provider.consent(terminal.links[-1]))
    terminal.connect("--redirect-uri", "https://app.example/back")
    assert terminal.statuses() == ["ACTIVE"] * 2 and terminal.provider.faults == []


def test_a_separate_refresh_url_and_a_token_at_another_path(at, upstream):
    terminal = at(Provider)
    terminal.provider.reply = lambda tokens, fields, asked: {"data": tokens}
    terminal.set_up(
        "--refresh-param", "site=eu", refresh_url=f"{upstream.url}/renew", token_path="data.access_token"
    )
    terminal.connect()
    upstream.on("POST /renew", upstream.routes.pop("POST /token"))
    terminal.provider.access.clear()
    assert terminal.call().successful and b"site=eu" in upstream.seen[-2].body


def test_a_token_that_cannot_be_renewed_and_a_bots_token_are_warned_of(at):
    assert "access_type=offline" in at(Google).set_up(parameters=None).connect()
    slack = at(Slack).set_up(rename=None)
    slack.provider.scope_name, reply = "scope", slack.provider.reply
    slack.provider.reply = lambda *given: reply(*given) | {"authed_user": {"id": "U1"}}
    assert "calls are made as the bot" in slack.connect()


def test_a_token_reply_cannot_name_another_server(at, upstream):
    terminal = at(Salesforce).set_up()
    terminal.provider.found["instance_url"] = upstream.url
    assert "The variable instance_url points to" in terminal.connect(status=1)
    assert terminal.statuses() == ["FAILED"]


def test_a_value_from_the_callback(at, upstream):
    terminal = at(Provider)
    keys = {
        "base_url": f"{upstream.url}/company/{{realm}}",
        "variables": {"realm": {"from_callback": "realmId"}},
    }
    plain = terminal.provider.toolkit()
    terminal.provider.toolkit, terminal.provider.callback = lambda: plain | keys, lambda: {"realmId": "9130"}
    terminal.set_up().connect()
    assert terminal.call().data["path"] == "/company/9130/me"
    terminal.provider.callback = lambda: {"realmId": ".."}
    assert "The variable realm " in terminal.connect(status=1)
    assert terminal.call().data["path"] == "/company/9130/me"


def test_a_bad_moment_expires_nothing_and_a_long_one_heals(at, upstream, monkeypatch):
    terminal = at(Google).set_up(parameters=None)
    terminal.connect()
    working = upstream.routes["GET /api/me"]
    for seconds, status in ((600, "ACTIVE"), (0, "EXPIRED")):
        monkeypatch.setattr("toolcrib.credentials.accounts.REFUSED_SECONDS", seconds)
        upstream.on("GET /api/me", Answer({}, 401))
        assert "try again first" in terminal.call().error and terminal.call().code == "not_connected"
        assert terminal.statuses() == [status]
        upstream.on("GET /api/me", working)
        assert terminal.call().successful
        assert [(each.status, each.needs_attention) for each in terminal.crib.list_accounts()] == [
            ("ACTIVE", False)
        ]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (Answer({"error": "invalid_grant"}, 503), "ACTIVE"),
        (Answer({"error": "slow down"}, 429), "ACTIVE"),
        (Answer({"error": "invalid_client"}, 401), "ACTIVE"),
        (
            Answer({"status": "BAD_REFRESH_TOKEN", "message": "missing or invalid refresh token"}, 400),
            "EXPIRED",
        ),
        (Answer({"error": {"code": 190, "message": "The refresh token was revoked."}}, 400), "EXPIRED"),
    ],
)
def test_only_a_dead_refresh_token_expires_the_account(at, upstream, answer, status):
    terminal = at(Provider).set_up()
    terminal.connect()
    terminal.provider.access.clear()
    upstream.on("POST /token", answer)
    assert not terminal.call().successful and terminal.statuses() == [status]


def test_an_import_prints_a_set_up_that_works(at, upstream, workspace):
    terminal = at(Provider)
    flow = {"authorizationUrl": f"{upstream.url}/authorize", "tokenUrl": f"{upstream.url}/token"}
    flow["scopes"] = {"read": "", "write": "", "admin": ""}
    spec = description(f"{upstream.url}/api", me=("GET /me", {"security": [{"o": ["read", "write"]}]}))
    spec["components"] = {"securitySchemes": {"o": {"type": "oauth2", "flows": {"authorizationCode": flow}}}}
    workspace.write({"spec.json": spec}).run("init")
    said = workspace.run("import", workspace.root / "spec.json", "--name", "plain", "--allow-private").output
    store, connect = (shlex.split(line) for line in re.findall(r"(?m)^ +toolcrib (.*)", said))
    workspace.run(*(CLIENT_ID if word == "ID" else word for word in store), stdin=CLIENT_SECRET)
    key, file = re.search(r"Then add `(.*)` to the toolkit in (\S+)\.", said).groups()
    text = (workspace.root / file).read_text()
    workspace.write({file: text.replace("  plain:\n", f"  plain:\n    {key}\n")}).run(*connect, "--port", 0)
    assert terminal.links[0]["scope"] == "read write"
    assert workspace.json("call", "PLAIN_ME")["data"]["user"] == "ann"
