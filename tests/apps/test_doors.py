"""Adding an app through Python, REST and the portal."""

import httpx2
import pytest
from playwright.sync_api import expect

from support.portal import chromium, first_admin, follow, press, signed_in_page
from support.server import running_server
from toolcrib import Toolcrib, ToolcribError


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("doors")) as running:
        yield running


@pytest.fixture(scope="module")
def admin(server):
    return first_admin(server)


@pytest.mark.parametrize("where", ["memory", "workspace", "server"])
def test_the_library(where, request, tmp_path, upstream):
    if where == "server":
        server = request.getfixturevalue("server")
        crib = Toolcrib(url=server.url, api_key=server.key(admin=True))
    else:
        crib = Toolcrib(tmp_path if where == "workspace" else None)
    upstream.on("POST /api/chat.postMessage", {"ok": True, "channel": "C1", "ts": "1.2", "message": {}})
    with crib:
        assert [app.name for app in crib.list_apps("whatsapp")] == ["twilio"]
        with pytest.raises(ToolcribError, match="Did you mean slack"):
            crib.add_app("slak")
        added = crib.add_app("slack", "chat", base_url=upstream.url)
        assert (added.slug, len(added.tools)) == ("chat", len(crib.list_apps("slack")[0].tools))
        crib.connect_account("chat", None, "xoxb-0123456789")
        assert where == "memory" or crib.add_app("slack", "chat").version == added.version
        sent = crib.execute("CHAT_SEND_MESSAGE", {"channel": "C1", "text": "Hi"}, version=added.version)
        assert sent.data == {"channel": "C1", "ts": "1.2"}
        assert [seen.path for seen in upstream.seen] == ["/api/auth.test", "/api/chat.postMessage"]
        with pytest.raises(ToolcribError, match="is taken"):
            crib.add_app("discord", "chat")


def test_rest_reviews_and_keeps_edits_over_a_restart(tmp_path, upstream):
    with running_server(tmp_path) as server:
        rest, admin = server.rest(key := server.key(admin=True)), first_admin(server)
        assert server.rest(name="plain").post("/apps/stripe", json={}).status_code == 403
        assert rest.post("/apps/strip", json={}).status_code == 404
        asked = {"base_url": upstream.url}
        assert rest.post("/apps/stripe", json=asked, params={"dry_run": True}).json()["changes"]
        assert rest.get("/toolkits/stripe").status_code == 404
        rest.post("/apps/stripe", json=asked).raise_for_status()
        page = admin.open("/toolkits/stripe/tools/STRIPE_CREATE_REFUND/definition")
        page.submit(description="Ask a person first.").ok()
        assert "is here already" in admin.open("/apps/stripe").text
        assert "is taken" in server.command("add", "stripe", check=False).stderr
    with running_server(tmp_path) as server:
        rest = server.rest(key)
        rest.post("/apps/stripe", json={}).raise_for_status()
        assert rest.get("/tools/STRIPE_CREATE_REFUND").json()["description"] == "Ask a person first."
        state = {"authScheme": "API_KEY", "val": {"api_key": "sk_test_0123456789"}}
        asked = {"toolkit_slug": "stripe", "connection": {"organization": True, "state": state}}
        rest.post("/connected_accounts", json=asked).raise_for_status()
        rest.post("/tools/execute/STRIPE_CREATE_REFUND", json={"arguments": {"payment": "pi_1"}})
        assert upstream.seen[-1].body == b"payment_intent=pi_1"
        rest.delete("/toolkits/stripe").raise_for_status()
        assert rest.get("/tools/STRIPE_CREATE_REFUND").status_code == 404


def test_a_member_adds_an_app_only_for_themself(admin, upstream):
    member = admin.invite("bo")
    assert member.open("/apps/notion").submit(place="organization").status == 403
    assert "private address" in member.open("/apps/notion").submit(base_url=upstream.url).text
    assert "1. Connect an account" in member.open("/apps/notion").submit().ok().text
    assert "Notion" not in admin.open("/toolkits").text


def test_the_gallery_stores_an_oauth_app_and_leads_to_its_provider(admin):
    assert admin.open("/apps/google_drive").submit().invalid == ["client_id"]
    admin.open("/apps/google_drive").submit(client_id="ours", client_secret="a-secret-0123").ok()
    link = httpx2.URL(admin.open("/toolkits/google_drive/connect").leave())  # it is not followed
    assert (link.host, link.params["client_id"]) == ("accounts.google.com", "ours")
    assert "auth/drive.readonly" in link.params["scope"]


def test_from_the_gallery_to_a_first_call_in_a_browser(admin, gitea):
    with chromium() as browser, signed_in_page(browser, admin) as page:
        page.goto("/toolkits")
        follow(page, "Add a ready app")
        follow(page, "Gitea")
        page.get_by_label("Your own server").fill(gitea.url)
        press(page, "Add Gitea")
        page.get_by_role("link", name="Connect", exact=True).click()
        page.locator("input[type=password]").fill("0" * 40)
        press(page, "Connect")
        expect(page.get_by_text("did not accept the credential").first).to_be_visible()
        page.locator("input[type=password]").fill(gitea.token)
        press(page, "Connect")
        follow(page, "Try it")
        press(page, "Run")
        expect(page.get_by_text("demo@").first).to_be_visible()
