"""One set of scenarios, as one agent, through the local library, the remote one, the command and MCP."""

import asyncio
import json
import re

from mcp import MCPError

from support.depot import SECRET, mcp_client
from support.upstream import Answer
from toolcrib import Result, Toolcrib

SCENARIOS = {
    "a read": ("getOrder", {"id": 7}),
    "a number spelt as text": ("getorder", {"id": "7"}),
    "a write with a fixed argument": ("createOrder", {"customer": "zoë"}),
    "Python": ("gross", {"net": 100}),
    "wrong arguments": ("getOrder", {"id": "seven", "extra": 1}),
    "an API's error": ("getBroken", {}),
    "a reply that repeats the secret": ("getOrder", {"id": 8}),
    "a reply over the cap": ("getStock", {}),
    "no account": ("getInbox", {}),
    "an approval": ("refund", {"id": 7}),
    "outside the allowlist": ("getSlow", {}),
}


def outcome(successful, text):
    """What a model reads, but for the handle of a kept result, which is new each time.

    Advice on how to connect is left out, since each door gives its own.
    """
    return successful, re.sub(r"res_\w+", "HANDLE", re.sub(r"(?<=has no account connected\.).*", "", text))


def by_library(**where):
    with Toolcrib(**where) as crib:
        calls = list(SCENARIOS.values())
        results = crib.execute_many(
            calls, agent="support", user_id="ann", dangerously_skip_version_check=True
        )
        slugs = [tool.slug for tool in crib.list_tools(agent="support", for_model=True)]
    return slugs, [outcome(result.successful, result.to_text()) for result in results]


def by_command(depot):
    lines = "\n".join(
        json.dumps({"slug": slug, "arguments": arguments}) for slug, arguments in SCENARIOS.values()
    )
    done = depot.command(
        "call", "--batch", "-", "--agent", "support", "--user", "ann", stdin=lines, check=False
    )
    results = [Result(**json.loads(line)) for line in done.stdout.splitlines()]
    slugs = [
        tool["slug"] for tool in json.loads(depot.command("list", "--agent", "support", "--json").stdout)
    ]
    return [*slugs, "read_result"], [outcome(result.successful, result.to_text()) for result in results]


async def by_mcp(depot, key):
    outcomes = []
    async with mcp_client(f"{depot.url}/mcp", key) as client:
        for slug, arguments in SCENARIOS.values():
            try:
                result = await client.call_tool(slug, arguments)
                outcomes.append(outcome(not result.is_error, result.content[0].text))
            except MCPError as error:
                outcomes.append(outcome(False, str(error)))
        return [tool.name for tool in (await client.list_tools()).tools], outcomes


def test_every_door_gives_the_same_results(depot):
    depot.upstream.on("GET /orders/8", lambda seen: Answer({"echo": seen.headers["x-key"]}))
    key = depot.key(agent="support", user_id="ann")
    slugs, outcomes = local = by_library(workspace=depot.root)
    assert by_library(url=depot.url, api_key=key) == local
    assert by_command(depot) == local
    assert asyncio.run(by_mcp(depot, key)) == local

    named = dict(zip(SCENARIOS, outcomes, strict=True))
    assert [name for name in named if not named[name][0]] == [
        *("wrong arguments", "an API's error", "no account", "an approval", "outside the allowlist")
    ]
    assert json.loads(named["a write with a fixed argument"][1]) == {
        "placed": {"customer": "zoë", "shop": "north"}
    }
    assert len(named["a reply over the cap"][1]) <= 2048
    assert SECRET not in str(outcomes)
    assert "getSlow" not in slugs
