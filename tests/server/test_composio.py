"""Composio's official SDKs, unchanged and with telemetry off, against our server."""

import asyncio
import json
import re
import subprocess

import httpx2
import pytest

from support.depot import SECRET
from support.node import NODE_FOLDER, node_with
from support.outside import shared
from support.server import environment, running_server
from toolcrib.publishing.importing import import_description


@pytest.fixture
def composio(depot):
    from composio import Composio

    return Composio(api_key=depot.key(admin=True), base_url=depot.url, allow_tracking=False)


def run(composio, slug, arguments=None, **more):
    return composio.tools.execute(slug, arguments or {}, dangerously_skip_version_check=True, **more)


def test_python_lists_and_gets(composio):
    from composio.exceptions import ToolNotFoundError

    raw = composio.tools.get_raw_composio_tools
    assert [tool.slug for tool in raw(toolkits=["mail", "chat"])] == ["getInbox", "getRooms"]
    assert raw(search="shipping label", limit=1)[0].slug == "getLabel"
    assert [tool.slug for tool in raw(toolkits=["docs"], scopes=["files:write"])] == ["DOCS_UPLOAD"]
    (wrapped,) = composio.tools.get("ann", tools=["getOrder"])
    assert wrapped["function"]["parameters"]["required"] == ["id"]
    with pytest.raises(ToolNotFoundError):
        composio.tools.get_raw_composio_tool_by_slug("nothing")
    assert {"depot", "mail", "chat"} <= {toolkit.slug for toolkit in composio.toolkits.get()}
    assert composio.toolkits.get("depot").meta.description == "Orders and stock."
    assert [
        field.name
        for field in composio.toolkits.get_connected_account_initiation_fields("mail", "BEARER_TOKEN")
    ] == ["token"]


def test_python_executes_and_proxies(depot, composio):
    from composio import after_execute, before_execute, schema_modifier

    @before_execute(tools=["getOrder"])
    def seven(tool, toolkit, params):
        return params | {"arguments": {"id": 7}}

    @after_execute(toolkits=["depot"])
    def state_only(tool, toolkit, response):
        return response | {"data": {"state": response["data"]["state"]}}

    @schema_modifier(tools=["getOrder"])
    def reworded(tool, toolkit, schema):
        schema.description = "Reworded."
        return schema

    version = composio.tools.get_raw_composio_tool_by_slug("getOrder").version
    result = composio.tools.execute(
        "getOrder", {"id": 1}, user_id="ann", version=version, modifiers=[seven, state_only]
    )
    assert result == {"successful": True, "data": {"state": "paid"}, "error": None}
    assert (
        composio.tools.get("ann", slug="getOrder", modifiers=[reworded])[0]["function"]["description"]
        == "Reworded."
    )
    assert "404" in run(composio, "getBroken")["error"]

    own = {"parameters": [{"name": "X-Key", "value": "brought", "in": "header"}]}
    assert run(composio, "getOrder", {"id": 7}, custom_auth_params=own)["successful"]
    assert [seen.headers["x-key"] for seen in depot.upstream.seen] == [SECRET, SECRET, "brought"]


def test_python_connects_by_key(depot, composio):
    from composio.types import auth_scheme

    config = composio.auth_configs.create(
        "mail", {"type": "use_custom_auth", "auth_scheme": "API_KEY", "name": "Mail"}
    )
    assert composio.auth_configs.get(config.id).name == "Mail"
    assert config.id in [item.id for item in composio.auth_configs.list(toolkit_slug="mail").items]
    state = auth_scheme.api_key({"api_key": "pia-key-12345"})
    account = composio.connected_accounts.initiate("pia", config.id, config=state).wait_for_connection(5)
    assert run(composio, "getInbox", user_id="pia")["data"] == {"as": "pia"}
    reply = composio.tools.proxy("/inbox", "GET", connected_account_id=account.id)
    assert (reply.status, reply.data) == (200, {"as": "pia"})

    request = composio.connected_accounts.link("quinn", config.id)
    httpx2.post(request.redirect_url, data={"api_key": "quinn-key-12345"}, trust_env=False).raise_for_status()
    assert request.wait_for_connection(5).user_id == "quinn"

    composio.connected_accounts.disable(account.id)
    assert "is disabled" in run(composio, "getInbox", user_id="pia")["error"]
    composio.connected_accounts.delete(account.id)
    assert composio.connected_accounts.list(user_ids=["pia"]).items == []
    composio.auth_configs.delete(config.id)


def test_python_connects_by_oauth(depot, composio):
    credentials = {"client_id": "own-app", "client_secret": "own-secret-123"}
    requests = {"rae": composio.toolkits.authorize(user_id="rae", toolkit="chat")}
    config = composio.auth_configs.create(
        "chat", {"type": "use_custom_auth", "auth_scheme": "OAUTH2", "credentials": credentials}
    )
    requests["sam"] = composio.connected_accounts.initiate("sam", config.id)
    with httpx2.Client(follow_redirects=True, trust_env=False) as browser:
        for user, request in requests.items():
            is_our_page = request.redirect_url.startswith(depot.url)
            assert "Connected" in browser.request("POST" if is_our_page else "GET", request.redirect_url).text
            assert request.wait_for_connection(5).status == "ACTIVE"
            assert run(composio, "getRooms", user_id=user)["data"] == {"as": "granted"}
    assert [seen.query["client_id"] for seen in depot.upstream.seen if seen.path == "/authorize"] == [
        "c",
        "own-app",
    ]
    composio.auth_configs.delete(config.id)


def typescript(script, server):
    variables = {
        "COMPOSIO_BASE_URL": server.url,
        "COMPOSIO_API_KEY": server.key(),
        "TELEMETRY_DISABLED": "true",
    }
    arguments = [node_with("@composio/core"), NODE_FOLDER / script]
    done = subprocess.run(arguments, env=environment(variables), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), (
        done.stdout
    )  # it warns there of any reply that it doubts
    return done.stdout


def test_typescript(depot):
    assert typescript("composio_tour.mjs", depot) == "done\n"


def test_typescript_lists_every_public_description(tmp_path):
    folder = shared("specs")
    names = re.findall(r"^\| `([^`]+)`", (folder / "README.md").read_text("utf-8"), re.MULTILINE)
    nowhere = {"base_url": "http://127.0.0.1:9"}  # nothing is called, and the real APIs must never be
    for number, name in enumerate(names):
        asyncio.run(import_description(str(folder / name), f"api{number}", nowhere, tmp_path))
    with running_server(tmp_path) as server:
        counts = json.loads(typescript("composio_list.mjs", server))
        assert counts == {
            t["slug"]: t["meta"]["tools_count"] for t in server.rest().get("/toolkits").json()["items"]
        }
    assert len(counts) == len(names)
    assert sum(counts.values()) > 1000
