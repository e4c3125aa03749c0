"""One request to the portal: who makes it, what they sent, and the ways to answer."""

import asyncio
import re
from collections.abc import Coroutine
from functools import cached_property
from secrets import token_urlsafe
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, unquote, urlencode

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from toolcrib.app.app import App
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.inputs import digest
from toolcrib.core.principal import Principal
from toolcrib.core.records import SIGN_IN_SECONDS, Approval, Person
from toolcrib.core.toolkit import scoped
from toolcrib.policy.identity import of_person
from toolcrib.server.options import Options
from toolcrib.server.portal.forms import Form
from toolcrib.server.portal.rendering import templates
from toolcrib.server.prefix import with_prefixed_links

T = TypeVar("T")

COOKIE = "toolcrib"
CONFIRMED = "confirmed"
MOST_COUNTED = 99  # waiting calls, on every page
REPEAT_SECONDS = 7 * 86400
NOTICE_COOKIE = "toolcrib-notice"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)


class Site(NamedTuple):
    app: App
    options: Options


class Question(NamedTuple):
    title: str
    button: str
    back: str | None


def local_path(path: str) -> str:
    """Where to go after signing in: here, and never another site."""
    return path if re.fullmatch(r"/(?![/\\])[!-~]*", path) and "\\" not in path else "/"


def _csrf(cookie: str) -> str:
    return digest(f"csrf {cookie}")


class PageRequest:
    """Pages run in threads, so they may block."""

    def __init__(self, site: Site, raw: Request) -> None:
        self.app = site.app
        self.raw = raw
        self.sent: FormData | None = None
        self.question: Question | None = None
        self.base_url = site.options.base_url(raw)
        self.public_url = site.options.public_url
        self._loop = asyncio.get_running_loop()
        self._is_secure = self.base_url.startswith("https:")
        # With this prefix, a browser lets no sibling domain set the cookie.
        self._cookie_name = f"__Host-{COOKIE}" if self._is_secure else COOKIE
        self._prefix = site.options.prefix
        self._cookie_name += self._prefix.replace("/", "-")  # two servers may share a host
        self.cookie = raw.cookies.get(self._cookie_name) or token_urlsafe(32)

    def confirmation(self, title: str, button: str, back: str | None) -> str:
        """What a use case takes as `confirmed`. The rest is for the review's page. With no `back`, the form is."""
        self.question = Question(title, button, back)
        return self.form()[CONFIRMED]

    @cached_property
    def person(self) -> Person | None:
        return self.app.sign_in.person(self.cookie)

    @property
    def me(self) -> Person:
        if self.person is None:
            raise ForbiddenError("Sign in first.")
        return self.person

    @cached_property
    def principal(self) -> Principal:
        return of_person(self.me)

    @property
    def catalog(self) -> Catalog:
        return self.app.catalog

    @property
    def posted(self) -> bool:
        return self.sent is not None

    @property
    def csrf(self) -> str:
        return _csrf(self.cookie)

    @property
    def earlier_csrf(self) -> str | None:
        return self.raw.cookies.get(f"{self._cookie_name}-earlier")

    @cached_property
    def once(self) -> str:
        """For this page's forms. By it, one that the browser sends again is told from a new one."""
        return token_urlsafe(12)

    def is_repeat(self, *what: str) -> bool:
        """Whether this page's form has asked for the same before."""
        once = self.form()["once"]
        seen = digest(" ".join((self.me.name, once, self.path, *what)))
        return bool(once) and not self.app.door_state.claim("form", seen, b"", REPEAT_SECONDS)

    @property
    def path(self) -> str:
        return quote(self.raw.scope["path"], safe="/~@+")

    def query(self, name: str, default: str = "") -> str:
        return self.raw.query_params.get(name, default).strip()[:2000]

    def here(self, **changes: Any) -> str:
        """This page's address, with some of its query changed."""
        pairs = {name: value for name, value in {**self.raw.query_params, **changes}.items() if value}
        return f"{self.path}?{urlencode(pairs)}" if pairs else self.path

    def form(self, defaults: dict[str, Any] | None = None) -> Form:
        return Form(defaults or {}, self.sent)

    def named(self, reference: str) -> tuple[str | None, str]:
        """The owner and name in `name` or `~name`."""
        return self.me.name if reference.startswith("~") else None, reference.removeprefix("~")

    def id_of(self, reference: str) -> str:
        """Of the toolkit or agent that an address names."""
        owner, name = self.named(reference)
        if "/" in name:
            raise NotFoundError(f"There is nothing called {name[:80]!r}.")
        return scoped(owner, name)

    @property
    def address(self) -> str:
        return self.raw.client.host if self.raw.client else ""

    def owner(self, place: str) -> str | None:
        return self.me.name if place == "personal" else None

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    @cached_property
    def waiting(self) -> list[Approval]:
        return self.app.approvals.list(self.principal, "pending", limit=MOST_COUNTED + 1)

    @property
    def waiting_count(self) -> str:
        return f"{MOST_COUNTED}+" if len(self.waiting) > MOST_COUNTED else str(len(self.waiting))

    def page(self, template: str, *, status: int = 200, leaves: bool = False, **values: Any) -> Response:
        """`leaves`: its form leads on to another site, which a browser would refuse under `form-action`."""
        form, notice = values.get("form"), unquote(self.raw.cookies.get(NOTICE_COOKIE, ""))
        text = (
            templates().get_template(template).render(request=self, me=self.person, notice=notice, **values)
        )
        response = HTMLResponse(
            with_prefixed_links(text, self._prefix), form.status if form and form.errors else status
        )
        response.headers["content-security-policy"] = POLICY if leaves else f"{POLICY}; form-action 'self'"
        if notice:
            response.delete_cookie(NOTICE_COOKIE)
        return response

    def redirect(self, url: str, notice: str = "") -> Response:
        response = RedirectResponse(url, 303)
        if notice:
            self.set_cookie(response, NOTICE_COOKIE, quote(notice[:400]), 30)
        return response

    def finished(self, response: Response) -> Response:
        if self.cookie != (earlier := self.raw.cookies.get(self._cookie_name)):
            self.set_cookie(response, self._cookie_name, self.cookie, SIGN_IN_SECONDS)
            if earlier:
                self.set_cookie(response, f"{self._cookie_name}-earlier", _csrf(earlier), SIGN_IN_SECONDS)
        response.headers.setdefault("content-security-policy", POLICY)
        response.headers.setdefault("cache-control", "no-store")
        response.headers.update({"x-content-type-options": "nosniff", "referrer-policy": "same-origin"})
        return response

    def set_cookie(self, response: Response, name: str, value: str, seconds: int) -> None:
        response.set_cookie(name, value, seconds, secure=self._is_secure, httponly=True, samesite="lax")
