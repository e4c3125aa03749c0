"""What works only with hosts that count as public."""

import pytest

from support.portal import first_admin
from support.public import loopback_as_public
from support.server import running_server, write_files
from support.signin import REDIRECT, PlainClient, query_of
from support.tls import write_certificate
from support.upstream import Answer, serve


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A server that takes loopback for public, its admin, and an HTTPS host that it trusts."""
    root = tmp_path_factory.mktemp("public")
    certificate = write_certificate(root / "host.pem")
    with serve(certificate=certificate) as host:
        files = {
            "toolcrib.yaml": f"ca_bundle: {certificate}",
            "tools/ping.yaml": f"tools: {{ping: {{api: 'GET {host.url}/ping'}}}}",
            "agents/desk/agent.yaml": "{tools: [ping], users: ['*']}",
        }
        with running_server(
            write_files(root / "workspace", files), env=loopback_as_public(root / "site")
        ) as server:
            yield server, first_admin(server), host


def test_a_member_makes_and_uses_a_personal_toolkit_with_no_admin(site):
    server, admin, host = site
    member = admin.invite("ann")
    tool = member.tool(kit := member.toolkit(host.url, place="personal"), "/diary")
    member.attach(kit, "only-anns-token", secret_place="personal").ok()
    key = member.agent(tool, place="personal").ok().submit().key
    result = server.rest(key).post(f"/tools/execute/{tool.rpartition('/')[2]}", json={}).json()
    assert result["successful"] and host.seen[-1].headers["authorization"] == "Bearer only-anns-token"
    assert "/diary" in member.open(f"/activity/{result['log_id']}").text
    assert (
        "/diary"
        not in admin.open(f"/activity/{result['log_id']}").text + admin.http.get("/activity/export").text
    )
    assert "/diary" not in admin.http.get("/audit/export").text and admin.open(kit).status == 404


def test_a_client_whose_id_is_a_document_signs_in(site):
    server, admin, host = site
    client = PlainClient(server)
    document = {
        "client_name": "Desk app",
        "redirect_uris": [REDIRECT],
        "grant_types": ["authorization_code", "refresh_token"],
    }
    host.on("GET /client.json", document | {"client_id": f"{host.url}/client.json"})
    host.on("GET /borrowed.json", document | {"client_id": f"{host.url}/client.json"})
    host.on("GET /moved.json", Answer("", 302, {"Location": "/client.json"}))
    for name in ("borrowed", "moved"):
        assert client.ask(admin, client_id=f"{host.url}/{name}.json").status_code == 400
    client.id = f"{host.url}/client.json"
    assert "Desk app (127.0.0.1)" in client.consent_page(admin).text
    assert client.ask(admin, redirect_uri="https://elsewhere.example/cb").status_code == 400
    tokens = client.refresh(client.sign_in(admin)).raise_for_status().json()
    assert client.call(tokens).is_success and host.seen[-1].path == "/ping"


def test_a_hosted_mcp_server_that_takes_our_client_document(site):
    server, admin, host = site
    ends = {f"{name}_endpoint": f"{host.url}/{name}" for name in ("authorization", "token")}
    metadata = {"issuer": host.url, "response_types_supported": ["code"], **ends}
    host.on(
        "GET /.well-known/oauth-authorization-server",
        metadata | {"client_id_metadata_document_supported": True},
    )
    host.on(
        "GET /.well-known/oauth-protected-resource/mcp",
        {"resource": f"{host.url}/mcp", "authorization_servers": [host.url]},
    )
    host.on("POST /mcp", Answer({}, 401, {"WWW-Authenticate": "Bearer"}))
    admin.open(f"{admin.toolkit(name='hosted')}/mcp").submit(url=f"{host.url}/mcp").ok()
    public = "https://crib.example"
    with running_server(server.root, "--public-url", public, env=server.env) as twin:
        rest = twin.rest(admin=True)
        asked = {"toolkit_slug": "hosted", "connection": {"user_id": "ann"}}
        query = query_of(rest.post("/connected_accounts", json=asked).json()["redirect_url"])
        document = rest.get(query["client_id"].replace(public, twin.url)).json()
    assert query["client_id"] == document["client_id"] == f"{public}/connect/client.json"
    assert ([query["redirect_uri"]], query["resource"]) == (document["redirect_uris"], f"{host.url}/mcp")
