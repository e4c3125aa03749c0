"""`diff --base` as CI runs it: in a fresh clone of a real repository, with no store."""

import json
import subprocess
from copy import deepcopy

import pytest

from support.outside import program
from support.workspace import Workspace, description

QUERY = {"name": "state", "in": "query", "schema": {"type": "string", "enum": ["open", "paid"]}}
ORDER = {"type": "object", "properties": {"total": {"type": "number"}}}
LISTING = {"parameters": [QUERY], "responses": {"200": {"content": {"application/json": {"schema": ORDER}}}}}
SHOP, API, AGENT, SETTINGS = (
    "tools/shop.yaml",
    "tools/_api.json",
    "agents/support/agent.yaml",
    "toolcrib.yaml",
)
FILES = {
    API: description(listOrders=("GET /orders", LISTING), refund="POST /refunds", purge="DELETE /orders"),
    SHOP: {
        "toolkits": {
            "shop": {"openapi": "_api.json", "base_url": "https://shop.example/v1", "secret": "shop"}
        },
        "tools": {
            "getOrder": {"toolkit": "shop", "description": "Read one.", "api": "GET /{region}/orders/{id}"},
            "getMine": {"extends": "getOrder", "fixed": {"id": "1"}, "postprocess": "_code.py:trim"},
        },
    },
    "tools/_code.py": "def trim(result, args, ctx):\n    return result\n",
    AGENT: {
        "tools": ["get*", "SHOP_LIST_ORDERS", "SHOP_REFUND"],
        "require_approval": ["SHOP_REFUND"],
        "fixed": {"region": "eu"},
        "rate_limit": "60/minute",
    },
    "agents/reader/agent.yaml": {"tools": ["SHOP_LIST_ORDERS"], "read_only": True},
    SETTINGS: {
        "environments": {"staging": {"toolkits": {"shop": {"base_url": "https://staging.example/v1"}}}}
    },
}
LIST, KIT = (API, "paths", "/orders", "get"), (SHOP, "toolkits", "shop")
STATE = (*LIST, "parameters", 0)
GONE = object()

BREAKING = {
    "tool removed": ((API, "paths", "/orders", "delete"), GONE),
    "argument state removed": ((*LIST, "parameters"), []),
    "argument state is now required": ((*STATE, "required"), True),
    "enum narrowed": ((*STATE, "schema", "enum"), ["open"]),
    "type changed": ((*STATE, "schema"), {"type": "integer"}),
    "output field total removed": (
        (*LIST, "responses", "200", "content", "application/json", "schema", "properties"),
        {"n": {}},
    ),
    "may no longer call SHOP_LIST_ORDERS": ((AGENT, "tools"), ["get*", "SHOP_REFUND"]),
    "now needs approval": ((AGENT, "require_approval"), ["SHOP_*"]),
    "id is now fixed": ((SHOP, "tools", "getOrder", "fixed"), {"id": "2"}),
    "agent removed": (("agents/reader/agent.yaml",), GONE),
    "rate limit changed": ((AGENT, "rate_limit"), "1/minute"),
    "each user's own account": ((*KIT, "per_user"), True),
    "environment removed": ((SETTINGS, "environments"), {}),
}
WIDENING = {
    "no longer needs approval for SHOP_REFUND": ((AGENT, "require_approval"), GONE),
    "region is no longer fixed": ((AGENT, "fixed"), GONE),
    "id is no longer fixed": ((SHOP, "tools", "getMine", "fixed"), GONE),
    "may now call SHOP_PURGE": ((AGENT, "tools"), ["get*", "SHOP_*"]),
    "may now call getAll": ((SHOP, "tools", "getAll"), {"toolkit": "shop", "api": "GET /{region}/all"}),
    "agent reader: is no longer read-only": (("agents/reader/agent.yaml", "read_only"), False),
    "getOrder: is no longer read-only": ((SHOP, "tools", "getOrder", "read_only"), False),
    "to https://other.example/v1": ((*KIT, "base_url"), "https://other.example/v1"),
    "to https://shop.example/v2": ((*KIT, "base_url"), "https://shop.example/v2"),
    "origin added: https://files.example": ((*KIT, "origins"), ["https://files.example"]),
    "uses the secret root instead of shop": ((*KIT, "secret"), "root"),
    "getMine: runs new code": (("tools/_code.py",), "def trim(result, args, ctx):\n    return {}\n"),
    "getOrder: runs new code": ((SHOP, "tools", "getOrder", "postprocess"), "_code.py:trim"),
    "toolkit shop in staging: uses the secret": (
        (SETTINGS, "environments", "staging", "toolkits", "shop", "secret"),
        "x",
    ),
}


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([program("git"), "-C", folder, *identity, *words], check=True, capture_output=True)


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    root = tmp_path_factory.mktemp("origin")
    Workspace(root / "crib").write(FILES).run("sync")  # for the lock file, which keeps each operation's slug
    git(root, "init", "-b", "main")
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    return root


@pytest.fixture
def clone(origin, tmp_path):
    git(tmp_path, "clone", origin, "clone")
    return Workspace(tmp_path / "clone/crib")


def commit(clone, path, value):
    holder = files = deepcopy(FILES)
    for key in path[:-1]:
        holder = holder[key]
    if value is GONE:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    git(clone.root, "rm", "-r", "tools", "agents")
    clone.write(files)
    git(clone.root, "add", ".")
    git(clone.root, "commit", "-m", "Change")


def lines_of(done, kind):
    return [line for line in done.stdout.splitlines() if line.startswith(kind)]


@pytest.mark.parametrize("said", BREAKING)
def test_a_breaking_change_fails(clone, said):
    commit(clone, *BREAKING[said])
    assert any(
        said in line for line in lines_of(clone.run("diff", "--base", "origin/main", status=1), "breaking")
    )
    assert not (clone.root / ".toolcrib").exists()


@pytest.mark.parametrize("said", WIDENING)
def test_a_widening_change_fails_when_asked_to(clone, said):
    commit(clone, *WIDENING[said])
    done = clone.run("diff", "--base", "origin/main", "--fail-on", "widens", status=1)
    assert any(said in line for line in lines_of(done, "widens")), done.stdout
    clone.run("diff", "--base", "origin/main")


@pytest.mark.parametrize(
    "path",
    [
        (*LIST, "summary"),
        (*STATE, "description"),
        (*LIST, "operationId"),
        (SHOP, "tools", "getOrder", "description"),
    ],
)
def test_other_words_pass(clone, path):
    commit(clone, path, "Reworded")
    clone.run("diff", "--base", "origin/main", "--fail-on", "breaking,widens")


def test_a_change_names_its_agents_and_tools_for_programs_and_for_a_pull_request(clone):
    commit(clone, (*LIST, "parameters", 0, "name"), "a|b`<img>")
    changes = json.loads(clone.run("diff", "--base", "origin/main", "--json", status=1).stdout)
    assert [changes[0][key] for key in ("kind", "breaking", "tools", "agents")] == [
        *("breaking", True, ["SHOP_LIST_ORDERS"], ["reader", "support"])
    ]
    text = clone.run("diff", "--base", "origin/main", "--format", "markdown", status=1).stdout
    assert (
        "| `SHOP_LIST_ORDERS` | `argument state removed` | `reader, support` | `SHOP_LIST_ORDERS` |" in text
    )
    assert {line.count("|") for line in text.splitlines() if line.startswith("|")} == {5}


def test_with_nothing_to_compare_with_it_does_not_pass(clone, workspace):
    assert "--base origin/main" in clone.run("diff", status=2).output
    assert "shallow clone, fetch the commit" in clone.run("diff", "--base", "origin/nowhere", status=2).output
    assert "git could not read" in workspace.write(FILES).run("diff", "--base", "HEAD", status=2).output
