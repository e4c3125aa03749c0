"""One set of files for staging and production."""

import re
import shutil

import pytest

from support.portal import first_admin
from support.server import running_server
from support.upstream import serve
from support.workspace import Workspace, description
from toolcrib.app.secret_kinds import new_key


@pytest.fixture
def staging():
    with serve() as running:
        yield running


@pytest.fixture
def both(workspace, upstream, staging):
    toolkit = {
        "openapi": "_api.json",
        "base_url": f"{upstream.url}/v1",
        "secret": "shop",
        "headers": {"X-Tenant": "{tenant}", "X-Key": "${secret.KEY}"},
        "variables": {"tenant": "live"},
    }
    moved = {"base_url": f"{staging.url}/test/v1", "secret": "shop-staging", "variables": {"tenant": "trial"}}
    tools = {"ping": {"toolkit": "shop", "api": "GET /ping", "args_fixture": {}}}
    return workspace.write(
        {
            "tools/_api.json": description("https://shop.example/v1", find="GET /things"),
            "tools/shop.yaml": {"toolkits": {"shop": toolkit}, "tools": tools},
            "toolcrib.yaml": {"environments": {"staging": {"toolkits": {"shop": moved}}, "production": {}}},
        }
    )


def with_secrets(workspace):
    for name in ("shop", "shop-staging"):
        workspace.run("secret", "set", name, "--type", "key-value", stdin=f"KEY=key-of-{name}")
    return workspace


def copy_of(workspace, root):
    shutil.copytree(workspace.root, root, ignore=shutil.ignore_patterns(".toolcrib"))
    return Workspace(root)


def test_each_way_of_naming_one_sends_there_with_the_same_version(both, upstream, staging, monkeypatch):
    with_secrets(both).run("call", "SHOP_FIND")
    both.run("-e", "staging", "call", "SHOP_FIND")
    with both.crib(environment="staging") as crib:
        assert crib.execute("ping", {}).successful
    monkeypatch.setenv("TOOLCRIB_ENVIRONMENT", "staging")
    both.run("call", "ping")
    sent = [
        [(s.path, s.headers["x-tenant"], s.headers["x-key"]) for s in each.seen]
        for each in (upstream, staging)
    ]
    assert sent == [
        [("/v1/things", "live", "key-of-shop")],
        [(f"/test/v1/{name}", "trial", "key-of-shop-staging") for name in ("things", "ping", "ping")],
    ]
    assert [call.get("environment") for call in both.json("logs")].count("staging") == 3


def test_what_was_tested_is_what_ships(both, tmp_path, staging):
    with_secrets(both).run("-e", "staging", "sync")
    lock, version = (
        both.files()["toolcrib.lock"],
        both.crib(environment="staging").get_tool("ping").version,
    )
    production = copy_of(both, tmp_path / "production")
    production.run("-e", "production", "sync")
    assert production.files()["toolcrib.lock"] == lock
    with production:
        assert production.crib(environment="production").get_tool("ping").version == version

    both.tools(other={"toolkit": "shop", "api": "GET /other"}).run("-e", "staging", "sync")
    assert both.crib(environment="staging").execute("ping", {}, version=version).successful
    assert staging.seen[-1].path == "/test/v1/ping"


def test_a_store_serves_only_its_own_environment(both):
    with_secrets(both)
    with running_server(both.root, env={"TOOLCRIB_ENVIRONMENT": "staging"}) as server:
        admin = first_admin(server)
        page = admin.open("/toolkits/shop/tools/ping")
        assert "Toolcrib staging" in page.text
        logged = re.search(r"/activity/log_\w+", page.submit().html)[0]
        assert "Environment staging" in admin.open(logged).text
    for words in (["sync"], ["-e", "production", "sync"], ["-e", "production", "serve", "--port", "0"]):
        assert "belongs to the environment staging" in both.run(*words, status=2).output
    both.run("store", "set-environment", "production")
    both.run("-e", "production", "sync")


def test_a_shared_store_refuses_another_environments_calls(both, database_url, monkeypatch):
    monkeypatch.setenv("TOOLCRIB_DATABASE_URL", database_url)
    monkeypatch.setenv("TOOLCRIB_ENCRYPTION_KEY", new_key())
    both.run("-e", "production", "sync")
    assert (
        "belongs to the environment production" in both.run("-e", "staging", "call", "ping", status=2).output
    )


@pytest.mark.parametrize(("made", "replayed"), [("staging", "production"), ("production", "staging")])
def test_a_recording_replays_in_another_with_no_secret(both, tmp_path, upstream, staging, made, replayed):
    with_secrets(both).run("-e", made, "test-tool", "ping", "--record")
    copy_of(both, tmp_path / "ci").run("-e", replayed, "test-tool", "ping", "--replay")
    assert len(upstream.seen + staging.seen) == 1


@pytest.mark.parametrize(
    ("toolkits", "said"),
    [
        ({"shpo": {"secret": "x"}}, "there is no toolkit 'shpo'. Did you mean"),
        ({"shop": {"exclude": ["find"]}}, "exclude must be the same in every environment"),
        ({"shop": {"base-url": "https://a.example"}}, "base_url"),
    ],
)
def test_a_slip_in_any_environment_is_named(both, toolkits, said):
    both.write({"toolcrib.yaml": {"environments": {"staging": {"toolkits": toolkits}}}})
    output = both.run("sync", status=1).output
    assert "toolcrib.yaml:1" in output and said in output


def test_an_unknown_one_is_refused_and_a_variable_in_a_url_points_here(both):
    assert "Did you mean staging" in both.run("-e", "stagin", "list", status=2).output
    both.write({"tools/other.yaml": "toolkits: {other: {base_url: '${API_URL}'}}"})
    assert "`environments`" in both.run("sync", status=1).output


def test_importing_again_takes_the_base_url_and_important_means_it(workspace, tmp_path, upstream):
    Workspace(tmp_path).write({"api.json": description("https://shop.example", find="GET /things")})
    for path in ("/old", "/new"):
        workspace.run("import", tmp_path / "api.json", "--name", "shop", "--base-url", upstream.url + path)
    workspace.run("call", "SHOP_FIND")
    assert upstream.seen[-1].path == "/new/things"
    assert workspace.json("list", "--important") == []


def test_a_bare_number_in_an_environment_stays_as_it_was_typed(both, upstream):
    both.write({"toolcrib.yaml": "environments: {staging: {toolkits: {shop: {headers: {X-Version: 1.10}}}}}"})
    with_secrets(both).run("-e", "staging", "call", "ping")
    assert upstream.seen[-1].headers["x-version"] == "1.10"
