"""Auth configs: the ways in which a toolkit's users may connect.

A toolkit's own settings are enough to connect to it. A config adds a name to group accounts under, a choice of
scheme, or an OAuth application of its own.
"""

import builtins
import time
from collections.abc import Mapping
from secrets import token_hex
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, delete, insert, select, update

from toolcrib.core.addresses import origins_of
from toolcrib.core.auth_schemes import SCHEME_FIELDS, schemes_of, suggestions
from toolcrib.core.errors import NotFoundError, UsageError
from toolcrib.core.records import TOOLKIT_DELETED, AuthConfig
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.applications import open_settings
from toolcrib.credentials.kind import parse_value
from toolcrib.credentials.resolver import CredentialResolver
from toolcrib.store.server_tables import auth_configs

_URLS = ("authorize_url", "token_url")
_SUSPENDED = "Its auth config is disabled."


class AuthConfigs:
    def __init__(self, resolver: CredentialResolver) -> None:
        self._resolver = resolver
        self._database = resolver.secrets.database

    def create(
        self, toolkit: Toolkit, name: str | None, scheme: str | None, application: Mapping[str, Any] | None
    ) -> AuthConfig:
        """With no `scheme`, the toolkit's own. `application` is an OAuth application that an admin gave."""
        if scheme not in (None, *SCHEME_FIELDS):
            raise UsageError(f"The authScheme must be one of {', '.join(SCHEME_FIELDS)}.")
        if application and scheme != "OAUTH2":
            raise UsageError(
                "Only an OAUTH2 auth config holds credentials. A key belongs to a connected account."
            )
        if scheme == "OAUTH2" and not (application or toolkit.uses_oauth):
            raise UsageError(f"{toolkit.slug} has no OAuth app. Give client_id and client_secret.")
        id = f"ac_{token_hex(12)}"
        config = AuthConfig(
            id=id,
            toolkit=toolkit.id,
            name=name or toolkit.slug,
            scheme=scheme or schemes_of(toolkit)[0],
            managed=scheme is None,
            oauth=id if application else None,
            created_at=time.time(),
            updated_at=time.time(),
        )
        with self._database.transaction() as connection:
            if application:
                self._store_application(id, toolkit, application)
            connection.execute(insert(auth_configs), msgspec.structs.asdict(config))
        return config

    def get(self, id: str) -> AuthConfig:
        for config in self._find(auth_configs.c.id == id):
            return config
        raise NotFoundError(f"There is no auth config {id[:100]!r}.")

    def list(self) -> builtins.list[AuthConfig]:
        """Newest first."""
        return self._find()

    def rename(self, id: str, name: str) -> None:
        self._change(id, name=name)

    def set_enabled(self, id: str, enabled: bool) -> None:
        """Its accounts follow it, except those that were disabled by themselves."""
        with self._database.transaction():
            self._change(id, enabled=enabled)
            for account in self._resolver.accounts.list(auth_config_ids=[id]):
                if enabled and (account.status, account.status_reason) == ("INACTIVE", _SUSPENDED):
                    self._resolver.accounts.set_enabled(account.id, True)
                elif not enabled:
                    self._resolver.accounts.suspend(account, _SUSPENDED)

    def delete(self, id: str) -> None:
        """Its accounts are revoked, so that their calls fail and do not fall back on another credential."""
        with self._database.transaction() as connection:
            config = self.get(id)
            accounts = self._resolver.accounts.list(auth_config_ids=[id])
            orphans = [account for account in accounts if account.status_reason == TOOLKIT_DELETED]
            for account in accounts:
                if account in orphans:  # it may be enabled again, and then needs the OAuth application
                    self._resolver.secrets.change(account, auth_config_id=None)
                else:
                    self._resolver.accounts.revoke(account.id)
            if config.oauth and not orphans and self._resolver.secrets.lookup(config.oauth, None):
                self._resolver.secrets.delete(config.oauth)
            connection.execute(delete(auth_configs).filter_by(id=id))

    def scheme_for(self, config_id: str | None, toolkit: Toolkit) -> tuple[str, Toolkit]:
        """The scheme by which an account connects, and the toolkit with the OAuth application to use."""
        config = self.get(config_id) if config_id else None
        if config is None or config.managed:
            return schemes_of(toolkit)[0], toolkit
        if config.oauth:
            toolkit = msgspec.structs.replace(toolkit, oauth=config.oauth, secret_owner=None)
        return config.scheme, toolkit

    def _store_application(self, name: str, toolkit: Toolkit, given: Mapping[str, Any]) -> None:
        """It has the provider's URLs and habits from the toolkit's own application, or else its description."""
        stored, is_private = self._resolver.secrets, False
        known: Json = next((fields for kind, fields in suggestions(toolkit) if kind == "oauth-app"), {})
        known = {url: known.get(url) for url in _URLS if url not in toolkit.oauth_options}
        if (
            toolkit.oauth
            and not all(map(given.get, _URLS))
            and (holder := stored.lookup(toolkit.oauth, None))
        ):
            own = open_settings(stored, holder.name, None, Toolkit(slug=toolkit.slug))
            known = {key: each for key, each in own.items() if key not in ("client_id", "scopes")}
            is_private = holder.allow_private
        fields = known | dict(given)
        for url in (
            url for url in _URLS if not (fields.get(url) or toolkit.oauth_options.get(url) or toolkit.mcp)
        ):
            raise UsageError(f"The provider of {toolkit.slug} is not known, so give its {url} too.")
        value = parse_value("oauth-app", fields)
        # A description cannot grant a private address. The admin does, by typing it.
        is_typed = "token_url" in given or any(
            origin in toolkit.private_origins for origin in origins_of([fields.get("token_url")])
        )
        stored.set(name, value, allow_private=is_private or is_typed)

    def _change(self, id: str, **fields: Any) -> None:
        with self._database.transaction() as connection:
            self.get(id)
            connection.execute(update(auth_configs).filter_by(id=id).values(updated_at=time.time(), **fields))

    def _find(self, *where: ColumnElement[bool]) -> builtins.list[AuthConfig]:
        query = (
            select(auth_configs).where(*where).order_by(auth_configs.c.created_at.desc(), auth_configs.c.id)
        )
        with self._database.read() as connection:
            return [AuthConfig(**row._asdict()) for row in connection.execute(query)]
