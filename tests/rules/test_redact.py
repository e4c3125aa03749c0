import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.rules import files_with, query
from support.server import running_server
from support.upstream import Answer
from toolcrib.core.redaction import Found, Redaction

SECRET = "s3cr3t/p@ss wörd"
MARK = "s3cr3t"  # in every spelling of it
LOGIN = {"data": {"user": "ann", "password": SECRET}}
READ = {"api": "GET /login", "redact": ["data.password"], "args_fixture": {}}
CODE = """
def relay(results, args, ctx):
    return ctx.call("plain").data

def use(results, args, ctx):
    password = ctx.api.get("/login").json()["data"]["password"]
    return ctx.api.post("/notes", params={"text": password}).json()
"""


def nowhere(workspace, *shown):
    """After every crib has written its log."""
    workspace.close()
    exports = [
        workspace.run(*words.split()).stdout
        for words in ("logs --csv", "logs --jsonl", "audit --csv", "approvals list --all")
    ]
    return MARK not in f"{shown} {exports}" and files_with(workspace.root, MARK) == []


@pytest.mark.parametrize(
    ("path", "value", "masked"),
    [
        ("data.pw", {"data": {"pw": 1, "id": 2}}, {"data": {"pw": "***", "id": 2}}),
        ("data.pw", {"PW": {"a": 1}}, {"PW": "***"}),
        ("*.pw", [{"pw": "a"}, {"pw": None}, 3], [{"pw": "***"}, {"pw": None}, 3]),
        ("users.pw", {"users": [[{"pw": "a"}]], "pw": "b"}, {"users": [[{"pw": "***"}]], "pw": "b"}),
        ("users.1", {"users": ["a", "b"]}, {"users": ["a", "***"]}),
        ("data.result.*.pw", [{"pw": "a"}], [{"pw": "***"}]),
        ("a.*", {"a": {"b": 1, "c": [2]}, "d": 3}, {"a": {"b": "***", "c": "***"}, "d": 3}),
        ("pw", '{"pw": "cut of', "***"),
        ("pw", "plain text", "plain text"),
    ],
)
def test_paths(path, value, masked):
    assert Redaction([path]).apply(value, Found()) == masked


@given(
    st.lists(st.sampled_from(["a", "b", "data", 0]), min_size=1, max_size=5),
    st.randoms(use_true_random=False),
)
def test_a_value_is_masked_under_any_spelling_of_its_path_and_its_neighbours_are_not(steps, chance):
    value = SECRET
    for step in reversed(steps := [*steps, "pw"]):
        value = [value] if step == 0 else {step: value}
    spelt = [chance.choice(["*", "0", None] if step == 0 else [step, "*"]) for step in steps[:-1]]
    masked = Redaction([".".join([*filter(None, spelt), "pw"])]).apply(value, found := Found())
    assert json.dumps(masked) == json.dumps(value).replace(json.dumps(SECRET), '"***"') and found.values == {
        SECRET
    }


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"mapping": {"pw": "data.password"}},
        {"template": "{{ response.text|upper }} {{ response.json.data.password|reverse }}"},
        {"api": "GET /broken"},
        {"api": "GET /long"},
        {"api": "GET /many", "redact": ["*.password"]},
        {"api": None, "handler": "_code.py:relay"},
        {"api": None, "handler": "_code.py:use"},
    ],
)
def test_a_redacted_value_is_in_no_file_result_or_export(pay, upstream, keys):
    upstream.on("GET /login", LOGIN)
    upstream.on("GET /broken", Answer(LOGIN | {"message": f"{SECRET} is too old"}, 500))
    upstream.on("GET /long", LOGIN | {"rest": ["x" * 100] * 1000, "echo": SECRET})
    upstream.on("GET /many", [{"password": f"{MARK}{number}"} for number in range(500)])
    workspace = pay({"read": READ | keys, "plain": {"api": "GET /login"}}).write({"tools/_code.py": CODE})
    crib = workspace.agent(tools=["*"]).crib()
    shown = [
        crib.execute("read", agent="support"),
        crib.execute("call_tools", {"tools": [{"tool_slug": "read"}]}),
    ]
    assert "***" in str(shown[0])
    if kept := shown[0].data.get("_kept"):
        shown.append(
            crib.execute("read_result", {"handle": kept["handle"], "path": "[data, echo]"}, agent="support")
        )
        assert "ann" in str(shown[-1])
    status = int(not shown[0].successful)
    shown += [
        workspace.run("test-tool", "read", "--json", flag, status=status).stdout
        for flag in ("--record", "--replay")
    ]
    assert nowhere(workspace, *shown)
    assert "use" not in str(keys) or upstream.seen[1].query == {"text": SECRET}


def test_without_the_rule_the_search_finds_it(pay, upstream):
    upstream.on("GET /long", {"rest": ["x" * 100] * 1000, "echo": SECRET})
    workspace = pay({"read": {"api": "GET /long"}})
    assert MARK not in str(workspace.crib().execute("read", capped=True).data["_kept"]) and not nowhere(
        workspace
    )


@pytest.mark.parametrize("value", [SECRET, "7~7"])
def test_a_redacted_argument_is_sent_and_never_kept(pay, upstream, value):
    upstream.on("POST /notes", {"ok": True})
    tools = {"addNote": {"parameters": [{"name": "text", "in": "query", "type": "string", "maxLength": 20}]}}
    crib = (workspace := pay(tools, redact="text", require_approval="addNote")).crib()
    batch = {"tools": [{"tool_slug": "addNote", "arguments": {"text": value}}]}
    shown = [
        waiting := crib.execute("addNote", {"text": value}),
        crib.execute("addNote", {"text": value}, dry_run=True),
    ]
    crib.decide_approval(waiting.data["approval_id"], approve=True, by="supervisor")
    shown += [crib.execute("call_tools", batch), crib.execute("addNote", {"text": [value, value]})]
    assert (
        upstream.seen[0].query == {"text": value}
        and crib.logs(tool="addNote")[1].arguments == '{"text":"***"}'
    )
    assert nowhere(workspace, *shown) and files_with(workspace.root, "7~7") == []


def test_a_raw_request_and_a_pin_are_redacted_too(pay, upstream):
    upstream.on("GET /login", LOGIN)
    old = pay({"read": {"api": "GET /login"}}).crib().sync().versions["pay"]
    (crib := (workspace := pay({"read": READ | {"description": "Other."}})).crib()).sync()
    shown = [crib.proxy("/login", toolkit="pay").data, crib.execute("read", version=old).data]
    assert shown == [{"data": {"user": "ann", "password": "***"}}] * 2 and nowhere(workspace)


def test_test_tool_says_when_nothing_matched(pay, upstream):
    upstream.on("GET /login", LOGIN)
    assert "matched nothing" in pay({"read": READ | {"redact": "pasword"}}).run("test-tool").stdout
    assert "matched nothing" not in pay({"read": READ}).run("test-tool").stdout
    assert "dots between them" in pay(redact="users[*].pw").run("sync", status=1).stderr


@pytest.mark.parametrize("on_toolkit", [False, True])
def test_without_payloads_the_log_keeps_only_that_it_ran(pay, upstream, on_toolkit):
    upstream.on("GET /login", LOGIN | {"rest": ["x" * 100] * 1000})
    upstream.on("GET /orders", Answer({"error": SECRET}, 500))
    off = {"log_payloads": False}
    own = {} if on_toolkit else off
    tools = {
        "read": {"api": "GET /login", **own},
        "listOrders": own,
        "plain": {"api": "GET /login"},
        "outer": {"handler": "_code.py:relay", **own},
    }
    workspace = pay(tools, **(off if on_toolkit else {})).write({"tools/_code.py": CODE}).agent(tools=["*"])
    crib = workspace.crib()
    cut = crib.execute("read", agent="support")
    assert SECRET in str(cut.data) and "_kept" not in cut.data
    assert MARK in crib.execute("listOrders", {"customer": SECRET}).error
    assert MARK in str(crib.execute("outer").data) + str(
        crib.execute("call_tools", {"tools": [{"tool_slug": "read"}]})
    )
    assert "Nothing was recorded" in workspace.run("test-tool", "read", "--record", status=1).stdout
    rows = crib.logs()
    assert {(row.arguments, row.request, row.reply, row.result, row.error) for row in rows} == {(None,) * 5}
    assert [row.status for row in rows if row.tool == "listOrders"] == [500] and nowhere(workspace)


def test_without_payloads_an_approval_and_an_idempotency_key_keep_none_afterwards(pay, upstream):
    upstream.on("POST /notes", LOGIN)
    workspace = pay(
        {"addNote": {"parameters": query(text="string")}}, log_payloads=False, require_approval="refund"
    )
    with running_server(workspace.root) as server:
        rest, once = server.rest(admin=True), {"idempotency-key": "1"}
        first, again = (rest.post("/tools/execute/addNote", json={}, headers=once) for _ in range(2))
        assert (
            MARK in first.text
            and again.json()["error"]["slug"] == "reply_not_kept"
            and len(upstream.seen) == 1
        )
        asked = {"arguments": {"amount": 5}}
        id = rest.post("/tools/execute/refund", json=asked).json()["data"]["approval_id"]
        assert rest.post(f"/approvals/{id}/approve", json={}).json()["arguments"] == '{"amount":5}'
        assert rest.post("/tools/execute/refund", json=asked).json()["successful"]
        after = rest.get(f"/approvals/{id}").json()
    assert (after["arguments"], after["requests"], after["outcome"]) == ("null", [], "succeeded") and nowhere(
        workspace
    )
