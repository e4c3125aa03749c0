"""MCP clients that sign in: the official one, and a plain one whose every step a test can change."""

import queue
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import httpx2
from anyio.from_thread import start_blocking_portal
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from mcp import Client, types
from mcp.client.oauth import BrowserAuth

from support.portal import Page

REDIRECT = "http://127.0.0.1:1/callback"  # it is read from the reply, and never opened
VERIFIER = "v" * 50


def query_of(url):
    return dict(parse_qsl(urlsplit(str(url)).query))


class OfficialClient:
    """It knows only the URL. It runs in a thread, so that the test can play the person meanwhile."""

    def __init__(self, url, threads, options):
        self._url, self._threads, self._options, self._links = url, threads, options, queue.Queue()
        self._auth = BrowserAuth("Desk assistant", open_url=self._open)

    async def _open(self, url):
        self._links.put(url)

    async def _elicit(self, context, params):
        self._links.put(params.url)
        return types.ElicitResult(action="accept")

    async def _call(self, slug, arguments):
        options = {"auth": self._auth, "elicitation_callback": self._elicit} | self._options
        async with Client(self._url, **options) as client:
            try:
                return await client.call_tool(slug, arguments)
            except Exception as error:  # raised here, it would come wrapped in the client's task groups
                return error

    def start(self, slug, **arguments):
        """A future of the call's result or error."""
        return self._threads.start_task_soon(self._call, slug, arguments)

    def call(self, slug, **arguments):
        return self.start(slug, **arguments).result(90)

    def link(self):
        """The next one that it would open in the person's browser."""
        return self._links.get(timeout=60)

    @property
    def has_link(self):
        return not self._links.empty()


@contextmanager
def official_client(url, **options):
    with start_blocking_portal() as threads:
        try:
            yield OfficialClient(url, threads, options)
        finally:
            threads.call(threads.stop, True)


class PlainClient:
    def __init__(self, server, agent="desk", **metadata):
        self.server, self.resource = server, f"{server.url}/mcp/{agent}"
        self.http = server.closing(httpx2.Client(base_url=server.url, timeout=60, trust_env=False))
        metadata = {"redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"} | metadata
        self.registration = self.http.post("/oauth/register", json={"client_name": "Plain"} | metadata)
        self.id = self.registration.json().get("client_id")

    def ask(self, person, **changes):
        """The answer when the person's browser opens the authorization URL."""
        query = {
            "response_type": "code",
            "client_id": self.id,
            "redirect_uri": REDIRECT,
            "resource": self.resource,
            "state": "the-state",
            "code_challenge": create_s256_code_challenge(VERIFIER),
            "code_challenge_method": "S256",
        }
        query = {name: value for name, value in (query | changes).items() if value is not None}
        return person.http.get("/oauth/authorize", params=query, follow_redirects=False)

    def consent_page(self, person, **changes):
        return Page(person, person.http.get(self.ask(person, **changes).headers["location"]))

    def code(self, person):
        return query_of(self.consent_page(person).leave(do="allow"))["code"]

    def redeem(self, code, **changes):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": REDIRECT, "resource": self.resource}
        return self.token("authorization_code", **form | changes)

    def refresh(self, tokens, **changes):
        return self.token("refresh_token", refresh_token=tokens["refresh_token"], **changes)

    def token(self, grant, **form):
        return self.http.post("/oauth/token", data={"grant_type": grant, "client_id": self.id} | form)

    def sign_in(self, person):
        return self.redeem(self.code(person)).raise_for_status().json()

    def call(self, tokens, slug="ping", url=None):
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": slug}}
        headers = {
            "authorization": f"Bearer {tokens['access_token']}",
            "accept": "application/json, text/event-stream",
        }
        return self.http.post(url or self.resource, json=message, headers=headers)
