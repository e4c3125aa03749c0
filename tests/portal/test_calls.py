"""Secrets in use, trying a tool, and the record of it."""

import re
import subprocess
import sys

import pytest

from support.portal import first_admin, unique
from support.server import eventually, running_server

LOGIN = {
    "login.url": "{url}/login",
    "login.values": "user=a\npass=hush-hush-hush",
    "login.token_path": "token",
}


@pytest.mark.parametrize(
    ("kind", "fields", "header", "sent"),
    [
        (
            "api-key",
            {"api-key.sent_as": "X-Key", "api-key.value": " hush-hush-hush\n"},
            "x-key",
            "hush-hush-hush",
        ),
        ("basic", {"basic.username": "a", "basic.password": "hush"}, "authorization", "Basic YTpodXNo"),
        ("key-value", {"key-value.values": "X-App=hush-hush-hush\r\nX-Two=2"}, "x-app", "hush-hush-hush"),
        ("login", LOGIN, "authorization", "Bearer hush-granted"),
    ],
)
def test_each_kind_of_secret_is_attached_sent_and_never_shown(admin, upstream, kind, fields, header, sent):
    upstream.on("POST /login", {"token": "hush-granted"})
    upstream.on("GET /things", lambda seen: {"echo": seen.headers[header]})
    kit, name = admin.toolkit(upstream.url), unique("secret")
    fields = {key: value.format(url=upstream.url) for key, value in fields.items()}
    pages = [
        admin.attach(kit, kind=kind, secret_name=name, **fields).ok(),
        admin.open(admin.tool(kit)).submit(),
    ]
    assert upstream.seen[-1].headers[header] == sent
    pages += [admin.open(f"/secrets/{name}"), admin.open(re.search(r"/activity/log_\w+", pages[1].html)[0])]
    assert not any("hush" in page.ok().html or sent in page.html for page in pages)


def test_an_existing_secret_is_chosen_replaced_and_deleted(admin, upstream):
    name, kit = unique("secret"), admin.toolkit(upstream.url)
    tool, fields = admin.tool(kit), {"secret_name": name, "kind": "bearer", "bearer.value": "first-token"}
    assert admin.open("/new/secret").submit(fields, expires="2001-01-01").invalid == ["expires"]
    admin.open("/new/secret").submit(fields).ok()
    admin.open(f"{kit}/authentication").submit(mode="existing", existing=name).ok()
    admin.open(tool).submit()
    admin.open(f"/secrets/{name}").submit({"bearer.value": "second-token"}).ok()
    admin.open(tool).submit()
    admin.post(f"/secrets/{name}/delete").confirm()
    assert name in admin.open(tool).submit().text
    assert [seen.headers["authorization"] for seen in upstream.seen] == [
        "Bearer first-token",
        "Bearer second-token",
    ]


def test_plain_words_run_a_read_and_only_fill_in_a_write(tmp_path, upstream):
    upstream.on(
        "POST /chat/completions", {"choices": [{"message": {"role": "assistant", "content": '{"id": "7"}'}}]}
    )
    model = {"TOOLCRIB_LLM_BASE_URL": upstream.url, "TOOLCRIB_LLM_MODEL": "scripted"}
    with running_server(tmp_path, env=model) as server:
        admin = first_admin(server)
        kit = admin.toolkit(upstream.url)
        for method, outcome in (("GET", "Succeeded"), ("DELETE", "Nothing was sent")):
            page = admin.open(admin.tool(kit, "/orders/{id}", method=method))
            assert "plain language" in page.text
            page = page.submit(do="words", words="order seven").ok()
            assert (page.value("arg.id"), outcome in page.text) == ("7", True)
    assert [seen.method for seen in upstream.seen if seen.path == "/orders/7"] == ["GET"]


def test_activity_filters_by_tool_agent_user_and_outcome(admin, member, upstream):
    kit = admin.toolkit(upstream.url)
    first, second = admin.tool(kit, "/orders/{id}"), admin.tool(kit)
    agent = admin.agent(second, users="*").ok().path.rpartition("/")[2]
    for number in ("7", ""):
        member.open(first).submit({"arg.id": number})
    member.open(second, agent=agent).submit()

    def count(**filters):
        return admin.open("/activity", **filters).html.count('href="/activity/log_')

    eventually(lambda: count(user=member.name) == 3)
    assert (count(tool=first.rpartition("/")[2]), count(agent=agent)) == (2, 1)
    assert count(user=member.name, outcome="failed") == 1
    page = member.open("/activity")
    assert "Calls 3 Errors 1" in page.text
    assert {"calls", "errors", "median"} <= set(re.findall(r'<rect class="(\w+)"', page.html))


def test_the_python_snippet_runs_as_shown_until_its_key_is_revoked(server, admin, upstream):
    page = admin.agent(admin.tool(admin.toolkit(upstream.url))).ok().submit()
    snippet = next(text for text in page.blocks if text.startswith("from toolcrib"))
    assert "'path': '/things'" in subprocess.check_output([sys.executable, "-c", snippet], text=True)
    assert page.key not in page.submit(action="revoke").ok().html
    eventually(lambda: server.rest(page.key).get("/tools").status_code == 401)


def test_an_agent_is_evaluated_on_pasted_requests(admin):
    page = admin.open("/agents/clerk/evals").ok()
    cases = "- {ask: show my things, tool: filedList}\n- {ask: <b>sing</b>, tool: filedList}"
    shown = page.submit(cases=cases).ok()
    assert "1 of 2 passed" in shown.text and "&lt;b&gt;sing" in shown.html
    assert "Did you mean filedList?" in page.submit(cases="- {ask: a, tool: filedLst}").text


def test_activity_shows_code_with_its_calls(server, admin):
    code = "x = 1\nawait call('nothing')"
    asked = {"arguments": {"code": code}}
    ran = server.rest(name=unique("coder")).post("/tools/execute/run_code", json=asked).json()
    page = eventually(lambda: (page := admin.open(f"/activity/{ran['log_id']}")).status == 200 and page)
    assert page.blocks[0] == code and "Calls inside it" in page.text
