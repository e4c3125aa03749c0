"""A failure inside a 200."""

import pytest

from support.server import running_server
from support.upstream import Answer
from toolcrib.shaping.failures import failure_in, suggested_keys

RULE = {"fails_when": "ok == `false`", "error_from": "error"}
REFUSAL = {"ok": False, "error": "channel_not_found"}


@pytest.fixture
def chat(shop, upstream):
    upstream.on("GET /thing", REFUSAL)
    return shop.write({"tools/shop.yaml": {"toolkits": {"shop": {"base_url": upstream.url, **RULE}}}})


@pytest.mark.parametrize(
    "shaping", [{}, {"mapping": {"ts": "ts"}}, {"template": "Sent at {{ response.json.ts }}"}]
)
def test_it_fails_whatever_the_shaping(chat, call, shaping):
    result = call(**shaping)
    assert (result.successful, result.code) == (False, "upstream_error")
    assert result.error == "The API reported a failure: channel_not_found"
    assert result.data == {"status_code": 200, "body": REFUSAL}


def test_the_log_counts_it_as_a_failure(chat):
    chat.tools(probe={"toolkit": "shop", "api": "GET /thing"}).run("call", "probe", status=1)
    assert [(entry["successful"], entry["code"]) for entry in chat.json("logs")] == [
        (False, "upstream_error")
    ]


def test_the_metrics_count_it_as_a_failure(chat):
    with running_server(chat.tools(probe={"toolkit": "shop", "api": "GET /thing"}).root) as server:
        assert (
            server.rest().post("/tools/execute/probe", json={"arguments": {}}).json()["successful"] is False
        )
        metrics = server.rest().get(f"{server.url}/metrics").text
    (counted,) = [
        line for line in metrics.splitlines() if line.startswith("toolcrib_call_duration_seconds_count")
    ]
    assert "upstream_error" in counted and counted.endswith(" 1.0")


def test_a_tool_may_have_its_own_rule(chat, upstream, call):
    assert call(fails_when="`false`").data == REFUSAL
    upstream.on("GET /thing", {"errors": [{"message": "No such team"}]})
    assert call().successful
    assert call(fails_when="errors", error_from="errors[0].message").error.endswith(": No such team")
    assert call(fails_when="errors").error.endswith('{"errors":[{"message":"No such team"}]}')
    assert "could not tell" in call(fails_when="length(gone) > `0`").error


def test_only_json_is_judged(chat, upstream, call):
    upstream.on("GET /thing", "pong")
    assert call(fails_when="!ok").data == {"result": "pong"}


def test_a_template_that_ignores_the_status_does_not_hide_the_error(shop, upstream, call):
    upstream.on("GET /thing", Answer({"detail": "The order is archived."}, 409))
    assert "The order is archived." in call(template="Order {{ response.json.id }}").error
    result = call(template="{{ response.status_code }}", error_from="detail")
    assert result.error == "The API answered 409 Conflict: The order is archived."


def test_a_page_that_fails_leaves_the_list_incomplete(chat, upstream, call):
    first = {"ok": True, "members": [1], "cursor": "c2"}
    upstream.on("GET /thing", lambda seen: {"ok": False, "error": "ratelimited"} if seen.query else first)
    data = call(paginate={"by": "cursor", "next": "cursor"}).data
    assert data["members"] == [1] and "ratelimited" in data["_incomplete"]


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"fails_when": "ok == false"}, "backticks"),
        ({"fails_when": 'status == "error"'}, "single quotes"),
        ({"fails_when": "ok =="}, "not valid JMESPath"),
        ({"error_from": "$.error"}, "JSONPath"),
    ],
)
@pytest.mark.parametrize("section", ["toolkits", "tools"])
def test_a_rule_that_cannot_work_is_refused(workspace, keys, advice, section):
    own = {"api": "GET https://shop.test/a"} if section == "tools" else {}
    said = workspace.write({"tools/a.json": {section: {"a": own | keys}}}).run("sync", status=1).stderr
    assert advice in said and next(iter(keys)) in said


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (REFUSAL, "channel_not_found"),
        ({"success": False, "message": "No"}, "No"),
        ({"status": "error", "error": {"message": "No"}}, "No"),
        ({"data": None, "errors": [{"message": "No"}]}, "No"),
        ({"errcode": 40013, "errmsg": "No"}, "No"),
    ],
)
def test_the_suggested_rule_catches_the_reply(reply, message):
    keys = suggested_keys(reply)
    assert str(failure_in(reply, 200, keys["fails_when"], keys["error_from"])).endswith(f": {message}")
    fine = {"ok": True, "success": True, "status": "ok", "errors": [], "errcode": 0}
    assert failure_in(fine, 200, keys["fails_when"], None) is None and not suggested_keys(fine)


def test_test_tool_suggests_the_rule(shop, upstream):
    upstream.on("GET /thing", REFUSAL)
    shop.tools(probe={"toolkit": "shop", "api": "GET /thing", "mapping": "ts"})
    assert 'fails_when: "ok == `false`"' in shop.run("test-tool", "probe").stdout
    shop.tools(probe={"toolkit": "shop", "api": "GET /thing", "fails_when": "`false`"})
    assert "fails_when" not in shop.run("test-tool", "probe").stdout
