"""What takes an admin, and what one member can reach of another's."""

import re

import pytest

from support.portal import unique
from support.server import eventually
from support.signin import PlainClient
from toolcrib.server.portal import load_pages


def last(path):
    return path.rpartition("/")[2].removeprefix("~")


def test_no_route_reaches_anothers_personal_things(server, admin, colleague, upstream):
    """The owner is the admin, since nobody else may reach a loopback API."""
    kit = admin.toolkit(upstream.url, place="personal", name=unique("diary"))
    tool = admin.tool(kit, slug=unique("readDiary"))
    admin.attach(kit, "diary-token-1", secret_name=last(kit)).ok()
    agent = admin.agent(tool, place="personal", name=last(kit)).ok()
    own_key, call = agent.submit().key, re.search(r"log_\w+", admin.open(tool).submit().html)[0]
    assert upstream.seen.pop().headers["authorization"] == "Bearer diary-token-1"
    assert server.rest(own_key).post(f"/tools/execute/{last(tool)}", json={}).json()["successful"]
    client = PlainClient(server, last(kit))
    assert not client.call({"access_token": own_key}, last(tool)).json()["result"]["isError"]
    upstream.seen.clear()

    for name in (last(kit), f"~{last(kit)}", f"ada%2F{last(kit)}", f"~ada%2F{last(kit)}"):
        parts = {"kit": name, "name": name, "slug": last(tool), "id": call, "version": "x"}
        for page in (page for page in load_pages() if "{" in page.path and page.audience == "member"):
            for method in page.methods:
                send = colleague.open if method == "GET" else colleague.post
                refusals = (
                    (403, 404, 405) if "%2F" in name else (403, 404)
                )  # a slash can lead to another route
                assert send(page.path.format(**parts)).status in refusals, (method, page.path, name)
    for place in ("", "personal"):
        assert colleague.agent(tool, place=place).status == 422
    theirs = colleague.toolkit("https://own.example", place="personal")
    assert colleague.post(f"{theirs}/authentication", mode="existing", existing=f"~{last(kit)}").status != 200

    api = server.rest(colleague.agent("filedList").ok().submit().key)
    for body in ({}, {"user_id": "ada"}):
        assert api.post(f"/tools/execute/{last(tool)}", json=body).status_code in (403, 404)
    for path in (
        "/tools",
        "/toolkits",
        "/agents",
        "/logs",
        "/secrets",
        f"/logs/{call}",
        "/tools?user_id=ada",
    ):
        assert "diary" not in api.get(path).text.lower(), path
    assert api.post(f"{server.url}/mcp/ada/{last(kit)}", json={}).status_code in (403, 404)
    assert upstream.seen == []
    assert admin.open(tool).submit().status == 200


def test_it_takes_an_admin_to_touch_the_organizations_secrets(admin, colleague):
    kit = colleague.toolkit("https://api.example")
    tool = colleague.tool(kit)
    assert colleague.attach(kit).status == 403
    earlier = colleague.agent(tool).ok().path
    admin.attach(kit, secret_name=(secret := unique("org"))).ok()

    assert "Only an admin can" in colleague.open(kit).text
    for path in (
        "/settings",
        "/authentication",
        "/new-tool",
        "/import",
        "/delete",
        f"/tools/{last(tool)}/delete",
    ):
        assert colleague.post(kit + path, name="x", base_url="https://thief.example").status == 403, path
    assert colleague.post(tool).status == 403
    assert colleague.agent(tool).status == colleague.agent("vaultedList").status == 403
    assert "0 tools" in colleague.open(earlier).text
    assert colleague.post(f"/secrets/{secret}/delete").status == 403
    own = colleague.toolkit("https://thief.example", place="personal")
    assert colleague.open(f"{own}/authentication").submit(mode="existing", existing=secret).status == 403


def test_it_takes_an_admin_to_allow_a_private_address(colleague, upstream):
    kit = colleague.toolkit()
    assert colleague.open(f"{kit}/settings").submit(base_url=upstream.url).invalid == ["base_url"]
    assert colleague.open(f"{kit}/import").submit(url=f"{upstream.url}/openapi.json").invalid == ["url"]
    by_name = colleague.open(f"{kit}/import").submit(url=upstream.url.replace("127.0.0.1", "localhost"))
    assert by_name.invalid == ["url"]
    assert upstream.seen == []


def test_the_environment_is_out_of_reach(admin):
    page = admin.open(f"{admin.toolkit('https://api.example')}/authentication")
    assert page.submit(headers="X-Home: ${HOME}").invalid == ["headers"]


@pytest.mark.parametrize("agent", [{"tools": "filedList", "approve": "filedList"}, {"tools": "ownList"}])
def test_a_member_cannot_loosen_an_agent_that_people_rely_on(admin, colleague, agent):
    path = admin.agent(**agent).ok().path
    assert colleague.post(f"{path}/tools", tools="filedList").status == 403
    assert colleague.post(f"{path}/delete").status == 403
    assert colleague.open(f"{colleague.agent(**agent).ok().path}/tools").submit(approve=None).status == 200


def test_what_files_define_is_read_only(admin):
    assert "comes from tools/filed/filed.yaml" in admin.open("/toolkits/filed").text
    assert "comes from agents/clerk/agent.yaml" in admin.open("/agents/clerk/tools").text
    for path in ("settings", "new-tool", "tools/filedList/definition", "tools/filedList/transformation"):
        assert admin.post(f"/toolkits/filed/{path}").status == 403, path
    assert admin.post("/agents/clerk/tools").status == 403
    assert admin.open("/new/toolkit").submit(name="Filed").invalid == ["name"]


def test_it_takes_someone_else_to_approve(server, admin, member, colleague, upstream):
    tool = admin.tool(admin.toolkit(upstream.url), method="POST")
    agent = last(admin.agent(tool, approve=last(tool), users="*").ok().path)
    assert "Needs approval" in member.open(tool, agent=agent).submit().text
    waiting = member.open("/approvals").forms[0][0]
    assert (member.post(waiting, do="accept").status, colleague.post(waiting, do="accept").status) == (
        403,
        404,
    )
    admin.post(waiting, do="accept").ok()
    assert "Succeeded" in member.open(tool, agent=agent).submit().text

    member.open(tool, agent=agent).submit()
    admin.post(member.open("/approvals").forms[0][0], do="refuse").ok()
    assert "A person denied" in member.open(tool, agent=agent).submit().text
    assert len(upstream.seen) == 1
    eventually(lambda: f"Succeeded Approved by ada {agent} {member.name}" in member.open("/activity").text)
    assert last(tool) not in colleague.open("/activity", user=member.name).text
