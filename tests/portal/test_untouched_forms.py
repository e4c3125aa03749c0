"""Whatever REST stored, an edit form that is saved untouched in a real browser changes nothing."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.portal import chromium, unique
from support.tls import Identity, key_pem, new_key
from support.workspace import description
from toolcrib.store.documents import Documents
from toolcrib.store.tables import secrets

texts = st.sampled_from(
    ["Plain.", " padded ", "two\nlines\n", "a, b", "1.10", "null", '<b>"é客"</b>', "\ttab"]
)


def some(**keys):
    return st.fixed_dictionaries(
        {},
        optional={
            key: value if isinstance(value, st.SearchStrategy) else st.sampled_from(value)
            for key, value in keys.items()
        },
    )


RULES = [
    "*",
    {"writes": True},
    [{"destructive": True}, "*", {"when": "q == 'x'", "approvers": "a b"}, {"writes": True}],
]
PRIVACY = {"redact": ["a.b", ["a, b", "*.c"]], "log_payloads": [True, False], "fails_when": ["a ==\n`1`"]}
TOOLKITS = some(
    name=texts,
    description=texts,
    origins=["https://b.example", ["https://b.example"]],
    require_approval=RULES,
    headers=[{"X-A": "1, 2"}],
    secret=["same"],
    oauth=["same-app"],
    per_user=[True, False],
    certificate=["same-certificate"],
    extra_secrets=["same", ["same", "unset"]],
    variables=[{"site": "1.10"}, {"site": {"default": "no", "description": " two\nlines"}}],
    oauth_options=[{"pkce": False, "scopes": "a, b", "scope_separator": ",", "rename": {"scope": ""}}],
    **PRIVACY,
)
TOOLS = some(
    description=texts,
    timeout=[1.255, 3600],
    read_only=[True, False],
    tags=["a"],
    bound=[{"q": "user_id"}],
    template=[" {{ response.text }}\n"],
    headers=[{"X-B": "é"}],
    **PRIVACY,
)
AGENTS = some(
    description=texts,
    instructions=texts,
    users=["ann", ["a*", "b"]],
    require_approval=RULES,
    rate_limit=["5 per 10 seconds"],
    fixed=st.fixed_dictionaries({"r": texts}),
    bound=[{"q": "user.email"}],
    read_only=[False],
    enabled=[True, False],
    self_approval=[True],
    discovery=[True],
    max_output_bytes=[2048],
    allowed_domains=["a.example"],
    allowed_paths=["data"],
)
CLIENT = {
    "scopes": ["a, b", ["https://a.example/x"]],
    "parameters": [{"a": " b=c ", "d": ""}],
    "scope_separator": [",", " "],
    "token_body": ["json"],
    "token_headers": [{"X-V": "1: 2"}],
    "rename": [{"scope": ""}],
    "prefix": ["", "Token", "v1-"],
    "rejected_when": ["error == 'x'"],
}
CLIENT_OF = {"client_id": "id", "token_url": "https://id.example/token?a=b"}
SECRETS = {  # for each kind: its hidden part, the fields that it needs, and the others
    "api-key": ("hush", {"header": "X-Key"}, some(prefix=["Token", "v1-", "a b "])),
    "client-credentials": ("hush", CLIENT_OF, some(**CLIENT)),
    "oauth-app": (
        "hush",
        CLIENT_OF,
        some(**CLIENT, pkce=[True, False], authorize_url=["https://{site}.a.example/"], revoke_with=["json"]),
    ),
    "aws-sigv4": (
        "AWS_ACCESS_KEY_ID=a\nAWS_SECRET_ACCESS_KEY=hush",
        {"region": "r", "service": "s3"},
        some(),
    ),
    "client-certificate": (Identity("same").pem, {}, some()),
    "hmac": (
        "hush",
        {"string_to_sign": "{method}\\n {body}", "send_headers": {"X-S": "t={timestamp},v={signature}"}},
        some(digest=["sha512"], key_id=["id"], signature_as=["base64"]),
    ),
    "jwt": (
        key_pem(new_key()),
        {},
        some(issuer=["1.10"], lifetime=[90.5, 600], claims=[{"a": "b"}], prefix=[""]),
    ),
}
PARAMETERS = [
    {"name": name, "in": "query", "description": "two\nlines", "schema": {"type": "string"}} for name in "qr"
]


@pytest.fixture(scope="module")
def page(server, admin):
    with chromium() as browser:
        context = browser.new_context(base_url=server.url)
        context.add_cookies(
            [{"name": "toolcrib", "value": admin.http.cookies["toolcrib"], "url": server.url}]
        )
        yield context.new_page()


@pytest.fixture(scope="module")
def rest(server):
    rest = server.rest(admin=True)
    for name, kind in (
        ("same", "api-key"),
        ("same-app", "oauth-app"),
        ("same-certificate", "client-certificate"),
    ):
        value, fields, _ = SECRETS[kind]
        rest.put(f"/secrets/{name}", json={"type": kind, "value": value, "fields": fields}).raise_for_status()
    return rest


def save(page, path, button="Save"):
    page.goto(path)
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()
    assert page.locator(".note.good").count() == 1, (path, page.locator("main").inner_text())


@settings(max_examples=8, suppress_health_check=list(HealthCheck), phases=["generate"])
@given(TOOLKITS, TOOLS, TOOLS, AGENTS)
def test_a_form_that_is_saved_untouched_changes_nothing(server, rest, page, toolkit, written, edit, agent):
    name = unique("same")
    own, imported = f"{name}_own", f"{name.upper()}_FIND"
    tools = {
        own: {"api": "PUT /own", "parameters": PARAMETERS} | written,
        imported: {"extends": imported, "important": True} | edit,
    }
    spec = description("https://a.example/v1", find=("GET /find", {"parameters": PARAMETERS}))
    toolkit = toolkit | ({"base_url": "https://a.example/v1"} if "origins" in toolkit else {})
    rest.put(
        f"/toolkits/{name}", json={"toolkit": toolkit, "tools": tools, "openapi": spec}
    ).raise_for_status()
    rest.put(f"/agents/{name}", json={"tools": [own, f"{name}_F*"]} | agent).raise_for_status()

    def stored():
        with server.database() as database:
            return [Documents(database).get(kind, name).draft.file for kind in ("toolkit", "agent")]

    before, kit = stored(), f"/toolkits/{name}"
    forms = [f"{kit}/settings", f"{kit}/authentication", f"/agents/{name}/tools", "/members/ada"]
    forms += [f"{kit}/tools/{slug}/{part}" for slug in tools for part in ("definition", "transformation")]
    for path in forms:
        save(page, path)
        assert stored() == before, path


@settings(max_examples=4, suppress_health_check=list(HealthCheck), phases=["generate"])
@given(
    st.fixed_dictionaries({kind: more for kind, (_, _, more) in SECRETS.items()}),
    some(expires=["2090-05-06T10:00"]),
)
def test_so_does_a_secrets_form(server, rest, page, more, expiry):
    def stored():
        with server.database() as database, database.read() as connection:
            return connection.execute(secrets.select()).all()

    for kind, (value, fields, _) in SECRETS.items():
        asked = {"type": kind, "value": value, "fields": fields | more[kind]} | expiry
        rest.put(f"/secrets/same-{kind}", json=asked).raise_for_status()
        before = stored()
        save(page, f"/secrets/same-{kind}", "Save the secret")
        assert stored() == before and "hush" not in page.content(), kind


def test_an_accounts_form_starts_from_its_variables(rest, page):
    name = unique("same")
    toolkit = {"base_url": "https://{site}.a.example", "per_user": True, "variables": {"site": {}}}
    rest.put(f"/toolkits/{name}", json={"toolkit": toolkit}).raise_for_status()
    state = {"authScheme": "BEARER_TOKEN", "val": {"token": "hush", "site": "acme"}}
    rest.post(
        "/connected_accounts", json={"toolkit_slug": name, "connection": {"user_id": "ada", "state": state}}
    )
    page.goto(f"/toolkits/{name}/connect")
    page.get_by_label("Token").fill("another")
    with page.expect_navigation():
        page.get_by_role("button", name="Connect", exact=True).click()
    found = rest.get("/connected_accounts", params={"toolkit_slugs": name}).json()["items"]
    assert [account["variables"] for account in found] == [{"site": "acme"}]
