"""Connecting accounts in Chromium, and advice that can be followed in the portal."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from support.portal import chromium, follow, press, signed_in_page, unique
from support.upstream import Answer


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, member):
    with signed_in_page(browser, member) as opened:
        opened.on("dialog", lambda dialog: dialog.accept())
        yield opened


class Chat:
    """A toolkit to which each person connects by OAuth, with its provider."""

    def __init__(self, admin, upstream):
        self.answer, self.secret = {"code": "c"}, unique("app")
        upstream.on("GET /authorize", self._authorize)
        upstream.on("POST /token", {"access_token": "a-token", "refresh_token": "r-token"})
        self.kit = admin.toolkit(upstream.url)
        self.name, self.tool = self.kit.rpartition("/")[2], admin.tool(self.kit)
        fields = {
            "client_id": "id",
            "authorize_url": f"{upstream.url}/authorize",
            "token_url": f"{upstream.url}/token",
        }
        fields = {f"oauth-app.{name}": value for name, value in fields.items()}
        admin.attach(self.kit, kind="oauth-app", secret_name=self.secret, **fields).ok()

    def _authorize(self, seen):
        query = urlencode(self.answer | {"state": seen.query["state"]})
        return Answer(status=302, headers={"Location": f"{seen.query['redirect_uri']}?{query}"})

    def connect(self, page, outcome="Connected."):
        page.goto(f"{self.kit}/connect")
        press(page, f"Continue to {self.name}")
        expect(page.get_by_role("status")).to_contain_text(outcome)

    def rows(self, page):
        return page.locator(".rows > li").filter(has=page.get_by_text(self.name, exact=True))


@pytest.fixture
def chat(admin, upstream):
    return Chat(admin, upstream)


def test_connecting_twice_makes_one_account_and_deleting_it_disconnects(page, member, chat):
    chat.connect(page)
    chat.connect(page)
    expect(chat.rows(page)).to_have_count(1)
    chat.rows(page).get_by_role("button", name="Delete").click()
    expect(chat.rows(page)).to_contain_text("you have not connected one yet")
    text = member.open(chat.tool).submit().text
    assert "on the Connected accounts page" in text and "toolcrib connect" not in text


def test_failed_attempts_do_not_pile_up_or_harm_an_account(server, page, member, chat):
    chat.answer = {"error": "access_denied"}
    for _ in range(3):
        chat.connect(page, "access_denied")
    expect(chat.rows(page)).to_have_count(1)
    assert (
        server.rest().get("/connected_accounts", params={"user_ids": member.name}).json()["total_items"] == 1
    )
    chat.answer = {"code": "c"}
    chat.connect(page)
    chat.answer = {"error": "access_denied"}
    chat.connect(page, "access_denied")
    expect(chat.rows(page).locator(".badge")).to_have_text("Connected")


def test_an_expired_account_is_connected_again(page, member, chat, upstream):
    chat.connect(page)
    upstream.on("GET /things", Answer({}, 401))
    upstream.on("POST /token", Answer({"error": "invalid_grant"}, 400))
    assert "Connect again on the Connected accounts page" in member.open(chat.tool).submit().text
    upstream.on("POST /token", {"access_token": "another-token"})
    page.goto("/accounts")
    expect(chat.rows(page)).to_contain_text("Expired")
    follow(page, "Reconnect")
    press(page, f"Continue to {chat.name}")
    expect(chat.rows(page).locator(".badge")).to_have_text("Connected")


def test_deleting_an_oauth_application_says_what_really_happens(browser, page, admin, member, chat):
    chat.connect(page)
    with signed_in_page(browser, admin) as admins:
        admins.goto(f"/secrets/{chat.secret}")
        admins.get_by_role("button", name="Delete").click()
        expect(admins.locator("main")).to_contain_text("stops working when its token needs to be refreshed")
        press(admins, "Delete")
        expect(admins.locator(".note.good")).to_contain_text("is deleted")
    assert "Succeeded" in member.open(chat.tool).submit().text
    page.goto(f"{chat.kit}/connect")
    press(page, f"Continue to {chat.name}")
    expect(page.locator("main")).to_contain_text("An admin can set it in the portal, under Secrets.")


def test_a_variable_is_declared_and_typed_and_a_bad_one_is_named(page, admin, member, upstream):
    kit = admin.toolkit(upstream.url)
    tool = admin.tool(kit)
    admin.open(f"{kit}/authentication").submit(mode="own", variables="site: {description: Your site.}").ok()
    admin.open(f"{kit}/settings").submit(base_url=f"{upstream.url}/{{site}}").ok()
    page.goto(f"{kit}/connect")
    for site in ("..", "acme"):
        page.get_by_label("Site").fill(site)
        page.get_by_label("Token").fill("a-token")
        press(page, "Connect")
        expect(page.locator("main")).to_contain_text("The variable site " if site == ".." else "site: acme")
    member.open(tool).submit()
    assert upstream.seen[-1].path == "/acme/things"


def test_each_door_gives_advice_that_can_be_followed_there(browser, server, admin, upstream):
    rest, name = server.rest(admin=True), unique("old")
    kit = admin.toolkit(upstream.url)
    tool = admin.tool(kit)
    admin.attach(kit, secret_name=name).ok()
    rest.put(f"/secrets/{name}", json={"type": "bearer", "value": "a-token", "expires": "2020-01-01"})
    with signed_in_page(browser, admin) as page:
        page.goto(tool)
        press(page, "Run")
        expect(page.locator("main")).to_contain_text("Replace it on the Secrets page.")
    error = rest.post(f"/tools/execute/{tool.rpartition('/')[2]}", json={}).json()["error"]
    assert error.endswith("An admin can replace it in the portal, under Secrets.")
    assert f"Replace it: toolcrib secret set {name}\n" in server.command("secret", "list").stderr
    assert "no expiry date" in server.command("secret", "set", name, stdin="new-token").stderr
    admin.open(tool).submit()
    assert upstream.seen[-1].headers["authorization"] == "Bearer new-token"


def test_it_takes_an_admin_to_say_where_the_organizations_tokens_come_from(member):
    page = member.open(f"{member.toolkit('https://a.example')}/authentication")
    assert page.submit(oauth_options="refresh_url: https://b.example/token").status == 403
