"""Editing a secret in Chromium: the form starts from what is stored, and changes only what was changed."""

import hmac
from base64 import b64encode

import pytest
from playwright.sync_api import expect

from support.portal import chromium, press, signed_in_page, unique
from support.tls import Identity, key_pem
from support.upstream import serve

HIDDEN = "hush-hush-hush"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, admin):
    with signed_in_page(browser, admin) as opened:
        yield opened


@pytest.fixture(scope="module")
def rest(server):
    return server.rest(admin=True)


class InUse:
    """A secret that a toolkit of the portal carries."""

    def __init__(self, admin, rest, upstream, kind, value=HIDDEN, expires=None, **fields):
        self.name, self._admin, self._rest, self._upstream = unique("key"), admin, rest, upstream
        self.url = f"/secrets/{self.name}"
        asked = {"type": kind, "value": value, "fields": fields, "expires": expires}
        rest.put(self.url, json=asked).raise_for_status()
        self.kit = admin.toolkit(upstream.url)
        self.tool = admin.tool(self.kit)
        admin.open(f"{self.kit}/authentication").submit(mode="existing", existing=self.name).ok()

    def record(self):
        return next(each for each in self._rest.get("/secrets").json()["items"] if each["name"] == self.name)

    def sent(self):
        assert "Succeeded" in (text := self._admin.open(self.tool).submit().text), text
        return self._upstream.seen[-1]


def save(page, notice="is changed"):
    press(page, "Save the secret")
    expect(page.locator(".note.good")).to_contain_text(notice)


def field(page, name):
    return page.locator(f'[name="{name}"]:enabled')


def test_a_new_key_keeps_its_place_its_prefix_and_its_expiry(page, admin, rest, upstream):
    secret = InUse(admin, rest, upstream, "api-key", expires="2090-05-06T10:00:00", query="k", prefix="v1-x ")
    before = secret.record()
    page.goto(secret.url)
    expect(field(page, "api-key.sent_in")).to_have_value("query")
    expect(field(page, "expires")).to_have_value("2090-05-06")
    assert HIDDEN not in page.content()
    field(page, "api-key.value").fill("another-key")
    save(page)
    assert secret.sent().query == {"k": "v1-x another-key"}
    assert secret.record()["expires_at"] == before["expires_at"]

    page.goto(secret.url)
    field(page, "api-key.sent_in").select_option("header")
    field(page, "api-key.prefix").fill("")
    save(page)
    assert (secret.sent().headers["k"], secret.sent().query) == ("another-key", {})


def test_a_later_expiry_keeps_the_password(page, admin, rest, upstream):
    secret = InUse(admin, rest, upstream, "basic", expires="2020-01-01", username="ann")
    page.goto(secret.url)
    field(page, "expires").fill("2091-01-01")
    save(page)
    assert secret.sent().headers["authorization"] == f"Basic {b64encode(f'ann:{HIDDEN}'.encode()).decode()}"


def test_a_key_that_is_sent_as_the_user_name_is_not_shown(admin, rest, upstream):
    secret = InUse(admin, rest, upstream, "basic", value="", username=HIDDEN)
    assert HIDDEN not in admin.open(secret.url).html
    admin.open(secret.url).submit(expires="2091-01-01").ok()
    assert secret.sent().headers["authorization"] == f"Basic {b64encode(f'{HIDDEN}:'.encode()).decode()}"


def test_saving_any_kind_untouched_changes_nothing(page, admin, rest, upstream):
    client = {"token_url": upstream.url, "client_id": "id", "scopes": "a b", "parameters": {"audience": "x"}}
    for kind, value, fields in [
        ("api-key", HIDDEN, {"cookie": "id"}),
        ("bearer", HIDDEN, {}),
        ("basic", HIDDEN, {"username": "ann"}),
        ("key-value", {"A": HIDDEN, "B": "b"}, {"in_query": "B"}),
        ("client-credentials", HIDDEN, client | {"client_auth": "body"}),
        ("oauth-app", HIDDEN, client | {"authorize_url": upstream.url}),
        ("login", {"pass": HIDDEN}, {"url": upstream.url, "lifetime": 90.5, "prefix": "", "method": "PUT"}),
    ]:
        secret = InUse(admin, rest, upstream, kind, value, "2090-01-01", **fields)
        before = secret.record()
        page.goto(secret.url)
        assert HIDDEN not in page.content()
        save(page, "Nothing was changed")
        assert secret.record() == before


def test_fields_that_the_form_lacks_are_kept_and_another_server_needs_the_password(admin, rest, upstream):
    upstream.on("POST /login", {"token": "a-token"})
    login = {"url": f"{upstream.url}/login", "headers": {"X-App": "app"}}
    secret = InUse(admin, rest, upstream, "login", {"pass": HIDDEN}, **login)
    admin.open(secret.url).submit({"login.header": "X-Session"}).ok()
    assert secret.sent().headers["x-session"] == "a-token"
    assert (upstream.seen[-2].headers["x-app"], upstream.seen[-2].json) == ("app", {"pass": HIDDEN})
    with serve() as other:
        refused = admin.open(secret.url).submit({"login.url": other.url})
    assert refused.invalid == ["login.url"] and "enter the secret value again" in refused.text


def test_changing_the_kind_of_a_secret_in_use_warns_first(page, admin, rest, upstream):
    secret = InUse(admin, rest, upstream, "api-key", header="X-Key")
    refused = admin.open(secret.url).submit({"kind": "bearer", "bearer.value": "a-token"})
    assert (refused.status, secret.record()["kind"]) == (409, "api-key") and "a-token" not in refused.html
    page.goto(secret.url)
    field(page, "kind").select_option("bearer")
    field(page, "bearer.value").fill("a-token")
    expect(page.locator(".note.warn:visible")).to_contain_text("although this secret is in use")
    press(page, "Save the secret")
    assert secret.record()["kind"] == "api-key"
    field(page, "new_kind").check()
    save(page)
    assert secret.sent().headers["authorization"] == "Bearer a-token"


def test_each_signing_kind_is_typed_into_the_form_and_used(page, admin, upstream):
    ann, bob = Identity("ann"), Identity("bob")
    keys = f"AWS_ACCESS_KEY_ID=id\nAWS_SECRET_ACCESS_KEY={HIDDEN}"
    signing = {
        "secret": HIDDEN,
        "string_to_sign": "{method}",
        "send_headers": "Authorization=HMAC {signature}",
    }
    kit = admin.toolkit(upstream.url)
    tool = admin.tool(kit)

    def store(kind, fields):
        page.goto(f"{kit}/authentication")
        page.get_by_label("A new secret").first.check()
        field(page, "secret_name").fill(unique("signer"))
        field(page, "kind").select_option(kind)
        for name, text in fields.items():
            field(page, f"{kind}.{name}").fill(text)
        with page.expect_navigation():
            press(page, "Save")
        assert HIDDEN not in page.content() and "PRIVATE KEY" not in page.content()
        return page.locator("main").inner_text()

    for kind, fields, start in [
        (
            "aws-sigv4",
            {"region": "eu-west-1", "service": "s3", "values": keys},
            "AWS4-HMAC-SHA256 Credential=id/",
        ),
        ("hmac", signing, f"HMAC {hmac.digest(HIDDEN.encode(), b'GET', 'sha256').hex()}"),
        ("jwt", {"key": key_pem(ann.key), "issuer": "me"}, "Bearer eyJ"),
    ]:
        assert "Saved" in store(kind, fields)
        admin.open(tool).submit()
        assert upstream.seen[-1].headers["authorization"].startswith(start)
    assert "does not match" in store("client-certificate", {"pem": ann.certificate + key_pem(bob.key)})
    assert "Saved" in store("client-certificate", {"pem": ann.pem})
