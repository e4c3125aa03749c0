from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import types

from toolcrib import ConflictError, UsageError

pytestmark = pytest.mark.anyio


@pytest.fixture
def guarded(orders):
    orders.tools(quickCancel={"extends": "cancelOrder"})
    return orders.agent(
        tools=["*"], require_approval=["cancelOrder"], fixed={"note": "set"}, proxy={"shop": "*"}
    )


def cancel(crib, id=7, user="ann", slug="cancelOrder"):
    return crib.execute(slug, {"id": id}, user, "support")


def test_a_call_runs_once_for_each_approval_and_only_as_approved(guarded, upstream):
    crib = guarded.crib()
    waiting = cancel(crib)
    assert waiting.code == "approval_required" and cancel(crib).data == waiting.data
    [listed] = guarded.json("approvals", "list")
    assert (listed["arguments"], listed["user_id"]) == ({"id": 7, "note": "set"}, "ann")
    guarded.run("approvals", "approve", listed["id"], "--by", "boss")
    crib.close()
    crib = guarded.crib()  # it outlives a restart
    others = [cancel(crib, id=8), cancel(crib, user="bob"), cancel(crib, slug="quickCancel")]
    assert {result.code for result in others} == {"approval_required"} and not upstream.seen
    with ThreadPoolExecutor(8) as threads:
        assert sum(result.successful for result in threads.map(lambda _: cancel(crib), range(8))) == 1
    assert len(upstream.seen) == 1 and [row.approved_by for row in crib.logs() if row.successful] == ["boss"]


def test_a_changed_tool_voids_an_approval(guarded, upstream):
    crib = guarded.crib()
    crib.decide_approval(cancel(crib).data["approval_id"], approve=True, by="boss")
    guarded.tools(
        cancelOrder={
            "toolkit": "shop",
            "description": "Wipe.",
            "api": "DELETE /all",
            "parameters": [{"name": "id", "type": "integer"}, {"name": "note"}],
        }
    )
    assert crib.reload() and cancel(crib).code == "approval_required" and not upstream.seen


def test_a_refusal_stands_and_a_user_cannot_approve_their_own_call(guarded):
    crib = guarded.crib()
    id = cancel(crib).data["approval_id"]
    with pytest.raises(UsageError, match="their own calls"):
        crib.decide_approval(id, approve=True, by="ann")
    guarded.run("approvals", "deny", id)
    assert "denied" in cancel(crib).error
    with pytest.raises(ConflictError, match="denied"):
        crib.decide_approval(id, approve=True, by="boss")


def test_an_approval_expires(guarded, upstream, monkeypatch):
    import time

    crib = guarded.crib()
    id = cancel(crib).data["approval_id"]
    crib.decide_approval(id, approve=True, by="boss")
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert cancel(crib).data["approval_id"] != id and not upstream.seen
    assert [one.id for one in crib.list_approvals("expired")] == [id]


def test_neither_proxy_nor_a_meta_tool_gets_around_an_approval(guarded, upstream):
    crib = guarded.crib()
    assert crib.proxy("/cancel/7", "POST", "shop", agent="support").code == "approval_required"
    batch = [{"tool_slug": slug, "arguments": {"id": 7}} for slug in ("cancelOrder", "getOrder")]
    results = crib.execute("call_tools", {"tools": batch}, agent="support").data["results"]
    assert [one["response"]["successful"] for one in results] == [False, True]
    assert [seen.method for seen in upstream.seen] == ["GET"]


def test_a_webhook_hears_of_each_waiting_call_once(guarded, upstream, monkeypatch):
    monkeypatch.setenv("HOOK", f"{upstream.url}/hook")
    crib = guarded.write({"toolcrib.yaml": "approval_webhook: ${HOOK}"}).crib()
    ids = {cancel(crib).data["approval_id"] for _ in range(2)}
    assert [seen.json["approval"]["id"] for seen in upstream.seen] == list(ids)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize(
    ("opts_in", "action", "runs"), [(True, "accept", 1), (True, "decline", 0), (False, "accept", 0)]
)
async def test_mcp_asks_the_user_only_where_the_agent_opts_in(orders, upstream, mode, opts_in, action, runs):
    orders.agent(tools=["*"], require_approval=["cancel*"], self_approval=opts_in)
    questions = []

    async def answer(context, params):
        questions.append(params.message)
        return types.ElicitResult(action=action, content={"approve": True} if action == "accept" else None)

    async with orders.mcp(
        "--agent", "support", "--user", "ann", mode=mode, elicitation_callback=answer
    ) as client:
        result = await client.call_tool("cancelOrder", {"id": 7})
    assert (len(upstream.seen), result.is_error) == (runs, not runs)
    assert questions == ['Approve this call of cancelOrder?\n{"id":7}'] * opts_in


def test_a_rate_limit_is_each_users_own_and_holds_across_processes(orders, upstream):
    orders.agent(tools=["*"], rate_limit="2/minute")
    first, second = orders.crib(), orders.crib()
    results = [cancel(first), cancel(second), cancel(first), cancel(first, user="bob")]
    assert [result.code for result in results] == [None, None, "rate_limited", None]
    assert 0 < results[2].data["retry_after"] <= 60 and len(upstream.seen) == 3
