"""REST, with one key."""

from model.doors import documents
from model.doors.answers import Answer, Refused, has_payload, refusal_code, shown_arguments
from model.doors.http import given


def refusal_answer(reply):
    error = reply.json["error"]
    code = refusal_code(error["message"]) if error["slug"] == "not_found" else error["slug"]
    return Answer(code, reply.text, error.get("log_id"))


class Rest:
    def __init__(self, http, key, hosts):
        self._http, self._key, self._hosts = http, key, hosts

    def _ask(self, method, path, body=None, **query):
        headers = {"x-api-key": self._key.token}
        return self._http.ask(method, f"/api/v3.1{path}", headers, query=given(**query), body=body)

    def _do(self, method, path, body=None, **query):
        if (reply := self._ask(method, path, body, **query)).status >= 400:
            raise Refused(reply.text)
        return reply.json

    def _list(self, path, **query):
        return self._do("GET", path, **query)["items"]

    def call(self, call):
        slug, arguments = documents.slug_and_arguments(call)
        brought = documents.connection_data(call.brought, call.brought_for)
        body = given(arguments=arguments, user_id=call.user, agent=call.agent, custom_connection_data=brought)
        if call.run:
            body["within"] = '{"code_mode": true}'
        if call.pin:
            body |= (
                {"version": call.pin[1]} if len(call.slugs) == 1 else {"toolkit_versions": dict([call.pin])}
            )
        if (reply := self._ask("POST", f"/tools/execute/{slug}", body)).status >= 400:
            return refusal_answer(reply)
        return Answer(reply.json.get("code") or "ran", reply.text, reply.json["log_id"])

    def enable_trigger(self, slug, user):
        made = self._do("POST", f"/trigger_instances/{slug}/upsert", given(user_id=user))
        return made["trigger_id"], made["path"]

    def disable_trigger(self, one):
        self._do("PATCH", f"/trigger_instances/manage/{one.id}", {"status": "disable"})

    def delete_trigger(self, one):
        self._do("DELETE", f"/trigger_instances/manage/{one.id}")

    def events(self):
        return self._list("/events", limit=1000)

    def sync(self):
        self._do("POST", "/sync", {})

    def save_toolkit(self, name, definition):
        body = {
            "toolkit": documents.toolkit_keys(definition, self._hosts),
            "tools": documents.tools(definition),
        }
        self._do("PUT", f"/toolkits/{name}", body)

    def delete_toolkit(self, toolkit):
        self._do("DELETE", f"/toolkits/{toolkit.name}")

    def save_agent(self, _owner, name, definition, _is_new):
        self._do("PUT", f"/agents/{name}", documents.agent_keys(definition))

    def delete_agent(self, agent):
        self._do("DELETE", f"/agents/{agent.name}")

    def make_key(self, key):
        rights = given(
            agent=key.agent and key.agent.name, user_id=key.user, admin=key.admin, approver=key.approver
        )
        made = self._do("POST", "/keys", {"name": key.name} | rights)
        return made["id"], made["key"]

    def revoke_key(self, key):
        self._do("DELETE", f"/keys/{key.id}")

    def set_secret(self, name, user, value, _exists):
        self._do("PUT", f"/secrets/{name}", given(type="bearer", value=value, user_id=user))

    def keep_secret_in(self, name, variable):
        self._do(
            "PUT", f"/secrets/{name}", {"type": "bearer", "value": "", "fields": {"from": f"env:{variable}"}}
        )

    def delete_secret(self, name, user):
        self._do("DELETE", f"/secrets/{name}", user_id=user)

    def connect_account(self, toolkit, user, value, config, site):
        way = {"auth_config": {"id": config.id}} if config else {"toolkit_slug": toolkit}
        connection = {
            "user_id": user,
            "state": documents.connection_data(value),
            "variables": given(site=site),
        }
        return self._do("POST", "/connected_accounts", way | {"connection": connection})["id"]

    def renew_account(self, account, value, site):
        state = {"authScheme": "BEARER_TOKEN", "val": given(token=value, site=site)}
        self._do("PATCH", f"/connected_accounts/{account.id}", {"connection": {"state": state}})

    def switch_account(self, account, enabled):
        self._do("PATCH", f"/connected_accounts/{account.id}/status", {"enabled": enabled})

    def revoke_account(self, account):
        self._do("POST", f"/connected_accounts/{account.id}/revoke")

    def delete_account(self, account):
        self._do("DELETE", f"/connected_accounts/{account.id}")

    def create_config(self, toolkit):
        settings = {"type": "use_custom_auth", "authScheme": "BEARER_TOKEN"}
        made = self._do("POST", "/auth_configs", {"toolkit": {"slug": toolkit.name}, "auth_config": settings})
        return made["auth_config"]["id"]

    def switch_config(self, config, enabled):
        self._do("PATCH", f"/auth_configs/{config.id}/{'ENABLED' if enabled else 'DISABLED'}")

    def delete_config(self, config):
        self._do("DELETE", f"/auth_configs/{config.id}")

    def decide(self, approval, approve):
        self._do("POST", f"/approvals/{approval.id}/{'approve' if approve else 'deny'}", {})

    def tools(self, user, agent):
        listed = self._list("/tools", user_id=user, agent=agent)
        return shown_arguments((tool["slug"], tool["input_parameters"]) for tool in listed)

    def agents(self):
        return sorted(agent["slug"] for agent in self._list("/agents"))

    def secrets(self):
        return sorted((secret["owner"] or "", secret["name"]) for secret in self._list("/secrets"))

    def accounts(self):
        return {account["id"]: account["status"] for account in self._list("/connected_accounts")}

    def auth_configs(self):
        return {
            each["id"]: each["status"] == "ENABLED"
            for each in self._list("/auth_configs", show_disabled=True)
        }

    def keys(self):
        return {key["id"]: key["status"] == "revoked" for key in self._list("/keys")}

    def approvals(self):
        return sorted(approval["id"] for approval in self._list("/approvals", limit=1000))

    def log_row(self, logged):
        return str(self._do("GET", f"/logs/{logged.id}"))

    def shows_payload(self, logged):
        row = self._do("GET", f"/logs/{logged.id}")
        for listed in self._list("/logs", tool=row["tool"], limit=10):
            assert listed["id"] != logged.id or listed == row, f"The list has {listed}, but the row is {row}."
        return has_payload(row)
