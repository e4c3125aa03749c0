"""The portal, as one person."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

from authlib.oauth2.rfc7636 import create_s256_code_challenge

from model.doors import documents
from model.doors.answers import Answer, Refused
from model.doors.browser import Browser, hidden
from model.doors.http import given

PASSWORD = "correct horse battery"
REDIRECT = "http://127.0.0.1:1/callback"  # it is read from the reply, and never opened
VERIFIER = "v" * 50
BADGES = {"Succeeded": "ran", "Needs approval": "approval_required"}
STATUSES = {"Connected": "ACTIVE", "Disabled": "INACTIVE", "Revoked": "REVOKED"}


def _reference(owner, name):
    return f"~{name}" if owner else name


def _place(owner):
    return "personal" if owner else "organization"


def _page(toolkit):
    return f"/toolkits/{_reference(*toolkit.id)}"


class Portal:
    def __init__(self, http, name, hosts):
        self._browser, self._name, self._hosts = Browser(http), name, hosts
        self._client_id = None

    def join(self, link):
        self._browser.sign_in(link, password=PASSWORD)

    def sign_in(self):
        self._browser.sign_in("/sign-in", name=self._name, password=PASSWORD)

    def call(self, call):
        fields = {f"arg.{name}": value for name, value in call.arguments.items()} | {"do": "run"}
        agent = call.agent and (
            f"{self._name}/{call.agent}" if call.agent in self._own_agents() else call.agent
        )
        try:
            page = self._browser.post(
                f"{_page(call.toolkit)}/tools/{call.slugs[0]}", fields, **given(agent=agent)
            )
        except Refused as refused:
            return Answer("forbidden" if str(refused).startswith("403") else str(refused), str(refused))
        badge, log_id = re.search(
            r'(?s)data-result.*?class="badge \w+">(.*?)<.*?/activity/(\w+)', page.text
        ).groups()
        return Answer(BADGES.get(badge, badge.lower().replace(" ", "_")), page.text, log_id)

    def create_toolkit(self, owner, name, host):
        self._browser.post(
            "/new/toolkit", {"name": name, "place": _place(owner), "base_url": self._hosts[host].url}
        )

    def save_settings(self, toolkit, definition):
        base_url = self._hosts[definition.host].url + next((tool.base_path for tool in toolkit.tools), "")
        fields = {
            "name": toolkit.name,
            "base_url": base_url,
            "approval_rules": json.dumps(documents.rules(definition)),
        }
        fields |= {
            "redact": "note" * definition.redacts_note,
            "log_payloads": "" if definition.log_payloads else "no",
        }
        self._browser.edit(f"{_page(toolkit)}/settings", fields)

    def authenticate(self, toolkit, secret, per_user):
        mode = "own" if per_user else "existing" if secret else "none"
        fields = {"mode": mode, "existing": _reference(toolkit.owner, secret)}
        if toolkit.definition.has_site:
            fields |= {"variables": json.dumps(documents.SITE_KEYS["variables"]), "headers": "X-Site: {site}"}
        self._browser.edit(f"{_page(toolkit)}/authentication", fields)

    def save_tool(self, toolkit, old_slug, tool):
        fields = {"slug": tool.slug, "description": "Does a thing.", "method": tool.method, "url": tool.path}
        fields |= {"mode": "text", "parameters": json.dumps(documents.parameters(tool))}
        fields |= {"effect": "writes" if tool.marked_as_writing else ""}
        fields |= {"bound": json.dumps(documents.fixed_keys(tool.fixed).get("bound", {}))}
        self._browser.edit(
            _page(toolkit) + (f"/tools/{old_slug}/definition" if old_slug else "/new-tool"), fields
        )

    def import_edition(self, toolkit, description):
        """With every operation ticked, and the base URL as it is offered."""
        host = self._hosts[toolkit.definition.host]
        host.on("GET /api.json", description)
        uploaded = self._browser.post(f"{_page(toolkit)}/import", {"url": f"{host.url}/api.json"})
        host.seen.clear()
        if toolkit.tools:  # it may have guessed that this is a second API
            again = self._browser.post(uploaded.headers["location"], {"edition": "0"})
            uploaded = again if again.status == 303 else uploaded
        path = uploaded.headers["location"]
        base_url = re.search(r'name="base_url".*? value="(.*?)"', self._browser.open(path))[1]
        send = self._browser.confirm if toolkit.tools else self._browser.post
        send(path, {"do": "add", "kept": "ff", "base_url": base_url})

    def review_deletion(self, toolkit):
        """The agents that the review names. It is not confirmed."""
        named = re.search(r"Agents affected: (.*?)\.<", self._browser.post(f"{_page(toolkit)}/delete").text)
        return set(named[1].split(", ")) if named else set()

    def delete_tool(self, toolkit, slug):
        self._browser.confirm(f"{_page(toolkit)}/tools/{slug}/delete")

    def delete_toolkit(self, toolkit):
        self._browser.confirm(f"{_page(toolkit)}/delete")

    def go_back(self, toolkit, version):
        path = f"{_page(toolkit)}/versions/{version}"
        self._browser.confirm(f"{path}/restore", {"revision": hidden("revision", self._browser.open(path))})

    def withdraw(self, toolkit, version, withdrawn):
        self._browser.post(f"{_page(toolkit)}/versions/{version}/withdraw", given(undo=not withdrawn))

    def save_agent(self, owner, name, definition, is_new):
        keys = given(
            **vars(definition) | {"fixed": None, "rules": None} | documents.fixed_keys(definition.fixed)
        )
        fields = keys | {
            key: json.dumps(keys[key]) for key in ("fixed", "bound", "toolkit_versions") if key in keys
        }
        fields |= {
            "users": ", ".join(definition.users),
            "approve_also": ", ".join(definition.require_approval),
            "approval_rules": json.dumps(documents.rules(definition)),
        }
        if is_new:
            self._browser.post("/new/agent", fields | {"name": name}, place=_place(owner))
        else:
            self._browser.edit(f"/agents/{_reference(owner, name)}/tools", fields)

    def entries_in_editor(self, agent):
        page = self._browser.open(f"/agents/{_reference(*agent.id)}/tools")
        return re.findall(r'name="tools" value="([^"]+)"', page)

    def delete_agent(self, agent):
        self._browser.confirm(f"/agents/{_reference(*agent.id)}/delete")

    def invite(self, name, role):
        return re.search(
            r"/welcome/[\w-]+", self._browser.post("/members", {"name": name, "role": role}).text
        )[0]

    def change_member(self, person, do, role=""):
        self._browser.post(f"/members/{person.name}", {"do": do, "role": role})

    def make_key(self, key):
        fields = {"key_name": key.name, "acts_as": "me" if key.user else "nobody"}
        page = self._browser.post(f"/agents/{_reference(*key.agent.id)}", fields).text
        return re.search(r"/keys/(key_\w+)/revoke", page)[1], re.search(r"Bearer (tc_[\w-]+)", page)[1]

    def revoke_key(self, key):
        if key.is_sign_in:
            self._browser.post(f"/clients/{key.id}/revoke")
        else:
            self._browser.post(f"/agents/{_reference(*key.agent.id)}/keys/{key.id}/revoke")

    def sign_in_client(self, agent_name):
        """An MCP client's whole sign-in, to which this person consents."""
        http = self._browser.http
        if self._client_id is None:
            metadata = {"redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"}
            self._client_id = http.ask("POST", "/oauth/register", body=metadata).json["client_id"]
        client = {
            "client_id": self._client_id,
            "redirect_uri": REDIRECT,
            "resource": f"{http.url}/mcp/{agent_name}",
        }
        proof = {"code_challenge": create_s256_code_challenge(VERIFIER), "code_challenge_method": "S256"}
        asked = self._browser.ask("GET", "/oauth/authorize", query=client | proof | {"response_type": "code"})
        answered = self._browser.post(urlsplit(asked.headers["location"]).path, {"do": "allow"})
        if "code" not in (answer := dict(parse_qsl(urlsplit(answered.headers["location"]).query))):
            raise Refused(answer["error"])
        grant = {"grant_type": "authorization_code", "code": answer["code"], "code_verifier": VERIFIER}
        token = http.ask("POST", "/oauth/token", form=client | grant).json["access_token"]
        return f"con_{token.split('_')[1]}", token

    def set_secret(self, name, user, value, exists):
        fields = {"secret_name": name, "secret_place": _place(user), "kind": "bearer", "bearer.value": value}
        self._browser.post(f"/secrets/{_reference(user, name)}" if exists else "/new/secret", fields)

    def delete_secret(self, name, user):
        self._browser.confirm(f"/secrets/{_reference(user, name)}/delete")

    def switch_account(self, account, enabled):
        self._browser.post(f"/accounts/{account.id}", {"do": "enable" if enabled else "disable"})

    def delete_account(self, account):
        self._browser.post(f"/accounts/{account.id}", {"do": "delete"})

    def decide(self, approval, approve):
        self._browser.post(f"/approvals/{approval.id}", {"do": "accept" if approve else "refuse"})

    def _own_agents(self):
        return re.findall(r'<li><a href="/agents/~([\w-]+)"', self._browser.open("/agents", place="personal"))

    def agents(self):
        return sorted(
            self._own_agents() + re.findall(r'<li><a href="/agents/([\w-]+)"', self._browser.open("/agents"))
        )

    def secrets(self):
        pages = {owner: self._browser.open("/secrets", place=_place(owner)) for owner in ("", self._name)}
        return [
            (owner, name) for owner, page in pages.items() for name in re.findall(r'"slug">(.*?)</th>', page)
        ]

    def accounts(self):
        rows = re.findall(
            r'(?s)class="badge \w*">([A-Z]\w+)<.*?/accounts/(\w+)', self._browser.open("/accounts")
        )
        return {id: STATUSES[status] for status, id in rows}

    def sign_ins(self):
        return sorted(re.findall(r"/clients/(\w+)/revoke", self._browser.open("/clients")))

    def approvals(self):
        found, page = [], self._browser.open("/approvals")
        while True:
            found += dict.fromkeys(re.findall(r'action="/approvals/(apr_\w+)', page))
            if 'rel="next"' not in page:
                return sorted(found)
            page = self._browser.open("/approvals", before=found[-1])

    def shows_payload(self, logged):
        return 'id="steps"' in self._browser.open(f"/activity/{logged.id}")
