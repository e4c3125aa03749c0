"""Against OAuth servers that we did not write: Gitea's, and Authlib's."""

import asyncio
import re
import secrets
from functools import partial
from types import SimpleNamespace
from urllib.parse import parse_qsl

import aiohttp
import msgspec
import pytest
from authlib.oauth2 import rfc6749, rfc6750
from authlib.oauth2.rfc6749.requests import BasicOAuth2Payload

from support.upstream import Answer
from toolcrib.app.app import App
from toolcrib.core.call import Call, Proxied
from toolcrib.core.errors import CallError
from toolcrib.core.principal import as_owner
from toolcrib.core.proxy import proxy_request
from toolcrib.credentials.access import Access
from toolcrib.credentials.schemes import key_for
from toolcrib.crib.oauth_callback import BrowserFlow

pytestmark = pytest.mark.anyio

PASSWORD = "a-long-password-1"


async def consent(gitea, user, link):
    """Sign in and approve, as a browser does."""
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser:

        async def submit(page, action, **fields):
            html = await (await browser.get(page)).text()
            hidden = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', html))
            return await (await browser.post(gitea.url + action, data=hidden | fields)).text()

        await submit(f"{gitea.url}/user/login", "/user/login", user_name=user, password=PASSWORD)
        return await submit(link, "/login/oauth/grant", granted="true")


async def test_two_users_of_a_real_gitea(server, gitea, workspace, monkeypatch, tmp_path):
    schemes = {
        "t": {"type": "apiKey", "in": "header", "name": "Authorization", "description": 'Say "token".'}
    }
    toolkit = server.toolkit(f"{gitea.url}/api/v1", oauth="app", per_user=True, security_schemes=schemes)

    async def post(user, path, **body):
        reply = await server.send(
            toolkit,
            proxy_request(toolkit, Proxied(toolkit="shop", endpoint=path, method="POST", body=body)),
            user_id=user,
        )
        assert reply.ok, reply
        return msgspec.json.decode(reply.body)

    server.set("shop", "basic", username=gitea.user, password=gitea.password, owner="admin")
    await post("admin", "/user/repos", name="accounts")
    for name in ("by-oauth", "by-token"):
        user = {"username": name, "email": f"{name}@example.test", "password": PASSWORD}
        await post("admin", "/admin/users", **user, must_change_password=False)
    token = await post("admin", "/users/by-token/tokens", name="test", scopes=["write:issue"])
    by_token = server.accounts.connect(toolkit, "second", key_for(toolkit, token["sha1"]))

    uris = ["http://127.0.0.1/callback"]  # a public client may use any port on loopback
    app = await post("admin", "/user/applications/oauth2", name="test", redirect_uris=uris)
    urls = {
        f"{n}_url": f"{gitea.url}/login/oauth/{p}" for n, p in (("authorize",) * 2, ("token", "access_token"))
    }
    server.set("app", "oauth-app", client_id=app["client_id"], client_secret=app["client_secret"], **urls)
    workspace.write(
        {"tools/shop.yaml": {"toolkits": {"shop": {"base_url": toolkit.base_url, "oauth": "app"}}}}
    )
    monkeypatch.setenv("TOOLCRIB_DATABASE_URL", f"sqlite:///{tmp_path}/store.db")
    monkeypatch.setenv("TOOLCRIB_SECRET_KEY", (tmp_path / "secret.key").read_text())
    links, terminal = asyncio.Queue(), App(workspace.root)
    show = partial(asyncio.get_running_loop().call_soon_threadsafe, links.put_nowait)
    connecting = asyncio.create_task(
        BrowserFlow(terminal, as_owner(user_id="first"), "shop", show, None, {}).run(None, 0)
    )
    assert "Connected" in await consent(gitea, "by-oauth", await asyncio.wait_for(links.get(), 20))
    assert (await connecting).status == "ACTIVE"
    await terminal.close()

    issues = f"/repos/{gitea.user}/accounts/issues"
    assert [(await post(user, issues, title="a"))["user"]["login"] for user in ("first", "second")] == [
        "by-oauth",
        "by-token",
    ]

    call = Call(principal=as_owner(user_id="first"), slug="tool")
    old = await server.credential(toolkit, call)
    await asyncio.sleep(1.1)  # Gitea's tokens differ by the second of issue alone
    assert (await server.credential(toolkit, call, rejected=old)).token != old.token
    assert (await post("first", issues, title="b"))["user"]["login"] == "by-oauth"

    server.accounts.revoke(by_token.id)
    with pytest.raises(CallError, match=r"was revoked\. Connect again: toolcrib connect shop --user second"):
        await Access.open(server, toolkit, Call(principal=as_owner(user_id="second"), slug="tool"))


class Provider(rfc6749.AuthorizationServer):
    def __init__(self, method):
        super().__init__()
        self.issued = []
        self.client = SimpleNamespace(
            check_client_secret=lambda secret: secret == "s3cret: +/%",
            check_endpoint_auth_method=lambda used, endpoint: used == method,
            check_grant_type=lambda grant: grant == "client_credentials",
            get_allowed_scope=lambda scope: scope,
        )

        class Grant(rfc6749.ClientCredentialsGrant):
            TOKEN_ENDPOINT_AUTH_METHODS = (method,)

        self.register_grant(Grant)
        self.register_token_generator(
            "default", rfc6750.BearerTokenGenerator(lambda **_: secrets.token_hex())
        )

    def query_client(self, client_id):
        return self.client if client_id == "shop" else None

    def save_token(self, token, request):
        self.issued.append(token)

    def send_signal(self, *_, **__):
        pass

    def create_oauth2_request(self, seen):
        class Posted(rfc6749.OAuth2Request):
            form = property(lambda _: dict(parse_qsl(seen.body.decode())))

        request = Posted(
            "POST", "http://localhost/token", headers={k.title(): v for k, v in seen.headers.items()}
        )
        request.payload = BasicOAuth2Payload(request.form)
        return request

    def handle_response(self, status, body, headers):
        return Answer(body, status)


@pytest.mark.parametrize("method", ["client_secret_basic", "client_secret_post"])
async def test_client_credentials_against_authlib(method, server, upstream, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    provider = Provider(method)
    upstream.on("POST /token", provider.create_token_response)
    fields = {"token_url": f"{upstream.url}/token", "client_id": "shop", "scopes": "read, write"}
    toolkit = server.toolkit(upstream.url, secret="key")
    server.set("key", "client-credentials", client_secret="s3cret: +/%", **fields)
    await asyncio.gather(*(server.send(toolkit) for _ in range(20)))
    (token,) = provider.issued
    assert (upstream.seen[-1].headers["authorization"], token["scope"]) == (
        f"Bearer {token['access_token']}",
        "read write",
    )
    server.set("key", "client-credentials", client_secret="wrong", **fields)
    with pytest.raises(CallError, match="invalid_client"):
        await server.send(toolkit)
