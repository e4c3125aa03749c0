"""A person's own toolkits, secrets and calls are theirs alone, also once the organization has namesakes."""

import re

import pytest

from support.portal import unique
from support.signin import PlainClient

PRIVATE = "dear-diary"


def last(path):
    return path.rpartition("/")[2].removeprefix("~")


@pytest.fixture
def diarist(admin):
    """An admin, since nobody else may reach a loopback API."""
    return admin.invite(unique("diarist"), "admin")


@pytest.fixture
def diary(diarist, upstream):
    """The path of a personal tool, whose toolkit and secret have the same name."""
    kit = diarist.toolkit(upstream.url, place="personal", name=unique("diary"))
    diarist.attach(kit, "the-diary-token", secret_name=last(kit)).ok()
    return diarist.tool(kit, "/entries/{text}")


def test_a_personal_secret_goes_to_no_namesake_of_its_toolkit(rest, diarist, diary, other):
    name, slug = last(diary.partition("/tools/")[0]), unique("read")
    body = {"toolkit": {"base_url": other.url, "per_user": True}, "tools": {slug: {"api": "GET /me"}}}
    rest.put(f"/toolkits/{name}", json=body).raise_for_status()
    assert (
        rest.post(f"/tools/execute/{slug}", json={"user_id": diarist.name}).json()["code"] == "not_connected"
    )
    assert other.seen == []
    rest.put(f"/toolkits/{name}", json={"toolkit": {"secret": name}}).raise_for_status()
    assert rest.post(f"/tools/execute/{slug}", json={"user_id": diarist.name}).json()["successful"]


def test_a_personal_agent_keeps_its_url(server, admin, diarist, diary, other):
    name = last(diarist.agent(diary, place="personal").ok().path)
    admin.agent(admin.tool(admin.toolkit(other.url)), name=name, users="*").ok()
    assert last(diary) in PlainClient(server, name).consent_page(diarist).text


def test_a_key_that_only_names_the_person_reaches_nothing_of_theirs(rest, diarist, diary, upstream):
    name, user = last(diary.partition("/tools/")[0]), {"user_id": diarist.name}
    agent = last(diarist.agent(diary, place="personal").ok().path)
    assert (
        rest.post(f"/tools/execute/{last(diary)}", json=user | {"arguments": {"text": "a"}}).status_code
        == 404
    )
    assert (
        rest.post(
            "/tools/execute/proxy", json=user | {"toolkit_slug": name, "endpoint": "/", "method": "GET"}
        ).status_code
        == 404
    )
    assert rest.post("/keys", json=user | {"name": "theirs", "agent": agent}).status_code == 404
    assert rest.delete(f"/secrets/{name}", params=user).status_code == 403
    assert last(diary) not in rest.get("/tools", params=user).text
    assert (rest.get("/secrets", params=user).json()["items"], upstream.seen) == ([], [])


def test_a_personal_call_stays_private(server, admin, rest, diarist, diary):
    own, arguments = server.rest(user_id=diarist.name), {"text": PRIVATE}
    calls = [
        (last(diary), arguments),
        (f"{last(diary)}x", arguments),
        ("call_tools", {"tools": [{"tool_slug": last(diary), "arguments": arguments}]}),
    ]
    ids = [
        re.search(r"log_[0-9a-f]+", own.post(f"/tools/execute/{slug}", json={"arguments": given}).text)[0]
        for slug, given in calls
    ]
    diarist.post(f"{diary.partition('/tools/')[0]}/delete").confirm()
    for id in ids:
        assert PRIVATE in own.get(f"/logs/{id}").text and PRIVATE in diarist.open(f"/activity/{id}").text
        assert (
            PRIVATE
            not in rest.get(f"/logs/{id}").raise_for_status().text + admin.open(f"/activity/{id}").ok().text
        )
    assert PRIVATE not in rest.get("/logs").text + admin.open("/activity").text


def test_an_organizations_call_stays_open_to_admins(server, admin, member, upstream):
    tool, own = (
        admin.tool(kit := admin.toolkit(upstream.url), "/things/{text}"),
        server.rest(user_id=member.name),
    )
    calls = [(last(tool), {"text": "for-all-to-see"}), ("search_tools", {"query": "for-all-to-see"})]
    ids = [
        own.post(f"/tools/execute/{slug}", json={"arguments": given}).json()["log_id"]
        for slug, given in calls
    ]
    admin.post(f"{kit}/delete").confirm()
    assert all("for-all-to-see" in admin.open(f"/activity/{id}").text for id in ids)
