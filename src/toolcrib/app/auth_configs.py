"""Auth configs. One that holds an OAuth application takes an admin."""

import builtins
from collections.abc import Collection

from msgspec.structs import replace

from toolcrib.app.use_cases import UseCases, atomic
from toolcrib.core.principal import Principal
from toolcrib.core.records import AuthConfig
from toolcrib.core.tool import Json
from toolcrib.policy.identity import need_admin, need_backend, need_no_agent


class AuthConfigCases(UseCases):
    def list(self, principal: Principal) -> builtins.list[AuthConfig]:
        need_no_agent(principal, "read auth configs")
        return self._parts.auth_configs.list()

    def get(self, principal: Principal, id: str) -> AuthConfig:
        need_no_agent(principal, "read auth configs")
        return self._parts.auth_configs.get(id)

    def toolkits_of(self, ids: Collection[str]) -> set[str]:
        return {config.toolkit for config in self._parts.auth_configs.list() if config.id in ids}

    def _check_change(self, principal: Principal, id: str | None, has_application: bool = False) -> None:
        need_backend(principal, "change auth configs")
        if has_application or (id and self._parts.auth_configs.get(id).oauth):
            need_admin(principal)

    @atomic
    def create(
        self, principal: Principal, toolkit: str, name: str | None, scheme: str | None, application: Json
    ) -> AuthConfig:
        self._check_change(principal, None, bool(application))
        config = self._parts.auth_configs.create(self._live.get().toolkit(toolkit), name, scheme, application)
        detail = {"toolkit": config.toolkit, "scheme": config.scheme}
        self._audit_config(principal, "auth_config.create", None, config, detail)
        return config

    @atomic
    def rename(self, principal: Principal, id: str, name: str | None) -> None:
        self._check_change(principal, id)
        if name:
            before = self._parts.auth_configs.get(id)
            self._parts.auth_configs.rename(id, name)
            self._audit_config(principal, "auth_config.rename", before, replace(before, name=name), name)

    @atomic
    def set_enabled(self, principal: Principal, id: str, enabled: bool) -> None:
        self._check_change(principal, id)
        before, action = self._parts.auth_configs.get(id), "enable" if enabled else "disable"
        self._parts.auth_configs.set_enabled(id, enabled)
        self._audit_config(principal, f"auth_config.{action}", before, replace(before, enabled=enabled))

    @atomic
    def delete(self, principal: Principal, id: str) -> None:
        self._check_change(principal, id)
        self._audit_config(principal, "auth_config.delete", self._parts.auth_configs.get(id), None)
        self._parts.auth_configs.delete(id)
