"""`doctor`, through every door."""

from datetime import UTC, datetime, timedelta

from support.databases import Shop
from support.portal import first_admin
from support.programs import free_port
from support.server import running_server
from support.upstream import Answer
from toolcrib import Toolcrib


def found(findings):
    return {(each["subject"], each["status"]): each["message"] for each in findings}


def test_it_names_each_fault_and_runs_no_tool(shop, upstream):
    soon = (datetime.now(UTC) + timedelta(days=3)).date()
    upstream.on("OPTIONS /", Answer(status=302, headers={"Location": "https://www.example.com"}))
    toolkits = {
        "keyed": {"base_url": upstream.url, "secret": "soon"},
        "unset": {"base_url": upstream.url, "secret": "never-set"},
        "down": {"base_url": f"http://127.0.0.1:{free_port()}"},
        "sales": {"database": {"url": Shop("sqlite", None, shop.root).url, "explore": True}},
    }
    tools = {name: {"toolkit": name, "api": "POST /orders"} for name in ("shop", "keyed", "unset", "down")}
    shop.write({"tools/all.json": {"toolkits": toolkits, "tools": tools}}).run("sync")
    shop.run("secret", "set", "soon", "--type", "bearer", "--expires", soon, stdin="a-long-token")
    shop.run("key", "create", "backend", "--expires", soon)
    shop.tools(extra={"toolkit": "shop", "api": "GET /"})

    findings = found(shop.json("doctor", "--public-url", upstream.url, status=1))
    assert {subject for subject, status in findings if status == "ok"} == {
        *("store", "encryption key", "tools", "toolkit shop", "toolkit keyed", "toolkit sales")
    }
    assert "toolcrib secret set never-set" in findings["toolkit unset", "failed"]
    assert "connection refused" in findings["toolkit down", "failed"]
    assert (
        "--public-url" in findings["public URL", "failed"] and "toolcrib sync" in findings["files", "warning"]
    )
    assert str(soon) in findings["secret soon", "warning"] and str(soon) in findings["key backend", "warning"]
    assert not any(seen.method == "POST" or "authorization" in seen.headers for seen in upstream.seen)

    (shop.root / ".toolcrib/secret.key").write_text(shop.run("secret", "new-key").stdout)
    assert "failed   encryption key" in shop.run("doctor", status=1).stdout


def test_a_server_checks_itself(shop):
    url = f"http://127.0.0.1:{(port := free_port())}"
    shop.tools(ping={"toolkit": "shop", "api": "GET /"})
    with running_server(shop.root, "--port", port, "--public-url", url) as server:
        assert {each.status for each in shop.crib().doctor(url)} == {"ok"}
        with Toolcrib(url=url, api_key=server.key(admin=True)) as remote:
            assert [each.status for each in remote.doctor() if each.subject == "public URL"] == ["ok"]
        assert server.rest().get("/doctor").status_code == 403
        admin = first_admin(server)
        assert "toolkit shop OK" in admin.open("/doctor").submit().ok().text
        assert admin.invite("bo").open("/doctor").status == 403
