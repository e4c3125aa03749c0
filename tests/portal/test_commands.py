"""`export` and `demo --portal`."""

import json
import re
import subprocess
from contextlib import ExitStack

import httpx2
import pytest

from support.portal import first_admin
from support.server import TOOLCRIB, Server, command, environment, eventually, running_server

DESCRIPTION = {"openapi": "3.0.3", "paths": {f"/{name}": {"get": {"operationId": name}} for name in "ab"}}


def test_export_hands_toolkits_and_agents_to_files(tmp_path, upstream):
    (root := tmp_path / "server").mkdir()
    with running_server(root) as server:
        admin = first_admin(server)
        kit = admin.open("/new/toolkit").submit(name="Shop", files={"logo": ("x.png", b"\x89PNG")}).ok().path
        choosing = admin.open(f"{kit}/import").submit(files={"files": ("api.json", json.dumps(DESCRIPTION))})
        choosing.submit(do="add", keep="0", base_url=upstream.url).ok()
        admin.attach(kit, "never-exported", secret_name="shop").ok()
        admin.open(f"{kit}/tools/SHOP_A/transformation").submit(
            enabled="on", template="At {{ response.json.path }}"
        ).ok()
        admin.agent("SHOP_A", admin.tool(kit, slug="byHand"), name="buyer", rate_limit="9/minute").ok()
        admin.toolkit(place="personal", name="diary")
        before = server.rest().get("/tools", params={"toolkit_slug": "shop"}).json()["items"]

        copy = tmp_path / "copy"
        done = json.loads(server.command("export", "--to", copy, "--json").stdout)
        assert (done["toolkits"], done["agents"]) == (["shop"], ["buyer"])
        assert not any(b"never-exported" in (copy / name).read_bytes() for name in done["files"])
        command(copy, "secret", "set", "shop", "--type", "bearer", stdin="the-copys-token")
        assert "At /a" in command(copy, "call", "SHOP_A", "--agent", "buyer").stdout

        (copy / "agents/buyer/agent.yaml").write_text("tools: [byHand]")
        assert "--force" in server.command("export", "--to", copy, check=False).stderr

        server.command("export")
        server.command("sync")
        assert "comes from tools/shop/shop.yaml" in admin.open(kit).text
        assert server.rest().get("/tools", params={"toolkit_slug": "shop"}).json()["items"] == before
        admin.open(kit).submit(action="delete").confirm()
        assert "At /a" in admin.open(f"{kit}/tools/SHOP_A").submit().text


def test_demo_ends_in_a_filled_portal(tmp_path):
    log = tmp_path / "output"
    with ExitStack() as stack:
        output = stack.enter_context(log.open("wb"))
        demo = subprocess.Popen(
            [TOOLCRIB, "demo", "--portal"], cwd=tmp_path, env=environment(), stdout=output
        )
        stack.callback(demo.terminate)
        server = Server(tmp_path, demo, log, None, stack)
        server.url = eventually(lambda: re.search(r"(http\S+)/welcome/", server.output), 120)[1]
        admin = first_admin(server)
        assert "SHOP_GET_ORDER" in admin.open("/toolkits/shop").text
        assert "getOrder Succeeded support" in admin.open("/activity").text
        assert "cancelOrder" in admin.open("/approvals").text
        assert "Succeeded" in admin.open("/toolkits/shop/tools/getOrder").submit().text
        demo.terminate()
        demo.wait(60)
    with pytest.raises(httpx2.ConnectError):
        httpx2.get(server.url, trust_env=False)
    assert list(tmp_path.iterdir()) == [log]
