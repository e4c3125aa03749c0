"""The audit trail says what became of a secret, an account or an auth config, and holds no credential."""

from support.leaks import assert_nowhere
from support.portal import first_admin
from support.server import running_server
from support.signin import PlainClient


def changes(row):
    return {change.field: (change.before, change.after) for change in row.changes}


def test_secrets(workspace, monkeypatch):
    crib = workspace.write({"toolcrib.yaml": ""}).crib()
    crib.set_secret("key", "hidden-1", header="X-Key", expires="2090-01-01")
    crib.set_secret("key", "hidden-2", query="k", expires="2090-01-01")
    monkeypatch.setenv("KEY", "hidden-3")
    crib.set_secret("key", "", "bearer", from_="env:KEY")
    crib.delete_secret("key")
    deleted, moved, replaced, created = map(changes, crib.audit(target="key"))
    assert created["value"] == (None, "***") and created["expires"] == (None, "2090-01-02T00:00:00+00:00")
    assert replaced == {"value": ("***", "*** (new)"), "header": ("X-Key", None), "query": (None, "k")}
    assert (moved["kind"], moved["from"]) == (("api-key", "bearer"), (None, "env:KEY"))
    assert deleted == {"kind": ("bearer", None), "from": ("env:KEY", None)}

    for number in (4, 5):
        fields = {
            "token_url": f"https://id.example/token?k=hidden-{number}",
            "parameters": {"a": f"hidden-{number}"},
        }
        crib.set_secret("client", "hidden-6", "client-credentials", client_id="id", user_id="ann", **fields)
    assert changes(crib.audit(target="client of ann")[0]) == {
        "parameters.a": ("***", "*** (new)"),
        "token_url": ("https://id.example/token?***", "https://id.example/token?*** (new)"),
    }
    crib.set_secret("name", "", "basic", username="hidden-7")
    assert_nowhere("hidden-", workspace.root, crib.audit())


def test_accounts_auth_configs_and_consents(workspace):
    toolkit = {"base_url": "https://{site}.desk.example", "per_user": True, "variables": {"site": {}}}
    workspace.write(
        {
            "tools/a.json": {
                "toolkits": {"desk": toolkit},
                "tools": {"me": {"toolkit": "desk", "api": "GET /me"}},
            }
        }
    )
    with running_server(workspace.agent("desk", tools=["*"], users=["*"]).root) as server:
        rest, admin = server.rest(admin=True), first_admin(server)
        config = rest.post("/auth_configs", json={"toolkit": {"slug": "desk"}}).json()["auth_config"]["id"]
        rest.patch(f"/auth_configs/{config}", json={"name": "Desk"})
        rest.patch(f"/auth_configs/{config}/DISABLED")
        for site in ("acme", "zenith"):
            admin.open("/toolkits/desk/connect").submit({"var.site": site, "token": "hidden-1"}).ok()
        admin.open("/accounts").submit().ok()
        PlainClient(server).sign_in(admin)
        admin.open("/clients").submit().ok()
        assert "desk account of ada" in admin.open("/audit").text
    rows = {row.action: (row.name, changes(row)) for row in reversed(workspace.crib().audit())}
    assert rows["auth_config.rename"] == ("Desk", {"name": ("desk", "Desk")})
    assert rows["auth_config.disable"] == ("Desk", {"enabled": (True, False)})
    assert rows["account.create"][1] == {"status": (None, "ACTIVE"), "variables.site": (None, "zenith")}
    assert rows["account.disable"] == ("desk account of ada", {"status": ("ACTIVE", "INACTIVE")})
    assert rows["consent.give"][0] == rows["consent.revoke"][0] == "Plain as ada through desk"
    assert rows["consent.revoke"][1]["agent"] == ("desk", None)
    assert_nowhere("hidden-", workspace.root)
