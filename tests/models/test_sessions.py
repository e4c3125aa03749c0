"""Sessions, through Composio's official SDKs and through ours."""

import json
import subprocess

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.models import calling
from support.node import NODE_FOLDER, node_with
from support.server import command, environment, running_server
from support.upstream import serve
from support.workspace import Workspace
from toolcrib import Toolcrib, UsageError, providers

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def server(tmp_path_factory, gitea):
    rows = [{"name": "id", "type": "integer", "required": True}]
    with serve() as upstream:
        toolkits = {"shop": {"base_url": upstream.url}, "mail": {"base_url": upstream.url, "per_user": True}}
        files = Workspace(tmp_path_factory.mktemp("sessions")).write(
            {"tools/kits.json": {"toolkits": toolkits}}
        )
        files.tools(
            getOrder={
                "toolkit": "shop",
                "description": "Look up an order.",
                "api": "GET /orders/{id}",
                "parameters": rows,
            },
            cancelOrder={
                "toolkit": "shop",
                "description": "Cancel a purchase.",
                "api": "POST /cancel/{id}",
                "parameters": rows,
            },
            getInbox={"toolkit": "mail", "description": "Read the inbox.", "api": "GET /inbox"},
        )
        files.agent(tools=["getOrder"]).agent("careful", tools=["*"], require_approval=["cancelOrder"])
        command(
            files.root,
            "import",
            f"{gitea.url}/swagger.v1.json",
            "--name",
            "gitea",
            "--header",
            "Authorization: token ${TOKEN}",
        )
        with running_server(files.root, env={"TOKEN": gitea.token}) as running:
            yield running
            assert "Traceback" not in running.output, running.output


@pytest.fixture
def composio(server):
    from composio import Composio

    return Composio(api_key=server.key(), base_url=server.url, allow_tracking=False)


def test_a_scripted_model_finds_reads_and_calls_a_gitea_tool_through_composios_session(composio, gitea):
    from openai.types.chat import ChatCompletion

    session = composio.create(user_id="ann", toolkits=["gitea"])
    tools = session.tools()
    assert tools[0]["function"]["name"] == "COMPOSIO_SEARCH_TOOLS" and len(json.dumps(tools)) < 4000

    def model_calls(name, **arguments):
        choice = {
            "index": 0,
            "finish_reason": "tool_calls",
            "message": {"role": "assistant", **calling((name, arguments))},
        }
        reply = ChatCompletion(id="r", object="chat.completion", created=1, model="m", choices=[choice])
        (outcome,) = composio.provider.handle_tool_calls(response=reply, session=session)
        assert outcome["successful"], outcome
        return outcome["data"]

    found = model_calls(
        "COMPOSIO_SEARCH_TOOLS", queries=[{"use_case": "get the authenticated user"}], session={}
    )
    slug = next(
        slug for slug in found["results"][0]["primary_tool_slugs"] if slug == "GITEA_USER_GET_CURRENT"
    )
    assert model_calls("COMPOSIO_GET_TOOL_SCHEMAS", tool_slugs=[slug])["tool_schemas"][slug]["input_schema"]
    ran = model_calls(
        "COMPOSIO_MULTI_EXECUTE_TOOL", tools=[{"tool_slug": slug, "arguments": {}}], thought="Go."
    )
    assert ran["results"][0]["response"]["data"]["login"] == gitea.user


def test_composios_session_searches_executes_links_and_narrows(composio):
    session = composio.create(
        user_id="bob", toolkits=["shop", "mail"], tools={"shop": {"disable": ["cancelOrder"]}}
    )
    assert session.search(query="an order or a purchase").results[0].primary_tool_slugs == ["getOrder"]
    assert session.execute("getOrder", arguments={"id": 7}).data["path"] == "/orders/7"
    assert "no tool" in session.execute("cancelOrder", arguments={"id": 7}).error
    assert "no tool" in session.execute("GITEA_GET_VERSION", arguments={}).error
    link = session.authorize("mail")
    httpx2.post(
        link.redirect_url, data={"token": "bobs-token", "api_key": "bobs-token"}, trust_env=False
    ).raise_for_status()
    assert [toolkit.slug for toolkit in session.toolkits(is_connected=True).items] == ["mail"]
    assert session.execute("getInbox", arguments={}).error is None


def test_the_typescript_sdk_takes_every_reply(server):
    variables = environment({"COMPOSIO_API_KEY": server.key(), "COMPOSIO_BASE_URL": server.url})
    done = subprocess.run(
        [node_with("@composio/core"), "composio_session.mjs"],
        cwd=NODE_FOLDER,
        env=variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout.splitlines()[-1])
    assert (seen["tools"], seen["path"], seen["toolkits"]) == (
        5,
        "/orders/7",
        ["mail", "shop"],
    ) and "/connect/" in seen["link"]


def test_a_session_only_narrows_its_key(server):
    wide, bound = server.rest(), server.rest(agent="support", user_id="ann")

    def create(rest, **keys):
        return rest.post("/tool_router/session", json={"user_id": "ann", **keys})

    theirs = create(wide).json()["session_id"]
    assert bound.get(f"/tool_router/session/{theirs}").status_code == 404
    own = create(bound, preload={"tools": ["cancelOrder", "getOrder"]}).json()
    assert "getOrder" in own["tool_router_tools"] and "cancelOrder" not in own["tool_router_tools"]
    ran = bound.post(
        f"/tool_router/session/{own['session_id']}/execute",
        json={"tool_slug": "cancelOrder", "arguments": {"id": 1}},
    )
    assert (ran.json()["result_type"], ran.json()["code"]) == ("failed", "unknown_tool")
    assert create(bound, user_id="bob").status_code == 403
    for unenforced in (
        {"hooks": {}},
        {"tags": ["createHint"]},
        {"toolkits": {"require_approval": ["shop"]}},
        {"toolkits": {"disable": ["shopp"]}},
    ):
        assert 400 <= create(wide, **unenforced).status_code < 500
    narrow = create(wide, tags=["readOnlyHint"]).json()["session_id"]
    raw = {"toolkit_slug": "shop", "endpoint": "/cancel/1", "method": "POST"}
    assert [
        wide.post(f"/tool_router/session/{id}/proxy_execute", json=raw).status_code for id in (theirs, narrow)
    ] == [200, 403]
    assert wide.delete(f"/tool_router/session/{theirs}").json()["deleted"]
    assert wide.get(f"/tool_router/session/{theirs}").status_code == 404


@pytest.fixture(params=["local", "remote"])
def crib(request, server):
    place = (
        {"workspace": server.root}
        if request.param == "local"
        else {"url": server.url, "api_key": server.key(approver=True)}
    )
    with Toolcrib(**place) as opened:
        yield opened


def test_our_sessions_and_providers_work_alike_here_and_remotely(crib):
    session = crib.session("eve", toolkits=["shop", "mail"], tags=["readOnlyHint"])
    assert session.toolkits() == ["mail", "shop"] and [
        tool.slug for tool in session.search("order purchase")
    ] == ["getOrder"]
    assert session.link("shop") is None and session.execute("cancelOrder", {"id": 7}).code == "unknown_tool"
    provider = providers.OpenAIChat(session)
    assert [tool["function"]["name"] for tool in provider.tools()] == [tool.slug for tool in session.tools()]
    batch = [{"tool_slug": slug, "arguments": {"id": 7}} for slug in ("getOrder", "cancelOrder")]
    (message,) = provider.run(calling(("call_tools", {"tools": batch})))
    assert [one["response"]["successful"] for one in json.loads(message["content"])["results"]] == [
        True,
        False,
    ]
    plain = providers.Anthropic(crib, agent="support")
    assert (
        plain.call("getOrder", {"id": 7}).data["path"] == "/orders/7"
        and not plain.call("getOrder", {}).successful
    )


def test_an_approval_is_given_alike_here_and_remotely(crib):
    provider = providers.OpenAIChat(crib, agent="careful", user_id="ann")
    id = provider.call("cancelOrder", {"id": 7}).data["approval_id"]
    assert id in [approval.id for approval in crib.list_approvals()]
    crib.decide_approval(id, approve=True, by="boss")
    assert provider.call("cancelOrder", {"id": 7}).successful


async def test_a_sessions_link_and_mcp_url_take_a_server(server):
    key = server.key()
    with Toolcrib(server.root) as local, pytest.raises(UsageError, match="toolcrib connect mail --user zoe"):
        local.session("zoe").link("mail")
    with Toolcrib(url=server.url, api_key=key) as remote:
        session = remote.session("zoe", toolkits=["mail"])
        assert session.link("mail").startswith(f"{server.url}/connect/")
        url = session.mcp_url()
    async with (
        httpx2.AsyncClient(headers={"x-api-key": key}, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        found = await client.call_tool("COMPOSIO_SEARCH_TOOLS", {"queries": [{"use_case": "order inbox"}]})
        assert found.structured_content["results"][0]["primary_tool_slugs"] == ["getInbox"]
