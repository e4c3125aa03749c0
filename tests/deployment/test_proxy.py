"""A server under the path /tools/ of a real nginx, which serves HTTPS with the manual's own directives."""

import hmac
import json
import re
import ssl
from types import SimpleNamespace
from urllib.parse import urljoin

import httpx2
import pytest

from support.manual import ROOT
from support.portal import PASSWORD, Person, chromium, follow, press, welcome_link
from support.programs import free_port, nginx
from support.server import running_server, write_files
from support.signin import official_client, query_of
from support.tls import write_certificate
from support.upstream import serve

FILE = """
toolkits:
  shop: {base_url: "API"}
  own: {base_url: "API", per_user: true, oauth: application}
tools:
  ping: {toolkit: shop, description: Ping., api: GET /ping}
  mine: {toolkit: own, description: Mine., api: GET /mine}
triggers:
  rang:
    toolkit: shop
    description: The bell rang.
    webhook: {verify: {header: X-Signature, signed: "{url}{body}"}}
"""


@pytest.fixture(scope="module", params=["passes the path on", "takes the path off"])
def site(request, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("proxy"), free_port()
    certificate, url = write_certificate(folder / "own.pem"), f"https://127.0.0.1:{port}/tools"
    [directives] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/operations.md").read_text(), re.DOTALL)
    if request.param == "takes the path off":
        directives = directives.replace("8765;", "8765/;", 1)
    with serve() as api, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(certificate))
        files = {
            "tools/all.yaml": FILE.replace("API", api.url),
            "agents/desk/agent.yaml": "tools: ['*']\nusers: ['*']",
        }
        flags = ("--public-url", f"{url}/", "--trusted-proxy", "127.0.0.1")
        with (
            running_server(write_files(folder / "workspace", files), *flags) as server,
            nginx(folder, port, certificate, directives.replace("http://127.0.0.1:8765", server.url)),
        ):
            admin, trust = Person(server, "ada"), ssl.create_default_context(cafile=certificate)
            admin.http = server.closing(
                httpx2.Client(base_url=url, verify=trust, follow_redirects=True, trust_env=False)
            )
            admin.open(welcome_link(server.output)).submit(name="ada", password=PASSWORD).ok()
            yield SimpleNamespace(url=url, server=server, admin=admin, api=api, trust=trust)


def test_every_link_of_the_portal_stays_under_the_path(site):
    pending, seen = [f"{site.url}/"], set()
    for url in pending:
        reply = site.admin.http.get(url)
        assert reply.status_code == 200 and str(reply.url).startswith(f"{site.url}/"), url
        if "html" not in reply.headers["content-type"]:
            continue
        assert not re.search(r'\s(?!value=|placeholder=)[\w-]+="/(?!tools/)', reply.text), url
        for link in re.findall(r'\s(?:href|src)="([^"#?]+)', reply.text):
            if (link := urljoin(url, link)).startswith("https://127.0.0.1") and link not in seen:
                seen.add(link)
                pending.append(link)
    assert len(seen) > 25
    [cookie] = [each for each in site.admin.http.cookies.jar if each.name == "__Host-toolcrib-tools"]
    assert cookie.secure


def test_a_browser_signs_in_and_tries_a_tool(site):
    with chromium() as browser:
        page, failed = browser.new_context(ignore_https_errors=True).new_page(), []
        page.on(
            "response",
            lambda reply: reply.status >= 400 and "favicon" not in reply.url and failed.append(reply.url),
        )
        page.goto(f"{site.url}/toolkits/shop")
        page.get_by_label("User name").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        follow(page, "ping")
        page.locator("main form button.primary").first.click()
        page.get_by_text("Succeeded").first.wait_for()
        page.goto(f"{site.url}/new/agent")
        page.get_by_text("Mine.").wait_for()  # which its script fetched
        assert failed == []


def test_rest_and_an_oauth_callback(site):
    urls = ("--authorize-url", f"{site.api.url}/authorize", "--token-url", f"{site.api.url}/token")
    site.server.command(
        "secret", "set", "application", "--type", "oauth-app", "--client-id", "c", *urls, stdin="hush-hush"
    )
    site.api.on("POST /token", {"access_token": "a-long-token", "token_type": "bearer"})
    rest = httpx2.Client(base_url=f"{site.url}/api/v3.1", verify=site.trust, trust_env=False)
    rest.headers["x-api-key"] = site.server.key()
    with rest, httpx2.Client(verify=site.trust, trust_env=False) as user:
        config = rest.post("/auth_configs", json={"toolkit": {"slug": "own"}}).json()["auth_config"]["id"]
        link = rest.post("/connected_accounts/link", json={"auth_config_id": config, "user_id": "bo"}).json()
        assert link["redirect_url"].startswith(f"{site.url}/connect/")
        asked = query_of(user.post(link["redirect_url"]).headers["location"])
        assert asked["redirect_uri"] == f"{site.url}/connect/callback"
        assert (
            "Connected" in user.get(asked["redirect_uri"], params={"code": "c", "state": asked["state"]}).text
        )
        assert rest.post("/tools/execute/mine", json={"user_id": "bo"}).json()["successful"]
    assert site.api.seen[-1].headers["authorization"] == "Bearer a-long-token"
    checked = site.server.command("doctor", "--public-url", site.url).stdout
    assert f"ok       public URL: {site.url}" in checked


def test_a_webhook_is_signed_with_its_public_url_and_its_event_is_streamed(site):
    enabled = json.loads(site.server.command("trigger", "enable", "rang", "--json").stdout)
    url, body = enabled["url"], '{"times": 2}'
    assert url == site.url + enabled["path"]
    signature = hmac.new(enabled["secret"].encode(), (url + body).encode(), "sha256").hexdigest()
    with (
        httpx2.Client(verify=site.trust, trust_env=False, timeout=30) as http,
        http.stream(
            "GET", f"{site.url}/api/v3.1/events/stream", headers={"x-api-key": site.server.key("listener")}
        ) as stream,
    ):
        sent = [http.post(url, content=body, headers={"X-Signature": each}) for each in ("00", signature)]
        assert [reply.status_code for reply in sent] == [401, 200]
        line = next(line for line in stream.iter_lines() if line.startswith("data:"))
    assert json.loads(line.removeprefix("data:"))["data"] == {"times": 2}


def test_an_mcp_client_signs_in_knowing_only_the_url(site):
    with official_client(f"{site.url}/mcp/desk") as client:
        call = client.start("ping")
        answer = site.admin.open(client.link()).ok().leave(do="allow")
        httpx2.get(answer, trust_env=False)
        assert not call.result(60).is_error
