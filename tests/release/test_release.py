"""What was released stays: the public surface, and all that a release stored."""

import hmac
import json
import shutil
from pathlib import Path

import pytest

from support.earlier_store import copy_to_postgres
from support.server import running_server
from surface import surface
from toolcrib import Toolcrib
from toolcrib.core.release import RELEASE
from toolcrib.people.members import Members

HERE = Path(__file__).parent
STORED = sorted((HERE / "stored").iterdir())
CLOSED = "http://127.0.0.1:8750"  # where the sample's shop was


def test_nothing_public_is_gone_or_unrecorded():
    recorded, current = set((HERE / "surface.txt").read_text().splitlines()), surface()
    assert sorted(recorded - current) == [], "Programs may depend on these."
    assert sorted(current - recorded) == [], "Run scripts/generate.py."


def test_this_release_has_its_sample():
    assert RELEASE in [sample.name for sample in STORED]


@pytest.fixture(params=["sqlite", "postgresql"])
def store_kind(request):
    return request.param


@pytest.fixture(params=STORED, ids=lambda sample: sample.name)
def facts(request, store_kind, workspace, upstream, monkeypatch):
    """Opens the sample in `workspace`, with the upstream as its shop."""
    shutil.copytree(request.param / "workspace", workspace.root, dirs_exist_ok=True)
    shutil.copytree(request.param / "state", workspace.root / ".toolcrib")
    (workspace.root / ".toolcrib/secret.key").chmod(0o600)
    for toolkit in (workspace.root / "tools").rglob("*.yaml"):
        toolkit.write_text(toolkit.read_text().replace(CLOSED, upstream.url))
    env = {}
    if store_kind == "postgresql":
        url, file = request.getfixturevalue("postgres").new_database(), workspace.root / ".toolcrib/store.db"
        copy_to_postgres(file, url)
        file.unlink()
        keys = "a-new-key-to-rotate-to," + file.with_name("secret.key").read_text()
        env = {"TOOLCRIB_DATABASE_URL": url, "TOOLCRIB_SECRET_KEY": keys}
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    return json.loads((request.param / "facts.json").read_text()) | {"env": env}


def test_its_files_keep_their_versions_and_recordings(facts, workspace):
    assert workspace.json("sync", "--locked")["versions"] == facts["versions"]
    assert {trial["outcome"] for trial in workspace.json("test-tool", "--replay", "--exact")} == {"passed"}
    workspace.run("recipe", "import", workspace.root / "vouchers.recipe.zip", "--name", "copy", "--yes")


def test_its_secrets_versions_approvals_and_log_open(facts, workspace, upstream):
    with Toolcrib(workspace.root) as crib:
        assert [row.id for row in crib.logs()] == facts["log_ids"]
        assert crib.execute("edition").data == {"result": 2}
        assert crib.execute("edition", version=facts["first_version"]).data == {"result": 1}
        assert crib.execute("backwards").data == {
            name: value[::-1] for name, value in facts["secrets"].items()
        }
        assert crib.execute("whoami", user_id="user-1").successful
        assert upstream.seen[-1].headers["authorization"] == "Bearer token-of-user-1"
        assert crib.decide_approval(facts["approval"], approve=True, by="approver").tool == "cancelOrder"
        assert crib.rotate_key() == facts["secret_count"]


def test_its_keys_members_and_portal_documents_open(facts, workspace):
    with running_server(workspace.root, env=facts["env"]) as server:
        rest = server.rest(facts["key"])
        assert {tool["slug"] for tool in rest.get("/tools").json()["items"]} == {"price_with_tax", "ping"}
        assert rest.post("/tools/execute/price_with_tax", json={"arguments": {"net": 1}}).json()["successful"]
        with server.database() as database:
            assert Members(database).with_password("admin", facts["password"]).is_admin
    assert "agent.save" in {row["action"] for row in workspace.json("audit")}


@pytest.mark.parametrize("facts", STORED[1:], ids=lambda sample: sample.name, indirect=True)
def test_its_sources_accounts_triggers_and_events_open(facts, workspace, upstream):
    """What 1.0.0 did not have."""
    upstream.on("POST /graphql", {"data": {"count": 4}})
    with Toolcrib(workspace.root) as crib:
        assert crib.execute("total").data == {"rows": [{"total": 5}]}
        assert crib.execute("TRACKER_COUNT", {"team": "web"}).data == {"count": 4}
        assert crib.execute("tickets", user_id="user-1").data["path"] == "/acme/tickets/user-1"
        assert crib.execute("signedPing").data["path"] == "***"
        signature = hmac.new(facts["secrets"]["key"].encode(), b"GET", "sha256").hexdigest()
        assert upstream.seen[-1].headers["x-signature"] == signature
        assert crib.get_tool("TWILIO_SEND_SMS").toolkit == "twilio"
    with running_server(workspace.root, env=facts["env"]) as server:
        rest, bearer = server.rest(admin=True), {"authorization": f"Bearer {facts['secrets']['token']}"}
        rest.post(server.url + facts["hook"]["path"], json={"times": 2}, headers=bearer).raise_for_status()
        events = rest.get("/events", params={"trigger": "pinged"}).json()["items"]
        assert [event["data"] for event in events] == [{"times": 1}, {"times": 2}]
        assert [each["id"] for each in rest.get("/subscriptions").json()["items"]] == [facts["subscription"]]
