"""What only a remote Toolcrib does."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.relay import relay
from support.server import environment
from support.upstream import Answer
from toolcrib import (
    AsyncToolcrib,
    AuthenticationError,
    DefinitionError,
    ForbiddenError,
    ServerError,
    Toolcrib,
    UsageError,
    VersionRequiredError,
)

LATEST = {"dangerously_skip_version_check": True}


@pytest.fixture
def watched(depot):
    """A Toolcrib behind a relay, with the requests that it made."""
    requests = []
    with (
        relay([depot.url], drops=lambda request: requests.append(f"{request.method} {request.path}")) as url,
        Toolcrib(url=url, api_key=depot.key(admin=True)) as crib,
    ):
        yield crib, requests


def describe(folder, count, kind="string"):
    operation = {"parameters": [{"name": "q", "in": "query", "schema": {"type": kind}}]}
    paths = {f"/{kind}/{n}": {"get": {"operationId": f"op{n}", **operation}} for n in range(count)}
    (file := folder / "api.json").write_text(json.dumps({"openapi": "3.0.3", "paths": paths}))
    return file


def test_it_imports_pages_and_caches(watched, depot, tmp_path):
    crib, requests = watched
    assert len(crib.import_openapi(describe(tmp_path, 450), "wide", depot.upstream.url).tools) == 450
    requests.clear()
    tools = crib.list_tools("wide")
    assert (len({tool.slug for tool in tools}), len(requests)) == (450, 3)
    requests.clear()
    for _ in range(2):
        assert crib.execute(tools[0].slug, version=tools[0].version).successful
    assert requests == [f"POST /api/v3.1/tools/execute/{tools[0].slug}"] * 2
    depot.rest(admin=True).delete("/toolkits/wide")


def test_it_validates_before_sending(watched):
    crib, requests = watched
    result = crib.execute("createOrder", {"customer": {"a": 1}}, **LATEST)
    assert (result.code, "customer" in result.error) == ("invalid_arguments", True)
    assert not [request for request in requests if request.startswith("POST")]


def test_versions(depot, tmp_path, monkeypatch):
    where = {"url": depot.url, "api_key": depot.key(admin=True)}
    with Toolcrib(**where) as admin, Toolcrib(**where) as crib:
        old = admin.import_openapi(describe(tmp_path, 1, "integer"), "my-api", depot.upstream.url).version
        slug = crib.list_tools("my-api")[0].slug
        new = admin.import_openapi(describe(tmp_path, 1), "my-api").version

        def path(crib, **how):
            return crib.execute(slug, {"q": "1"}, **how).data["path"]

        assert crib.execute(
            slug, {"q": "text"}, **LATEST
        ).successful  # the schema that it knew would refuse this
        for version in (None, "latest"):
            with pytest.raises(VersionRequiredError, match=f"The latest is now {new}"):
                path(crib, version=version)
        assert (path(crib, version=old), path(crib, version=new)) == ("/integer/0", "/string/0")
        assert crib.execute(slug, version="19990101_00").code == "unknown_version"
        with Toolcrib(**where, toolkit_versions={"my-api": old}) as pinned:
            assert (path(pinned), pinned.list_tools("my-api")[0].version) == ("/integer/0", old)
        depot.rest(admin=True).put("/agents/old", json={"tools": [slug], "toolkit_versions": {"my-api": old}})
        assert path(crib, agent="old") == "/integer/0"
        monkeypatch.setenv("TOOLCRIB_TOOLKIT_VERSION_MY_API", old)
        assert path(crib) == "/integer/0"
    for made in ("/agents/old", "/toolkits/my-api"):
        depot.rest(admin=True).delete(made).raise_for_status()


def test_a_lost_reply_does_not_run_the_tool_twice(depot):
    posts = []

    def drops(request):
        posts.extend([request] * (request.method == "POST"))
        return 0 < len(posts) < 3

    with relay([depot.url], drops=drops) as url, Toolcrib(url=url, api_key=depot.key()) as crib:
        assert crib.execute("createOrder", {"customer": "ann"}, **LATEST).data == {
            "placed": {"customer": "ann"}
        }
    assert (len(posts), len(depot.upstream.seen)) == (3, 1)


def test_it_retries_a_proxys_passing_fault_and_follows_no_redirect(upstream):
    answers = [Answer("Bad gateway", 502), {"items": [], "next_cursor": None}]
    upstream.on("GET /api/v3.1/tools", lambda _: answers.pop(0))
    upstream.on(
        "GET /api/v3.1/tools/a", Answer(status=302, headers={"Location": f"{upstream.url}/elsewhere"})
    )
    with Toolcrib(url=f"{upstream.url}/api/v3.1/", api_key="key") as crib:
        assert crib.list_tools() == []
        with pytest.raises(ServerError, match="answered 302"):
            crib.get_tool("a")
    assert len(upstream.seen) == 3


@pytest.mark.anyio
async def test_typed_errors(depot, tmp_path):
    async with AsyncToolcrib(url=depot.url, api_key="tc_wrong") as crib:
        with pytest.raises(AuthenticationError):
            await crib.list_tools()
    async with AsyncToolcrib(url=depot.url, api_key=depot.key(user_id="ann")) as crib:
        with pytest.raises(ForbiddenError, match="only as ann"):
            await crib.execute("getInbox", user_id="bob", **LATEST)
    async with AsyncToolcrib(url=depot.url, api_key=depot.key(admin=True)) as crib:
        with pytest.raises(DefinitionError, match="environment"):
            await crib.import_openapi(
                describe(tmp_path, 1), "env", depot.upstream.url, headers={"A": "${HOME}"}
            )
        assert (await crib.sync(check=True)).added == []
        assert "TOOLCRIB_LLM" in (await crib.generate_inputs("getOrder", "order seven")).error
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        async with AsyncToolcrib(
            url=f"http://127.0.0.1:{unused.getsockname()[1]}", api_key="k", retries=1
        ) as crib:
            with pytest.raises(ServerError, match="gave no answer"):
                await crib.list_tools()


@pytest.mark.parametrize(
    "where",
    [
        {"url": "localhost:8765", "api_key": "k"},
        {"url": "http://localhost"},
        {"api_key": "k"},
        {"workspace": "http://localhost"},
    ],
)
def test_a_wrong_set_up_is_named(where):
    with pytest.raises(UsageError, match=r"url|api_key"):
        Toolcrib(**where)


def test_the_tour_runs(tmp_path):
    tour = Path(__file__).resolve().parents[2] / "examples" / "sdk_tour.py"
    done = subprocess.run(
        [sys.executable, tour], cwd=tmp_path, env=environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout == tour.with_suffix(".txt").read_text()
