"""Every tool and trigger of the Gitea app, against a real Gitea."""

import httpx2
import pytest

from support.portal import unique
from support.server import eventually, running_server
from toolcrib.workspace.apps import find_app

APP = find_app("gitea").info


@pytest.fixture
def api(gitea):
    headers = {"Authorization": f"token {gitea.token}"}
    with httpx2.Client(base_url=f"{gitea.url}/api/v1", headers=headers, trust_env=False) as client:
        yield client


def new_token(api, gitea, *scopes):
    asked = {"name": unique("token"), "scopes": scopes}
    made = api.post(f"/users/{gitea.user}/tokens", json=asked, auth=(gitea.user, gitea.password))
    return made.raise_for_status().json()["sha1"]


class Repository:
    """Calls the app's tools on one new repository, and notes which it has called."""

    def __init__(self, crib, api, owner):
        self.crib, self.called = crib, set()
        self.place = {"owner": owner, "repo": unique("ready")}
        self.name = "{owner}/{repo}".format(**self.place)
        api.post("/user/repos", json={"name": self.place["repo"], "auto_init": True}).raise_for_status()
        for number in range(35):  # more than one page
            label = {"name": f"area-{number}" if number else "bug", "color": "#ee0701"}
            api.post(f"/repos/{self.name}/labels", json=label).raise_for_status()

    def attempt(self, name, **arguments):
        tool = self.crib.get_tool(f"GITEA_{name}")
        self.called.add(tool.slug)
        takes_place = "owner" in tool.input_parameters.get("properties", ())
        return self.crib.execute(tool.slug, self.place | arguments if takes_place else arguments)

    def __call__(self, name, **arguments):
        result = self.attempt(name, **arguments)
        assert result.successful, result.error
        return result.data


def work_on_an_issue(call, user):
    labels = {label["name"]: label["id"] for label in call("LIST_LABELS")["labels"]}
    assert len(labels) == 35
    made = call("CREATE_ISSUE", title="The logo is blurred", body="Größer, bitte.", label_ids=[labels["bug"]])
    assert (made["number"], made["state"]) == (1, "open")
    assert sorted(call("ADD_LABELS", number=1, labels=["area-1"])["labels"]) == ["area-1", "bug"]
    comment = call("ADD_COMMENT", number=1, body="I see it too.")
    (listed,) = call("LIST_COMMENTS", number=1)["comments"]
    assert (listed["id"], listed["author"], listed["body"]) == (comment["id"], user, "I see it too.")
    assert [each["number"] for each in call("LIST_ISSUES", labels="bug")["issues"]] == [1]
    assert call("UPDATE_ISSUE", number=1, state="closed", assignees=[user])["assignees"] == [user]
    assert call("LIST_ISSUES")["issues"] == []
    issue = call("GET_ISSUE", number=1)
    assert (issue["body"], issue["state"], issue["comments"]) == ("Größer, bitte.", "closed", 1)
    assert None not in issue.values()


def work_on_a_pull_request(call):
    branch, path = "fix/logo", "docs/read me.md"
    assert call("CREATE_BRANCH", branch=branch, from_branch="main")["name"] == branch
    first = call("CREATE_FILE", path=path, content="Grüße\n", message="Add notes", branch=branch)
    call("UPDATE_FILE", path=path, content="Grüße!\n", message="Edit", sha=first["sha"], branch=branch)
    assert call("GET_FILE", path=path, ref=branch)["content"] == "Grüße!\n"
    assert call("GET_FILE", path="docs", ref=branch) == {
        "entries": [{"path": path, "type": "file", "size": 9}]
    }
    assert call("LIST_FILES") == {"paths": ["README.md"], "has_more": False}
    assert call("LIST_FILES", ref=branch)["paths"] == ["README.md", path]
    commits = call("LIST_COMMITS", ref=branch, limit=2)["commits"]
    assert [each["message"].strip() for each in commits] == ["Edit", "Add notes"]
    assert [each["sha"] for each in call("LIST_COMMITS", ref=branch, limit=1, page=2)["commits"]] == [
        first["commit"]
    ]
    assert {each["name"] for each in call("LIST_BRANCHES")["branches"]} == {"main", branch}
    number = call("CREATE_PULL_REQUEST", title="Add notes", head=branch, base="main", body="For #1.")[
        "number"
    ]
    (listed,) = call("LIST_PULL_REQUESTS")["pull_requests"]
    assert (listed["number"], listed["head"], listed["base"]) == (number, branch, "main")
    assert "+Grüße!" in call("GET_PULL_REQUEST_DIFF", number=number)["result"]
    assert call("REVIEW_PULL_REQUEST", number=number, event="COMMENT", body="Good.")["state"] == "COMMENT"
    eventually(lambda: call.attempt("MERGE_PULL_REQUEST", number=number, method="squash").successful, 30)
    merged = call("GET_PULL_REQUEST", number=number)
    assert merged["merged"] and None not in merged.values()


def test_every_tool_and_trigger(workspace, gitea, api):
    workspace.run("add", "gitea", "--base-url", gitea.url)
    # The token has only the scopes that the tools name.
    scopes = {scope for tool in workspace.crib().list_tools(toolkit="gitea") for scope in tool.scopes}
    token = new_token(api, gitea, *sorted(scopes))
    workspace.run("connect", "gitea", "--key", stdin=token)
    with running_server(workspace.root):
        crib = workspace.crib()
        call = Repository(crib, api, gitea.user)
        enabled = [crib.enable_trigger(slug, call.place) for slug in APP.triggers]
        assert call("GET_CURRENT_USER")["login"] == gitea.user
        found = call("SEARCH_REPOSITORIES", query=call.place["repo"])["repositories"]
        assert call.name in [each["full_name"] for each in found]
        work_on_an_issue(call, gitea.user)
        work_on_a_pull_request(call)

        def heard():
            return {event.trigger: event.data for event in crib.events(follow=False)}

        eventually(lambda: heard().keys() == set(APP.triggers), 30)
        events = heard()
        assert all(data["repository"] == call.name and None not in data.values() for data in events.values())
        assert events["GITEA_ISSUE_OPENED"]["title"] == "The logo is blurred"
        assert events["GITEA_COMMENT_ADDED"]["body"] == "I see it too."
        assert events["GITEA_PULL_REQUEST_OPENED"]["head"] == "fix/logo"
        assert events["GITEA_PULL_REQUEST_MERGED"]["merged_by"] == gitea.user
        for one in enabled:
            assert not crib.disable_trigger(one.id).error
        hook = call("CREATE_WEBHOOK", url="http://127.0.0.1:9/in", secret="a-long-text", events=["release"])
        assert [each["id"] for each in api.get(f"/repos/{call.name}/hooks").json()] == [hook["id"]]
        call("DELETE_WEBHOOK", hook_id=hook["id"])
        assert api.get(f"/repos/{call.name}/hooks").json() == []
    assert call.called == set(APP.tools)


def test_a_wrong_token_is_not_stored_and_a_narrow_one_names_the_scope(workspace, gitea, api):
    workspace.run("add", "gitea", "--base-url", gitea.url)
    refused = workspace.run("connect", "gitea", "--key", stdin="0" * 40, status=2).output
    assert "did not accept" in refused and "Settings, Applications" in refused
    assert workspace.json("accounts", "list") == []
    workspace.run("connect", "gitea", "--key", stdin=new_token(api, gitea, "read:user"))
    error = workspace.crib().execute("GITEA_CREATE_ISSUE", {"owner": "a", "repo": "b", "title": "c"}).error
    assert "needs the scope write:issue" in error and "toolcrib connect gitea --key" in error
