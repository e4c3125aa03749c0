"""A tour of the remote client. It starts a small API and a Toolcrib server on loopback, and ends both.

python examples/sdk_tour.py
"""

import json
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from toolcrib import Toolcrib, VersionRequiredError


def tour(url, key, api_url, folder):
    with Toolcrib(url=url, api_key=key) as crib:
        first = crib.import_openapi(describe(folder, "v1"), name="shop", base_url=api_url)

        # Filters. The client follows the server's pages, however many there are.
        print("all:", len(crib.list_tools(toolkit="shop")))
        print("tagged:", [tool.slug for tool in crib.list_tools(tags="orders")])
        print("first two:", [tool.slug for tool in crib.list_tools(toolkit="shop", limit=2)])

        # Search, and get.
        best = crib.search_tools("call off a purchase, cancel it", limit=1)[0]
        print("found:", best.slug, "-", best.description)
        tool = crib.get_tool("SHOP_GET_ORDER")
        print("takes:", list(tool.input_parameters["properties"]), "read only:", tool.read_only)

        # Execute. A failed call is a result too.
        print("result:", crib.execute(tool.slug, {"id": 7}, version=tool.version).data)
        print("refused:", crib.execute(tool.slug, {"id": "seven"}, version=tool.version).code)
        many = crib.execute_many([(tool.slug, {"id": n}) for n in (1, 2, 3)], version=tool.version)
        print("many:", [result.data["path"] for result in many])

        # Proxy: any request to the toolkit's API, with its credential.
        reply = crib.proxy("/not-described", toolkit="shop", query={"page": 2})
        print("proxy:", reply.status, reply.data)

        # Versions. A new edition changes nothing for whoever names the old one.
        crib.import_openapi(describe(folder, "v2"), name="shop")
        print("pinned:", crib.execute(tool.slug, {"id": 7}, version=first.version).data)
        try:
            crib.execute(tool.slug, {"id": 7})
        except VersionRequiredError:
            print("latest:", crib.execute(tool.slug, {"id": 7}, dangerously_skip_version_check=True).data)


def describe(folder, edition):
    id = {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
    order = {
        "parameters": [id],
        "get": {"operationId": "getOrder", "summary": "Look up an order.", "tags": ["orders"]},
        "delete": {"operationId": "cancelOrder", "summary": "Cancel an order.", "tags": ["orders"]},
    }
    shelves = {f"/shelves/{n}": {"get": {"summary": f"What is on shelf {n}."}} for n in range(300)}
    file = Path(folder, "shop.json")
    file.write_text(
        json.dumps({"openapi": "3.0.3", "paths": {f"/{edition}/orders/{{id}}": order, **shelves}})
    )
    return file


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"path": self.path}).encode())

    def log_message(self, *_):
        pass


def main():
    with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), Api) as api:
        threading.Thread(target=api.serve_forever, daemon=True).start()
        toolcrib = [sys.executable, "-m", "toolcrib", "-w", folder]
        key = subprocess.check_output([*toolcrib, "key", "create", "tour", "--admin"], text=True).strip()
        with subprocess.Popen(
            [*toolcrib, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                tour(server.stdout.readline().split()[-1], key, f"http://127.0.0.1:{api.server_port}", folder)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
