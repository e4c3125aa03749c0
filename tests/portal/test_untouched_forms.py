"""Whatever REST stored, an edit form that is saved untouched in a real browser changes nothing."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.portal import chromium, unique
from support.workspace import description
from toolcrib.store.documents import Documents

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
    return server.rest(admin=True)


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
        page.goto(path)
        with page.expect_navigation():
            page.get_by_role("button", name="Save", exact=True).click()
        assert page.locator(".note.good").count() == 1, (path, page.locator("main").inner_text())
        assert stored() == before, path
