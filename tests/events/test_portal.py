"""Triggers in the portal, from a definition to a delivery."""

import json
import re

from playwright.sync_api import expect

from support.hooks import Subscriber, github_headers
from support.portal import chromium, follow, press, signed_in_page, unique
from support.server import eventually


def test_an_admin_defines_tests_and_enables_a_trigger_and_sends_again(admin, service, http):
    toolkit, slug, subscriber = (
        admin.toolkit(service.url),
        unique("opened"),
        Subscriber(service, "/portal", 500),
    )
    with chromium() as browser, signed_in_page(browser, admin) as page:
        page.goto(f"{toolkit}/triggers")
        follow(page, "Add a trigger")
        expect(page.get_by_label("Poll settings")).to_be_hidden()
        page.get_by_label("Slug").fill(slug)
        page.get_by_label("Mapping").fill("total: abs(total)")
        page.get_by_label("Sample payload").fill('{"total": -7}')
        page.get_by_label("Condition").fill('kind == "x"')
        press(page, "Create trigger")
        expect(page.get_by_text("Write text in single quotes")).to_be_visible()
        page.get_by_label("Condition").fill("total")
        press(page, "Create trigger")
        press(page, "Test")
        expect(page.get_by_role("region", name="1 event")).to_contain_text('"total": 7')
        press(page, "Enable")
        expect(page.get_by_text("not shown again")).to_be_visible()
        url, secret = page.locator("pre").all_inner_texts()

        page.goto("/subscriptions")
        page.get_by_label("URL", exact=True).fill(subscriber.url)
        page.get_by_label("Triggers optional").fill(slug)
        page.get_by_label("Allow a private address").check()
        press(page, "Subscribe")
        subscriber.secret, body = page.locator("pre").inner_text(), b'{"total": "8"}'
        http.post(url, content=body, headers=github_headers(secret, body)).raise_for_status()

        page.goto(f"{toolkit}/triggers/{slug}/definition")
        page.get_by_label("Mapping").fill("total: to_number(total)")
        press(page, "Save")
        page.goto(f"/events?show=failed&trigger={slug}")
        follow(page, slug)
        press(page, "Run again")
        eventually(lambda: subscriber.tried)
        subscriber.answer = 200
        eventually(lambda: subscriber.taken)
        follow(page, slug)
        expect(page.get_by_text("The subscriber answered 500.").first).to_be_visible()
        press(page, "Send again")
        eventually(lambda: len(subscriber.taken) == 2)
        assert subscriber.taken[0]["data"] == {"total": 8}


def test_other_edits_keep_a_trigger_and_a_rename_is_reviewed(admin, service, remote):
    toolkit, slug = admin.toolkit(service.url), unique("polled")
    tool = admin.tool(toolkit, "/portal-list").rpartition("/")[2]
    service.on("GET /portal-list", [])
    made = (
        admin.open(f"{toolkit}/new-trigger")
        .submit(slug=slug, kind="poll", poll=f"tool: {tool}", mapping="'[a]'")
        .ok()
    )
    made.submit(do="enable", whose="organization").ok()
    admin.open(f"{toolkit}/settings").submit(description="Edited.").ok()
    assert "Saved." in admin.open(f"{made.path}/definition").submit().ok().text
    assert "Last poll" in admin.open("/triggers").text
    admin.open(f"{made.path}/definition").submit(slug=f"{slug}x").confirm()
    assert [one.status for one in remote.list_triggers() if one.trigger == slug] == ["disabled"]
    admin.post(f"{made.path}x/delete").confirm()
    assert "No triggers yet" in admin.open(f"{toolkit}/triggers").text


def test_a_members_own_trigger_is_theirs_alone(server, admin, http, hook):
    member, slug = admin.invite(unique("member")), unique("private")
    toolkit = member.toolkit(place="personal")
    stolen = member.open(f"{toolkit}/new-trigger").submit(slug=slug, webhook="{verify: bearer, secret: shop}")
    assert stolen.status == 403
    assert member.open("/toolkits/shop/triggers/placed").submit({"arg.list": "x"}, do="enable").status == 403
    assert member.post("/toolkits/shop/triggers/github", do="enable", whose="organization").status == 403
    assert member.post("/subscriptions", url="https://example.test", whose="all").status == 403
    assert member.post(f"/triggers/{hook.id}", do="disable").status == 404

    made = member.open(f"{toolkit}/new-trigger").submit(slug=slug, webhook="verify: none").ok()
    path = re.search(r"/hooks/[\w-]+", made.submit(do="enable").ok().text)[0]
    http.post(path, json={"diary": "dear-diary"}).raise_for_status()
    event = re.search(r"/events/evt_\w+", member.open("/events").html)[0]
    assert "dear-diary" in member.open(event).text
    assert admin.open(event).status == 404
    assert slug not in admin.open("/triggers").text + admin.open("/events").text + admin.open("/audit").text
    rest = server.rest(admin=True)
    assert rest.get("/events", params={"user_id": member.name}).json()["items"] == []
    assert slug not in json.dumps(rest.get("/trigger_instances/active").json())
