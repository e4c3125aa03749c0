"""What a model is shown of a faulty description, and what a caller may still send."""

import pytest

from support.server import running_server
from support.workspace import description
from toolcrib import Result, Toolcrib, providers
from toolcrib.core.markup import without_html
from toolcrib.providers.base import ToolCall

LONG = "listEveryOpenInvitationOfAnOrganizationTeamByRole"


def query(name, about="", **schema):
    return {
        "name": name,
        "in": "query",
        "required": True,
        "description": about,
        "schema": schema or {"type": "string"},
    }


@pytest.fixture
def chat(workspace, upstream, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret-value")
    arguments = [
        query("token", "Authentication token."),
        query("format", enum=["json"]),
        query("text", "<p>Some <b>text</b></p>"),
    ]
    operations = {
        "postMessage": ("POST /post", {"description": "<p>Posts &amp; pins.</p>", "parameters": arguments}),
        "revoke": (
            "POST /revoke",
            {"parameters": [query("token", "The token to revoke."), query("sure", const=True)]},
        ),
        "add_member_role": ("PUT /roles", {"summary": ""}),
        LONG: "GET /invitations",
    }
    workspace.write({"chat.json": description(upstream.url, **operations)})
    workspace.run(
        "import",
        workspace.root / "chat.json",
        "--name",
        "chat",
        "--base-url",
        upstream.url,
        "--header",
        "Authorization: Bearer ${TOKEN}",
    )
    return workspace


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (
            '<p>See <a href="https://x.test/a">this</a>.</p><p>Use <code>id</code>.</p>',
            "See this (https://x.test/a).\n\nUse `id`.",
        ),
        ("<ul><li>a &lt; b</li><li>c</li></ul>", "- a < b\n- c"),
        ("Send Bearer <token>, or `<b>x</b>`.", "Send Bearer <token>, or `<b>x</b>`."),
    ],
)
def test_markup_becomes_text(text, plain):
    assert without_html(text) == plain


def test_a_model_is_shown_only_what_it_can_use(chat):
    shown = {tool["name"]: tool for tool in providers.Anthropic(chat.crib()).tools()}
    post = shown["CHAT_POST_MESSAGE"]
    assert post["description"].endswith("Posts & pins.")
    assert post["input_schema"]["properties"] == {"text": {"type": "string", "description": "Some text"}}
    assert shown["CHAT_REVOKE"]["input_schema"]["required"] == ["token", "sure"]
    assert shown["CHAT_ADD_MEMBER_ROLE"]["description"] == "Add member role.\n\nPUT /roles"


def test_a_caller_may_give_the_hidden_arguments_or_leave_them_out(chat, upstream):
    chat.run("sync")
    whole = {"token": "own", "format": "json", "text": "hi"}
    with (
        running_server(chat.root) as server,
        Toolcrib(url=server.url, api_key=server.key(admin=True)) as remote,
    ):
        for crib in (chat.crib(), remote):
            upstream.seen.clear()
            codes = [
                crib.execute("CHAT_POST_MESSAGE", arguments, dangerously_skip_version_check=True).code
                for arguments in ({"text": "hi"}, whole, whole | {"format": "xml"})
            ]
            assert codes == [None, None, "invalid_arguments"]
            assert [seen.query for seen in upstream.seen] == [{"format": "json", "text": "hi"}, whole]


def test_the_first_sdk_is_sent_every_argument_since_it_validates_by_the_schema(chat):
    with running_server(chat.root) as server:
        rest = server.rest()
        shown, for_first_sdk = (
            rest.get("/tools/CHAT_POST_MESSAGE", headers=headers).json()["input_parameters"]
            for headers in ({}, {"user-agent": "toolcrib/1.0.0"})
        )
    assert list(shown["properties"]) == ["text"]
    assert set(for_first_sdk["properties"]) == {"token", "format", "text"}


@pytest.mark.anyio
async def test_check_reports_long_names_and_an_agent_serves_short_ones(chat, upstream):
    slug = "CHAT_LIST_EVERY_OPEN_INVITATION_OF_AN_ORGANIZATION_TEAM_BY_ROLE"
    assert chat.json("check", "--provider", "mcp")["long_names"] == [slug]
    assert "max_name_length: 55" in chat.run("check", "--provider", "mcp", "--server-name", "chat").output
    chat.agent(tools=["*"], max_name_length=40)
    assert chat.json("check", "--provider", "mcp", "--agent", "support")["long_names"] == []
    async with chat.mcp("--agent", "support") as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        results = [await client.call_tool(name, {}) for name in (names[1], slug)]
    assert names[:3] == [
        "CHAT_ADD_MEMBER_ROLE",
        "CHAT_LIST_EVERY_ION_TEAM_BY_ROLE_2bcbb4",
        "CHAT_POST_MESSAGE",
    ]
    assert [result.structured_content["path"] for result in results] == ["/invitations"] * 2
    assert {row.tool for row in chat.crib().logs()} == {slug}


def test_gemini_gets_no_ref_key_in_a_response(orders):
    result = Result(True, {"items": [{"$ref": "#/a", "_ref": 1}], "text": "$ref"})
    [message] = providers.Gemini(orders.crib()).messages([(ToolCall(None, "getOrder", {}), result)])
    assert message["parts"][0]["functionResponse"]["response"] == {
        "output": {"items": [{"__ref": "#/a", "_ref": 1}], "text": "$ref"}
    }
