"""From a request to a page's function. Sign-in, roles and CSRF are checked here, so no page can forget them."""

import hmac
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlencode

import anyio
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response

from toolcrib.capacity.shares import CALLER, Turns
from toolcrib.core.errors import ForbiddenError, NotFoundError, StoreError, ToolcribError
from toolcrib.review.pending import ReviewNeeded
from toolcrib.server.bodies import read_body, replay
from toolcrib.server.errors import Refusal
from toolcrib.server.options import MAX_BODY_BYTES, MAX_UPLOAD_BYTES
from toolcrib.server.portal.forms import status_of
from toolcrib.server.portal.request import PageRequest, Site
from toolcrib.server.portal.reviewing import review_page

logger = logging.getLogger("toolcrib.server")

Handler = Callable[..., Response]
Audience = Literal["anyone", "member", "admin"]

SMALL_BODY_BYTES = 64 * 1024  # from someone who is not signed in
SIGN_IN = "/sign-in"
MAX_FIELDS = 20_000
_TITLES = {
    403: "Not allowed",
    404: "Not found",
    409: "Something changed",
    413: "Too large",
    503: "Unavailable",
}


@dataclass(frozen=True)
class Page:
    path: str
    methods: tuple[str, ...]
    audience: Audience
    handler: Handler


PAGES: list[Page] = []


def _route(*methods: str) -> Callable[..., Callable[[Handler], Handler]]:
    def at(path: str, audience: Audience = "member") -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            PAGES.append(Page(path, methods, audience, handler))
            return handler

        return register

    return at


view, action, form_page = _route("GET"), _route("POST"), _route("GET", "POST")


async def bounded(request: Request, limit: int) -> Request:
    return Request(request.scope, replay(await read_body(request.receive, limit), request.receive))


def _failure(request: PageRequest, error: ToolcribError) -> Response:
    status = error.status if isinstance(error, Refusal) else 404 if isinstance(error, NotFoundError) else 0
    if isinstance(error, StoreError):
        logger.error("%s", error)
        status, request.person = 503, None
    status = status or status_of(error)
    message = "The store cannot be used. The server's log has the cause." if status == 503 else str(error)
    return request.page(
        "error.html", status=status, title=_TITLES.get(status, "That did not work"), message=message
    )


def _passes_csrf(page: Page, request: PageRequest, sent: FormData) -> bool:
    # Signing in replaces the token, and another tab may still show the sign-in form.
    tokens = (request.csrf, request.earlier_csrf if page.path == SIGN_IN else None)
    is_foreign = request.raw.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none")
    return not is_foreign and any(
        token and hmac.compare_digest(str(sent.get("csrf")).encode(), token.encode()) for token in tokens
    )


def _answer(page: Page, request: PageRequest) -> Response:
    if page.audience == "admin" and not request.me.is_admin:
        raise ForbiddenError("This page is for admins.")
    if request.sent is not None and not _passes_csrf(page, request, request.sent):
        raise ForbiddenError(
            "This form has expired, or came from another site. Go back, reload and try again."
        )
    request.app.refresh()  # the change that led here may have been made on another server
    try:
        return page.handler(request, **request.raw.path_params)
    except ReviewNeeded as pending:
        return review_page(request, pending)


def endpoint(
    page: Page, site: Site, threads: anyio.CapacityLimiter, turns: Turns
) -> Callable[[Request], Awaitable[Response]]:
    async def serve(raw: Request) -> Response:
        request = PageRequest(site, raw)
        try:
            person = await anyio.to_thread.run_sync(lambda: request.person, limiter=threads)
            if person is None and page.audience != "anyone":
                back = request.here() if "GET" in page.methods else "/"
                return request.finished(request.redirect(f"{SIGN_IN}?{urlencode({'next': back})}"))
            if person:  # many people may come from one address
                CALLER.set(person.name)
            if raw.method == "POST":
                whole = await bounded(raw, MAX_UPLOAD_BYTES if person else SMALL_BODY_BYTES)
                request.sent = await whole.form(max_fields=MAX_FIELDS, max_part_size=MAX_BODY_BYTES)
            async with turns.of(CALLER.get()):
                response = await anyio.to_thread.run_sync(_answer, page, request, limiter=threads)
        except ToolcribError as error:
            response = await anyio.to_thread.run_sync(_failure, request, error, limiter=threads)
        finally:
            if request.sent is not None:
                await request.sent.close()
        return request.finished(response)

    return serve
