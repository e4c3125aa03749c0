"""Adding an app does not break a workspace's `test-tool` run."""


def test_an_apps_tools_join_the_run_once_they_are_recorded(workspace, upstream):
    upstream.on("GET /user", {"login": "user-1"})
    workspace.run("add", "github", "--base-url", upstream.url)
    workspace.run("connect", "github", "--key", stdin="a-good-key-0123")
    workspace.tools(GITHUB_LIST_ISSUES={"extends": "GITHUB_LIST_ISSUES", "fixed": {"owner": "acme"}})
    assert workspace.json("test-tool", "--replay") == workspace.json("test-tool") == []
    workspace.run("test-tool", "GITHUB_GET_CURRENT_USER", "--record")
    trials = workspace.json("test-tool", "--replay")
    assert [(trial["slug"], trial["outcome"]) for trial in trials] == [("GITHUB_GET_CURRENT_USER", "passed")]
