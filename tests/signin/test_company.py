"""Company sign-in against a scripted provider, for the answers that a real one will not give."""

import time
from urllib.parse import parse_qsl

import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import ECKey, OctKey
from sqlalchemy import delete, update

from support.leaks import assert_nowhere
from support.portal import PASSWORD, Person, unique, welcome_link
from support.server import eventually, running_server, write_files
from support.signin import PlainClient, query_of
from support.upstream import Answer, serve
from toolcrib.store.portal_tables import people
from toolcrib.store.tables import tickets

KEY = ECKey.generate_key("P-256", auto_kid=True)
CLIENT_SECRET = "the-client-secret-is-long-enough-to-sign"


class Company:
    def __init__(self, provider, server):
        self.provider, self.server = provider, server
        self.asked_about, self.refusals = [], {}  # by name

    def answer(self, asked, name, key=KEY, **changes):
        """Scripts the provider's answer to that request, and gives the path that it would send the browser to."""
        now = int(time.time())
        claims = {"iss": self.provider.url, "aud": "portal", "sub": f"id-{name}", "preferred_username": name}
        claims |= {"nonce": asked["nonce"], "iat": now, "exp": now + 600} | changes
        header = {"alg": "ES256" if isinstance(key, ECKey) else "HS256", "kid": KEY.kid}

        def token(seen):
            if "refresh_token" in (form := dict(parse_qsl(seen.body.decode()))):
                self.asked_about.append(whose := form["refresh_token"].removeprefix("hidden-of-"))
                return self.refusals.get(whose, {"access_token": "a"})
            assert create_s256_code_challenge(form["code_verifier"]) == asked["code_challenge"]
            tokens = {"id_token": jwt.encode(header, claims, key), "access_token": "a"}
            return tokens if "tokenless" in name else tokens | {"refresh_token": f"hidden-of-{name}"}

        self.provider.on("POST /token", token)
        return f"/sign-in/callback?code=c&state={asked['state']}"

    def begin(self, browser, destination="/"):
        sent = browser.http.get("/sign-in/company", params={"next": destination}, follow_redirects=False)
        return query_of(sent.headers["location"])

    def sign_in(self, name, **changes):
        browser = Person(self.server, name)
        return browser, browser.open(self.answer(self.begin(browser), name, **changes))


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    with serve() as provider:
        ends = {
            f"{name}_endpoint": f"{provider.url}/{name}" for name in ("authorization", "token", "userinfo")
        }
        provider.on(
            "GET /.well-known/openid-configuration",
            {"issuer": provider.url, "jwks_uri": f"{provider.url}/keys", **ends},
        )
        provider.on("GET /keys", {"keys": [KEY.as_dict(private=False)]})
        settings = f"sign_in_issuer: {provider.url}\nsign_in_members: [staff*]\nsign_in_admins: [boss]"
        tool = (
            f"api: 'GET {provider.url}/me', parameters: [{{name: to, in: query}}], bound: {{to: user.email}}"
        )
        files = {"toolcrib.yaml": settings, "tools/me.yaml": f"tools: {{ping: {{{tool}}}}}"}
        files["agents/desk/agent.yaml"] = "{tools: [ping], users: ['*']}"
        with running_server(write_files(tmp_path_factory.mktemp("company"), files)) as server:
            assert "/welcome/" not in server.output
            assert "toolcrib secret set sign-in" in Person(server).open("/sign-in/company").text
            server.command(
                "secret", "set", "sign-in", "--type", "basic", "--username", "portal", stdin=CLIENT_SECRET
            )
            yield Company(provider, server)


def is_signed_in(browser):
    return browser.open("/toolkits").path == "/toolkits"


def test_the_lists_say_who_joins_and_as_what(company):
    assert company.sign_in("boss")[0].open("/members").status == 200
    assert company.sign_in("Staff.One")[0].open("/members").status == 403
    browser, page = company.sign_in("visitor")
    assert "visitor is not a member here" in page.text
    assert not is_signed_in(browser)


@pytest.mark.parametrize(
    "fault",
    [
        {"iss": "https://elsewhere.example"},
        {"aud": "another-client"},
        {"nonce": "of-another-sign-in"},
        {"exp": 1},
        {"key": ECKey.generate_key("P-256")},
        {"key": OctKey.import_key(CLIENT_SECRET)},
    ],
)
def test_an_id_token_that_cannot_be_believed_is_refused(company, fault):
    browser, page = company.sign_in("boss", **fault)
    assert "could not be verified" in page.text
    assert not is_signed_in(browser)


def test_the_providers_answer_works_once_and_in_its_own_browser(company):
    browser, other = Person(company.server), Person(company.server)
    assert other.open(company.answer(company.begin(browser), "boss")).status == 403
    back = company.answer(company.begin(browser, "/secrets"), "boss")
    assert browser.open(back).path == "/secrets"
    assert browser.open(back).status == 403
    assert not is_signed_in(other)


def test_a_name_that_changes_hands_opens_no_account(company):
    name = unique("staff")
    company.sign_in(name)
    browser, page = company.sign_in(name, sub="someone-else")
    assert (page.status, is_signed_in(browser)) == (403, False)
    assert f"user {name}" in company.sign_in("renamed", sub=f"id-{name}")[0].open("/accounts").text


def test_an_address_is_a_name_only_once_verified(company):
    claims = {"preferred_username": None, "email": "staff@corp.example"}
    assert company.sign_in("x", **claims)[1].status == 403
    assert "staff@corp.example" in company.sign_in("x", **claims, email_verified=True)[1].ok().text


def test_bound_takes_only_an_address_that_the_provider_has_verified(company):
    def sent(name, **claims):
        company.sign_in(name, **claims)[1].ok()
        result = company.server.rest().post("/tools/execute/ping", json={"user_id": name}).json()
        return result["data"]["query"]["to"] if "data" in result else result["error"]["slug"]

    name = "staff.cy@corp.example"  # a user name that looks like an address
    assert sent(name, email="boss@corp.example") == "forbidden"
    company.provider.on(
        "GET /userinfo", {"sub": f"id-{name}", "email": "cy@corp.example", "email_verified": True}
    )
    assert sent(name, email="boss@corp.example") == "cy@corp.example"
    assert sent(name, email="new@corp.example", email_verified=True) == "new@corp.example"


def test_someone_who_was_removed_at_the_provider_is_signed_out(company):
    names = ["staff.gone", "staff.tokenless", "staff.stays", "staff.outage"]
    browsers, client = [company.sign_in(name)[0] for name in names], PlainClient(company.server)
    tokens = [client.sign_in(browser) for browser in browsers]
    company.refusals = {
        "staff.gone": Answer({"error": "invalid_grant"}, 400),
        "staff.outage": Answer({}, 503),
    }
    company.server.command("secret", "rotate-key")
    with company.server.database() as database, database.transaction() as connection:
        connection.execute(update(people).where(people.c.name.in_(names)).values(signed_in_at=1))
        connection.execute(delete(tickets).where(tickets.c.kind == "company-recheck"))
    with running_server(company.server.root):  # it looks as soon as it starts
        eventually(lambda: len(company.asked_about) == 3 and not any(map(is_signed_in, browsers[:2])))
    assert [is_signed_in(browser) for browser in browsers] == [False, False, True, True]
    assert [client.refresh(each).status_code for each in tokens] == [400, 400, 200, 200]
    assert is_signed_in(company.sign_in("staff.tokenless")[0])
    assert_nowhere("hidden-of-", company.server.root, company.server.output)


def test_an_invitation_joins_whoever_signs_in_and_disabling_shuts_them_out(company):
    boss, guest = company.sign_in("boss")[0], Person(company.server)
    link = welcome_link(boss.open("/members").submit(name="guest").text)
    asked = query_of(guest.open(link).leave())
    assert "guest" in guest.open(company.answer(asked, "outsider")).ok().text
    assert guest.open(link).status == 404
    boss.post("/members/guest", do="disable").ok()
    assert not is_signed_in(guest)
    assert "disabled" in company.sign_in("outsider")[1].text


def test_passwords_are_off(company):
    boss, guest = company.sign_in("boss")[0], Person(company.server)
    link = welcome_link(boss.open("/members").submit(name=unique("guest")).text)
    guest.http.post(link, data=guest.open(link).fields() | {"password": PASSWORD})
    assert not is_signed_in(guest)
    assert boss.open("/password").status == 404


def test_a_provider_that_declines_or_fails_is_named(company):
    browser = Person(company.server)
    declined = browser.open("/sign-in/callback", state=company.begin(browser)["state"], error="access_denied")
    assert "declined the sign-in (access_denied)" in declined.text
    back = company.answer(company.begin(browser), "boss")
    company.provider.on("POST /token", Answer({"error": "invalid_client"}, 401))
    assert "answered 401 invalid_client" in browser.open(back).text
