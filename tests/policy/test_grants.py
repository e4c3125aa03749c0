"""What was granted is judged by today's catalog and people, and ends with whatever it was given to."""

import pytest

from support.portal import unique
from support.signin import PlainClient


def last(path):
    return path.rpartition("/")[2].removeprefix("~")


def call(client, tool, **body):
    return client.post(f"/tools/execute/{last(tool)}", json=body)


def secret_tool(admin, upstream):
    admin.attach(kit := admin.toolkit(upstream.url)).ok()
    return admin.tool(kit)


def test_a_members_key_follows_the_agent(server, admin, member, upstream):
    plain, guarded = admin.tool(admin.toolkit(upstream.url)), secret_tool(admin, upstream)
    agent = member.agent(plain).ok()
    key = server.rest(agent.submit().key)
    admin.open(f"{agent.path}/tools").submit(tools=[last(plain), last(guarded)]).ok()
    assert [tool["slug"] for tool in key.get("/tools").json()["items"]] == [last(plain)]
    assert (call(key, plain).status_code, call(key, guarded).status_code) == (200, 404)
    admin.open(f"{agent.path}/tools").submit(users="").ok()
    assert call(key, plain).status_code == 401


def test_a_demoted_admin_keeps_no_reach(server, admin, upstream):
    tool, deputy = secret_tool(admin, upstream), admin.invite(unique("deputy"), "admin")
    shared, own = deputy.agent(tool).ok(), deputy.agent(tool, place="personal").ok()
    keys = [
        server.rest(page.key) for page in (shared.submit(), shared.submit(acts_as="nobody"), own.submit())
    ]
    client = PlainClient(server, last(own.path))
    tokens = client.sign_in(deputy)
    assert [call(key, tool).status_code for key in keys] == [200] * 3
    admin.post(f"/members/{deputy.name}", do="role", role="member").ok()
    assert [call(key, tool).status_code for key in keys] == [404, 401, 404]
    assert "error" in client.call(tokens, last(tool)).json()
    assert len(upstream.seen) == 3


def test_no_call_is_made_as_a_disabled_member(server, admin, member, rest, upstream):
    tool = admin.tool(admin.toolkit(upstream.url))
    bound = server.rest(server.command("key", "create", "theirs", "--user", member.name).stdout.strip())
    admin.post(f"/members/{member.name}", do="disable").ok()
    assert (call(bound, tool).status_code, call(rest, tool, user_id=member.name).status_code) == (401, 403)
    assert rest.post("/keys", json={"name": "late", "user_id": member.name}).status_code == 409
    assert (rest.get("/audit", params={"limit": 2}).json()["items"][1]["action"], upstream.seen) == (
        "key.revoke",
        [],
    )


def test_an_approval_waits_again_once_its_approver_is_demoted(admin, rest, upstream):
    tool, approver = (
        admin.tool(admin.toolkit(upstream.url), method="POST"),
        admin.invite(unique("approver"), "approver"),
    )
    agent = last(admin.agent(tool, approve=last(tool)).ok().path)
    id = call(rest, tool, agent=agent).json()["data"]["approval_id"]
    approver.post(f"/approvals/{id}", do="accept").ok()
    admin.post(f"/members/{approver.name}", do="role", role="member").ok()
    assert call(rest, tool, agent=agent).json()["data"] == {"approval_id": id, "status": "pending"}


def test_a_new_agent_inherits_no_approval_or_key(server, admin, rest, upstream):
    slug, name = last(admin.tool(admin.toolkit(upstream.url), method="POST")), unique("agent")
    definition = {"tools": [slug], "require_approval": [slug]}
    rest.put(f"/agents/{name}", json=definition).raise_for_status()
    made = rest.post("/keys", json={"name": "early", "agent": name}).json()
    rest.post(f"/approvals/{call(rest, slug, agent=name).json()['data']['approval_id']}/approve", json={})
    rest.delete(f"/agents/{name}").raise_for_status()
    rest.put(f"/agents/{name}", json=definition).raise_for_status()
    assert (call(rest, slug, agent=name).json()["code"], upstream.seen) == ("approval_required", [])
    assert call(server.rest(made["key"]), slug).status_code == 401
    assert [row["action"] for row in rest.get("/audit", params={"target": made["id"]}).json()["items"]] == [
        "key.refuse",
        "key.revoke",
        "key.create",
    ]


@pytest.mark.parametrize("notice", ["sync", "reload"])
def test_neither_does_one_from_files(shop, upstream, notice):
    crib = (
        shop.tools(pay={"toolkit": "shop", "api": "POST /pay"})
        .agent(tools=["pay"], require_approval=["pay"])
        .crib()
    )
    crib.decide_approval(
        crib.execute("pay", agent="support").data["approval_id"], approve=True, by="approver"
    )
    (shop.root / "agents/support/agent.yaml").rename(aside := shop.root / "aside")
    getattr(crib, notice)()
    aside.rename(shop.root / "agents/support/agent.yaml")
    getattr(crib, notice)()
    assert (crib.execute("pay", agent="support").code, upstream.seen) == ("approval_required", [])
    assert "approval.approve" in [row["action"] for row in shop.json("audit")]


def test_a_new_tool_inherits_no_grant_and_an_old_pin_keeps_it(admin, rest, upstream):
    kit = admin.toolkit(upstream.url)
    tool, kept = admin.tool(kit, "/old"), admin.tool(kit)
    agent, old = admin.agent(tool, kept).ok().path, rest.get(f"/tools/{last(tool)}").json()["version"]
    admin.post(f"{tool}/delete").confirm()
    admin.tool(kit, "/new", slug=last(tool))
    assert call(rest, tool, agent=last(agent)).status_code == 404
    assert call(rest, tool, agent=last(agent), version=old).json()["data"]["path"] == "/old"
    assert admin.open(f"{agent}/tools").fields()["tools"] == [last(kept)]
    admin.open(f"{agent}/tools").submit(tools=last(tool)).ok()
    assert call(rest, tool, agent=last(agent)).json()["data"]["path"] == "/new"


def test_going_back_gives_agents_their_tool_again(admin, rest, upstream):
    tool = admin.tool(kit := admin.toolkit(upstream.url))
    agent, old = last(admin.agent(tool).ok().path), rest.get(f"/tools/{last(tool)}").json()["version"]
    admin.post(f"{tool}/delete").confirm()
    admin.open(f"{kit}/versions/{old}").submit(action="/restore").confirm()
    assert call(rest, tool, agent=agent).json()["successful"]


def test_an_approval_rule_follows_a_tool_that_is_renamed(admin, rest, upstream):
    tool, name = (
        admin.tool(admin.toolkit(upstream.url), slug=unique("payOld"), method="POST"),
        unique("agent"),
    )
    rest.put(f"/agents/{name}", json={"tools": ["pay*"], "require_approval": [last(tool)]}).raise_for_status()
    renamed = admin.open(f"{tool}/definition").submit(slug=unique("payNew")).ok().path
    assert call(rest, renamed, agent=name).json()["code"] == "approval_required"


def test_a_new_toolkit_inherits_no_version_or_account(rest, upstream, other):
    name, slug = unique("kit"), unique("tool")

    def create(url):
        body = {"toolkit": {"base_url": url, "per_user": True}, "tools": {slug: {"api": "GET /me"}}}
        return rest.put(f"/toolkits/{name}", json=body).json()["toolkit"]["meta"]

    old = create(upstream.url)["version"]
    connection = {"user_id": "user-1", "state": {"val": {"token": "for-the-old-host"}}}
    id = rest.post("/connected_accounts", json={"toolkit_slug": name, "connection": connection}).json()["id"]
    rest.delete(f"/toolkits/{name}").raise_for_status()
    assert rest.patch(f"/connected_accounts/{id}/status", json={"enabled": True}).status_code == 409
    new = create(other.url)
    assert new["available_versions"] == [new["version"]] != [old]
    assert call(rest, slug, user_id="user-1", version=old).status_code == 404
    assert (call(rest, slug, user_id="user-1").json()["code"], other.seen) == ("not_connected", [])


def test_files_that_went_missing_lose_no_account_or_version(shop, upstream):
    shop.write({"tools/shop.yaml": {"toolkits": {"shop": {"base_url": upstream.url, "per_user": True}}}})
    shop.tools(me={"toolkit": "shop", "api": "GET /me"}).run(
        "connect", "shop", "--user", "user-1", stdin="their-token"
    )
    versions, files = shop.json("sync")["versions"], shop.files()
    for name in ("shop.yaml", "me.json"):
        (shop.root / "tools" / name).unlink()
    assert "its connected accounts are disabled" in shop.run("sync").stderr
    assert shop.write(files).json("sync", "--locked")["versions"] == versions
    shop.run("accounts", "enable", shop.json("accounts", "list")[0]["id"])
    shop.run("call", "me", "--user", "user-1")
    assert upstream.seen[-1].headers["authorization"] == "Bearer their-token"


@pytest.mark.parametrize(
    "limit", [{"fixed": "id: A-7"}, {"read_only": "on"}, {"rate_limit": "5/day"}, {"enabled": None}]
)
def test_a_member_cannot_lift_an_admins_limit(admin, member, limit):
    tool = admin.tool(admin.toolkit("https://api.example"), "/things/{id}")
    path = admin.agent(tool, **limit).ok().path
    assert (
        member.post(f"{path}/tools", tools=last(tool), enabled="on").status
        == member.post(f"{path}/delete").status
        == 403
    )


def test_no_door_enables_an_account_whose_auth_config_is_disabled(server, admin, member, rest):
    kit = last(admin.toolkit("https://api.example"))
    config = rest.post("/auth_configs", json={"toolkit": {"slug": kit}}).json()["auth_config"]["id"]
    connection = {"user_id": member.name, "state": {"val": {"token": "their-token"}}}
    id = rest.post(
        "/connected_accounts", json={"auth_config": {"id": config}, "connection": connection}
    ).json()["id"]
    rest.patch(f"/auth_configs/{config}/DISABLED").raise_for_status()
    assert member.post(f"/accounts/{id}", do="enable").status == 409
    assert "is disabled" in server.command("accounts", "enable", id, check=False).stderr
    assert rest.get(f"/connected_accounts/{id}").json()["status"] == "INACTIVE"


def test_a_fixed_argument_that_binds_nothing_is_refused_where_it_is_saved(admin, rest):
    kit = admin.toolkit("https://api.example")
    bound, free = admin.tool(kit, "/things/{customer}"), admin.tool(kit)
    refused = admin.agent(bound, fixed="custmer: C-1")
    assert (refused.invalid, "Did you mean customer?" in refused.text) == (["fixed"], True)
    assert (
        rest.put("/agents/typo", json={"tools": [last(bound)], "fixed": {"custmer": "C-1"}}).status_code
        == 422
    )
    assert (
        f"customer does not apply to {last(free)},"
        in admin.agent(bound, free, fixed="customer: C-1").ok().text
    )
    assert (
        "no longer applies to"
        in admin.open(f"{bound}/definition").submit(mode="text", parameters="", url="/things/{id}").text
    )


def test_in_files_it_is_a_warning_that_fails_the_check(shop):
    shop.tools(
        orders={"toolkit": "shop", "api": "GET /orders/{customer}"},
        faq={"toolkit": "shop", "api": "GET /faq"},
    )
    shop.agent(tools=["orders", "faq"], fixed={"custmer": "C-1"})
    for words in (["list"], ["list"], ["sync"], ["sync", "--locked"]):
        assert "Did you mean customer?" in shop.run(*words).stderr
    assert "Did you mean customer?" in shop.run("sync", "--check", status=1).stderr
    shop.agent(tools=["orders", "faq"], fixed={"customer": "C-1"}).run("sync", "--check")
    assert "customer, but it does not apply to faq" in shop.run("show", "orders", "--agent", "support").stderr
