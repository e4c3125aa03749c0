"""Nothing of a sign-in lives in one server alone."""

from support.portal import first_admin
from support.server import command, eventually, running_server
from support.signin import PlainClient


def test_a_sign_in_spans_servers_on_postgresql(tmp_path, postgres, upstream):
    env = {"TOOLCRIB_DATABASE_URL": postgres.new_database(), "TOOLCRIB_SECRET_KEY": "a key for both servers"}
    command(tmp_path, "sync", env=env)
    with (
        running_server(tmp_path, env=env) as first,
        running_server(tmp_path, "--public-url", first.url, env=env) as second,
    ):
        admin = first_admin(first)
        kit = admin.toolkit(upstream.url)
        admin.attach(kit, "shared-token").ok()
        admin.agent(admin.tool(kit, slug="ping"), name="desk").ok()
        assert "ping" in admin.open(second.url + kit).text

        client = PlainClient(first)
        code = client.code(admin)
        client.http.base_url = second.url
        tokens = client.redeem(code).json()
        assert not client.call(tokens, url="/mcp/desk").json()["result"]["isError"]
        assert upstream.seen[0].headers["authorization"] == "Bearer shared-token"
        eventually(lambda: "ping Succeeded desk ada" in admin.open("/activity").text)

        admin.open("/clients").submit().ok()
        eventually(lambda: client.call(tokens, url="/mcp/desk").status_code == 401)
