"""Changing what is there already, in Chromium: editions, edits, going back and deletions."""

import io
import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from support.portal import chromium, follow, press, unique
from support.server import command
from support.upstream import Answer
from support.workspace import description

JSON_API = {"responses": {"200": {"description": "", "content": {"application/vnd.api+json": {}}}}}


def asking(name, **more):
    return {"parameters": [{"name": name, "in": "query", "schema": {"type": "string"}, **more}], **JSON_API}


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


class Operator:
    """An admin at one toolkit. What a test is about happens in the browser, and the rest over plain HTTP."""

    def __init__(self, page, admin, upstream):
        self.page, self.admin, self.upstream = page, admin, upstream
        self.kit = admin.toolkit()
        self.slug = self.kit.rpartition("/")[2]

    def tool(self, name):
        return f"{self.kit}/tools/{self.slug.upper()}_{name}"

    def upload(self, base, **operations):
        url = base if base.startswith("/") else self.upstream.url + "/" + base
        content = json.dumps(description(url, **operations)).encode()
        self.page.goto(f"{self.kit}/import")
        self.page.locator("[type=file]").set_input_files(
            {"name": "api.json", "mimeType": "", "buffer": content}
        )
        press(self.page, "Read the spec")
        expect(self.page.get_by_role("heading", name="Choose the operations")).to_be_visible()

    def add(self, *, confirm=False):
        press(self.page, "Add the ticked tools")
        if confirm:
            self.confirm("Publish")
        self.sees("ready")

    def confirm(self, button):
        self.sees("Nothing has changed yet")
        press(self.page, button)
        expect(self.page.locator(".note.good")).to_be_visible()

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def sent(self, tool, **arguments):
        page = self.admin.open(tool).ok().submit({f"arg.{name}": value for name, value in arguments.items()})
        assert "Succeeded" in page.text, page.text
        seen = self.upstream.seen[-1]
        return f"{seen.path}?{seen.raw_query}".removesuffix("?")

    def version(self):
        return re.search(r'href="(\S+/versions/\w+)"', self.admin.open(f"{self.kit}/versions").html)[1]

    def go_back(self, version):
        self.page.goto(version)
        press(self.page, "Roll back to this version")

    def agent(self, *tools):
        return self.admin.agent(*tools).ok().path.rpartition("/")[2]

    def slugs(self):
        found = re.findall(r'/tools/(\w+)"', self.admin.open(self.kit).html)
        return [slug.removeprefix(f"{self.slug.upper()}_") for slug in found]

    def document(self):
        content = self.admin.http.get(f"{self.kit}/export").content
        return zipfile.ZipFile(io.BytesIO(content)).read(f"tools/{self.slug}/{self.slug}.yaml").decode()


@pytest.fixture
def at(browser, server, admin, upstream):
    context, faults = browser.new_context(base_url=server.url), []
    context.add_cookies([{"name": "toolcrib", "value": admin.http.cookies["toolcrib"], "url": server.url}])
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error.message))
    yield Operator(page, admin, upstream)
    context.close()
    assert faults == []


def test_each_edition_is_sent_to_its_own_path_also_after_going_back(at):
    at.upload("v1", find=("GET /things", asking("old")))
    at.add()
    first = at.version()
    at.upload("v2", find=("GET /things", asking("new")))
    expect(at.page.get_by_label("Base URL")).to_have_value(f"{at.upstream.url}/v2")
    press(at.page, "Add the ticked tools")
    at.sees("argument old removed")
    at.sees(f"base URL moved from {at.upstream.url}/v1 to {at.upstream.url}/v2")
    assert at.sent(at.tool("FIND"), old="1") == "/v1/things?old=1"
    at.confirm("Publish")
    assert at.sent(at.tool("FIND"), new="2") == "/v2/things?new=2"
    at.go_back(first)
    at.sees("argument new removed")
    assert at.sent(at.tool("FIND"), new="2") == "/v2/things?new=2"
    at.confirm("Roll back")
    assert at.sent(at.tool("FIND"), old="1") == "/v1/things?old=1"


@pytest.mark.parametrize("server_url", ["v1", "/v1"])
@pytest.mark.parametrize(("base_path", "typed"), [("", "/v1/ping"), ("/v1", "/ping"), ("/v1", "/v1/ping")])
def test_a_tool_made_by_hand_keeps_its_address_beside_an_import(at, server_url, base_path, typed):
    at.admin.open(f"{at.kit}/settings").submit(base_url=at.upstream.url + base_path).ok()
    ping = at.admin.tool(at.kit, typed)
    for edition in ("1", "2"):
        at.upload(server_url.replace("1", edition), find="GET /things")
        at.add(confirm=edition == "2")
        assert (at.sent(ping), at.sent(at.tool("FIND"))) == ("/v1/ping", f"/v{edition}/things")


def test_a_renamed_operation_keeps_its_template_and_its_agent(at):
    at.upload("v1", find="GET /things")
    at.add()
    tool, first = at.tool("FIND"), at.version()
    at.admin.open(f"{tool}/transformation").submit(enabled="on", template="At {{ response.json.path }}").ok()
    agent = at.agent(tool)
    at.upload("v1", search="GET /things")
    at.add(confirm=True)
    assert at.admin.open(tool, agent=agent).submit().blocks[-1] == "At /v1/things"
    at.go_back(first)
    at.sees("template removed")
    at.sees(f"those changes are undone: {at.slug.upper()}_FIND")
    follow(at.page, "Cancel")
    assert at.admin.open(tool).submit().blocks[-1] == "At /v1/things"


def test_an_edited_tool_goes_on_following_its_description(at):
    at.upload("v1", find=("GET /things", asking("q")))
    at.add()
    tool, agent = at.tool("FIND"), at.agent(at.tool("FIND"))
    at.page.goto(f"{tool}/definition")
    at.page.get_by_label("What it means").fill("In my own words.")
    press(at.page, "Save")
    at.sees("Published as version")
    at.sent(tool)
    assert at.upstream.seen[-1].headers["accept"] == "application/vnd.api+json"
    assert "In my own words." in at.document() and "api:" not in at.document().replace("openapi:", "")
    at.upload("v1", find=("GET /things", asking("q", required=True)))
    press(at.page, "Add the ticked tools")
    at.sees("argument q is now required")
    at.sees(f"Agents affected: {agent}.")
    at.confirm("Publish")
    assert "q string · required In my own words." in at.admin.open(tool).text


def test_new_operations_start_unticked_and_the_person_says_what_an_upload_is(at):
    at.upload("v1", find="GET /things")
    at.add()
    at.upload("v1", find="GET /things", drop="DELETE /things")
    expect(at.page.get_by_label("_DROP")).not_to_be_checked()
    at.add(confirm=True)
    assert at.slugs() == ["FIND"]

    at.upload("stock", count="GET /things")
    at.page.get_by_label("Import as").select_option("second")
    at.sees("the current spec stays")
    at.add(confirm=True)
    assert (at.sent(at.tool("FIND")), at.sent(at.tool("COUNT"))) == ("/v1/things", "/stock/things")

    at.upload("v2", other="GET /others")
    at.page.get_by_label("Import as").select_option("0")
    at.sees("This replaces the current spec")
    at.page.get_by_label("_OTHER").check()
    press(at.page, "Add the ticked tools")
    press(at.page, "Back")
    expect(at.page.get_by_label("_OTHER")).to_be_checked()
    at.add(confirm=True)
    assert (at.slugs(), at.sent(at.tool("COUNT"))) == (["COUNT", "OTHER"], "/stock/things")


def test_a_pasted_command_keeps_its_headers_to_its_own_tool(at):
    at.admin.open(f"{at.kit}/settings").submit(base_url=at.upstream.url).ok()
    at.admin.open(f"{at.kit}/authentication").submit(headers="X-Team: north").ok()
    other, slug = at.admin.tool(at.kit), unique("pay")
    at.page.goto(f"{at.kit}/new-tool")
    at.page.get_by_text("Start from a curl command").click()
    pasted = f"curl {at.upstream.url}/pay -H 'X-Mode: fast' -H 'Idempotency-Key: 7f3a' -d a=1"
    at.page.get_by_label("curl command").fill(pasted)
    press(at.page, "Fill the form")
    expect(at.page.get_by_label("Constant headers")).to_have_value("X-Mode: fast")
    at.page.get_by_label("Name", exact=True).fill(slug)
    at.page.get_by_label("Description").fill("Pays.")
    press(at.page, "Add the tool")
    at.sees("Published")
    at.sent(f"{at.kit}/tools/{slug}", a="1")
    at.sent(other)
    ours = [{name for name in seen.headers if name[:2] in ("x-", "id")} for seen in at.upstream.seen]
    assert ours == [{"x-team", "x-mode"}, {"x-team"}]


def serve_tools(upstream, *names):
    def answer(seen):
        tools = [{"name": name, "inputSchema": {"type": "object"}} for name in names]
        results = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {},
                "serverInfo": {"name": "s", "version": "1"},
            },
            "tools/list": {"tools": tools},
        }
        if "id" not in seen.json:
            return Answer(b"", 202)
        known = results.get(seen.json["method"])
        said = {"result": known} if known else {"error": {"code": -32601, "message": "No such method"}}
        return {"jsonrpc": "2.0", "id": seen.json["id"], **said}

    upstream.on("POST /mcp", answer)


def test_edits_share_the_fate_of_an_mcp_servers_tools(at):
    serve_tools(at.upstream, "a", "b", "c")
    at.admin.open(f"{at.kit}/mcp").submit(url=f"{at.upstream.url}/mcp").ok()
    at.admin.open(f"{at.tool('A')}/definition").submit(description="Mine.").ok()
    at.admin.open(f"{at.tool('B')}/definition").submit(slug=f"{at.slug.upper()}_RENAMED").ok()

    def read_again(left_out):
        at.page.goto(f"{at.kit}/mcp")
        at.page.get_by_label("Exclude").fill(left_out)
        press(at.page, "Read the tools")

    read_again("a\nb")
    at.sees("tool removed")
    assert at.slugs() == ["A", "C", "RENAMED"]
    at.confirm("Publish")
    assert at.slugs() == ["C"]
    read_again("")
    at.confirm("Publish")
    assert "Mine." in at.admin.open(at.tool("A")).text and at.slugs() == ["A", "C", "RENAMED"]

    serve_tools(at.upstream, "c")
    read_again("")
    at.sees(f"The operation of {at.slug.upper()}_A no longer exists")
    serve_tools(at.upstream, "c", "d")
    press(at.page, "Publish")
    at.sees("Something changed while you were reading")
    at.confirm("Publish")
    assert at.slugs() == ["C", "D"]


def test_a_mistyped_server_leaves_the_other_ways_open(at):
    at.upstream.on("POST /typo", Answer("No.", 404))
    assert at.admin.open(f"{at.kit}/mcp").submit(url=f"{at.upstream.url}/typo").invalid == ["url"]
    at.page.goto(at.kit)
    for way in ("Add by hand", "Import OpenAPI", "Add an MCP server"):
        expect(at.page.get_by_role("link", name=way)).to_be_visible()
    at.upload("v1", find="GET /things")
    at.add()
    assert at.sent(at.tool("FIND")) == "/v1/things"


def test_rows_and_text_hold_the_same_edits_and_a_comma_is_a_decimal_point(at):
    tool = at.admin.tool(at.kit, f"{at.upstream.url}/things")
    at.page.goto(f"{tool}/definition")
    at.page.get_by_label("Parameter name").fill("first")
    at.page.get_by_text("Paste JSON or YAML").click()
    text = at.page.get_by_label("OpenAPI parameter list")
    expect(text).to_have_value(re.compile("name: first"))
    text.fill(text.input_value() + "- {name: second, in: [")
    at.page.get_by_text("Rows", exact=True).click()
    expect(text).to_have_attribute("aria-invalid", "true")
    text.fill(text.input_value().replace("in: [", "in: query}"))
    at.page.get_by_text("Rows", exact=True).click()
    expect(at.page.get_by_label("Parameter name").last).to_have_value("second")
    at.page.get_by_label("Timeout in seconds").fill("1,5")
    press(at.page, "Save")
    at.sees("Published")
    assert at.sent(tool, first="1", second="2") == "/things?first=1&second=2"
    assert at.admin.open(f"{tool}/definition").value("timeout") == "1.5"
    assert at.admin.open(f"{tool}/definition").submit(timeout="1,500").invalid == ["timeout"]


def test_a_draft_template_stays_a_draft_and_follows_a_rename(at):
    tool = at.admin.tool(at.kit, f"{at.upstream.url}/things")
    version = at.version()
    at.page.goto(f"{tool}/transformation")
    at.page.get_by_label("Jinja template").fill("A draft")
    at.page.get_by_label("Status code").press("Enter")
    at.page.get_by_role("switch").uncheck()
    press(at.page, "Save")
    at.sees("Saved.")
    assert at.version() == version
    renamed = at.admin.open(f"{tool}/definition").submit(slug=unique("tool")).ok().path
    at.page.goto(f"{renamed}/transformation")
    expect(at.page.get_by_label("Jinja template")).to_have_value("A draft")


@pytest.mark.parametrize(
    "template", ["{{ response.json.name }}", "{% if response.status_code == 200 %}Fine{% endif %}"]
)
def test_a_template_leaves_the_message_of_a_404(at, template):
    at.upstream.on("GET /things", Answer({"message": "No such order"}, 404))
    tool = at.admin.tool(at.kit, f"{at.upstream.url}/things")
    at.admin.open(f"{tool}/transformation").submit(enabled="on", template=template).ok()
    at.page.goto(tool)
    press(at.page, "Run")
    expect(at.page.locator(".note.bad")).to_contain_text("No such order")


def test_a_deletion_names_its_agents_and_they_can_still_be_switched_off(at):
    tool = at.admin.tool(at.kit, f"{at.upstream.url}/things/{{id}}")
    agent = at.admin.agent(tool, fixed="id: '7'", approve_also=tool.rpartition("/")[2] + "*").ok().path
    name = agent.rpartition("/")[2]
    for page in (f"{at.kit}/settings", f"{tool}/definition"):
        at.page.goto(page)
        press(at.page, "Delete…")
        at.sees(f"Agents affected: {name}.")
        assert at.admin.open(tool).status == 200
    at.confirm("Delete")
    assert at.admin.open(tool).status == 404
    at.page.goto(f"{agent}/tools")
    at.page.get_by_role("switch", name="Enabled").uncheck()
    press(at.page, "Save")
    at.sees("Saved.")
    press(at.page, "Delete…")
    at.confirm("Delete")
    assert at.admin.open(agent).status == 404


def test_try_keeps_a_file_repeats_no_write_and_says_what_is_cut(at):
    body = "content: {multipart/form-data: {schema: {properties: {scan: {type: string, format: binary}}}}}"
    tool = at.admin.tool(at.kit, f"{at.upstream.url}/scans", method="POST", request_body=body)
    at.upstream.on("POST /scans", {"lines": ["word " * 20] * 5000})
    at.page.goto(f"{tool}?agent={at.agent(tool)}")
    at.page.get_by_label("scan").set_input_files({"name": "a.txt", "mimeType": "", "buffer": b"the scan"})
    press(at.page, "Show the request")
    at.sees("a.txt is chosen")
    press(at.page, "Run")
    at.sees("the model gets only this part")
    expect(at.page.locator("main")).not_to_contain_text("whole reply")
    at.page.reload()
    at.sees("Run the tool to see each step")
    (seen,) = at.upstream.seen
    assert b"the scan" in seen.body and b'filename="a.txt"' in seen.body

    form = at.admin.open(tool)  # a browser that does send the form again
    assert "an agent gets only a part" in form.submit().ok().text
    assert (form.submit().status, len(at.upstream.seen)) == (409, 2)


def test_headers_follow_the_toolkits_secret(at):
    tool, name = at.admin.tool(at.kit, f"{at.upstream.url}/things"), unique("pairs")

    def credentials():
        at.sent(tool)
        return {
            k: v for k, v in at.upstream.seen[-1].headers.items() if k[:2] == "x-" or k == "authorization"
        }

    at.admin.attach(
        at.kit, kind="key-value", secret_name=name, **{"key-value.values": "X-One=first-value"}
    ).ok()
    assert credentials() == {"x-one": "first-value"}
    at.page.goto(f"/secrets/{name}")
    at.page.get_by_role("textbox", name="Pairs").fill("X-Two=second-value")
    press(at.page, "Save the secret")
    at.sees("were updated to match the secret")
    assert credentials() == {"x-two": "second-value"}
    at.admin.open("/new/secret").submit(
        {"secret_name": f"{name}-b", "kind": "bearer", "bearer.value": "token-3"}
    ).ok()
    at.page.goto(f"{at.kit}/authentication")
    at.page.locator("[name=existing]").select_option(f"{name}-b")
    press(at.page, "Save")
    at.sees("were removed: X-Two")
    assert credentials() == {"authorization": "Bearer token-3"}


def test_any_toolkit_is_exported_as_a_workspace(at, colleague, tmp_path):
    at.upload("v1", find="GET /things", drop="DELETE /things")
    at.add()
    at.admin.open(f"{at.tool('DROP')}/definition").submit(description="Mine.").ok()
    at.upload("v1", find="GET /things", drop="DELETE /things")
    at.page.get_by_label("_DROP").uncheck()
    at.add(confirm=True)
    for kit in (at.kit, "/toolkits/filed"):
        at.page.goto(f"{kit}/settings")
        with at.page.expect_download() as download:
            follow(at.page, "Download")
        zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    slugs = [tool["slug"] for tool in json.loads(command(tmp_path, "list", "--json").stdout)]
    assert {"filedList", f"{at.slug.upper()}_FIND"} <= set(slugs) and f"{at.slug.upper()}_DROP" not in slugs
    assert colleague.open("/toolkits/filed/export").status == 403


def test_a_review_names_nobodys_personal_agent(admin, colleague):
    tool = admin.tool(admin.toolkit("https://api.example"))
    theirs = colleague.agent(tool, place="personal").ok().path.rpartition("~")[2]
    text = admin.post(f"{tool}/delete").text
    assert theirs not in text and "Personal agents of other people are affected too: 1." in text


def test_a_request_that_was_stored_whole_follows_the_next_edition(at, server):
    at.upload("v1", find=("GET /things", asking("q")))
    at.add()
    slug, rows = (
        f"{at.slug.upper()}_FIND",
        [{"name": "q", "in": "query", "type": "string", "description": "Mine."}],
    )
    whole = {slug: {"extends": slug, "api": "GET /things", "parameters": rows}}
    server.rest(admin=True).put(f"/toolkits/{at.slug}", json={"tools": whole}).raise_for_status()
    at.upload("v1", find=("GET /things", asking("q", required=True)))
    press(at.page, "Add the ticked tools")
    at.sees("argument q is now required")
    at.confirm("Publish")
    assert "q string · required Mine." in at.admin.open(at.tool("FIND")).text
    at.sent(at.tool("FIND"), q="1")
    assert at.upstream.seen[-1].headers["accept"] == "application/vnd.api+json"
