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

from toolcrib.core.call import Call
from toolcrib.core.errors import CallError, NotFoundError, UsageError
from toolcrib.core.http import add_query
from toolcrib.core.records import PENDING, Secret
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.accounts import PENDING_SECONDS
from toolcrib.credentials.auth_configs import AuthConfigs
from toolcrib.credentials.links import CONNECT, connect_url, read_link
from toolcrib.credentials.resolver import CredentialResolver
from toolcrib.credentials.schemes import connection_value
from toolcrib.runtime import Runtime
from toolcrib.server.asker import ASKER
from toolcrib.server.bodies import read_body
from toolcrib.server.errors import refusal_of
from toolcrib.server.options import Options

CALLBACK_PATH = "/connect/callback"
# For each scheme, what a person enters: its name in `val`, its label, and whether it is hidden.
FIELDS = {
    "API_KEY": [("api_key", "API key", True)],
    "BEARER_TOKEN": [("token", "Token", True)],
    "BASIC": [("username", "User name", False), ("password", "Password", True)],
    "OAUTH2": [],
}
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


def send_to_provider(
    keeper: CredentialResolver, base_url: str, account: Secret, toolkit: Toolkit
) -> Response:
    """Only the browser that gets this answer can finish the flow."""
    browser = token_urlsafe(32)
    url = keeper.oauth.start(toolkit, account.id, base_url + CALLBACK_PATH, browser=browser)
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


class ConnectPages:
    def __init__(self, runtime: Runtime, options: Options) -> None:
        self._runtime = runtime
        self._options = options
        self._keeper = runtime.services.keeper

    async def link(self, toolkit: Toolkit, call: Call) -> str:
        """For a model to hand to its user."""
        asker = ASKER.get(None)
        if not (base_url := asker.base_url if asker else self._options.public_url):
            raise CallError(
                "Connect the account on the portal's page of connected accounts.", "not_connected"
            )
        account = await asyncio.to_thread(self._keeper.accounts.begin, toolkit, call.user_id)
        return await asyncio.to_thread(connect_url, self._keeper.vault, base_url, account)

    def _pending(self, token: str) -> tuple[Secret, str, Toolkit]:
        account = self._keeper.accounts.get(read_link(self._keeper.vault, CONNECT, token))
        toolkit = self._runtime.catalog.toolkits.get(account.toolkit or "")
        if account.status not in PENDING or toolkit is None:
            raise NotFoundError("This link has been used already. To connect again, ask for a new one.")
        return account, *AuthConfigs(self._keeper).way_for(account, toolkit)

    def _form(self, account: Secret, scheme: str, toolkit: Toolkit, **more: Any) -> Response:
        name = toolkit.name or toolkit.slug
        return _page(title=f"Connect {name}", name=name, user=account.owner, fields=FIELDS[scheme], **more)

    async def show(self, token: str, request: Request) -> Response:
        try:
            return self._form(*await asyncio.to_thread(self._pending, token), typed={})
        except UsageError as error:
            return _refused(error)

    async def submit(self, token: str, request: Request) -> Response:
        try:
            account, scheme, toolkit = await asyncio.to_thread(self._pending, token)
            if scheme == "OAUTH2":
                base_url = self._options.base_url(request)
                return await asyncio.to_thread(send_to_provider, self._keeper, base_url, account, toolkit)
        except UsageError as error:
            return _refused(error)
        typed = dict(parse_qsl((await read_body(request.receive, _MAX_FORM_BYTES)).decode(errors="replace")))
        try:
            value = connection_value(toolkit, {"authScheme": scheme, "val": typed})
            connected = await asyncio.to_thread(self._keeper.accounts.activate, account.id, value)
        except UsageError as error:
            return self._form(account, scheme, toolkit, status=400, fault=str(error), typed=typed)
        return await self._ended(connected)

    async def callback(self, request: Request) -> Response:
        browser = request.cookies.get(_cookie_name(request.query_params.get("state", "")), "")
        try:
            return await self._ended(await self._keeper.oauth.finish(request.query_params, browser=browser))
        except UsageError as error:
            return _refused(error)

    async def _ended(self, account: Secret) -> Response:
        is_active = account.status == "ACTIVE"
        if is_active:
            audit = self._runtime.services.audit
            await asyncio.to_thread(audit.add, account.owner, "account.connect", account.id, account.toolkit)
        if account.callback_url:
            outcome = {"status": "success" if is_active else "failed", "connected_account_id": account.id}
            return RedirectResponse(add_query(account.callback_url, outcome), 303)
        if is_active:
            return _page(title="Connected", message="Your account is connected. You can close this page.")
        return _page(400, title="Not connected", message=f"{account.status_reason} Ask for a new link.")


def mount(app: FastAPI, runtime: Runtime, options: Options) -> None:
    pages = ConnectPages(runtime, options)
    runtime.services.connect_link = pages.link
    app.add_api_route(CALLBACK_PATH, pages.callback)
    app.add_api_route("/connect/{token}", pages.show)
    app.add_api_route("/connect/{token}", pages.submit, methods=["POST"])
