"""The portal: pages rendered on the server, one style sheet and one script of our own."""

from importlib import import_module

import anyio
from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from toolcrib.core.errors import NotFoundError
from toolcrib.people.members import Members
from toolcrib.people.sign_ins import SignIns
from toolcrib.runtime import Runtime
from toolcrib.server.options import Options
from toolcrib.server.portal.rendering import MEDIA_TYPES, static_file
from toolcrib.server.portal.request import PageRequest, Site
from toolcrib.server.portal.routing import PAGES, Page, endpoint

THREADS = 32  # its own, so that slow pages hold up no call
# Importing one registers its pages. Where two paths could match, the earlier wins.
_MODULES = {
    "portal.pages": "sign_in members toolkits importing mcp_server tools trying transforming versions "
    "secrets authentication accounts agents agent_access activity approvals",
    "signin": "company consent connecting",
}


async def _static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in MEDIA_TYPES:
        return Response(status_code=404)
    headers = {"cache-control": "public, max-age=31536000, immutable", "x-content-type-options": "nosniff"}
    return Response(static_file(name), headers=headers, media_type=MEDIA_TYPES[name])


def load_pages() -> list[Page]:
    for package, modules in _MODULES.items():
        for module in modules.split():
            import_module(f"toolcrib.server.{package}.{module}")
    return PAGES


def _nowhere(request: PageRequest) -> Response:
    raise NotFoundError("There is no page at this address.")


def mount(app: FastAPI, runtime: Runtime, options: Options) -> None:
    from toolcrib.server.signin import connecting, endpoints

    site, threads = Site(runtime, options), anyio.CapacityLimiter(THREADS)
    app.add_route("/static/{name}", _static)
    endpoints.mount(app, site)
    connecting.prefer_personal_links(runtime.services)
    for page in load_pages():
        app.add_route(page.path, endpoint(page, site, threads), list(page.methods))
    for_programs, for_people = (
        app.router.default,
        endpoint(Page("", ("GET",), "anyone", _nowhere), site, threads),
    )

    async def not_found(scope: Scope, receive: Receive, send: Send) -> None:
        is_browsing = scope.get("method") == "GET" and "text/html" in Headers(scope=scope).get("accept", "")
        await (await for_people(Request(scope, receive)) if is_browsing else for_programs)(
            scope, receive, send
        )

    app.router.default = not_found


def welcome(runtime: Runtime, base_url: str) -> list[str]:
    """What `serve` prints: until there is an admin, a link that makes one."""
    database, settings = runtime.services.database, runtime.catalog.settings
    if Members(database).admins() or (settings.sign_in_issuer and settings.sign_in_admins):
        return []
    return [
        "Open this link to become the first admin. It works once:",
        f"  {base_url}/welcome/{SignIns(database).link(None)}",
    ]
