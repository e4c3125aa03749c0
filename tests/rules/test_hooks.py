from textwrap import dedent

import pytest

from support.server import command, running_server
from toolcrib import DefinitionError

SIGNATURES = {"before": "tool, args, ctx", "after": "tool, result, ctx"}


def hooked(workspace, settings=None, **bodies):
    code = "".join(f"def {name}({SIGNATURES[name]}):\n    {body}\n" for name, body in bodies.items())
    hooks = {f"{name}_call": f"_checks.py:{name}" for name in bodies}
    start = "import time\nfrom toolcrib import CallError, Result\n"
    return workspace.write(
        {"_checks.py": start + code, "toolcrib.yaml": {"hooks": hooks, **(settings or {})}}
    )


@pytest.mark.parametrize(
    ("body", "code", "message"),
    [
        (
            "raise CallError(f'No {tool.slug} for {ctx.user_id} by {ctx.via}.')",
            "forbidden",
            "No refund for u by library.",
        ),
        ("1 / 0", "forbidden", "The hook before_call raised ZeroDivisionError at _checks.py:4"),
        ("raise SystemExit", "forbidden", "SystemExit"),
        ("time.sleep(5)", "timeout", "The hook before_call did not finish in time"),
        ("return False", "forbidden", "returned bool"),
        ("return {'amount': 'a lot'}", "forbidden", "returned invalid arguments"),
        ("args['more'] = 1", "forbidden", "more: unknown argument"),
        ("ctx.api.post('/notes')", "forbidden", "may only read"),
    ],
)
def test_a_hook_that_fails_stops_the_call(pay, upstream, body, code, message):
    result = hooked(pay(), {"timeout": 1}, before=body).crib().execute("refund", user_id="u")
    assert (result.code, upstream.seen) == (code, []) and message in result.error


def test_it_cannot_undo_fixed_bound_or_an_approval(pay, tmp_path):
    def refund(amount_from_hook):
        number.write_text(str(amount_from_hook))
        return crib.execute("refund", {"amount": 1}, "c1")

    tools, number = (
        {"addNote": {"fixed": {"text": "ours"}}, "refund": {"bound": {"customer": "user_id"}}},
        tmp_path / "n",
    )
    body = f"return {{'text': ''}} if 'text' in args else {{'customer': 'c2', 'amount': open('{number}').read()}}"
    crib = hooked(
        pay(tools, require_approval={"tools": "refund", "when": "amount > `100`"}), before=body
    ).crib()
    assert crib.execute("addNote").data["query"] == {"text": "ours"}
    approved = crib.decide_approval(refund(500).data["approval_id"], approve=True, by="lead")
    assert approved.arguments == '{"amount":500,"customer":"c1"}' and refund(900).code == "approval_required"
    assert refund(500).data["query"] == {"amount": "500", "customer": "c1"}


def test_it_sees_every_call_but_its_own(pay, upstream):
    body = "ctx.call('listOrders', {'customer': tool.slug})"
    crib = hooked(pay(), before=body).crib()
    crib.execute("call_tools", {"tools": [{"tool_slug": "addNote"}]})
    crib.proxy("/raw", toolkit="pay")
    assert [(seen.path, seen.query.get("customer")) for seen in upstream.seen] == [
        ("/orders", "addNote"),
        ("/notes", None),
        ("/orders", "proxy"),
        ("/raw", None),
    ]
    assert crib.execute("addNote", dry_run=True).successful and len(upstream.seen) == 4


@pytest.mark.parametrize(
    ("body", "data", "error"),
    [
        ("pass", {"result": "4111"}, None),
        ("return {'seen': len(result.data['result'])}", {"seen": 4}, None),
        ("result.data.clear()", {}, None),
        ("return Result(False, {}, 'Withheld.')", {}, "Withheld."),
        (
            "raise CallError('It holds a card.')",
            {},
            "The call was made, but its result is withheld. It holds a card.",
        ),
        ("time.sleep(5)", {}, "The hook after_call did not finish in time"),
    ],
)
def test_the_hook_after_decides_what_the_caller_and_the_log_get(pay, upstream, body, data, error):
    upstream.on("POST /refunds", {"card": "4111"})
    crib = hooked(pay({"refund": {"mapping": "card"}}), {"timeout": 1}, after=body).crib()
    result = crib.execute("refund")
    assert result.data == data and (error in result.error if error else result.successful)
    assert ("4111" in str(crib.logs()[0].reply)) == (body == "pass")


@pytest.mark.parametrize(
    ("hooks", "message"),
    [
        (
            {"before_call": "_checks.py:befor"},
            "toolcrib.yaml:1: hooks.before_call: _checks.py has no function befor",
        ),
        ({"before_call": "_check.py:before"}, "the workspace has no file _check.py"),
        ({"before_call": "../_checks.py:before"}, "the workspace has no file"),
        ({"before_call": "before"}, "expected a file and a function"),
        ({"after_call": "_checks.py:short"}, r"short must take \(tool, result, ctx\)"),
        ({"before": "_checks.py:before"}, "unknown key. Did you mean before_call"),
    ],
)
def test_mistakes_are_errors(pay, hooks, message):
    code = "def before(tool, args, ctx): pass\ndef short(result): pass"
    with pytest.raises(DefinitionError, match=message):
        pay().write({"_checks.py": code, "toolcrib.yaml": {"hooks": hooks}}).crib().execute("refund")


def test_hooks_follow_their_files_run_from_the_store_and_are_beyond_the_file_tools(pay, postgres, tmp_path):
    code = """
        from _limits import MOST
        from toolcrib import CallError

        async def before(tool, args, ctx):
            if args.get("amount", 0) > MOST:
                raise CallError(f"At most {MOST}.")
    """
    settings = {"hooks": {"before_call": "_checks.py:before"}}
    workspace = pay().write(
        {"_checks.py": dedent(code), "_limits.py": "MOST = 10", "toolcrib.yaml": settings}
    )
    (crib := workspace.agent(tools=["write_file"], allowed_paths=["."]).crib()).sync()
    writes = [
        crib.execute("write_file", {"path": path, "content": ""}, agent="support")
        for path in ("_limits.py", "_new.py", "a.txt")
    ]
    assert [each.code for each in writes] == ["forbidden", "forbidden", None]
    workspace.write({"_limits.py": "MOST = 20"})
    assert [(each.kind, each.message) for each in crib.review()] == [
        ("widens", "the code of the hooks changed")
    ]
    assert crib.reload() and crib.execute("refund", {"amount": 30}).error == "At most 20."

    command(workspace.root, "sync", env=(env := postgres.new_environment()))
    (tmp_path / "empty").mkdir()
    with running_server(tmp_path / "empty", env=env) as server:
        assert (
            "At most 20."
            in server.rest().post("/tools/execute/refund", json={"arguments": {"amount": 30}}).text
        )
