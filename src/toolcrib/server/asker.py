"""Who is asking, and what their key lets them do. Every keyed route starts from an `Asker`."""

from contextvars import ContextVar
from typing import Annotated, Any

from fastapi import Depends
from starlette.requests import HTTPConnection
from starlette.types import Scope

from toolcrib.core.agent import Agent
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ForbiddenError
from toolcrib.core.inputs import check_user
from toolcrib.core.records import Key
from toolcrib.runtime import Runtime
from toolcrib.server.options import Options


class Asker:
    __slots__ = ("_scope", "key", "options", "runtime", "services")

    def __init__(self, runtime: Runtime, options: Options, key: Key, scope: Scope) -> None:
        self.runtime = runtime
        self.services = runtime.services
        self.options = options
        self.key = key
        self._scope = scope

    @property
    def base_url(self) -> str:
        return self.options.base_url(HTTPConnection(self._scope))

    @property
    def is_bound(self) -> bool:
        return self.key.agent is not None or self.key.user_id is not None

    def user(self, user_id: str | None = None) -> str | None:
        """Whom the request is for. A bound key acts only as its own user, even if that is nobody."""
        if not user_id or user_id == self.key.user_id:
            return self.key.user_id
        if self.is_bound:
            whom = f"only as {self.key.user_id}" if self.key.user_id else "as no user, so leave out user_id"
            raise ForbiddenError(f"This key acts {whom}.")
        check_user(user_id)
        return user_id

    def caller(self, user_id: str | None = None, agent: str | None = None) -> Caller:
        """The key's own agent and user, or those asked for where the key leaves the choice."""
        own = self.key.agent
        if own and agent and agent not in (own, own.rpartition("/")[2]):
            raise ForbiddenError("This key is bound to another agent.")
        return Caller(agent=own or agent or None, user_id=self.user(user_id), key_id=self.key.id)

    def agent_of(self, caller: Caller) -> Agent | None:
        return None if caller.agent is None else self.runtime.catalog.agent(caller.agent, caller.user_id)

    def need_admin(self) -> None:
        if not self.key.admin:
            raise ForbiddenError("This takes an admin key: toolcrib key create NAME --admin")

    def need_no_agent(self, what: str) -> None:
        if self.key.agent:
            raise ForbiddenError(f"An agent's key cannot {what}.")

    def need_backend(self, what: str) -> None:
        if self.is_bound:
            raise ForbiddenError(f"A key that is bound to an agent or a user cannot {what}.")

    @property
    def actor(self) -> str:
        """Its name in the audit trail."""
        return f"key {self.key.name} ({self.key.id})"

    def audit(self, action: str, target: str, detail: Any = None) -> None:
        """It blocks."""
        self.services.audit.add(self.actor, action, target, detail)


ASKER: ContextVar[Asker] = ContextVar("asker")  # the gate sets it for the request's task


async def _asker() -> Asker:
    return ASKER.get()


async def _admin() -> Asker:
    asker = ASKER.get()
    asker.need_admin()
    return asker


Asking = Annotated[Asker, Depends(_asker)]
Admin = Annotated[Asker, Depends(_admin)]
