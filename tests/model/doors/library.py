"""The Python library, on the workspace."""

from model.doors import documents
from model.doors.answers import Answer, Refused, refusal_code, shown_arguments
from toolcrib import ToolcribError
from toolcrib.core.scope import Scope


class Library:
    def __init__(self, crib):
        self._crib = crib

    def _do(self, method, *arguments, **options):
        try:
            return getattr(self._crib, method)(*arguments, **options)
        except ToolcribError as error:
            raise Refused(str(error)) from error

    def call(self, call):
        brought = documents.connection_data(call.brought, call.brought_for)
        asked = (*documents.slug_and_arguments(call), call.user, call.agent, call.pin and call.pin[1])
        try:
            result = self._do(
                "execute", *asked, custom_connection_data=brought, within=call.run and Scope(code_mode=True)
            )
        except Refused as refused:
            return Answer(refusal_code(str(refused)), str(refused))
        return Answer(result.code or "ran", str(result.to_dict()), result.log_id)

    def sync(self):
        self._do("sync")

    def set_secret(self, name, user, value, _exists):
        self._do("set_secret", name, value, "bearer", user_id=user)

    def keep_secret_in(self, name, variable):
        self._do("set_secret", name, "", "bearer", from_=f"env:{variable}")

    def delete_secret(self, name, user):
        self._do("delete_secret", name, user)

    def connect_account(self, toolkit, user, value, _config, site):
        return self._do("connect_account", toolkit, user, value, variables=site and {"site": site}).id

    def switch_account(self, account, enabled):
        self._do("set_account_enabled", account.id, enabled)

    def revoke_account(self, account):
        self._do("revoke_account", account.id)

    def decide(self, approval, approve):
        self._do("decide_approval", approval.id, approve=approve, by="supervisor")

    def tools(self, user, agent):
        return shown_arguments(
            (t.slug, t.input_parameters) for t in self._do("list_tools", user_id=user, agent=agent)
        )

    def secrets(self):
        return sorted((secret.owner or "", secret.name) for secret in self._do("list_secrets"))

    def accounts(self):
        return {account.id: account.status for account in self._do("list_accounts")}

    def approvals(self):
        return sorted(approval.id for approval in self._do("list_approvals", limit=1000))

    def flush_log(self):
        self._do("logs", limit=1)
