"""The portal: pages rendered on the server, one style sheet and one script of our own."""

from importlib import import_module

import anyio
from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from toolcrib.app.app import App
from toolcrib.capacity.shares import Turns
from toolcrib.core.errors import NotFoundError
from toolcrib.server.options import THREADS_PER_CALLER, Options
from toolcrib.server.portal.rendering import MEDIA_TYPES, static_file
from toolcrib.server.portal.request import PageRequest, Site
from toolcrib.server.portal.routing import PAGES, Page, endpoint

THREADS = 32  # its own, so that slow pages hold up no call
# Importing one registers its pages. Where two paths could match, the earlier wins.
_MODULES = {
    "portal.pages": "sign_in members apps toolkits importing tools trying transforming versions triggers events "
    "secrets authentication accounts agents agent_access evals activity audit approvals doctor",
    "signin": "company consent choosing connecting",
    "portal": "pages.source",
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


def _nowhere(request: PageRequest, **parts: str) -> Response:
    raise NotFoundError("There is no page at this address.")


def mount(server: FastAPI, app: App, options: Options) -> None:
    from toolcrib.server.signin import endpoints

    site, threads = Site(app, options), anyio.CapacityLimiter(THREADS)
    turns = Turns(THREADS_PER_CALLER)
    server.add_route("/static/{name}", _static)
    endpoints.mount(server, site)
    for page in load_pages():
        server.add_route(page.path, endpoint(page, site, threads, turns), list(page.methods))
    opened = {page.path for page in PAGES if "GET" in page.methods}
    for path in dict.fromkeys(
        page.path for page in PAGES if page.path not in opened
    ):  # a form's address, typed in
        server.add_route(
            path, endpoint(Page(path, ("GET",), "member", _nowhere), site, threads, turns), ["GET"]
        )
    for_programs, for_people = (
        server.router.default,
        endpoint(Page("", ("GET",), "anyone", _nowhere), site, threads, turns),
    )

    async def not_found(scope: Scope, receive: Receive, send: Send) -> None:
        is_browsing = scope.get("method") == "GET" and "text/html" in Headers(scope=scope).get("accept", "")
        await (await for_people(Request(scope, receive)) if is_browsing else for_programs)(
            scope, receive, send
        )

    server.router.default = not_found


def welcome(app: App, base_url: str) -> list[str]:
    """What `serve` prints: until there is an admin, a link that makes one."""
    token = app.sign_in.first_admin_link()
    return (
        ["Open this link to become the first admin. It works once:", f"  {base_url}/welcome/{token}"]
        if token
        else []
    )
