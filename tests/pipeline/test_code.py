"""Tools with Python, their `ctx`, and shaping."""

import asyncio
import json
import threading

import pytest

from support.upstream import Answer
from toolcrib import AsyncToolcrib, ConflictError, Context, Toolcrib

pytestmark = pytest.mark.anyio


def tool(**keys):
    return {"toolkit": "shop", "description": "A tool.", **keys}


@pytest.mark.parametrize(("define", "wait"), [("def", ""), ("async def", "await")])
def test_hooks_run_in_order_with_all_of_ctx(shop, upstream, define, wait):
    code = f"""
        {define} before(args, ctx):
            return {{"id": args["id"] + "!"}}

        {define} handle(results, args, ctx):
            ctx.progress("Half way")
            ctx.files.write("out/note.txt", "é")
            return {{
                "paths": [results["one"]["path"], results["two"]["path"]],
                "api": ({wait} ctx.api.post("/more", json=args)).status_code,
                "http": ({wait} ctx.http.get("{upstream.url}/open")).json()["path"],
                "call": ({wait} ctx.call("inner", {{}})).data["path"],
                "who": [ctx.user_id, ctx.agent, ctx.options, ctx.files.read("out/note.txt"), ctx.deadline > 0],
            }}

        {define} after(result, args, ctx):
            return {{"all": result}}
    """
    hooks = {"preprocess": "_code.py:before", "handler": "_code.py:handle", "postprocess": "_code.py:after"}
    shop.write({"tools/_code.py": code}).tools(
        outer=tool(api={"one": "GET /1/{id}", "two": "GET /2"}, options={"a": 1}, mapping="all", **hooks),
        inner=tool(api="GET /inner"),
    )
    shop.agent(tools=["outer", "inner"], allowed_domains=["127.0.0.1"], allowed_paths=["out"])
    crib, heard = shop.crib(), []
    result = crib.execute("outer", {"id": "x"}, "ann", "support", on_progress=heard.append)
    who = ["ann", "support", {"a": 1}, "é", True]
    assert result.data == {
        "paths": ["/1/x%21", "/2"],
        "api": 200,
        "http": "/open",
        "call": "/inner",
        "who": who,
    }
    assert heard == ["Half way"]
    assert [(row.parent, row.user_id) for row in crib.logs(tool="inner")] == [(result.log_id, "ann")]


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("return 1 / 0", "ZeroDivisionError at tools/_code.py:3"),
        ("raise SystemExit(1)", "SystemExit"),
        ("return object()", "JSON cannot represent"),
        ("time.sleep(5)", "did not finish in time"),
        ("return ctx.call('run', {})", "at most 8 deep"),
    ],
)
def test_what_goes_wrong_in_code_is_a_failed_result(shop, body, error):
    shop.write({"tools/_code.py": f"import time\ndef run(results, args, ctx):\n    {body}"})
    result = shop.tools(run=tool(handler="_code.py:run", timeout=2)).crib().execute("run")
    assert not result.successful and error in result.error


async def test_a_slow_function_holds_up_no_other_call():
    gate = threading.Event()
    async with AsyncToolcrib() as crib:
        crib.register(lambda: gate.wait(20), slug="slow", description="Wait.")
        crib.register(lambda: gate.set(), slug="quick", description="Open the gate.")
        results = await asyncio.gather(*(crib.execute("slow") for _ in range(50)), crib.execute("quick"))
    assert [result.data for result in results[:-1]] == [{"result": True}] * 50


async def test_register_takes_methods_and_definitions_and_blocks_inside_a_loop():
    class Till:
        rate = 0.25

        def gross(self, net: float, ctx: Context, round_up: bool = False) -> float:
            """Add tax.

            Args:
                net: The price without it.
            """
            return net * (1 + self.rate)

    with Toolcrib() as crib:
        made = crib.register(Till().gross)
        assert made.input_parameters["required"] == ["net"] and made.description == "Add tax."
        assert made.input_parameters["properties"]["net"] == {
            "type": "number",
            "description": "The price without it.",
        }
        assert crib.execute("gross", {"net": 8}).data == {"result": 10}
        error = crib.execute("gross", {"net": "much", "round_up": 3, "extra": 1}).error
        assert all(name in error for name in ("net", "round_up", "extra"))
        definition = {
            "slug": "echo",
            "description": "Echo.",
            "parameters": [{"name": "a-b", "required": True}],
        }
        crib.register(definition, lambda **arguments: arguments)
        assert crib.execute(
            "echo", {next(iter(crib.get_tool("echo").input_parameters["properties"])): "x"}
        ).successful
        assert [tool.slug for tool in crib.list_tools()] == ["echo", "gross"]


def test_register_cannot_take_a_files_slug(shop):
    with pytest.raises(ConflictError, match="has a tool get"):
        shop.tools(get=tool(api="GET /a")).crib().register(lambda: 1, slug="GET", description="Mine.")


def test_a_template_words_replies_and_errors_and_the_log_keeps_both(shop, upstream):
    template = (
        "{% if response.status_code == 200 %}{{ response.json.order }}"
        "{% else %}Error: {{ response.raw_data }}{% endif %}"
        " ({{ response.headers['CONTENT-type'] }}, {{ args.id | upper }})"
    )
    upstream.on("GET /a", {"order": 7})
    upstream.on("GET /b", Answer("gone", 404))
    crib = shop.tools(get=tool(api="GET /{id}", template=template)).crib()
    assert crib.execute("get", {"id": "a"}).data == {"result": "7 (application/json, A)"}
    [row] = crib.logs()
    assert (json.loads(row.reply), json.loads(row.result)["result"][0]) == ({"order": 7}, "7")
    failed = crib.execute("get", {"id": "b"})
    assert not failed.successful and failed.data["result"].startswith("Error: gone")


ROWS = list(range(25))
PAGERS = {
    "page": ({}, lambda q: ROWS[(int(q.get("page", 1)) - 1) * 10 :][:10]),
    "offset": ({"param": "skip"}, lambda q: {"total": 25, "items": ROWS[int(q.get("skip", 0)) :][:10]}),
    "cursor": (
        {"next": "meta.next"},
        lambda q: {
            "items": ROWS[(n := int(q.get("cursor", 0))) : n + 10],
            "meta": {"next": n + 10 if n < 20 else None},
        },
    ),
}


@pytest.mark.parametrize("by", PAGERS)
def test_pages_are_joined_and_an_incomplete_list_says_so(shop, upstream, by):
    rule, page = PAGERS[by]
    upstream.on("GET /rows", lambda seen: page(seen.query))
    shop.tools(
        every=tool(api="GET /rows", paginate={"by": by, **rule}),
        some={"extends": "every", "paginate": {"max_pages": 2}},
    )
    crib = shop.crib()
    whole, part = crib.execute("every").data, crib.execute("some").data
    assert whole.get("items", whole.get("result")) == ROWS and "_incomplete" not in whole
    assert "first 20 items" in part["_incomplete"]
