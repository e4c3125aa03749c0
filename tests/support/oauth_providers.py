"""Strict imitations of nine OAuth providers on loopback, each with the toolkit that fits it.

Each follows its vendor's documentation, and refuses whatever that does not allow. No live service was called.
"""

import hashlib
import json
import time
from base64 import b64encode, urlsafe_b64encode
from secrets import token_hex
from urllib.parse import parse_qsl, urlencode, urlsplit

from support.upstream import Answer

CLIENT_ID, CLIENT_SECRET = "client-1", "hidden-client-secret"
BASIC = f"Basic {b64encode(f'{CLIENT_ID}:{CLIENT_SECRET}'.encode()).decode()}"


class RefusalError(Exception):
    pass


def need(condition, what):
    if not condition:
        raise RefusalError(what)


class Provider:
    """By itself it keeps to RFC 6749."""

    name = "plain"
    domain = "plain"
    authorize_path, token_path, api_path = "/authorize", "/token", "/api/me"
    token_host = api_host = None  # where they matter
    bodies, client_auths = ("form",), ("basic", "body")
    takes_pkce = rotates = states_lifetime = True
    scope_separator, scope_name, scopes = " ", "scope", ("read", "write")
    dead = Answer({"error": "invalid_grant"}, 400)
    refused = Answer({"error": "invalid_token"}, 401)
    typed = {}  # what the user types when connecting
    found = {}  # and the other variables that their account ends up with
    revoke_route = None

    def __init__(self, upstream):
        self.upstream, self.port = upstream, urlsplit(upstream.url).port
        self.lifetime, self.refreshes, self.faults, self.issued = 3600, 0, [], []
        self._codes, self.access, self.refresh = {}, {}, set()
        upstream.on(f"POST {self.token_path}", self._strict(self._token))
        upstream.on(f"GET {self.api_path}", self._strict(self._api))
        if self.revoke_route:
            upstream.on(self.revoke_route, self._strict(self._revoke))

    def origin(self, label):
        return f"http://{label}.{self.domain}.localhost:{self.port}"

    def _strict(self, answer):
        def checked(seen):
            try:
                return answer(seen)
            except RefusalError as refusal:
                self.faults.append(f"{seen.path}: {refusal}")
                return Answer({"error": "invalid_request", "error_description": str(refusal)}, 400)

        return checked

    def toolkit(self):
        options = {"authorize_url": self.origin("id") + self.authorize_path}
        options["token_url"] = self.origin("id") + self.token_path
        return {"base_url": f"{self.origin('api')}/api", "oauth_options": options}

    def files(self, **more):
        """A workspace's tool file, with the tool NAME_me."""
        toolkit = {"per_user": True, "oauth": f"{self.name}-app"} | self.toolkit() | more
        tool = {"toolkit": self.name, "description": "Me.", "api": "GET /me", "scopes": list(self.scopes)}
        document = {"toolkits": {self.name: toolkit}, "tools": {f"{self.name}_me": tool}}
        return {f"tools/{self.name}.json": json.dumps(document)}

    def consent(self, link):
        """The user agrees. Gives the address that their browser is sent back to."""
        url = urlsplit(link)
        query = dict(parse_qsl(url.query))
        assert (url.path, query["client_id"], query["response_type"]) == (
            self.authorize_path,
            CLIENT_ID,
            "code",
        )
        assert ("code_challenge" in query) == self.takes_pkce
        if self.scopes:
            assert set(self.scopes) <= set(query[self.scope_name].split(self.scope_separator)), link
        self.check_link(url, query)
        self._codes[code := f"code-{token_hex(8)}"] = query
        return (
            f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']} | self.callback())}"
        )

    def check_link(self, url, query):
        pass

    def callback(self):
        return {}

    def fields(self, seen):
        kind = "json" if seen.headers.get("content-type") == "application/json" else "form"
        need(kind in self.bodies, f"a {kind} body")
        return seen.json if kind == "json" else dict(parse_qsl(seen.body.decode()))

    def check_client(self, seen, fields):
        if "authorization" in seen.headers:
            need("basic" in self.client_auths and seen.headers["authorization"] == BASIC, "the Basic header")
            need("client_secret" not in fields, "two ways to authenticate")
        else:
            given = (fields.get("client_id"), fields.get("client_secret"))
            need(
                "body" in self.client_auths and given == (CLIENT_ID, CLIENT_SECRET), "the client in the body"
            )

    def _token(self, seen):
        fields = self.fields(seen)
        self.check_client(seen, fields)
        need(self.token_host is None or seen.headers["host"].startswith(f"{self.token_host}."), "the host")
        if fields.get("grant_type") == "refresh_token":
            if fields["refresh_token"] not in self.refresh:
                return self.dead
            self.refreshes += 1
            self.refresh -= {fields["refresh_token"]} if self.rotates else set()
            return self.reply(self.issue(self.rotates), fields, None)
        return self.other_grant(fields)

    def other_grant(self, fields):
        need(
            fields.get("grant_type") == "authorization_code" and fields.get("code") in self._codes, "the code"
        )
        asked = self._codes.pop(fields["code"])
        need(fields.get("redirect_uri") == asked["redirect_uri"], "the redirect address")
        verifier = hashlib.sha256(fields.get("code_verifier", "").encode()).digest()
        proof = urlsafe_b64encode(verifier).decode().rstrip("=") if "code_verifier" in fields else None
        need(proof == asked.get("code_challenge"), "PKCE")
        return self.reply(self.issue(self.is_offline(asked, fields)), fields, asked)

    def is_offline(self, asked, fields):
        return True

    def issue(self, with_refresh):
        tokens = {"access_token": f"hidden-access-{token_hex(8)}"}
        self.access[tokens["access_token"]] = time.time() + (self.lifetime if self.states_lifetime else 3600)
        if with_refresh:
            tokens["refresh_token"] = f"hidden-refresh-{token_hex(8)}"
            self.refresh.add(tokens["refresh_token"])
        self.issued += tokens.values()
        return (
            tokens
            | {"token_type": "bearer"}
            | ({"expires_in": self.lifetime} if self.states_lifetime else {})
        )

    def reply(self, tokens, fields, asked):
        """`asked` is the link's query, or None for a refresh."""
        return tokens

    def bearer(self, seen):
        return seen.headers.get("authorization", "").removeprefix("Bearer ")

    def _api(self, seen):
        need(self.api_host is None or seen.headers["host"].startswith(f"{self.api_host}."), "the host")
        if self.access.get(token := self.bearer(seen), 0) < time.time():
            return self.refused
        return {"ok": True, "user": "ann", "echo": token}

    def _revoke(self, seen):
        need(self.revoked_token(seen) in {*self.access, *self.refresh}, "the token to revoke")
        self.end_grants()
        return {}

    def revoked_token(self, seen):
        return self.fields(seen).get("token")

    def end_grants(self):
        self.access.clear()
        self.refresh.clear()


class WithDeviceFlow(Provider):
    device_path, link_name, waiting_status = "/device", "verification_uri", 400

    def __init__(self, upstream):
        super().__init__(upstream)
        self.polls = 0
        upstream.on(f"POST {self.device_path}", self._strict(self._device))

    def _device(self, seen):
        fields = self.fields(seen)
        need(
            fields["client_id"] == CLIENT_ID and set(self.scopes) <= set(fields["scope"].split()),
            "the scopes",
        )
        link = {self.link_name: f"{self.origin('id')}/activate"}
        return link | {
            "device_code": "hidden-device",
            "user_code": "WDJB-MJHT",
            "interval": 0.05,
            "expires_in": 60,
        }

    def other_grant(self, fields):
        if fields.get("grant_type") != "urn:ietf:params:oauth:grant-type:device_code":
            return super().other_grant(fields)
        need(fields["device_code"] == "hidden-device", "the device code")
        self.polls += 1
        if self.polls < 3:
            return Answer({"error": "authorization_pending"}, self.waiting_status)
        return self.issue(True)


class Slack(Provider):
    """With token rotation. Every answer is a 200, and the user's token lies under the bot's."""

    name = domain = "slack"
    authorize_path, token_path, revoke_route = (
        "/oauth/v2/authorize",
        "/api/oauth.v2.access",
        "POST /api/auth.revoke",
    )
    takes_pkce, scope_separator, scope_name, scopes = False, ",", "user_scope", ("chat:write", "search:read")
    dead = Answer({"ok": False, "error": "invalid_refresh_token"})
    refused = Answer({"ok": False, "error": "token_expired"})

    def toolkit(self):
        keys = super().toolkit() | {"fails_when": "ok == `false`"}
        keys["oauth_options"] |= {
            "pkce": False,
            "scope_separator": ",",
            "rename": {"scope": "user_scope"},
            "rejected_when": "contains(['token_expired', 'token_revoked', 'invalid_auth'], error)",
            "revoke_url": f"{self.origin('api')}/api/auth.revoke",
            "revoke_with": "header",
        }
        return keys

    def reply(self, tokens, fields, asked):
        user = tokens | {"token_type": "user"}
        if asked is None:
            return {"ok": True} | user
        bot = {
            "access_token": "xoxb-bot",
            "token_type": "bot",
            "refresh_token": "xoxe-bot",
            "expires_in": 43200,
        }
        return {"ok": True, **bot, "team": {"id": "T1"}, "authed_user": {"id": "U1"} | user}

    def revoked_token(self, seen):
        return self.bearer(seen)


class Google(WithDeviceFlow):
    name = domain = "google"
    authorize_path, revoke_route, device_path = "/o/oauth2/v2/auth", "POST /revoke", "/device/code"
    rotates, scopes = False, ("https://www.googleapis.com/auth/gmail.send", "email")
    link_name, waiting_status = "verification_url", 428
    dead = Answer({"error": "invalid_grant", "error_description": "Token has been expired or revoked."}, 400)

    def toolkit(self):
        keys = super().toolkit()
        keys["oauth_options"] |= {
            "parameters": {"access_type": "offline", "prompt": "consent"},
            "revoke_url": f"{self.origin('id')}/revoke",
            "device_url": self.origin("id") + self.device_path,
        }
        return keys

    def is_offline(self, asked, fields):
        return asked.get("access_type") == "offline"


class Microsoft(WithDeviceFlow):
    name = domain = "microsoft"
    authorize_path, token_path = (
        "/contoso.example/oauth2/v2.0/authorize",
        "/contoso.example/oauth2/v2.0/token",
    )
    device_path, scopes = "/contoso.example/oauth2/v2.0/devicecode", ("Mail.Read",)
    typed = {"tenant": "contoso.example"}
    dead = Answer({"error": "interaction_required", "error_description": "AADSTS50076: MFA is needed."}, 400)

    def toolkit(self):
        urls = {"authorize_url": "authorize", "token_url": "token", "device_url": "devicecode"}
        options = {key: f"{self.origin('id')}/{{tenant}}/oauth2/v2.0/{end}" for key, end in urls.items()}
        return super().toolkit() | {
            "variables": {"tenant": {"default": "common"}},
            "oauth_options": options | {"scopes": ["offline_access"], "client_auth": "body"},
        }

    def is_offline(self, asked, fields):
        return "offline_access" in asked["scope"].split()


class Salesforce(Provider):
    """It states no lifetime, and names the organization's own server in the token reply."""

    name = domain = "salesforce"
    authorize_path, token_path = "/services/oauth2/authorize", "/services/oauth2/token"
    api_path, api_host, revoke_route = (
        "/services/data/v60.0/me",
        "acme--dev.my",
        "POST /services/oauth2/revoke",
    )
    rotates = states_lifetime = False
    scopes = ("api", "refresh_token")
    dead = Answer({"error": "invalid_grant", "error_description": "expired access/refresh token"}, 400)
    refused = Answer([{"message": "Session expired or invalid", "errorCode": "INVALID_SESSION_ID"}], 401)

    def __init__(self, upstream):
        super().__init__(upstream)
        self.found = {"instance_url": self.origin(self.api_host)}

    def toolkit(self):
        keys = super().toolkit() | {"base_url": "{instance_url}/services/data/v60.0"}
        keys["variables"] = {"instance_url": {"from_token": "instance_url", "allow": [self.origin("*.my")]}}
        keys["oauth_options"]["revoke_url"] = "{instance_url}/services/oauth2/revoke"
        return keys

    def reply(self, tokens, fields, asked):
        return tokens | self.found | {"issued_at": "1700000000000"}


class Atlassian(Provider):
    name = domain = "atlassian"
    token_path, api_path = "/oauth/token", "/ex/jira/11223344-a1b2/rest/api/3/me"
    bodies, client_auths, takes_pkce, scopes = ("json",), ("body",), False, ("read:jira-work",)
    found = {"cloud_id": "11223344-a1b2"}
    dead = Answer({"error": "unauthorized_client", "error_description": "refresh_token is invalid"}, 403)

    def __init__(self, upstream):
        super().__init__(upstream)
        sites = [{"id": self.found["cloud_id"], "url": "https://acme.atlassian.example", "name": "acme"}]
        upstream.on(
            "GET /oauth/token/accessible-resources",
            lambda seen: sites if self.bearer(seen) in self.access else self.refused,
        )

    def toolkit(self):
        keys = super().toolkit() | {"base_url": f"{self.origin('api')}/ex/jira/{{cloud_id}}/rest/api/3"}
        keys["variables"] = {
            "cloud_id": {"from_request": "GET /oauth/token/accessible-resources", "path": "[0].id"}
        }
        keys["oauth_options"] |= {
            "pkce": False,
            "token_body": "json",
            "client_auth": "body",
            "scopes": ["offline_access"],
            "parameters": {"audience": "api.atlassian.com", "prompt": "consent"},
        }
        return keys

    def check_link(self, url, query):
        assert (query["audience"], query["prompt"]) == ("api.atlassian.com", "consent")

    def is_offline(self, asked, fields):
        return "offline_access" in asked["scope"].split()


class Zendesk(Provider):
    name = domain = "zendesk"
    authorize_path, token_path, api_path = "/oauth/authorizations/new", "/oauth/tokens", "/api/v2/me"
    revoke_route, bodies, client_auths = "DELETE /api/v2/oauth/tokens/current", ("json", "form"), ("body",)
    token_host = api_host = "acme"
    typed = {"subdomain": "acme"}

    def toolkit(self):
        site = self.origin("{subdomain}")
        options = {"authorize_url": site + self.authorize_path, "token_url": site + self.token_path}
        options |= {"revoke_url": f"{site}/api/v2/oauth/tokens/current", "revoke_method": "DELETE"}
        return {
            "base_url": f"{site}/api/v2",
            "variables": {"subdomain": {"description": "The first part of your help desk's address."}},
            "oauth_options": options | {"revoke_with": "header", "client_auth": "body"},
        }

    def check_link(self, url, query):
        assert url.hostname == "acme.zendesk.localhost"

    def revoked_token(self, seen):
        return self.bearer(seen)


class Shopify(Provider):
    """With expiring offline tokens, which go in a header of its own."""

    name, domain = "shopify", "myshopify"
    authorize_path, token_path = "/admin/oauth/authorize", "/admin/oauth/access_token"
    api_path, bodies, client_auths, takes_pkce = "/admin/api/2026-01/me", ("json", "form"), ("body",), False
    token_host = api_host = "acme"
    typed, scope_separator, scopes = {"shop": "acme"}, ",", ("read_orders", "write_products")
    dead = Answer(
        {"error": "invalid_request", "error_description": "This request requires an active refresh_token"},
        401,
    )

    def toolkit(self):
        site = self.origin("{shop}")
        options = {"authorize_url": site + self.authorize_path, "token_url": site + self.token_path}
        options |= {
            "pkce": False,
            "scope_separator": ",",
            "client_auth": "body",
            "token_parameters": {"expiring": 1},
        }
        options |= {"header": "X-Shopify-Access-Token"}
        return {"base_url": f"{site}/admin/api/2026-01", "variables": {"shop": {}}, "oauth_options": options}

    def callback(self):
        return {"shop": "acme.myshopify.example", "hmac": "ab12", "timestamp": "1700000000"}

    def is_offline(self, asked, fields):
        return fields.get("expiring") == "1"

    def bearer(self, seen):
        need("authorization" not in seen.headers, "an Authorization header")
        return seen.headers.get("x-shopify-access-token")


class Notion(Provider):
    name = domain = "notion"
    authorize_path, token_path, revoke_route = (
        "/v1/oauth/authorize",
        "/v1/oauth/token",
        "POST /v1/oauth/revoke",
    )
    bodies, client_auths, takes_pkce, states_lifetime, scopes = ("json",), ("basic",), False, False, ()
    dead = Answer({"error": "invalid_grant", "error_description": "Invalid refresh token"}, 400)

    def toolkit(self):
        keys = super().toolkit()
        keys["oauth_options"] |= {"pkce": False, "token_body": "json", "parameters": {"owner": "user"}}
        keys["oauth_options"] |= {"token_headers": {"Notion-Version": "2025-09-03"}, "revoke_with": "json"}
        keys["oauth_options"]["revoke_url"] = f"{self.origin('api')}/v1/oauth/revoke"
        return keys

    def check_link(self, url, query):
        assert query["owner"] == "user" and "scope" not in query

    def fields(self, seen):
        need("notion-version" in seen.headers, "Notion-Version")
        return super().fields(seen)

    def revoked_token(self, seen):
        self.check_client(seen, {})
        return token if (token := self.fields(seen)["token"]) in self.access else None


class GitHub(WithDeviceFlow):
    """A GitHub App with expiring user tokens. It reports its errors with a 200."""

    name = domain = "github"
    authorize_path, token_path = "/login/oauth/authorize", "/login/oauth/access_token"
    device_path, revoke_route = "/login/device/code", f"DELETE /applications/{CLIENT_ID}/token"
    bodies, client_auths, waiting_status, scopes = ("json", "form"), ("body",), 200, ("repo",)
    dead = Answer({"error": "bad_refresh_token", "error_description": "It is incorrect or expired."})

    def toolkit(self):
        keys = super().toolkit()
        keys["oauth_options"] |= {"client_auth": "body", "device_url": self.origin("id") + self.device_path}
        keys["oauth_options"] |= {"revoke_url": f"{self.origin('api')}/applications/{{client_id}}/token"}
        keys["oauth_options"] |= {
            "revoke_method": "DELETE",
            "revoke_with": "json",
            "rename": {"token": "access_token"},
        }
        return keys

    def revoked_token(self, seen):
        need(seen.headers.get("authorization") == BASIC, "the Basic header")
        return seen.json["access_token"]


NINE = (Slack, Google, Microsoft, Salesforce, Atlassian, Zendesk, Shopify, Notion, GitHub)
