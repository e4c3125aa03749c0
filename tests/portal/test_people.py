"""Signing in with a password, invitations, roles, and forms from other sites."""

import re

import pytest
from sqlalchemy import select

from support.portal import PASSWORD, Person, unique, welcome_link
from toolcrib.app.sign_in import FROM_ONE_ADDRESS_FOR_ONE_NAME
from toolcrib.server.portal import load_pages
from toolcrib.store.portal_tables import people


def sign_in(server, name, password=PASSWORD, **query):
    return Person(server).open("/sign-in", **query).submit(name=name, password=password)


def paths_of(method, *audiences):
    pages = [page for page in load_pages() if method in page.methods and page.audience in audiences]
    return [re.sub(r"\{\w+\}", "x", page.path) for page in pages]


def test_the_first_link_and_an_invitation_work_once(server, admin):
    assert Person(server).open(welcome_link(server.output)).status == 404
    link = welcome_link(admin.open("/members").submit(name=unique("new")).text)
    first, second = Person(server).open(link), Person(server).open(link)
    assert first.submit(password="short").invalid == ["password"]
    assert first.submit(password=PASSWORD).path == "/toolkits"
    assert second.submit(password=PASSWORD).status == 404


def test_passwords_are_hashed(server, member):
    with server.database() as database, database.read() as connection:
        assert connection.scalar(select(people.c.password).filter_by(name=member.name)).startswith(
            "$argon2id$"
        )
    assert sign_in(server, f" {member.name.upper()} ").path == "/toolkits"
    wrong = sign_in(server, member.name, "not the password")
    assert (wrong.value("name"), wrong.value("password"), wrong.invalid) == (member.name, "", ["password"])
    assert wrong.text == sign_in(server, "nobody-at-all").text


def test_sign_in_is_throttled(server, member, colleague):
    for _ in range(FROM_ONE_ADDRESS_FOR_ONE_NAME):
        assert sign_in(server, member.name, "a wrong guess").status == 422
    refused = sign_in(server, member.name)
    assert (refused.status, "Try again in 15 minutes" in refused.text) == (429, True)
    assert sign_in(server, colleague.name).path == "/toolkits"


@pytest.mark.parametrize(
    "target", ["//elsewhere.example", "https://elsewhere.example", "/\\elsewhere.example"]
)
def test_signing_in_leads_to_no_other_site(server, colleague, target):
    page = Person(server).open("/sign-in", next=target)
    assert page.leave(name=colleague.name, password=PASSWORD) == "/"


def test_signing_out_and_a_new_password_end_sign_ins(server, member):
    elsewhere, copy = Person(server), Person(server)
    elsewhere.open("/sign-in").submit(name=member.name, password=PASSWORD).ok()
    assert member.open("/password").submit(current="wrong", password="a newer password").invalid == [
        "current"
    ]
    member.open("/password").submit(current=PASSWORD, password="a newer password").ok()
    assert elsewhere.open("/toolkits").path == "/sign-in"
    copy.http.cookies.update(member.http.cookies)
    assert copy.open("/toolkits").path == "/toolkits"
    member.post("/sign-out")
    assert copy.open("/toolkits").path == "/sign-in"


def test_every_page_needs_its_role(server, colleague):
    stranger = Person(server)
    for method in ("GET", "POST"):
        for path in paths_of(method, "member", "admin"):
            assert stranger.http.request(method, path).url.path == "/sign-in", path
    assert {colleague.open(path).status for path in paths_of("GET", "admin")} == {403}
    assert {colleague.post(path).status for path in paths_of("POST", "admin")} == {403}


def test_every_form_refuses_a_forged_request(admin, colleague):
    own, others = (person.open("/new/toolkit").value("csrf") for person in (admin, colleague))
    forgeries = [({}, {}), ({"csrf": others}, {}), ({"csrf": own}, {"sec-fetch-site": "same-site"})]
    for path in paths_of("POST", "anyone", "member", "admin"):
        for data, headers in forgeries:
            refused = admin.http.post(path, data=data, headers=headers)
            assert (refused.status_code, "came from another site" in refused.text) == (403, True), path


def test_disabling_ends_a_members_keys_and_the_last_admin_stays(server, admin, member):
    key = member.agent("filedList").ok().submit().key
    assert server.rest(key).get("/tools").status_code == 200
    admin.post(f"/members/{member.name}", do="disable").ok()
    assert (member.open("/toolkits").path, sign_in(server, member.name).status) == ("/sign-in", 422)
    assert server.rest(key).get("/tools").status_code == 401
    assert "only admin" in admin.post("/members/ada", do="role", role="member").text
    assert f"member.disable {member.name}" in admin.open("/audit").text


def test_an_operator_lets_in_someone_who_is_locked_out(server, member):
    link = server.command("member", "link", member.name, "--url", server.url).stdout.strip()
    assert Person(server).open(link).submit(password="a second password").path == "/toolkits"
    assert member.open("/toolkits").path == "/sign-in"
    assert re.search(rf"{member.name} +member +active", server.command("member", "list").stdout)
