"""Writes stored/<release>/: a workspace that uses every part of the store, and the facts to check it by."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.server import running_server
from support.workspace import Workspace, description
from toolcrib import Toolcrib
from toolcrib.core.release import RELEASE
from toolcrib.people.members import Members, hash_password

SECRETS = {"key": "a-sample-key", "token": "a-sample-token"}
PASSWORD = "a-sample-password"
NOWHERE = "http://127.0.0.1:8750"
CODE = """
    from toolcrib import Context, tool


    @tool(read_only=True)
    def edition() -> int:
        return {}


    @tool(read_only=True, secrets=["key", "token"])
    def backwards(ctx: Context) -> dict:
        return {{name: ctx.secrets[name][::-1] for name in ("key", "token")}}
"""
FILES = {
    "toolcrib.yaml": "log_retention_days: 36500\nevent_retention_days: 36500\napproval_minutes: 50000000\n"
    "environments: {staging: {toolkits: {personal: {headers: {X-Stage: trial}}}}}\n",
    "tools/personal.yaml": f"""
        toolkits:
          personal: {{base_url: "{NOWHERE}", per_user: true}}
        tools:
          whoami: {{toolkit: personal, api: GET /me}}
    """,
    "tools/triggers.yaml": "triggers: {pinged: {webhook: {verify: bearer}}}\n",
    "tools/sources.yaml": f"""
        toolkits:
          tracker: {{base_url: "{NOWHERE}/graphql", graphql: _schema.graphql}}
          sales: {{database: "sqlite:///sales.db"}}
          signed: {{base_url: "{NOWHERE}", secret: signer}}
          desk: {{base_url: "{NOWHERE}/{{site}}", per_user: true, variables: {{site: {{}}}}}}
        tools:
          total: {{toolkit: sales, sql: SELECT sum(amount) AS total FROM orders}}
          signedPing: {{toolkit: signed, api: GET /ping, redact: [path]}}
          tickets: {{toolkit: desk, api: "GET /tickets/{{owner}}", bound: {{owner: user_id}}}}
    """,
    "tools/_schema.graphql": "type Query { count(team: ID!): Int }\n",
    "tools/notes.yaml": "toolkits: {notes: {mcp: {command: [no-such-program]}}}\n",
    "tools/_notes.mcp.json": {
        "name": "Notes",
        "tools": [{"name": "find", "inputSchema": {"type": "object"}}],
    },
}


def fill(workspace):
    workspace.run("init", "--example")
    workspace.run("add", "twilio", "--base-url", NOWHERE, "--no-sync")
    with closing(sqlite3.connect(workspace.root / "sales.db")) as sales:
        sales.executescript("CREATE TABLE orders (amount INTEGER); INSERT INTO orders VALUES (2), (3);")
    workspace.write(FILES | {"tools/editions.py": CODE.format(1)})
    facts = {"first_version": workspace.json("sync")["versions"]["workspace"], "secrets": SECRETS}
    facts["versions"] = workspace.write({"tools/editions.py": CODE.format(2)}).json("sync")["versions"]
    workspace.run("recipe", "export", "vouchers", "-o", workspace.root / "vouchers.recipe.zip")
    with Toolcrib(workspace.root) as crib:
        client = {"token_url": f"{NOWHERE}/token", "client_id": "sample"}
        crib.set_secret("key", SECRETS["key"], header="X-Key")
        crib.set_secret("token", SECRETS["token"], "bearer")
        crib.set_secret("basic", PASSWORD, "basic", username="sample")
        crib.set_secret("pairs", {"A": "one"}, "key-value", user_id="user-1")
        crib.set_secret("client", "sample", "client-credentials", **client)
        crib.set_secret("app", "sample", "oauth-app", authorize_url=f"{NOWHERE}/authorize", **client)
        crib.set_secret("login", {"password": PASSWORD}, "login", url=f"{NOWHERE}/login")
        crib.connect_account("personal", "user-1", "token-of-user-1")
        crib.connect_account("desk", "user-1", "desk-token-of-user-1", variables={"site": "acme"})
        signing = {"string_to_sign": "{method}", "send_headers": {"X-Signature": "{signature}"}}
        crib.set_secret("signer", SECRETS["key"], "hmac", **signing)
        facts["hook"] = {"path": crib.enable_trigger("pinged", secret=SECRETS["token"]).path}
        facts["subscription"] = crib.add_subscription(f"{NOWHERE}/events", "account.*", allow_private=True).id
        facts["secret_count"] = crib.rotate_key()
        crib.execute("edition")
        facts["approval"] = crib.execute("cancelOrder", {"id": 8}, agent="support").data["approval_id"]
        facts["log_ids"] = [row.id for row in crib.logs()]
    with running_server(workspace.root) as server:
        admin, tools = server.rest(admin=True), {"ping": {"api": "GET /ping"}}
        admin.put("/toolkits/web", json={"toolkit": {"base_url": NOWHERE}, "tools": tools}).raise_for_status()
        edit = {"extends": "STOCK_FIND", "request_changes": {"parameters": {"query q": {"required": True}}}}
        stock = description(NOWHERE, find=("GET /things", {"parameters": [{"name": "q", "in": "query"}]}))
        tools = {"STOCK_FIND": edit | {"headers": {"X-Mode": "fast"}}}
        admin.put("/toolkits/stock", json={"openapi": stock, "tools": tools}).raise_for_status()
        hook = {"json": {"times": 1}, "headers": {"authorization": f"Bearer {SECRETS['token']}"}}
        admin.post(server.url + facts["hook"]["path"], **hook).raise_for_status()
        admin.put("/agents/pricing", json={"tools": ["price_with_tax", "ping"]}).raise_for_status()
        with server.database() as database:
            Members(database).add("admin", "admin")
            Members(database).change("admin", password=hash_password(PASSWORD))
        return facts | {"key": server.key("pricing", agent="pricing"), "password": PASSWORD}


if __name__ == "__main__":
    os.environ["LOGNAME"] = "owner"  # for the audit trail
    sample = Path(__file__).parent / "stored" / RELEASE
    with TemporaryDirectory() as folder, Workspace(Path(folder)) as made:
        found, state = fill(made), made.root / ".toolcrib"
        shutil.copytree(made.root, sample / "workspace", ignore=shutil.ignore_patterns(".*"))
        (sample / "state").mkdir()
        shutil.copy(state / "secret.key", sample / "state")
        with closing(sqlite3.connect(state / "store.db")) as store:
            store.execute("VACUUM INTO ?", [str(sample / "state" / "store.db")])
        (sample / "facts.json").write_text(json.dumps(found, indent=2) + "\n")
