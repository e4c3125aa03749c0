"""The guide in docs/sign-in.md, followed in Chromium with the official MCP client and a real Gitea."""

import re
import shlex
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from support.portal import PASSWORD, chromium, follow, press
from support.server import running_server, write_files
from support.signin import official_client

GUIDE = (Path(__file__).parents[2] / "docs/sign-in.md").read_text("utf-8")
FILES = dict(re.findall(r"```yaml\n# (\S+)\n(.*?)```", GUIDE, re.DOTALL))


@pytest.fixture
def gitea_api(gitea):
    headers = {"authorization": f"token {gitea.token}"}
    with httpx2.Client(base_url=f"{gitea.url}/api/v1", headers=headers, timeout=60, trust_env=False) as api:
        for name in ("ann", "bob", "lead", "operator"):
            person = {"username": name, "email": f"{name}@example.test", "password": PASSWORD}
            api.post("/admin/users", json=person | {"must_change_password": False}).raise_for_status()
        api.post("/user/repos", json={"name": "guide"}).raise_for_status()
        yield api


@pytest.fixture
def portal(gitea, gitea_api, tmp_path):
    """Its URL. By another name than Gitea's, so that the browser takes them for two sites."""
    files = {name: text.replace("https://git.example.com", gitea.url) for name, text in FILES.items()}
    with running_server(write_files(tmp_path, files)) as server:
        url = server.url.replace("127.0.0.1", "localhost")
        redirects = re.findall(r"`https://tools.example.com(/\S+/callback)`", GUIDE)
        for path, line in zip(redirects, re.findall(r"^toolcrib (secret set .*)", GUIDE, re.M), strict=True):
            asked = {"name": path, "redirect_uris": [url + path], "confidential_client": True}
            app = gitea_api.post("/user/applications/oauth2", json=asked).raise_for_status().json()
            line = re.sub(
                r"\w+_CLIENT_ID", app["client_id"], line.replace("https://git.example.com", gitea.url)
            )
            server.command(*shlex.split(line), stdin=app["client_secret"])
        yield url


def sign_in(browser, url, name):
    page = browser.new_context().new_page()
    page.goto(url)
    follow(page, "Continue with company sign-in")
    page.locator("[name=user_name]").fill(name)
    page.locator("[name=password]").fill(PASSWORD)
    press(page, "Sign In")
    press(page, "Authorize Application")
    return page


def test_the_set_up_is_under_forty_lines_of_yaml():
    assert list(FILES) == ["toolcrib.yaml", "tools/gitea.yaml", "agents/reporter/agent.yaml"]
    assert sum(text.count("\n") + 1 for text in FILES.values()) < 40
    assert "```python" not in GUIDE


@pytest.mark.timeout(400)
def test_two_people_file_issues_that_a_third_approves(gitea, gitea_api, portal):
    url = f"{portal}/mcp/reporter"
    with chromium() as browser, official_client(url) as anns, official_client(url) as bobs:
        clients = {"ann": anns, "bob": bobs}
        issues = {name: {"owner": gitea.user, "repo": "guide", "title": f"By {name}"} for name in clients}
        for name, client in clients.items():
            calling = client.start("createIssue", **issues[name])
            page = sign_in(browser, client.link(), name)
            expect(
                page.get_by_text(f"Desk assistant asks to act as {name} through the agent reporter")
            ).to_be_visible()
            press(page, "Allow")

            page.goto(client.link())
            press(page, "Continue to Gitea")
            press(page, "Authorize Application")
            expect(page.get_by_role("status")).to_contain_text("Connected")
            assert "waits for a person's approval" in calling.result(60).content[0].text

            follow(page, "Approvals")
            expect(page.get_by_text("Waiting for someone else")).to_have_count(1)
            expect(page.get_by_role("button", name="Approve")).to_have_count(0)
            page.context.close()
        assert gitea_api.get(f"/repos/{gitea.user}/guide/issues").json() == []

        page = sign_in(browser, f"{portal}/approvals", "lead")
        for name in clients:
            waiting = page.get_by_role("region", name=f"createIssue for {name}")
            expect(waiting).to_contain_text(f"By {name}")
            press(waiting, "Approve")
            expect(waiting).to_have_count(0)
        for name, client in clients.items():
            assert client.call("createIssue", **issues[name]).structured_content["author"] == name
        filed = gitea_api.get(f"/repos/{gitea.user}/guide/issues").json()
        assert {issue["title"]: issue["user"]["login"] for issue in filed} == {
            "By ann": "ann",
            "By bob": "bob",
        }

        page = sign_in(browser, f"{portal}/activity?outcome=succeeded", "operator")
        expect(page.locator("tbody tr")).to_contain_text(
            [
                re.compile(rf"createIssue\s*Succeeded\s*Approved by lead\s*reporter\s*{name}\s*MCP")
                for name in ("bob", "ann")
            ]
        )
