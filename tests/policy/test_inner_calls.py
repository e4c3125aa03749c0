"""A call inside a call inherits the caller's credential, the deadline and the dry run."""

import base64

import pytest

OWN = {"parameters": [{"name": "Authorization", "value": "Bearer my-own-token", "in": "header"}]}
CODE = """
    import time

    from toolcrib import Content, Context, tool


    @tool(read_only=True, timeout=5)
    def relay(ctx: Context, slugs: list[str]) -> list:
        return [ctx.call(slug).to_dict() for slug in slugs]


    @tool(read_only=True, timeout=600)
    def seconds_left(ctx: Context) -> float:
        return ctx.deadline - time.monotonic()


    @tool(read_only=True, secrets=["shop"])
    def attach(ctx: Context) -> Content:
        return Content.of_text(f"key={ctx.secrets['shop']};", name=ctx.secrets["shop"])
"""
HOOKS = """
    def look_up(args, ctx):
        return {"id": ctx.api.get("/lookup").json()["path"]}

    def ask(args, ctx):
        return {"id": ctx.call("orders").data["path"]}

    def note(result, args, ctx):
        ctx.api.post("/seen")

    def trim(result, args, ctx):
        return {"user": ctx.user_id, "more": ctx.api.get("/more").ok}
"""


@pytest.fixture
def crib(workspace, upstream, other):
    toolkits = {
        "shop": {"base_url": upstream.url, "secret": "shop"},
        "bank": {"base_url": other.url, "secret": "bank"},
        "open": {"base_url": other.url},
    }
    hooked = {"toolkit": "shop", "api": "GET /hooked", "parameters": [{"name": "id"}]}
    tools = {
        "orders": {"toolkit": "shop", "api": "GET /orders"},
        "balance": {"toolkit": "bank", "api": "GET /balance"},
        "rates": {"toolkit": "open", "api": "GET /rates"},
        **{name: hooked | {"preprocess": f"_hooks.py:{name}"} for name in ("look_up", "ask")},
        **{name: hooked | {"postprocess": f"_hooks.py:{name}"} for name in ("note", "trim")},
    }
    workspace.write(
        {
            "tools/all.json": {"toolkits": toolkits, "tools": tools},
            "tools/code.py": CODE,
            "tools/_hooks.py": HOOKS,
        }
    )
    crib = workspace.agent(tools=["note", "trim"], read_only=True).crib()
    for name in ("shop", "bank"):
        crib.set_secret(name, f"the-{name}-token", "bearer")
    return crib


def sent(upstream):
    return [seen.headers.get("authorization") for seen in upstream.seen]


def batch(*slugs):
    return {"tools": [{"tool_slug": slug} for slug in slugs]}


def test_a_brought_credential_goes_with_inner_calls(crib, upstream):
    crib.execute("relay", {"slugs": ["orders"]}, custom_auth_params=OWN)
    crib.execute("call_tools", batch("orders", "orders"), custom_auth_params=OWN)
    assert sent(upstream) == ["Bearer my-own-token"] * 3


def test_it_goes_to_no_other_toolkit_and_no_shared_secret_stands_in(crib, other):
    results = crib.execute("relay", {"slugs": ["orders", "balance", "rates"]}, custom_auth_params=OWN).data[
        "result"
    ]
    assert [result["successful"] for result in results] == [True, False, True]
    assert crib.execute("call_tools", batch("orders", "rates"), custom_auth_params=OWN).code == "credential"
    assert sent(other) == [None]


def test_its_caller_may_name_its_toolkit(crib, upstream, other):
    data = {"authScheme": "BEARER_TOKEN", "val": {"token": "my-own-token"}, "toolkitSlug": "shop"}
    crib.execute("call_tools", batch("rates", "orders"), custom_connection_data=data)
    assert (sent(upstream), sent(other)) == (["Bearer my-own-token"], [None])


def test_a_chosen_account_goes_with_inner_calls_to_its_toolkit(crib, upstream, other):
    first = crib.connect_account("shop", "user-1", "first-account")
    crib.connect_account("shop", "user-1", "second-account")
    crib.execute("call_tools", batch("orders", "balance"), "user-1", connected_account_id=first.id)
    assert (sent(upstream), sent(other)) == (["Bearer first-account"], ["Bearer the-bank-token"])


def test_an_inner_call_ends_no_later_than_its_parent(crib):
    assert crib.execute("relay", {"slugs": ["seconds_left"]}).data["result"][0]["data"]["result"] <= 5
    assert (
        crib.execute("call_tools", batch("seconds_left")).data["results"][0]["response"]["data"]["result"]
        > 500
    )


@pytest.mark.parametrize(("slug", "path"), [("look_up", "/lookup"), ("ask", "/orders")])
def test_a_dry_run_sends_nothing_that_preprocess_asks_for(crib, upstream, slug, path):
    [request] = crib.execute(slug, dry_run=True).data["requests"]
    assert (request["url"], request["headers"]["Authorization"], upstream.seen) == (
        upstream.url + path,
        "***",
        [],
    )
    assert crib.execute(slug).data["query"] == {"id": path}


def test_a_file_that_code_returns_is_masked(crib):
    [file] = crib.execute("attach").content
    assert (file.name, base64.b64decode(file.content_base64)) == ("***", b"key=***;")


def test_a_postprocess_that_may_write_is_not_read_only(crib, upstream):
    assert [tool.slug for tool in crib.list_tools(agent="support")] == ["trim"]
    assert crib.execute("note").successful and upstream.seen[-1].method == "POST"
