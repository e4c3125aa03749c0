"""Accounts with variables and imported tokens, through Composio's SDK and plain REST."""

from base64 import urlsafe_b64encode

import httpx2
import msgspec
import pytest

from support.oauth_providers import CLIENT_ID, CLIENT_SECRET, Atlassian, Zendesk
from support.server import running_server, write_files
from support.upstream import serve


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    from composio import Composio

    with serve() as one, serve() as other:
        desk, root = Zendesk(one), tmp_path_factory.mktemp("accounts")
        with running_server(write_files(root, desk.files() | Atlassian(other).files())) as server:
            application = {"type": "oauth-app", "value": CLIENT_SECRET, "fields": {"client_id": CLIENT_ID}}
            server.rest(admin=True).put("/secrets/zendesk-app", json=application).raise_for_status()
            yield (
                server,
                desk,
                Composio(api_key=server.key(admin=True), base_url=server.url, allow_tracking=False),
            )


def run(composio, user):
    return composio.tools.execute("zendesk_me", {}, user_id=user, dangerously_skip_version_check=True)


def config_for(composio, scheme):
    return composio.auth_configs.create("zendesk", {"type": "use_custom_auth", "auth_scheme": scheme}).id


@pytest.mark.filterwarnings("ignore:connected_accounts.refresh")
def test_an_imported_refresh_token_is_used_and_the_account_can_be_connected_again(world):
    from composio.types import auth_scheme

    _, desk, composio = world
    state = auth_scheme.oauth2(desk.issue(True) | {"subdomain": "acme"})
    account = composio.connected_accounts.initiate("ann", config_for(composio, "OAUTH2"), config=state)
    desk.access.clear()
    assert run(composio, "ann")["successful"] and desk.refreshes == 1
    desk.end_grants()
    assert not run(composio, "ann")["successful"]
    link = composio.connected_accounts.refresh(account.id).redirect_url
    with httpx2.Client(trust_env=False) as browser:
        assert 'value="acme"' in browser.get(link).text
        refused = browser.post(link, data={"var.subdomain": "evil.example/"})
        assert refused.status_code == 400 and "The variable subdomain" in refused.text
        browser.get(desk.consent(browser.post(link, data={"var.subdomain": "acme"}).headers["location"]))
    assert run(composio, "ann")["successful"]
    assert [each.id for each in composio.connected_accounts.list(user_ids=["ann"]).items] == [account.id]


def test_a_key_and_its_subdomain_are_given_and_updated(world):
    from composio.types import auth_scheme

    _, desk, composio = world
    config, accounts = config_for(composio, "API_KEY"), composio.connected_accounts
    assert [
        field.name for field in composio.toolkits.get_connected_account_initiation_fields("zendesk", "OAUTH2")
    ] == ["subdomain"]
    with pytest.raises(Exception, match="The variable subdomain"):
        accounts.initiate("bob", config, config=auth_scheme.api_key({"api_key": "k", "subdomain": "a@b"}))
    account = accounts.initiate(
        "bob", config, config=auth_scheme.api_key({"api_key": "old-key", "subdomain": "acme"})
    )
    assert not run(composio, "bob")["successful"]
    state = {"auth_scheme": "API_KEY", "val": {"api_key": desk.issue(False)["access_token"]}}
    assert accounts.update(account.id, alias="work", connection={"state": state}).success
    assert run(composio, "bob")["successful"] and accounts.get(account.id).alias == "work"


def test_several_toolkits_are_read_and_a_session_is_changed(world):
    composio = world[2]
    assert [each.slug for each in composio.toolkits.get_many(["zendesk", "none"])] == ["zendesk"]
    session = composio.create(user_id="cy", toolkits=["zendesk"])
    session.update(toolkits={"enable": ["atlassian"]})
    assert [each.slug for each in session.toolkits().items] == ["atlassian"]
    assert "no tool" in session.execute("zendesk_me", arguments={}).error


def test_a_user_cannot_say_what_the_provider_is_to_say(world):
    server, asked = (
        world[0],
        {"toolkit_slug": "atlassian", "user_id": "dee", "variables": {"cloud_id": "theirs"}},
    )
    refused = server.rest(user_id="dee").post("/connected_accounts/link", json=asked)
    assert refused.status_code == 403 and "cloud_id comes from the provider" in refused.text
    assert server.rest().post("/connected_accounts/link", json=asked).status_code == 201


@pytest.mark.parametrize(("direction", "sign"), [("desc", 1), ("asc", -1)])
def test_a_cursor_of_release_one_goes_on(world, direction, sign):
    server, users = world[0], [f"{direction}{number}" for number in range(5)]
    rest = server.rest()
    for user in users:
        rest.post(
            "/connected_accounts/link", json={"toolkit_slug": "zendesk", "user_id": user}
        ).raise_for_status()
    query = {"user_ids": ",".join(users), "order_direction": direction, "limit": 2}
    first = rest.get("/connected_accounts", params=query).json()
    with server.database() as database, database.read() as connection:
        id = first["items"][-1]["id"]
        moment = connection.exec_driver_sql("SELECT created_at FROM secrets WHERE id = ?", (id,)).scalar()
    old = (
        urlsafe_b64encode(msgspec.json.encode((f"{1e10 - sign * moment:018.6f}{id}", 2))).decode().rstrip("=")
    )
    pages = [
        rest.get("/connected_accounts", params=query | {"cursor": c}).json()
        for c in (old, first["next_cursor"])
    ]
    assert pages[0] == pages[1]
    assert [each["user_id"] for each in pages[0]["items"]] == users[::-sign][2:4]
