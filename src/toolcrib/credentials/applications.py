"""An OAuth application as one account uses it: the secret's fields over the toolkit's options."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import msgspec

from toolcrib.core.account_values import account_reach, all_values
from toolcrib.core.addresses import head_of, origin_of
from toolcrib.core.auth_schemes import application_command
from toolcrib.core.errors import UsageError
from toolcrib.core.patches import merged
from toolcrib.core.remedies import CredentialError, replacing, setting
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.variables import VARIABLE, filled_url, with_scheme, with_values
from toolcrib.credentials.editing import settings_of
from toolcrib.credentials.kind import open_fields
from toolcrib.credentials.kinds.oauth import OAuthApp, OAuthGrant
from toolcrib.credentials.secrets import Secrets
from toolcrib.credentials.token_endpoint import Endpoint

_ON_EACH_REQUEST = ("header", "prefix", "rejected_when")


@dataclass(frozen=True)
class Application:
    app: OAuthApp
    toolkit: Toolkit
    values: dict[str, str]
    trusted: frozenset[str]  # the fields that the owner or an admin typed, whose URLs may be private

    def has(self, field: str) -> bool:
        return getattr(self.app, field) is not None

    def endpoint(self, field: str) -> Endpoint:
        if not self.has(field):
            raise UsageError(
                f"The OAuth app of {self.toolkit.slug} has no {field}. "
                "Set it on the app's secret, or on the toolkit under `oauth_options`."
            )
        variables, written = self.toolkit.variables, with_scheme(getattr(self.app, field))
        fixed = {name: each.value for name, each in variables.items() if each.value}
        written = with_values(written, fixed)
        url = filled_url(written, variables, self.values | {"client_id": self.app.client_id})
        if unknown := VARIABLE.search(url):
            raise UsageError(
                f"The {field} contains {unknown[0]}, but {self.toolkit.slug} has no such variable."
            )
        is_typed = field in self.trusted and not VARIABLE.search(head_of(written))
        return url, is_typed or origin_of(url) in account_reach(self.toolkit, self.values).private_origins

    def filled(self, parameters: Mapping[str, str]) -> dict[str, str]:
        return {name: with_values(text, self.values) for name, text in parameters.items()}


def _options(toolkit: Toolkit) -> Json:
    """A toolkit that describes its provider also asks for the scopes of the tools that it has."""
    options = toolkit.oauth_options
    scopes = options and list(dict.fromkeys([*options.get("scopes", ()), *toolkit.scopes]))
    return options | {"scopes": scopes} if scopes else options


def own_fields(stored: Secrets, grant: OAuthGrant, toolkit: Toolkit) -> tuple[Json, bool]:
    """What the application's secret says, and whether that may name private addresses. It may ask a vault."""
    if grant.app is None:
        return {}, False
    if secret := stored.lookup(grant.app, grant.app_owner):
        if secret.status == "EXPIRED":
            raise CredentialError(str(secret.expiry), replacing(secret))
        if isinstance(app := stored.open(secret), OAuthApp):
            return open_fields(app) | {"client_secret": app.client_secret}, secret.allow_private
    command = application_command(msgspec.structs.replace(toolkit, oauth=grant.app))
    raise CredentialError(f"The OAuth app {grant.app} is not set.", setting("Set", command, grant.app_owner))


def application(
    stored: Secrets, grant: OAuthGrant, toolkit: Toolkit, values: Mapping[str, str]
) -> Application:
    """It blocks."""
    own, is_private = own_fields(stored, grant, toolkit)
    options = _options(toolkit)
    fields: Json = reduce(merged, (grant.discovered, options, own))
    trusted = {*(own if is_private else ()), *(() if toolkit.in_portal else options.keys() - own.keys())}
    known = {name: value for name, value in fields.items() if name in OAuthApp.__struct_fields__}
    return Application(
        msgspec.convert(known, OAuthApp), toolkit, all_values(toolkit, values), frozenset(trusted)
    )


def open_settings(stored: Secrets, name: str | None, owner: str | None, toolkit: Toolkit) -> Json:
    """The application's fields without its client secret. No vault is asked, and the secret may be missing."""
    secret = stored.lookup(name, owner) if name else None
    value = stored.stored(secret) if secret and secret.kind == "oauth-app" else None
    return toolkit.oauth_options | (settings_of(value).fields if value else {})


def as_carried_today(stored: Secrets, grant: OAuthGrant, toolkit: Toolkit) -> OAuthGrant:
    fields = open_settings(stored, grant.app, grant.app_owner, toolkit)
    carrying: dict[str, Any] = {name: fields.get(name) for name in _ON_EACH_REQUEST}
    return msgspec.structs.replace(grant, **carrying)
