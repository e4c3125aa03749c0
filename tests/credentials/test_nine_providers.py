"""A user connects, calls, has their token renewed, loses it, connects again and revokes, at a real server."""

import time
from contextlib import ExitStack

import httpx2
import pytest

from support.leaks import assert_nowhere
from support.oauth_providers import CLIENT_ID, CLIENT_SECRET, NINE
from support.server import running_server, write_files
from support.upstream import serve


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with ExitStack() as stack:
        providers, root = (
            {kind: kind(stack.enter_context(serve())) for kind in NINE},
            tmp_path_factory.mktemp("nine"),
        )
        for provider in providers.values():
            write_files(root, provider.files())
        server = stack.enter_context(running_server(root))
        yield server, server.rest(admin=True), providers


def go_through(provider, link):
    """As the user's browser would. Gives the last page."""
    with httpx2.Client(trust_env=False) as browser:
        page = browser.get(link).raise_for_status().text
        assert all(f'name="var.{name}"' in page for name in provider.typed)
        away = browser.post(link, data={f"var.{name}": value for name, value in provider.typed.items()})
        assert away.status_code == 303, away.text
        return browser.get(provider.consent(away.headers["location"]))


@pytest.mark.parametrize("kind", NINE, ids=lambda kind: kind.name)
def test_from_connecting_to_revoking(world, kind):
    server, rest, provider = *world[:2], world[2][kind]
    application = {"type": "oauth-app", "value": CLIENT_SECRET, "fields": {"client_id": CLIENT_ID}}
    rest.put(f"/secrets/{kind.name}-app", json=application).raise_for_status()
    link = rest.post("/connected_accounts/link", json={"toolkit_slug": kind.name, "user_id": "ann"}).json()
    path, results = f"/connected_accounts/{link['connected_account_id']}", []

    def call():
        results.append(rest.post(f"/tools/execute/{kind.name}_me", json={"user_id": "ann"}).json())
        return results[-1]

    provider.lifetime = 0.5
    assert "Your account is connected" in (page := go_through(provider, link["redirect_url"]).text), page
    provider.lifetime, account = 3600, rest.get(path).json()
    assert (account["status"], account["status_reason"]) == ("ACTIVE", None)
    assert account["variables"] == provider.typed | provider.found

    time.sleep(0.5 * provider.states_lifetime)
    sent = len(provider.upstream.seen)
    assert call()["data"] == {"ok": True, "user": "ann", "echo": "***"}
    assert (
        len(provider.upstream.seen) - sent == 1 + provider.states_lifetime
    )  # renewed ahead, with no refusal

    for _ in range(2):  # the second time with the refresh token that the first gave
        provider.access.clear()
        assert call()["successful"], results[-1]
    assert provider.refreshes == 2 + provider.states_lifetime

    provider.end_grants()
    assert (call()["code"], rest.get(path).json()["status"]) == ("not_connected", "EXPIRED")
    again = call()["data"]["connect_url"]
    assert again in results[-1]["error"] and "toolcrib connect" not in results[-1]["error"]
    assert go_through(provider, again).status_code == 200
    assert call()["successful"] and httpx2.get(again, trust_env=False).status_code == 404
    listed = rest.get("/connected_accounts", params={"toolkit_slugs": kind.name}).json()["items"]
    assert [(each["id"], each["status"]) for each in listed] == [(account["id"], "ACTIVE")]

    revoked = rest.post(f"{path}/revoke").json()
    assert (revoked["status"], bool(provider.access)) == ("REVOKED", not provider.revoke_route)
    assert provider.faults == []
    log = rest.get("/logs").text
    assert again not in log
    assert_nowhere([CLIENT_SECRET, *provider.issued], server.root, server.output, results, log, listed)
