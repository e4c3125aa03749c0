"""Plain words to arguments, and `chat`."""

import pytest

from support.models import calling
from toolcrib.core.errors import NotFoundError


def test_with_no_model_it_names_the_settings(orders):
    assert "TOOLCRIB_LLM_BASE_URL" in orders.crib().generate_inputs("getOrder", "order 7").error
    assert "TOOLCRIB_LLM_MODEL" in orders.run("chat", status=2).stderr


def test_the_answer_is_constrained_validated_and_mended_once(orders, model):
    asked = model('{"id": "seven"}', '```json\n{"id": 7}\n```', "Sorry.", "No.")
    crib = orders.crib()
    made = crib.generate_inputs(
        "getOrder", "order seven", custom_description="Mine.", system_prompt="Be exact."
    )
    assert (made.successful, made.arguments, made.error) == (True, {"id": 7}, None)
    assert asked[0]["response_format"]["json_schema"]["schema"] == crib.get_tool("getOrder").input_parameters
    assert all(text in asked[0]["messages"][0]["content"] for text in ("Mine.", "Be exact."))
    assert "id: expected integer" in asked[1]["messages"][-1]["content"]
    assert "two tries" in crib.generate_inputs("getOrder", "order seven").error and len(asked) == 4


def test_a_call_from_words_meets_the_agents_rules(orders, model):
    asked = model('{"id": 7}')
    orders.agent(tools=["getOrder"], fixed={"note": "set"})
    assert orders.json("call", "getOrder", "--text", "order 7", "--agent", "support")["data"]["query"] == {
        "note": "set"
    }
    assert "note" not in asked[0]["response_format"]["json_schema"]["schema"]["properties"]
    assert orders.crib().execute("cancelOrder", text="cancel 7", agent="support").code == "unknown_tool"


def test_chat_shows_status_calls_approvals_and_suggestions(orders, upstream, model):
    orders.tools(cancel={"extends": "cancelOrder", "status_messages": ["Cancelling {{ args.id }}"]})
    orders.agent(tools=["cancel", "set_suggestions"], require_approval=["cancel"], instructions="Be brief.")
    asked = model(
        calling(("cancel", {"id": 7}), ("set_suggestions", {"suggestions": ["Thanks"]})), "Done.", "Welcome."
    )
    shown = orders.run("chat", "--agent", "support", stdin="Cancel 7\ny\n1\n").output
    assert all(
        text in shown
        for text in ("→ cancel", "Approve this call?", "Cancelling 7", "Done.", "1. Thanks", "Welcome.")
    )
    assert [
        message["content"] for message in asked[-1]["messages"] if message["role"] in ("system", "user")
    ] == ["Be brief.", "Cancel 7", "Thanks"]
    assert sum(seen.path == "/cancel/7" for seen in upstream.seen) == 1


def test_generating_inputs_is_limited_and_logged_like_a_call(orders, model):
    asked, crib = model('{"id": 7}'), orders.agent(tools=["getOrder"], rate_limit="1/day").crib()
    outcomes = [crib.generate_inputs("getOrder", "order seven", agent="support") for _ in range(2)]
    assert (outcomes[0].arguments, "rate limit" in outcomes[1].error, len(asked)) == ({"id": 7}, True, 1)
    assert [(row.tool, row.code) for row in crib.logs()] == [
        ("generate_inputs", "rate_limited"),
        ("generate_inputs", None),
    ]
    with pytest.raises(NotFoundError):
        crib.generate_inputs("cancelOrder", "order seven", agent="support")
