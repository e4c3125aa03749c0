"""Whole jobs in Chromium, from an empty server."""

import asyncio
import base64
import re
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import expect

from support.portal import PASSWORD, chromium, follow, press, welcome_link
from support.server import running_server
from support.upstream import Answer


@pytest.fixture
def page(tmp_path):
    """Signed in as the first admin. It must make no outside request, and break no rule of the policy."""
    with running_server(tmp_path) as server, chromium() as browser:
        page, faults = browser.new_context(base_url=server.url).new_page(), []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
        page.goto(welcome_link(server.output))
        page.get_by_label("User name").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Create the admin")
        yield page
        assert faults == []


def create_toolkit(page, name):
    follow(page, "Create a toolkit")
    expect(page.get_by_label("Name", exact=True)).to_be_focused()
    page.keyboard.type(name)
    press(page, "Create toolkit")
    expect(page.get_by_role("heading", name="No tools yet")).to_be_visible()


def call_over_mcp(url, key, slug, arguments):
    async def call():
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False)
        async with http, Client(streamable_http_client(url, http_client=http)) as client:
            return [tool.name for tool in (await client.list_tools()).tools], await client.call_tool(
                slug, arguments
            )

    with ThreadPoolExecutor() as threads:  # Playwright has this thread's event loop
        return threads.submit(asyncio.run, call()).result()


@pytest.mark.timeout(400)
def test_from_giteas_description_to_a_call_over_mcp(gitea, page, tmp_path):
    description = tmp_path / "swagger.v1.json"
    urllib.request.urlretrieve(f"{gitea.url}/swagger.v1.json", description)
    create_toolkit(page, "Gitea")

    follow(page, "Import OpenAPI")
    page.get_by_label("Drop files here").set_input_files(description)
    press(page, "Read the spec")
    page.get_by_label("Base URL").fill(f"{gitea.url}/api/v1")
    page.get_by_label("Search operations").fill("admin")
    press(page, "Search")
    expect(page.get_by_text("GITEA_ADMIN_CREATE_USER", exact=True)).to_be_visible()
    press(page, "Untick all")
    press(page, "Add the ticked tools")
    expect(page.get_by_role("status")).to_contain_text("tools ready")
    assert page.request.get("/toolkits/gitea/tools/GITEA_ADMIN_CREATE_USER").status == 404

    follow(page, "Attach a secret")
    page.get_by_label("A new secret").first.check()
    # The description says how its key is sent.
    expect(page.get_by_label("Header or parameter name")).to_have_value("Authorization")
    expect(page.get_by_role("textbox", name="Prefix")).to_have_value("token")
    page.get_by_label("Key", exact=True).fill(gitea.token)
    press(page, "Save")
    expect(page.get_by_text("API key · of the organization")).to_be_visible()

    page.get_by_role("link", name="Tools", exact=True).click()
    page.get_by_role("searchbox").fill("user get current")
    page.keyboard.press("Enter")
    page.get_by_text("GITEA_USER_GET_CURRENT", exact=True).click()
    follow(page, "Response transformation")
    press(page, "Call the tool")
    expect(page.get_by_label("Sample reply")).to_have_value(re.compile('"login": "demo"'))
    page.get_by_label("Jinja template").fill("Signed in as {{ response.json.login }}")
    preview = page.get_by_role("region", name="Preview")
    expect(preview).to_contain_text("Signed in as demo")
    expect(preview).to_contain_text(re.compile(r"Before \d+ B\s*After 17 B"))
    expect(page.get_by_role("switch")).to_be_checked()
    press(page, "Save")

    follow(page, "Try it")
    press(page, "Run")
    steps = page.get_by_role("region", name="Steps")
    expect(steps.get_by_role("heading", level=3)).to_contain_text(
        ["Arguments", "Request", "Reply", "Transformed"]
    )
    expect(steps).to_contain_text("Signed in as demo")
    expect(steps).to_contain_text(f"GET {gitea.url}/api/v1/user")
    assert gitea.token not in page.content()

    follow(page, "Agents")
    follow(page, "Create an agent")
    page.get_by_label("Name", exact=True).fill("helper")
    chosen = ["GITEA_ISSUE_CREATE_ISSUE", "GITEA_REPO_SEARCH", "GITEA_USER_GET_CURRENT"]
    for slug in chosen:
        page.get_by_label("Search tools").fill(slug)
        page.locator(f"[data-offer]:not([aria-busy]) input[value={slug}]").check()
    expect(page.get_by_role("region", name="Chosen")).to_contain_text(
        re.compile(r"3 tools · about [\d,]+ tokens")
    )
    press(page, "Create agent")
    press(page, "Create a key")
    key, url = page.locator("[data-key] pre").inner_text(), page.locator("pre").first.inner_text()
    expect(page.get_by_role("region", name="Client setup")).to_contain_text(f"Bearer {key}")

    listed, result = call_over_mcp(url, key, "GITEA_USER_GET_CURRENT", {})
    assert [slug for slug in listed if slug.startswith("GITEA")] == chosen
    assert result.structured_content == {"result": "Signed in as demo"}

    follow(page, "Activity")
    page.get_by_label("Agent").select_option("helper")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text(re.compile(r"Succeeded\s*helper\s*ada\s*MCP"))
    follow(page, "GITEA_USER_GET_CURRENT")
    expect(page.get_by_role("region", name="Steps")).to_contain_text("Signed in as demo")

    page.goto("/agents/helper/tools")
    expect(page.get_by_text("More than 20 tools")).to_be_hidden()
    for box in page.locator("[data-offer] input").all()[:18]:
        box.check()
    expect(page.get_by_text("More than 20 tools")).to_be_visible()


def test_an_endpoint_by_hand_with_client_credentials(page, upstream):
    client = "Basic " + base64.b64encode(b"till:client-secret-1").decode()

    def token(seen):
        is_right = seen.headers.get("authorization") == client and dict(parse_qsl(seen.body.decode())) == {
            "grant_type": "client_credentials",
            "scope": "orders.read",
        }
        return {"access_token": "granted-token-1", "expires_in": 600} if is_right else Answer({}, 401)

    def order(seen):
        is_right = seen.headers.get("authorization") == "Bearer granted-token-1"
        return (
            {"total": 42, "asked": seen.query, "shop": seen.headers["x-shop"]}
            if is_right
            else Answer({}, 401)
        )

    upstream.on("POST /token", token)
    upstream.on("GET /orders/7", order)
    create_toolkit(page, "Shop")

    follow(page, "Add by hand")
    page.get_by_text("Start from a curl command").click()
    command = f"curl '{upstream.url}/orders/{{id}}?expand=lines' -H 'Authorization: Bearer pasted-token-1'"
    page.get_by_label("curl command").fill(command)
    press(page, "Fill the form")
    expect(page.get_by_label("URL", exact=True)).to_have_value(f"{upstream.url}/orders/{{id}}")
    expect(page.get_by_label("Parameter name")).to_have_count(2)
    assert "pasted-token-1" not in page.content()
    page.get_by_label("Name", exact=True).fill("get_order")
    page.get_by_label("Description").fill("Look up one order by its number.")
    page.get_by_label("Type").first.select_option("integer")
    press(page, "Add a parameter")
    page.keyboard.type("X-Shop")
    page.get_by_label("Sent in").last.select_option("header")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="get_order")).to_be_visible()

    page.goto("/toolkits/shop/authentication")
    page.get_by_label("A new secret").first.check()
    page.get_by_label("Type", exact=True).select_option("Client credentials")
    fields = page.get_by_role("group", name="Client credentials")
    fields.get_by_label("Token URL").fill(f"{upstream.url}/token")
    fields.get_by_label("Client ID").fill("till")
    fields.get_by_label("Client secret").fill("client-secret-1")
    fields.get_by_label("Scopes").fill("orders.read")
    page.get_by_label("Expires").fill("2099-12-31")
    press(page, "Save")
    expect(page.get_by_text("31 Dec 2099")).to_be_visible()

    page.goto("/toolkits/shop/tools/get_order")
    page.get_by_label("id integer").fill("seven")
    page.get_by_label("expand").fill("lines")
    page.get_by_label(re.compile("X.Shop")).fill("north")
    press(page, "Run")
    expect(page.get_by_label("id integer")).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_label("id integer")).to_be_focused()
    page.get_by_label("id integer").fill("7")
    press(page, "Run")
    expect(page.get_by_role("region", name="Steps")).to_contain_text(
        re.compile(r'"total": 42.*"lines".*"north"', re.S)
    )
    assert "granted-token-1" not in page.content()


def test_a_member_reaches_nothing_of_anothers(page, upstream):
    def join(name):
        page.goto("/members")
        page.get_by_label("User name").fill(name)
        press(page, "Invite")
        link = page.locator("[data-link] pre").inner_text()
        own = page.context.browser.new_context(base_url=link.partition("/welcome")[0]).new_page()
        own.goto(link)
        own.get_by_label("Password").fill(PASSWORD)
        press(own, "Set the password")
        expect(own.get_by_role("heading", name="Toolkits")).to_be_visible()
        return own

    bo, cy = join("bo"), join("cy")
    follow(bo, "Personal")
    create_toolkit(bo, "Diary")
    follow(bo, "Add by hand")
    bo.get_by_label("Name", exact=True).fill("read_diary")
    bo.get_by_label("Description").fill("Read the diary.")
    bo.get_by_label("URL", exact=True).fill(f"{upstream.url}/entries")
    press(bo, "Add the tool")
    expect(bo.get_by_text("Only an admin can allow the private address")).to_be_visible()
    bo.get_by_label("URL", exact=True).fill("https://diary.example/entries")
    press(bo, "Add the tool")
    bo.goto("/toolkits/~diary/authentication")
    bo.get_by_label("A new secret").first.check()
    bo.get_by_label("Type", exact=True).select_option("Bearer token")
    bo.get_by_label("Token", exact=True).fill("diary-token-1")
    press(bo, "Save")
    bo.goto("/toolkits/~diary/tools/read_diary")
    press(bo, "Show the request")
    expect(bo.get_by_role("region", name="Steps")).to_contain_text("Authorization: ***")
    bo.goto("/new/agent?place=personal")
    bo.get_by_label("Name", exact=True).fill("diarist")
    bo.get_by_label("read_diary").check()
    press(bo, "Create agent")
    expect(bo.get_by_role("heading", name="diarist")).to_be_visible()

    for other in (cy, page):  # an admin neither
        for path in ("toolkits", "agents", "secrets", "new/agent", "activity", "accounts"):
            for place in ("organization", "personal"):
                shown = other.request.get(f"/{path}?place={place}").text()
                assert "Sign out" in shown and "diar" not in shown.lower(), path
        for name in ("~diary", "diary", "bo/diary", "bo%2Fdiary", "~bo%2Fdiary"):
            for path in (f"/toolkits/{name}", f"/toolkits/{name}/tools/read_diary", f"/secrets/{name}"):
                assert other.request.get(path).status in (403, 404), path
            assert other.request.get(f"/agents/{name.replace('diary', 'diarist')}").status == 404
    assert cy.goto("/members").status == 403
    assert upstream.seen == []
