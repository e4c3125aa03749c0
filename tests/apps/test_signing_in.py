"""The apps' OAuth options and variables, at an imitation of each provider that refuses what the real one would."""

import re

import httpx2
import pytest

from support import oauth_providers as providers
from toolcrib.workspace.apps import find_app

PROVIDERS = {
    "github": providers.GitHub,
    "slack": providers.Slack,
    "gmail": providers.Google,
    "outlook": providers.Microsoft,
    "salesforce": providers.Salesforce,
    "jira": providers.Atlassian,
    "zendesk": providers.Zendesk,
    "notion": providers.Notion,
}


@pytest.mark.parametrize("name", PROVIDERS)
def test_from_adding_to_a_first_call(name, workspace, upstream, monkeypatch):
    provider, scripted = PROVIDERS[name](upstream), upstream.answer

    def answer(seen):
        if f"{seen.method} {seen.path}" not in upstream.routes:
            seen.method, seen.path = "GET", provider.api_path  # which wants a token that it issued
        return scripted(seen)

    upstream.answer = answer
    # Only a host with no variable may be a private address.
    workspace.run("add", name, "--oauth", "--no-sync", *["--var=login=login"] * (name == "salesforce"))
    copy = workspace.root / f"tools/{name}/app.yaml"
    moved = re.sub(
        r"https://([^/\s']+)\.\w+", rf"http://\1.localhost:{provider.port}", copy.read_text("utf-8")
    )
    assert "https://" not in moved
    copy.write_text(moved, "utf-8")
    monkeypatch.setattr("webbrowser.open", lambda link: httpx2.get(provider.consent(link), trust_env=False))
    provider.scopes = [scope for tool in workspace.crib().list_tools(toolkit=name) for scope in tool.scopes]
    words = ("--type", "oauth-app", "--client-id", providers.CLIENT_ID)
    workspace.run("secret", "set", f"{name}-app", *words, stdin=providers.CLIENT_SECRET)
    typed = (f"--var={variable}={value}" for variable, value in provider.typed.items())
    assert "warning" not in workspace.run("connect", name, "--port", 0, *typed).output
    assert upstream.seen[-1].path == provider.api_path  # the credential was checked
    result = workspace.crib().execute(find_app(name).info.first_call)
    assert result.successful and provider.faults == [], result.error
