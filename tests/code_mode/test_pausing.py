"""A guarded call pauses the run, through every door."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import types

from support.models import calling, script_model
from support.rules import files_with, query
from support.server import running_server
from toolcrib import Toolcrib, providers
from toolcrib.store import paused_runs

JOB = """\
await call("addNote", {"text": "before"})
print("noted")
for amount in (1, 2):
    await call("refund", {"amount": amount})
"done"
"""
SENT = ["/notes?text=before", "/refunds?amount=1", "/refunds?amount=2"]


def sent(upstream):
    return [f"{seen.path}?{seen.raw_query}" for seen in upstream.seen if not seen.path.startswith("/v1")]


def approve(run, paused, approve=True):
    run.crib.decide_approval(paused.data["approval_id"], approve=approve, by="lead")


def test_it_goes_on_after_a_restart_and_a_rotation_and_repeats_nothing(coder, run, upstream):
    paused = run(JOB)
    handle = paused.data["handle"]
    assert paused.code == "approval_required" and [w["tool_slug"] for w in paused.data["writes"]] == [
        "addNote"
    ]
    assert run(resume=handle).data == paused.data  # nobody has decided yet
    approve(run, paused)
    run.restart()
    coder.run("secret", "rotate-key")
    approve(run, second := run(resume=handle))
    assert second.data["approval_id"] != paused.data["approval_id"]
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(lambda _: run(resume=handle), range(4)))
    assert [result.data for result in results if result.successful] == [
        {"result": "done", "printed": "noted\n"}
    ]
    assert sent(upstream) == SENT


def test_calls_beside_a_guarded_one_end_first(run, upstream):
    paused = run(
        "len(await asyncio.gather(*[call('refund', amount=n) for n in (1, 2)], call('addNote', text='a')))"
    )
    assert sent(upstream) == ["/notes?text=a"]
    for id in paused.data["approval_ids"]:
        run.crib.decide_approval(id, approve=True, by="lead")
    assert run(resume=paused.data["handle"]).data == {"result": 3} and len(upstream.seen) == 3


def test_a_denial_raises_in_the_code(run, upstream):
    approve(run, paused := run(JOB), approve=False)
    ended = run(resume=paused.data["handle"])
    assert ended.error.startswith("Line 4: ToolError: refund failed (forbidden)")
    assert len(ended.data["writes"]) == len(upstream.seen) == 1


def test_a_handle_answers_only_its_own_agent_and_user_under_todays_rules(coder, run, upstream):
    coder.agent("other", tools=["*"], code_mode=True)
    approve(run, paused := run(JOB))
    for other in ({"user": "bob"}, {"user": None}, {"agent": "other"}, {"agent": None}):
        assert "No run is paused" in run(resume=paused.data["handle"], **other).error
    coder.agent(tools=["addNote"], code_mode=True)
    run.restart()
    assert "unknown_tool" in run(resume=paused.data["handle"]).error and len(upstream.seen) == 1


def test_a_new_agent_of_the_same_name_inherits_no_run(coder, run):
    coder.run("sync")
    paused, file = run(JOB), coder.root / "agents/support/agent.yaml"
    text = file.read_text()
    file.unlink()
    coder.run("sync")
    file.write_text(text)
    assert "No run is paused" in run(resume=paused.data["handle"]).error


def test_paused_runs_are_bounded(run, monkeypatch):
    monkeypatch.setattr(paused_runs, "MOST_PAUSED", 1)
    assert [run(JOB).code, run(JOB, user="bob").code] == ["approval_required"] * 2
    assert "paused runs" in (refused := run(JOB)).error and refused.data["writes"]


@pytest.mark.parametrize("rule", [{"redact": ["password"]}, {"log_payloads": False}])
@pytest.mark.parametrize("steps", ["{login}\n{refund}", "{refund}\n{login}", "1 / 0\n{login}", "{login} +"])
def test_what_a_tool_hides_is_nowhere_in_the_store(coder, run, rule, steps):
    coder.tools(
        login={
            "toolkit": "shop",
            "description": "Logs in.",
            "api": "POST /in",
            "parameters": query(password="string"),
            **rule,
        }
    )
    coder.agent(tools=["*"], code_mode=True, require_approval=["refund"])
    result = run(
        steps.format(login="await call('login', password='tulip-4711-x')", refund="await call('refund')")
    )
    assert files_with(coder.root, "tulip-4711-x") == []
    if result.resuming:
        approve(run, result)
        assert run(**result.resuming).successful
    run.restart()
    assert files_with(coder.root, "tulip-4711-x") == []


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_an_mcp_client_asks_its_user_for_each_guarded_call(coder, upstream, mode):
    questions = []

    async def answer(_, asked):
        questions.append(asked.message)
        return types.ElicitResult(action="accept", content={"approve": True})

    async with coder.mcp(
        "--agent", "support", "--user", "ann", mode=mode, elicitation_callback=answer
    ) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        result = await client.call_tool("run_code", {"code": JOB})
    assert {"refund", "search_tools", "run_code"} < set(names)
    assert (result.structured_content["result"], len(questions), sent(upstream)) == ("done", 2, SENT)


def test_chat_resumes(coder, upstream, monkeypatch):
    asked = script_model(upstream, monkeypatch)(calling(("run_code", {"code": JOB})), "Refunded.")
    coder.run("chat", "--agent", "support", stdin="Refund both\ny\ny\n")
    assert (json.loads(asked[1]["messages"][-1]["content"])["result"], sent(upstream)) == ("done", SENT)


def test_one_server_pauses_and_another_resumes(coder, upstream):
    coder.agent("plain", tools=["listOrders"]).run("sync")
    with running_server(coder.root) as first, running_server(coder.root) as second:
        api, body = first.rest(agent="support", user_id="ann"), {"arguments": {"code": JOB}}
        replies = [
            api.post("/tools/execute/run_code", json=body, headers={"Idempotency-Key": "k"}).json()
            for _ in "12"
        ]
        assert replies[0] == replies[1] and replies[0].get("code") == "approval_required", replies
        data = replies[0]["data"]
        crib = coder.enter_context(Toolcrib(url=second.url, api_key=second.key(admin=True)))
        for _ in SENT[1:]:
            crib.decide_approval(data["approval_id"], approve=True, by="lead")
            data = crib.session("ann", agent="support").execute("run_code", {"resume": data["handle"]}).data
        assert (data["result"], sent(upstream)) == ("done", SENT)

        provider = providers.Anthropic(crib, agent="plain", code_mode=True)
        assert provider.tools()[-1]["name"] == "run_code"
        found = provider.call("search_tools", {"query": "list orders"}).data["tools"]
        assert found[0]["signature"] == 'call("listOrders", {"customer"?: str})'
        assert provider.call("run_code", {"code": "6 * 7"}).data == {"result": 42}
        session = crib.session("ann", agent="plain", code_mode=True).mcp_url().partition("session=")[2]
        asked = {"tool_slug": "run_code", "arguments": {"code": "6 * 7"}}
        assert second.rest(name="a", admin=True).post(
            f"/tool_router/session/{session}/execute", json=asked
        ).json()["data"] == {"result": 42}
        own_key = first.rest(name="plain", agent="plain")
        listed = own_key.get("/tools", params={"for_model": True, "code_mode": True}).json()["items"]
        assert [tool["slug"] for tool in listed] == ["listOrders", "read_result"]
