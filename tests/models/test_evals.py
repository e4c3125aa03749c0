"""`toolcrib eval`, and the same through the library and a server."""

import pytest

from support.models import calling
from support.server import running_server
from toolcrib import ForbiddenError, Toolcrib

FILE = "agents/support/evals.yaml"
EVALS = """
- {ask: Where is order 7?, tool: getOrder, arguments: {id: 7, note: 1.10}}
- {ask: Cancel order 8, tool: getOrder}
- {ask: Sing a song, tool: CANCELORDER}
"""


def test_search_alone_names_the_confused_tools_and_sets_the_exit_status(orders, upstream):
    orders.write({FILE: EVALS})
    said = orders.run("eval", status=1).output
    assert "'Sing a song' should call cancelOrder. Search found nothing." in said
    assert "Search put cancelOrder before getOrder for 1 request." in said and "2 of 3 passed" in said
    for least, status in (("0.6", 0), ("66%", 0), ("67", 1), ("most", 2), ("nan", 2)):
        orders.run("eval", "--agent", "support", "--min", least, status=status)
    assert "evals" not in orders.run("sync").output and upstream.seen == []


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (calling(("cancelOrder", {"id": 1}), ("getOrder", {"id": "7", "note": "1.10"})), None),
        (calling(("getOrder", {"id": 8, "note": "1.10"})), "gave id = 8 instead of 7"),
        (calling(("getOrder", "{")), "would be refused"),
        (calling(("cancelOrder", {"id": 7})), "chose cancelOrder"),
        ("It has shipped.", "called no tool"),
    ],
)
def test_the_model_is_judged_and_no_tool_runs(orders, upstream, model, answer, fault):
    orders.write({FILE: EVALS.splitlines()[1]})
    asked = model(answer)
    report = orders.json("eval", status=1 if fault else 0)
    assert [fault in said for said in report["cases"][0]["faults"]] == [True] * bool(fault)
    assert [pair["taken"] for pair in report["confused"]] == ["cancelOrder"] * (fault == "chose cancelOrder")
    assert [message["content"] for message in asked[0]["messages"]] == ["Be brief.", "Where is order 7?"]
    orders.run("eval", "--no-model")
    assert [seen.path for seen in upstream.seen] == ["/v1/chat/completions"]


def test_each_wrong_line_is_named(orders):
    assert "agents/<id>/evals.yaml" in orders.run("eval", status=2).output
    orders.write(
        {
            FILE: "- {ask: a, tool: getOrdr}\n- {ask: a, tool: getOrder, arguments: {ID: 1}}\n"
            "- {ask: a, tool: getOrder, argument: {}}"
        }
    )
    lines = orders.run("eval", status=1).output.splitlines()
    for number, advice in enumerate(("getOrder?", "id?", "arguments?"), 1):
        assert f"evals.yaml:{number}" in lines[number - 1] and lines[number - 1].endswith(advice)
    assert "expected a list" in orders.write({FILE: "# nothing yet"}).run("eval", status=1).output


def test_a_server_gives_the_same_report(orders):
    orders.write({FILE: EVALS}).run("sync")
    with running_server(orders.root) as server:
        admin, own = (
            orders.enter_context(Toolcrib(url=server.url, api_key=key))
            for key in (server.key(admin=True), server.key("own", agent="support"))
        )
        assert admin.evaluate() == orders.crib().evaluate("support")
        assert own.evaluate(cases=[{"ask": "cancel it", "tool": "cancelOrder"}]).score == 1
        with pytest.raises(ForbiddenError):
            own.evaluate()
