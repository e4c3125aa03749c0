"""The page where an end user connects an account, and the OAuth callback. The signed link is the only pass."""

import asyncio
import hashlib
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from secrets import token_urlsafe
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from fastapi import FastAPI
from jinja2 import Environment
from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from toolcrib.app.app import App
from toolcrib.app.connecting import Connecting
from toolcrib.core.auth_schemes import (
    CALLBACK_PATH,
    CLIENT_DOCUMENT_PATH,
    client_metadata,
    connect_fields,
    split_typed,
)
from toolcrib.core.call import Result
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.http import add_query
from toolcrib.core.principal import Principal
from toolcrib.core.records import PENDING_SECONDS, Secret
from toolcrib.core.toolkit import Toolkit
from toolcrib.server.api_request import CURRENT_REQUEST, ApiRequest
from toolcrib.server.bodies import read_body
from toolcrib.server.errors import refusal_of
from toolcrib.server.options import Options
from toolcrib.server.signin.member_links import link_url, new_link

FAILURE_COOKIE = "toolcrib-not-connected"
_MAX_FORM_BYTES = 2**20
_TEMPLATE = Environment(autoescape=True).from_string(
    files(__package__).joinpath("connect.html").read_text("utf-8")
)


def _page(status: int = 200, **shown: Any) -> Response:
    nonce = token_urlsafe(16)
    headers = {
        "content-security-policy": f"default-src 'none'; style-src 'nonce-{nonce}'; frame-ancestors 'none'",
        "referrer-policy": "same-origin",
        "cache-control": "no-store",
    }
    return HTMLResponse(_TEMPLATE.render(nonce=nonce, **shown), status, headers)


def _refused(error: UsageError) -> Response:
    return _page(refusal_of(error).status, title="The account could not be connected", message=str(error))


def _cookie_name(state: str) -> str:
    """One for each flow, so that two in one browser do not undo each other."""
    return f"toolcrib_connect_{hashlib.sha256(state.encode(errors='replace')).hexdigest()[:16]}"


def connect_url(base_url: str, link_token: str) -> str:
    return f"{base_url}/connect/{link_token}"


async def link_for_model(app: App, options: Options, principal: Principal, toolkit: Toolkit) -> str:
    """Whoever holds the connect page's signed link can use it. A member gets one that needs their sign-in."""
    api = CURRENT_REQUEST.get(None)
    if not (base_url := api.base_url if api else options.public_url):
        raise CallError("Connect the account on the portal's Connected accounts page.", "not_connected")
    if id := await asyncio.to_thread(new_link, app, toolkit, principal.user_id):
        return link_url(base_url, id)
    return connect_url(base_url, await asyncio.to_thread(app.accounts.link_for_model, principal, toolkit))


async def with_connect_link(api: ApiRequest, principal: Principal, result: Result) -> Result:
    """A failure that connecting again would fix gets a link for that. The log, written already, holds none."""

    def link(account_id: str) -> str | None:
        if (again := api.app.accounts.link_after_failure(principal, account_id)) is None:
            return None
        id = new_link(api.app, again.toolkit, again.account.owner)
        return link_url(api.base_url, id) if id else connect_url(api.base_url, again.link_token)

    account_id = result.data.get("connected_account_id") if result.code == "not_connected" else None
    if not (isinstance(account_id, str) and (url := await asyncio.to_thread(link, account_id))):
        return result
    error = f"{result.error} Give the user this link: {url}"
    return replace(result, error=error, data=result.data | {"connect_url": url})


def send_to_provider(base_url: str, start: Callable[[str, str], str | None]) -> Response:
    """`start` gets the redirect address and the browser's mark. Only the browser that gets this answer can finish."""
    browser = token_urlsafe(32)
    url = start(base_url + CALLBACK_PATH, browser) or ""
    response = RedirectResponse(url, 303)
    response.set_cookie(
        _cookie_name(dict(parse_qsl(urlsplit(url).query))["state"]),
        browser,
        max_age=PENDING_SECONDS,
        path=urlsplit(base_url).path + CALLBACK_PATH,
        secure=base_url.startswith("https:"),
        httponly=True,
    )
    return response


def _form(pending: Connecting, typed: dict[str, str] | None = None, **more: Any) -> Response:
    name, account = pending.toolkit.name or pending.toolkit.slug, pending.account
    return _page(
        title=f"Connect {name}",
        name=name,
        user=account.owner,
        fields=connect_fields(pending.toolkit, pending.scheme),
        leaves=pending.scheme == "OAUTH2",
        typed=typed or {f"var.{key}": value for key, value in account.variables.items()},
        **more,
    )


def _ended(account: Secret) -> Response:
    is_active = account.status == "ACTIVE"
    if account.callback_url:
        outcome = {"status": "success" if is_active else "failed", "connected_account_id": account.id}
        response = RedirectResponse(add_query(account.callback_url, outcome), 303)
        if (
            not is_active
        ):  # for the portal, since an account that was being connected again keeps no trace of it
            response.set_cookie(FAILURE_COOKIE, quote((account.status_reason or "")[:600]), 30, httponly=True)
        return response
    if is_active:
        return _page(title="Connected", message="Your account is connected. You can close this page.")
    return _page(400, title="Not connected", message=f"{account.status_reason} Ask for a new link.")


def mount(server: FastAPI, app: App, options: Options) -> None:
    @server.get(CALLBACK_PATH)
    async def callback(request: Request) -> Response:
        browser = request.cookies.get(_cookie_name(request.query_params.get("state", "")), "")
        try:
            return _ended(await app.accounts.finish_oauth(request.query_params, browser))
        except UsageError as error:
            return _refused(error)

    @server.get(CLIENT_DOCUMENT_PATH)
    def client_document(request: Request) -> Response:
        """For a hosted MCP server whose provider takes this URL as a client ID."""
        base_url = options.base_url(request)
        return JSONResponse(
            {"client_id": base_url + CLIENT_DOCUMENT_PATH} | client_metadata(base_url + CALLBACK_PATH)
        )

    @server.get("/connect/{token}")
    def show(token: str) -> Response:
        try:
            return _form(app.accounts.pending(token))
        except UsageError as error:
            return _refused(error)

    @server.post("/connect/{token}")
    async def submit(token: str, request: Request) -> Response:
        try:
            pending = await asyncio.to_thread(app.accounts.pending, token)
        except UsageError as error:
            return _refused(error)
        typed = dict(parse_qsl((await read_body(request.receive, _MAX_FORM_BYTES)).decode(errors="replace")))
        variables, credential = split_typed(typed)
        try:
            if pending.scheme == "OAUTH2":
                start = partial(app.accounts.start_oauth, token, variables=variables)
                return await asyncio.to_thread(send_to_provider, options.base_url(request), start)
            return _ended(await asyncio.to_thread(app.accounts.complete, token, credential, variables))
        except UsageError as error:
            return _form(pending, typed, status=400, fault=str(error))
