"""Approvals, members, keys and the record, in Chromium."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from support.portal import PASSWORD, Person, chromium, follow, press, unique, welcome_link
from support.signin import PlainClient, query_of
from support.upstream import Answer

AMOUNT = {"row.name": "amount", "row.type": "number"}


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def tab(browser, server):
    """Opens a page, as a person or as nobody."""
    with ExitStack() as stack:

        def open(person, path, width=1280):
            context = browser.new_context(base_url=server.url, viewport={"width": width, "height": 900})
            stack.callback(context.close)
            if person:
                context.add_cookies(
                    [
                        {"name": name, "value": value, "url": server.url}
                        for name, value in person.http.cookies.items()
                    ]
                )
            (page := context.new_page()).goto(path)
            return page

        yield open


def sees(page, text):
    expect(page.locator("main")).to_contain_text(text)


def row(page, text):
    return page.get_by_role("row").filter(has_text=text).first


def is_in_view(page):
    """Whether nothing must be scrolled sideways to be seen."""
    return page.evaluate(
        "[document.body, ...document.querySelectorAll('.table, .note')].every(e => e.scrollWidth <= e.clientWidth + 1)"
    )


def guarded(admin, upstream, rule, **tool):
    """A tool of a toolkit with this rule."""
    kit = admin.toolkit(upstream.url)
    path = admin.tool(kit, "/refunds", method="POST", **AMOUNT, **tool)
    admin.open(f"{kit}/settings").submit(approval_rules=rule).ok()
    return path


def test_a_named_member_approves_and_then_sees_how_the_call_ended(tab, admin, member, upstream):
    finance = admin.invite(unique("finance-"))
    tool = guarded(admin, upstream, f"- {{when: 'amount > `100`', approvers: {finance.name}}}")
    upstream.on("POST /refunds", Answer("The ledger is closed. " * 9, 503))
    own = member.agent(tool, place="personal").ok().path.rpartition("~")[2]

    def call(amount):
        return member.open(tool, agent=f"{member.name}/{own}").submit({"arg.amount": amount}).text

    assert "Needs approval" in call(500) and "Needs approval" in call(600)
    for other in (member, admin):
        card = tab(other, "/approvals").get_by_role("region", name=member.name).first
        expect(card).to_contain_text(f"It needs the approval of {finance.name}")
        expect(card.get_by_role("button", name="Approve")).to_have_count(0)
    page = tab(finance, "/approvals")
    sees(page, f"POST {upstream.url}/refunds?amount=500")
    page.get_by_label("Reason for denying").first.fill("Over the budget.")
    page.get_by_role("button", name="Deny").first.click()
    press(page, "Approve")
    sees(page, "Approved, not run yet")
    assert "Over the budget." in call(600) and "503" in call(500)
    page.reload()
    expect(row(page, '"amount":500')).to_contain_text("Approved, but failed")
    follow(page, "View call")
    sees(page, "Upstream error")
    assert "ledger" not in page.content() and member.open(page.url).text.count("ledger") > 0
    phone = tab(member, page.url, width=360)
    expect(phone.locator(".note.bad")).to_contain_text("The ledger is closed.")
    assert is_in_view(phone)


def test_a_call_that_nobody_can_approve_says_what_to_do_and_a_disabled_members_ends(
    tab, server, admin, member, upstream
):
    tool = guarded(admin, upstream, "- {writes: true, approvers: nobody-yet}")
    member.open(tool).submit().ok()
    page = tab(admin, "/approvals")
    card = page.get_by_role("region", name=f"for {member.name},")
    expect(card).to_contain_text(
        re.compile(
            r"No member can approve this call.\s+Invite someone.*toolcrib approvals approve apr_", re.S
        )
    )
    admin.post(f"/members/{member.name}", do="disable").ok()
    page.reload()
    expect(card).to_have_count(0)
    expect(row(page, member.name)).to_contain_text("Expired")


def test_a_link_or_key_is_made_once_and_a_new_link_ends_the_earlier(tab, server, admin):
    page, name = tab(admin, "/members"), unique("new")
    page.get_by_label("User name").fill(name)
    press(page, "Invite")
    first = welcome_link(page.locator("[data-link]").inner_text())
    page.goto(f"/members?q={name}")
    press(page, "New sign-in link")
    second = welcome_link(page.locator("[data-link]").inner_text())
    page.reload()
    expect(page.locator("[data-link]")).to_have_count(0)
    assert [Person(server).open(link).status for link in (first, second)] == [404, 200]
    form = admin.open("/members", q=name)
    assert [" Send this link" in form.submit(action=name, do="link", once="x").text for _ in range(2)] == [
        True,
        False,
    ]

    agent = admin.agent("filedList").ok()
    page.goto(agent.path)
    press(page, "Create a key")
    sees(page, f"by {admin.name}")
    page.reload()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)
    assert agent.submit().key and "That key was already created" in agent.submit().text

    admin.post(f"/members/{name}", do="disable")
    page.goto(f"/members?q={name}")
    press(page, "Enable")
    sees(page, "has never signed in. Press New sign-in link")


def test_a_password_set_by_link_ends_a_lockout(tab, server, admin, member):
    form = Person(server).open("/sign-in")
    assert [form.submit(name=member.name, password="wrong").status for _ in range(11)][-2:] == [422, 429]
    page = tab(None, welcome_link(admin.post(f"/members/{member.name}", do="link").text))
    page.get_by_label("Password").fill(f"new {PASSWORD}")
    press(page, "Set the password")
    sees(page, "Your password is set")
    assert form.submit(name=member.name, password=f"new {PASSWORD}").path == "/toolkits"
    refused = admin.open("/audit", actor=member.name.upper(), action="member.refuse").text
    assert refused.count("why: wrong password") == 10


@pytest.mark.parametrize(("ends", "said"), [(True, "are signed out too"), (False, "stay signed in")])
def test_a_password_change_says_what_becomes_of_mcp_clients(tab, server, admin, member, ends, said):
    client = PlainClient(server, admin.agent("filedList", users="*").ok().path.rpartition("/")[2])
    tokens, page = client.sign_in(member), tab(member, "/password")
    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("New password").fill(f"new {PASSWORD}")
    page.get_by_label("Also sign out my MCP clients").set_checked(ends)
    press(page, "Change the password")
    sees(page, f"Your MCP clients {said}.")
    assert client.refresh(tokens).is_success != ends


def sign_in(page, person):
    page.get_by_label("User name").fill(person.name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def test_a_second_tab_can_still_sign_in(tab, admin, member):
    first = tab(None, "/sign-in")
    (second := first.context.new_page()).goto("/sign-in")
    for page, person in ((first, admin), (second, member)):
        sign_in(page, person)
        expect(page.locator(".me")).to_contain_text(person.name)


def test_the_consent_page_can_switch_user(tab, server, admin, colleague, member):
    client = PlainClient(server, admin.agent("filedList", users=member.name).ok().path.rpartition("/")[2])
    other = Person(server, colleague.name)
    other.open("/sign-in").submit(name=other.name, password=PASSWORD)
    page = tab(other, client.ask(other).headers["location"])
    sees(page, "You do not have access to this agent")
    press(page, "Switch user")
    sign_in(page, member)
    sees(page, f"asks to act as {member.name}")
    with page.expect_request(re.compile("/callback")) as sent:
        press(page, "Allow")
    assert client.redeem(query_of(sent.value.url)["code"]).is_success


def test_an_admin_allows_a_private_address_without_seeing_the_toolkit(tab, admin, member, upstream):
    kit = member.toolkit(place="personal", name="diary-of-secrets")
    assert "on your page under Members" in member.open(f"{kit}/settings").submit(base_url=upstream.url).text
    page = tab(admin, f"/members?q={member.name}")
    follow(page, member.name)

    def allow(text):
        page.get_by_label("Private addresses").fill(text)
        press(page, "Save")
        page.wait_for_load_state()

    allow("http://169.254.169.254")
    sees(page, "which no toolkit may reach")
    allow(f"{upstream.url}/api")
    sees(page, "Saved.")
    assert "diary" not in page.content()
    member.open(f"{kit}/settings").submit(base_url=upstream.url).ok()
    assert member.open(f"{member.toolkit()}/settings").submit(base_url=upstream.url).status == 403
    tool = member.tool(kit)
    assert "Succeeded" in member.open(tool).submit().text
    for text, outcome in (("", "Address refused"), (upstream.url, "Succeeded")):
        allow(text)
        expect(page.get_by_label("Private addresses")).to_have_value(text)
        assert outcome in member.open(tool).submit().text


def test_long_names_push_nothing_out_of_view(tab, server, admin, upstream):
    name = unique("n" * 68)
    admin.open("/members").submit(name=name).ok()
    tool = admin.tool(admin.toolkit(upstream.url), slug=unique("T" * 60))
    agent = admin.agent(tool, name=unique("a" * 60)).ok().path.rpartition("/")[2]
    server.rest(agent=agent, user_id=name).post(f"/tools/execute/{tool.rpartition('/')[2]}", json={})
    for path in ("/members", "/activity", "/audit", "/approvals"):
        for width in (1280, 360):
            assert is_in_view(tab(admin, path, width)), (path, width)


def test_an_admin_who_steps_down_is_told_so_and_a_forms_address_is_a_page(tab, admin):
    other = admin.invite(unique("boss"), "admin")
    page = tab(other, f"/members?q={other.name}")
    page.get_by_label(f"Role of {other.name}", exact=True).select_option("member")
    press(page, f"Set the role of {other.name}")
    sees(page, "Your role is now member")
    assert page.goto("/toolkits/filed/delete").status == 404
    sees(page, "There is no page at this address")


def test_a_name_in_another_script_gives_an_id(tab, admin):
    page = tab(admin, "/new/toolkit")
    page.get_by_label("Name", exact=True).fill("客服")
    press(page, "Create toolkit")
    expect(page).to_have_url(re.compile("/toolkits/kefu$"))
    made = admin.agent("filedList", name="Поддержка").ok()
    assert made.path == "/agents/podderzhka" and "Поддержка" in made.text
    assert "An agent called podderzhka already exists" in admin.agent("filedList", name="podderzhka").text


def test_the_audit_trail_says_what_changed_and_is_filtered_and_exported(tab, server, admin):
    agent = admin.agent("filedList", rate_limit="2/day").ok().path
    name = agent.rpartition("/")[2]
    admin.open(f"{agent}/tools").submit(rate_limit="2/second", enabled=None, description="=cmd()").ok()
    server.rest(agent=name).post("/tools/execute/filedList", json={})
    page = tab(admin, f"/activity?agent={name.upper()}")
    expect(row(page, "filedList")).to_contain_text("Agent disabled")
    expect(page.get_by_label("Agent")).to_have_value(name)
    page.goto("/audit")
    expect(page.locator(f"#target-values [value={name}]")).to_have_count(1)
    page.get_by_label("Target").fill(name.upper())
    press(page, "Filter")
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(row(page, "agent.change")).to_contain_text(
        re.compile(r"adaPortal.*rate_limit:\s+2/day → 2/second", re.S)
    )
    with page.expect_download() as download:
        follow(page, "Export CSV")
    assert download.value.path().read_text("utf-8-sig").count("\n") == 3


def test_a_toolkits_rule_follows_a_rename_and_takes_an_admin(admin, member, upstream):
    slug = unique("refund")
    tool = guarded(admin, upstream, f"- {slug}", slug=slug)
    kit = tool.partition("/tools/")[0]
    renamed = admin.open(f"{tool}/definition").submit(slug=f"{slug}x").ok()
    assert "Needs approval" in renamed.submit().text
    assert member.post(f"{kit}/settings", name="x").status == 403
    assert member.open(f"{member.toolkit()}/settings").submit(log_payloads="no").status == 403
    admin.post(f"{renamed.path}/delete").confirm()
    assert admin.open(f"{kit}/settings").value("approval_rules") in ("", None)
