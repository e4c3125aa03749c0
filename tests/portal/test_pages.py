"""Every page in Chromium: axe-core, a phone's width, and text that tries to be a script."""

import json
import re

import pytest
from playwright.sync_api import expect

from support.node import NODE_FOLDER, node_with
from support.portal import Person, chromium, first_admin, welcome_link
from support.server import running_server, write_files
from support.upstream import Answer, serve
from toolcrib.server.portal import load_pages

pytestmark = pytest.mark.timeout(400)  # a tour is some fifty pages

SCRIPT = """</textarea></pre>"'><img src=x onerror=window.ran=1><script>window.ran=1</script>"""
LOGO = b'<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran=1"><script>window.ran=1</script></svg>'
FILES = {
    "tools/notes.yaml": """
toolkits:
  notes: {name: Notes, base_url: "https://notes.example", per_user: true}
tools:
  findNote: {toolkit: notes, description: Find a note., api: "GET /notes/{id}"}
""",
    "agents/scribe/agent.yaml": "{tools: [findNote], users: '*'}",
}


def description(text):
    query = [
        {"name": name, "in": "query", "description": text, "schema": {"type": "string"}} for name in "abcdef"
    ]
    body = {"properties": {"body": {"type": "string"}, "tags": {"type": "array"}, "kind": {"enum": [text]}}}
    posting = {"summary": text, "requestBody": {"content": {"application/json": {"schema": body}}}}
    paths = {
        f"/things{n}": {"get": {"summary": text, "parameters": query}, "post": posting} for n in range(30)
    }
    paths["/broken"] = {"get": {"parameters": [{"$ref": f"#/{text}"}]}}
    return json.dumps({"openapi": "3.0.3", "info": {"title": text}, "paths": paths})


def with_events(admin, upstream, text):
    upstream.on("POST /events", Answer(status=500))
    admin.open("/subscriptions").submit(url=f"{upstream.url}/events", allow_private="on").ok()
    keys = {"slug": "pinged", "description": text, "webhook": "verify: none", "parameters": "[{name: a}]"}
    trigger = admin.open("/toolkits/shop/new-trigger").submit(keys, sample=json.dumps({"a": text})).ok()
    enabled = trigger.submit({"arg.a": text}, do="enable").ok()
    admin.http.post(re.search(r"/hooks/[\w-]+", enabled.text)[0], json={"said": text}).raise_for_status()
    found = admin.open("/events").html + admin.open("/subscriptions").html
    paths = [re.search(pattern, found)[0] for pattern in (r"/events/evt_\w+", r"/subscriptions/sub_\w+")]
    paths += [f"/toolkits/shop/{part}" for part in ("triggers", "new-trigger", "triggers/pinged/definition")]
    return [*paths, trigger.path, "/triggers", "/events", "/subscriptions"]


def fill(server, upstream, text):
    """A site with something on every page, and the paths of those pages."""
    admin = first_admin(server)
    upstream.on("GET /things0", {"said": text})
    upstream.on("GET /things1", Answer(text, 500))
    paths = ["/toolkits?place=personal", "/agents?place=personal", "/secrets?place=personal", "/nowhere"]
    fields = {"name": text, "slug": "shop", "description": text, "base_url": upstream.url}
    admin.open("/new/toolkit").submit(fields, files={"logo": ("logo.svg", LOGO)}).ok()
    upload = {"files": ("api.json", description(text))}
    admin.open("/toolkits/shop/import").submit(files=upload).ok().submit(do="add").ok()
    paths.append(admin.open("/toolkits/shop/import").submit(files=upload).ok().path)
    admin.attach("/toolkits/shop", secret_name="shop").ok()
    tool, write = "/toolkits/shop/tools/SHOP_GET_THINGS0", "/toolkits/shop/tools/SHOP_POST_THINGS0"
    admin.open(f"{tool}/transformation").submit(enabled="on", template=text + "{{ response.json.said }}").ok()
    for slug in ("SHOP_GET_THINGS0", "SHOP_GET_THINGS1"):
        tried = admin.open(f"/toolkits/shop/tools/{slug}").submit({"arg.a": text}).ok()
        paths.append(re.search(r"/activity/log_\w+", tried.html)[0])
    agent = {"name": "buyer", "description": text, "instructions": text, "approve": "SHOP_POST_THINGS0"}
    admin.agent(tool, write, **agent).ok().submit(key_name=text).ok()
    buyer = server.rest(agent="buyer", user_id=text)
    for body in (text, f"{text}!"):
        asked = {"tools": [{"tool_slug": "SHOP_POST_THINGS0", "arguments": {"body": body}}]}
        waiting = buyer.post("/tools/execute/call_tools", json={"arguments": asked}).json()
    paths += [f"/approvals/{waiting['data']['approval_id']}", f"/activity/{waiting['log_id']}", "/members/bo"]
    admin.post(paths[-3], do="refuse", reason=text).ok()
    admin.open("/toolkits/notes/connect").submit(token="notes-token-1").ok()
    client = admin.http.post(
        "/oauth/register", json={"client_name": text, "redirect_uris": ["http://127.0.0.1/cb"]}
    )
    asking = f"client_id={client.json()['client_id']}&response_type=code&code_challenge=x"
    asking += f"&resource={server.url}/mcp/scribe"
    versions = re.findall(r"/toolkits/shop/versions/\w+", admin.open("/toolkits/shop/versions").html)
    link = welcome_link(admin.open("/members").submit(name="bo").text)
    paths.append(f"/oauth/authorize?{asking.removesuffix('/scribe')}")
    paths += [f"/oauth/authorize?{asking}", link, versions[0], versions[2], f"/toolkits/shop?q={text}"]
    paths += [f"/toolkits/shop{part}" for part in ("", "/import", "/new-tool", "/versions")]
    paths.append(f"{admin.toolkit()}/mcp")
    paths += [
        f"/toolkits/{kit}/{part}" for kit in ("shop", "notes") for part in ("authentication", "settings")
    ]
    paths += [f"{tool}/definition", f"{tool}/transformation", f"{write}/definition", write, tool]
    paths += ["/toolkits/notes", "/toolkits/notes/tools/findNote/definition", "/toolkits/notes/connect"]
    paths += [f"/agents/{name}{part}" for name in ("buyer", "scribe") for part in ("", "/tools")]
    paths.append("/agents/buyer/evals")
    paths += with_events(admin, upstream, text)
    paths += ["/apps", "/apps/jira", admin.open("/apps/discord").submit().ok().path]
    paths += [f"/new/{thing}" for thing in ("toolkit", "agent", "secret")] + ["/secrets/shop"]
    listings = "toolkits agents secrets activity approvals accounts clients password members audit doctor"
    return admin, paths + [f"/{name}" for name in listings.split()]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("pages"), FILES)
    with serve() as upstream, running_server(root) as server, chromium() as browser:
        admin, paths = fill(server, upstream, SCRIPT)

        def tour(**options):
            page = browser.new_context(base_url=server.url, **options).new_page()
            page.goto("/sign-in")
            yield page
            page.context.add_cookies(
                [{"name": "toolcrib", "value": admin.http.cookies["toolcrib"], "url": server.url}]
            )
            for path in paths:
                assert page.goto(path).status == (404 if path == "/nowhere" else 200), path
                yield page
            page.goto("/toolkits/shop/tools/SHOP_GET_THINGS0")
            page.get_by_role("button", name="Run").click()
            page.get_by_role("region", name="Steps").wait_for()
            yield page
            page.goto("/toolkits/shop/settings")
            page.get_by_role("button", name="Delete").click()
            page.get_by_text("Nothing has changed yet").wait_for()
            yield page
            page.goto("/new/toolkit")
            page.get_by_label("Name", exact=True).fill("shop")
            page.get_by_role("button", name="Create toolkit").click()
            page.get_by_role("alert").wait_for()
            yield page
            page.context.close()

        yield server, tour, paths


def test_the_tour_leaves_out_no_page(site):
    _, _, paths = site
    seen = [re.sub(r"^http://[^/]+", "", path).partition("?")[0] for path in paths]
    # Those that only lead on, that are parts of other pages, or that the tour reaches by a redirect.
    apart = (
        "/ /sign-in /sign-in/company /sign-in/callback /consent/{id} /accounts/connect/{id} /new/agent/offer"
        " /consent/{id}/agent"
    )
    for page in load_pages():
        if (
            "GET" in page.methods
            and page.path not in apart.split()
            and not page.path.endswith(("/logo", "/export"))
        ):
            assert any(re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", page.path), path) for path in seen), page.path


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_axe_finds_nothing_serious_and_nothing_overflows(site, scheme, width):
    node_with("axe-core")
    axe, findings = (NODE_FOLDER / "node_modules/axe-core/axe.min.js").read_text("utf-8"), []
    for page in site[1](color_scheme=scheme, viewport={"width": width, "height": 800}):
        page.evaluate(axe)
        violations = page.evaluate("axe.run({resultTypes: ['violations']}).then(found => found.violations)")
        findings += [
            (page.url, each["id"], each["nodes"][0]["html"][:200])
            for each in violations
            if each["impact"] in ("serious", "critical")
        ]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            findings.append((page.url, "wider than the screen"))
    assert findings == []


def test_no_text_runs_even_without_the_policy(site):
    shown = 0
    for page in site[1](bypass_csp=True):
        assert page.evaluate("[window.ran, document.querySelectorAll('img[src=x], body script').length]") == [
            None,
            0,
        ]
        shown += "window.ran" in page.content()
    assert shown > 25


def test_a_logo_opened_by_itself_runs_no_script(site):
    pages = site[1]()
    next(pages)
    page = next(pages)
    assert b"window.ran" in page.goto("/toolkits/shop/logo").body()
    assert page.evaluate("window.ran") is None


def test_the_policy_is_strict(site):
    headers = Person(site[0]).open("/sign-in").response.headers
    policy = headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "form-action 'self'" in policy
    assert not re.search(r"unsafe|\*|https?:|data:", policy)
    assert headers["cache-control"] == "no-store"


def test_by_keyboard_the_theme_stays_and_deleting_asks_first(site):
    pages = site[1](color_scheme="light")
    next(pages)
    page = next(pages)
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.get_by_role("button", name="Switch between light and dark").press("Enter")
    page.goto("/secrets/shop")
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"
    page.get_by_role("button", name="Delete").press("Enter")
    expect(page.get_by_text("Agents affected: buyer.")).to_be_visible()
    assert page.goto("/secrets/shop").status == 200
