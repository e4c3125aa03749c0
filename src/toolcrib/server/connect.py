"""The page where an end user connects an account, and the OAuth callback. The signed link is the only pass."""

import asyncio
import hashlib
from importlib.resources import files
from secrets import token_urlsafe
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from fastapi import FastAPI
from jinja2 import Environment
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from toolcrib.app.accounts import Connecting
from toolcrib.app.app import App
from toolcrib.core.auth_schemes import SCHEME_FIELDS
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.http import add_query
from toolcrib.core.principal import Principal
from toolcrib.core.records import PENDING_SECONDS, Secret
from toolcrib.core.toolkit import Toolkit
from toolcrib.server.api_request import CURRENT_REQUEST
from toolcrib.server.bodies import read_body
from toolcrib.server.errors import refusal_of
from toolcrib.server.options import Options
from toolcrib.server.signin.member_links import link_url, new_link

CALLBACK_PATH = "/connect/callback"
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
    return _page(refusal_of(error).status, title="This did not work", message=str(error))


def _cookie_name(state: str) -> str:
    """One for each flow, so that two in one browser do not undo each other."""
    return f"toolcrib_connect_{hashlib.sha256(state.encode(errors='replace')).hexdigest()[:16]}"


def connect_url(base_url: str, link_token: str) -> str:
    return f"{base_url}/connect/{link_token}"


async def link_for_model(app: App, options: Options, principal: Principal, toolkit: Toolkit) -> str:
    """Whoever holds the connect page's signed link can use it. A member gets one that needs their sign-in."""
    api = CURRENT_REQUEST.get(None)
    if not (base_url := api.base_url if api else options.public_url):
        raise CallError("Connect the account on the portal's page of connected accounts.", "not_connected")
    if id := await asyncio.to_thread(new_link, app, toolkit, principal.user_id):
        return link_url(base_url, id)
    return connect_url(base_url, await asyncio.to_thread(app.accounts.link_for_model, principal, toolkit))


def send_to_provider(app: App, base_url: str, link_token: str) -> Response:
    """Only the browser that gets this answer can finish the flow."""
    browser = token_urlsafe(32)
    url = app.accounts.start_oauth(link_token, base_url + CALLBACK_PATH, browser)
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


def _form(pending: Connecting, **more: Any) -> Response:
    name, fields = pending.toolkit.name or pending.toolkit.slug, SCHEME_FIELDS[pending.scheme]
    return _page(title=f"Connect {name}", name=name, user=pending.account.owner, fields=fields, **more)


def _ended(account: Secret) -> Response:
    is_active = account.status == "ACTIVE"
    if account.callback_url:
        outcome = {"status": "success" if is_active else "failed", "connected_account_id": account.id}
        return RedirectResponse(add_query(account.callback_url, outcome), 303)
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

    @server.get("/connect/{token}")
    def show(token: str) -> Response:
        try:
            return _form(app.accounts.pending(token), typed={})
        except UsageError as error:
            return _refused(error)

    @server.post("/connect/{token}")
    async def submit(token: str, request: Request) -> Response:
        try:
            pending = await asyncio.to_thread(app.accounts.pending, token)
            if pending.scheme == "OAUTH2":
                return await asyncio.to_thread(send_to_provider, app, options.base_url(request), token)
        except UsageError as error:
            return _refused(error)
        typed = dict(parse_qsl((await read_body(request.receive, _MAX_FORM_BYTES)).decode(errors="replace")))
        try:
            return _ended(await asyncio.to_thread(app.accounts.complete, token, typed))
        except UsageError as error:
            return _form(pending, status=400, fault=str(error), typed=typed)
