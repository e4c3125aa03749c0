"""A part of the URL that differs for each account."""

from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.server import running_server
from support.upstream import Answer
from toolcrib import DefinitionError, UsageError
from toolcrib.core.variables import Variable, checked_values, filled_url

BAD = ["evil.example/", "a@b", "..", "a.b", "a:1", "a/b", "a#", "a?", "a\\b", "a b", "{x}", "客服", "a" * 64]


@pytest.fixture
def desk(workspace, upstream):
    def write(tool=None, **keys):
        site = f"http://{{subdomain}}.desk.localhost:{urlsplit(upstream.url).port}"
        toolkit = {"base_url": f"{site}/api", "per_user": True, "headers": {"X-Site": "{subdomain}"}}
        toolkit |= {"variables": {"subdomain": {"description": "Your site."}}} | keys
        me = {"toolkit": "desk", "description": "Me.", "api": "GET /me"} | (tool or {})
        return workspace.write({"tools/desk.json": {"toolkits": {"desk": toolkit}, "tools": {"me": me}}})

    return write


def host_of(crib, upstream, user, **more):
    assert (result := crib.execute("me", user_id=user, **more)).successful, result
    return upstream.seen[-1].headers["host"].partition(".")[0]


def test_each_account_reaches_its_own_site(desk, upstream):
    workspace = desk()
    assert (
        "--var subdomain=VALUE. Your site."
        in workspace.run("connect", "desk", "--user", "ann", status=2).output
    )
    workspace.run("connect", "desk", "--user", "ann", "--var", "subdomain=acme", stdin="key-of-ann")
    pasted = f"http://zenith.desk.localhost:{urlsplit(upstream.url).port}/agent/tickets"
    (crib := workspace.crib()).connect_account("desk", "bob", "key-of-bob", variables={"subdomain": pasted})
    assert [host_of(crib, upstream, user) for user in ("ann", "bob")] == ["acme", "zenith"]
    assert upstream.seen[-1].headers["x-site"] == "zenith"
    assert "subdomain=acme" in workspace.run("accounts", "list").stdout
    brought = {"authScheme": "API_KEY", "val": {"api_key": "own-key", "subdomain": "third"}}
    assert host_of(crib, upstream, "cy", custom_connection_data=brought) == "third"


def test_a_value_that_could_lead_elsewhere_is_refused_by_name(desk):
    crib = (workspace := desk()).crib()
    for value in BAD:
        with pytest.raises(UsageError, match="The variable subdomain "):
            crib.connect_account("desk", "ann", "key", variables={"subdomain": value})
    words = ("connect", "desk", "--user", "ann", "--var")
    assert "The variable subdomain" in workspace.run(*words, "subdomain=a@b", status=2).output
    assert "Did you mean subdomain?" in workspace.run(*words, "subdomian=a", status=2).output
    assert crib.list_accounts() == []


@given(st.text("ab.:/@#?\\%-_ {}[]\t。", max_size=12), st.booleans())
def test_no_value_leaves_the_origins_or_the_base_path(value, has_allow):
    variables = {"x": Variable(allow=("https://*.desk.example",) * has_allow)}
    for url in ("https://{x}.desk.example/api/a", "https://a.desk.example/api/{x}/a", "https://{x}/api/a"):
        try:
            filled = urlsplit(filled_url(url, variables, checked_values({"x": value}, variables, [url])))
        except UsageError:
            continue
        assert filled.hostname.endswith(".desk.example") and not (filled.username or filled.query)
        assert filled.path.count("/") == url.count("/") - 2 and ".." not in filled.path.split("/")


def test_a_variable_that_could_name_any_server_is_an_error(desk):
    for url in ("https://{subdomain}/api", "https://api.{subdomain}.com"):
        with pytest.raises(DefinitionError, match="subdomain could point to any server"):
            desk(base_url=url).crib().sync()


def test_an_account_is_judged_against_todays_toolkit(desk, upstream):
    desk().crib().connect_account("desk", "ann", "key", variables={"subdomain": "acme"})
    narrowed = desk(variables={"subdomain": {"allow": ["https://other.desk.localhost"]}}).crib()
    assert "allows only" in narrowed.execute("me", user_id="ann").error
    gained = desk(variables={"subdomain": {}, "team": {}}).crib().execute("me", user_id="ann")
    assert gained.code == "not_connected" and "--var team=VALUE" in gained.error
    assert upstream.seen == []


def test_bound_takes_what_the_provider_says_of_the_account(desk, upstream):
    def whoami(seen):
        key = seen.headers["authorization"].removeprefix("Bearer ")
        return {"customer": {"id": len(key)}} if key != "wrong" else Answer({}, 401)

    upstream.on("GET /api/whoami", whoami)
    variables = {"subdomain": {}, "customer": {"from_request": "GET /whoami", "path": "customer.id"}}
    tool = {"parameters": [{"name": "of", "in": "query"}], "bound": {"of": "account.customer"}}
    crib = desk(tool, variables=variables).crib()
    with pytest.raises(UsageError, match="customer has no value, because GET /whoami answered 401"):
        crib.connect_account("desk", "ann", "wrong", variables={"subdomain": "acme"})
    crib.connect_account("desk", "ann", "key-of-ann", variables={"subdomain": "acme"})
    assert crib.execute("me", user_id="ann").data["query"] == {"of": "10"}
    assert crib.execute("me", {"of": "11"}, "ann").code == "invalid_arguments"
    assert crib.execute("me", user_id="bob").code == "not_connected"
    brought = {"authScheme": "API_KEY", "val": {"api_key": "k", "subdomain": "acme", "customer": "11"}}
    assert crib.execute("me", user_id="ann", custom_connection_data=brought).code == "forbidden"
    with pytest.raises(DefinitionError, match=r"no variable 'custmer'\. Did you mean customer"):
        desk(tool | {"bound": {"of": "account.custmer"}}, variables=variables).crib().sync()


def test_an_approval_for_one_site_does_not_hold_for_another(desk, upstream):
    workspace = desk(require_approval=["*"])
    with running_server(workspace.root) as server:
        rest = server.rest(admin=True)
        state = {"authScheme": "API_KEY", "val": {"api_key": "key", "subdomain": "acme"}}
        asked = {"toolkit_slug": "desk", "connection": {"user_id": "ann", "state": state}}
        account = rest.post("/connected_accounts", json=asked).json()["id"]

        def call():
            return rest.post("/tools/execute/me", json={"user_id": "ann"}).json()

        rest.post(f"/approvals/{call()['data']['approval_id']}/approve", json={}).raise_for_status()
        state["val"]["subdomain"] = "zenith"
        rest.patch(f"/connected_accounts/{account}", json={"connection": {"state": state}}).raise_for_status()
        assert (call()["code"], upstream.seen) == ("approval_required", [])
