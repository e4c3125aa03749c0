"""Credentials as a user meets them: through the command and the library."""

import base64
import json
from urllib.parse import quote

import pytest

from support.upstream import Answer, serve
from toolcrib import UsageError

VALUE = "s3cr3t+value/of&%s"


def declare(workspace, url, **toolkits):
    """Each toolkit gets a tool of its name."""
    tools = {slug: {"toolkit": slug, "description": "Echo.", "api": "GET /echo"} for slug in toolkits}
    keys = {slug: {"base_url": url, **more} for slug, more in toolkits.items()}
    return workspace.write({"tools/all.json": {"toolkits": keys, "tools": tools}})


def test_after_a_run_with_every_kind_of_secret_no_value_is_in_any_file_or_output(workspace, upstream):
    def echo(seen):
        said = json.dumps([seen.headers, seen.query])
        return Answer(
            {"plain": said, "quoted": quote(said), "coded": base64.b64encode(said.encode()).decode()}, 403
        )

    upstream.on("GET /echo", echo)
    upstream.on("POST /token", {"access_token": VALUE % "token", "expires_in": 600})
    token = f"{upstream.url}/token"
    flags = {
        "header": "--header X-Key",
        "query": "--query key",
        "cookie": "--cookie key",
        "bearer": "--type bearer",
        "basic": "--type basic --username ann",
        "pairs": "--type key-value",
        "client": f"--type client-credentials --client-id shop --token-url {token}",
        "login": f"--type login --url {token} --token-path access_token",
    }
    headers = {"pairs": {"headers": {"X-Pair": "${secret.password}"}}}
    declare(workspace, upstream.url, **{name: {"secret": name, **headers.get(name, {})} for name in flags})
    output = ""
    for name, words in flags.items():
        typed = ("password=" if name in ("pairs", "login") else "") + VALUE % name
        output += workspace.run("secret", "set", name, *words.split(), stdin=typed).output
        output += (
            workspace.run("call", name, status=1).output + workspace.run("call", name, "--dry-run").output
        )
        output += workspace.run("test-tool", name, status=1).output
    for words in ("secret list --json", "secret rotate-key", "logs --json", "sync"):
        output += workspace.run(*words.split()).output
    assert (
        sum("s3cr3t" in str(seen) or "Basic" in str(seen) for seen in upstream.seen if seen.path == "/echo")
        == 16
    )
    stored = b"".join(path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())
    spellings = [b"s3cr3t", *(base64.b64encode(b"x" * n + b"s3cr3t+value")[4:14] for n in (0, 1, 2))]
    assert "***" in output and not [one for one in spellings if one in stored + output.encode()]


def test_a_template_cannot_disguise_a_credential(workspace, upstream):
    upstream.on("GET /echo", lambda seen: seen.headers)
    declare(workspace, upstream.url, shop={"secret": "key"})
    crib = workspace.tools(
        mixed={"extends": "shop", "template": "{{ response.json['x-key'] | reverse }}"}
    ).crib()
    crib.set_secret("key", "abcdefgh123", header="X-Key")
    assert crib.execute("mixed").data == {"result": "***"}


def test_a_missing_or_expired_secret_names_the_mend_and_sends_nothing(workspace, upstream):
    crib = declare(workspace, upstream.url, shop={"secret": "key"}).crib()
    assert "toolcrib secret set key" in crib.execute("shop").error
    crib.set_secret("key", "abcdefgh", "bearer", expires="2020-01-01")
    assert "key expired on 2020-01-01" in crib.execute("shop").error and not upstream.seen
    assert "expired" in workspace.run("sync").stderr
    crib.set_secret("key", "abcdefgh", "bearer")
    assert crib.rotate_key() == 1 and crib.execute("shop").successful
    crib.delete_secret("key")
    assert crib.list_secrets() == []


def test_each_user_acts_as_themselves_and_never_falls_back(workspace, upstream):
    crib = declare(workspace, upstream.url, shop={"secret": "key", "per_user": True}).crib()
    crib.set_secret("key", "the-organization", "bearer")
    crib.set_secret("key", "ann-by-secret", "bearer", user_id="ann")
    first, _ = (crib.connect_account("shop", "bob", key) for key in ("bob-first", "bob-second"))
    calls = [{"user_id": "ann"}, {"user_id": "bob"}, {"user_id": "bob", "connected_account_id": first.id}]
    assert all(crib.execute("shop", **call).successful for call in calls)
    assert [seen.headers["authorization"][7:] for seen in upstream.seen] == [
        "ann-by-secret",
        "bob-second",
        "bob-first",
    ]
    assert crib.logs()[0].account_id == first.id
    assert "toolcrib connect shop --user eve" in crib.execute("shop", user_id="eve").error
    assert not crib.execute("shop", user_id="ann", connected_account_id=first.id).successful
    crib.revoke_account(first.id)
    assert "revoked" in crib.execute("shop", connected_account_id=first.id).error
    assert not crib.execute("shop").successful and len(upstream.seen) == 3


def test_code_reads_only_the_secrets_that_it_declares(workspace):
    code = '''
        from toolcrib import Context, tool

        @tool(secrets=["db"])
        def peek(ctx: Context):
            """Peek."""
            return [list(ctx.secrets), ctx.secrets["db"]["password"], len(ctx.secrets["db"]["password"])]
    '''
    crib = workspace.write({"tools/peek.py": code}).crib()
    for name in ("db", "other"):
        crib.set_secret(name, {"password": "hunter2hunter2"}, "key-value")
    assert crib.execute("peek").data == {"result": [["db"], "***", 14]}


def test_credentials_for_one_call_are_used_and_not_kept(workspace, upstream):
    crib = declare(workspace, upstream.url, shop={"secret": "key"}).crib()
    crib.set_secret("key", "the-stored-one", header="X-Key")
    brought = {"parameters": [{"name": "X-Mine", "in": "header", "value": "brought-along"}]}
    assert crib.execute("shop", custom_auth_params=brought).successful
    assert upstream.seen[0].headers["x-mine"] == "brought-along" and "x-key" not in upstream.seen[0].headers
    with serve() as elsewhere:
        crib.execute("shop", custom_auth_params={"base_url": elsewhere.url, "parameters": []})
        assert "the-stored-one" not in str(elsewhere.seen)
    crib.close()
    assert not any(
        b"brought-along" in path.read_bytes() for path in workspace.root.rglob("*") if path.is_file()
    )


def test_proxy_adds_the_credential_and_leaves_a_record(workspace, upstream):
    crib = declare(workspace, f"{upstream.url}/v1", shop={"secret": "key"}).crib()
    crib.set_secret("key", "abcdefgh", "bearer")
    upstream.on("GET /v1/file", Answer(b"\x00\xff", 404, {"Content-Type": "application/zip"}))
    for method in ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"):
        reply = crib.proxy(
            "/a", method, toolkit="shop", query={"q": "a b"}, headers={"X-One": 1}, body={"n": 1}
        )
        seen = upstream.seen[-1]
        assert (reply.successful, reply.status, seen.method, seen.query) == (True, 200, method, {"q": "a b"})
        assert (seen.headers["authorization"], seen.headers["x-one"], seen.json) == (
            "Bearer abcdefgh",
            "1",
            {"n": 1},
        )
    failed = crib.proxy(f"{upstream.url}/v1/file", toolkit="shop")
    assert (failed.successful, failed.status, failed.binary_data["base64"]) == (False, 404, "AP8=")
    with serve() as elsewhere:
        assert crib.proxy(elsewhere.url, toolkit="shop").code == "address_refused" and not elsewhere.seen
    assert len(crib.logs(tool="proxy")) == 9
    account = crib.connect_account("shop", "ann", "anns-own-key")
    assert crib.proxy("/a", connected_account_id=account.id).successful
    assert upstream.seen[-1].headers["authorization"] == "Bearer anns-own-key"
    with pytest.raises(UsageError, match="toolkit="):
        crib.proxy("/a")


def test_an_agent_has_proxy_only_as_granted(workspace, upstream):
    declare(workspace, upstream.url, shop={}).agent(tools=["shop"], proxy={"shop": ["GET"]}).agent(
        "plain", tools=["shop"]
    )
    crib = workspace.agent("reader", proxy={"shop": "*"}, read_only=True).crib()
    tried = [("support", "GET"), ("support", "POST"), ("plain", "GET"), ("reader", "DELETE")]
    assert [crib.proxy("/a", method, "shop", agent=agent).code for agent, method in tried] == [
        None,
        *["forbidden"] * 3,
    ]
