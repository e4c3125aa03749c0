"""The workspace that the server's and the remote client's tests share, with its scripted API."""

import json
from contextlib import asynccontextmanager, contextmanager
from urllib.parse import urlencode

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.server import command, running_server, write_files
from support.upstream import Answer, serve

SECRET = "org-secret-value-123"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))

TOOLS = """
toolkits:
  depot: {description: Orders and stock., base_url: URL, secret: depot-key}
  mail: {base_url: URL/mail, per_user: true}
  chat: {base_url: URL/chat, per_user: true, oauth: chat-app}
  docs: {base_url: URL/docs, openapi: _docs.json}
tools:
  getOrder:
    toolkit: depot
    description: Look up one order by its number.
    parameters: {type: object, properties: {id: {type: integer}}, required: [id]}
    api: GET /orders/{id}
    status_messages: ["Looking up order {{ args.id }}"]
    tags: [orders]
    important: true
  createOrder:
    toolkit: depot
    description: Place a new order for a customer.
    parameters: [{name: customer, type: string, required: true}, {name: shop, type: string}]
    api: POST /orders
    tags: [orders]
  refund:
    toolkit: depot
    description: Give a payment back.
    parameters: [{name: id, type: integer, required: true}]
    api: POST /refunds
  getLabel: {toolkit: depot, description: The shipping label as a picture., api: GET /label}
  getStock: {toolkit: depot, description: Everything in the warehouse., api: GET /stock}
  getBroken: {toolkit: depot, description: It always fails., api: GET /broken, deprecated: true}
  getSlow: {toolkit: depot, description: It takes its time., api: GET /slow}
  getInbox: {toolkit: mail, description: Read the user's mail., api: GET /inbox}
  getRooms: {toolkit: chat, description: List the user's chat rooms., api: GET /rooms}
"""
_UPLOAD = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}}
DOCS = {
    "openapi": "3.0.3",
    "info": {"title": "Docs", "version": "1"},
    "components": {"securitySchemes": {"oauth": {"type": "oauth2", "flows": {}}}},
    "paths": {
        "/files": {
            "post": {
                "operationId": "upload",
                "summary": "Store a document.",
                "security": [{"oauth": ["files:write"]}],
                "requestBody": {"content": {"multipart/form-data": {"schema": _UPLOAD}}},
            }
        }
    },
}
FILES = {
    "tools/_docs.json": json.dumps(DOCS),
    "tools/pricing.py": (
        "from toolcrib import tool\n\n\n@tool(read_only=True)\n"
        'def gross(net: float) -> dict:\n    """Add tax to a price."""\n    return {"gross": net * 1.25}\n'
    ),
    "agents/support/agent.yaml": (
        "instructions: Help with orders.\n"
        "tools: [getOrder, createOrder, refund, getStock, getBroken, getLabel, getInbox, gross]\n"
        "fixed: {shop: north}\nrequire_approval: [refund]\nmax_output_bytes: 2048\nproxy: {depot: [GET]}\n"
    ),
    "agents/limited/agent.yaml": "tools: [getOrder]\nrate_limit: 5/hour\n",
}


def whose(seen):
    return {"as": seen.headers.get("authorization", "").removeprefix("Bearer ").partition("-")[0]}


def script(upstream):
    upstream.on("GET /orders/7", {"id": 7, "state": "paid"})
    upstream.on("POST /orders", lambda seen: Answer({"placed": seen.json}, 201))
    upstream.on("GET /label", Answer(PNG, headers={"Content-Type": "image/png"}))
    upstream.on("GET /stock", {"items": [{"sku": f"A-{n}", "count": n} for n in range(2000)]})
    upstream.on("GET /broken", Answer({"message": "no such order"}, 404))
    upstream.on("GET /mail/inbox", whose)
    upstream.on("GET /chat/rooms", whose)
    upstream.on("POST /docs/files", lambda seen: {"bytes": len(seen.body)})
    upstream.on("POST /token", {"access_token": "granted-token-1", "token_type": "Bearer"})
    upstream.on(
        "GET /authorize",
        lambda seen: Answer(
            status=302,
            headers={
                "Location": f"{seen.query['redirect_uri']}?{urlencode({'code': 'c', 'state': seen.query['state']})}"
            },
        ),
    )


def write_depot(root, upstream, env=None):
    """The files and their secrets."""
    script(upstream)
    write_files(root, FILES | {"tools/depot.yaml": TOOLS.replace("URL", upstream.url)})
    command(
        root, "secret", "set", "depot-key", "--type", "api-key", "--header", "X-Key", stdin=SECRET, env=env
    )
    urls = ("--authorize-url", f"{upstream.url}/authorize", "--token-url", f"{upstream.url}/token")
    command(
        root,
        "secret",
        "set",
        "chat-app",
        "--type",
        "oauth-app",
        *urls,
        "--client-id",
        "c",
        stdin="s3",
        env=env,
    )
    return root


@contextmanager
def running_depot(root, *flags, env=None):
    """Yields a Server with `upstream` beside it."""
    with serve() as upstream, running_server(write_depot(root, upstream, env), *flags, env=env) as server:
        server.upstream = upstream
        yield server


@asynccontextmanager
async def mcp_client(url, key, **options):
    async with (
        httpx2.AsyncClient(headers={"authorization": f"Bearer {key}"}, timeout=30, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), cache=None, **options) as client,
    ):
        yield client
