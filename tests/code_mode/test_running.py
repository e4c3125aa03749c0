"""What code can do, and how it ends where it does what it may not."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.outside import program
from support.server import eventually
from support.upstream import Answer
from toolcrib import AsyncToolcrib, Tool
from toolcrib.dialects.signatures import short_signature, signature
from toolcrib.sources.code import sandbox


def test_only_the_last_value_and_the_prints_come_back_and_each_call_is_logged_inside(run, upstream):
    together = threading.Barrier(3, timeout=20)
    upstream.on("GET /orders", lambda seen: [{"of": seen.query["customer"], "at": together.wait()}])
    result = run(
        "pages = await asyncio.gather(*[call('listOrders', {'customer': c}) for c in 'abé'])\n"
        "print(len(pages), 'pages')\n"
        "list = [page['result'][0]['of'] for page in pages]\n"
        "'é', list"
    )
    assert result.data == {"result": ["é", ["a", "b", "é"]], "printed": "3 pages\n"}
    inside = [row for row in run.crib.logs() if row.parent == result.log_id]
    assert [(row.tool, row.user_id, row.agent) for row in inside] == [("listOrders", "ann", "support")] * 3


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("```python\r\n1 + 1\r\n```", 2),
        ("    x = 2\n    x * 2  # doubled", 4),
        ("x = 1", None),
        ("[(id, dir, type) for id, dir in [(1, 2)] for type in 'a'], type(1) is int", [[[1, 2, "a"]], True]),
        ("return {1}", [1]),
        ("if True:\n    return (1, 2)", [1, 2]),
        ("from collections import Counter\nCounter([('a', 1), ('a', 1)])", {"a, 1": 2}),
        (
            "import datetime\n[datetime.date(2026, 1, 2), float('nan'), {1: 2}.keys()]",
            ["2026-01-02", None, [1]],
        ),
        ("import time\ntime.sleep(0.01)\nawait asyncio.sleep(0.01)", None),
        ("def call(x):\n    return x + 1\ncall(call(1))", 3),
        ("f\"{(await call('listOrders', customer='a'))['path']}\"", "/orders"),
        ("async def main():\n    return (await call('listOrders'))['path']\nasyncio.run(main())", "/orders"),
        (
            "try:\n    await call('closeAccount')\nexcept ToolError as e:\n    r = str(e)[:34]\nr",
            "closeAccount failed (unknown_tool)",
        ),
    ],
)
def test_code_as_models_write_it(run, code, value):
    assert run(code).to_dict() | {"log_id": ""} == {
        "successful": True,
        "data": {"result": value},
        "error": None,
        "log_id": "",
    }


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("x = (1,", "SyntaxError"),
        ("{}['a']", "KeyError: a\n    {}['a']"),
        ("import socket", "only a few modules"),
        ("open('toolcrib.yaml').read()", "has no files"),
        ("import os; os.environ['PATH']", "has no files, network, environment or secrets"),
        ("import os; os.getenv('PATH')", "has no files, network, environment or secrets"),
        ("listOrders()", "await call(slug, arguments)"),
        ("call('listOrders')['result']", "Write `await`"),
        ("[call('listOrders')]", "not awaited"),
        ("def g(): yield 1", "subset of Python"),
        ("await asyncio.gather(call('listOrders'), call('closeAccount'))", "ToolError: closeAccount failed"),
        ("await call('run_code', {'code': '1'})", "unknown_tool"),
        ("f = lambda: f(); f()", "RecursionError"),
        ("'a' * 10**10", "more than 128 MB"),
        ("'a' * 20_000_000", "at most 10,000,000 characters"),
        ("await asyncio.gather(*[call('addNote') for _ in range(100_000)])", "at most 1,000 calls"),
    ],
)
def test_an_error_gives_its_line_and_its_cause(run, upstream, code, said):
    result = run(f"first = 1\n{code}")
    assert result.code == "tool_error" and result.error.startswith("Line 2: ") and said in result.error
    assert not any(seen.method == "POST" for seen in upstream.seen)
    assert run("1").data == {"result": 1}


def test_code_that_allocates_or_prints_without_end_is_stopped(run):
    assert "more than 128 MB" in run("x = [str(n) * 1000 for n in range(10**9)]").error
    assert "printed more than 1,000,000 bytes" in run("while True: print('a' * 1000)").error


def test_endless_code_is_stopped_while_other_calls_go_on(run, monkeypatch):
    monkeypatch.setitem(sandbox._LIMITS, "max_feed_duration_secs", 0.5)
    run("1")
    with ThreadPoolExecutor() as threads:
        endless = threads.submit(run, "while True:\n try:\n  while True: pass\n except BaseException: pass")
        assert run("(await call('listOrders'))['path']").successful and not endless.done()
    assert endless.result().code == "timeout" and "loop" in endless.result().error
    monkeypatch.setattr(sandbox, "RUN_SECONDS", 0.2)
    assert run("await asyncio.sleep(1e9)").code == run("import time\ntime.sleep(1e9)\n1").code == "timeout"


def test_a_worker_that_dies_is_replaced_and_the_writes_are_listed(run, upstream):
    pgrep = program("pgrep")

    def workers():
        found = subprocess.run([pgrep, "-P", str(os.getpid()), "monty"], capture_output=True, text=True)
        return set(map(int, found.stdout.split()))

    before = workers()

    def kill(_):
        for pid in eventually(lambda: workers() - before):
            os.kill(pid, signal.SIGKILL)
        return {}

    upstream.on("POST /notes", kill)
    result = run("await call('addNote', {'text': 'a'})\n1")
    assert "sandbox stopped" in result.error and len(result.data["writes"]) == 1
    assert run("1").successful


def test_a_failed_run_lists_what_may_have_changed(run, upstream):
    upstream.on("POST /notes", lambda seen: Answer({}, 500 if seen.query["text"] == "b" else 200))
    result = run(
        "await call('listOrders')\nprint('so far')\nfor text in 'abc':\n    await call('addNote', {'text': text})"
    )
    assert (result.data["line"], result.data["printed"]) == (4, "so far\n")
    assert [(write["arguments"], write["successful"]) for write in result.data["writes"]] == [
        ({"text": "a"}, True),
        ({"text": "b"}, False),
    ]


def test_the_agents_rules_hold_for_each_call(coder, run, upstream):
    coder.write(
        {
            "_checks.py": "def before(tool, args, ctx):\n    return {'text': 'checked'} if args.get('text') else None"
        }
    )
    coder.write({"toolcrib.yaml": "hooks: {before_call: '_checks.py:before'}"})
    coder.agent(
        tools=["listOrders", "addNote"], code_mode=True, bound={"customer": "user_id"}, rate_limit="3/minute"
    )
    assert "invalid_arguments" in run("await call('listOrders', {'customer': 'bob'})").error
    result = run("await call('addNote', {'text': 'a'})\nfor _ in range(2):\n    await call('listOrders')")
    assert "rate_limited" in result.error
    assert [seen.query for seen in upstream.seen] == [{"text": "checked"}, {"customer": "ann"}]


def test_the_result_is_capped_and_kept(coder, run):
    coder.agent(tools=["*"], code_mode=True, max_output_bytes=2000)
    cut = run("list(range(50_000))")
    asked = {"handle": cut.data["_kept"]["handle"], "path": "result[-1]"}
    assert len(cut.to_text()) <= 2000
    assert run.crib.execute("read_result", asked, "ann", "support").data == {"result": 49_999}


def test_an_agent_without_code_mode_has_no_run_code(coder, run):
    coder.agent(tools=["*"], discovery=True)
    assert run("1").code == "unknown_tool"
    assert run("1", agent=None).successful
    assert run(agent=None).code == "invalid_arguments"


def test_a_signature_has_types_notes_and_an_end():
    node = {"type": "object", "properties": {"id": {"type": "integer"}, "next": {"$ref": "#/$defs/node"}}}
    arguments = {
        "state": {"enum": ["open", "closed"], "description": "Which\nones.", "default": "open"},
        "ids": {"type": "array", "items": {"type": ["integer", "null"]}},
    }
    tool = Tool(
        slug="walk",
        input_parameters={"type": "object", "properties": arguments, "required": ["ids"]},
        output_schema={"allOf": [{"$ref": "#/$defs/node"}], "$defs": {"node": node}},
    )
    assert short_signature(tool) == 'call("walk", {"ids": list[int | None], "state"?: "open" | "closed"})'
    assert signature(tool) == (
        'call("walk", {\n  "ids": list[int | None],\n  "state"?: "open" | "closed",'
        '  # Which ones. (default "open")\n}) -> ' + '{"id": int, "next": ' * 4 + "dict" + "}" * 4
    )


@pytest.mark.anyio
async def test_a_cancelled_run_gives_its_worker_back(coder, upstream, monkeypatch):
    monkeypatch.setattr(sandbox, "WORKERS", 1)
    monkeypatch.setattr(sandbox, "WAIT_SECONDS", 0.2)
    monkeypatch.setitem(sandbox._LIMITS, "max_feed_duration_secs", 1000)
    async with AsyncToolcrib(coder.root) as crib:
        endless = asyncio.create_task(
            crib.execute("run_code", {"code": "await call('listOrders')\nwhile True: pass"})
        )
        await asyncio.to_thread(eventually, lambda: upstream.seen)
        assert (await crib.execute("run_code", {"code": "1"})).code == "busy"
        endless.cancel()
        await asyncio.wait([endless])
        assert (await crib.execute("run_code", {"code": "1"})).successful


def test_without_the_extra_the_error_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_monty", None)
    monkeypatch.delitem(sys.modules, sandbox.__name__)
    assert "toolcrib[code]" in run("1").error
