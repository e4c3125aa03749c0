"""Each vendor's real SDK and each framework completes a tool round against a scripted server."""

import json
import threading

import pytest

from support.models import calling
from toolcrib import AsyncToolcrib, Toolcrib, providers

pytestmark = pytest.mark.anyio

ASK = {"role": "user", "content": "Where is order 7?"}
ORDER = {"method": "GET", "path": "/orders/7", "query": {}}


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch):
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


def test_openai_chat(orders, upstream, model):
    from openai import OpenAI

    asked = model(calling(("getOrder", {"id": 7})), "It has shipped.")
    provider, client = (
        providers.OpenAIChat(orders.crib(), agent="support"),
        OpenAI(base_url=f"{upstream.url}/v1", api_key="k"),
    )
    reply = client.chat.completions.create(model="m", messages=[ASK], tools=provider.tools())
    last = client.chat.completions.create(
        model="m", messages=[ASK, reply.choices[0].message, *provider.run(reply)]
    )
    assert [tool["function"]["name"] for tool in asked[0]["tools"]] == [
        "cancelOrder",
        "getOrder",
        "read_result",
    ]
    assert (asked[1]["messages"][2]["tool_call_id"], json.loads(asked[1]["messages"][2]["content"])) == (
        "call_0",
        ORDER,
    )
    assert provider.run(last) == []


async def test_openai_responses_in_strict_mode(orders, upstream):
    from openai import AsyncOpenAI

    call = {
        "type": "function_call",
        "call_id": "c1",
        "name": "cancelOrder",
        "arguments": '{"id": 7, "note": null}',
    }
    upstream.on("POST /v1/responses", {"id": "r", "object": "response", "output": [call]})
    async with (
        AsyncToolcrib(orders.root) as crib,
        AsyncOpenAI(base_url=f"{upstream.url}/v1", api_key="k") as client,
    ):
        provider = providers.OpenAIResponses(crib, strict=True)
        reply = await client.responses.create(model="m", input=[ASK], tools=await provider.tools())
        await client.responses.create(model="m", input=[ASK, *reply.output, *await provider.run(reply)])
    first, cancelled, second = upstream.seen
    shown = first.json["tools"][0]
    assert shown["strict"] and shown["parameters"]["required"] == ["id", "note"]
    assert cancelled.path == "/cancel/7" and b"note" not in cancelled.body
    assert second.json["input"][2]["call_id"] == "c1" and "/cancel/7" in second.json["input"][2]["output"]


def test_anthropic(orders, upstream):
    from anthropic import Anthropic

    uses = [
        {"type": "tool_use", "id": f"t{n}", "name": "getOrder", "input": given}
        for n, given in enumerate(({"id": 7}, {}))
    ]
    upstream.on("POST /v1/messages", {"id": "m", "type": "message", "role": "assistant", "content": uses})
    provider, client = providers.Anthropic(orders.crib()), Anthropic(base_url=upstream.url, api_key="k")
    reply = client.messages.create(model="m", max_tokens=9, messages=[ASK], tools=provider.tools())
    messages = [ASK, {"role": "assistant", "content": reply.content}, *provider.run(reply)]
    client.messages.create(model="m", max_tokens=9, messages=messages)
    good, bad = upstream.seen[-1].json["messages"][2]["content"]
    assert (good["tool_use_id"], json.loads(good["content"][0]["text"]), bad["is_error"]) == (
        "t0",
        ORDER,
        True,
    )


def test_gemini(orders, upstream):
    from google import genai

    part = {"functionCall": {"id": "g1", "name": "getOrder", "args": {"id": 7}}, "thoughtSignature": "c2ln"}
    upstream.on(
        "POST /v1/models/m:generateContent", {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
    )
    provider, client = (
        providers.Gemini(orders.crib()),
        genai.Client(api_key="k", http_options={"base_url": upstream.url}),
    )
    reply = client.models.generate_content(model="m", contents="Order 7?", config={"tools": provider.tools()})
    client.models.generate_content(
        model="m", contents=["Order 7?", reply.candidates[0].content, *provider.run(reply)]
    )
    assert upstream.seen[0].json["tools"][0]["functionDeclarations"][1]["name"] == "getOrder"
    answer = upstream.seen[-1].json["contents"][2]["parts"][0]["functionResponse"]
    assert answer == {"id": "g1", "name": "getOrder", "response": {"output": ORDER}}


def test_bedrock(orders, upstream):
    import boto3

    message = {
        "role": "assistant",
        "content": [{"toolUse": {"toolUseId": "b1", "name": "getOrder", "input": {"id": 7}}}],
    }
    upstream.on("POST /model/m/converse", {"output": {"message": message}, "stopReason": "tool_use"})
    keys = {"aws_access_key_id": "a", "aws_secret_access_key": "b", "region_name": "us-east-1"}
    provider, client = (
        providers.Bedrock(orders.crib()),
        boto3.client("bedrock-runtime", endpoint_url=upstream.url, **keys),
    )
    ask, config = {"role": "user", "content": [{"text": "Order 7?"}]}, {"tools": provider.tools()}
    reply = client.converse(modelId="m", messages=[ask], toolConfig=config)
    client.converse(
        modelId="m", messages=[ask, reply["output"]["message"], *provider.run(reply)], toolConfig=config
    )
    result = upstream.seen[-1].json["messages"][2]["content"][0]["toolResult"]
    assert (result["toolUseId"], json.loads(result["content"][0]["text"])) == ("b1", ORDER)


def with_langchain(crib, url):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    agent = create_agent(ChatOpenAI(model="m", base_url=url, api_key="k"), providers.LangChain(crib).tools())
    return agent.invoke({"messages": [ASK]})["messages"][-1].content


def with_pydantic_ai(crib, url):
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    chat = OpenAIChatModel("m", provider=OpenAIProvider(base_url=url, api_key="k"))
    return Agent(chat, tools=providers.PydanticAI(crib).tools()).run_sync("Order 7?").output


def with_openai_agents(crib, url):
    from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner
    from openai import AsyncOpenAI

    chat = OpenAIChatCompletionsModel("m", AsyncOpenAI(base_url=url, api_key="k"))
    agent = Agent("support", model=chat, tools=providers.OpenAIAgents(crib, strict=True).tools())
    return Runner.run_sync(agent, "Order 7?", run_config=RunConfig(tracing_disabled=True)).final_output


@pytest.mark.parametrize("framework", [with_langchain, with_pydantic_ai, with_openai_agents])
def test_frameworks(orders, upstream, model, framework):
    asked = model(calling(("getOrder", {"id": 7}), ("getOrder", {"id": "soon"})), "It has shipped.")
    assert framework(orders.crib(), f"{upstream.url}/v1") == "It has shipped."
    good, bad = [message["content"] for message in asked[1]["messages"] if message["role"] == "tool"]
    assert json.loads(good) == ORDER and "id: expected integer" in bad


def test_a_models_mistakes_come_back_as_short_results(orders, upstream):
    provider = providers.OpenAIChat(orders.crib(), tool_slugs=["getOrder"])
    wrong = calling(
        ("getOrder", '{"id": 7'),
        ("getOrders", {}),
        ("cancelOrder", {"id": 7}),
        ("getOrder", "[" * 9999),
        ("getOrder", "7"),
    )
    texts = [message["content"] for message in provider.run(wrong)]
    signs = ["not valid JSON", "Did you mean getOrder?", "no tool 'cancelOrder'", "not valid JSON", "object"]
    assert [sign in text and len(text) < 300 for sign, text in zip(signs, texts, strict=True)] == [True] * 5
    assert not upstream.seen and provider.run("I would call getOrder.") == []


def test_calls_run_side_by_side():
    both = threading.Barrier(2, timeout=20)
    with Toolcrib() as crib:
        crib.register(lambda: both.wait(), slug="meet", description="Wait for the other.")
        messages = providers.OpenAIChat(crib).run(calling(("meet", ""), ("meet", {})))
    assert sorted(message["content"] for message in messages) == ['{"result":0}', '{"result":1}']


def test_a_provider_runs_the_version_that_it_showed(orders):
    orders.run("sync")
    crib = orders.crib()
    provider = providers.OpenAIChat(crib)
    provider.tools()
    orders.tools(getOrder={"toolkit": "shop", "description": "New.", "api": "GET /v2/{number}"})
    crib.sync()
    assert provider.call("getOrder", {"id": 7}).data == ORDER
