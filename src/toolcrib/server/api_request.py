"""A request that came with a key. Every keyed route starts from one."""

from contextvars import ContextVar
from typing import Annotated, Any

from fastapi import Depends
from msgspec.structs import replace
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.types import Scope

from toolcrib.app.app import App
from toolcrib.core.principal import Principal
from toolcrib.policy.identity import acting_as, need_admin
from toolcrib.server.options import Options


class ApiRequest:
    __slots__ = ("_options", "_scope", "app", "may_store_reply", "principal")

    def __init__(self, app: App, options: Options, principal: Principal, scope: Scope) -> None:
        self.app, self.principal = app, principal
        self._options, self._scope = options, scope
        self.may_store_reply = True  # until a tool that logs no payloads has run

    @property
    def base_url(self) -> str:
        return self._options.base_url(HTTPConnection(self._scope))

    @property
    def public_url(self) -> str | None:
        return self._options.public_url

    @property
    def user_agent(self) -> str:
        return Headers(scope=self._scope).get("user-agent", "")

    def acting_as(self, user_id: str | None = None, agent: str | None = None, **session: Any) -> Principal:
        """`session` may be a `scope`, `discovery` and `via`."""
        principal = acting_as(self.principal, self.app.catalog, user_id, agent)
        return replace(principal, **session) if session else principal


CURRENT_REQUEST: ContextVar[ApiRequest] = ContextVar("request")  # the gate sets it for the request's task


async def _current() -> ApiRequest:
    return CURRENT_REQUEST.get()


Api = Annotated[ApiRequest, Depends(_current)]


async def _admins_only(api: Api) -> None:
    need_admin(api.principal)


# The use cases refuse too. This does so before the body is read, so that its faults tell a stranger nothing.
ADMINS_ONLY = [Depends(_admins_only)]
