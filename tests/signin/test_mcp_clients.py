"""Sign-in for MCP clients: what is refused, and how tokens end."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, update

from support.portal import PASSWORD, Page, Person
from support.server import eventually, running_server
from support.signin import REDIRECT, PlainClient, official_client, query_of
from toolcrib.server.signin.clients import described_client
from toolcrib.store.portal_tables import consents
from toolcrib.store.tables import tickets


@pytest.fixture
def client(server):
    return PlainClient(server)


def lapse(server, table, column, ago=1, **where):
    """As if its time had passed."""
    with server.database() as database, database.transaction() as connection:
        assert connection.execute(
            update(table).filter_by(**where).values({column: time.time() - ago})
        ).rowcount


def error_of(response):
    return response.status_code, response.json().get("error")


def test_calls_run_as_the_person_and_the_token_stays_here(client, ann, api):
    tokens = client.sign_in(ann)
    assert client.call(tokens).json()["result"]["structuredContent"]["path"] == "/ping"
    assert "authorization" not in api.seen[-1].headers
    assert f"ping Succeeded desk {ann.name}" in ann.open("/activity").text
    assert client.call(tokens, url=f"{client.resource}?user_id=ada").status_code == 403
    with client.server.database() as database, database.read() as connection:
        stored = str([connection.execute(select(table)).all() for table in (consents, tickets)])
    assert not any(tokens[kind][-20:] in stored for kind in ("access_token", "refresh_token"))


def test_a_stranger_is_told_where_to_sign_in_and_keys_keep_working(client, server):
    for agent in ("desk", "no-such-agent"):
        refused = client.http.post(f"/mcp/{agent}", json={})
        where = f"{server.url}/.well-known/oauth-protected-resource/mcp/{agent}"
        assert (refused.status_code, refused.headers["www-authenticate"]) == (
            401,
            f'Bearer resource_metadata="{where}"',
        )
        assert client.http.get(where).json()["resource"] == f"{server.url}/mcp/{agent}"
    assert client.call({"access_token": server.key(agent="desk")}).status_code == 200


def test_a_token_for_another_agent_or_server_is_refused(client, ann, server):
    tokens = client.sign_in(ann)
    by_another_name = client.resource.replace("127.0.0.1", "localhost")
    for url in ("/mcp/other", "/mcp", "/api/v3.1/tools/execute/ping", by_another_name):
        assert client.call(tokens, url=url).status_code == 401, url
    with running_server(server.root) as twin:  # even one with the same store
        assert client.call(tokens, url=f"{twin.url}/mcp/desk").status_code == 401
    assert client.call({"access_token": tokens["refresh_token"]}).status_code == 401
    assert client.call(tokens).status_code == 200


def test_a_consent_cannot_be_turned_to_another_agent(client, ann, server):
    other = f"{server.url}/mcp/other"
    assert error_of(client.redeem(client.code(ann), resource=other)) == (400, "invalid_target")
    assert error_of(client.refresh(client.sign_in(ann), resource=other)) == (400, "invalid_target")


@pytest.mark.parametrize("resource", [None, "https://elsewhere.example/mcp/desk", "{}/api/v3.1"])
def test_only_an_agents_url_can_be_asked_for(client, ann, server, resource):
    answer = query_of(client.ask(ann, resource=resource and resource.format(server.url)).headers["location"])
    assert (answer["error"], answer["iss"], answer["state"]) == ("invalid_target", server.url, "the-state")


@pytest.mark.parametrize(
    "address", ["https://elsewhere.example/callback", f"{REDIRECT}/more", f"{REDIRECT}?a=b", "nonsense"]
)
def test_an_unregistered_redirect_address_is_refused(client, stranger, address):
    refused = client.ask(stranger, redirect_uri=address)
    assert (refused.status_code, refused.headers.get("location")) == (400, None)
    assert "did not register" in refused.text


def test_on_loopback_any_port_will_do(client, stranger):
    address = REDIRECT.replace(":1/", ":2/")
    assert (
        client.consent_page(stranger, redirect_uri=address).leave(do="allow").startswith(f"{address}?code=")
    )


@pytest.mark.parametrize(
    "address", ["http://elsewhere.example/cb", "javascript:alert(1)", f"{REDIRECT}#part"]
)
def test_an_unsafe_redirect_address_cannot_be_registered(server, address):
    assert PlainClient(server, redirect_uris=[address]).registration.status_code == 400


def test_a_client_described_at_a_url():
    url = "https://client.example/about.json"
    about = {
        "client_id": url,
        "client_name": "Desk",
        "redirect_uris": [REDIRECT, "http://elsewhere.example/"],
    }
    found = described_client(url, json.dumps(about).encode())
    assert (found.client_name, list(map(str, found.redirect_uris))) == ("Desk (client.example)", [REDIRECT])
    assert described_client("https://other.example/about.json", json.dumps(about).encode()) is None
    assert described_client(url, b"<html>") is None


def test_a_code_used_twice_is_refused_and_ends_the_sign_in(client, ann):
    code = client.code(ann)
    tokens = client.redeem(code).json()
    assert client.call(tokens).status_code == 200
    assert error_of(client.redeem(code)) == (400, "invalid_grant")
    assert client.call(tokens).status_code == 401
    assert error_of(client.refresh(tokens)) == (400, "invalid_grant")


def test_of_many_who_race_for_a_code_one_gets_tokens(client, ann):
    with ThreadPoolExecutor(8) as threads:
        statuses = [answer.status_code for answer in threads.map(client.redeem, [client.code(ann)] * 8)]
    assert sorted(statuses) == [200] + [400] * 7


def test_a_code_needs_its_client_verifier_address_and_time(client, ann, server):
    code = client.code(ann)
    for change in (
        {"code_verifier": "w" * 50},
        {"redirect_uri": f"{REDIRECT}2"},
        {"client_id": PlainClient(server).id},
    ):
        assert client.redeem(code, **change).status_code == 400, change
    lapse(server, tickets, "expires_at", kind="consent-code")
    assert error_of(client.redeem(code)) == (400, "invalid_grant")
    for change in ({"code_challenge": None}, {"code_challenge_method": "plain"}):
        assert query_of(client.ask(ann, **change).headers["location"])["error"] == "invalid_request"


def test_a_client_with_a_secret_must_show_it(server, ann):
    client = PlainClient(server, token_endpoint_auth_method="client_secret_post")
    code = client.code(ann)
    assert client.redeem(code, client_secret="wrong").status_code == 401
    assert client.redeem(code, client_secret=client.registration.json()["client_secret"]).status_code == 200


def test_a_consent_link_opened_by_someone_else_is_refused(client, ann, stranger):
    page = client.consent_page(ann).ok()
    assert stranger.open(page.path).status == 403
    assert stranger.post(page.path, do="allow").status == 403
    ann.post("/sign-out")  # and someone else sits down at her browser
    assert ann.open(page.path).submit(name="stranger", password=PASSWORD).status == 403


def test_a_consent_is_given_once_and_on_purpose(client, ann):
    page = client.consent_page(ann)
    assert page.submit(do="allow", csrf="forged").status == 403
    assert query_of(page.leave(do="deny"))["error"] == "access_denied"
    assert page.submit(do="allow").status == 404
    assert "No client is signed in" in ann.open("/clients").text


@pytest.mark.parametrize("agent", ["keyed", "no-such-agent"])
def test_an_agent_says_who_may_use_it(server, ann, agent):
    page = PlainClient(server, agent).consent_page(ann)
    assert (page.status, "do not have access" in page.text) == (403, True)
    assert query_of(page.leave(do="allow"))["error"] == "access_denied"


def test_someone_taken_off_an_agent_loses_it_at_once(server, admin, ann):
    path = admin.agent("ping", users=ann.name).ok().path
    client = PlainClient(server, path.rpartition("/")[2])
    tokens = client.sign_in(ann)
    assert client.call(tokens).status_code == 200
    admin.open(f"{path}/tools").submit(users="ada").ok()
    assert client.call(tokens).status_code == 401
    assert error_of(client.refresh(tokens)) == (400, "invalid_grant")


def test_a_personal_agent_admits_its_owner_alone(server, ann, stranger):
    name = ann.agent("ping", place="personal").ok().path.rpartition("~")[2]
    client = PlainClient(server, name)
    assert client.call(client.sign_in(ann)).json()["result"]["isError"] is False
    assert client.consent_page(stranger).status == 403
    assert client.consent_page(stranger, resource=f"{server.url}/mcp/{ann.name}/{name}").status == 403


def test_a_token_expires_and_refreshing_replaces_it(client, ann, server):
    first = client.sign_in(ann)
    assert first["expires_in"] == 3600
    lapse(server, consents, "access_until", person=ann.name)
    assert client.call(first).status_code == 401
    assert client.refresh(first, client_id=PlainClient(server).id).status_code == 400
    second = client.refresh(first).json()
    assert (client.call(second).status_code, client.call(first).status_code) == (200, 401)
    lapse(server, consents, "expires_at", person=ann.name)
    assert error_of(client.refresh(second)) == (400, "invalid_grant")


def test_clients_that_share_a_refresh_token_all_get_the_same_new_one(client, ann):
    first = client.sign_in(ann)
    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda _: client.refresh(first).raise_for_status().json(), range(6)))
    assert answers == [answers[0]] * 6 and client.call(answers[0]).status_code == 200
    assert client.call(client.refresh(answers[0]).json()).status_code == 200


def test_a_refresh_may_repeat_its_scope(client, ann):
    code = query_of(client.consent_page(ann, scope="mcp:tools").leave(do="allow"))["code"]
    assert (
        client.call(client.refresh(client.redeem(code).json(), scope="mcp:tools").json()).status_code == 200
    )


def test_at_the_bare_url_the_person_chooses_an_agent(server, ann):
    client = PlainClient(server)
    client.resource = f"{server.url}/mcp"
    choosing = client.consent_page(ann).ok()
    assert "desk" in choosing.html and 'value="keyed"' not in choosing.html
    assert choosing.submit(agent="keyed").path.endswith("/agent")
    tokens = client.redeem(query_of(choosing.submit(agent="other").leave(do="allow"))["code"]).json()
    assert (
        '"isError":false' in client.call(tokens).text and "has no tool" in client.call(tokens, "myNotes").text
    )
    assert client.call(tokens, url=f"{server.url}/mcp/desk").status_code == 401
    assert client.call(client.refresh(tokens, resource=client.resource).json()).status_code == 200


def test_a_refresh_token_used_again_after_the_grace_ends_the_sign_in(client, ann, server):
    first = client.sign_in(ann)
    second = client.refresh(first).json()
    lapse(server, consents, "renewed_at", 31, person=ann.name)
    assert error_of(client.refresh(first)) == (400, "invalid_grant")
    assert (client.call(second).status_code, client.refresh(second).status_code) == (401, 400)


@pytest.mark.parametrize("how", ["on the portal", "access_token", "refresh_token", "by disabling"])
def test_revoking_ends_both_tokens(client, admin, ann, stranger, how):
    tokens = client.sign_in(ann)
    page = ann.open("/clients")
    assert stranger.post(page.forms[0][0]).status == 404
    assert client.call(tokens).status_code == 200
    if how == "on the portal":
        page.submit().ok()
    elif how == "by disabling":
        for wish in ("disable", "enable"):
            admin.post(f"/members/{ann.name}", do=wish).ok()
    else:
        client.http.post(
            "/oauth/revoke", data={"client_id": client.id, "token": tokens[how]}
        ).raise_for_status()
    assert (client.call(tokens).status_code, client.refresh(tokens).status_code) == (401, 400)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_signs_in_with_a_password_and_refreshes(server, ann, mode):
    with official_client(f"{server.url}/mcp/desk", mode=mode) as client:
        calling, browser = client.start("ping"), Person(server)
        signing_in = Page(browser, browser.http.get(client.link()))
        signing_in.submit(name=ann.name, password=PASSWORD).ok().submit(do="allow")
        assert not calling.result(60).is_error

        def stored():
            with server.database() as database, database.read() as connection:
                return connection.scalar(select(consents.c.access).filter_by(person=ann.name))

        first = stored()
        lapse(server, consents, "access_until", person=ann.name)
        eventually(lambda: not client.call("ping").is_error and stored() != first, 60)
        assert not client.has_link
