"""Auth configs, connected accounts and the connect page."""

import httpx2
import pytest


@pytest.fixture
def browser():
    with httpx2.Client(follow_redirects=True, trust_env=False) as client:
        yield client


def link(rest, toolkit, user, **more):
    made = rest.post("/connected_accounts/link", json={"toolkit_slug": toolkit, "user_id": user, **more})
    return made.raise_for_status().json()["redirect_url"], made.json()["connected_account_id"]


def connect(rest, user, **where):
    connection = {
        "user_id": user,
        "state": {"authScheme": "API_KEY", "val": {"api_key": f"{user}-key-12345"}},
    }
    return rest.post(
        "/connected_accounts", json={"connection": connection, **(where or {"toolkit_slug": "mail"})}
    )


def acting_as(rest, slug, user):
    reply = rest.post(f"/tools/execute/{slug}", json={"user_id": user}).json()
    return reply["data"].get("as") or reply["code"]


def test_a_user_enters_a_key_on_the_page(rest, browser):
    url, id = link(rest, "mail", user := "<script>alert(1)</script>")
    page = browser.get(url)
    assert 'type="password"' in page.text
    assert "<script>" not in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]
    wrong = browser.post(url, data={"token": ""})
    assert (wrong.status_code, 'role="alert"' in wrong.text) == (400, True)
    assert "Connected" in browser.post(url, data={"token": " typed-token-9\n"}).text
    assert acting_as(rest, "getInbox", user) == "typed"
    assert "typed-token" not in rest.get(f"/connected_accounts/{id}").text
    assert browser.post(url, data={"token": "second"}).status_code == browser.get(url[:-3]).status_code == 404


def test_a_user_goes_through_oauth(depot, rest, browser):
    url, id = link(rest, "chat", "olga", callback_url=f"{depot.upstream.url}/done?from=app")
    assert "Continue to" in browser.get(url).text
    assert browser.post(url).json()["query"] == {
        "from": "app",
        "status": "success",
        "connected_account_id": id,
    }
    assert acting_as(rest, "getRooms", "olga") == "granted"


def test_oauth_cannot_be_finished_in_another_browser(rest, browser):
    url, id = link(rest, "chat", "mallory")
    at_provider = httpx2.post(url, trust_env=False).headers["location"]
    assert "a different browser" in browser.get(at_provider).text
    assert rest.get(f"/connected_accounts/{id}").json()["status"] == "FAILED"
    assert "already used" in browser.get(at_provider).text


def test_a_users_key_reaches_only_that_users_accounts(depot, rest):
    theirs, own = connect(rest, "una").json()["id"], depot.rest(user_id="vic")
    mine = connect(own, "vic").json()["id"]
    assert [account["id"] for account in own.get("/connected_accounts").json()["items"]] == [mine]
    assert own.get("/connected_accounts", params={"user_ids": "una"}).status_code == 403
    assert connect(own, "una").status_code == 403
    for method, ending in (("GET", ""), ("DELETE", ""), ("POST", "/revoke")):
        assert own.request(method, f"/connected_accounts/{theirs}{ending}").status_code == 404
    assert (
        own.post("/tools/execute/getInbox", json={"connected_account_id": theirs}).json()["code"]
        == "not_connected"
    )
    assert acting_as(own, "getInbox", "vic") == "vic"


def test_a_bad_key_leaves_no_account(rest):
    connection = {"user_id": "wes", "state": {"authScheme": "API_KEY", "val": {"api_key": "a\nb"}}}
    assert (
        rest.post("/connected_accounts", json={"toolkit_slug": "mail", "connection": connection}).status_code
        == 400
    )
    assert rest.get("/connected_accounts", params={"user_ids": "wes"}).json()["items"] == []


def test_accounts_follow_their_auth_config(rest):
    config = rest.post("/auth_configs", json={"toolkit": {"slug": "mail"}}).json()["auth_config"]["id"]
    connect(rest, "xia", auth_config={"id": config})
    off = connect(rest, "yan", auth_config={"id": config}).json()["id"]
    rest.patch(f"/connected_accounts/{off}/status", json={"enabled": False}).raise_for_status()
    rest.patch(f"/auth_configs/{config}/DISABLED").raise_for_status()
    assert acting_as(rest, "getInbox", "xia") == "not_connected"
    assert connect(rest, "zed", auth_config={"id": config}).status_code == 409
    rest.patch(f"/auth_configs/{config}/ENABLED").raise_for_status()
    assert [acting_as(rest, "getInbox", user) for user in ("xia", "yan")] == ["xia", "not_connected"]
    rest.delete(f"/auth_configs/{config}").raise_for_status()
    assert acting_as(rest, "getInbox", "xia") == "not_connected"


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"tool_access_config": {"tools_available_for_execution": ["getInbox"]}}, 400),
        ({"restrict_to_following_tools": ["getInbox"]}, 400),
        ({"proxy_config": {"proxy_url": "http://proxy.example"}}, 400),
        ({"type": "use_custom_auth", "authScheme": "OAUTH1"}, 400),
        ({"type": "use_custom_auth", "authScheme": "OAUTH2", "credentials": {"client_id": "x"}}, 403),
    ],
)
def test_what_an_auth_config_cannot_do_is_refused(rest, settings, status):
    asked = {"toolkit": {"slug": "mail"}, "auth_config": settings}
    assert rest.post("/auth_configs", json=asked).status_code == status


def test_a_model_is_given_a_link(depot, browser):
    client = depot.rest(user_id="lin")
    asked = {"arguments": {"toolkits": ["mail"]}, "discovery": True}
    url = client.post("/tools/execute/connect_account", json=asked).json()["data"]["results"]["mail"][
        "redirect_url"
    ]
    browser.post(url, data={"token": "lin-token-123"}).raise_for_status()
    assert acting_as(client, "getInbox", "lin") == "lin"
